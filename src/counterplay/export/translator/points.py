"""Complex numbers for languages that lack them: a record, and a kernel for each operation."""

from typing import NamedTuple


class Point(NamedTuple):
    """A complex number, x + yj."""

    x: float
    y: float


def plus(a: Point, b: Point) -> Point:
    return Point(a.x + b.x, a.y + b.y)


def minus(a: Point, b: Point) -> Point:
    return Point(a.x - b.x, a.y - b.y)


def times(a: Point, b: Point) -> Point:
    """The complex product: `a`, turned by the angle of `b` and stretched by its length."""
    return Point(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x)


def scaled(a: Point, factor: float) -> Point:
    return Point(a.x * factor, a.y * factor)


def divided(a: Point, divisor: float) -> Point:
    return Point(a.x / divisor, a.y / divisor)


def conjugate(a: Point) -> Point:
    return Point(a.x, -a.y)
