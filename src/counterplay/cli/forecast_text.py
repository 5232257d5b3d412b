"""A forecast as a player reads it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from counterplay.broodwar.naming import shown_labellings, shown_labels
from counterplay.cli.terminal import printable, table
from counterplay.strategy.forecast import Forecast, Timing
from counterplay.strategy.game.clock import Clock
from counterplay.text import percent

if TYPE_CHECKING:
    from rich.console import RenderableType

    from counterplay.strategy.advice import Advice

MOST_LABELS, MOST_ITEMS, MOST_ADVICE = 4, 8, 3
_WORTH_NAMING = 0.05


def summary(forecast: Forecast) -> Iterator[RenderableType]:
    clock = forecast.clock
    labellings = shown_labellings(forecast.labels)
    width = max(map(len, labellings), default=0)
    for name in labellings:
        yield printable(f"{name:{width}}  {_likeliest(forecast, name, MOST_LABELS)}")
    if unseen := forecast.unseen[:MOST_ITEMS]:
        yield ""
        rows = ([each.item.name, percent(each.already)] for each in unseen)
        yield table(["probably there, unseen", ">chance"], rows)
    if expected := forecast.expected[:MOST_ITEMS]:
        yield ""
        rows = ([each.item.name, percent(each.probability), *_when(each, clock)] for each in expected)
        yield table(["expect next", ">chance", ">ordered", "range"], rows)
    if threats := forecast.threats.values():
        yield ""
        headings = ["threat", ">chance", ">can be ready", ">likely ready", "range"]
        yield table(headings, (_threat(each, forecast) for each in threats))


def development(forecasts: Sequence[Forecast], outcome: Mapping[str, str | None]) -> Iterator[RenderableType]:
    """One row for each time, and what it came to."""
    labellings = shown_labellings(forecasts[0].labels)
    rows = []
    for forecast in forecasts:
        clock = forecast.clock
        coming = [f"{each.item.name} {clock.text(each.median or 0)}" for each in forecast.expected[:2]]
        labels = [_likeliest(forecast, name, 2 if name == labellings[-1] else 1) for name in labellings]
        rows.append([clock.text(forecast.frame), *labels, ", ".join(coming)])
    if labellings:
        rows.append(["played", *(label or "not settled" for label in shown_labels(outcome).values()), ""])
    yield table([">time", *labellings, "expect next"], rows)


def advice(given: Advice) -> Iterator[RenderableType]:
    influences, lookouts, clock = given.influences, given.lookouts, given.forecast.clock
    moved = [each for each in influences[:MOST_ADVICE] if abs(each.probability - each.without) >= 0.01]
    if moved:
        yield ""
        rows = (
            [each.observation.text(clock), each.label, percent(each.without), percent(each.probability)]
            for each in moved
        )
        yield table(["what moved it most", moved[0].labelling, ">without", ">with"], rows)
    if lookouts:
        yield ""
        rows = (
            [each.item.name, percent(each.probability)]
            + [f"{label} {percent(odds)}" for label, odds in filter(None, (each.if_present, each.if_absent))]
            for each in lookouts[:MOST_ADVICE]
        )
        yield table(
            ["scout next", ">there now", *(["if it is", "if it is not"] if lookouts[0].if_present else [])],
            rows,
        )


def _likeliest(forecast: Forecast, labelling: str, most: int) -> str:
    odds = [*forecast.labels[labelling].items()]
    if labelling in forecast.settled:
        return odds[0][0]
    named = [odds[0], *(pair for pair in odds[1:most] if pair[1] >= _WORTH_NAMING)]
    return ", ".join(f"{label} {percent(probability)}" for label, probability in named)


def _when(timing: Timing, clock: Clock) -> list[str]:
    if timing.low is None or timing.median is None or timing.high is None:
        return ["", ""]
    return [
        clock.text(timing.median),
        f"{clock.text(timing.low)} to {clock.text(timing.high)}" * (timing.low < timing.high),
    ]


def _threat(timing: Timing, forecast: Forecast) -> list[str]:
    ready, clock = timing.ready, forecast.clock
    first = "now" if ready.earliest <= forecast.frame else clock.text(ready.earliest)
    return [timing.item.name, percent(ready.probability), first, *_when(ready, clock)]
