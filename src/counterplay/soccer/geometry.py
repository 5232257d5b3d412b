"""Vectors on the pitch are complex numbers, x + yj, so that a rotation is a product.

Angles are degrees. y points down the screen, so they grow clockwise.
"""

import math
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

import numba
import numpy as np
from numba.core.typing.templates import infer_global
from numpy.typing import NDArray

P = ParamSpec("P")
R = TypeVar("R")
Floats = NDArray[np.float64]

GOAL_X = 52.5
GOAL_HALF_WIDTH = 7.01
TOUCH_LINE_Y = 34.0


def compilable(function: Callable[P, R]) -> Callable[P, R]:
    """Leave `function` plain Python, and let kernels call it as well."""
    # Numba's `register_jitable` does this too, but compiles the function again for each kind of caller.
    options: dict[str, Any] = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    compiled = numba.njit(**options)(function)
    vars(function)["compiled"] = compiled  # Numba's own reference to it is weak.
    infer_global(function, numba.types.Dispatcher(compiled))
    return function


@compilable
def wrap(degrees: float) -> float:
    """The same direction, from -180 up to 180."""
    return degrees - 360.0 * math.floor((degrees + 180.0) / 360.0)


@compilable
def clamp(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


@compilable
def polar(length: float, degrees: float) -> complex:
    radians = math.radians(degrees)
    return complex(length * math.cos(radians), length * math.sin(radians))


@compilable
def heading(vector: complex) -> float:
    return math.degrees(math.atan2(vector.imag, vector.real))


@compilable
def length(vector: complex) -> float:
    # Several times as fast as `abs`, which guards against an overflow that no pitch can cause.
    return math.sqrt(vector.real * vector.real + vector.imag * vector.imag)


@compilable
def dot(first: complex, second: complex) -> float:
    return first.real * second.real + first.imag * second.imag


@compilable
def unit(vector: complex) -> complex:
    """Its direction, or 0 if it has none."""
    return vector * (1.0 / (length(vector) + 1e-9))


@compilable
def capped(vector: complex, most: float) -> complex:
    """`vector`, shortened to `most` if it is longer."""
    size = length(vector)
    return vector * (most / size) if size > most else vector
