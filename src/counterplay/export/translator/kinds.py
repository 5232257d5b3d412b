"""A kernel's types and values, whichever language they are written in."""

from __future__ import annotations

import ast
import inspect
import textwrap
from collections.abc import Callable
from dataclasses import dataclass, field, is_dataclass, replace
from functools import cache
from itertools import pairwise
from types import UnionType
from typing import Annotated, Any, NamedTuple, cast, get_args, get_origin, get_type_hints

import numpy as np

from counterplay.export.translator.points import Point

# How tightly an expression binds, in C and in Java.
CHOICE, EITHER, BOTH, COMPARISON, SUM, PRODUCT, PREFIX, ATOM = range(8)

_PLAIN: dict[object, str] = {
    **dict.fromkeys((int, np.int32, np.int64), "int"),
    **dict.fromkeys((float, np.float64), "double"),
    np.float32: "float",
    np.int16: "short",
    np.uint8: "byte",
    bool: "bool",
    np.bool_: "flag",
    str: "text",
    type(None): "void",
}


@dataclass(frozen=True, slots=True)
class ValueType:
    name: str
    struct: type | None = None
    """The NamedTuple or dataclass, for a struct or an array of them."""
    is_array: bool = False
    columns: int = 0
    """For a matrix, whose rows lie end to end."""

    @property
    def element(self) -> ValueType:
        return replace(self, is_array=False, columns=0)

    @property
    def is_number(self) -> bool:
        """A truth is one too, as in Python."""
        return not (self.struct or self.is_array or self.name in ("text", "void", "any record"))

    @property
    def promoted(self) -> ValueType:
        """The type of a variable that holds it."""
        if not self.is_number:
            return self
        return DOUBLE if self.name in ("float", "double") else BOOL if self.name in ("bool", "flag") else INT


BOOL, INT, DOUBLE, TEXT = ValueType("bool"), ValueType("int"), ValueType("double"), ValueType("text")
COMPLEX = ValueType("Point", Point)
ANY_RECORD = ValueType("any record")
"""Of an argument that may be one of several records. Only a macro that is written by hand can take it."""


def type_of(annotation: Any) -> ValueType:
    """Of a number, text, a struct, or an `NDArray` or `Sequence` of those. Anything else is a `TypeError`.

    A tuple is a struct too, and `Annotated[NDArray[...], columns]` is a matrix.
    """
    origin, inner = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return replace(type_of(inner[0]), columns=inner[1])
    if origin is UnionType and all(hasattr(each, "_fields") for each in inner):
        return ANY_RECORD
    if origin is tuple:
        return type_of(_tuple_struct(inner))
    if annotation in (complex, np.complex128):
        return COMPLEX
    if annotation in _PLAIN:
        return ValueType(_PLAIN[annotation])
    if hasattr(annotation, "_fields") or is_dataclass(annotation):
        return ValueType(annotation.__name__, annotation)
    if inner:
        return replace(type_of(inner[-1]), is_array=True)
    raise TypeError(f"{annotation} cannot be translated")


@cache
def _tuple_struct(parts: tuple[Any, ...]) -> type:
    names = [type_of(part).name.replace("_", "") for part in parts]
    name = "Tuple" + "".join(each[0].upper() + each[1:] for each in names)
    struct: Any = cast("Any", NamedTuple)(name, [(f"item{n}", part) for n, part in enumerate(parts)])
    struct.__doc__ = "Several results."
    return cast("type", struct)


@cache
def fields(struct: type) -> dict[str, ValueType]:
    return _annotated(struct)


def _annotated(owner: Any) -> dict[str, ValueType]:
    return {name: type_of(each) for name, each in get_type_hints(owner, include_extras=True).items()}


def field_notes(struct: type) -> dict[str, str]:
    """The docstrings that follow a struct's fields."""
    if struct.__module__ == __name__:  # A tuple's, which has no source.
        return {}
    definition = ast.parse(textwrap.dedent(inspect.getsource(struct))).body[0]
    assert isinstance(definition, ast.ClassDef)
    return {
        ast.unparse(each.target): " ".join(ast.literal_eval(after.value).split())
        for each, after in pairwise(definition.body)
        if isinstance(each, ast.AnnAssign) and isinstance(after, ast.Expr)
    }


class Value(NamedTuple):
    text: str
    kind: ValueType
    binds: int = ATOM
    origin: tuple[object, ...] = ()
    """For an array or a struct: the argument, and the structs' fields, that a write to it changes."""
    is_variable: bool = False
    """Whether it is a variable or an argument, which in C points to its struct."""
    start: str = ""
    """For a slice: where in the array it begins."""

    def within(self, binds: int) -> str:
        return self.text if self.binds >= binds else f"({self.text})"


@dataclass(frozen=True, slots=True)
class Signature:
    name: str
    arguments: dict[str, ValueType]
    result: ValueType
    written: set[str] = field(default_factory=set)
    """The arguments that the function writes to. In C the others are `const`."""
    sliced: set[str] = field(default_factory=set)
    """The arguments for which some caller gives a slice. In Java its start goes with each."""

    @classmethod
    def of(cls, function: Callable[..., object], name: str) -> Signature:
        hints = _annotated(function)
        result = hints.pop("return")
        return cls(name, hints, result)
