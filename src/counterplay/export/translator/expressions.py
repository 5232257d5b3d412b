"""A kernel's expressions, each with its type."""

from __future__ import annotations

import ast
import inspect
import math
from collections import ChainMap
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from typing import TYPE_CHECKING, Any, NoReturn

from counterplay.errors import CounterplayError
from counterplay.export.translator import points
from counterplay.export.translator.kinds import (
    ANY_RECORD,
    ATOM,
    BOOL,
    BOTH,
    CHOICE,
    COMPARISON,
    COMPLEX,
    DOUBLE,
    EITHER,
    INT,
    PREFIX,
    PRODUCT,
    SUM,
    Signature,
    Value,
    ValueType,
    fields,
    type_of,
)

if TYPE_CHECKING:
    from counterplay.export.translator.language import Language

OPERATORS: dict[type, tuple[str, int]] = {
    ast.Add: ("+", SUM),
    ast.Sub: ("-", SUM),
    ast.Mult: ("*", PRODUCT),
    ast.Div: ("/", PRODUCT),
    ast.FloorDiv: ("/", PRODUCT),
    ast.Mod: ("%", PRODUCT),
}
_COMPARISONS = {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!="}
_COMPLEX_PARTS = {"real": "x", "imag": "y"}


class TranslationError(CounterplayError):
    """A kernel uses Python that the translator does not know."""


class OutOfScopeError(Exception):
    """A variable is read outside the block that set it, so it must be declared at the top."""


class Expressions:
    def __init__(self, language: Language, function: Any, signature: Signature) -> None:
        self.language, self.function, self.signature = language, function, signature
        self.variables: ChainMap[str, Value] = ChainMap()

    def refuse(self, node: ast.AST, why: str = "is not part of a kernel's Python") -> NoReturn:
        code = self.function.__code__
        line = code.co_firstlineno + getattr(node, "lineno", 1) - 1
        raise TranslationError(f"{code.co_filename}:{line}: `{ast.unparse(node).splitlines()[0]}` {why}")

    def write_to(self, target: Value) -> None:
        for owner in target.origin:
            if isinstance(owner, tuple):
                self.language.written_fields.add(owner)
            else:
                self.signature.written.add(str(owner))

    def number(self, node: ast.expr) -> Value:
        value = self.value(node)
        return self._counted(value) if value.kind.is_number else self.refuse(node, "is not a number")

    def whole(self, node: ast.expr) -> Value:
        value = self.number(node)
        return value if value.kind.promoted == INT else self.refuse(node, "is not a whole number")

    def truth(self, node: ast.expr) -> Value:
        return self.fitted(node, BOOL, "is not a whole number or a truth")

    def fitted(self, node: ast.expr, kind: ValueType, why: str) -> Value:
        """As a value for a place of some type. No fraction is ever dropped on the way."""
        if isinstance(node, ast.Tuple):
            return self._record(node, kind, node.elts)
        value, wanted = self.value(node), kind.promoted
        if kind == COMPLEX and value.kind.is_number:
            return self._record(node, COMPLEX, [node, ast.Constant(0.0)])
        if not (value.kind.is_number and kind.is_number):
            fits = value.kind == kind or (kind == ANY_RECORD and self.language.is_value(value.kind))
            return value if fits else self.refuse(node, why)
        if value.kind.promoted == DOUBLE != wanted:
            self.refuse(node, why)
        return self._counted(value) if kind in (INT, DOUBLE) else self.language.converted(value, kind)

    def value(self, node: ast.expr) -> Value:
        match node:
            case ast.Constant(int() | float() | str() as constant):
                return Value(self.language.literal(constant), type_of(type(constant)))
            case ast.Constant(complex() as constant):
                return self._record(node, COMPLEX, [ast.Constant(constant.real), ast.Constant(constant.imag)])
            case ast.Name(name) if name in self.variables:
                return self.variables[name]
            case ast.Name(name) if name in self.function.__code__.co_varnames:
                raise OutOfScopeError(node)
            case ast.Name(name) | ast.Attribute(attr=name) if (found := self.outside(node)) is not None:
                if hasattr(found, "_fields"):
                    return self._record(node, type_of(type(found)), [*map(ast.Constant, found)])
                return self.language.constant(name, found)
            case ast.Attribute(owner, name):
                of = self.value(owner)
                name = _COMPLEX_PARTS.get(name, name) if of.kind == COMPLEX else name
                if of.kind.struct and name in fields(of.kind.struct):
                    return self._field(of, name)
            case ast.Subscript(owner, ast.Tuple([row, column])):
                return self.value(ast.copy_location(ast.Subscript(ast.Subscript(owner, row), column), node))
            case ast.Subscript(owner, index) if (of := self.value(owner)).kind.is_array:
                if of.kind.columns:
                    start = self._place(of, ast.BinOp(index, ast.Mult(), ast.Constant(of.kind.columns)), SUM)
                    return of._replace(kind=replace(of.kind, columns=0), start=start)
                if isinstance(index, ast.Slice) and index.step is None:
                    return of._replace(start=self._place(of, index.lower, SUM)) if index.lower else of
                if not isinstance(index, ast.UnaryOp):
                    text = f"{of.within(ATOM)}[{self._place(of, index, SUM if of.start else CHOICE)}]"
                    return Value(text, of.kind.element, ATOM, of.origin)
            case ast.Subscript(owner, ast.Constant(int() as place)):
                of = self.value(owner)
                if of.kind.struct:
                    return self._field(of, [*fields(of.kind.struct)][place])
            case ast.UnaryOp(ast.USub(), operand):
                of = self.number(operand)
                return Value(f"-{of.within(ATOM)}", of.kind.promoted, PREFIX)
            case ast.UnaryOp(ast.Not(), operand):
                return Value(f"!{self.truth(operand).within(PREFIX)}", BOOL, PREFIX)
            case ast.BinOp(left, operator, right) if type(operator) in OPERATORS:
                if COMPLEX in (self.value(left).kind, self.value(right).kind):
                    return self._complex_arithmetic(node)
                return self._arithmetic(left, operator, right)
            case ast.BoolOp(operator, operands):
                sign, binds = (" && ", BOTH) if isinstance(operator, ast.And) else (" || ", EITHER)
                return Value(sign.join(self.truth(each).within(COMPARISON) for each in operands), BOOL, binds)
            case ast.Compare(left, operators, others) if {*map(type, operators)} <= _COMPARISONS.keys():
                sides = [self.number(each).within(SUM) for each in (left, *others)]
                tests = [
                    f"{sides[n]} {_COMPARISONS[type(each)]} {sides[n + 1]}"
                    for n, each in enumerate(operators)
                ]
                return Value(" && ".join(tests), BOOL, BOTH if tests[1:] else COMPARISON)
            case ast.Compare(ast.Name() as left, [ast.In()], [ast.Tuple(choices)]):
                tests = [f"{self.number(left).text} == {self.number(each).within(SUM)}" for each in choices]
                return Value(" || ".join(tests), BOOL, EITHER)
            case ast.IfExp():
                return self._choice(node)
            case ast.Call(ast.Attribute(owner, "conjugate"), [], []):
                return self._kernel_call(node, points.conjugate, [owner])
            case ast.Call(keywords=[]):
                return self._call(node)
        return self.refuse(node)

    def outside(self, node: ast.expr) -> Any:
        """What a name outside the function stands for, such as `NEVER` or `math.pi`; or None."""
        if isinstance(node, ast.Attribute):
            owner = self.outside(node.value)
            return None if owner is None else getattr(owner, node.attr)
        if isinstance(node, ast.Name) and node.id not in self.function.__code__.co_varnames:
            return self.function.__globals__.get(node.id, self.function.__builtins__.get(node.id))
        return None

    def _field(self, of: Value, name: str) -> Value:
        assert of.kind.struct is not None
        text = self.language.member(of, self.language.variable_name(name))
        return Value(text, fields(of.kind.struct)[name], ATOM, (*of.origin, (of.kind.struct, name)))

    def field_values(self, node: ast.expr, struct: type, parts: Sequence[ast.expr]) -> list[str]:
        """What a new record is made of."""
        if len(parts) != len(fields(struct)):
            self.refuse(node, "must give every field, in order")
        values = [
            (self.fitted(part, kind, "is not of its field's type"), kind)
            for part, kind in zip(parts, fields(struct).values(), strict=True)
        ]
        # C++ converts nothing between braces.
        return [self.language.converted(value, kind).text for value, kind in values]

    def _record(self, node: ast.expr, kind: ValueType, parts: Sequence[ast.expr]) -> Value:
        if kind.struct is None or not self.language.is_value(kind):
            self.refuse(node)
        return Value(self.language.struct_value(kind, self.field_values(node, kind.struct, parts)), kind)

    def _counted(self, value: Value) -> Value:
        """A truth as 0 or 1."""
        return self.language.converted(value, INT) if value.kind.promoted == BOOL else value

    def _place(self, array: Value, index: ast.expr, binds: int) -> str:
        return " + ".join(filter(None, [array.start, self.whole(index).within(binds)]))

    def _arithmetic(self, left: ast.expr, operator: ast.operator, right: ast.expr) -> Value:
        read = self.whole if isinstance(operator, ast.FloorDiv | ast.Mod) else self.number
        first, second, (sign, binds) = read(left), read(right), OPERATORS[type(operator)]
        if isinstance(operator, ast.Div) and _wider(first, second) == INT:
            first = self.as_double(first)
        return Value(f"{first.within(binds)} {sign} {second.within(binds + 1)}", _wider(first, second), binds)

    def _complex_arithmetic(self, node: ast.BinOp) -> Value:
        sides = [node.left, node.right]
        is_real = [self.value(side).kind != COMPLEX for side in sides]
        match node.op:
            case ast.Add():
                return self._kernel_call(node, points.plus, sides)
            case ast.Sub():
                return self._kernel_call(node, points.minus, sides)
            case ast.Mult() if any(is_real):
                return self._kernel_call(node, points.scaled, sides[::-1] if is_real[0] else sides)
            case ast.Mult():
                return self._kernel_call(node, points.times, sides)
            case ast.Div():
                return self._kernel_call(node, points.divided, sides)
        return self.refuse(node)

    def as_double(self, number: Value) -> Value:
        is_literal = number.text.isdigit()
        return Value(f"{number.text}.0", DOUBLE) if is_literal else self.language.converted(number, DOUBLE)

    def _choice(self, node: ast.IfExp) -> Value:
        yes, no = self.value(node.body), self.value(node.orelse)
        kind = yes.kind.promoted
        is_pointed_to = kind.struct and not self.language.is_value(kind)
        if kind != no.kind.promoted or is_pointed_to or yes.start or no.start:
            yes, no = self.number(node.body), self.number(node.orelse)
            kind = _wider(yes, no)
        text = f"{self.truth(node.test).within(EITHER)} ? {yes.within(EITHER)} : {no.text}"
        return Value(text, kind, CHOICE, (*yes.origin, *no.origin))

    def _call(self, node: ast.Call) -> Value:
        called, name = self.outside(node.func), ast.unparse(node.func).rpartition(".")[2]
        if called is len and (table := self.outside(node.args[0])) is not None:
            return Value(str(len(table)), INT)
        if called is bool:
            return self.truth(node.args[0])
        if called in (int, float):
            return self.language.converted(self.number(node.args[0]), type_of(called))
        if called in (min, max, abs):
            numbers = [*map(self.number, node.args)]
            helper, texts = self.language.builtin(name, _wider(*numbers)), [each.text for each in numbers]
            text = f"{helper}({texts[0]})" if called is abs else reduce(f"{helper}({{}}, {{}})".format, texts)
            return Value(text, _wider(*numbers))
        if called is complex or hasattr(called, "_fields"):
            return self._record(node, type_of(called), node.args)
        if called is getattr(math, name, NotImplemented) or (called is round and not node.args[1:]):
            texts = [self.number(each).text for each in node.args]
            result = Value(f"{self.language.builtin(name, DOUBLE)}({', '.join(texts)})", DOUBLE)
            return self.language.converted(result, INT) if name in ("floor", "ceil") else result
        if not inspect.isfunction(getattr(called, "py_func", called)):
            self.refuse(node)
        return self._kernel_call(node, called, node.args)

    def _kernel_call(self, node: ast.expr, called: Any, arguments: Sequence[ast.expr]) -> Value:
        try:
            signature = self.language.signature(called)
        except (TypeError, KeyError) as error:
            self.refuse(node, f"calls a function whose annotations do not suit a kernel ({error})")
        if len(arguments) != len(signature.arguments):
            self.refuse(node, "must give every argument, and each needs an annotation")
        texts = []
        for argument, (name, wanted) in zip(arguments, signature.arguments.items(), strict=True):
            given = self.fitted(argument, wanted.promoted, f"is not of the type of `{name}`")
            if name in signature.written:
                self.write_to(given)
            if given.start:
                signature.sliced.add(name)
            texts.append(self.language.passed(given, name in signature.sliced))
        return Value(f"{signature.name}({', '.join(texts)})", signature.result)


def _wider(*numbers: Value) -> ValueType:
    return DOUBLE if any(each.kind.promoted == DOUBLE for each in numbers) else INT
