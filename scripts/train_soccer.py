"""Train the soccer predictor's bundled weights. Takes about three minutes on one core.

    python scripts/train_soccer.py [MORE_LOGS_OR_FOLDERS...]

The bundled weights come from ../shared/soccer, less the logs in `soccer_logs.HELD_OUT`, and from further
recordings of helios-base and WrightEagleBASE that `docs/methods.md` lists.
"""

import sys
import warnings
from collections import Counter
from pathlib import Path

import numpy as np
import safetensors.numpy
from scripted_keepers import Keeper
from soccer_logs import read_streams

from counterplay.files import write_atomically
from counterplay.soccer.rows import to_row
from counterplay.soccer.training.fitting import train

ROOT = Path(__file__).resolve().parents[1]
STEPS = {"holder": 4000, "keeper": 3000}
MADE_UP_KEEPERS, MADE_UP_CASES = 300, 400


def holder_cases(match, side):
    is_staged = "attacks" in Path(match.file).parent.name  # The trainer moved these players and their ball.
    return rows_of(() if is_staged else match.steps(side))


def keeper_cases(match, side):
    return rows_of(match.keeper_steps(side, loose_ball=True))


def rows_of(steps):
    return np.array([to_row(step.situation, step.action) for step in steps])


def shares_of(streams):
    """A family counts for less than its size, or helios-base would drown the others."""
    sizes = Counter()
    for name, rows in streams:
        sizes[name] += len(rows)
    return [len(rows) / sizes[name] ** 0.4 for name, rows in streams]


def made_up_keepers(recorded):
    rng, rows = np.random.default_rng(0), np.concatenate(recorded)
    for start in rng.integers(len(rows) - MADE_UP_CASES, size=MADE_UP_KEEPERS):
        yield Keeper.drawn(rng).play(rows[start : start + MADE_UP_CASES], rng)


def main(places):
    for role, cases_of in (("holder", holder_cases), ("keeper", keeper_cases)):
        streams = list(read_streams(places, cases_of))
        cases, shares = [rows for _, rows in streams], shares_of(streams)
        print(role, f"{sum(map(len, cases)):,} recorded cases")
        if role == "keeper":  # Together, the made-up ones count as much as the recorded ones.
            cases += list(made_up_keepers(cases))
            shares += [sum(shares) / MADE_UP_KEEPERS] * MADE_UP_KEEPERS
        network = train(cases, shares, keeper=role == "keeper", steps=STEPS[role])
        weights = {name: np.ascontiguousarray(part, np.float32) for name, part in network._asdict().items()}
        target = ROOT / "src/counterplay/soccer/predictor/weights" / f"{role}.safetensors"
        write_atomically(target, safetensors.numpy.save(weights))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    main([ROOT.parent / "shared/soccer", *map(Path, sys.argv[1:])])
