"""Train the bundled weights of the receiver and the path. Takes about two minutes on one core.

    python scripts/train_passing.py LOGS_OR_FOLDERS...

The page of figures lists the logs that the bundled weights come from. A log that has a team of `LEFT_OUT`
is never read for training, and neither are the drills that `train_soccer.py` holds out.
"""

import sys
import warnings
from collections import Counter
from pathlib import Path

import safetensors.numpy
from train_soccer import HELD_OUT, SCRIPTED, family

from counterplay import soccer
from counterplay.errors import InputError
from counterplay.files import write_atomically
from counterplay.soccer.passing.plays import pass_cases
from counterplay.soccer.passing.scene import scenes_of
from counterplay.soccer.training.passing import train

WEIGHTS = Path(__file__).resolve().parents[1] / "src/counterplay/soccer/passing/passing.safetensors"
LEFT_OUT = ("cyrus2014", "HELIOS2012")
FEWEST_CASES = 35
DRILL_SHARE = 0.15
"""A drill has no passes. It teaches only how a player keeps the ball."""
STEPS = 5000


def read_streams(places):
    """Each team's pass cases in each log, with their family."""
    for place in places:
        for log in sorted(place.rglob("*.rcg*")) if place.is_dir() else [place]:
            if any(name in str(log) for name in HELD_OUT):
                continue
            try:
                match = soccer.read_match(log)
                if not any(team.startswith(LEFT_OUT) for team in match.frames.teams):
                    for side in (side for side in "lr" if match.team(side) not in SCRIPTED):
                        cases = pass_cases(scenes_of(match, side))
                        if len(cases) >= FEWEST_CASES:
                            yield family(place, log, match.team(side)), cases
            except InputError as error:
                print("left out:", error)


def main(places):
    streams, sizes = list(read_streams(places)), Counter()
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
