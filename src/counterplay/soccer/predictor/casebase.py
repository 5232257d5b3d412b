"""The past cases, and their file: a header, and then the action cases and the pass cases, oldest first."""

import struct
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from filelock import FileLock

from counterplay.errors import InputError, UsageError
from counterplay.files import InputFile, StrPath, named, writing
from counterplay.outputs import CASE_BASE, check_output, write_output
from counterplay.soccer.geometry import Floats
from counterplay.soccer.match import Match
from counterplay.soccer.passing import scene
from counterplay.soccer.passing.cases import MOST_PASS_CASES, PassCases
from counterplay.soccer.physics.forward import UNKNOWN
from counterplay.soccer.rows import ACTION, WIDTH, check_row, from_row, to_row
from counterplay.soccer.situation import Case, Side

MAGIC = b"CPCASES\0"
FORMAT_VERSION = 2
HEADER = struct.Struct("<8sIIII")
"""The magic, the format version, the numbers in a row, the rows, and the capacity (0 for no bound)."""
PASS_HEADER = struct.Struct("<II")
"""From format 2 on, after those rows: the numbers in a pass case, and the pass cases."""

DEFAULT_CAPACITY = 10_000
MOST_CASES = 500_000


class StoredCases(NamedTuple):
    """What a file holds. Rows are oldest first."""

    actions: Floats
    capacity: int | None
    passes: Floats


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

    @cached_property
    def passes(self) -> PassCases:
        """The cases of the receiver and the path. They have the same capacity, up to `MOST_PASS_CASES`."""
        return PassCases(self.capacity)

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

    def add_match(self, match: Match, side: Side) -> None:
        """Store both kinds of case of one side in a log, for a case base that is only to be saved."""
        for case in match.cases(side):
            self.add(to_row(*case))
        self.passes.add_match(match, side)

    def rows_in(self, slots: list[int]) -> list[Floats]:
        return [self._rows[slot] for slot in slots]

    def rows(self) -> list[Floats]:
        """Oldest first."""
        rows, oldest = self._rows.copy(), self.oldest  # Another thread may be adding to them.
        return rows[oldest:] + rows[:oldest]

    def note_stored(self, rows: Iterable[Floats]) -> None:
        """Remember the rows last loaded or saved. If they are replaced here, `add_to` drops them too."""
        self._stored = set(map(_fingerprint, rows))

    def has_stored(self, cases: Iterable[Case]) -> bool:
        """Whether any of `cases` is among those last loaded or saved."""
        return any(_fingerprint(to_row(*case)) in self._stored for case in cases)

    def save(self, path: StrPath) -> None:
        """Make `path` a case base of these cases alone."""
        _write(path, self.rows(), self.capacity, [*self.passes.rows()])

    def add_to(self, path: StrPath) -> int:
        """Save, and keep whatever other cases the file holds. Gives its new size; 0 if nothing was saved.

        The file's capacity grows to hold them all. Several processes may add to one file at once.
        """
        rows, passes, capacity, file = self.rows(), [*self.passes.rows()], self.capacity, Path(path)
        if not (rows or passes):
            return 0
        if file.exists() and not file.is_file():  # Such as /dev/null.
            self.save(path)
            return len(rows)
        with writing(path), _locked(file.resolve()):
            held, held_capacity, held_passes = read_case_base(path) if _has_content(file) else ((), None, ())
            known = self._stored | set(map(_fingerprint, rows + passes))
            others = [row for row in held if _fingerprint(row) not in known]
            other_passes = [row for row in held_passes if _fingerprint(row) not in known]
            merged, merged_passes = (others + rows)[-MOST_CASES:], (other_passes + passes)[-MOST_PASS_CASES:]
            if others or other_passes:
                most = max(len(merged), len(merged_passes))
                capacity = capacity and held_capacity and max(capacity, held_capacity, most)
            _write(path, merged, capacity, merged_passes)
        self.note_stored(rows + passes)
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


def _write(path: StrPath, rows: Sequence[Floats], capacity: int | None, passes: Sequence[Floats]) -> None:
    parts = (
        HEADER.pack(MAGIC, FORMAT_VERSION, WIDTH, len(rows), capacity or 0),
        np.array(rows, "<f8").tobytes(),
        PASS_HEADER.pack(scene.SCENE_WIDTH, len(passes)),
        np.array(passes, "<f8").tobytes(),
    )
    write_output(path, CASE_BASE, b"".join(parts))


def read_case_base(path: StrPath) -> StoredCases:
    """A saved case base of any format so far."""
    most = HEADER.size + 8 * WIDTH * MOST_CASES + PASS_HEADER.size + 8 * scene.SCENE_WIDTH * MOST_PASS_CASES
    data = InputFile(Path(path)).read(most)
    with named(path):
        if len(data) < HEADER.size or not data.startswith(MAGIC):
            raise InputError("is not a case base: `soccer predict --save` and `soccer watch` write them")
        _, version, width, count, capacity = HEADER.unpack_from(data)
        if version > FORMAT_VERSION:
            raise InputError(
                f"is a case base of format {version}, newer than format {FORMAT_VERSION}: update counterplay"
            )
        passes_at, pass_width, pass_count = HEADER.size + 8 * width * count, scene.SCENE_WIDTH, 0
        if version > 1:
            with suppress(struct.error, OverflowError):
                pass_width, pass_count = PASS_HEADER.unpack_from(data, passes_at)
            passes_at += PASS_HEADER.size
        fits = (width, pass_width) == (WIDTH, scene.SCENE_WIDTH) and capacity <= MOST_CASES
        if not fits or len(data) != passes_at + 8 * pass_width * pass_count:
            raise InputError(f"is a damaged case base: its header does not fit its {len(data):,} bytes")
        rows = _rows_at(data, HEADER.size, count, width)
        passes = _rows_at(data, passes_at, pass_count, pass_width)
        for row in rows:
            check_row(row)
        if np.any(rows[:, ACTION] == UNKNOWN.kind):
            raise InputError("is a damaged case base: a case has no action")
        if not np.all((passes >= scene.LOWEST) & (passes <= scene.HIGHEST)):
            raise InputError("is a damaged case base: a pass case has a number that no match could hold")
    return StoredCases(rows, capacity or None, passes)


def _rows_at(data: bytes, offset: int, count: int, width: int) -> Floats:
    return np.frombuffer(data, "<f8", count * width, offset).astype(np.float64).reshape(count, width)
