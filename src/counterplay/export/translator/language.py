"""All that some kernels reach, as one piece of source. A subclass says how its language spells things."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from counterplay.export.translator.expressions import TranslationError
from counterplay.export.translator.kinds import (
    TEXT,
    Signature,
    Value,
    ValueType,
    field_notes,
    fields,
    type_of,
)
from counterplay.export.translator.layout import comment
from counterplay.export.translator.statements import Function

FINITE_INFINITY = 1e22
"""It stands for infinity, so that C's fast-math options change nothing. It is exact in any precision."""

Sizes = Mapping[str, int | str]


class Language(ABC):
    """Translate kernels with `add`, and put `constants()`, `structs()` and `functions()` into a file."""

    def __init__(self, by_hand: Mapping[Any, Iterable[str]] | None = None) -> None:
        """`by_hand` has the functions that the file brings itself, each with the arguments that it writes
        to."""
        self._by_hand = by_hand or {}
        self._signatures: dict[Any, Signature] = {}
        self._constants: dict[str, str] = {}
        self._functions: dict[str, str] = {}
        self._structs: dict[type, None] = {}
        self._stored_as: dict[tuple[type, str], ValueType] = {}
        self.written_fields: set[tuple[type, str]] = set()

    def add(self, *kernels: Callable[..., object]) -> None:
        for kernel in kernels:
            self.signature(kernel)

    def signature(self, kernel: Any) -> Signature:
        """Translates the kernel, and all that it calls, when it is first met."""
        function = getattr(kernel, "py_func", kernel)
        if function not in self._signatures:
            name = self.function_name(function.__code__.co_name.strip("_"))
            self._signatures[function] = signature = Signature.of(function, name)
            if function in self._by_hand:
                signature.written.update(self._by_hand[function])
            else:
                self._once(self._functions, name, Function(self, function, signature).text())
        return self._signatures[function]

    def constant(self, name: str, value: Any) -> Value:
        """Define a number, a text, or a flat table of numbers."""
        if isinstance(value, str):
            kind = TEXT
        else:
            value = np.nan_to_num(value, posinf=FINITE_INFINITY, neginf=-FINITE_INFINITY)[()]
            kind = type_of(value.dtype.type)
            kind = replace(kind, is_array=True) if value.ndim else kind.promoted
        name, definition = self._constant(name.strip("_"), kind, value)
        self._once(self._constants, name, definition)
        return Value(name, kind)

    def constants(self) -> str:
        return "\n".join(self._constants.values())

    def functions(self) -> str:
        return "\n\n".join(self._functions.values())

    def structs(self, *, without: Iterable[type] = ()) -> str:
        """The structs that the kernels take, whose arrays lie elsewhere."""
        return "\n\n".join(self.struct(each) for each in [*self._structs] if each not in without)

    def struct(self, struct: type, sizes: Sizes | None = None) -> str:
        """With `sizes`, by field, it holds its arrays itself."""
        notes, lines = field_notes(struct), []
        for name, kind in fields(struct).items():
            line = f"    {self._field(struct, name, self._stored_as.get((struct, name), kind), sizes)}"
            lines += comment(notes[name], beside=line) if name in notes else [line]
        about = (struct.__doc__ or "").splitlines()[0]
        return "\n".join([*comment(about), *self._struct(struct, lines)])

    def name_of(self, kind: ValueType) -> str:
        """Of a type, or of an array's elements."""
        if kind.struct:
            for inner in fields(kind.struct).values():
                self.name_of(inner)
            self._structs[kind.struct] = None
        return self._type_name(kind)

    def is_value(self, kind: ValueType) -> bool:
        """Whether it is a struct that is copied like a number, so that it can be returned and set anew."""
        return False

    def struct_value(self, kind: ValueType, parts: Sequence[str]) -> str:
        """The expression that makes a struct for which `is_value` holds."""
        raise NotImplementedError

    def local_array(self, name: str, kind: ValueType, size: int, is_zeroed: bool) -> str | None:
        """The statement that makes an array for the time of one call. None if the language has no such."""
        return None

    def _parts(self, value: Any) -> Iterator[tuple[str, ValueType, Any]]:
        """The fields of a struct in a table, whose arrays may be narrower than declared."""
        struct: type = type(value)
        for name, kind in fields(struct).items():
            part = getattr(value, name)
            if isinstance(part, np.ndarray) and not kind.struct:
                kind = self._stored_as[struct, name] = replace(type_of(part.dtype.type), is_array=True)
            elif kind.is_number:
                part = min(max(part, -FINITE_INFINITY), FINITE_INFINITY)
            yield name, kind, part

    def _once(self, definitions: dict[str, str], name: str, text: str) -> None:
        if definitions.setdefault(name, text) != text:
            raise TranslationError(f"two different things would be called {name}: rename one")

    @abstractmethod
    def table(self, name: str, value: Any) -> str:
        """The definition of a struct's value as constant data."""

    @abstractmethod
    def function_name(self, name: str) -> str: ...

    @abstractmethod
    def variable_name(self, name: str) -> str:
        """Also of an argument or a field."""

    @abstractmethod
    def literal(self, value: Any) -> str: ...

    @abstractmethod
    def converted(self, value: Value, kind: ValueType) -> Value:
        """A number as another kind of number."""

    @abstractmethod
    def member(self, struct: Value, name: str) -> str: ...

    @abstractmethod
    def builtin(self, name: str, kind: ValueType) -> str:
        """The function for `min`, `max`, `abs`, or one of `math`."""

    @abstractmethod
    def passed(self, value: Value, is_sliced: bool) -> str:
        """As an argument. `is_sliced` if any caller gives a slice there."""

    @abstractmethod
    def variable(self, name: str, value: Value, is_written: bool) -> tuple[Value, str]:
        """A new variable, and the statement that sets it to a value."""

    @abstractmethod
    def new_struct(self, name: str, kind: ValueType, parts: Sequence[str]) -> tuple[Value, str]:
        """A new variable, and the statement that makes its struct."""

    @abstractmethod
    def heading(self, signature: Signature) -> tuple[dict[str, Value], str]:
        """A function's arguments, and its first line."""

    @abstractmethod
    def _type_name(self, kind: ValueType) -> str: ...

    @abstractmethod
    def _constant(self, name: str, kind: ValueType, value: Any) -> tuple[str, str]:
        """Its name and its definition."""

    @abstractmethod
    def _field(self, struct: type, name: str, kind: ValueType, sizes: Sizes | None) -> str: ...

    @abstractmethod
    def _struct(self, struct: type, fields: list[str]) -> list[str]: ...
