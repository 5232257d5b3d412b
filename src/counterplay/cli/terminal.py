"""How every command prints: results on standard output; progress and complaints on standard error."""

from __future__ import annotations

import json
import re
import shutil
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from counterplay.errors import CounterplayError

if TYPE_CHECKING:
    import rich.table
    from rich.console import RenderableType

_PIPE_WIDTH = 160

# Control codes, and the marks that reverse the direction of the text after them.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: object) -> str:
    """Somebody's name or title, without anything that a terminal would obey."""
    plain = str(text)
    return plain if plain.isprintable() else _UNPRINTABLE.sub("", plain)


def complain(message: str) -> None:
    """One line on standard error."""
    print("counterplay:", printable(message.replace("\n", " ")), file=sys.stderr)


def print_json(record: Mapping[str, object]) -> None:
    """One line of JSON Lines."""
    sys.stdout.write(json.dumps(record, allow_nan=False) + "\n")


@dataclass(frozen=True, slots=True)
class Table:
    rows: Sequence[Sequence[str]]
    """The first holds the headings."""
    on_the_right: Sequence[bool]

    def lines(self) -> list[str]:
        """With no cell folded."""
        columns = []
        for cells, on_the_right in zip(zip(*self.rows, strict=True), self.on_the_right, strict=True):
            widths = [*map(_width, cells)]
            widest, pad = max(widths), str.rjust if on_the_right else str.ljust
            columns.append([pad(cell, widest + len(cell) - n) for cell, n in zip(cells, widths, strict=True)])
        return ["  ".join(cells).rstrip() for cells in zip(*columns, strict=True)]

    def __rich__(self) -> rich.table.Table:
        import rich.table

        folded = rich.table.Table(box=None, header_style="bold", pad_edge=False)
        for heading, on_the_right in zip(self.rows[0], self.on_the_right, strict=True):
            folded.add_column(heading, justify="right" if on_the_right else "left", overflow="fold")
        for row in self.rows[1:]:
            folded.add_row(*row)
        return folded


def table(headings: Iterable[str], rows: Iterable[Iterable[object]]) -> Table:
    """A table in the house style. A heading that starts with `>` aligns its column to the right."""
    headings = list(headings)
    texts = [[*map(printable, row)] for row in [(each.removeprefix(">") for each in headings), *rows]]
    filled = [row + [""] * (len(headings) - len(row)) for row in texts]
    return Table(filled, [heading.startswith(">") for heading in headings])


def show(*parts: RenderableType) -> None:
    """Print strings and tables, one below the other. Brackets and colons in them stay text.

    Rich takes a millisecond a row, so it gets only what must be folded, or is bold on a terminal.
    """
    is_terminal = sys.stdout.isatty()
    width = shutil.get_terminal_size().columns if is_terminal else _PIPE_WIDTH
    for part in parts:
        lines = part.lines() if isinstance(part, Table) else str(part).split("\n")
        if not isinstance(part, Table | str) or max(map(_width, lines)) > width:
            _print_richly(part, width)
            continue
        if is_terminal and isinstance(part, Table):
            _print_richly(lines.pop(0), width, "bold")
        sys.stdout.write("".join(f"{line}\n" for line in lines))


def _print_richly(part: RenderableType, width: int, style: str | None = None) -> None:
    from rich.console import Console

    Console(markup=False, emoji=False, highlight=False, width=width).print(part, style=style)


def _width(text: str) -> int:
    """A Korean letter takes two columns."""
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


class Advance(Protocol):
    def __call__(self, done: int, total: int, /) -> None: ...


@contextmanager
def progress(description: str) -> Iterator[Advance]:
    """A progress bar on standard error, if that is a terminal. Yields a function of (done, total)."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(description, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


class Failures:
    """An `on_error` that reports each unusable input, lets the others go on, and knows the exit status."""

    def __init__(self) -> None:
        self.status = 0

    def __call__(self, error: CounterplayError) -> None:
        complain(str(error))
        self.status = 1
