"""Train the soccer predictor's bundled weights. Takes about three minutes on one core.

    python scripts/train_soccer.py [MORE_LOGS_OR_FOLDERS...]

The bundled weights come from ../shared/soccer, less the logs in HELD_OUT, and from further recordings of
helios-base and WrightEagleBASE that the page of figures lists.
"""

import sys
import warnings
from collections import Counter
from pathlib import Path

import numpy as np
import safetensors.numpy
from scripted_keepers import Keeper

from counterplay import soccer
from counterplay.errors import InputError
from counterplay.files import write_atomically
from counterplay.soccer.rows import to_row
from counterplay.soccer.training.fitting import train

ROOT = Path(__file__).resolve().parents[1]
HELD_OUT = ("_keep-run1", "helios-run2", "wrighteagle-duel", "HELIOS2012")
SCRIPTED = ("Observer", "Defender", "TwoLegs")
FEWEST_CASES = 35
STEPS = {"holder": 4000, "keeper": 3000}
MADE_UP_KEEPERS, MADE_UP_CASES = 300, 400


def family(place, log, team):
    """Streams that show the same behaviour: of one team's code, recorded in one way."""
    code = "HELIOS_B" if team.lower().startswith(("helios_b", "team_2027")) else team.removesuffix("_B")
    drill = next((word for word in ("duel", "_keep", "-run", "attacks") if word in log.parent.name), None)
    return code, drill, "_keep" in log.parent.name, place if drill else None


def read_streams(places):
    """By role: each team's cases in each log, with their family."""
    streams = {role: [] for role in STEPS}
    for place in places:
        for log in sorted(place.rglob("*.rcg*")) if place.is_dir() else [place]:
            if any(name in str(log) for name in HELD_OUT):
                continue
            try:
                match = soccer.read_match(log)
                for side in (side for side in "lr" if match.team(side) not in SCRIPTED):
                    found = match.steps(side), match.keeper_steps(side, loose_ball=True)
                    for role, steps in zip(STEPS, found, strict=True):
                        if role == "holder" and "attacks" in log.parent.name:
                            continue  # The trainer moved these players and their ball.
                        rows = np.array([to_row(step.situation, step.action) for step in steps])
                        if len(rows) >= FEWEST_CASES:
                            streams[role].append((family(place, log, match.team(side)), rows))
            except InputError as error:
                print("left out:", error)
    return streams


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
    for role, streams in read_streams(places).items():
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
