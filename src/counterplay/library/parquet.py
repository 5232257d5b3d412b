"""How the library's tables are written and read back."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from counterplay.files import named

GROUP_GAMES = 256
"""The rows of `replays` that are read at a time, and the most that one flipped bit can spoil."""

DAMAGE = (OSError, KeyError, ValueError, TypeError, pa.ArrowException)
"""What reading raises for a table that is damaged, or is somebody else's."""


def table_bytes(table: pa.Table, **layout: object) -> bytes:
    sink = pa.BufferOutputStream()
    options = {"write_page_checksum": True, "write_statistics": False, "store_schema": False}
    pq.write_table(table, sink, compression="zstd", **options, **layout)
    return bytes(sink.getvalue())


def read_table(path: Path, columns: Sequence[str] | None = None) -> pa.Table:
    with named(path), path.open("rb") as file:  # Given a name, Arrow would take one with a colon for a URL.
        return pq.ParquetFile(file, page_checksum_verification=True).read(columns, use_threads=False)


def opened(path: Path) -> pq.ParquetFile:
    """The file is not held open meanwhile: on Windows that would stop an ingest from replacing it."""
    return pq.ParquetFile(pa.BufferReader(path.read_bytes()), page_checksum_verification=True)


def rows_at(path: Path, rows: Sequence[int]) -> Iterator[pa.Table]:
    """Only the row groups that hold them are read."""
    with named(path), path.open("rb") as source:
        file, start = pq.ParquetFile(source, page_checksum_verification=True), 0
        for group in range(file.num_row_groups):
            stop = start + file.metadata.row_group(group).num_rows
            if wanted := [row - start for row in rows if start <= row < stop]:
                yield file.read_row_group(group, use_threads=False).take(wanted)
            start = stop


def row_groups(path: Path) -> Iterator[pa.Table]:
    with named(path):
        for batch in opened(path).iter_batches(GROUP_GAMES, use_threads=False):
            yield pa.Table.from_batches([batch])
