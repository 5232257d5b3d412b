"""Runs the playback's kernels, and spares a first run what compiling it can.

Compiling them all takes about eight seconds, and a game's builds in plain Python a fifth of one. So a
kernel with little to do runs as it is, until some run has compiled it. Both ways give the same result.
"""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from counterplay.compiled import compiled

R = TypeVar("R")


@dataclass
class Patience:
    """How much more a process plays back as plain Python. With more than that to do, it compiles."""

    games: int = 2
    seconds: float = 3.0


@cache
def patience() -> Patience:
    return Patience()


def run(kernel: Callable[..., R], *arguments: object, is_large: bool = False) -> R:
    """Call a kernel with arrays and numbers. `is_large` says that it has too much to do for plain Python."""
    left = patience()
    if _is_on_disk(kernel) or is_large or left.games < 0 or left.seconds < 0:
        twin: Callable[..., R] = compiled(kernel)
        return twin(*arguments)
    start = time.process_time()
    result = kernel(*map(_for_python, arguments))
    left.seconds -= time.process_time() - start
    return result


@cache
def _is_on_disk(kernel: Callable[..., object]) -> bool:
    twin: Any = compiled(kernel)
    folder = twin.stats.cache_path
    return bool(folder) and any(Path(folder).glob(f"*.{kernel.__qualname__}-*.nbc"))


def _for_python(argument: object) -> object:
    """The same memory, with records whose fields are attributes, and with Python's own numbers."""
    if not isinstance(argument, np.ndarray) or argument.ndim > 1:
        return argument
    return (
        (_struct(argument.dtype) * len(argument)).from_buffer(argument)
        if argument.dtype.names
        else argument.data
    )


_struct: Callable[[Any], Any] = cache(np.ctypeslib.as_ctypes_type)
