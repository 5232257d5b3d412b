"""When two replays are the same game, and which of them to keep."""

import os
from hashlib import blake2b
from pathlib import Path

from counterplay.broodwar.replay.commands import Kind
from counterplay.broodwar.replay.header import Header
from counterplay.broodwar.replay.reader import Replay

_LAG_FRAMES = 48
"""Orders that were still on their way when a player left are missing from his replay."""


def lobby_id(header: Header) -> str:
    """The same for every replay of one game. Other games share it only if their start time was fixed."""
    seats = [(slot.number, slot.name, slot.race) for slot in header.slots]
    return blake2b(ascii((header.seed, header.map, seats)).encode(), digest_size=8).hexdigest()


def lobby_key(header: Header) -> object:
    """As the id, but blind to text that is not ASCII, which another release may have decoded otherwise."""
    texts = header.map, *(slot.name for slot in header.slots)
    seats = tuple((slot.number, slot.race) for slot in header.slots)
    return header.seed, seats, tuple(text if text.isascii() else None for text in texts)


def is_same_game(one: Replay, other: Replay) -> bool:
    """Whether two replays of one lobby show the same orders, for as long as both run."""
    end = min(one.header.frames, other.header.frames) - _LAG_FRAMES
    return _orders_before(one, end) == _orders_before(other, end)


def supersedes(new: Replay, old: Replay, *, new_is_whole: bool, old_is_whole: bool) -> bool:
    """The fuller replay is kept. Of two equal ones the first is, unless its file has since moved."""
    fullness = _fullness(new, new_is_whole), _fullness(old, old_is_whole)
    if fullness[0] != fullness[1]:
        return fullness[0] > fullness[1]
    file = Path(old.file)
    return new.file != old.file and not any(map(os.path.isfile, (file, *file.parents)))


def _orders_before(replay: Replay, frame: int) -> bytes:
    orders = replay.orders
    return bytes(orders[(orders["kind"] != Kind.LEAVE.value) & (orders["frame"] < max(frame, 0))].tobytes())


def _fullness(replay: Replay, is_whole: bool) -> tuple[bool, int, bool, int]:
    return replay.terrain is not None, len(replay.orders), is_whole, replay.header.frames
