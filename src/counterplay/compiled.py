"""The one way that a hot loop is compiled. Importing this imports Numba, which is slow: do it late."""

import inspect
import re
import sys
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pickle import UnpicklingError
from typing import Any, ParamSpec, TypeVar, cast

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime.nrt import rtsys

P = ParamSpec("P")
R = TypeVar("R")

_IMPORT = re.compile(r"\nfrom (counterplay[\w.]*) import (\([^)]*\)|.*)")


def kernel(function: Callable[P, R]) -> Callable[P, R]:
    """Compile `function` on first use, keep the machine code on disk, and keep its signature for mypy."""
    compiled: Any = numba.njit(nogil=True)(function)
    with suppress(OSError, RuntimeError):  # Without the source, or a folder to write to, every run compiles.
        # Numba notices edits only to the function's own file, yet compiles in the kernels and constants of
        # others. It names its files after the function, so a name that changes with them all is never stale.
        function.__qualname__ += f"_{_digest(function.__module__):08x}"
        compiled._cache = _DiskCache(function)
    return cast("Callable[P, R]", compiled)


class _DiskCache(FunctionCache):
    """Numba's own, except that it loads sooner, and that a damaged file or a full disk only costs time."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        # Numba would first import its whole compiler: a third of a second. Machine code needs only this.
        rtsys.initialize(context)
        try:
            return self._load_overload(signature, context)
        except (OSError, EOFError, UnpicklingError):
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, result: Any) -> None:
        with suppress(OSError, EOFError, UnpicklingError):
            super().save_overload(signature, result)


@cache
def _digest(module: str) -> int:
    """Of a module's source, and of all that it imports from this package, directly or not."""
    reached = [module]
    for name in reached:
        reached += [each for each in _source(name)[1] if each not in reached]
    return zlib.crc32(repr([_source(name)[0] for name in reached]).encode())


@cache
def _source(module: str) -> tuple[int, list[str]]:
    """A module's checksum, and the modules of this package that it takes names from."""
    text = inspect.getsource(sys.modules[module])
    homes = [
        f"{home}.{word}" if f"{home}.{word}" in sys.modules else home
        for home, words in _IMPORT.findall(text)
        for word in re.findall(r"\w+", re.sub(r" as \w+|#.*", "", words))
    ]
    return zlib.crc32(text.encode()), [home for home in dict.fromkeys(homes) if home in sys.modules]
