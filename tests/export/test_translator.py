"""Kernels give in C what they give in Python, and other Python is refused by file and line."""

import ctypes
import math
import random
import re
import shutil
import subprocess
from collections.abc import Sequence
from typing import Annotated, NamedTuple

import numpy as np
import pytest
from numpy.typing import NDArray

from counterplay.export.translator import Program, TranslationError, ValueProgram

Doubles = NDArray[np.float64]
STEPS = np.array([1, 3, 7], np.int32)
LOWEST = -2.5


class Segment(NamedTuple):
    """A stretch with a weight."""

    start: int
    weight: float


class Road(NamedTuple):
    """Segments, and how many there are."""

    count: int
    segments: Sequence[Segment]


ROAD = Road(3, [Segment(0, 0.5), Segment(2, -1.0), Segment(5, math.inf)])


def scale(values: Doubles, count: int, factor: float) -> None:
    for at in range(count - 1, -1, -1):
        values[at] *= factor


def tangle(road: Road, values: Doubles, n: int, x: float) -> float:
    """Uses a little of everything."""
    total, left = 0.0, n
    for at in range(left):
        left -= 1
        if at % 3 == 0 and (x > 0 or not at):
            continue
        total += at / 2 - (at - x) * -(x - 1) + at // 2
    for place in range(road.count):
        segment = road.segments[place]
        # Only the finite ones count.
        if segment.weight == math.inf:
            break
        total -= segment.weight * values[segment.start]
    if 0 < x <= 1:
        bonus = STEPS[n % len(STEPS)]
    elif x < LOWEST:
        bonus = math.floor(x)
    else:
        bonus = abs(n - 4) + int(x) if n > 2 else min(n, 1, left)
    tail = values[2:]
    scale(tail[1:], 2, max(x, 1))
    while total > 10:
        total /= 2
    return total + bonus + values[4] + math.hypot(x, n) + (n > 3) - (x - (n - x))


def built(tmp_path, source):
    (tmp_path / "t.c").write_text(f"#include <math.h>\n{source}\n")
    flags = "-std=c99 -Wall -Wextra -Wshadow -pedantic -Werror -shared -fPIC t.c -o t.so -lm"
    subprocess.run(["gcc", *flags.split()], cwd=tmp_path, check=True)
    in_c = ctypes.CDLL(str(tmp_path / "t.so")).entry
    in_c.restype, in_c.argtypes = ctypes.c_double, [ctypes.c_void_p, ctypes.c_int, ctypes.c_double]
    return in_c


def translated():
    program = Program("t_")
    program.add(tangle)
    parts = program.constants(), program.structs(), program.table("t_road", ROAD), program.functions()
    return "\n".join(parts)


@pytest.mark.skipif(not shutil.which("gcc"), reason="gcc is not on the PATH")
def test_c_gives_what_python_gives(tmp_path):
    entry = "double entry(double *values, int n, double x) { return t_tangle(&t_road, values, n, x); }"
    in_c = built(tmp_path, f"{translated()}\n{entry}")
    rng = random.Random(0)
    for _ in range(500):
        n, x, ours, theirs = rng.randrange(9), rng.uniform(-4, 4), np.arange(6.0), np.arange(6.0)
        assert in_c(theirs.ctypes.data, n, x) == pytest.approx(tangle(ROAD, ours, n, x))
        assert np.array_equal(ours, theirs)


class Ray(NamedTuple):
    """A start and a direction."""

    start: complex
    degrees: float


NORTH = Ray(0j, -90.0)


def walk(ray: Ray, steps: int) -> tuple[complex, int]:
    angle = math.radians(ray.degrees)
    return ray.start + steps * complex(math.cos(angle), math.sin(angle)), steps + 1


def spiral(rows: Annotated[Doubles, 3], n: int, x: float) -> float:
    """Complex numbers, records as values, tuples, and arrays of its own."""
    ray = Ray(complex(x, 1.0), 30.0 * n) if n else NORTH
    points, sums = np.empty((2, 2), np.complex128), np.zeros(2)
    for row in range(2):
        end, steps = walk(ray, n)
        points[row, 1] = (x - end * ray.start.conjugate()) / 2
        points[row, 1] *= steps
        ray = Ray(points[row, 1] + walk(NORTH, 2)[0], round(x))
        sums[row] += rows[row, 2] * ray.start.imag
        scale(rows[row], 2, points[row][1].real)
    return sums[0] - sums[1]


@pytest.mark.skipif(not shutil.which("gcc"), reason="gcc is not on the PATH")
def test_c_gives_what_python_gives_with_complex_numbers_and_records_as_values(tmp_path):
    program = ValueProgram("t_", {}, {})
    program.add(spiral)
    entry = "double entry(double *values, int n, double x) { return t_spiral(values, n, x); }"
    in_c = built(tmp_path, "\n".join([program.constants(), program.structs(), program.functions(), entry]))
    rng = random.Random(0)
    for _ in range(100):
        n, x, ours, theirs = rng.randrange(5), rng.uniform(-4, 4), np.arange(6.0), np.arange(6.0)
        assert in_c(theirs.ctypes.data, n, x) == pytest.approx(spiral(ours.reshape(2, 3), n, x))
        assert ours == pytest.approx(theirs)


def test_the_c_keeps_names_and_comments_and_knows_what_is_constant():
    text = translated()
    assert "/* Uses a little of everything. */" in text
    assert "/* Only the finite ones count. */" in text
    assert "double t_tangle(const t_road_t *road, double *values, int n, double x)" in text


def allocates(n: int) -> float:
    values = [0.0] * n
    return values[0]


def changes_type(n: int) -> float:
    n /= 2
    return n


def swaps(a: int, b: int) -> int:
    a, b = b, a
    return a


def counts_from_the_end(values: Doubles) -> float:
    return values[-1]


def calls_numpy(values: Doubles) -> float:
    return np.sum(values)


def wraps_a_fraction(x: float) -> float:
    return x % 360


def sizes_an_array_at_run_time(n: int) -> float:
    values = np.zeros(n)
    return values[0]


@pytest.mark.parametrize(
    "kernel",
    [
        allocates,
        changes_type,
        swaps,
        counts_from_the_end,
        calls_numpy,
        wraps_a_fraction,
        sizes_an_array_at_run_time,
    ],
)
def test_other_python_is_refused_by_file_and_line(kernel):
    with pytest.raises(
        TranslationError, match=re.escape(f"{__file__}:{kernel.__code__.co_firstlineno + 1}: `")
    ):
        Program("t_").add(kernel)
