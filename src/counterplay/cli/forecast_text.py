"""A forecast as a player reads it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest
from typing import TYPE_CHECKING

from counterplay.broodwar.advising import answer_text, attack_in_short, attack_text
from counterplay.broodwar.naming import shown_labellings, shown_labels
from counterplay.cli.terminal import printable, table
from counterplay.strategy.forecast import Forecast, Timing
from counterplay.strategy.game.clock import Clock
from counterplay.strategy.game.item import ATTACK
from counterplay.text import percent

if TYPE_CHECKING:
    from rich.console import RenderableType

    from counterplay.strategy.advice import Advice, Lookout

MOST_LABELS, MOST_ITEMS, MOST_ADVICE = 4, 8, 3
_WORTH_NAMING = 0.05
_Table = tuple[list[str], list[list[str]]]
"""Headings and rows."""


def summary(given: Advice) -> Iterator[RenderableType]:
    """What is coming and what to do about it; then the details, and what lies behind them."""
    forecast = given.forecast
    lines = {name: _likeliest(forecast, name, MOST_LABELS) for name in shown_labellings(forecast.labels)}
    if attack := attack_text(forecast):
        is_nearest = next(iter(forecast.threats)) == ATTACK or forecast.timing(ATTACK).known
        lines = {ATTACK: attack} | lines if is_nearest else lines | {ATTACK: attack}
    width = max(map(len, lines), default=0)
    yield from (printable(f"{name:{width}}  {text}") for name, text in lines.items())
    for headings, rows in (*_tables(given), *_behind(given)):
        if rows:
            yield from ("", table(headings, rows))


def development(forecasts: Sequence[Forecast], outcome: Mapping[str, str | None]) -> Iterator[RenderableType]:
    """One row for each time, and what it came to."""
    labellings, clock = shown_labellings(forecasts[0].labels), forecasts[0].clock
    columns = {">time": [*(clock.text(each.frame) for each in forecasts), *["played"] * bool(labellings)]}
    for name, played in zip(labellings, shown_labels(outcome).values(), strict=False):
        most = 2 if name == labellings[-1] else 1
        columns[name] = [*(_likeliest(each, name, most) for each in forecasts), played or "not settled"]
    if any(attacks := [*map(attack_in_short, forecasts)]):
        columns["attack due"] = attacks
    columns["expect next"] = [
        ", ".join(f"{each.item.name} {clock.text(each.median or 0)}" for each in forecast.expected[:2])
        for forecast in forecasts
    ]
    yield table(columns, zip_longest(*columns.values(), fillvalue=""))


def _tables(given: Advice) -> Iterator[_Table]:
    forecast, clock = given.forecast, given.forecast.clock
    yield ["prepare for", ">chance", ">from", "answer"], [*_answers(given)]
    yield (
        ["threat", ">chance", ">can be ready", ">likely ready", "range"],
        [_threat(each, forecast) for each in forecast.threats.values()],
    )
    yield (
        ["probably there, unseen", ">chance"],
        [[each.item.name, percent(each.already)] for each in forecast.unseen[:MOST_ITEMS]],
    )
    yield (
        ["expect next", ">chance", ">ordered", "range"],
        [
            [each.item.name, percent(each.probability), *_when(each, clock)]
            for each in forecast.expected[:MOST_ITEMS]
        ],
    )


def _answers(given: Advice) -> Iterator[list[str]]:
    now, clock = given.forecast.frame, given.forecast.clock
    for each in given.pressing:
        best, *others = (answer_text(answer, now) for answer in each.best)
        yield [each.name, percent(each.probability), clock.text(each.due) if each.due > now else "now", best]
        yield from (["", "", "", f"or {text}"] for text in others)


def _behind(given: Advice) -> Iterator[_Table]:
    clock, lookouts = given.forecast.clock, given.lookouts[:MOST_ADVICE]
    if moved := [
        each for each in given.influences[:MOST_ADVICE] if abs(each.probability - each.without) >= 0.01
    ]:
        yield (
            ["what moved it most", "label", ">without", ">with"],
            [
                [each.observation.text(clock), each.label, percent(each.without), percent(each.probability)]
                for each in moved
            ],
        )
    rows = [[each.item.name, percent(each.probability), *_outcomes(each, clock)] for each in lookouts]
    yield ["scout next", ">there now", "if it is", "if it is not"][: len(rows[0]) if rows else 0], rows


def _outcomes(lookout: Lookout, clock: Clock) -> list[str]:
    """What I would believe if the building is there, and if it is not."""
    if (shift := lookout.shift) and not lookout.changes_leader:
        threat = f"{shift.threat.key} by {clock.text(shift.frame)}"
        return [f"{threat} {percent(each)}" for each in (shift.if_present, shift.if_absent)]
    return [
        f"{label} {percent(odds)}" for label, odds in filter(None, (lookout.if_present, lookout.if_absent))
    ]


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
    first = "now" if ready.earliest <= forecast.frame + 1 else clock.text(ready.earliest)
    return [timing.item.name, percent(ready.probability), first, *_when(ready, clock)]
