"""Kernels in C99 that is also C++."""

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
_HELPERS = {"min": "a < b ? a : b", "max": "a > b ? a : b", "abs": "a > -a ? a : -a"}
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
        return f"{struct.text}{'->' if struct.is_variable else '.'}{name}"

    def builtin(self, name: str, kind: ValueType) -> str:
        if name not in _HELPERS:
            return name
        helper = f"{self._prefix}{name}{'_int' * (kind != DOUBLE)}"
        arguments = ", ".join(f"{kind.name} {each}" for each in ("a" if name == "abs" else "ab"))
        self._functions[helper] = (
            f"static inline {kind.name} {helper}({arguments}) {{ return {_HELPERS[name]}; }}"
        )
        return helper

    def passed(self, value: Value, is_sliced: bool) -> str:
        if value.kind.struct and not (value.kind.is_array or value.is_variable):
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
        if kind.is_number:
            return f"{self.name_of(kind)} {name}"
        return f"{'' if is_written else 'const '}{self.name_of(kind)} *{name}"

    def _type_name(self, kind: ValueType) -> str:
        if kind.struct is None:
            return _TYPES.get(kind.name, kind.name)
        return self._prefix + re.sub(r"(?<!^)(?=[A-Z])", "_", kind.name.strip("_")).lower() + "_t"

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
