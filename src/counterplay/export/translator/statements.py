"""One kernel as a C function, with its names, its docstring and its comments."""

from __future__ import annotations

import ast
import inspect
import textwrap
from collections import ChainMap
from collections.abc import Iterator
from itertools import takewhile
from typing import TYPE_CHECKING, Any

from counterplay.export.translator.ctype import DOUBLE, INT, CType, Signature
from counterplay.export.translator.expressions import OPERATORS, SUM, Expressions, OutOfScopeError, Value

if TYPE_CHECKING:
    from counterplay.export.translator.program import Program

_WIDTH = 110


class Function(Expressions):
    def __init__(self, program: Program, function: Any, signature: Signature) -> None:
        super().__init__(program, function, signature)
        self._source = textwrap.dedent(inspect.getsource(function))
        self._kinds: dict[str, CType] = {}

    def text(self) -> str:
        definition, signature = ast.parse(self._source).body[0], self.signature
        assert isinstance(definition, ast.FunctionDef)
        about = ast.get_docstring(definition)
        statements, at_top = definition.body[bool(about) :], list[str]()
        while True:
            written = len(signature.written)
            given = {
                name: Value(name, kind, origin=(name,), is_pointer=True)
                for name, kind in signature.arguments.items()
            }
            self.variables = ChainMap(given | {name: Value(name, self._kinds[name]) for name in at_top})
            try:
                body = [*self._block(statements)]
            except OutOfScopeError as error:
                (name,) = error.args
                if not self._kinds.get(name.id, CType("void")).is_number:
                    self.refuse(name, "is read outside the block or the loop that sets it")
                at_top.append(name.id)
                continue
            if written == len(signature.written):  # Only now is it known which pointers are `const`.
                break
        arguments = ", ".join(self._declared(name, value) for name, value in given.items()) or "void"
        lines = [
            *([f"/* {' '.join(about.split())} */"] if about else []),
            f"static inline {signature.result.name} {signature.name}({arguments}) {{",
            *(f"    {self._kinds[name].name} {name} = 0;" for name in at_top),
            *body,
            "}",
        ]
        return "\n".join(map(_wrapped, lines))

    def _declared(self, name: str, value: Value) -> str:
        if value.kind.is_number:
            return f"{value.kind.promoted.name} {name}"
        const = "" if self.signature.written.intersection(value.origin) else "const "
        return f"{const}{self.program.name_of(value.kind)} *{name}"

    def _block(self, statements: list[ast.stmt], **variables: Value) -> Iterator[str]:
        self.variables = self.variables.new_child(variables)
        for statement in statements:
            above = reversed(self._source.splitlines()[: statement.lineno - 1])
            if comment := [*takewhile(lambda line: line.startswith("#"), map(str.strip, above))]:
                yield f"    /* {' '.join(line.lstrip('# ') for line in reversed(comment))} */"
            yield from (f"    {line}" for line in self._statement(statement))
        self.variables = self.variables.parents

    def _statement(self, node: ast.stmt) -> Iterator[str]:
        match node:
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)) if len(targets) == len(values):
                for place, (target, value) in enumerate(zip(targets, values, strict=True)):
                    if {*map(ast.unparse, targets[:place])} & {*map(ast.unparse, ast.walk(value))}:
                        self.refuse(node, "reads what it also sets: write one assignment after the other")
                    yield self._assignment(target, self.value(value))
            case ast.Assign([target], value) | ast.AnnAssign(target, value=ast.expr() as value):
                yield self._assignment(target, self.value(value))
            case ast.AugAssign(target, operator, value) if type(operator) in OPERATORS:
                self._assignment(
                    target, self.value(ast.copy_location(ast.BinOp(target, operator, value), node))
                )
                yield f"{self.value(target).text} {OPERATORS[type(operator)][0]}= {self.value(value).text};"
            case ast.If(test, then, []):
                yield from _braced(f"if ({self.whole(test).text})", [*self._block(then)])
            case ast.If(test, then, otherwise):
                yield f"if ({self.whole(test).text}) {{"
                yield from self._block(then)
                rest = [*self._block(otherwise)]
                if not otherwise[1:] and rest[0].startswith("    if "):
                    yield from (f"}} else {rest[0][4:]}", *(line[4:] for line in rest[1:]))
                else:
                    yield from ("} else {", *rest, "}")
            case ast.While(test, body, []):
                yield from _braced(f"while ({self.whole(test).text})", [*self._block(body)])
            case ast.For(ast.Name(name), ast.Call(ast.Name("range"), limits), body, []):
                header = self._counting(node, name, limits)
                yield from _braced(header, [*self._block(body, **{name: Value(name, INT)})])
            case ast.Return(value):
                read = self.number if self.signature.result == DOUBLE else self.whole
                yield f"return {read(value).text};" if value else "return;"
            case ast.Break() | ast.Continue():
                yield f"{ast.unparse(node)};"
            case ast.Expr(ast.Call() as call):
                yield f"{self.value(call).text};"
            case _:
                self.refuse(node)

    def _assignment(self, target: ast.expr, value: Value) -> str:
        if isinstance(target, ast.Name) and target.id not in self.variables:
            name, kind = target.id, value.kind.promoted
            self._kinds[name] = kind
            self.variables[name] = variable = Value(name, kind, origin=value.origin, is_pointer=True)
            return f"{self._declared(name, variable)} = {value.passed};"
        if not isinstance(target, ast.Name | ast.Subscript):
            self.refuse(target, "cannot be set: only a variable or an array's element can")
        place = self.number(target)
        if place.kind.promoted == INT != value.kind.promoted or not value.kind.is_number:
            self.refuse(target, "would change its type: if it holds fractions, start it as 0.0")
        if isinstance(target, ast.Subscript):
            self.write_to(place)
        return f"{place.text} = {(value if place.kind in (INT, DOUBLE) else value.cast(place.kind)).text};"

    def _counting(self, loop: ast.For, name: str, limits: list[ast.expr]) -> str:
        start, stop, step = [*[ast.Constant(0)][: len(limits) == 1], *limits, ast.Constant(1)][:3]
        nodes = [each for statement in loop.body for each in ast.walk(statement)]
        changed = {
            each.id for each in nodes if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store)
        }
        if name in changed or name in self.variables:
            self.refuse(loop, f"needs `{name}` for itself")
        first, last, by = (
            f"int {name} = {self.whole(start).text}",
            self.whole(stop).within(SUM),
            self.whole(step).text,
        )
        # Python reads the end once, and C on every round.
        if any(
            isinstance(each, ast.Subscript | ast.Call) or ast.unparse(each) in changed
            for each in ast.walk(stop)
        ):
            first, last = f"{first}, {name}_stop = {last}", f"{name}_stop"
        move = {"1": f"{name}++", "-1": f"{name}--"}.get(by, f"{name} += {by}")
        return f"for ({first}; {name} {'>' if by.startswith('-') else '<'} {last}; {move})"


def _braced(header: str, body: list[str]) -> list[str]:
    is_plain = len(body) == 1 and not body[0].lstrip().startswith(("if ", "for ", "while "))
    if is_plain and len(header + body[0]) < _WIDTH - 20:
        return [f"{header} {body[0].strip()}"]
    return [f"{header} {{", *body, "}"]


def _wrapped(line: str) -> str:
    margin = line[: len(line) - len(line.lstrip())] + (" * " if line.lstrip().startswith("/*") else "    ")
    return textwrap.fill(
        line, _WIDTH, subsequent_indent=margin, break_long_words=False, break_on_hyphens=False
    )
