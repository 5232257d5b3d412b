"""The columns of a user's CSV or Parquet file, as a spreadsheet or a program saved it."""

import csv
import io
import re
import sys
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import duckdb
import pyarrow
import pyarrow.parquet

from counterplay.errors import InputError
from counterplay.sources.events import LacksColumnsError
from counterplay.text import decoded

ROW_LIMIT = 10_000_000
EXPANDED_LIMIT_BYTES = 1 << 30
"""Of the Parquet columns that are used. A file of a few bytes can hold any number of equal rows."""

_LINES_BEFORE_THE_HEADER = 30
_MOST_COLUMNS = 2000
_SPARE_COLUMNS = 8
"""Some programs end each row with empty cells that the header lacks."""

_OPEN_QUOTE, _EXTRA_CELL = "a quote that is not closed", "more cells than the header"
_ROWS = """
    WITH rows AS (
        SELECT *, concat_ws($delimiter, {cells}) AS whole, list_count([{cells}]) AS width,
            len(string_split(whole, chr(10))) AS height
        FROM read_csv($file, columns = $columns, delim = $delimiter, quote = '"', escape = '"',
            header = false, auto_detect = false, null_padding = true, nullstr = chr(0), parallel = false)
    )
    SELECT {wanted}, height,
        trim(whole, ' ' || chr(9) || $delimiter) <> '' AND [{cells}][:len($header)] <> $header AS is_data,
        height > 1 AND regexp_matches(whole, $row_in_a_cell) AS has_open_quote,
        {has_extra_cell} AS has_extra_cell
    FROM rows
"""
"""Every cell as text, and NULL only where the row has ended. A row's height is its number of lines."""

Meaning = Callable[[str], str | None]
"""Given a heading: the name of the wanted column that it stands for, if any."""


class Column(NamedTuple):
    heading: str
    cells: list[object]


class Sheet(NamedTuple):
    columns: list[Column]
    """Those whose headings have a meaning."""
    lines: Sequence[int]
    """Where each row stands in the file."""
    delimiter: str = ""


def read_table(data: bytes, file: str, meaning: Meaning, required: Sequence[str]) -> Sheet:
    if data.startswith(b"PAR1"):
        return _parquet(data, meaning, required)
    _refuse_rows(max(data.count(b"\n"), data.count(b"\r")))
    return _csv(decoded(data, file), meaning, required)


def _csv(text: str, meaning: Meaning, required: Sequence[str]) -> Sheet:
    header, delimiter, header_line = _header(text, meaning, required)
    places = [place for place, heading in enumerate(header) if meaning(heading)]
    times = [place for place in places if delimiter == "," and meaning(header[place]) in ("time", "end")]
    cells = [f"c{place}" for place in range(len(header) + _SPARE_COLUMNS)]
    query = _ROWS.format(
        cells=", ".join(cells),
        wanted=", ".join(cells[place] for place in places),
        has_extra_cell=_has_extra_cell(header, times, cells),
    )
    mark = re.escape(delimiter)
    values = {
        "columns": dict.fromkeys(cells, "VARCHAR"),
        "delimiter": delimiter,
        "header": header,
        # Two stray quotes make one cell of all that lies between them.
        "row_in_a_cell": rf"\n([^\n{mark}]*{mark}){{{min(max(places), 500)}}}",
    }
    # DuckDB skips empty lines, and gives no line numbers. With a space in each, every line can be counted.
    body = re.sub(r"(?m)^$", " ", "".join(text.split("\n", header_line)[header_line:]).rstrip()) + "\n"
    with TemporaryDirectory() as folder, _database().cursor() as connection:
        (copy := Path(folder, "log.csv")).write_bytes(body.encode())
        try:
            rows = connection.sql(query, params=values | {"file": str(copy)}).to_arrow_table()
        except duckdb.Error as error:
            raise _unreadable(str(error), header_line) from error

    heights = rows["height"].to_numpy()
    lines = header_line + 1 + heights.cumsum() - heights
    for column, fault in ("has_open_quote", _OPEN_QUOTE), ("has_extra_cell", _EXTRA_CELL):
        if (is_faulty := rows[column].fill_null(False).to_numpy()).any():
            raise _faulty(lines[is_faulty.argmax()], fault)
    if heights.sum() < body.count("\n"):  # DuckDB drops all that follows an open quote, without a word.
        raise _faulty(lines.max(initial=header_line + 1), _OPEN_QUOTE)
    is_data = rows["is_data"].fill_null(True).to_numpy()
    columns = [Column(header[place], _cells(rows[cells[place]].filter(is_data))) for place in places]
    return Sheet(columns, lines[is_data].tolist(), delimiter)


