"""How the library's tables are written and read back."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from counterplay.errors import InputError


def write(table: pa.Table, path: Path) -> None:
    with path.open("wb") as file:  # Given a name, Arrow would take one with a colon for a URL.
        pq.write_table(
            table,
            file,
            compression="zstd",
            write_page_checksum=True,
            write_statistics=False,
            store_schema=False,
        )


def read(path: Path, columns: Sequence[str] | None = None) -> pa.Table:
    with _faults(path), path.open("rb") as file:
        return pq.ParquetFile(file, page_checksum_verification=True).read(columns, use_threads=False)


def batches(path: Path, rows: int) -> Iterator[pa.Table]:
    """The file is not held open meanwhile: on Windows that would stop an ingest from replacing it."""
    with _faults(path):
        file = pq.ParquetFile(pa.BufferReader(path.read_bytes()), page_checksum_verification=True)
        for batch in file.iter_batches(rows, use_threads=False):
            yield pa.Table.from_batches([batch])


@contextmanager
def _faults(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, pa.ArrowException) as error:
        raise InputError(
            f"{path}: cannot be read ({error}). If it is damaged, delete it and ingest its replays again"
        ) from error
