"""Finding the nearest cases, and weighing them."""

import math
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from counterplay.compiled import inner_kernel
from counterplay.soccer.geometry import Floats, length
from counterplay.soccer.predictor.network import KEY

Slots = NDArray[np.int64]
Points = NDArray[np.complex128]

NEIGHBOURS = 20
NeighbourKeys = Annotated[Floats, NEIGHBOURS]
"""A column for each neighbour."""
NUGGET = 0.2
"""The Gaussian process's noise variance. Two cases with the same key have a covariance of 1."""
_MEDIAN_ROUNDS = 12
_CLOSE, _NEGLIGIBLE = 1e-3, 3e-3


# `keys` has a column for each slot, so that the search runs along memory. The C header lays its keys out in
# another way, and so has its own of these three functions.


@inner_kernel
def put_key(keys: Floats, slot: int, key: Floats) -> None:
    for part in range(len(keys)):
        keys[part, slot] = key[part]


@inner_kernel
def gather_keys(keys: Floats, slots: Slots, count: int, gathered: NeighbourKeys) -> None:
    for part in range(KEY):
        for n in range(count):
            gathered[part, n] = keys[part, slots[n]]


@inner_kernel
def nearest(keys: Floats, count: int, oldest: int, key: Floats, most: int, slots: Slots, best: Floats) -> int:
    """Find up to `most` of the `count` cases, nearest first; of equals, the newer first. Gives how many.

    `slots` gets their slots, and `best` their squared distances.
    """
    squares = np.zeros(count)
    for part in range(len(keys)):
        value, column = key[part], keys[part]
        for slot in range(count):
            squares[slot] += (column[slot] - value) * (column[slot] - value)
    most = min(most, count)
    for place in range(most):
        slots[place], best[place] = 0, math.inf
    for age in range(count):
        slot = oldest - 1 - age + (count if age >= oldest else 0)
        square = squares[slot]
        if square < best[most - 1]:
            place = most - 1
            while place > 0 and square < best[place - 1]:
                slots[place], best[place] = slots[place - 1], best[place - 1]
                place -= 1
            slots[place], best[place] = slot, square
    return most


@inner_kernel
def kriging_weights(keys: NeighbourKeys, squares: Floats, count: int, weights: Floats) -> float:
    """Fill in each neighbour's weight by a Gaussian process on exp(-distance), and give its variance.

    Unlike weights by distance alone, these count a cluster of near-identical cases about once, and let a
    near case screen those behind it. Where the neighbours are far the weights sum to less than 1, and the
    variance nears 1.
    """
    # Cholesky's factor, row by row, with the forward substitution alongside.
    factor, variance = np.zeros((NEIGHBOURS, NEIGHBOURS)), 1.0
    for row in range(count):
        for part in range(KEY):
            value = keys[part, row]
            for n in range(row):
                factor[row, n] += (keys[part, n] - value) * (keys[part, n] - value)
        for column in range(row + 1):
            rest = math.exp(-math.sqrt(factor[row, column])) + (NUGGET if column == row else 0.0)
            for n in range(column):
                rest -= factor[row, n] * factor[column, n]
            factor[row, column] = math.sqrt(rest) if column == row else rest / factor[column, column]
        weight = math.exp(-math.sqrt(squares[row]))
        for n in range(row):
            weight -= factor[row, n] * weights[n]
        weights[row] = weight / factor[row, row]
        variance -= weights[row] * weights[row]
    for row in range(count - 1, -1, -1):
        for n in range(row + 1, count):
            weights[row] -= factor[n, row] * weights[n]
        weights[row] /= factor[row, row]
    return variance


@inner_kernel
def median(points: Points, shares: Floats, count: int) -> complex:
    """The point with about the least mean distance to `points`, by Weiszfeld's method from their mean."""
    centre = 0j
    for n in range(count):
        centre += shares[n] * points[n]
    for _ in range(_MEDIAN_ROUNDS):
        pulled, total = 0j, 0.0
        for n in range(count):
            if shares[n] >= _NEGLIGIBLE:
                pull = shares[n] / (length(points[n] - centre) + _CLOSE)
                pulled, total = pulled + pull * points[n], total + pull
        last = centre
        centre = pulled * (1.0 / total)
        if length(centre - last) < _CLOSE:
            break
    return centre
