"""The past cases, and their file: a header, then a row of little-endian doubles a case, oldest first."""

import struct
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
from filelock import FileLock

from counterplay.errors import InputError, UsageError
from counterplay.files import InputFile, StrPath, named, writing
from counterplay.outputs import CASE_BASE, check_output, write_output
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
        self._stored: set[int] = set()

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
        rows, oldest = self._rows.copy(), self.oldest  # Another thread may be adding to them.
        return rows[oldest:] + rows[:oldest]

    def note_stored(self, rows: Iterable[Floats]) -> None:
        """Remember the rows last loaded or saved. If they are replaced here, `add_to` drops them too."""
        self._stored = set(map(_fingerprint, rows))

    def save(self, path: StrPath) -> None:
        """Make `path` a case base of these cases alone."""
        _write(path, self.rows(), self.capacity)

    def add_to(self, path: StrPath) -> int:
        """Save, and keep whatever other cases the file holds. Gives its new size; 0 if nothing was saved.

        The file's capacity grows to hold them all. Several processes may add to one file at once.
        """
        rows, capacity, file = self.rows(), self.capacity, Path(path)
        if not rows:
            return 0
        if file.exists() and not file.is_file():  # Such as /dev/null.
            self.save(path)
            return len(rows)
        with writing(path), _locked(file.resolve()):
            held, held_capacity = read_case_base(path) if _has_content(file) else ((), None)
            known = self._stored | set(map(_fingerprint, rows))
            others = [row for row in held if _fingerprint(row) not in known]
            merged = (others + rows)[-MOST_CASES:]
            if others:
                capacity = capacity and held_capacity and max(capacity, held_capacity, len(merged))
            _write(path, merged, capacity)
        self.note_stored(rows)
        return len(merged)


def check_case_base_output(path: StrPath | None, inputs: Iterable[StrPath | None] = ()) -> None:
    """Refuse, before the work starts, a file that `CaseBase.add_to` could not add to."""
    check_output(path, CASE_BASE, inputs)
    if path is not None and _has_content(Path(path)):
        read_case_base(path)


@contextmanager
def _locked(file: Path) -> Iterator[None]:
    lock = file.with_name(f".{file.name}.lock")
    with FileLock(lock):
        try:
            yield
        finally:
            with suppress(OSError):  # Whoever waits on it notices, and makes a new one.
                lock.unlink()


def _has_content(file: Path) -> bool:
    return file.is_file() and file.stat().st_size > 0


def _fingerprint(row: Floats) -> int:
    return hash(row.tobytes())


def _write(path: StrPath, rows: Sequence[Floats], capacity: int | None) -> None:
    header = HEADER.pack(MAGIC, FORMAT_VERSION, WIDTH, len(rows), capacity or 0)
    write_output(path, CASE_BASE, header + np.array(rows, "<f8").tobytes())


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
