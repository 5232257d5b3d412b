"""Write the sections "Commands" and "Python" of docs/reference.md anew, from the code."""

import ast
import inspect
import re
import textwrap
from collections.abc import Iterator
from itertools import groupby, zip_longest
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from cyclopts import App

from counterplay import cli

PAGE = Path(__file__).resolve().parents[1] / "docs/reference.md"

# The modules whose names the manual shows. With no names given, all that the module exports.
PUBLIC = {
    "counterplay": "",
    "counterplay.broodwar.playback": "Attack BuildStep Look Side Sighting Track",
    "counterplay.broodwar.replay.header": "Header",
    "counterplay.strategy.game.clock": "Clock",
    "counterplay.strategy.game.item": "Item",
    "counterplay.strategy.observation": "Observation",
    "counterplay.strategy.starts": "Starts",
    "counterplay.strategy.advice": "Influence influences Lookout lookouts",
    "counterplay.strategy.scouting": "Glimpses Visits",
    "counterplay.library.crawl": "crawl Crawled Limits",
    "counterplay.bots": "",
    "counterplay.soccer": "",
    "counterplay.soccer.predictor.casebase": "CaseBase",
    "counterplay.soccer.scouting": "",
    "counterplay.soccer.live.client": "CoachClient listen PlayerClient",
    "counterplay.soccer.live.perception": "Playback",
    "counterplay.soccer.live.session": "Session",
    "counterplay.soccer.duel.dribblers": "imitating",
    "counterplay.soccer.duel.environment": "DuelEnv DuelVectorEnv",
    "counterplay.papers.weber": "download read_vectors reproduce Table Vectors",
    "counterplay.papers.learners": "",
}
# What the package's own modules call on each other's classes. The reference promises nothing about these.
INTERNAL = {
    "Advice": "of_scouting of_forecast",
    "Forecast": "__init__",
    "History": "of_shares on_ladder tilt",
    "KeeperPredictor": "passes",
    "Library": "index",
    "Match": "of_log cycles_under_attack latest_situations require_velocities states kick_ranges",
    "Model": "__init__ forecaster batch batches",
    "Opponent": "log",
    "PassForecast": "__init__ kick",
    "Prediction": "of_passing of_action",
    "StoredGame": "from_json",
    "Timeline": "read_by as_ordered fingerprint",
}
# Of these classes, the manual shows only a few parts.
PARTLY_PUBLIC = {"CaseBase": "__init__ save add_to", "Item": "key name kind type copy", "Starts": "first"}


def updated(page: str) -> str:
    for heading, lines in {"Commands": commands(), "Python": names()}.items():
        section = re.search(rf"^## {heading}\n.*?(^### .*?)^## ", page, re.DOTALL | re.MULTILINE)
        page = page[: section.start(1)] + "\n".join(lines) + "\n" + page[section.end(1) :]
    return page


def every_command() -> dict[str, tuple[str, str]]:
    """Where each command's function is, and its summary."""
    found = dict(cli._COMMANDS)
    for (group, _), own in cli._GROUPS.items():
        found |= {f"{group} {name}": each for name, each in own.items()}
    return found


def parser(command: str) -> App:
    return App(default_command=resolve_name(f"counterplay.cli.{every_command()[command][0]}"))


def commands() -> Iterator[str]:
    """An option that reads the same as in an earlier command only points there."""
    first_in: dict[str, str] = {}
    for command, (_, summary) in every_command().items():
        rows, shared = [], {}
        for name, text in _options(command):
            row = f"| {name} | {text} |"
            if first_in.setdefault(row, command) == command:
                rows.append(row)
            else:
                shared.setdefault(first_in[row], []).append(name)
        rows += [f"| {', '.join(same)} | As in `{other}`. |" for other, same in shared.items()]
        yield from (f"### `{command}`", "", summary, "", "| option | |", "|---|---|", *rows, "")


