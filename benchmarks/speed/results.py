"""What was measured, and its Markdown."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import isnan, nan
from typing import NamedTuple


class Cost(NamedTuple):
    seconds: float = nan
    megabytes: float = nan


@dataclass
class Row:
    """A figure that was not measured is NaN, and so is all that is computed from it."""

    HEADINGS = "what|usual input|time:|at ten times:|growth:|peak MB:|compiling:|peer|times as fast:"

    what: str
    input: str
    peer: str
    ours: list[Cost] = field(default_factory=lambda: [Cost(), Cost()])
    theirs: list[Cost] = field(default_factory=lambda: [Cost(), Cost()])
    compiling_seconds: float = 0

    @property
    def seconds(self) -> list[float]:
        return [cost.seconds for cost in self.ours]

    @property
    def gains(self) -> list[float]:
        return [theirs.seconds / ours.seconds for ours, theirs in zip(self.ours, self.theirs, strict=True)]

    def cells(self) -> list[str]:
        usual, tenfold = self.seconds
        return [
            *(self.what, self.input, duration(usual), duration(tenfold), number(tenfold / usual)),
            ", ".join(f"{cost.megabytes:z,.0f}" for cost in self.ours if not isnan(cost.megabytes)),
            f"{self.compiling_seconds:.1f} s" if self.compiling_seconds > 0 else "",
            "" if isnan(self.gains[0]) else f"{self.peer}, {duration(self.theirs[0].seconds)}",
            ", ".join(filter(None, map(number, self.gains))),
        ]


@dataclass
class Target:
    HEADINGS = "target|floor:|aim:|measured:|result"

    what: str
    measured: float
    floor: float
    aim: float = nan
    at_most: bool = False

    def cells(self) -> list[str]:
        sign = -1 if self.at_most else 1
        floor, aim = (sign * self.measured >= sign * bound for bound in (self.floor, self.aim))
        met = "met" if isnan(self.aim) else "aim met" if aim else "floor met, aim missed"
        result = "not measured" if isnan(self.measured) else met if floor else "**missed**"
        return [self.what, *map(number, (self.floor, self.aim, self.measured)), result]


def number(value: float) -> str:
    return "" if isnan(value) else f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def duration(seconds: float) -> str:
    for unit, size in ("s", 1), ("ms", 1e-3), ("µs", 1e-6), ("ns", 1e-9):
        if seconds >= size:
            return f"{number(seconds / size)} {unit}"
    return ""


def markdown(results: Sequence[Row | Target]) -> str:
    tables = []
    for kind in Target, Row:
        headings = kind.HEADINGS.split("|")  # A colon marks a column of numbers.
        lines = [
            [each.rstrip(":") for each in headings],
            ["--:" if ":" in each else "---" for each in headings],
        ]
        lines += [each.cells() for each in results if isinstance(each, kind)]
        tables.append("\n".join(f"| {' | '.join(line)} |" for line in lines))
    return "\n\n".join(tables)
