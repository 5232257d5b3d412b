"""Write the signatures in docs/reference.md anew, from the code."""

import ast
import inspect
import re
import textwrap
from collections.abc import Iterator
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

PAGE = Path(__file__).resolve().parents[1] / "docs/reference.md"

# What users call, by module. A class is followed by the members that are shown.
SHOWN = {
    "counterplay": [
        "Opponent __init__ observe seen absent looked ordered destroyed mine forecast",
        "advise",
        "read_game",
        "read_header",
        "forecast",
        "review_game",
        "Library __init__ ingest search players history game",
        "scout",
        "ladder",
        "read_games",
        "train",
        "evaluate",
        "load_model",
        "Model save",
        "Game players winner map date frames",
        "Player name matchup build plan lines steps timeline playback",
        "Review moments saw reads missed attacked",
        "Advice preparations influences lookouts",
        "Forecast build plan labels within timing threats army",
        "Timing probability earliest low median high ready",
    ],
    "counterplay.bots": [
        "see_unit",
        "see_upgrade",
        "see_tech",
        "see_research",
        "unit_destroyed",
        "my_unit",
        "plays",
        "going",
        "ready",
        "warning",
        "needs_detection",
        "next_tier",
        "rush",
        "worker_rush",
        "bunker_rush",
        "gas_steal",
        "Memory __init__ history remember",
    ],
    "counterplay.soccer": [
        "read_match",
        "predict_match",
        "ActionPredictor __init__ predict_one learn_one learn_match save load",
        "Prediction action probabilities ball passing precedents",
        "PassForecast plays receivers path likely_paths where_to_run",
    ],
    "counterplay.soccer.scouting": ["scout"],
    "counterplay.soccer.live.session": ["Session __init__ forecasts"],
    "counterplay.soccer.live.client": ["PlayerClient __init__ views act", "CoachClient __init__"],
    "counterplay.soccer.live.perception": ["Playback __init__"],
    "counterplay.papers.weber": ["download", "read_vectors", "reproduce"],
}
# The page says once that every predicate takes these.
_THRESHOLDS = re.compile(r"(\*, )?on: float = \w+, off: float \| None = None, model: Model \| None = None")


def updated(page: str) -> str:
    section = re.search(r"^## Python\n.*?(^### .*?)^## ", page, re.DOTALL | re.MULTILINE)
    return page[: section.start(1)] + "\n".join(_lines()) + "\n" + page[section.end(1) :]


def _lines() -> Iterator[str]:
    for path, entries in SHOWN.items():
        yield from (f"### `{path}`", "")
        for name, *members in map(str.split, entries):
            yield from _entry(getattr(resolve_name(path), name), members)
        yield ""


def _entry(thing: Any, members: list[str]) -> Iterator[str]:
    own = _definition(thing)
    if isinstance(own, ast.FunctionDef):
        yield f"- `{_form(own)}`<br>{_summary(own)}"
        return
    known = _members(thing)
    call = _form(known["__init__"]).replace("__init__", own.name) if "__init__" in members else own.name
    yield f"- `{call}`<br>{_summary(own)}"
    forms = [f"`{_form(known[name])}`" for name in members if name != "__init__"]
    if fields := [each for each in forms if "(" not in each]:
        yield f"  - {', '.join(fields)}"
    yield from (f"  - {each}" for each in forms if each not in fields)


def _members(kind: type) -> dict[str, Any]:
    """The definitions of a class's fields and methods, with those that it inherits."""
    found = {}
    for base in reversed([each for each in kind.__mro__ if each.__module__.startswith("counterplay")]):
        for node in _definition(base).body:
            if isinstance(node, ast.FunctionDef | ast.AnnAssign):
                found[node.name if isinstance(node, ast.FunctionDef) else ast.unparse(node.target)] = node
    return found


def _definition(thing: Any) -> Any:
    return ast.parse(textwrap.dedent(inspect.getsource(thing))).body[0]


def _summary(node: ast.FunctionDef | ast.ClassDef) -> str:
    """The first sentence of its docstring."""
    return re.match(r".*?[.?](?=\s|$)", " ".join(ast.get_docstring(node).split()))[0]


def _form(node: ast.FunctionDef | ast.AnnAssign) -> str:
    """A field or a property with its type, or a function with its arguments."""
    if isinstance(node, ast.AnnAssign):
        return f"{ast.unparse(node.target)}: {_source(node.annotation)}"
    if any("property" in ast.unparse(each) for each in node.decorator_list):
        return f"{node.name}: {_source(node.returns)}"
    arguments = re.sub(r"^(self|cls)(, |$)", "", _source(node.args)).replace("=", " = ")
    result = _source(node.returns or ast.Constant(None))
    return f"{node.name}({_THRESHOLDS.sub('...', arguments)})" + ("" if result == "None" else f" -> {result}")


def _source(node: Any) -> str:
    """Without the quotes around types that are named before they are defined."""
    return re.sub(r"(^|: |\[)'([A-Z].*?)'", r"\1\2", ast.unparse(node))


if __name__ == "__main__":
    PAGE.write_text(updated(PAGE.read_text("utf-8")), "utf-8")
