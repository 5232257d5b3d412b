"""The past cases, and their file: a header, then a row of little-endian doubles a case, oldest first."""

import struct
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from counterplay.errors import InputError, UsageError
from counterplay.files import InputFile, StrPath, named, write_atomically
from counterplay.soccer.geometry import Floats
from counterplay.soccer.rows import ACTION, UNKNOWN, WIDTH, check_row, from_row
from counterplay.soccer.situation import Case

MAGIC = b"CPCASES\0"
FORMAT_VERSION = 1
HEADER = struct.Struct("<8sIIII")
"""The magic, the format version, the numbers in a row, the rows, and the capacity (0 for no bound)."""

DEFAULT_CAPACITY = 10_000
MOST_CASES = 500_000


class CaseBase:
    """Cases in slots. Once it is full, each new case takes the slot of the oldest."""

    def __init__(self, capacity: int | None = DEFAULT_CAPACITY) -> None:
        if capacity is not None and not 1 <= capacity <= MOST_CASES:
            raise UsageError(f"a case base holds from 1 to {MOST_CASES:,} cases, not {capacity}")
        self.capacity = capacity
        self.oldest = 0
        """The oldest case's slot."""
        self._rows: list[Floats] = []

    def __len__(self) -> int:
        return len(self._rows)

    def __iter__(self) -> Iterator[Case]:
        """Oldest first."""
        return map(from_row, self.rows())

    def add(self, row: Floats) -> int:
        """Store a row, and give its slot."""
        if len(self._rows) < (self.capacity or MOST_CASES):
            self._rows.append(row)
            return len(self._rows) - 1
        slot, self.oldest = self.oldest, (self.oldest + 1) % len(self._rows)
        self._rows[slot] = row
        return slot

    def rows_in(self, slots: list[int]) -> list[Floats]:
        return [self._rows[slot] for slot in slots]

    def rows(self) -> list[Floats]:
        """Oldest first."""
        return self._rows[self.oldest :] + self._rows[: self.oldest]

    def save(self, path: StrPath) -> None:
        header = HEADER.pack(MAGIC, FORMAT_VERSION, WIDTH, len(self), self.capacity or 0)
        write_atomically(path, header + np.array(self.rows(), "<f8").tobytes())


def read_case_base(path: StrPath) -> tuple[Floats, int | None]:
    """A saved case base's rows, oldest first, and its capacity."""
    data = InputFile(Path(path)).read(HEADER.size + 8 * WIDTH * MOST_CASES)
    with named(path):
        if len(data) < HEADER.size or not data.startswith(MAGIC):
            raise InputError("is not a case base: `soccer predict --save` and `soccer watch` write them")
        _, version, width, count, capacity = HEADER.unpack_from(data)
        if version > FORMAT_VERSION:
            raise InputError(
                f"is a case base of format {version}, newer than format {FORMAT_VERSION}: update counterplay"
            )
        if width != WIDTH or len(data) != HEADER.size + 8 * width * count or capacity > MOST_CASES:
            raise InputError(f"is a damaged case base: its header does not fit its {len(data):,} bytes")
        rows = np.frombuffer(data, "<f8", offset=HEADER.size).astype(np.float64).reshape(count, WIDTH)
        for row in rows:
            check_row(row)
        if np.any(rows[:, ACTION] == UNKNOWN.kind):
            raise InputError("is a damaged case base: a case has no action")
    return rows, capacity or None
