"""Vectors on the pitch are complex numbers, x + yj, so that a rotation is a product.

Angles are degrees. y points down the screen, so they grow clockwise.
"""

import math

import numpy as np
from numpy.typing import NDArray

from counterplay.compiled import inner_kernel

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Place = tuple[float, float]
"""An x and a y, as results give them."""

GOAL_X = 52.5
GOAL_HALF_WIDTH = 7.01
TOUCH_LINE_Y = 34.0


@inner_kernel
def wrap(degrees: float) -> float:
    """The same direction, from -180 up to 180."""
    return degrees - 360.0 * math.floor((degrees + 180.0) / 360.0)


@inner_kernel
def clamp(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


@inner_kernel
def polar(length: float, degrees: float) -> complex:
    radians = math.radians(degrees)
    return complex(length * math.cos(radians), length * math.sin(radians))


@inner_kernel
def heading(vector: complex) -> float:
    return math.degrees(math.atan2(vector.imag, vector.real))


@inner_kernel
def length(vector: complex) -> float:
    # Several times as fast as `abs`, which guards against an overflow that no pitch can cause.
    return math.sqrt(vector.real * vector.real + vector.imag * vector.imag)


@inner_kernel
def dot(first: complex, second: complex) -> float:
    return first.real * second.real + first.imag * second.imag


@inner_kernel
def unit(vector: complex) -> complex:
    """Its direction, or 0 if it has none."""
    return vector * (1.0 / (length(vector) + 1e-9))


@inner_kernel
def capped(vector: complex, most: float) -> complex:
    """`vector`, shortened to `most` if it is longer."""
    size = length(vector)
    return vector * (most / size) if size > most else vector
