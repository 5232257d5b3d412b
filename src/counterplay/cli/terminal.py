"""How every command prints: results on standard output; progress and complaints on standard error.

Rich is imported when it is first used: it would add a tenth to a run that prints JSON.
"""

from __future__ import annotations

import json
import shutil
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import zip_longest
from typing import TYPE_CHECKING, NamedTuple, Protocol

from counterplay.errors import CounterplayError
from counterplay.text import printable as printable

if TYPE_CHECKING:
    from rich.console import Console, ConsoleOptions, RenderableType, RenderResult

_PIPE_WIDTH = 160


def complain(message: str) -> None:
    """One line on standard error."""
    print("counterplay:", printable(message.replace("\n", " ")), file=sys.stderr)


def print_json(record: Mapping[str, object]) -> None:
    """One line of JSON Lines."""
    sys.stdout.write(json.dumps(record, allow_nan=False) + "\n")


class _FittedTable(NamedTuple):
    marks: Sequence[str]
    columns: Sequence[Sequence[str]]
    """Each begins with its heading."""

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        """Cells fold between words. If that is not enough, optional columns go, and then words break.

        Rich's own table would break a word in one column while another could still fold, and takes a
        millisecond for each row.
        """
        from rich.cells import cell_len
        from rich.segment import Segment
        from rich.style import Style
        from rich.text import Text

        room = options.max_width + 2  # Two spaces follow each column but the last.
        words = [" ".join(cells).split() for cells in self.columns]
        needed = {place: max(map(cell_len, each), default=0) for place, each in enumerate(words)}
        for place in reversed(range(len(words))):
            if self.marks[place] == "?" and sum(needed.values()) + 2 * len(needed) > room:
                del needed[place]
        widths = {place: max(map(cell_len, self.columns[place])) for place in needed}
        for _ in range(sum(widths.values()) + 2 * len(widths) - room):
            widths[max(widths, key=lambda place: (widths[place] > needed[place], widths[place]))] -= 1

        def folded(cell: str, place: int) -> list[str]:
            width, lines = max(widths[place], 1), [cell]
            if cell_len(cell) > width:
                lines = [line.plain.rstrip() for line in Text(cell).wrap(console, width, overflow="fold")]
            gaps = ((line, " " * (width - cell_len(line))) for line in lines)
            return [gap + line if self.marks[place] == ">" else line + gap for line, gap in gaps]

        for number, row in enumerate(zip(*(self.columns[place] for place in widths), strict=True)):
            cells = [*map(folded, row, widths)]
            for cell in cells:  # Headings stand at the foot of their row, and other cells at its top.
                blanks = [" " * cell_len(cell[0])] * (max(map(len, cells)) - len(cell))
                cell[:] = cell + blanks if number else blanks + cell
            for line in zip(*cells, strict=True):
                yield from (Segment("  ".join(line), None if number else Style(bold=True)), Segment.line())


def table(headings: Iterable[str], rows: Iterable[Iterable[object]]) -> RenderableType:
    """A table in the house style, for `show`.

    A heading that starts with `>` aligns its column to the right, and one with `?` goes if the terminal is
    too narrow. Start one with `<` if it is a user's text.
    """
    marks, columns = [], []
    for heading, *cells in zip_longest(headings, *rows, fillvalue=""):
        title = str(heading)
        marks.append(title[:1] if title.startswith(("<", ">", "?")) else "")
        columns.append([*map(printable, [title.removeprefix(marks[-1]), *cells])])
    return _FittedTable(marks, columns)


def show(*parts: RenderableType) -> None:
    """Print strings and tables, one below the other. Brackets and colons in them stay text."""
    from rich.console import Console

    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else _PIPE_WIDTH
    console = Console(markup=False, emoji=False, highlight=False, width=width)
    with console.capture() as captured:
        for part in parts:
            console.print("\n".join(map(printable, part.split("\n"))) if isinstance(part, str) else part)
    sys.stdout.write("".join(f"{line.rstrip()}\n" for line in captured.get().splitlines()))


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
