"""When two replays are the same game, and which of them to keep."""

import os
from functools import cached_property
from hashlib import blake2b
from pathlib import Path

import numpy as np

from counterplay.broodwar.replay.header import Header
from counterplay.broodwar.replay.reader import Replay

_LEAVE = 0x57
_LAG_FRAMES = 48
"""Orders that were still on their way when a player left are missing from his replay."""


def lobby_id(header: Header) -> str:
    """The same for every replay of one game. Other games share it only if their start time was fixed."""
    seats = [(slot.number, slot.name, slot.race) for slot in header.slots]
    return blake2b(ascii((header.seed, header.map, seats)).encode(), digest_size=8).hexdigest()


class Recording:
    """One saver's replay of a game. It ends when he left."""

    def __init__(self, replay: Replay) -> None:
        self.replay = replay

    def is_same_game(self, other: "Recording") -> bool:
        """Whether both show the same orders, for as long as both run. They share a lobby."""
        if other.replay.header.frames < self.replay.header.frames:
            return other.is_same_game(self)
        if not other._story.startswith(self._certain_story):
            return False
        return len(self._certain_story) == other._bytes_before(self.replay.header.frames - _LAG_FRAMES)

    def supersedes(self, stored: "Recording") -> bool:
        """The fuller replay is kept. Of two equal ones the first is, unless its file has since moved."""
        if self._fullness != stored._fullness:
            return self._fullness > stored._fullness
        file = Path(stored.replay.file)
        return self.replay.file != stored.replay.file and not any(map(os.path.isfile, (file, *file.parents)))

    @property
    def _fullness(self) -> tuple[bool, int, int]:
        return self.replay.terrain is not None, self.replay.header.frames, len(self.replay.orders)

    @cached_property
    def _story(self) -> bytes:
        return bytes(self.replay.orders[self.replay.orders["kind"] != _LEAVE].tobytes())

    @cached_property
    def _certain_story(self) -> bytes:
        return self._story[: self._bytes_before(self.replay.header.frames - _LAG_FRAMES)]

    def _bytes_before(self, frame: int) -> int:
        orders = np.frombuffer(self._story, self.replay.orders.dtype)
        return int(np.count_nonzero(orders["frame"] < max(frame, 0))) * orders.itemsize
