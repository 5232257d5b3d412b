"""Write the sections "Commands" and "Python" of docs/reference.md anew, from the code."""

import inspect
import re
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name

from cyclopts import App

from counterplay import cli

PAGE = Path(__file__).resolve().parents[1] / "docs/reference.md"
PACKAGES = ["counterplay", "counterplay.bots", "counterplay.soccer"]


def updated(page: str) -> str:
    for heading, lines in {"Commands": commands(), "Python": names()}.items():
        section = re.search(rf"^## {heading}\n\n(.*?)^## ", page, re.DOTALL | re.MULTILINE)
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
    for package in map(import_module, PACKAGES):
        yield from (f"| `{package.__name__}` | |", "|---|---|")
        for name in sorted(package.__all__, key=str.casefold):
            summary = (getattr(package, name).__doc__ or "").strip().partition("\n\n")[0]
            is_written = summary and not summary.startswith(f"{name}(")  # As a bare dataclass's is not.
            yield f"| `{name}` | {' '.join(summary.split()) if is_written else ''} |"
        yield ""


if __name__ == "__main__":
    PAGE.write_text(updated(PAGE.read_text("utf-8")), "utf-8")
