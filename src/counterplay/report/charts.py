"""Charts as data, for the macros of `parts.html`. Places are percentages, so a chart fits any width."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal, NamedTuple, Self

from counterplay.strategy.game.clock import Clock

BLUE, ORANGE, GREEN, PINK, VIOLET, OLIVE, CYAN, GREY, INK = range(9)
"""The colours `c0` to `c8` of `page.css`."""
Style = Literal["line", "bold", "dashed", "dotted", "faint", "bars", "dot", "diamond"]

_MOST_STEPS = 6
_ROUND_NUMBERS = tuple(digit * 10.0**power for power in range(-3, 9) for digit in (1, 2, 5))
_ROUND_SECONDS = (1, 2, 5, 10, 15, 30, 60, 120, 180, 300, 600, 1800, 3600, 36_000, 360_000)


@dataclass(frozen=True, slots=True)
class Axis:
    text: Callable[[float], str] = "{:,g}".format
    """Writes a value."""
    title: str = ""
    low: float = 0
    high: float | None = None
    """Without it, the axis reaches as far as its chart's values."""
    steps: Sequence[float] = _ROUND_NUMBERS
    """The distances that ticks may have. With none, the axis is logarithmic."""

    @classmethod
    def of_time(cls, clock: Clock, low: float = 0, high: float | None = None) -> Self:
        """In frames, labelled with the game's clock."""
        if clock.frame_ms is None:
            return cls(clock.text, "", low, high, [each for each in _ROUND_NUMBERS if each >= 1])
        return cls(clock.text, "", low, high, [each * 1000 / clock.frame_ms for each in _ROUND_SECONDS])

    def reaching(self, values: Iterable[float]) -> Self:
        high = max(values, default=self.low) if self.high is None else self.high
        return replace(self, high=high if high > self.low else self.low + 1)

    def at(self, value: float) -> float:
        """How far along a value lies, from 0 to 100."""
        low, high, own = map(float if self.steps else math.log, (self.low, self.high or 1, value))
        return round(min(max(100 * (own - low) / (high - low), 0), 100), 1)

    @property
    def ticks(self) -> list[float]:
        high = self.high or 1
        if not self.steps:
            return [each for each in _ROUND_NUMBERS[::3] if self.low <= each <= high]
        step = next((each for each in self.steps if high - self.low <= _MOST_STEPS * each), self.steps[-1])
        return [count * step for count in range(math.ceil(self.low / step), int(high / step + 1e-3) + 1)]


SHARE = Axis("{:.0%}".format, high=1)


class Point(NamedTuple):
    x: float
    y: float
    note: str = ""
    """Follows its value in the readout."""
    interval: tuple[float, float] | None = None
    """Drawn as a band around a line."""


class Series(NamedTuple):
    name: str
    """One without a name stays out of the legend and the readout."""
    points: Sequence[Point]
    colour: int = BLUE
    style: Style = "line"

    @property
    def is_marks(self) -> bool:
        return self.style in ("dot", "diamond")


class Plot:
    """Series over two axes, less the points that are NaN. `in_steps`, a value holds until the next."""

    def __init__(self, series: Iterable[Series], x: Axis, y: Axis, *, in_steps: bool = False) -> None:
        self._in_steps = in_steps
        cleaned = (each._replace(points=[p for p in each.points if not math.isnan(p.y)]) for each in series)
        self.series = [each for each in cleaned if each.points]
        points = [point for each in self.series for point in each.points]
        self.x = x.reaching(point.x for point in points)
        self.y = y.reaching(1.05 * (point.interval[1] if point.interval else point.y) for point in points)

    def path(self, series: Series) -> str:
        places = [(self.x.at(point.x), 100 - self.y.at(point.y)) for point in series.points]
        if series.style == "bars":
            return "".join(f"M{x:g} 100V{y:g}" for x, y in places)
        if self._in_steps:
            places = [
                places[0],
                *(each for (_, held), (x, y) in pairwise(places) for each in ((x, held), (x, y))),
            ]
        return "M" + " ".join(f"{x:g},{y:g}" for x, y in places) + "h0"  # A lone point shows as a dot.

    def band(self, series: Series) -> str:
        edges = [[(p.x, p.interval[side]) for p in series.points if p.interval] for side in (0, 1)]
        return " ".join(f"{self.x.at(x):g},{100 - self.y.at(y):g}" for x, y in edges[0] + edges[1][::-1])

    def readouts(self) -> dict[float, str]:
        """For each x, the values of all lines there, from the top down."""
        lines = defaultdict(list)
        points = [
            (p, each.name) for each in self.series if each.name and not each.is_marks for p in each.points
        ]
        for point, name in sorted(points, key=lambda pair: (pair[0].x, -pair[0].y)):
            lines[point.x].append(f"{name}: {self.y.text(point.y)} {point.note}".strip())
        return {x: "\n".join([f"{self.x.text(x)} {self.x.title}".strip(), *own]) for x, own in lines.items()}


class Mark(NamedTuple):
    """One mark on a strip: a row of a chart that has a single axis."""

    shape: Literal["dot", "ring", "diamond", "tick", "box", "whisker"]
    start: float
    end: float | None = None
    """Of a box or a whisker."""
    colour: int | None = None
    """Blue, unless it says."""
    tip: str = ""
    """What pointer, touch and keyboard read from it."""
    link: str = ""
