"""A log's bytes, a block at a time, whether or not they are gzipped, and whether or not the file is whole."""

import codecs
import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

from counterplay.errors import InputError
from counterplay.files import InputFile, StrPath, named

LIMIT_BYTES = 1 << 30
"""The most that a log may hold once it is decompressed: about 300,000 frames of text."""
LIMIT_LINE_BYTES = 1 << 20

_GZIP_MAGIC = b"\x1f\x8b"
_BLOCK_BYTES, _TAIL_BYTES = 1 << 18, 1 << 10


class Log:
    """An open log. It can be read through once."""

    def __init__(self, file: io.BufferedIOBase, only_start: bool) -> None:
        self.is_broken = False
        """Whether its gzip stream has ended early."""
        self.tail = b""
        """The end of what has been read so far."""
        self._file, self._size_bytes, self._only_start = file, 0, only_start
        self.start = self._next_block().removeprefix(codecs.BOM_UTF8)
        """The first block, which has the settings and the teams."""
        if not self.start.strip():
            raise InputError(
                "is a gzip file that breaks off before any data" if self.is_broken else "is empty"
            )

    def blocks(self) -> Iterator[bytes]:
        return chain([self.start], () if self._only_start else iter(self._next_block, b""))

    def line_blocks(self) -> Iterator[tuple[int, bytes]]:
        """Blocks of whole lines, each after the byte at which it starts. The last may end inside a line."""
        at, rest = 0, b""
        for block in self.blocks():
            block = rest + block
            end = block.rfind(b"\n") + 1 or block.rfind(b"\r") + 1
            if end:
                yield at, block[:end]
            at, rest = at + end, block[end:]
            if len(rest) > LIMIT_LINE_BYTES:
                raise InputError(f"has a line at byte {at:,} past the limit of {LIMIT_LINE_BYTES >> 20} MiB")
        if rest:
            yield at, rest

    def quoted_start(self) -> str:
        """The end of a message about a foreign file: its first words, if it is text."""
        start = self.start[:20].partition(b"\n")[0].decode(errors="replace").strip()
        return f": it starts with {start!r}" if start.isascii() and start.isprintable() else ""

    def _next_block(self) -> bytes:
        block = bytearray()
        try:
            # `read` would drop what it has, when a killed server's gzip stream ends early.
            while len(block) < _BLOCK_BYTES and (part := self._file.read1(_BLOCK_BYTES)):
                block += part
        except EOFError:
            self.is_broken = True
        except (zlib.error, gzip.BadGzipFile) as error:
            raise InputError(f"is a damaged gzip file ({error})") from error
        self.tail = (self.tail + block[-_TAIL_BYTES:])[-_TAIL_BYTES:]
        self._size_bytes += len(block)
        if self._size_bytes > LIMIT_BYTES:
            raise InputError(f"decompresses to more than the limit of {LIMIT_BYTES >> 20:,} MiB")
        return bytes(block)


@contextmanager
def opened_log(path: StrPath | InputFile, *, only_start: bool = False) -> Iterator[Log]:
    """Whatever goes wrong inside the block is an `InputError` that starts with the file's name."""
    file = path if isinstance(path, InputFile) else InputFile(Path(path))
    member = None if file.member is None else io.BytesIO(file.read(LIMIT_BYTES))
    with named(path), file.path.open("rb") if member is None else io.BufferedReader(member) as stored:
        if member is None and file.path.stat().st_size > LIMIT_BYTES:
            raise InputError(f"is past the limit of {LIMIT_BYTES >> 20:,} MiB")
        try:
            yield Log(
                gzip.GzipFile(fileobj=stored) if stored.peek().startswith(_GZIP_MAGIC) else stored, only_start
            )
        except MemoryError as error:
            raise InputError("does not fit in memory") from error
