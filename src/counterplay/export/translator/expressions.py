"""A kernel's expressions in C, each with its type."""

from __future__ import annotations

import ast
import inspect
import math
from collections import ChainMap
from functools import reduce
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn

from counterplay.errors import CounterplayError
from counterplay.export.c_source import literal
from counterplay.export.translator.ctype import DOUBLE, INT, CType, Signature, fields

if TYPE_CHECKING:
    from counterplay.export.translator.program import Program

# How tightly an expression binds in C.
CHOICE, EITHER, BOTH, COMPARISON, SUM, PRODUCT, PREFIX, ATOM = range(8)

OPERATORS: dict[type, tuple[str, int]] = {
    ast.Add: ("+", SUM),
    ast.Sub: ("-", SUM),
    ast.Mult: ("*", PRODUCT),
    ast.Div: ("/", PRODUCT),
    ast.FloorDiv: ("/", PRODUCT),
    ast.Mod: ("%", PRODUCT),
}
_COMPARISONS = {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!="}


class TranslationError(CounterplayError):
    """A kernel uses Python that the translator does not know."""


class Value(NamedTuple):
    text: str
    kind: CType
    binds: int = ATOM
    origin: tuple[object, ...] = ()
    """For an array or a struct: the argument, and the structs' fields, that a write to it changes."""
    is_pointer: bool = False
    """Whether a struct is reached through a pointer."""

    def within(self, binds: int) -> str:
        return self.text if self.binds >= binds else f"({self.text})"

    def cast(self, kind: CType) -> Value:
        return self if self.kind == kind else Value(f"({kind.name}){self.within(PREFIX)}", kind, PREFIX)

    @property
    def passed(self) -> str:
        """As an argument, or as a variable's value: a struct goes by its address."""
        is_whole_struct = self.kind.struct and not (self.kind.is_array or self.is_pointer)
        return f"&{self.text}" if is_whole_struct else self.text


class Expressions:
    def __init__(self, program: Program, function: Any, signature: Signature) -> None:
        self.program, self.function, self.signature = program, function, signature
        self.variables: ChainMap[str, Value] = ChainMap()

    def refuse(self, node: ast.AST, why: str = "is not part of a kernel's Python") -> NoReturn:
        code = self.function.__code__
        line = code.co_firstlineno + getattr(node, "lineno", 1) - 1
        raise TranslationError(f"{code.co_filename}:{line}: `{ast.unparse(node).splitlines()[0]}` {why}")

    def write_to(self, target: Value) -> None:
        for owner in target.origin:
            if isinstance(owner, tuple):
                self.program.written_fields.add(owner)
            else:
                self.signature.written.add(str(owner))

    def number(self, node: ast.expr) -> Value:
        value = self.value(node)
        return value if value.kind.is_number else self.refuse(node, "is not a number")

    def whole(self, node: ast.expr) -> Value:
        value = self.value(node)
        return value if value.kind.promoted == INT else self.refuse(node, "is not a whole number or a truth")

    def value(self, node: ast.expr) -> Value:
        match node:
            case ast.Constant(int() | float() as number):
                return Value(literal(number), DOUBLE if isinstance(number, float) else INT)
            case ast.Name(name) if name in self.variables:
                return self.variables[name]
            case ast.Name(name) if name in self.function.__code__.co_varnames:
                raise OutOfScopeError(node)
            case ast.Name(name) | ast.Attribute(attr=name) if (constant := self._global(node)) is not None:
                return Value(*self.program.constant(name, constant))
            case ast.Attribute(owner, name):
                of = self.value(owner)
                if of.kind.struct and name in fields(of.kind.struct):
                    text = f"{of.text}{'->' if of.is_pointer else '.'}{name}"
                    return Value(
                        text, fields(of.kind.struct)[name], ATOM, (*of.origin, (of.kind.struct, name))
                    )
            case ast.Subscript(owner, index) if (of := self.value(owner)).kind.is_array:
                if isinstance(index, ast.Slice) and index.step is None:
                    start = index.lower and f"{of.text} + {self.whole(index.lower).within(SUM)}"
                    return of._replace(text=start, binds=SUM) if start else of
                if not isinstance(index, ast.UnaryOp):
                    return Value(
                        f"{of.within(ATOM)}[{self.whole(index).text}]", of.kind.element, ATOM, of.origin
                    )
            case ast.UnaryOp(ast.USub(), operand):
                of = self.number(operand)
                return Value(f"-{of.within(ATOM)}", of.kind.promoted, PREFIX)
            case ast.UnaryOp(ast.Not(), operand):
                return Value(f"!{self.whole(operand).within(PREFIX)}", INT, PREFIX)
            case ast.BinOp(left, operator, right) if type(operator) in OPERATORS:
                return self._arithmetic(left, operator, right)
            case ast.BoolOp(operator, operands):
                sign, binds = (" && ", BOTH) if isinstance(operator, ast.And) else (" || ", EITHER)
                return Value(sign.join(self.whole(each).within(COMPARISON) for each in operands), INT, binds)
            case ast.Compare(left, operators, others) if all(
                type(each) in _COMPARISONS for each in operators
            ):
                sides = [self.number(each).within(SUM) for each in (left, *others)]
                tests = [
                    f"{sides[n]} {_COMPARISONS[type(each)]} {sides[n + 1]}"
                    for n, each in enumerate(operators)
                ]
                return Value(" && ".join(tests), INT, BOTH if tests[1:] else COMPARISON)
            case ast.IfExp(test, then, otherwise):
                yes, no = self.number(then), self.number(otherwise)
                text = f"{self.whole(test).within(EITHER)} ? {yes.within(EITHER)} : {no.text}"
                return Value(text, _wider(yes, no), CHOICE)
            case ast.Call(keywords=[]):
                return self._call(node)
        return self.refuse(node)

    def _arithmetic(self, left: ast.expr, operator: ast.operator, right: ast.expr) -> Value:
        read = self.whole if isinstance(operator, ast.FloorDiv | ast.Mod) else self.number
        first, second, (sign, binds) = read(left), read(right), OPERATORS[type(operator)]
        if isinstance(operator, ast.Div) and _wider(first, second) == INT:
            first = first.cast(DOUBLE)
        return Value(f"{first.within(binds)} {sign} {second.within(binds + 1)}", _wider(first, second), binds)

    def _call(self, node: ast.Call) -> Value:
        called, name = self._global(node.func), ast.unparse(node.func).rpartition(".")[2]
        if called is len and (table := self._global(node.args[0])) is not None:
            return Value(str(len(table)), INT)
        if called in (int, float):
            return self.number(node.args[0]).cast(INT if called is int else DOUBLE)
        if called in (min, max, abs):
            numbers = [*map(self.number, node.args)]
            helper, texts = self.program.helper(name, _wider(*numbers)), [each.text for each in numbers]
            text = f"{helper}({texts[0]})" if called is abs else reduce(f"{helper}({{}}, {{}})".format, texts)
            return Value(text, _wider(*numbers))
        if called is getattr(math, name, NotImplemented):
            result = Value(f"{name}({', '.join(self.number(each).text for each in node.args)})", DOUBLE)
            return result.cast(INT) if name in ("floor", "ceil") else result
        if not inspect.isfunction(getattr(called, "py_func", called)):
            self.refuse(node)
        try:
            signature = self.program.signature(called)
        except (TypeError, KeyError) as error:
            self.refuse(node, f"calls a function whose annotations do not suit a kernel ({error})")
        if len(node.args) != len(signature.arguments):
            self.refuse(node, "must give every argument, and each needs an annotation")
        texts = []
        for argument, (name, wanted) in zip(node.args, signature.arguments.items(), strict=True):
            given = self.value(argument)
            if given.kind.promoted != wanted.promoted and (given.kind.promoted, wanted) != (INT, DOUBLE):
                self.refuse(argument, f"is not of the type of `{name}`")
            if name in signature.written:
                self.write_to(given)
            texts.append(given.passed)
        return Value(f"{signature.name}({', '.join(texts)})", signature.result)

    def _global(self, node: ast.expr) -> Any:
        """What a name outside the function stands for, such as `LATEST` or `math.pi`; or None."""
        if isinstance(node, ast.Attribute):
            owner = self._global(node.value)
            return None if owner is None else getattr(owner, node.attr)
        if isinstance(node, ast.Name) and node.id not in self.function.__code__.co_varnames:
            return self.function.__globals__.get(node.id, self.function.__builtins__.get(node.id))
        return None


class OutOfScopeError(Exception):
    """A variable is read outside the block that set it, so C must declare it at the top."""


def _wider(*numbers: Value) -> CType:
    return DOUBLE if any(each.kind.promoted == DOUBLE for each in numbers) else INT
