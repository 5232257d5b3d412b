"""Where a player is, and which way he faces, from the flags and lines that he sees."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from counterplay.compiled import inner_kernel, kernel
from counterplay.soccer.geometry import GOAL_X, TOUCH_LINE_Y, Floats, heading, polar, wrap
from counterplay.soccer.live.messages import See

STRIDE_VARIANCE = 0.008**2
"""Of a player's own stride, on each axis. He knows it from a speed that is rounded to 0.01."""

_ANGLE_VARIANCE = 1 / 12
"""Of an angle that is rounded to whole degrees."""
_OUTWARD = {"l r": 0, "l b": 90, "l l": 180, "l t": -90}
_JUMP_CHI_SQUARE = 30.0
_MISFIT_LIMIT = 25.0


class Fix(NamedTuple):
    position: complex
    face: float
    variance: float
    """Of the position, on each axis."""
    as_expected: bool
    """The position agrees with the player's own reckoning, and includes it."""


def flag_positions(goal_width: float) -> dict[str, complex]:
    """All 55 flags and goals by name."""
    ends, sides = {"l": -1, "r": 1}, {"t": -1j, "b": 1j}
    flags = {"f c": 0j}
    for side, down in sides.items():
        flags[f"f c {side}"] = down * TOUCH_LINE_Y
        flags[f"f {side} 0"] = down * (TOUCH_LINE_Y + 5)
    for end, right in ends.items():
        flags[f"g {end}"] = right * GOAL_X
        flags[f"f {end} 0"] = right * (GOAL_X + 5)
        flags[f"f p {end} c"] = right * 36
        for side, down in sides.items():
            flags[f"f {end} {side}"] = right * GOAL_X + down * TOUCH_LINE_Y
            flags[f"f g {end} {side}"] = right * GOAL_X + down * goal_width / 2
            flags[f"f p {end} {side}"] = right * 36 + down * 20.16
            for metres in (10, 20, 30):
                flags[f"f {end} {side} {metres}"] = flags[f"f {end} 0"] + down * metres
            for metres in (10, 20, 30, 40, 50):
                flags[f"f {side} {end} {metres}"] = flags[f"f {side} 0"] + right * metres
    return flags


def locate(
    see: See, flags: dict[str, complex], step: float, last: Fix | None, stride: complex | None
) -> Fix | None:
    """Fit a position and a face to a view, and to one `stride` from the `last` fix unless the view says no.

    `stride` is relative to the face. `step` is the server's rounding of the logarithm of a flag's distance.
    None if the view shows too little, or flags that no position explains.
    """
    # Each row is a flag's place, and its distance and angle as one number.
    seen = [(flags[name], complex(distance, angle)) for name, distance, angle in see.flags if name in flags]
    by_line = _face_by_line(see)
    if len(seen) < 2 and math.isnan(by_line):
        return None
    start, variance = (last.position, last.variance + STRIDE_VARIANCE) if last else (0j, math.inf)
    if stride is None:
        stride, variance = 0j, math.inf
    if not seen:
        return (
            Fix(start + stride * polar(1.0, by_line), by_line, variance, True)
            if variance < math.inf
            else None
        )
    misfit, fix = fit(np.array(seen), by_line, step, start, stride, variance)
    return fix if misfit <= _MISFIT_LIMIT * len(seen) else None


@kernel
def fit(
    seen: NDArray[np.complex128],
    by_line: float,
    step: float,
    start: complex,
    stride: complex,
    variance: float,
) -> tuple[float, Fix]:
    """One Gauss-Newton step from a rough fix, on each flag's error along and across the line of sight.

    Gives the sum of the squared errors that remain, each over its variance, and the fix.
    """
    places = sights = turn = 0j
    for n in range(len(seen)):
        places, sights = places + seen[n, 0], sights + polar(seen[n, 1].real, seen[n, 1].imag)
    for n in range(len(seen)):
        turn += (seen[n, 0] - places * (1 / len(seen))) * polar(seen[n, 1].real, -seen[n, 1].imag)
    face = heading(turn) if len(seen) >= 2 else by_line
    position = (places - sights * polar(1.0, face)) * (1 / len(seen))

    # The correction to x, y and the face is the last row of `belief`, below its covariance.
    belief, misfit = np.zeros((4, 3)), 0.0
    belief[0, 0] = belief[1, 1] = belief[2, 2] = 1e4
    for n in range(len(seen)):
        distance, ray = seen[n, 1].real, polar(1.0, face + seen[n, 1].imag)
        error, sweep = (seen[n, 0] - position) * ray.conjugate() - distance, math.radians(distance)
        misfit += _measure(
            belief, (ray.real, ray.imag, 0.0), error.real, ((step * distance) ** 2 + 0.01) / 12
        )
        misfit += _measure(
            belief, (-ray.imag, ray.real, sweep), error.imag, sweep**2 * _ANGLE_VARIANCE + 1e-4
        )
    # From outside the pitch a line is seen from behind.
    if not math.isnan(by_line) and abs(wrap(by_line - face)) <= 45:
        misfit += _measure(belief, (0.0, 0.0, 1.0), wrap(by_line - face), _ANGLE_VARIANCE)

    as_expected = False
    if variance < math.inf:
        reckoned, apart = belief.copy(), start + stride * polar(1.0, face) - position
        surprise = _measure(reckoned, (1.0, 0.0, 0.0), apart.real, variance)
        surprise += _measure(reckoned, (0.0, 1.0, 0.0), apart.imag, variance)
        if surprise < _JUMP_CHI_SQUARE:
            belief, as_expected = reckoned, True
    position += complex(belief[3, 0], belief[3, 1])
    return misfit, Fix(position, face + belief[3, 2], (belief[0, 0] + belief[1, 1]) / 2, as_expected)


@inner_kernel
def _measure(belief: Floats, weights: tuple[float, float, float], value: float, variance: float) -> float:
    """Kalman's update by one measurement. Gives the square of the surprise, over its variance."""
    gain = np.zeros(4)
    for row in range(4):
        for part in range(3):
            gain[row] += belief[row, part] * weights[part]
    gain[3] -= value
    for part in range(3):
        variance += gain[part] * weights[part]
    for row in range(4):
        for part in range(3):
            belief[row, part] -= gain[row] * gain[part] / variance
    return float(gain[3] ** 2 / variance)


def _face_by_line(see: See) -> float:
    """Or NaN. The farthest line in view is the one that is seen from inside the pitch."""
    lines = [(distance, angle, name) for name, distance, angle in see.lines if name in _OUTWARD]
    if not lines:
        return math.nan
    _, angle, name = max(lines)
    # The sign of an angle that was rounded to zero is lost, and with it which way along the line he looks.
    return _OUTWARD[name] - angle + math.copysign(90, angle) if angle else math.nan
