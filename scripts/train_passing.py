"""Train the bundled weights of the receiver and the path. Takes about two minutes on one core.

    python scripts/train_passing.py LOGS_OR_FOLDERS...

`docs/methods.md` lists the logs that the bundled weights come from. A log that has a team of `LEFT_OUT`
is never read for training, and neither are the drills that `soccer_logs.py` holds out.
"""

import sys
import warnings
from collections import Counter
from pathlib import Path

import safetensors.numpy
from soccer_logs import read_streams

from counterplay.files import write_atomically
from counterplay.soccer.passing.plays import pass_cases
from counterplay.soccer.training.passing import train

WEIGHTS = Path(__file__).resolve().parents[1] / "src/counterplay/soccer/passing/passing.safetensors"
LEFT_OUT = ("cyrus2014", "HELIOS2012")
DRILL_SHARE = 0.15
"""A drill has no passes. It teaches only how a player keeps the ball."""
STEPS = 5000


def cases_of(match, side):
    return [] if any(team.startswith(LEFT_OUT) for team in match.frames.teams) else pass_cases(match, side)


def main(places):
    streams, sizes = list(read_streams(places, cases_of)), Counter()
    for name, cases in streams:
        sizes[name] += len(cases)
    print(f"{sizes.total():,} pass cases")
    # A family counts for less than its size, or the most recorded team would drown the others.
    shares = [max(sizes[name], 2000) ** -0.4 * (DRILL_SHARE if name[1] else 1) for name, _ in streams]
    weights = train([cases for _, cases in streams], shares, steps=STEPS)
    write_atomically(WEIGHTS, safetensors.numpy.save(weights))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    main([Path(place) for place in sys.argv[1:]])
