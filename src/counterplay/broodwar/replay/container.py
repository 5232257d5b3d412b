"""The outer layer of a `.rep` file: a row of checksummed blocks, each cut into compressed chunks."""

import math
import struct
import zlib
from dataclasses import dataclass
from typing import Literal

from counterplay.errors import InputError

Generation = Literal["legacy", "1.18", "1.21"]

CHUNK_BYTES = 8192
SECTION_LIMIT_BYTES = 32 << 20
"""The most that the commands, or the map, may expand to. An hour of eight players is about 4 MiB."""

_FOREIGN = {
    b"version https://": "is a Git LFS pointer, not the replay itself: run `git lfs pull`",
    b"mpq\x1b": "is a StarCraft II replay, not a Brood War one",
    b"mpq\x1a": "is a map or another MPQ archive, not a replay",
    b"<": "is a web page, not a replay: the download probably failed",
    b"pk\x03\x04": "is a zip, not a replay: give it a name that ends in .zip",
    b"rar!": "is a RAR archive, not a replay: unpack it first",
}


def checksum(plain: bytes) -> int:
    return zlib.crc32(plain) ^ 0xFFFFFFFF


def generation_of(data: bytes) -> Generation:
    """Which family of patches wrote a file; an error that says what it is instead, if none did."""
    if data[12:16] == b"seRS":
        return "1.21"
    if data[12:16] == b"reRS":
        return "1.18" if data[28:29] == b"\x78" else "legacy"
    if not data:
        raise InputError("is empty")
    start = data[:256].lstrip(b"\xef\xbb\xbf \t\r\n").lower()
    causes = (cause for magic, cause in _FOREIGN.items() if start.startswith(magic))
    raise InputError(next(causes, "is not a Brood War replay"))


@dataclass(slots=True)
class Block:
    """One block, still compressed. Its chunks expand one by one, so a reader can skip most of a map."""

    what: str
    size: int
    checksum: int
    chunks: list[bytes]
    generation: Generation

    def expand(self) -> bytes:
        """The whole block, held against its checksum."""
        plain = self.slice(0, self.size)
        if checksum(plain) != self.checksum:
            raise InputError(f"is damaged: the checksum of its {self.what} is wrong")
        return plain

    def slice(self, start: int, stop: int) -> bytes:
        """Part of the block, unchecked."""
        first, skipped = divmod(start, CHUNK_BYTES)
        last = -(-min(stop, self.size) // CHUNK_BYTES)
        return b"".join(map(self._chunk, range(first, last)))[skipped : skipped + stop - start]

    def _chunk(self, index: int) -> bytes:
        chunk = self.chunks[index]
        size = min(CHUNK_BYTES, self.size - index * CHUNK_BYTES)
        # Its length alone tells a plain chunk, and so also one that was expanded before.
        if len(chunk) == size:
            return chunk
        plain = _explode(chunk, size) if self.generation == "legacy" else _inflate(chunk, size)
        if plain is None:
            raise InputError(f"is damaged: part {index + 1} of its {self.what} does not decompress")
        self.chunks[index] = plain
        return plain


class Container:
    """Hands out a file's blocks in the order in which it holds them."""

    def __init__(self, data: bytes) -> None:
        self.generation = generation_of(data)
        self._data = data
        self.offset = 20 if self.generation == "1.21" else 16
        """Where the next block begins."""

    def block(self, what: str, size: int) -> Block:
        """The next block, whose plain size the format fixes."""
        if size == 0:
            return Block(what, 0, checksum(b""), [], self.generation)
        expected, count = struct.unpack_from("<II", self._data, self._advance(8, what))
        if count != -(-size // CHUNK_BYTES):
            raise InputError(f"is damaged: its {what} should take {size:,} bytes, not {count:,} chunks")
        chunks, data, at = [], self._data, self.offset
        for _ in range(count):
            start = at + 4
            at = start + int.from_bytes(data[at:start], "little")
            chunks.append(data[start:at])
        self._advance(at - self.offset, what)
        return Block(what, size, expected, chunks, self.generation)

    def section(self, what: str) -> Block:
        """The next block, whose plain size stands in a block before it."""
        size = int.from_bytes(self.block(what, 4).expand(), "little")
        if size > SECTION_LIMIT_BYTES:
            limit = SECTION_LIMIT_BYTES >> 20
            raise InputError(
                f"declares {math.ceil(size / 2**20):,} MiB of {what}, past the limit of {limit} MiB"
            )
        return self.block(what, size)

    def _advance(self, count: int, what: str) -> int:
        start, self.offset = self.offset, self.offset + count
        if self.offset > len(self._data):
            raise InputError(f"is cut short: it ends in its {what}, after {len(self._data):,} bytes")
        return start


def _explode(chunk: bytes, size: int) -> bytes | None:
    import counterplay.broodwar.replay.pkware as pkware  # Late, as it brings Numba.

    return pkware.explode(chunk, size)


def _inflate(chunk: bytes, size: int) -> bytes | None:
    try:
        plain = zlib.decompressobj().decompress(chunk, size)
    except zlib.error:
        return None
    return plain if len(plain) == size else None
