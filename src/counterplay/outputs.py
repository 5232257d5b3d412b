"""The one rule for every output: it never replaces an input, nor a file of another kind.

A file's kind is judged by how it begins, and never by its name. An empty file holds nothing to lose.
"""

import csv
import io
import os
import re
import zlib
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from counterplay.errors import InputError, UsageError
from counterplay.files import StrPath, draft_of, expanded, named, write_atomically, writing
from counterplay.text import spreadsheet_text

_HEAD_BYTES = 1 << 16
_GZIP = b"\x1f\x8b"


class FileKind(NamedTuple):
    """What an output is called in a message, and a test of a file's first bytes, unpacked if gzipped."""

    name: str
    recognises: Callable[[bytes], object]

    @classmethod
    def starting(cls, name: str, pattern: bytes) -> "FileKind":
        """The files whose start matches a regular expression, in which a dot matches any byte."""
        return cls(name, lambda head: re.match(pattern, head, re.DOTALL))

    @classmethod
    def table(cls, name: str, columns: Sequence[str]) -> "FileKind":
        """The CSV files that begin with the first three of `columns`, and have no column besides them."""

        def recognises(head: bytes) -> bool:
            found = next(csv.reader(head.decode("utf-8-sig", "replace").splitlines()[:1]), [])
            return found[:3] == list(columns[:3]) and set(found) <= set(columns)

        return cls(name, recognises)


PAGE = FileKind.starting("a page that counterplay wrote", r"<!doctype html>.*· counterplay</title>".encode())
MODEL = FileKind.starting("a model", rb'.{8}\{"__metadata__":\{"counterplay":')
DEFENDER = FileKind.starting("a trained defender", rb'.{8}\{(?=.*"format_version":).*"curve":')
CASE_BASE = FileKind.starting("a case base", rb"CPCASES\0")
EXPORTED_MODEL = FileKind.starting("an exported model", rb"/\*.{0,500}Written by `counterplay export`")
SOCCER_HEADER = FileKind.starting(
    "an exported soccer predictor", rb"/\*.{0,500}Written by `counterplay soccer export`"
)


def check_output(path: StrPath | None, kind: FileKind, inputs: Iterable[StrPath | None] = ()) -> None:
    """Refuse, before the work starts, an output that would destroy something or cannot be written.

    `inputs` is all that the work reads, as the user gave it: files, patterns, zips, folders, a library.
    None stands for an option that was not given, here and as `path`.
    """
    if path is None:
        return
    target = Path(os.path.realpath(path))
    if any(_is_read(target, each) for given in inputs if given is not None for each in expanded(given)):
        raise UsageError(f"{path}: is one of the inputs, and would be lost. Give the output another name")
    _check_kind(Path(path), kind)
    if os.path.isfile(path) or not os.path.exists(path):  # noqa: PTH110, PTH113 (Path's can raise)
        with writing(path):
            trial = next(folder for folder in target.parents if folder.exists()) / draft_of(target).name
            trial.touch()
            trial.unlink()


def write_output(path: StrPath, kind: FileKind, content: str | bytes) -> None:
    """Write a file whole or not at all, unless one of another kind has that name."""
    _check_kind(Path(path), kind)
    write_atomically(path, content)


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    """Rows as CSV, with no text that a spreadsheet would run or a terminal obey. None is an empty cell."""
    text = io.StringIO()
    safe = ([spreadsheet_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    csv.writer(text, lineterminator="\n").writerows(safe)
    return text.getvalue()


def _is_read(target: Path, given: Path) -> bool:
    with suppress(OSError):  # A missing input is for its reader to report.
        if given.is_dir():
            # The other files of a folder show their kind. An empty one may be a library's lock or part.
            return (
                target.stat().st_size == 0 and target.is_file() and any(map(given.samefile, target.parents))
            )
        return target.is_file() and target.samefile(given)
    return False


def _check_kind(path: Path, kind: FileKind) -> None:
    with writing(path):
        if path.is_dir():
            raise InputError(f"{path}: cannot be written (it is a folder)")
        if not path.is_file():
            return
    with named(path), path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    if head.startswith(_GZIP):
        with suppress(zlib.error):
            head = zlib.decompressobj(wbits=31).decompress(head, _HEAD_BYTES) or head
    if head and not kind.recognises(head):
        raise UsageError(
            f"{path}: is not {kind.name}, and would be lost. Give the output another name, or delete the file"
        )
