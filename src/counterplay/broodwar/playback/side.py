"""The way in: a replay and who played in it, and for each of them what the playback finds."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from counterplay.broodwar.playback import limits, roles
from counterplay.broodwar.playback.kinds import kinds
from counterplay.broodwar.playback.match import Entrant, PlayedGame
from counterplay.broodwar.playback.records import NEVER
from counterplay.broodwar.playback.results import Attack, BuildStep, Look, Sighting, Track
from counterplay.broodwar.playback.running import patience
from counterplay.broodwar.playback.steps import steps_of
from counterplay.broodwar.playback.visits import SPOTS_ACROSS
from counterplay.broodwar.replay.reader import Replay
from counterplay.broodwar.replay.terrain import Point

AWAY_PIXELS = 1200
"""A unit that never gets this far from its start has no track."""


def play_back(replay: Replay, entrants: Sequence[Entrant], *, from_start: bool = True) -> tuple["Side", ...]:
    """A side for each entrant. `from_start` is False for a game that was loaded from a save."""
    patience().games -= 1
    match = PlayedGame(replay, tuple(entrants), from_start)
    return tuple(Side(match, index) for index in range(len(entrants)))


@dataclass(frozen=True, eq=False)
class Side:
    """One player's game, played back. Each part is worked out when it is first asked for.

    Later orders correct earlier guesses. For what the orders up to a frame show alone, ask `up_to`.
    """

    _match: PlayedGame = field(repr=False)
    _index: int

    @property
    def until(self) -> int:
        """The last frame that is played back: the end of his game, or 15:00."""
        return self._match.ends[self._index]

    @property
    def natural(self) -> Point | None:
        """The middle of the base that is next to his start."""
        return self._match.naturals[self._index]

    @property
    def bases(self) -> tuple[Point, ...]:
        """The middles of his main, and then of his natural and his other expansions."""
        land = self._match.lands[self._index]
        return (land.home, *dict(land.bases)) if land else ()

    @property
    def has_sight(self) -> bool:
        """False where `saw`, `looks` and `attacks` are empty only because they cannot be known."""
        return self._match.has_sight and self._match.has_tags[self._index]

    @property
    def missing(self) -> tuple[str, ...]:
        """What the playback cannot tell of this game, and why, in sentences."""
        return limits.missing(self._match, self._index)

    def up_to(self, frame: int) -> "Side":
        """The same side, played back from the orders up to a frame and no later ones."""
        return Side(self._match.up_to(frame), self._index)

    def steps_at(self, frame: int) -> tuple[BuildStep, ...]:
        """What stood or was under way at a frame, by the orders up to it alone."""
        return self.up_to(frame).steps

    @cached_property
    def steps(self) -> tuple[BuildStep, ...]:
        """All that he began and did not cancel, in the order in which it began."""
        return tuple(step for step in self._all_steps if step.cancelled is None)

    @cached_property
    def cancelled(self) -> tuple[BuildStep, ...]:
        """What he began and then cancelled, with his gas tricks."""
        return tuple(step for step in self._all_steps if step.cancelled is not None)

    @cached_property
    def saw(self) -> tuple[Sighting, ...]:
        """Each of the opponent's buildings and units that he had in sight, in the order of first seeing."""
        if not self._match.has_sight:
            return ()
        other, keys = 1 - self._index, kinds().keys
        enemy, land = self._match.watched[other], self._match.lands[other]
        units = enemy["units"][1 : enemy["unit_count"] + 1]
        first = np.minimum(units["seen"], units["clicked"])
        rows = np.argsort(first, kind="stable")
        rows = rows[((first < NEVER) & (units["copy"] > 0))[rows]]
        columns = [
            units[name][rows].tolist() for name in ("kind", "copy", "seen_x", "seen_y", "done", "clicked")
        ]
        assert land
        return tuple(
            Sighting(
                frame, keys[kind], copy, (x, y), land.place((x, y), frame), done <= frame, clicked < NEVER
            )
            for frame, kind, copy, x, y, done, clicked in zip(first[rows].tolist(), *columns, strict=True)
        )

    @cached_property
    def looks(self) -> tuple[Look, ...]:
        """His visits to the opponent's main and natural."""
        if not self._match.has_sight:
            return ()
        me, keys = self._match.visited[self._index], kinds().keys
        return tuple(
            Look(
                frame,
                until,
                "natural" if in_natural else "main",
                keys[kind],
                spots.bit_count() / SPOTS_ACROSS**2,
            )
            for frame, until, in_natural, kind, spots in me["looks"][1 : me["look_count"] + 1].tolist()
        )

    @cached_property
    def attacks(self) -> tuple[Attack, ...]:
        """His attacks on the opponent."""
        if not self._match.has_sight:
            return ()
        me = self._match.visited[self._index]
        return tuple(_attack(*row) for row in me["attacks"][1 : me["attack_count"] + 1].tolist())

    @cached_property
    def tracks(self) -> tuple[Track, ...]:
        """The ways of his scouts and fighters, and of buildings that flew."""
        me, known = self._match.played[self._index], kinds()
        legs = me["legs"][: me["leg_count"] + 1][
            ["frame", "x", "y", "arrival", "to_x", "to_y", "next"]
        ].tolist()
        home, tracks = (int(me["x"]), int(me["y"])), []
        for row, (kind, gone) in enumerate(self._match.units(self._index)[["kind", "gone"]].tolist(), 1):
            points = _points(legs, legs[row][-1], min(gone, self.until))
            if any(math.dist(point[1:], home) > AWAY_PIXELS for point in points):
                is_army = known.table["role"][kind] == roles.FIGHTER
                tracks.append(Track(known.keys[kind], "army" if is_army else "scout", points))
        return tuple(tracks)

    @cached_property
    def _all_steps(self) -> list[BuildStep]:
        return steps_of(self._match, self._index)


def _attack(frame: int, until: int, in_natural: bool, x: int, y: int, dropped: bool, counts: Any) -> Attack:
    known = kinds()
    rows = sorted(counts.nonzero()[0].tolist(), key=lambda row: -counts[row])
    fighters = [known.table[row] for row in rows if known.table["role"][row] == roles.FIGHTER]
    kind: Any = "ground"
    if dropped:
        kind = "drop"
    elif not fighters:
        kind = "workers"
    elif fighters[0]["cloaked"] or fighters[0]["flies"]:
        kind = "cloak" if fighters[0]["cloaked"] else "air"
    units = {known.keys[row]: int(counts[row]) for row in rows}
    return Attack(frame, "natural" if in_natural else "main", (x, y), units, kind, until)


def _points(legs: list[tuple[int, ...]], row: int, end: int) -> tuple[tuple[int, int, int], ...]:
    """The corners of the way that begins with a leg, up to a frame."""
    points: list[tuple[int, int, int]] = []
    while row and legs[row][0] <= end:
        frame, x, y, arrival, to_x, to_y, row = legs[row]
        if not points or frame > points[-1][0]:
            points.append((frame, x, y))
        is_cut_short = row and legs[row][0] <= min(arrival, end)
        if not is_cut_short and min(arrival, end) > points[-1][0]:
            share = min((end - frame) / max(arrival - frame, 1), 1)
            points.append((min(arrival, end), round(x + share * (to_x - x)), round(y + share * (to_y - y))))
    return tuple(points)
