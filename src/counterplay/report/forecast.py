"""The page of `predict --html`: how the forecasts for one game developed, against what happened."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from counterplay.broodwar.naming import shown_labellings
from counterplay.report.charts import GREY, SHARE, Axis, Plot, Point, Series
from counterplay.report.page import render
from counterplay.strategy.forecast import Forecast
from counterplay.strategy.timeline import Timeline

_WORTH_A_LINE = 0.12
_FINE_STEPS, _LATE_STRIDE = 60, 6
"""Late in a game little changes, so the slider takes longer steps there."""


class ForecastedSide(NamedTuple):
    timeline: Timeline
    forecasts: Sequence[Forecast]
    """Through the game, earliest first."""
    outcome: Mapping[str, str | None]


def forecast_page(sides: Sequence[ForecastedSide]) -> str:
    clock = sides[0].forecasts[0].clock
    sides = [
        side._replace(forecasts=[*side.forecasts[:_FINE_STEPS], *side.forecasts[_FINE_STEPS::_LATE_STRIDE]])
        for side in sides
    ]
    players = [
        side._asdict()
        | {"name": side.timeline.player or side.timeline.game, "threats": _threats(side)}
        | {"labels": {name: _labels(side, name) for name in shown_labellings(side.forecasts[0].labels)}}
        for side in sides
    ]
    times = [[forecast.frame, clock.text(forecast.frame)] for forecast in sides[0].forecasts]
    return render("forecast.html", players=players, times=times, clock=clock, time_axis=Axis.of_time)


def label_plot(
    odds: Mapping[int, Mapping[str, float]], played: str | None, axis: Axis, *, in_steps: bool = False
) -> Plot:
    """How the labels' probabilities went, given by frame. The label that was played is bold."""
    most = {
        label: max(each.get(label, 0) for each in odds.values()) for label in next(iter(odds.values()), ())
    }
    others = [label for label in sorted(most, key=lambda label: -most[label]) if label != played]
    labels = [played or "", *(label for label in others[:GREY] if most[label] >= _WORTH_A_LINE)]
    series = [
        Series(
            label,
            [Point(at, each.get(label, 0)) for at, each in odds.items()],
            place,
            "line" if place else "bold",
        )
        for place, label in enumerate(labels)
        if label
    ]
    return Plot(series, axis, SHARE, in_steps=in_steps)


def _labels(side: ForecastedSide, labelling: str) -> Plot:
    # Once a label is certain there is nothing more to show.
    still_open = sum(labelling not in forecast.settled for forecast in side.forecasts)
    odds = {each.frame: each.labels[labelling] for each in side.forecasts[: still_open + 3]}
    return label_plot(odds, side.outcome[labelling], Axis.of_time(side.forecasts[0].clock))


def _threats(side: ForecastedSide) -> Plot:
    """Each line stops at the last forecast before the order: after it, the model has been told."""
    series = []
    for place, (key, timing) in enumerate(side.forecasts[0].threats.items()):
        ordered, colour = side.timeline.first.get(key), place % GREY
        before = [each for each in side.forecasts if ordered is None or each.frame < ordered]
        points = [Point(each.frame, each.within(key, each.window)) for each in before]
        series.append(Series(timing.item.name, points, colour))
        if points and ordered:
            order = Point(ordered, points[-1].y, "just before he ordered it")
            series.append(Series(timing.item.name, [order], colour, "diamond"))
    return Plot(series, Axis.of_time(side.forecasts[0].clock), SHARE)