def _options(command: str) -> Iterator[tuple[str, str]]:
    for option in parser(command).assemble_argument_collection(parse_docstring=True):
        if option.show:
            default, choices = option.field_info.default, option.get_choices()
            notes = [
                " ".join(option.parameter.help.split()).replace("|", r"\|"),
                f"One of {', '.join(choices)}." if choices and not option.is_flag() else "",
                "Required." if option.required else "",
                f"Default: {default}." if default and default is not inspect.Parameter.empty else "",
            ]
            yield f"`{option.name}`", " ".join(filter(None, notes))


def names() -> Iterator[str]:
    for path, chosen in PUBLIC.items():
        module = resolve_name(path)
        yield from (f"### `{path}`", "")
        for name in sorted(chosen.split() or module.__all__, key=str.casefold):
            yield from _entry(name, getattr(module, name))


def _entry(name: str, thing: Any) -> Iterator[str]:
    """A function or a class: how it is called, its docstring, and a class's fields and methods."""
    own = _definition(thing)
    members = _members(thing) if inspect.isclass(thing) else {"__init__": (own, "")}
    public = set(PARTLY_PUBLIC.get(name, "").split() or members) - set(INTERNAL.get(name, "").split())
    members = {key: each for key, each in members.items() if key in public}
    call, on_arguments = members.get("__init__", (None, ""))
    yield from (f"#### `{name}`", "")
    if call:
        yield from ("```py", f"{name}({_arguments(call)}){_result(call)}", "```", "")
    yield from ("\n\n".join(filter(None, [ast.get_docstring(own), on_arguments])), "")
    shown = [each for key, each in members.items() if not key.startswith("_")]
    for is_described, run in groupby(shown, lambda member: bool(member[1])):
        if is_described:
            yield from (f"- `{_form(node)}`: {' '.join(note.split())}" for node, note in run)
        else:
            yield "- " + ", ".join(f"`{_form(node)}`" for node, _ in run)
    if shown:
        yield ""


def _members(kind: type) -> dict[str, tuple[Any, str]]:
    """The definitions of a class's fields and methods, with their docstrings. Inherited ones count."""
    found: dict[str, tuple[Any, str]] = {}
    for base in reversed([each for each in kind.__mro__ if each.__module__.startswith("counterplay")]):
        body = _definition(base).body
        for node, following in zip_longest(body, body[1:]):
            match node, following:
                case ast.FunctionDef(name), _:
                    found[name] = node, ast.get_docstring(node) or found.get(name, (None, ""))[1]
                case ast.AnnAssign(ast.Name(name)), ast.Expr(ast.Constant(str(note))):
                    found[name] = node, note
                case ast.AnnAssign(ast.Name(name)), _:
                    found[name] = node, ""
    return found


def _definition(thing: Any) -> Any:
    return ast.parse(textwrap.dedent(inspect.getsource(thing))).body[0]


def _form(node: ast.FunctionDef | ast.AnnAssign) -> str:
    """A field or a property with its type, or a method with its arguments."""
    if isinstance(node, ast.AnnAssign):
        default = "" if isinstance(node.value, ast.Call | None) else f" = {ast.unparse(node.value)}"
        return f"{ast.unparse(node.target)}: {_type(node.annotation)}{default}"
    if any("property" in ast.unparse(each) for each in node.decorator_list):
        return f"{node.name}: {_type(node.returns)}"
    return f"{node.name}({_arguments(node)}){_result(node)}"


def _arguments(function: ast.FunctionDef) -> str:
    text = re.sub(r"^(self|cls)(, |$)", "", ast.unparse(function.args))
    return re.sub(r": '(.*?)'", r": \1", text).replace("=", " = ")


def _result(function: ast.FunctionDef) -> str:
    return "" if (result := _type(function.returns)) == "None" else f" -> {result}"


def _type(annotation: Any) -> str:
    return re.sub(r"'([A-Z]\w*)'", r"\1", ast.unparse(annotation)) if annotation else "None"


if __name__ == "__main__":
    PAGE.write_text(updated(PAGE.read_text("utf-8")), "utf-8")
