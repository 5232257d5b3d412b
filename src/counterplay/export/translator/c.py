"""Kernels in C99 that is also C++."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from counterplay.export.c_source import array, literal
from counterplay.export.translator.kinds import (
    ATOM,
    DOUBLE,
    PREFIX,
    TEXT,
    Signature,
    Value,
    ValueType,
    fields,
    type_of,
)
from counterplay.export.translator.language import Language, Sizes
from counterplay.export.translator.layout import wrapped

_TYPES = {"bool": "int", "flag": "unsigned char", "byte": "unsigned char"}
_HELPERS = {
    "min": ("ab", "a < b ? a : b"),
    "max": ("ab", "a > b ? a : b"),
    "abs": ("a", "a > -a ? a : -a"),
    "radians": ("a", f"a * {math.radians(1)}"),
    "degrees": ("a", f"a * {math.degrees(1)}"),
}
"""The functions that C lacks: their arguments, and what they give."""
# The last three are macros of <windows.h>.
_RESERVED = re.compile(
    "auto|case|char|const|default|delete|do|double|enum|export|goto|long|new|operator|private|public|register"
    "|short|signed|static|struct|switch|template|this|union|void|near|far|small"
)


class Program(Language):
    def __init__(self, prefix: str, by_hand: Mapping[Any, Iterable[str]] | None = None) -> None:
        """Every name gets `prefix`."""
        super().__init__(by_hand)
        self._prefix = prefix

    def table(self, name: str, value: Any) -> str:
        lines: list[str] = []
        initialiser = self._initialiser(name, value, type_of(type(value)), lines)
        struct = self.name_of(type_of(type(value)))
        return "\n".join([*lines, *wrapped(f"static const {struct} {name} = {initialiser};")])

    def function_name(self, name: str) -> str:
        return self._prefix + name

    def variable_name(self, name: str) -> str:
        return f"{name}_" if _RESERVED.fullmatch(name) else name

    def literal(self, value: Any) -> str:
        return literal(value)

    def converted(self, value: Value, kind: ValueType) -> Value:
        name = self.name_of(kind)
        if name == self.name_of(value.kind) or (name == "int" and value.kind.promoted != DOUBLE):
            return value._replace(kind=kind)
        return Value(f"({name}){value.within(PREFIX)}", kind, PREFIX)

    def member(self, struct: Value, name: str) -> str:
        is_pointer = struct.is_variable and not self.is_value(struct.kind)
        return f"{struct.within(ATOM)}{'->' if is_pointer else '.'}{name}"

    def builtin(self, name: str, kind: ValueType) -> str:
        if name not in _HELPERS:
            return "rint" if name == "round" else name
        helper = f"{self._prefix}{name}{'_int' * (kind != DOUBLE)}"
        names, result = _HELPERS[name]
        arguments = ", ".join(f"{kind.name} {each}" for each in names)
        self._functions[helper] = f"static inline {kind.name} {helper}({arguments}) {{ return {result}; }}"
        return helper

    def passed(self, value: Value, is_sliced: bool) -> str:
        if value.kind.struct and not (value.kind.is_array or value.is_variable or self.is_value(value.kind)):
            return f"&{value.text}"
        return f"{value.within(ATOM)} + {value.start}" if value.start else value.text

    def variable(self, name: str, value: Value, is_written: bool) -> tuple[Value, str]:
        kind = value.kind.promoted
        statement = f"{self._declared(name, kind, is_written)} = {self.passed(value, False)};"
        return Value(name, kind, origin=value.origin, is_variable=True), statement

    def new_struct(self, name: str, kind: ValueType, parts: Sequence[str]) -> tuple[Value, str]:
        return Value(name, kind), f"const {self.name_of(kind)} {name} = {{{', '.join(parts)}}};"

    def heading(self, signature: Signature) -> tuple[dict[str, Value], str]:
        given = {
            name: Value(self.variable_name(name), kind.promoted, origin=(name,), is_variable=True)
            for name, kind in signature.arguments.items()
        }
        listed = [
            self._declared(each.text, each.kind, name in signature.written) for name, each in given.items()
        ]
        result = self.name_of(signature.result)
        return given, f"static inline {result} {signature.name}({', '.join(listed) or 'void'}) {{"

    def _declared(self, name: str, kind: ValueType, is_written: bool) -> str:
        if kind.element == TEXT:
            return f"const char *{'const *' * kind.is_array}{name}"
        if kind.is_number or self.is_value(kind):
            return f"{self.name_of(kind)} {name}"
        return f"{'' if is_written else 'const '}{self.name_of(kind)} *{name}"

    def _type_name(self, kind: ValueType) -> str:
        if kind.struct is None:
            return _TYPES.get(kind.name, kind.name)
        return f"{self._prefix}{_snake_case(kind.name)}_t"

    def _constant(self, name: str, kind: ValueType, value: Any) -> tuple[str, str]:
        if kind.is_array:
            name = self._prefix + name.lower()
            return name, f"static const {self.name_of(kind)} {name}[] = {array(value)};"
        name, text = (self._prefix + name).upper(), literal(value)
        return name, f"#define {name} {f'({text})' if text.startswith('-') else text}"

    def _field(self, struct: type, name: str, kind: ValueType, sizes: Sizes | None) -> str:
        own = self.variable_name(name)
        if kind.element == TEXT or (kind.is_array and sizes is None):
            return f"{self._declared(own, kind, (struct, name) in self.written_fields)};"
        return f"{self.name_of(kind)} {own}{f'[{sizes[name]}]' if kind.is_array and sizes else ''};"

    def _struct(self, struct: type, fields: list[str]) -> list[str]:
        return ["typedef struct {", *fields, f"}} {self.name_of(type_of(struct))};"]

    def _initialiser(self, name: str, value: Any, kind: ValueType, arrays: list[str]) -> str:
        """The arrays that it points to are added to `arrays`."""
        if kind.struct and not kind.is_array:
            parts = [
                self._initialiser(f"{name}_{field}", part, of, arrays)
                for field, of, part in self._parts(value)
            ]
            return "{" + ", ".join(parts) + "}"
        if not kind.is_array:
            return literal(value)
        # C has no empty array.
        if kind.struct:
            rows = [
                self._initialiser(f"{name}_{at}", each, kind.element, arrays) for at, each in enumerate(value)
            ]
            rows = rows or ["{" + ", ".join("0" * len(fields(kind.struct))) + "}"]
            text = "{\n" + "".join(f"{line}\n" for row in rows for line in wrapped(f"    {row},")) + "}"
        else:
            text = array(value if len(value) else [0])
        element = "char *const" if kind.element == TEXT else self.name_of(kind)
        arrays.append(f"static const {element} {name}[] = {text};")
        return name


class ValueProgram(Program):
    """For kernels that compute with complex numbers and small records, and have arrays of their own.

    A record of numbers alone is passed and returned as a value, so no kernel can change its caller's.
    """

    def __init__(
        self, prefix: str, by_hand: Mapping[Any, Iterable[str]], declared: Mapping[type, str]
    ) -> None:
        """`declared` has the C names of the records that the file declares itself."""
        super().__init__(prefix, by_hand)
        self._declared_names = declared

    def structs(self, *, without: Iterable[type] = ()) -> str:
        return super().structs(without=[*without, *self._declared_names])

    def is_value(self, kind: ValueType) -> bool:
        if kind.struct is None or kind.is_array:
            return False
        return all(part.is_number or self.is_value(part) for part in fields(kind.struct).values())

    def struct_value(self, kind: ValueType, parts: Sequence[str]) -> str:
        # C99 and C++ share no way to write a struct inside an expression, so a function makes it.
        assert kind.struct is not None
        own = {self.variable_name(name): part for name, part in fields(kind.struct).items()}
        struct, maker = self.name_of(kind), f"{self._prefix}new_{_snake_case(kind.name)}"
        arguments = ", ".join(self._declared(name, part, False) for name, part in own.items())
        lines = (
            f"static inline {struct} {maker}({arguments}) {{",
            f"    {struct} made = {{{', '.join(own)}}};",
        )
        self._functions[maker] = "\n".join([*wrapped(lines[0]), *wrapped(lines[1]), "    return made;", "}"])
        return f"{maker}({', '.join(parts)})"

    def local_array(self, name: str, kind: ValueType, size: int, is_zeroed: bool) -> str:
        zeros = " = {{0, 0}}" if kind.struct else " = {0}"
        return f"{self.name_of(kind)} {name}[{size}]{zeros * is_zeroed};"

    def _type_name(self, kind: ValueType) -> str:
        return (kind.struct and self._declared_names.get(kind.struct)) or super()._type_name(kind)


def _snake_case(name: str) -> str:
    return re.sub(r"(?<!^)(?=[A-Z])", "_", name.strip("_")).lower()
