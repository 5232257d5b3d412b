"""A table of any length in little memory: each column's distinct cells, and the rows as numbers on disk."""

import zlib
from collections.abc import Iterator, Sequence
from tempfile import SpooledTemporaryFile

import numpy as np
from numpy.typing import NDArray

BLOCK_ROWS = 10_000
"""So many rows are read at a time."""
BATCH_ROWS = 10_000
"""About so many are handed on at a time."""
_MOST_BATCHES = 200
"""In a table that is sorted by something else than its groups, each batch takes a pass over all rows."""

Rows = NDArray[np.int32]
"""By column and row: the line in the file, and then the number of each column's cell."""


class Column:
    def __init__(self, heading: str, place: int) -> None:
        self.heading, self.place = heading, place
        """`place` is its row in `Rows`."""
        self.first_lines: dict[object, int] = {}
        """Each distinct cell, with the line that first has it. A cell's number is its position here."""
        self._numbers: dict[object, int] = {}
        self._checksum = 0

    def numbered(self, cells: Sequence[object], lines: Sequence[int]) -> NDArray[np.int32]:
        """The numbers of some more cells."""
        first_lines = dict(zip(reversed(cells), reversed(lines), strict=True))
        for cell in sorted(first_lines.keys() - self._numbers.keys(), key=first_lines.__getitem__):
            self._numbers[cell], self.first_lines[cell] = len(self._numbers), first_lines[cell]
        numbers = np.fromiter(map(self._numbers.__getitem__, cells), np.int32, len(cells))
        self._checksum = zlib.crc32(numbers.data, self._checksum)
        return numbers

    def repeats(self, other: "Column") -> bool:
        """Whether both have the same cell in every row."""
        return self._checksum == other._checksum and self.first_lines == other.first_lines


class Spool:
    """Use it in a `with` block, which deletes its file."""

    def __init__(self) -> None:
        self.columns: list[Column] = []
        self.delimiter = ""
        self.length = 0
        self._file = SpooledTemporaryFile(1 << 20)  # noqa: SIM115

    def __enter__(self) -> "Spool":
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def start(self, headings: Sequence[str], delimiter: str = "") -> None:
        self.columns = [Column(heading, place) for place, heading in enumerate(headings, 1)]
        self.delimiter = delimiter

    def add(self, lines: Sequence[int], cells: Sequence[Sequence[object]]) -> None:
        """More rows: where each stands in the file, and their cells by column."""
        numbers = [column.numbered(own, lines) for column, own in zip(self.columns, cells, strict=True)]
        self._file.write(np.column_stack([lines, *numbers]).astype(np.int32).tobytes())
        self.length += len(lines)

    def batches(self, column: Column, groups: Sequence[int]) -> Iterator[Rows]:
        """All rows, some groups at a time. `groups` has the group's number for each of a column's cells.

        A group's rows may lie anywhere in the table. Within a batch, rows keep their order.
        """
        group_of = np.array(groups)
        starts = range(0, self.length, BLOCK_ROWS)
        sizes, spans = np.zeros(group_of.max() + 1, np.int64), []
        for start in starts:
            own = group_of[self._block(start)[:, column.place]]
            np.add.at(sizes, own, 1)
            spans.append((own.min(), own.max()))
        batch_of = (sizes.cumsum() - sizes) // max(BATCH_ROWS, self.length // _MOST_BATCHES)
        for batch in np.unique(batch_of):
            blocks = (
                self._block(start)
                for start, (low, high) in zip(starts, spans, strict=True)
                if batch_of[low] <= batch <= batch_of[high]
            )
            yield np.vstack([rows[batch_of[group_of[rows[:, column.place]]] == batch] for rows in blocks]).T

    def _block(self, start: int) -> NDArray[np.int32]:
        width = len(self.columns) + 1
        self._file.seek(4 * width * start)
        return np.frombuffer(self._file.read(4 * width * BLOCK_ROWS), np.int32).reshape(-1, width)
