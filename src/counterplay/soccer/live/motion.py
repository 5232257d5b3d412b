"""The filter that follows one moving thing through rounded sightings.

The server rounds and adds no noise, so a sighting says that a linear function of the state lies in an
interval. The belief is one Gaussian over position and velocity. Each step tries every way in which the thing
may have moved, cuts each prediction to the intervals, and merges what is left.
"""

import math
from typing import NamedTuple

import numpy as np

from counterplay.compiled import kernel
from counterplay.soccer.geometry import Floats

_HALF_DEGREE = math.radians(0.5)
_FACE_ERROR = math.radians(0.12)
_OWN_SPEED_ERROR = 0.002
_SCAN_STEPS = 64


class Move(NamedTuple):
    """One way to move in a cycle. A table of them, as an array, is what `advance` takes."""

    decay: float
    noise: float
    """The server's movement noise, as a share of the speed."""
    push: float = 0.0
    """The expected acceleration along the heading, and then its deviations along and across it."""
    spread_ahead: float = 0.0
    spread_aside: float = 0.0
    scatter: float = 0.0
    """The deviation of a displacement that the velocity does not explain."""


@kernel
def reported_distance(distance: float, from_focus: float, step: float) -> float:
    """What the server reports for a thing at `distance`, and `from_focus` away from the focus point."""
    error = 0.0
    for length in (distance, from_focus):
        error += length - math.exp(np.rint(math.log(length + 1e-10) / step) * step)
    return float(np.rint(max(0.0, distance - error / 2) / 0.1) * 0.1)


@kernel
def distance_bounds(reported: float, focus: complex, step: float) -> tuple[float, float]:
    """The least and greatest distance behind a report. `focus` is seen with the thing along the real axis."""
    reach = 0.06 + 0.3 * step * (reported + abs(reported - focus))
    stride = 2 * reach / _SCAN_STEPS
    low, high = math.inf, -math.inf
    for index in range(_SCAN_STEPS + 1):
        distance = max(0.0, reported - reach + index * stride)
        for aside in (-0.7 * _HALF_DEGREE, 0.7 * _HALF_DEGREE):
            from_focus = abs(complex(distance, distance * aside) - focus)
            if abs(reported_distance(distance, from_focus, step) - reported) < 0.05:
                low, high = min(low, distance), max(high, distance)
                break
    if low > high:
        return reported - reach, reported + reach
    return low - stride / 2, high + stride / 2


@kernel
def intervals(
    distance: float,
    bearing: float,
    distance_change: float,
    angle_change: float,
    focus: complex,
    own_velocity: complex,
    step: float,
) -> Floats:
    """A sighting as rows of four weights on the state, the interval's two ends, and a blur on both.

    `bearing` is in radians and `focus` is relative to the observer, both on the field's axes. The two changes
    are NaN where the server left them out.
    """
    x, y = math.cos(bearing), math.sin(bearing)
    turn = complex(x, -y)
    low, high = distance_bounds(distance, focus * turn, step)
    aside = high * _HALF_DEGREE
    rows = np.empty((4, 7))
    rows[0] = (-y, x, 0.0, 0.0, -aside, aside, high * _FACE_ERROR)
    rows[1] = (x, y, 0.0, 0.0, low, high, 0.003 * high)
    if math.isnan(distance_change) or distance == 0.0:
        return rows[:2]
    # Both changes are a velocity over the true distance, so they tie the velocity to the position.
    own = own_velocity * turn
    away, around = distance_change / distance, math.radians(angle_change)
    blur = _OWN_SPEED_ERROR + 0.004 * distance * math.hypot(away, around)
    slack = math.radians(0.05) * high
    rows[2] = (-around * x, -around * y, -y, x, own.imag - slack, own.imag + slack, blur)
    slack = 0.005 * (low + high)
    rows[3] = (-away * x, -away * y, x, y, own.real - slack, own.real + slack, blur)
    return rows


