"""The columns of a user's CSV or Parquet file, as a spreadsheet or a program saved it."""

import csv
import io
import sys
from collections.abc import Callable, Sequence
from itertools import islice
from typing import NamedTuple

from counterplay.errors import InputError

FILE_LIMIT_BYTES = 256 << 20
ROW_LIMIT = 10_000_000
EXPANDED_LIMIT_BYTES = 1 << 30
"""Of the Parquet columns that are used. A file of a few bytes can hold any number of equal rows."""

_LINES_BEFORE_THE_HEADER = 30
_MOST_COLUMNS = 16_384  # As in a spreadsheet.

Choose = Callable[[Sequence[str]], dict[str, int]]
"""Given a row of headings: the place of each wanted column that it has."""


class Table(NamedTuple):
    headings: dict[str, str]
    columns: dict[str, Sequence[object]]
    lines: Sequence[int]
    """Where each row stands in the file."""


def read_table(data: bytes, choose: Choose, required: Sequence[str]) -> Table:
    return (_parquet if data.startswith(b"PAR1") else _csv)(data, choose, required)


def text_of(data: bytes) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:  # Asked first, the detector takes some valid UTF-8 for a code page.
        from charset_normalizer import from_bytes

        if match := from_bytes(data, cp_isolation=["utf_16", "cp949", "cp1252"], threshold=1).best():
            return str(match)
        raise InputError("is not text in an encoding that is known here: save it as UTF-8") from None


def count_lines(data: bytes) -> int:
    """Too many are refused."""
    count = max(data.count(b"\n"), data.count(b"\r"))
    _refuse_rows(count)
    return count


def _refuse_rows(count: int) -> None:
    if count > ROW_LIMIT:
        raise InputError(f"has more than the limit of {ROW_LIMIT:,} rows")


def _csv(data: bytes, choose: Choose, required: Sequence[str]) -> Table:
    count_lines(data)
    text = io.StringIO(text_of(data), newline="")
    nearest: dict[str, int] = {}
    try:
        # The header tells both the delimiter and where the table starts, below any title.
        for delimiter in ",;\t|":
            text.seek(0)
            reader = csv.reader(text, delimiter=delimiter, skipinitialspace=True)
            for header in islice(reader, _LINES_BEFORE_THE_HEADER):
                places = choose(header[:_MOST_COLUMNS])
                nearest = max(nearest, places, key=len)
                if places.keys() >= set(required):
                    columns: dict[str, list[object]] = {name: [] for name in places}
                    lines = []
                    for row in reader:
                        if row != header and any(map(str.strip, row)):
                            lines.append(reader.line_num)
                            for name, place in places.items():
                                columns[name].append(sys.intern(row[place]) if place < len(row) else None)
                    return Table({name: header[place] for name, place in places.items()}, {**columns}, lines)
    except csv.Error as error:
        raise InputError(f"is not a readable CSV file ({error})") from error
    raise _lacking(nearest, required)


def _parquet(data: bytes, choose: Choose, required: Sequence[str]) -> Table:
    import pyarrow  # Late, as it is slow to import.
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(pyarrow.BufferReader(data))
        header = [field.name if field.type.num_fields == 0 else "" for field in file.schema_arrow]
        headings = {name: header[place] for name, place in choose(header).items()}
        if not headings.keys() >= set(required):
            raise _lacking(choose(header), required)
        _refuse_rows(file.metadata.num_rows)
        columns: dict[str, list[object]] = {name: [] for name in headings}
        rows = size = 0
        for batch in file.iter_batches(1024, columns=list(headings.values()), use_threads=False):
            rows, size = rows + len(batch), size + batch.nbytes
            _refuse_rows(rows)
            if size > EXPANDED_LIMIT_BYTES:
                raise InputError(f"expands past the limit of {EXPANDED_LIMIT_BYTES >> 20:,} MiB")
            batch.validate(full=True)
            for name, heading in headings.items():
                cells = batch[heading].to_pylist()
                columns[name] += (sys.intern(cell) if isinstance(cell, str) else cell for cell in cells)
    except (pyarrow.ArrowException, OSError, ValueError, OverflowError, KeyError) as error:
        raise InputError(f"is not a readable Parquet file ({error})") from error
    return Table(headings, {**columns}, range(1, rows + 1))


def _lacking(found: dict[str, int], required: Sequence[str]) -> InputError:
    missing = [name for name in required if name not in found]
    return InputError(
        f"lacks the column{'s' * (len(missing) > 1)} {', '.join(missing)}: it needs {', '.join(required)}"
    )
