"""The games that accuracy is measured on, and the models that have not seen them.

Games fall into five folds by a hash of their first orders, so both sides of one stay together. Settings were
chosen on fold 1, with a model that lacked folds 0 and 1. Figures are of fold 0.
"""

import argparse
import zlib
from pathlib import Path
from typing import NamedTuple

import counterplay as cp
from counterplay.strategy.timeline import distinct
from scripts.train_bundled import EFFORT, training_games

DATA = Path(__file__).resolve().parents[2] / "shared" / "broodwar"
FOLDS = 5


class Split(NamedTuple):
    model: cp.Model
    train: list[cp.Timeline]
    test: list[cp.Timeline]


def fold_of(timeline: cp.Timeline) -> int:
    openings = [sorted(side.values())[:4] for side in (timeline.first, timeline.rival or {})]
    return zlib.crc32(repr(sorted(openings)).encode()) % FOLDS


def split_from_arguments(description: str) -> Split:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("paths", nargs="*", help="more folders of replays")
    parser.add_argument("--tuning", action="store_true", help="score fold 1, and train without 0 and 1")
    parser.add_argument("--keep", type=Path, help="a file in which the model is kept for the next run")
    options = parser.parse_args()
    games = training_games([DATA / "weber", DATA / "replays", *options.paths])
    timelines = distinct(games.timelines, games.rulebook.catalog).values()
    scored = int(options.tuning)
    train = [each for each in timelines if fold_of(each) > scored]
    if options.keep and options.keep.exists():
        model = cp.load_model(options.keep)
    else:
        model = cp.train(cp.Games(games.rulebook, train), effort=EFFORT)
        if options.keep:
            model.save(options.keep)
    test = [each for each in timelines if fold_of(each) == scored and not model.was_trained_on(each)]
    return Split(model, train, test)
