"""Runs the kernels on one faction's tables: as plain Python for a few forecasts, and compiled for many."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, Concatenate, ParamSpec, TypeVar, get_args, get_type_hints

import numpy as np

from counterplay.strategy.inference.structs import Bounds, Doubles, Sightings, Tables
from counterplay.strategy.inference.tables import state_sizes

P = ParamSpec("P")
R = TypeVar("R")

PLAIN_CASES = 300
"""Loading the compiled kernels takes about as long as this many forecasts without them."""


class Runner:
    """Call it with one of `entries` and its arguments, less the tables. Both ways give the same bits.

    An entry's arguments must have the same types in every call, and its arrays must be contiguous.
    """

    def __init__(self, tables: Tables, plain_cases: int = PLAIN_CASES) -> None:
        self.tables, self._cases_left = tables, plain_cases
        self._belief_size = int(tables.belief_layout[-1])
        self._compiled: dict[object, Callable[..., Any]] = {}

    def expect(self, cases: int) -> None:
        """Count forecasts that are about to be made. Once they add up to many, the kernels run compiled."""
        self._cases_left -= cases

    def __call__(self, entry: Callable[Concatenate[Tables, P], R], *arguments: P.args, **_: P.kwargs) -> R:
        call: Callable[..., R] | None = self._compiled.get(entry)
        if call is not None:
            return call(self._arrays, *arguments)
        if self._cases_left >= 0:
            plain: Callable[..., R] = entry
            return plain(self.tables, *map(_for_python, arguments))
        # Importing Numba is most of what plain Python saves.
        from counterplay.compiled import compiled_for

        call = self._compiled[entry] = compiled_for(entry, self._arrays, *arguments)
        return call(self._arrays, *arguments)

    def new_belief(self) -> Doubles:
        """Room for the numbers of one `Belief`."""
        return np.empty(self._belief_size)

    def new_sightings(self) -> Doubles:
        """Room for those of one `Sightings`."""
        sizes = state_sizes(self.tables)
        return np.zeros(sum(sizes[Bounds].values()) + sum(sizes[Sightings].values()))

    @cached_property
    def _arrays(self) -> Tables:
        tables: Tables = _for_numba(self.tables)
        return tables


def _for_python(argument: object) -> object:
    """Python reads and writes a memoryview's elements three times as fast as an array's."""
    return argument.data if isinstance(argument, np.ndarray) and argument.ndim == 1 else argument


def _for_numba(struct: Any) -> Any:
    """A list of structs becomes an array of records."""

    def converted(value: Any, annotation: Any) -> Any:
        if isinstance(value, tuple):
            return _for_numba(value)
        if not isinstance(value, Sequence):
            return value
        return np.array(value, np.dtype([*get_type_hints(get_args(annotation)[0]).items()], align=True))

    return struct._make(map(converted, struct, get_type_hints(type(struct)).values()))
