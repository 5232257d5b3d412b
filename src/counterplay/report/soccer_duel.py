"""The page of `soccer duel`: the results, the learning curves, and duels to watch."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from counterplay.report.page import COLOURS, chart, render
from counterplay.soccer.duel.defenders import Model
from counterplay.soccer.duel.game import ENDINGS, FAILURES, RULES
from counterplay.soccer.duel.results import Result
from counterplay.soccer.duel.storage import Defender
from counterplay.soccer.physics.forward import kick_range

_COLOURS = {
    "none": COLOURS[5],
    "idle": COLOURS[7],
    "paper": COLOURS[1],
    "ours": COLOURS[0],
    "oracle": COLOURS[2],
}


def duel_page(results: Sequence[Result], defenders: Mapping[Model, Sequence[Defender]], about: str) -> str:
    return render(
        "soccer_duel.html",
        about=about,
        results=results,
        failures=FAILURES,
        shares=_shares(results),
        curves=_curves(defenders),
        kick_range=kick_range(RULES.player_type, RULES.server),
        reels=[
            {
                "name": f"Start {number + 1}, {result.label}: {ENDINGS[result.endings[0, number]]}",
                "scenes": result.episodes[number].round(2).tolist(),
            }
            for number in range(len(results[0].episodes))
            for result in results
        ],
    )


def _shares(results: Sequence[Result]) -> dict[str, Any]:
    shares = np.array([result.won / result.duels for result in results])
    low, high = np.array([result.interval for result in results]).T
    trace = {
        "mode": "markers",
        "x": shares.tolist(),
        "y": [result.label for result in results],
        "marker": {"size": 12, "color": [_COLOURS[result.model] for result in results]},
        "error_x": {
            "array": (high - shares).tolist(),
            "arrayminus": (shares - low).tolist(),
            "color": COLOURS[7],
        },
    }
    return chart([trace], xaxis={"tickformat": ".0%"}, yaxis={"autorange": "reversed"})


def _curves(defenders: Mapping[Model, Sequence[Defender]]) -> dict[str, Any]:
    """Each seed faintly, and their mean."""
    traces = []
    for model, trained in defenders.items():
        if rounds := min(len(defender.curve) for defender in trained):
            curves = np.array([defender.curve[:rounds] for defender in trained])
            line = {
                "x0": 1,
                "mode": "lines",
                "legendgroup": model,
                "name": model,
                "line": {"color": _COLOURS[model]},
            }
            faint = {"opacity": 0.15, "showlegend": False, "hoverinfo": "skip"}
            traces += [line | faint | {"y": curve.tolist()} for curve in curves]
            traces.append(line | {"y": curves.mean(axis=0).round(4).tolist()})
    return chart(traces, xaxis={"title": {"text": "round of training"}}, yaxis={"tickformat": ".0%"})
