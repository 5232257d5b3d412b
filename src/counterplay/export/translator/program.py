"""All that some kernels reach, as one piece of C: constants, structs, tables and functions."""

import math
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from counterplay.export.c_source import array, literal
from counterplay.export.translator.ctype import DOUBLE, INT, CType, Signature, ctype, fields
from counterplay.export.translator.expressions import TranslationError
from counterplay.export.translator.statements import Function

__all__ = ["Program", "TranslationError"]

FINITE_INFINITY = 1e22
"""C gets this for infinity, so that fast-math options change nothing. It is exact in any precision."""

_HELPERS = {
    "min": "a < b ? a : b",
    "max": "a > b ? a : b",
    "abs": "a > -a ? a : -a",
}


class Program:
    """Translate kernels with `add`, and put `constants()`, `structs()` and `functions()` into a header."""

    def __init__(self, prefix: str, by_hand: Mapping[Any, Iterable[str]] | None = None) -> None:
        """Every name gets `prefix`. `by_hand` has the functions that the header brings itself, each with
        the arguments that it writes to."""
        self._prefix, self._by_hand = prefix, by_hand or {}
        self._signatures: dict[object, Signature] = {}
        self._constants: dict[str, str] = {}
        self._functions: dict[str, str] = {}
        self._structs: dict[type, None] = {}
        self._stored_as: dict[tuple[type, str], str] = {}
        self.written_fields: set[tuple[type, str]] = set()

    def add(self, *kernels: Callable[..., object]) -> None:
        for kernel in kernels:
            self.signature(kernel)

    def signature(self, kernel: Any) -> Signature:
        """Translates the kernel, and all that it calls, when it is first met."""
        function = getattr(kernel, "py_func", kernel)
        if function not in self._signatures:
            self._signatures[function] = signature = Signature.of(function, self._prefix)
            if function in self._by_hand:
                signature.written.update(self._by_hand[function])
            else:
                self._once(self._functions, signature.name, Function(self, function, signature).text())
        return self._signatures[function]

    def constant(self, name: str, value: Any) -> tuple[str, CType]:
        """The C name and type of a number, or of a flat table of numbers."""
        numbers = np.nan_to_num(value, posinf=FINITE_INFINITY, neginf=-FINITE_INFINITY)
        if numbers.ndim == 1:
            name, kind = self._prefix + name.strip("_").lower(), ctype(numbers.dtype.type)
            self._once(self._constants, name, f"static const {kind.name} {name}[] = {array(numbers)};")
            return name, CType(kind.name, is_array=True)
        name, text = (self._prefix + name.strip("_")).upper(), literal(numbers[()])
        self._once(self._constants, name, f"#define {name} {f'({text})' if value < 0 else text}")
        return name, DOUBLE if isinstance(numbers[()], np.floating) else INT

    def helper(self, builtin: str, kind: CType) -> str:
        name = f"{self._prefix}{builtin}{'_int' * (kind != DOUBLE)}"
        arguments = ", ".join(f"{kind.name} {each}" for each in ("a" if builtin == "abs" else "ab"))
        self._functions[name] = (
            f"static inline {kind.name} {name}({arguments}) {{ return {_HELPERS[builtin]}; }}"
        )
        return name

    def name_of(self, kind: CType) -> str:
        if kind.struct is None:
            return kind.name
        for inner in fields(kind.struct).values():
            self.name_of(inner)
        self._structs[kind.struct] = None
        return self._prefix + re.sub(r"(?<!^)(?=[A-Z])", "_", kind.name.strip("_")).lower() + "_t"

    def constants(self) -> str:
        return "\n".join(self._constants.values())

    def functions(self) -> str:
        return "\n\n".join(self._functions.values())

    def structs(self, *, without: Iterable[type] = ()) -> str:
        """The structs that the kernels take, in which an array is a pointer."""
        return "\n\n".join(self.struct(each) for each in [*self._structs] if each not in without)

    def struct(self, struct: type, sizes: Mapping[str, int | str] | None = None) -> str:
        """With `sizes`, by field, it holds its arrays itself: plain data, which may be copied."""
        lines = [f"/* {(struct.__doc__ or '').splitlines()[0]} */", "typedef struct {"]
        for name, kind in fields(struct).items():
            const = "" if (struct, name) in self.written_fields else "const "
            if kind.is_array and sizes is None:
                element = self._stored_as.get((struct, name)) or self.name_of(kind)
                lines.append(f"    {const}{element} *{name};")
            else:
                size = f"[{sizes[name]}]" if kind.is_array and sizes else ""
                lines.append(f"    {self.name_of(kind)} {name}{size};")
        return "\n".join([*lines, f"}} {self.name_of(ctype(struct))};"])

    def table(self, name: str, value: Any) -> str:
        """A struct's value as constant data of this name, with its arrays before it."""
        lines: list[str] = []
        initialiser = self._initialiser(name, value, ctype(type(value)), lines)
        return "\n".join([*lines, f"static const {self.name_of(ctype(type(value)))} {name} = {initialiser};"])

    def _initialiser(self, name: str, value: Any, kind: CType, arrays: list[str]) -> str:
        if kind.is_array:
            # C has no empty array.
            if kind.struct:
                rows = [self._initialiser(name, each, kind.element, arrays) for each in value]
                spare = "{" + ", ".join("0" * len(fields(kind.struct))) + "}"
                text = "{\n    " + ",\n    ".join(rows or [spare]) + "\n}"
            else:
                text = array(value if len(value) else [0])
            arrays.append(f"static const {self.name_of(kind)} {name}[] = {text};")
            return name
        if kind.struct:
            texts = []
            for (field, of), part in zip(fields(kind.struct).items(), value, strict=True):
                if isinstance(part, np.ndarray) and not of.struct:  # A table may be narrower than declared.
                    of = replace(ctype(part.dtype.type), is_array=True)
                    self._stored_as[kind.struct, field] = of.name
                texts.append(self._initialiser(f"{name}_{field}", part, of, arrays))
            return "{" + ", ".join(texts) + "}"
        return literal(math.copysign(FINITE_INFINITY, value) if math.isinf(value) else value)

    def _once(self, definitions: dict[str, str], name: str, text: str) -> None:
        if definitions.setdefault(name, text) != text:
            raise TranslationError(f"two different things would be called {name} in C: rename one")
