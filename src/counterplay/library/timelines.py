"""The `timelines` files: each duellist's game as a forecast reads it, so that history needs no playback."""

import zlib
from collections.abc import Mapping
from typing import NamedTuple

import msgspec

from counterplay.strategy.timeline import Timeline


class Course(NamedTuple):
    """How one player's game went."""

    timeline: Timeline


def packed(courses: Mapping[int, Course]) -> bytes:
    """One game's, by the players' slots."""
    return zlib.compress(msgspec.msgpack.encode(courses), level=1)


def unpacked(game: bytes) -> dict[int, Course]:
    return msgspec.msgpack.decode(zlib.decompress(game), type=dict[int, Course])