@kernel
def _predict(
    mean: Floats, covariance: Floats, move: Floats, heading: float, new_mean: Floats, new_covariance: Floats
) -> None:
    decay, noise, push, spread_ahead, spread_aside, scatter = move
    ahead = (math.cos(heading), math.sin(heading))
    stride = (mean[2] + push * ahead[0], mean[3] + push * ahead[1])
    # Noise of a uniform length up to r, in a uniform direction, has a variance of r^2 / 6 on each axis.
    even = noise**2 * (stride[0] ** 2 + stride[1] ** 2 + spread_ahead**2) / 6 + spread_aside**2 + 1e-6
    for i in range(2):
        new_mean[i] = mean[i] + stride[i]
        new_mean[i + 2] = decay * stride[i]
        for j in range(2):
            strides = covariance[i + 2, j + 2] + (spread_ahead**2 - spread_aside**2) * ahead[i] * ahead[j]
            positions = covariance[i, j] + covariance[i, j + 2] + covariance[i + 2, j]
            if i == j:
                strides += even
                positions += scatter**2
            new_covariance[i, j] = positions + strides
            new_covariance[i, j + 2] = new_covariance[j + 2, i] = decay * (covariance[i, j + 2] + strides)
            new_covariance[i + 2, j + 2] = decay**2 * strides


@kernel
def cut(mean: Floats, covariance: Floats, interval: Floats) -> float:
    """Give a Gaussian the moments of its part inside one row of `intervals`, and return that part's mass."""
    gain = np.zeros(4)
    centre, variance = 0.0, interval[6] ** 2
    for i in range(4):
        for j in range(4):
            gain[i] += covariance[i, j] * interval[j]
        centre += interval[i] * mean[i]
        variance += interval[i] * gain[i]
    if not variance > 0.0:
        return 0.0
    deviation = math.sqrt(variance)
    low, high = (interval[4] - centre) / deviation, (interval[5] - centre) / deviation
    near, far = (low, high) if low + high > 0 else (-high, -low)  # erfc is exact only in the upper tail.
    mass = (math.erfc(near / math.sqrt(2)) - math.erfc(far / math.sqrt(2))) / 2
    if not mass > 1e-12:
        return 0.0
    at_low = math.exp(-(low**2) / 2) / math.sqrt(2 * math.pi) / mass
    at_high = math.exp(-(high**2) / 2) / math.sqrt(2 * math.pi) / mass
    shift = at_low - at_high
    shrink = min(shift**2 - low * at_low + high * at_high, 1 - 1e-10)
    for i in range(4):
        mean[i] += gain[i] * shift / deviation
        for j in range(4):
            covariance[i, j] -= gain[i] * gain[j] * shrink / variance
    return mass


@kernel
def advance(
    mean: Floats,
    covariance: Floats,
    moves: Floats,
    chances: Floats,
    heading: float,
    own_stride: complex,
    own_variance: float,
    sighting: Floats,
) -> Floats:
    """Carry a belief one cycle on, in place, and return the chance of each move given the sighting.

    The position is relative to the observer, whose error in placing himself thus stays out of it. If no move
    explains the sighting, every chance is zero and the belief is left as it was.
    """
    means = np.zeros((len(moves), 4))
    covariances = np.zeros((len(moves), 4, 4))
    weights = chances.copy()
    for move in np.flatnonzero(chances):
        _predict(mean, covariance, moves[move], heading, means[move], covariances[move])
        means[move, 0] -= own_stride.real
        means[move, 1] -= own_stride.imag
        covariances[move, 0, 0] += own_variance
        covariances[move, 1, 1] += own_variance
        for interval in sighting:
            if weights[move] > 0.0:
                weights[move] *= cut(means[move], covariances[move], interval)
    total = weights.sum()
    if total == 0.0:
        return weights
    weights /= total
    mean[:] = 0.0
    covariance[:] = 0.0
    alive = np.flatnonzero(weights)
    for move in alive:
        for i in range(4):
            mean[i] += weights[move] * means[move, i]
    for move in alive:
        for i in range(4):
            for j in range(4):
                apart = (means[move, i] - mean[i]) * (means[move, j] - mean[j])
                covariance[i, j] += weights[move] * (covariances[move, i, j] + apart)
    return weights
