"""The one way that a hot loop is compiled. Importing this imports Numba, which is slow: do it late."""

import atexit
import gc
import inspect
import logging
import re
import sys
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pickle import UnpicklingError
from typing import Any, ParamSpec, TypeVar, cast

import numba
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.compiler_lock import global_compiler_lock
from numba.core.runtime.nrt import rtsys
from numba.extending import models, overload, register_model

P = ParamSpec("P")
R = TypeVar("R")
F = TypeVar("F", bound=Callable[..., object])

_OPTIONS: dict[str, Any] = {"no_cfunc_wrapper": True}
"""No C caller ever gets a kernel's address, so compiling a wrapper for one would be time lost."""
_INNER_OPTIONS: Any = {**_OPTIONS, "error_model": "numpy"}
_IMPORT = re.compile(r"\nfrom (counterplay[\w.]*) import (\([^)]*\)|.*)")


def kernel(function: Callable[P, R], **options: Any) -> Callable[P, R]:
    """Compile `function` on first use, keep the machine code on disk, and keep its signature for mypy."""
    dispatcher: Any = numba.njit(**_OPTIONS, nogil=True, **options)(function)
    with suppress(OSError, RuntimeError):  # Without the source, or a folder to write to, every run compiles.
        # Numba notices edits only to the function's own file, yet compiles in the kernels and constants of
        # others. It names its files after the function, so a name that changes with them all is never stale.
        function.__qualname__ += f"_{_digest(function.__module__):08x}"
        dispatcher._cache = _DiskCache(function)
    return cast("Callable[P, R]", dispatcher)


def inner_kernel(function: F) -> F:
    """Let kernels call `function`. From Python it still runs uncompiled.

    Compiled, it divides by zero as NumPy does.
    """
    # It counts references whoever calls it first, since a later caller may rely on that.
    twin = numba.njit(**_INNER_OPTIONS | {"no_cpython_wrapper": True, "_nrt": True})(function)
    function.__dict__.update(twin=twin, _numba_type_=_InnerKernel(twin))  # Numba's type holds it only weakly.
    return function


class _InnerKernel(numba.types.Dispatcher):
    """Compiled once for all callers. Numba would start anew for each constant argument, such as a 0."""

    def get_call_type(self, context: Any, arguments: Any, keywords: Any) -> Any:
        return super().get_call_type(context, tuple(map(numba.types.unliteral, arguments)), keywords)


register_model(_InnerKernel)(models.OpaqueModel)


@cache
def _register(function: Any) -> None:
    """Let kernels call a plain function and its callees. Its `compiled_form`, if any, takes its place."""
    form = getattr(function, "compiled_form", function)
    overload(function, jit_options=_INNER_OPTIONS, strict=False)(lambda *_: form)
    for callee in _callees(form):
        _register(callee)


@cache
def compiled(function: Callable[P, R]) -> Callable[P, R]:
    """The compiled twin of a plain function that calls only other kernels, and allocates nothing."""
    for callee in _callees(function):
        _register(callee)
    # Numba would count references to each of a struct's arrays on every call: half of a forecast's time.
    return kernel(function, _nrt=False)


def compiled_for(function: Callable[..., R], *arguments: object) -> Callable[..., R]:
    """The same, for arguments of just these types. Checking those would take longer than many a kernel."""
    twin: Callable[..., R] = cast("Any", compiled(function)).compile(tuple(map(numba.typeof, arguments)))
    return twin


def _callees(function: Any) -> list[Any]:
    used = (function.__globals__.get(name) for name in function.__code__.co_names)
    return [each for each in used if inspect.isfunction(each) and each is not function]


class _WhileCompiling(event.Listener):
    """Says once why a run is slow: on standard error, unless the program has set up logging.

    It also pauses the garbage collector, whose rounds among the compiler's objects take a tenth of the time.
    """

    has_spoken = False
    _pausing_for: object = None

    def on_start(self, compiling: Any) -> None:
        dispatcher = compiling.data["dispatcher"]
        if not dispatcher.py_func.__module__.startswith("counterplay"):
            return
        if not self.has_spoken:
            self.has_spoken = True
            logging.getLogger("counterplay").warning("counterplay: compiling, which only a first run needs")
        if gc.isenabled():
            gc.disable()
            self._pausing_for = dispatcher

    def on_end(self, compiling: Any) -> None:
        if compiling.data["dispatcher"] is self._pausing_for:
            self._pausing_for = None
            gc.enable()


event.register("numba:compile", _WhileCompiling())
# A daemon thread that is still in LLVM when the process ends would crash it. So the end waits for its kernel.
atexit.register(global_compiler_lock.acquire)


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
