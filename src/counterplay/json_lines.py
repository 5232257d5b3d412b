"""JSON Lines from another program, which may send anything. No line can fill the memory."""

from codecs import BOM_UTF8
from collections.abc import Iterator
from typing import BinaryIO

import msgspec

from counterplay.errors import InputError


def numbered_lines(file: BinaryIO, limit_bytes: int) -> Iterator[tuple[int, bytes]]:
    """The lines that are not blank. Of one past the limit, only enough is kept for `parse_line` to refuse."""
    for number, line in enumerate(iter(lambda: file.readline(limit_bytes + 1), b""), 1):
        rest = line
        while len(rest) > limit_bytes and not rest.endswith(b"\n"):
            rest = file.readline(limit_bytes + 1)
        if len(line) > limit_bytes or not line.isspace():
            yield number, line


def parse_line(line: bytes, limit_bytes: int, what: str) -> object:
    """The JSON value in a line, or an `InputError` about `what`, such as "the request"."""
    if len(line) > limit_bytes:
        limit = f"{limit_bytes >> 20} MiB" if limit_bytes >> 20 else f"{limit_bytes >> 10} KiB"
        raise InputError(f"{what} is longer than the limit of {limit}")
    try:
        return msgspec.json.decode(line.removeprefix(BOM_UTF8))
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"{what} is not JSON ({str(error).removeprefix('JSON is malformed: ')})") from error
