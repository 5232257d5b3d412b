"""Retrain the bundled Brood War model: `python scripts/train_bundled.py PATH...`.

The paths hold the 2009 data set and the replays that `docs/methods.md` lists.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

import counterplay as cp
from counterplay.broodwar.forecasting import BUNDLED_MODEL
from counterplay.cli.terminal import Failures, progress
from counterplay.strategy.timeline import facing

EFFORT = 6
FEWEST_ITEMS = 4
"""A side with fewer first orders was away from the keyboard, or the game was only a test."""


def training_games(paths: Sequence[str]) -> cp.Games:
    games = cp.read_games(paths, on_error=Failures())
    rows = [each for each in games.timelines if each.end is None]
    replays = [each for each in games.timelines if each.end is not None and len(each.first) >= FEWEST_ITEMS]
    # A 2009 row's last order stands for its end, so that a probability means "if the game lasts" throughout.
    rows = [replace(each, end=each.last_frame) for duel in duels(rows) for each in facing(duel)]
    return replace(games, timelines=replays + rows)


def duels(rows: Sequence[cp.Timeline]) -> Iterable[list[cp.Timeline]]:
    """The two files of a matchup list the same games in the same order, and a mirror's file lists pairs."""
    games = defaultdict(list)
    for row in rows:
        number = int(row.game.removeprefix("row ")) - 1
        races = frozenset([row.faction, row.opponent])
        if row.first:
            games[races, number if len(races) == 2 else number // 2].append(row)
    return games.values()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+")
    parser.add_argument("--effort", type=float, default=EFFORT)
    options = parser.parse_args()
    with progress("training") as advance:
        model = cp.train(training_games(options.paths), effort=options.effort, progress=advance)
    model.save(BUNDLED_MODEL)
    print(model)
