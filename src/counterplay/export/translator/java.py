"""Kernels in Java 8.

Java has no pointer into an array, so a slice is an array and its start. A method is limited to 64 kB, so the
tables are not in the source: they are read from `data` by constructors that are written for them.
"""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from counterplay.export.translator.kinds import (
    BOOL,
    CHOICE,
    COMPARISON,
    EITHER,
    INT,
    PREFIX,
    SUM,
    TEXT,
    Signature,
    Value,
    ValueType,
    fields,
    type_of,
)
from counterplay.export.translator.language import Language, Sizes
from counterplay.export.translator.layout import wrapped
from counterplay.export.translator.statements import Function

KEYWORDS = re.compile(
    "abstract|assert|boolean|break|byte|case|catch|char|class|const|continue|default|do|double|else|enum"
    "|extends|false|final|finally|float|for|goto|if|implements|import|instanceof|int|interface|long|native|new"
    "|null|package|private|protected|public|return|short|static|strictfp|super|switch|synchronized|this|throw"
    "|throws|transient|true|try|void|volatile|while|_"
)
_TYPES = {"bool": "boolean", "flag": "boolean", "byte": "short", "text": "String"}
_STORED = {"boolean": "?", "short": ">i2", "int": ">i4", "float": ">f4", "double": ">f8"}


class JavaProgram(Language):
    """Its tables need a class `Source`, with `nextInt()`, `nextInts()` and their like for each type."""

    def __init__(self, by_hand: Mapping[Any, Iterable[str]] | None = None) -> None:
        super().__init__(by_hand)
        self.data = bytearray()
        """The tables, one after the other: big-endian numbers, with each array's length before it."""
        self._read: set[type] = set()
        self._made: set[type | None] = set()

    def functions(self) -> str:
        # A function was translated before its callers, which may have shown since that it is given slices.
        while True:
            before = dict(self._functions)
            for function, signature in self._signatures.items():
                if function not in self._by_hand:
                    self._functions[signature.name] = Function(self, function, signature).text()
            if self._functions == before:
                return super().functions()

    def table(self, name: str, value: Any) -> str:
        kind = type_of(type(value))
        self._store(value, kind)
        return f"final {self.name_of(kind)} {name} = {self._reading(kind)};"

    def function_name(self, name: str) -> str:
        return self.variable_name(name)

    def variable_name(self, name: str) -> str:
        name = re.sub(r"(?<=[a-z0-9])_([a-z])", lambda found: found[1].upper(), name)
        return f"{name}_" if KEYWORDS.fullmatch(name) else name

    def literal(self, value: Any) -> str:
        text = json.dumps(value.item() if isinstance(value, np.generic) else value)
        return f"{text}f" if isinstance(value, np.float32) else text

    def converted(self, value: Value, kind: ValueType) -> Value:
        if (value.kind.promoted == BOOL) != (kind.promoted == BOOL):
            if kind.promoted == BOOL:
                return Value(f"{value.within(SUM)} != 0", kind, COMPARISON)
            value = Value(f"{value.within(EITHER)} ? 1 : 0", INT, CHOICE)
        if self.name_of(kind) == self.name_of(value.kind):
            return value._replace(kind=kind)
        return Value(f"({self.name_of(kind)}) {value.within(PREFIX)}", kind, PREFIX)

    def member(self, struct: Value, name: str) -> str:
        return f"{struct.text}.{name}"

    def builtin(self, name: str, kind: ValueType) -> str:
        return f"Math.{name.replace('fabs', 'abs').replace('copysign', 'copySign')}"

    def passed(self, value: Value, is_sliced: bool) -> str:
        return f"{value.text}, {value.start or 0}" if is_sliced else value.text

    def variable(self, name: str, value: Value, is_written: bool) -> tuple[Value, str]:
        new = Value(name, value.kind.promoted, is_variable=True, start=value.start and f"{name}Start")
        statement = f"{self._full_name(new.kind)} {name} = {value.text};"
        return new, f"{statement} int {new.start} = {value.start};" if new.start else statement

    def new_struct(self, name: str, kind: ValueType, parts: Sequence[str]) -> tuple[Value, str]:
        self._made.add(kind.struct)
        return self.variable(name, Value(f"new {self.name_of(kind)}({', '.join(parts)})", kind), False)

    def heading(self, signature: Signature) -> tuple[dict[str, Value], str]:
        given, listed = {}, []
        for name, kind in signature.arguments.items():
            own = self.variable_name(name)
            given[name] = Value(own, kind.promoted, start=f"{own}Start" * (name in signature.sliced))
            listed += [
                f"{self._full_name(kind.promoted)} {own}",
                *[f"int {own}Start"] * (name in signature.sliced),
            ]
        return given, f"static {self.name_of(signature.result)} {signature.name}({', '.join(listed)}) {{"

    def _type_name(self, kind: ValueType) -> str:
        return _TYPES.get(kind.name, kind.name.strip("_"))

    def _full_name(self, kind: ValueType) -> str:
        return self.name_of(kind) + "[]" * kind.is_array

    def _constant(self, name: str, kind: ValueType, value: Any) -> tuple[str, str]:
        text = "{" + ", ".join(map(self.literal, value)) + "}" if kind.is_array else self.literal(value)
        return name.upper(), "\n".join(
            wrapped(f"static final {self._full_name(kind)} {name.upper()} = {text};")
        )

    def _field(self, struct: type, name: str, kind: ValueType, sizes: Sizes | None) -> str:
        declared, element = f"{self._full_name(kind)} {self.variable_name(name)}", self.name_of(kind)
        if sizes is None or kind.is_number:
            return f"{declared};"
        if not kind.is_array:
            return f"{declared} = new {element}();"
        made = f"new {element}[{sizes[name]}]"
        return f"{declared} = {f'filled({made}, {element}::new)' if kind.struct else made};"

    def _struct(self, struct: type, lines: list[str]) -> list[str]:
        name = self.name_of(type_of(struct))
        own = {
            self.variable_name(each): self._stored_as.get((struct, each), kind)
            for each, kind in fields(struct).items()
        }
        if struct in self._made:
            listed = ", ".join(f"{self._full_name(kind)} {each}" for each, kind in own.items())
            lines += ["", *wrapped(f"    {name}({listed}) {{")]
            lines += [*(f"        this.{each} = {each};" for each in own), "    }"]
        if struct in self._read:
            lines += ["", f"    {name}(Source in) {{"]
            lines += [*(f"        {each} = {self._reading(kind)};" for each, kind in own.items()), "    }"]
        return [f"static final class {name} {{", *lines, "}"]

    def _reading(self, kind: ValueType) -> str:
        name = self.name_of(kind)
        if kind.struct is None:
            return f"in.next{name.capitalize()}{'s' * kind.is_array}()"
        self._read.add(kind.struct)
        for inner in fields(kind.struct).values():
            self._reading(inner)
        return (
            f"filled(new {name}[in.nextInt()], () -> new {name}(in))" if kind.is_array else f"new {name}(in)"
        )

    def _store(self, value: Any, kind: ValueType) -> None:
        if kind == TEXT:
            value = value.encode()
        if kind == TEXT or kind.is_array:
            self._store(len(value), INT)
        if kind.element.is_number:
            self.data += np.asarray(value).astype(_STORED[self.name_of(kind)]).tobytes()
        elif kind == TEXT:
            self.data += value
        elif kind.is_array:
            for each in value:
                self._store(each, kind.element)
        else:
            for _, of, part in self._parts(value):
                self._store(part, of)
