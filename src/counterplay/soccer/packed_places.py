"""A match's places, packed small enough that a page can hold dozens of matches to play back."""

import base64
import zlib
from typing import NamedTuple

import numpy as np

from counterplay.soccer.logs import frames as log
from counterplay.soccer.match import Match
from counterplay.soccer.situation import SIDES, TEAM_SIZE, Side

STEPS_PER_METRE = 4
ABSENT = -1000
"""In place of an x and a y, in steps. No place is as far out as this."""

_FARTHEST_M = 100.0


class PackedPlaces(NamedTuple):
    """The ball, the scouted team and its opponents, by shirt, turned so that the team attacks towards +x."""

    first_cycle: int
    cycles: int
    data: bytes
    """Deflated, little-endian 16-bit numbers: a row for each x and y, of its change from cycle to cycle."""

    def to_dict(self) -> dict[str, object]:
        """As `unpackPlaces` in a page takes it."""
        return {
            "first_cycle": self.first_cycle,
            "cycles": self.cycles,
            "steps_per_metre": STEPS_PER_METRE,
            "absent": ABSENT,
            "packed": base64.b64encode(self.data).decode(),
        }


def pack_places(match: Match, side: Side) -> PackedPlaces:
    frames = match.frames
    first = int(frames.cycle[0])
    cycles = np.arange(first, min(int(frames.cycle.max()), first + log.LIMIT_RECORDS) + 1)
    # While the clock stands still, players walk to their places. The first frame shows why it stopped.
    shown = np.minimum(np.searchsorted(frames.cycle, cycles), len(frames.cycle) - 1)
    own_first = np.roll(np.arange(log.PLAYERS), TEAM_SIZE * SIDES.index(side))
    players = frames.players[:, own_first, log.X : log.Y + 1]
    places = np.concatenate([frames.ball[:, None, :2], players], axis=1).clip(-_FARTHEST_M, _FARTHEST_M)
    steps = np.rint(places * (STEPS_PER_METRE if side == "l" else -STEPS_PER_METRE)).astype("<i2")
    steps[:, 1:][~match.on_the_pitch[:, own_first]] = ABSENT
    changes = np.diff(steps[shown].reshape(len(cycles), -1).T, prepend=np.int16(0))
    return PackedPlaces(first, len(cycles), zlib.compress(changes.astype("<i2").tobytes(), 4))
