"""The soccer predictor's figures, on logs that neither training nor tuning used.

python benchmarks/soccer_accuracy.py [MORE_MATCH_LOGS...]
"""

import sys
import warnings
from itertools import product
from pathlib import Path

from counterplay import soccer
from counterplay.cli.terminal import show, table
from counterplay.soccer.agreement import agreement
from counterplay.soccer.analysis import TeamAnalysis
from counterplay.soccer.predictor.scoring import MATCH_WARM_UP, Score, mean

DATA = Path(__file__).resolve().parents[2] / "shared/soccer"
FINAL = DATA / "public/201206231222-HELIOS2012_4-vs-WrightEagle_1.rcg.gz"
DRILLS = {"helios_keep-run1": "l", "wrighteagle_keep-run1": "l", "helios-run2": "r", "wrighteagle-duel": "l"}
BOUND = 300


def read(folder):
    return soccer.read_match(DATA / folder / "game.rcg.gz")


def recovery():
    groups = {name: sorted((DATA / name).iterdir()) for name in ("matches", "drills")}
    rows = []
    for name, folders in groups.items():
        found = agreement((read(each), soccer.read_commands(each / "game.rcl.gz")) for each in folders)
        rows.append((name, found.cases, f"{found.kind_right:.2%}", *(f"{error:.2f}" for error in found[2:])))
    headings = ("logs", ">cases", ">type right", ">dash power", ">kick power", ">kick angle", ">turn moment")
    show("Recovered actions against the .rcl", table(headings, rows), "")


def prediction(matches):
    streams = [(name, TeamAnalysis(read(f"drills/{name}"), side)) for name, side in DRILLS.items()]
    streams += [(match.team(side), TeamAnalysis(match, side)) for match in matches for side in "lr"]
    rows, kicks = [], []
    for name, team in streams:
        ours, paper, majority, _ = team.scores()["all"].values()
        radius = mean([guess.ball_radius_m for _, guess in team.predicted("ours")[team.warm_up :]])
        types = [f"{score.type_error:.1%}" for score in (majority, paper, ours)]
        metres = (ours.idle_error_m, paper.ball_error_m, ours.ball_error_m)
        balls = [f"{error:.3f}" for error in metres] + [f"{metres[2] / other:.2f}" for other in metres[1::-1]]
        rows.append(
            (name, len(ours), *types, f"{ours.type_error / paper.type_error:.2f}", *balls, f"{radius:.3f}")
        )
        errors = paper.power, ours.power, paper.angle, ours.angle
        kicks.append((name, *(f"{mean(each['kick']):.1f}" for each in errors)))
    headings = ("stream", ">cases", ">majority", ">paper", ">ours", ">of paper")
    headings += (">idle", ">paper", ">ours", ">of paper", ">of idle", ">expected")
    show("Type error, then ball error in metres", table(headings, rows), "")

    show("Mean errors of kicks: power, then angle", table(("stream", *(">paper", ">ours") * 2), kicks), "")

    keepers = [(name, Score.of(team.keeper)) for name, team in streams[len(DRILLS) :]]
    keepers.append(("all", Score.of(pair for _, team in streams[len(DRILLS) :] for pair in team.keeper)))
    rows = [
        (name, len(score), f"{idle:.3f}", f"{mean(score.player_m) / idle:.2f}")
        for name, score in keepers
        for idle in [mean(score.idle_player_m)]
    ]
    headings = ("keeper", ">cases", ">idle, m", ">ours, of idle")
    show("The goalkeeper's next position", table(headings, rows), "")


def run(steps, predictor, first, last):
    score = Score.of(list(soccer.predict_through(steps[:last], predictor))[first:])
    return f"{score.type_error:.1%} / {score.ball_error_m:.3f}"


def taught(steps, capacity=None):
    predictor = soccer.ActionPredictor(capacity=capacity)
    for step in steps:
        predictor.learn_one(step.situation, step.action)
    return predictor


def warm_start(matches):
    halves = {}
    for name, side in DRILLS.items():
        steps = list(read(f"drills/{name}").steps(side))
        halves[name] = steps[: len(steps) // 2], steps[len(steps) // 2 :]
    for match in matches:
        for side in "lr":
            steps = list(match.steps(side))
            first = [step for step in steps if step.situation.cycle < 3000]
            halves[match.team(side)] = first, steps[len(first) :]
    rows = [
        (name, run(second, taught([]), 0, 100), run(second, taught(first), 0, 100))
        for name, (first, second) in halves.items()
        if len(first) > MATCH_WARM_UP
    ]
    show(
        "The second half's first 100 cases: type error / ball error",
        table(("stream", ">cold", ">warm"), rows),
        "",
    )


def change_of_behaviour():
    steps = {name: list(read(f"drills/{name}").steps(side)) for name, side in DRILLS.items()}
    changes = [("helios_keep-run1", "wrighteagle_keep-run1"), ("wrighteagle_keep-run1", "helios_keep-run1")]
    changes += [("helios_keep-run1", "helios-run2"), ("wrighteagle_keep-run1", "helios-run2")]
    rows = []
    for (before, after), first in product(changes, (0, BOUND)):
        predictors = (taught(steps[before], bound) for bound in (None, BOUND))
        errors = (run(steps[after], predictor, first, first + BOUND) for predictor in predictors)
        rows.append((f"{before}, then {after}", f"{first + 1}-{first + BOUND}", *errors))
    headings = ("opponent", ">cases after", ">unbounded", f">at most {BOUND}")
    show("After a change of behaviour: type error / ball error", table(headings, rows))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    held_out = [soccer.read_match(log) for log in (FINAL, *sys.argv[1:])]
    recovery()
    prediction(held_out)
    warm_start(held_out)
    change_of_behaviour()
