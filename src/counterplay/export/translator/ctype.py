"""What a kernel's annotations are in C."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, get_args, get_type_hints

import numpy as np

_NUMBERS: dict[object, str] = {
    **dict.fromkeys((int, bool, np.int32, np.int64), "int"),
    **dict.fromkeys((float, np.float64), "double"),
    **dict.fromkeys((np.uint8, np.bool_), "unsigned char"),
    np.float32: "float",
    np.int16: "short",
    type(None): "void",
}


@dataclass(frozen=True, slots=True)
class CType:
    name: str
    struct: type | None = None
    """The NamedTuple, for a struct or an array of them."""
    is_array: bool = False

    @property
    def element(self) -> "CType":
        return replace(self, is_array=False)

    @property
    def is_number(self) -> bool:
        return not (self.struct or self.is_array or self.name == "void")

    @property
    def promoted(self) -> "CType":
        """The type of a variable that holds it."""
        return (DOUBLE if self.name in ("float", "double") else INT) if self.is_number else self


INT, DOUBLE = CType("int"), CType("double")


def ctype(annotation: Any) -> CType:
    """Of a number, a NamedTuple, or an `NDArray` or `Sequence` of those. Anything else is a `TypeError`."""
    if annotation in _NUMBERS:
        return CType(_NUMBERS[annotation])
    if hasattr(annotation, "_fields"):
        return CType(annotation.__name__, annotation)
    if inner := get_args(annotation):
        return replace(ctype(inner[-1]), is_array=True)
    raise TypeError(f"{annotation} has no type in C")


@cache
def fields(struct: type) -> dict[str, CType]:
    return {name: ctype(annotation) for name, annotation in get_type_hints(struct).items()}


@dataclass(frozen=True, slots=True)
class Signature:
    name: str
    arguments: dict[str, CType]
    result: CType
    written: set[str] = field(default_factory=set)
    """The arguments that the function writes to. The others are `const`."""

    @classmethod
    def of(cls, function: Callable[..., object], prefix: str) -> "Signature":
        hints = {name: ctype(annotation) for name, annotation in get_type_hints(function).items()}
        result = hints.pop("return")
        return cls(prefix + function.__code__.co_name.strip("_"), hints, result)
