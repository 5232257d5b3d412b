"""Logs and cases that the soccer tests share."""

import gzip
from functools import cache
from pathlib import Path

from counterplay import soccer
from counterplay.papers.gabel2015 import BUNDLED_DRILLS

DATA = Path(__file__).with_name("data")
HELIOS = BUNDLED_DRILLS / "helios_keep-run1/game.rcg.gz"
WRIGHTEAGLE = BUNDLED_DRILLS / "wrighteagle_keep-run1/game.rcg.gz"


def unzipped(name):
    return gzip.decompress((DATA / name).read_bytes())


def ended(name):
    """An excerpt, with the line that the server writes when it is stopped in good order."""
    return unzipped(name) + b'(msg 1 1 "(result 202701010000 A_0-vs-B_0)")\n'


@cache
def steps_of(log):
    return list(soccer.read_match(log).steps("l"))


def taught(predictor, steps):
    for step in steps:
        predictor.learn_one(step.situation, step.action)
    return predictor


def written(folder, content, name="game.rcg"):
    (folder / name).write_bytes(content)
    return folder / name
