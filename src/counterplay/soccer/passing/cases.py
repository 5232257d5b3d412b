"""The pass cases of one team, as they come: a ring of scenes, and what `spells.follow` keeps beside it."""

import numpy as np

from counterplay.soccer.geometry import Floats
from counterplay.soccer.match import Match
from counterplay.soccer.passing import spells
from counterplay.soccer.passing.scene import NOBODY, OUTCOME, SCENE_WIDTH, scenes_of
from counterplay.soccer.situation import Side

MOST_PASS_CASES = 20_000
"""About 25 matches. Each is learned again when a case base is loaded, so more would only slow that down."""
SPARE_SLOTS = 2 * spells.MOST_OPEN_CASES


class PassCases:
    """Once there are `capacity` of them, each new one replaces the oldest."""

    def __init__(self, capacity: int | None = None) -> None:
        self.capacity = min(capacity or MOST_PASS_CASES, MOST_PASS_CASES)
        self.counts = np.zeros(spells.COUNTS, np.int32)
        self.counts[spells.SLOTS] = self.capacity + SPARE_SLOTS
        self.ring = np.zeros((self.capacity + SPARE_SLOTS) * SCENE_WIDTH)
        self._history = np.zeros(spells.HISTORY_WIDTH)

    def follow(self, scene: Floats) -> bool:
        """Take in the next cycle. True if one of the team has the ball; `scene` then says who."""
        return spells.follow(scene, self._history, self.ring, self.counts)

    def add_match(self, match: Match, side: Side) -> None:
        for scene in scenes_of(match, side):
            self.follow(scene)

    def extend(self, rows: Floats) -> None:
        """Add finished cases, between matches."""
        rows, added = rows[-self.capacity :], self.counts[spells.ADDED]
        self._slots[np.arange(added, added + len(rows)) % len(self._slots)] = rows
        self.counts[[spells.ADDED, spells.SETTLED, spells.TRACED]] = added + len(rows)

    def rows(self) -> Floats:
        """The finished cases, oldest first."""
        finished = self.counts[[spells.SETTLED, spells.TRACED]].min()
        rows: Floats = self._slots[np.arange(max(finished - self.capacity, 0), finished) % len(self._slots)]
        return rows.compress(rows[:, OUTCOME] != NOBODY, axis=0)

    @property
    def _slots(self) -> Floats:
        return self.ring.reshape(-1, SCENE_WIDTH)
