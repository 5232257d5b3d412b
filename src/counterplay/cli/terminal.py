"""How every command prints: results on standard output; progress and complaints on standard error."""

from __future__ import annotations

import json
import shutil
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import zip_longest
from typing import TYPE_CHECKING, Protocol

from counterplay.errors import CounterplayError
from counterplay.text import printable as printable

if TYPE_CHECKING:
    from rich.console import Console, ConsoleOptions, JustifyMethod, RenderableType

_PIPE_WIDTH = 160


def complain(message: str) -> None:
    """One line on standard error."""
    print("counterplay:", printable(message.replace("\n", " ")), file=sys.stderr)


def print_json(record: Mapping[str, object]) -> None:
    """One line of JSON Lines."""
    sys.stdout.write(json.dumps(record, allow_nan=False) + "\n")


@dataclass(frozen=True, slots=True, eq=False)
class _Column:
    cells: Sequence[str]
    """The first is its heading."""
    is_on_the_right: bool
    is_optional: bool

    def padded(self) -> list[str]:
        widths = [*map(_width, self.cells)]
        widest, pad = max(widths), str.rjust if self.is_on_the_right else str.ljust
        return [pad(cell, widest + len(cell) - width) for cell, width in zip(self.cells, widths, strict=True)]


@dataclass(frozen=True, slots=True)
class Table:
    columns: Sequence[_Column]

    def lines(self) -> list[str]:
        """With no cell folded."""
        return [
            "  ".join(cells).rstrip() for cells in zip(*(each.padded() for each in self.columns), strict=True)
        ]

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[RenderableType]:
        """Cells fold between words. If that is not enough, optional columns go, and then words break."""
        import rich.table

        needed = {each: max(map(_width, " ".join(each.cells).split()), default=0) for each in self.columns}
        for column in reversed(self.columns):
            if column.is_optional and sum(needed.values()) + 2 * len(needed) - 2 > options.max_width:
                del needed[column]
        widths = {each: max(map(_width, each.cells)) for each in needed}
        for _ in range(sum(widths.values()) + 2 * len(widths) - 2 - options.max_width):
            widths[max(widths, key=lambda each: (widths[each] > needed[each], widths[each]))] -= 1
        folded = rich.table.Table(box=None, header_style="bold", pad_edge=False)
        for column, width in widths.items():
            side: JustifyMethod = "right" if column.is_on_the_right else "left"
            folded.add_column(column.cells[0], justify=side, overflow="fold", width=max(width, 1))
        for row in zip(*(column.cells[1:] for column in widths), strict=True):
            folded.add_row(*row)
        yield folded


def table(headings: Iterable[str], rows: Iterable[Iterable[object]]) -> Table:
    """A table in the house style.

    A heading that starts with `>` aligns its column to the right, and one with `?` goes if the terminal is
    too narrow. Start one with `<` if it is a user's text.
    """
    columns = []
    for heading, *cells in zip_longest(headings, *rows, fillvalue=""):
        mark, title = str(heading)[:1], str(heading)
        texts = [*map(printable, [title[1:] if mark in ("<", ">", "?") else title, *cells])]
        columns.append(_Column(texts, mark == ">", mark == "?"))
    return Table(columns)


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
