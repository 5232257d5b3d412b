"""The columns of a user's CSV or Parquet file, as a spreadsheet or a program saved it."""

import csv
import io
import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import accumulate, compress, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any, NamedTuple

import duckdb
import pyarrow
import pyarrow.parquet

from counterplay.errors import InputError
from counterplay.sources.events import LacksColumnsError
from counterplay.sources.spool import BLOCK_ROWS, Spool
from counterplay.text import decoded

ROW_LIMIT = 10_000_000
EXPANDED_LIMIT_BYTES = 1 << 30
"""Of the Parquet columns that are used. A file of a few bytes can hold any number of equal rows."""
DECODED_LIMIT_BYTES = 256 << 20
"""Text in another encoding than UTF-8 is held in memory whole."""

_CHUNK_LETTERS, _LONGEST_LINE = 1 << 17, 1 << 20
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
            header = false, auto_detect = false, null_padding = true, nullstr = chr(0), parallel = false,
            buffer_size = 4194304)
    )
    SELECT height, if(c1 <> '', width, NULL) AS filled_width, if({is_split}, width, 0) AS split_width,
        height > 1 AND regexp_matches(whole, $row_in_a_cell) AS has_open_quote,
        {has_extra_cell} AS has_extra_cell,
        trim(whole, ' ' || chr(9) || $delimiter) <> '' AND [{cells}][:len($header)] <> $header AS is_data,
        {wanted}
    FROM rows
"""
"""Every cell as text, and NULL only where the row has ended. A row's height is its number of lines."""

Meaning = Callable[[str], str | None]
"""Given a heading: the name of the wanted column that it stands for, if any."""


def read_table(source: IO[bytes], file: str, meaning: Meaning, required: Sequence[str], into: Spool) -> None:
    """Put the columns whose headings have a meaning into a spool. `file` is what warnings call the source."""
    is_parquet = source.read(4) == b"PAR1"
    source.seek(0)
    if is_parquet:
        return _parquet(source, meaning, required, into)
    with TemporaryDirectory() as folder:
        copy, utf_8 = Path(folder, "log.csv"), io.TextIOWrapper(source, "utf-8-sig")
        try:
            layout = _copy_rows(utf_8, copy, meaning, required)
        except UnicodeDecodeError:
            if source.seek(0, io.SEEK_END) > DECODED_LIMIT_BYTES:
                raise InputError(
                    f"is past {DECODED_LIMIT_BYTES >> 20} MiB, so it must be saved as UTF-8"
                ) from None
            source.seek(0)
            layout = _copy_rows(io.StringIO(decoded(source.read(), file)), copy, meaning, required)
        return _csv(copy, layout, meaning, into)


class _Layout(NamedTuple):
    header: list[str]
    delimiter: str
    header_line: int
    last_line: int


def _copy_rows(text: IO[str], copy: Path, meaning: Meaning, required: Sequence[str]) -> _Layout:
    """Write what follows the header as UTF-8, which DuckDB needs."""
    header, delimiter, header_line = _header(text.read(_CHUNK_LETTERS), meaning, required)
    text.seek(0)
    lines = len([text.readline() for _ in range(header_line)])
    with copy.open("wb") as out:
        while chunk := text.read(_CHUNK_LETTERS):
            chunk += (rest := text.readline(_LONGEST_LINE))
            if len(rest) == _LONGEST_LINE:
                raise InputError(f"has a line past the limit of {_LONGEST_LINE:,} letters")
            # DuckDB skips empty lines, and gives no line numbers. With a space in each, all can be counted.
            chunk = re.sub(r"(?m)^$", " ", chunk.removesuffix("\n")) + "\n"
            lines += chunk.count("\n")
            _refuse_rows(lines - header_line)
            out.write(chunk.encode())
    return _Layout(header, delimiter, header_line, lines)


def _csv(copy: Path, layout: _Layout, meaning: Meaning, into: Spool) -> None:
    header, delimiter, header_line, last_line = layout
    places = [place for place, heading in enumerate(header) if meaning(heading)]
    into.start([header[place] for place in places], delimiter)
    start = next_line = header_line + 1
    narrowest, first_split_lines = math.inf, dict[int, int]()
    for heights, widths, split_widths, open_quotes, extra_cells, is_data, *cells in _blocks(
        copy, layout, places, meaning
    ):
        *lines, next_line = accumulate(heights, initial=next_line)
        for are_faulty, fault in (open_quotes, _OPEN_QUOTE), (extra_cells, _EXTRA_CELL):
            if True in are_faulty:
                raise _faulty(lines[are_faulty.index(True)], fault)
        narrowest, start = min([narrowest, *filter(None, widths)]), lines[-1]
        for width in set(split_widths):
            first_split_lines.setdefault(width, lines[split_widths.index(width)])
        kept = [each is not False for each in is_data]
        into.add([*compress(lines, kept)], [[*compress(own, kept)] for own in cells])
    # What a split number pushed past the header may be an empty cell. Then its row is wider than others.
    if wide := [line for width, line in first_split_lines.items() if width > max(len(header), narrowest)]:
        raise _faulty(min(wide), _EXTRA_CELL)
    if next_line <= last_line:  # DuckDB drops all that follows an open quote, without a word.
        raise _faulty(start, _OPEN_QUOTE)


