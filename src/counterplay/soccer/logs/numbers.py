"""Reading a number inside a kernel."""

import numpy as np
from numpy.typing import NDArray

from counterplay.compiled import inner_kernel

Bytes = NDArray[np.uint8]

_PLUS, _MINUS, _POINT, _ZERO, _NINE, _E = b"+-.09e"
_MOST_DIGITS = 18
_TENS = 10.0 ** np.arange(_MOST_DIGITS + 1)
_LARGEST = 1e9


@inner_kernel
def starts_number(byte: int) -> bool:
    return _ZERO <= byte <= _NINE or byte == _MINUS


@inner_kernel
def read_number(text: Bytes, at: int, end: int) -> tuple[float, int]:
    """The decimal number at `at`, and where it ends. NaN if there is none, or none that a log could hold."""
    negative = at < end and text[at] == _MINUS
    at += negative
    digits = whole = 0
    point = -1
    while at < end:
        digit = np.int64(text[np.uint64(at)]) - _ZERO
        if 0 <= digit <= 9:
            if digits < _MOST_DIGITS:
                whole = whole * 10 + digit  # type: ignore[assignment]
                digits += 1
        elif digit == _POINT - _ZERO and point < 0:
            point = digits
        else:
            break
        at += 1
    value = whole / _TENS[digits - point if point >= 0 else 0]
    if at + 2 < end and text[at] == _E and (text[at + 1] == _MINUS or text[at + 1] == _PLUS):
        sign, exponent = -1.0 if text[at + 1] == _MINUS else 1.0, 0.0
        at += 2
        while at < end and _ZERO <= text[at] <= _NINE:
            exponent = exponent * 10 + (text[at] - _ZERO)
            at += 1
        value *= 10.0 ** (sign * exponent)
    if digits == 0 or not value <= _LARGEST:
        return np.nan, at
    return -value if negative else value, at
