"""One kernel as a function, with its names, its docstring, its comments and its blank lines."""

from __future__ import annotations

import ast
import inspect
import math
import textwrap
from collections import ChainMap
from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile
from typing import TYPE_CHECKING, Any

import numpy as np

from counterplay.export.translator.expressions import OPERATORS, Expressions, OutOfScopeError
from counterplay.export.translator.kinds import BOOL, INT, SUM, Signature, Value, ValueType, type_of
from counterplay.export.translator.layout import WIDTH, wrapped

if TYPE_CHECKING:
    from counterplay.export.translator.language import Language

_KEEPS_ITS_TYPE = "would change a variable's type: if that holds fractions, start it as 0.0"


class Function(Expressions):
    def __init__(self, language: Language, function: Any, signature: Signature) -> None:
        super().__init__(language, function, signature)
        self._source = textwrap.dedent(inspect.getsource(function))
        self._kinds: dict[str, ValueType] = {}

    def text(self) -> str:
        definition = ast.parse(self._source).body[0]
        assert isinstance(definition, ast.FunctionDef)
        about = ast.get_docstring(definition)
        statements, at_top = definition.body[bool(about) :], list[str]()
        while True:
            written = len(self.signature.written)
            given, heading = self.language.heading(self.signature)
            self.variables = ChainMap(given)
            try:
                body = [*(f"    {self._declared(name, self._zero(name))}" for name in at_top)]
                body += self._block(statements)
            except OutOfScopeError as error:
                (name,) = error.args
                if not self._kinds.get(name.id, ValueType("void")).is_number:
                    self.refuse(name, "is read outside the block or the loop that sets it")
                at_top.append(name.id)
                continue
            if written == len(self.signature.written):  # Only now is it known which pointers are `const`.
                lines = [*([f"/* {' '.join(about.split())} */"] if about else []), heading, *body, "}"]
                return "\n".join(part for line in lines for part in wrapped(line))

    def _zero(self, name: str) -> Value:
        return Value(self.language.literal(False if self._kinds[name] == BOOL else 0), self._kinds[name])

    def _declared(self, name: str, value: Value) -> str:
        own, is_written = self.language.variable_name(name), bool(self.signature.written & {*value.origin})
        self._kinds[name] = value.kind.promoted
        self.variables[name], statement = self.language.variable(own, value, is_written)
        return statement

    def _block(self, statements: list[ast.stmt], **variables: Value) -> Iterator[str]:
        self.variables = self.variables.new_child(variables)
        for statement in statements:
            above = [*map(str.strip, reversed(self._source.splitlines()[: statement.lineno - 1]))]
            comment = [*takewhile(lambda line: line.startswith("#"), above)]
            if not above[len(comment)] and statement is not statements[0]:
                yield ""
            if comment:
                yield f"    /* {' '.join(line.lstrip('# ') for line in reversed(comment))} */"
            yield from (line and f"    {line}" for line in self._statement(statement))
        self.variables = self.variables.parents

    def _statement(self, node: ast.stmt) -> Iterator[str]:
        match node:
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)) if len(targets) == len(values):
                for place, (target, value) in enumerate(zip(targets, values, strict=True)):
                    if {*map(ast.unparse, targets[:place])} & {*map(ast.unparse, ast.walk(value))}:
                        self.refuse(node, "reads what it also sets: write one assignment after the other")
                    yield self._assignment(target, value)
            case ast.Assign([ast.Tuple(targets)], ast.Call() as call):
                yield from self._unpacking(targets, call)
            case ast.Assign(
                [ast.Attribute() as target], ast.Call(ast.Attribute(old, "_replace"), [], changes)
            ):
                if ast.unparse(old) != ast.unparse(target):
                    self.refuse(node, "may only replace a struct with a changed copy of itself")
                for each in changes:
                    yield self._assignment(ast.Attribute(target, str(each.arg)), each.value)
            case ast.Assign([target], value) | ast.AnnAssign(target, value=ast.expr() as value):
                yield self._assignment(target, value)
            case ast.AugAssign(target, operator, value) if type(operator) in OPERATORS:
                in_full = self._assignment(
                    target, ast.copy_location(ast.BinOp(target, operator, value), node)
                )
                changed, sign = self.value(target), OPERATORS[type(operator)][0]
                yield (
                    f"{changed.text} {sign}= {self.number(value).text};"
                    if changed.kind.is_number
                    else in_full
                )
            case ast.If(test, then, []):
                yield from _braced(f"if ({self.truth(test).text})", [*self._block(then)])
            case ast.If(test, then, otherwise):
                yield f"if ({self.truth(test).text}) {{"
                yield from self._block(then)
                rest = [*self._block(otherwise)]
                if not otherwise[1:] and rest[0].startswith("    if "):
                    rest = rest if rest[1:] else self._braced_if(otherwise[0])
                    yield from (f"}} else {rest[0][4:]}", *(line[4:] for line in rest[1:]))
                else:
                    yield from ("} else {", *rest, "}")
            case ast.While(test, body, []):
                yield from _braced(f"while ({self.truth(test).text})", [*self._block(body)])
            case ast.For(ast.Name(name), ast.Call(ast.Name("range"), limits), body, []):
                header, counter = self._counting(node, name, limits), self.language.variable_name(name)
                yield from _braced(header, [*self._block(body, **{name: Value(counter, INT)})])
            case ast.Return(None):
                yield "return;"
            case ast.Return(ast.expr() as value):
                yield f"return {self.fitted(value, self.signature.result, 'is not what it returns').text};"
            case ast.Break() | ast.Continue():
                yield f"{ast.unparse(node)};"
            case ast.Expr(ast.Call() as call):
                yield f"{self.value(call).text};"
            case _:
                self.refuse(node)

    def _braced_if(self, node: Any) -> list[str]:
        """The last of a chain of tests has braces, as the others do."""
        lines = f"if ({self.truth(node.test).text}) {{", *self._block(node.body), "}"
        return [f"    {line}" for line in lines]

    def _assignment(self, target: ast.expr, source: ast.expr) -> str:
        if isinstance(target, ast.Name) and target.id not in self.variables:
            if isinstance(source, ast.Call):
                called = self.outside(source.func)
                if called in (np.empty, np.zeros):
                    return self._new_array(target.id, source, is_zeroed=called is np.zeros)
                if hasattr(called, "_fields") and not self.language.is_value(type_of(called)):
                    return self._new_struct(target.id, called, source)
            return self._declared(target.id, self.value(source))
        place = self.value(target)
        if not (place.kind.is_number or self.language.is_value(place.kind)):
            self.refuse(target, "cannot be set: only a number can")
        if not isinstance(target, ast.Name):
            self.write_to(place)
        return f"{place.text} = {self.fitted(source, place.kind, _KEEPS_ITS_TYPE).text};"

    def _unpacking(self, targets: list[ast.expr], call: ast.Call) -> Iterator[str]:
        """`a, b = f()`, by way of a variable that holds the whole result."""
        whole, name = self.value(call), f"results{call.lineno}"
        if not self.language.is_value(whole.kind):
            self.refuse(call, "does not give a tuple of numbers")
        yield self._declared(name, whole)
        for place, target in enumerate(targets):
            if ast.unparse(target) != "_":
                yield self._assignment(target, ast.Subscript(ast.Name(name), ast.Constant(place)))

    def _new_struct(self, name: str, struct: type, call: ast.Call) -> str:
        parts = self.field_values(call, struct, [] if call.keywords else call.args)
        own = self.language.variable_name(name)
        self.variables[name], statement = self.language.new_struct(own, type_of(struct), parts)
        return statement

    def _new_array(self, name: str, call: ast.Call, is_zeroed: bool) -> str:
        """`np.empty(shape)` or `np.zeros(shape)`, with or without a type. The shape must be constant."""
        shape, *element = call.args
        sizes = [self._fixed(each) for each in (shape.elts if isinstance(shape, ast.Tuple) else [shape])]
        kind = type_of(self.outside(element[0]) if element else float)
        kind, own = replace(kind, is_array=True, columns=sum(sizes[1:])), self.language.variable_name(name)
        statement = self.language.local_array(own, kind, math.prod(sizes), is_zeroed)
        if statement is None or call.keywords or sizes[2:]:
            self.refuse(call)
        self.variables[name] = Value(own, kind, origin=(name,), is_variable=True)
        return statement

    def _fixed(self, size: ast.expr) -> int:
        number = size.value if isinstance(size, ast.Constant) else self.outside(size)
        return number if isinstance(number, int) else self.refuse(size, "is not a constant size")

    def _counting(self, loop: ast.For, name: str, limits: list[ast.expr]) -> str:
        start, stop, step = [*[ast.Constant(0)][: len(limits) == 1], *limits, ast.Constant(1)][:3]
        nodes = [each for statement in loop.body for each in ast.walk(statement)]
        changed = {ast.unparse(each) for each in nodes if isinstance(getattr(each, "ctx", None), ast.Store)}
        if name in changed or name in self.variables:
            self.refuse(loop, f"needs `{name}` for itself")
        name, end = self.language.variable_name(name), self.language.variable_name(f"{name}_stop")
        first, last = f"int {name} = {self.whole(start).text}", self.whole(stop).within(SUM)
        # Python reads the end once, and the others on every round.
        if not last.isdigit() and any(
            isinstance(each, ast.Subscript | ast.Call) or ast.unparse(each) in changed
            for each in ast.walk(stop)
        ):
            first, last = f"{first}, {end} = {last}", end
        by = self.whole(step).text
        move = {"1": f"{name}++", "-1": f"{name}--"}.get(by, f"{name} += {by}")
        return f"for ({first}; {name} {'>' if by.startswith('-') else '<'} {last}; {move})"


def _braced(header: str, body: list[str]) -> list[str]:
    is_plain = len(body) == 1 and not body[0].lstrip().startswith(("if ", "for ", "while "))
    if is_plain and len(header + body[0]) < WIDTH - 14:
        return [f"{header} {body[0].strip()}"]
    return [f"{header} {{", *body, "}"]