def _blocks(copy: Path, layout: _Layout, places: Sequence[int], meaning: Meaning) -> Iterator[Iterator[Any]]:
    """The columns of `_ROWS`, some rows at a time."""
    header, delimiter = layout.header, layout.delimiter
    cells = [f"c{place}" for place in range(len(header) + _SPARE_COLUMNS)]
    # An unquoted `1,200` is two cells, and shifts the rest: past the header, or under no heading.
    extra, shifting = [f"trim(concat({', '.join(cells[len(header) :])})) <> ''"], ["false"]
    for place in places:
        if delimiter == "," and meaning(header[place]) in ("time", "end"):
            signs = shifting if "".join(header[place + 1 : place + 2]).strip() else extra
            signs.append(f"regexp_full_match(c{place} || ',' || c{place + 1}, ' *\\d{{1,3}},\\d+')")
    query = _ROWS.format(
        cells=", ".join(cells),
        wanted=", ".join(cells[place] for place in places),
        has_extra_cell=" OR ".join(extra),
        is_split=" OR ".join(shifting),
    )
    mark = re.escape(delimiter)
    values = {
        "file": str(copy),
        "columns": dict.fromkeys(cells, "VARCHAR"),
        "delimiter": delimiter,
        "header": header,
        # Two stray quotes make one cell of all that lies between them.
        "row_in_a_cell": rf"\n([^\n{mark}]*{mark}){{{min(max(places), 500)}}}",
    }
    with _database().cursor() as connection:
        try:
            connection.execute(query, values)
            while rows := connection.fetchmany(BLOCK_ROWS):
                yield zip(*rows, strict=True)
        except duckdb.Error as error:
            raise _unreadable(str(error), layout.header_line) from error


@cache
def _database() -> Any:
    """Opening one takes longer than reading a game's log, and a folder may have thousands."""
    return duckdb.connect(config={"threads": 1})


def _header(start: str, meaning: Meaning, required: Sequence[str]) -> tuple[list[str], str, int]:
    """The headings, the delimiter and the line of the first row that names the columns, below any title."""
    nearest = set[str | None]()
    for delimiter in ",;\t|":
        for number, line in enumerate(islice(io.StringIO(start), _LINES_BEFORE_THE_HEADER), 1):
            header = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])[:_MOST_COLUMNS]
            found = {*map(meaning, header)}.intersection(required)
            if len(found) == len(required):
                return header, delimiter, number
            nearest = max(nearest, found, key=len)
    raise _lacking(nearest, required)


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


def _parquet(source: IO[bytes], meaning: Meaning, required: Sequence[str], into: Spool) -> None:
    try:
        file = pyarrow.parquet.ParquetFile(source, buffer_size=1 << 16, pre_buffer=False)
        headings = [
            each.name for each in file.schema_arrow if not each.type.num_fields and meaning(each.name)
        ]
        if not (found := {*map(meaning, headings)}).issuperset(required):
            raise _lacking(found, required)
        _refuse_rows(file.metadata.num_rows)
        into.start(headings)
        size = 0
        for batch in file.iter_batches(1024, columns=headings, use_threads=False):
            size += batch.nbytes
            _refuse_rows(into.length + len(batch))
            if size > EXPANDED_LIMIT_BYTES:
                raise InputError(f"expands past the limit of {EXPANDED_LIMIT_BYTES >> 20:,} MiB")
            batch.validate(full=True)
            lines = range(into.length + 1, into.length + len(batch) + 1)
            into.add(lines, [batch[heading].to_pylist() for heading in headings])
    except (pyarrow.ArrowException, OSError, ValueError, OverflowError, KeyError) as error:
        raise InputError(f"is not a readable Parquet file ({error})") from error


def _refuse_rows(count: int) -> None:
    if count > ROW_LIMIT:
        raise InputError(f"has more than the limit of {ROW_LIMIT:,} rows")


def _lacking(found: Iterable[str | None], required: Sequence[str]) -> InputError:
    missing = [name for name in required if name not in found]
    return LacksColumnsError(
        f"lacks the column{'s' * (len(missing) > 1)} {', '.join(missing)}: it needs {', '.join(required)}"
    )
