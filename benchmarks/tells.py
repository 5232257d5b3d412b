"""How often a dossier reports a tell when a real player's plans are shuffled among his games.

Every player who has enough games in a matchup takes part. Give more folders of replays as arguments.
"""

import argparse
import random
import tempfile
from collections import defaultdict
from pathlib import Path

import counterplay as cp
from counterplay.cli.terminal import show, table
from counterplay.dossier.habits import Share
from counterplay.dossier.tells import FEWEST_GAMES, LabelledGames, tells
from counterplay.dossier.wording import interval

REPLAYS = Path(__file__).resolve().parents[2] / "shared" / "broodwar" / "replays"

Matchups = list[list[tuple[cp.Timeline, str]]]


def regulars(paths: list[Path]) -> list[Matchups]:
    games = defaultdict(lambda: defaultdict(list))
    with tempfile.TemporaryDirectory() as folder:
        library = cp.Library(folder)
        library.ingest([REPLAYS, *paths], jobs=1)
        with library.index() as index:
            person, courses = index.nicknames.person, index.courses(index.where({}))
    for course in courses:
        if label := course.labels["plan"]:
            games[person(course.timeline.player)][course.matchup].append((course.timeline, label))
    return [list(own.values()) for own in games.values() if max(map(len, own.values())) >= FEWEST_GAMES]


def shuffled(player: Matchups, rng: random.Random) -> Matchups:
    return [
        [(timeline, label) for (timeline, _), (_, label) in zip(own, rng.sample(own, len(own)), strict=True)]
        for own in player
    ]


def main(paths: list[Path], trials: int) -> None:
    players, rng = regulars(paths), random.Random(0)
    dossiers = {
        "as played": players,
        "shuffled": [shuffled(players[trial % len(players)], rng) for trial in range(trials)],
    }
    rows = []
    for name, cases in dossiers.items():
        share = Share.of(
            sum(any(tells([LabelledGames("plan", own) for own in each])) for each in cases), len(cases)
        )
        rows.append([name, share, f"{share.value:.1%}", interval(share)])
    show(table(["plans", ">dossiers with a tell", ">share", "95% interval"], rows))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path)
    parser.add_argument("--trials", type=int, default=2000)
    options = parser.parse_args()
    main(options.paths, options.trials)
