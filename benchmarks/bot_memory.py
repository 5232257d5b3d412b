"""Memory across games, against an opponent who repeats his opening.

Each opponent plays held-out games of one matchup and one opening, each under simulated scouting, and every
game goes through the memory's file. Games are held out as in `held_out.py`.
"""

import tempfile
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

import counterplay as cp
from benchmarks.held_out import Split, split_from_arguments
from benchmarks.strategy_2009 import RULEBOOK, scene_of
from counterplay import bots
from counterplay.bots.memory import stored_items
from counterplay.bots.memory_file import SeenGame
from counterplay.cli.terminal import show, table
from counterplay.strategy.inference.structs import Bounds
from counterplay.strategy.scouting import FOGS

GAMES = 10
SHOWN = (1, 2, 3, 5, 10)


def matches(games: list[cp.Timeline]) -> Iterator[tuple[str, list[cp.Timeline]]]:
    """Every game is dealt to one opponent, so the openings are as common as in the replays."""
    alike = defaultdict(list)
    for game, labels in zip(games, RULEBOOK.label(games), strict=True):
        if labels["opening"] and game.end:
            alike[labels["opening"], game.faction, game.opponent, game.era].append(game)
    for (opening, *_), own in alike.items():
        for start in range(0, len(own) - GAMES + 1, GAMES):
            yield opening, own[start : start + GAMES]


def play(
    model: cp.Model, opening: str, games: list[cp.Timeline], rng: np.random.Generator
) -> Iterator[tuple]:
    """Before each game: the probability of his opening, and whether it is the likeliest."""
    scene, matchup, era = scene_of(games), str(RULEBOOK.matchup_of(games[0])), games[0].era
    bounds = FOGS["scouted"](scene, scene.sides.end, rng).bounds
    with tempfile.TemporaryDirectory() as folder:
        memory = bots.Memory("opponent", read=folder, write=folder)
        for number, game in enumerate(games):
            history = memory.history(model=model, era=era)
            opponent = cp.Opponent(matchup, model=model, era=era, history=history, strict=False)
            odds = opponent.forecast(0).opening
            yield odds[opening], next(iter(odds)) == opening, -np.log(odds[opening])
            known = Bounds(np.zeros(0), *bounds[:, :, number])
            seen = tuple(stored_items(scene.faction, known))
            memory.add(SeenGame(game.faction, game.opponent, game.last_frame, seen))


def main(split: Split) -> None:
    rng = np.random.default_rng(0)
    played = [[*play(split.model, *match, rng)] for match in matches(split.test)]
    means = np.mean(played, axis=0)
    rows = [[game, len(played), *(f"{mean:.3f}" for mean in means[game - 1])] for game in SHOWN]
    show(table([">game", ">opponents", ">probability of his opening", ">accuracy", ">log loss"], rows))


if __name__ == "__main__":
    main(split_from_arguments(__doc__))
