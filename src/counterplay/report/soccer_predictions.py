"""The page of `soccer predict`: scores, learning curves, and a pitch that steps through the cases."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from counterplay.report.charts import BLUE, GREY, ORANGE, Axis, Plot, Point, Series
from counterplay.report.page import render
from counterplay.soccer.analysis import TeamAnalysis
from counterplay.soccer.match import Match, Step
from counterplay.soccer.predictor.prediction import Prediction
from counterplay.soccer.predictor.scoring import Score, mean, true_kind

METHOD_COLOURS = {"ours": BLUE, "paper": ORANGE, "majority": GREY, "idle": GREY}
_CURVE_CASES, _CURVE_POINTS = 150, 120
_PRECEDENTS_SHOWN = 4


def predictions_page(match: Match, teams: Sequence[TeamAnalysis], method: str) -> str:
    return render(
        "soccer_predictions.html",
        title=f"{match.team('l')} against {match.team('r')}",
        file=Path(match.file).name,
        method=method,
        curve_cases=_CURVE_CASES,
        mean=mean,
        teams=[
            {
                "analysis": team,
                "scores": team.scores(),
                "keeper": Score.of(team.keeper),
                "type_curve": _curves(team, ("ours", "paper", "majority"), "wrong", "{:.0%}"),
                "ball_curve": _curves(team, ("ours", "paper", "idle"), "ball_m", "{:.2f} m"),
            }
            for team in teams
        ],
        reels=[
            {"name": f"{team.team}: {role}", "cases": [_case(*pair) for pair in run]}
            for team in teams
            for role, run in (("ball holder", team.predicted(method)), ("goalkeeper", team.keeper))
            if run
        ],
    )


def _curves(team: TeamAnalysis, methods: Sequence[str], errors: str, text: str) -> Plot:
    series = []
    for method in methods:
        sums = np.cumsum([0.0, *getattr(Score.of(team.predicted(method)), errors)])
        seen = np.arange(min(10, len(sums) - 1) or 1, len(sums), len(sums) // _CURVE_POINTS + 1)
        window = np.minimum(seen, _CURVE_CASES)
        means = (sums[seen] - sums[seen - window]) / window
        series.append(Series(method, [*map(Point, seen, means)], METHOD_COLOURS[method]))
    return Plot(series, Axis(title="cases seen"), Axis(text.format))


def _case(step: Step, prediction: Prediction) -> dict[str, Any]:
    at = step.situation
    return {
        "cycle": at.cycle,
        "unum": at.unum,
        "ball": _rounded(at.ball),
        "player": _rounded(at.player[:5]),
        "teammates": [_rounded(other[:2]) for other in at.teammates],
        "opponents": [_rounded(other[:2]) for other in at.opponents],
        "guesses": [
            [str(action), round(prediction.probabilities[kind], 2)]
            for kind, action in prediction.actions.items()
        ],
        "predicted": _rounded(prediction.ball + prediction.player),
        "radius": round(prediction.ball_radius_m or 0.0, 2),
        "real": _rounded(step.next_ball[:2] + step.next_player[:2]),
        "happened": str(step.action),
        "right": prediction.action.kind == true_kind(step),
        "precedents": [
            [past.cycle, past.unum, str(action), round(weight, 2)]
            for past, action, weight in prediction.precedents(_PRECEDENTS_SHOWN)
        ],
    }


def _rounded(values: Sequence[float]) -> list[float]:
    return [round(value, 2) for value in values]
