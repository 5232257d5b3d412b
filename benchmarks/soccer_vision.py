"""Prediction from an observer's vision alone, against the server's log of the same drill.

python benchmarks/soccer_vision.py [DRILL...]
"""

import sys
import time
from pathlib import Path
from statistics import fmean

from counterplay.cli.terminal import show, table
from counterplay.soccer import ActionPredictor, PaperPredictor, Score, predict_through, read_match
from counterplay.soccer.live.perception import Playback
from counterplay.soccer.live.session import Session
from counterplay.soccer.live.tracker import compile_tracker
from counterplay.soccer.predictor.scoring import DRILL_WARM_UP
from counterplay.soccer.situation import place, velocity

SHARED = Path(__file__).resolve().parents[2] / "shared/soccer/drills"
HEADINGS = (
    *("drill", ">true cases", ">covered", ">ball from holder, m"),
    *(">type error", ">paper, exact", ">ratio", ">ours, exact", ">ball, m", ">idle, m", ">ms a cycle"),
)


def measure(folder):
    session = Session(Playback(folder / "observer.log.gz"), ActionPredictor())
    started = time.process_time()
    forecasts = {forecast.situation.cycle: forecast for forecast in session.forecasts()}
    seconds = time.process_time() - started
    steps = list(read_match(folder / "game.rcg.gz").steps(session.watcher.side))
    paper, ours = (
        Score.of(list(predict_through(steps, predictor))[DRILL_WARM_UP:])
        for predictor in (PaperPredictor(), ActionPredictor())
    )
    steps = steps[DRILL_WARM_UP:]
    pairs = [(step, *forecasts[step.situation.cycle]) for step in steps if step.situation.cycle in forecasts]
    vision = Score.of((step, prediction) for step, _, prediction in pairs)
    offsets = [abs(offset(seen) - offset(step.situation)) for step, seen, _ in pairs]
    idle = [abs(place(seen.ball) + velocity(seen.ball) - place(step.next_ball)) for step, seen, _ in pairs]
    return (
        *(folder.name, len(steps), f"{len(pairs) / len(steps):.1%}", f"{fmean(offsets):.3f}"),
        *(
            f"{vision.type_error:.1%}",
            f"{paper.type_error:.1%}",
            f"{vision.type_error / paper.type_error:.2f}",
        ),
        *(f"{ours.type_error:.1%}", f"{vision.ball_error_m:.3f}", f"{fmean(idle):.3f}"),
        f"{1000 * seconds / len(session.cycles):.2f}",
    )


def offset(situation):
    return place(situation.ball) - place(situation.player)


if __name__ == "__main__":
    compile_tracker()
    names = ("helios_keep-run1", "wrighteagle_keep-run1", "helios-run2", "wrighteagle-duel")
    show(table(HEADINGS, map(measure, [*map(Path, sys.argv[1:])] or [SHARED / name for name in names])))
