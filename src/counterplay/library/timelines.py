"""The `timelines` files: each duellist's game as a forecast reads it, so that history needs no playback."""

import zlib
from collections.abc import Mapping
from typing import NamedTuple

import msgspec

from counterplay.strategy.timeline import Timeline


class Course(NamedTuple):
    """How one player's game went."""

    matchup: str
    timeline: Timeline
    labels: dict[str, str | None]


def packed(courses: Mapping[int, Course]) -> bytes:
    """One game's, by the players' slots."""
    return zlib.compress(msgspec.msgpack.encode(courses), level=1)


def unpacked(game: bytes, slot: int) -> Course:
    sides = msgspec.msgpack.decode(zlib.decompress(game), type=dict[int, msgspec.Raw])
    return msgspec.msgpack.decode(sides[slot], type=Course)
