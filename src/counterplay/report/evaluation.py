"""The page of `evaluate`: accuracy, losses, calibration and timing, by game time."""

from collections.abc import Mapping, Sequence
from typing import Any

from counterplay.report.page import COLOURS, chart, render
from counterplay.report.time_axis import time_axis
from counterplay.strategy.game.clock import Clock
from counterplay.strategy.training.evaluation import Evaluation, LabelScores
from counterplay.strategy.training.scores import Estimate

Figure = dict[str, Any]

_SHARE = {"tickformat": ".0%", "range": [0, 1.02]}
_FROM_ZERO = {"rangemode": "tozero"}
_FEWEST_IN_A_BIN = 10


def evaluation_page(result: Evaluation, clock: Clock) -> str:
    sections = {
        labelling: _label_figures([row for row in result.labels if row.labelling == labelling], clock)
        for labelling in dict.fromkeys(row.labelling for row in result.labels)
    }
    return render(
        "evaluation.html",
        result=result,
        clock=clock,
        sections=sections,
        timing=_timing_figures(result, clock),
    )


def _label_figures(rows: Sequence[LabelScores], clock: Clock) -> dict[str, Figure]:
    figures = {}
    for games in dict.fromkeys(row.games for row in rows):
        own = [row for row in rows if row.games == games]
        curves = {
            "counterplay": [row.accuracy for row in own],
            "rules, else commonest": [row.rules for row in own],
            "commonest": [row.majority for row in own],
        }
        figures[f"Accuracy, {games} games"] = _curves([row.frame for row in own], curves, clock, _SHARE)
    every = [row for row in rows if row.games == "all"]
    losses = {"log loss": [row.log_loss for row in every], "Brier score": [row.brier for row in every]}
    figures["Losses, all games"] = _curves([row.frame for row in every], losses, clock, _FROM_ZERO, banded=2)
    figures["Calibration, unsettled games"] = _calibration([row for row in rows if row.games != "all"], clock)
    return figures


def _timing_figures(result: Evaluation, clock: Clock) -> dict[str, Figure]:
    rows = result.timings
    frames = [row.frame for row in rows]
    briers = {"counterplay": [row.brier for row in rows], "base rate": [row.base_rate_brier for row in rows]}
    errors = [row.error_frames for row in rows]
    error_axis = time_axis(max((each.high for each in errors if each), default=1), clock)
    return {
        f"Brier score: ordered within {clock.text(result.window)}?": _curves(
            frames, briers, clock, _FROM_ZERO
        ),
        "Mean error of the median": _curves(frames, {"counterplay": errors}, clock, error_axis),
        "Orders inside the 10% to 90% range": _curves(
            frames, {"counterplay": [row.coverage for row in rows]}, clock, _SHARE
        ),
    }


def _curves(
    frames: Sequence[int],
    curves: Mapping[str, Sequence[Estimate | None]],
    clock: Clock,
    y_axis: Figure,
    banded: int = 1,
) -> Figure:
    """The first `banded` curves get their intervals, and the others are dashed baselines."""
    traces: list[Figure] = []
    for place, (name, estimates) in enumerate(curves.items()):
        points = {frame: each for frame, each in zip(frames, estimates, strict=True) if each}
        x, values = [*points], [*points.values()]
        line = {"color": COLOURS[place], "dash": "solid" if place < banded else "dot"}
        if place < banded:
            outline = [each.high for each in values] + [each.low for each in reversed(values)]
            band = {"fill": "toself", "fillcolor": COLOURS[place], "opacity": 0.15, "hoverinfo": "skip"}
            traces.append({"x": x + x[::-1], "y": outline, "mode": "none", "showlegend": False} | band)
        text = [f"{clock.text(frame)}: {each}, {each.count:,} cases" for frame, each in points.items()]
        y = [each.value for each in values]
        traces.append(
            {"x": x, "y": y, "name": name, "line": line, "hovertext": text, "hoverinfo": "text+name"}
        )
    return chart(traces, xaxis=time_axis(max(frames), clock), yaxis=y_axis)


def _calibration(rows: Sequence[LabelScores], clock: Clock) -> Figure:
    ideal = {"x": [0, 1], "y": [0, 1], "mode": "lines", "line": {"color": COLOURS[-1], "dash": "dot"}}
    traces: list[Figure] = [ideal | {"showlegend": False, "hoverinfo": "skip"}]
    for row in rows:
        bins = [each for each in row.calibration if each.count >= _FEWEST_IN_A_BIN]
        traces.append(
            {
                "x": [each.confidence for each in bins],
                "y": [each.accuracy for each in bins],
                "name": clock.text(row.frame),
                "mode": "markers",
                "marker": {"size": [min(4 + each.count**0.5 / 2, 24) for each in bins]},
            }
        )
    return chart(
        traces,
        xaxis=_SHARE | {"title": {"text": "confidence"}},
        yaxis=_SHARE | {"title": {"text": "accuracy"}},
    )
