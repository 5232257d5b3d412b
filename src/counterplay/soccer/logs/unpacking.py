"""A log's bytes, whether or not they are gzipped, and whether or not the file is whole."""

import codecs
import zlib
from pathlib import Path

from counterplay.errors import InputError
from counterplay.files import InputFile, StrPath, named

Log = bytes | bytearray

LIMIT_BYTES = 1 << 30
"""The most that a log may hold once it is decompressed: about 300,000 frames of text."""

_GZIP_MAGIC = b"\x1f\x8b"
_CHUNK_BYTES = 1 << 16


def unpack(path: StrPath | InputFile, enough_bytes: int | None = None) -> tuple[Log, bool]:
    """The log, or at least `enough_bytes` of its start, and whether its gzip stream ended early."""
    stored = (path if isinstance(path, InputFile) else InputFile(Path(path))).read(LIMIT_BYTES)
    with named(path):
        data, broken = _gunzip(stored, enough_bytes) if stored.startswith(_GZIP_MAGIC) else (stored, False)
        if data.startswith(codecs.BOM_UTF8):
            data = data.removeprefix(codecs.BOM_UTF8)
        if not data or data.isspace():
            raise InputError("is a gzip file that breaks off before any data" if broken else "is empty")
    return data, broken


def quoted_start(data: Log) -> str:
    """The end of a message about a foreign file: its first words, if it is text."""
    start = data[:20].partition(b"\n")[0].decode(errors="replace").strip()
    return f": it starts with {start!r}" if start.isascii() and start.isprintable() else ""


def _gunzip(packed: bytes, enough_bytes: int | None) -> tuple[bytearray, bool]:
    data, stream = bytearray(), zlib.decompressobj(wbits=31)
    # In chunks, so that a bomb is stopped at the limit, and a killed server's log keeps what it has.
    for start in range(0, len(packed), _CHUNK_BYTES):
        if enough_bytes is not None and len(data) >= enough_bytes:
            break
        chunk = packed[start : start + _CHUNK_BYTES]
        while chunk := chunk.lstrip(b"\0") if stream.eof else chunk:
            if stream.eof:
                stream = zlib.decompressobj(wbits=31)
            try:
                data += stream.decompress(chunk)
            except zlib.error as error:
                raise InputError(f"is a damaged gzip file ({error})") from error
            if len(data) > LIMIT_BYTES:
                raise InputError(f"decompresses to more than the limit of {LIMIT_BYTES >> 20:,} MiB")
            chunk = stream.unused_data
    return data, not stream.eof