@cache
def _database() -> Any:
    """Opening one takes longer than reading a game's log, and a folder may have thousands."""
    return duckdb.connect(config={"threads": 1})


def _header(text: str, meaning: Meaning, required: Sequence[str]) -> tuple[list[str], str, int]:
    """The headings, the delimiter and the line of the first row that names the columns, below any title."""
    start, nearest = text[: 1 << 17], set[str | None]()
    for delimiter in ",;\t|":
        for number, line in enumerate(islice(io.StringIO(start), _LINES_BEFORE_THE_HEADER), 1):
            header = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])[:_MOST_COLUMNS]
            found = {*map(meaning, header)}.intersection(required)
            if len(found) == len(required):
                return header, delimiter, number
            nearest = max(nearest, found, key=len)
    raise _lacking(nearest, required)


def _has_extra_cell(header: Sequence[str], times: Iterable[int], cells: Sequence[str]) -> str:
    """In SQL. An unquoted `1,200` is two cells, and shifts the rest: past the header, or under no heading."""
    signs = [f"trim(concat({', '.join(cells[len(header) :])})) <> ''"]
    for place in times:
        is_split = f"regexp_full_match({cells[place]} || ',' || {cells[place + 1]}, ' *\\d{{1,3}},\\d+')"
        if "".join(header[place + 1 : place + 2]).strip():
            # What it pushed past the header may be an empty cell. Then this row is wider than others.
            is_split += f" AND width > greatest({len(header)}, min(width) FILTER (c1 <> '') OVER ())"
        signs.append(is_split)
    return " OR ".join(signs)


def _unreadable(message: str, header_line: int) -> InputError:
    line = re.search(r"CSV Error on Line: (\d+)", message)
    for words, fault in ("unterminated quote", _OPEN_QUOTE), ("Expected Number of Columns", _EXTRA_CELL):
        if line and words in message:
            return _faulty(header_line + int(line[1]), fault)
    return InputError(f"is not a readable CSV file ({message.splitlines()[0]})")


def _faulty(line: int, fault: str) -> InputError:
    return InputError(
        f'line {line}: has {fault}. A cell with a comma or a quote is written "1,200" or "5"" gun"'
    )


def _parquet(data: bytes, meaning: Meaning, required: Sequence[str]) -> Sheet:
    try:
        file = pyarrow.parquet.ParquetFile(pyarrow.BufferReader(data))
        headings = [
            each.name for each in file.schema_arrow if not each.type.num_fields and meaning(each.name)
        ]
        if not (found := {*map(meaning, headings)}).issuperset(required):
            raise _lacking(found, required)
        _refuse_rows(file.metadata.num_rows)
        columns = [Column(heading, []) for heading in headings]
        rows = size = 0
        for batch in file.iter_batches(1024, columns=headings, use_threads=False):
            rows, size = rows + len(batch), size + batch.nbytes
            _refuse_rows(rows)
            if size > EXPANDED_LIMIT_BYTES:
                raise InputError(f"expands past the limit of {EXPANDED_LIMIT_BYTES >> 20:,} MiB")
            batch.validate(full=True)
            for heading, cells in columns:
                cells += _cells(batch[heading])
    except (pyarrow.ArrowException, OSError, ValueError, OverflowError, KeyError) as error:
        raise InputError(f"is not a readable Parquet file ({error})") from error
    return Sheet(columns, range(1, rows + 1))


def _cells(column: Any) -> list[object]:
    """Equal texts share their memory: a log repeats a few names many times."""
    parts = getattr(column, "chunks", [column])
    return [sys.intern(x) if isinstance(x, str) else x for part in parts for x in part.to_pylist()]


def _refuse_rows(count: int) -> None:
    if count > ROW_LIMIT:
        raise InputError(f"has more than the limit of {ROW_LIMIT:,} rows")


def _lacking(found: Iterable[str | None], required: Sequence[str]) -> InputError:
    missing = [name for name in required if name not in found]
    return LacksColumnsError(
        f"lacks the column{'s' * (len(missing) > 1)} {', '.join(missing)}: it needs {', '.join(required)}"
    )
