"""Recorded traffic: a line of `milliseconds<tab>recv|send<tab>message` for each datagram."""

import gzip
import re
import time
import warnings
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from counterplay.errors import CounterplayWarning, InputError
from counterplay.files import StrPath
from counterplay.outputs import FileKind, write_output
from counterplay.soccer.logs.unpacking import opened_log

LIMIT_MESSAGES = 2_000_000
"""A match has about 30,000."""

TRAFFIC = FileKind.starting("recorded traffic", rb"\d+\t(send|recv)\t")
_LINE = re.compile(rb"(?<![^\r\n])[ \t]*+(?:[0-9.]++[ \t]++(recv|send)[ \t]++)?(\([^\r\n]{0,65535})")


class Traffic:
    def __init__(self) -> None:
        self._start = time.monotonic()
        self._lines: list[str] = []

    def add(self, direction: str, message: str) -> None:
        milliseconds = (time.monotonic() - self._start) * 1000
        self._lines.append(f"{milliseconds:.0f}\t{direction}\t{' '.join(message.splitlines())}\n")

    def save(self, path: StrPath) -> None:
        write_log(path, TRAFFIC, "".join(self._lines))


def write_log(path: StrPath, kind: FileKind, text: str) -> None:
    """Gzipped, if the name ends in `.gz`."""
    write_output(path, kind, gzip.compress(text.encode(), 6) if Path(path).suffix == ".gz" else text)


def read_traffic(path: StrPath) -> Iterator[tuple[str, str]]:
    """Each (direction, message), gzipped or not. A line that is only a message counts as received."""
    with opened_log(path) as log:
        lines = chain.from_iterable(_LINE.finditer(block) for _, block in log.line_blocks())
        for count, line in enumerate(lines, 1):
            if count > LIMIT_MESSAGES:
                raise InputError(f"has more than the limit of {LIMIT_MESSAGES:,} messages")
            yield "send" if line[1] == b"send" else "recv", line[2].decode(errors="replace").rstrip("\0\t ")
    if log.is_broken:
        warnings.warn(f"{path}: is cut off; using its whole messages", CounterplayWarning, stacklevel=2)
