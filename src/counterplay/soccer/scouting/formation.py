"""Where a team's players stand, by who has the ball and by the zone that it is in."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise

import numpy as np
from numpy.typing import NDArray

from counterplay.soccer.geometry import Floats, Place
from counterplay.soccer.logs import frames as log
from counterplay.soccer.match import Match, team_columns
from counterplay.soccer.scouting.moments import MatchMoment
from counterplay.soccer.scouting.zones import ZONES, zone_of
from counterplay.soccer.situation import SIDES, TEAM_SIZE, Side

_SHORTEST_STAY_CYCLES = 5
"""A ball that leaves a zone sooner counts towards the means, but makes no moment to watch."""


@dataclass(frozen=True, slots=True)
class Formation:
    """The team's places over some cycles of `play_on`. Formations add up."""

    sums: Floats
    """By shirt: his cycles on the pitch, and over those the sums of his x, y, x² + y² and goalie flag."""
    ball_sums: Floats
    """The cycles, and over those the sums of the ball's x and y."""
    moments: tuple[MatchMoment, ...]
    """The ball's stays in the zone."""

    def __add__(self, other: "Formation") -> "Formation":
        return Formation(
            self.sums + other.sums, self.ball_sums + other.ball_sums, self.moments + other.moments
        )

    @classmethod
    def total(cls, parts: Sequence["Formation"]) -> "Formation":
        return sum(parts, cls(np.zeros((TEAM_SIZE, 5)), np.zeros(3), ()))

    @property
    def cycles(self) -> int:
        return int(self.ball_sums[0])

    @property
    def ball(self) -> Place | None:
        """Its mean place."""
        cycles, x, y = self.ball_sums.tolist()
        return (x / cycles, y / cycles) if cycles else None

    @property
    def places(self) -> dict[int, Place]:
        """Each player's mean place, by shirt."""
        return {unum: (x, y) for unum, (x, y, _, _) in self._means()}

    @property
    def spreads_m(self) -> dict[int, float]:
        """The root of each player's mean squared distance from his mean place."""
        return {unum: max(square - x * x - y * y, 0.0) ** 0.5 for unum, (x, y, square, _) in self._means()}

    @property
    def outfield_x(self) -> list[float]:
        """The mean x of all but the goalkeeper, from the back."""
        return sorted(x for _, (x, _, _, goalie) in self._means() if goalie < 0.5)

    @property
    def lines(self) -> str | None:
        """Such as "4-3-3": the ten outfield players in the three lines that fit their mean depths best."""
        depths = self.outfield_x
        if len(depths) != TEAM_SIZE - 1:
            return None
        splits = ((depths[:a], depths[a:b], depths[b:]) for a, b in combinations(range(1, len(depths)), 2))
        # Maximising this minimises the players' squared distances from the means of their lines.
        best = max(splits, key=lambda lines: sum(sum(line) ** 2 / len(line) for line in lines))
        return "-".join(str(len(line)) for line in best)

    def to_dict(self) -> dict[str, object]:
        places = {unum: [round(x, 1), round(y, 1)] for unum, (x, y) in self.places.items()}
        return {"cycles": self.cycles, "places": places}

    def _means(self) -> Iterator[tuple[int, list[float]]]:
        return ((n + 1, (row[1:] / row[0]).tolist()) for n, row in enumerate(self.sums) if row[0])


def formations_in(match: Match, side: Side, number: int) -> dict[tuple[bool, int], Formation]:
    """By whether the team had the ball, and by the ball's zone. `number` is the match's in the report."""
    frames, forward = match.frames, 1.0 if side == "l" else -1.0
    team = team_columns(side)
    ball, states = forward * frames.ball[:, :2], match.states[:, team]
    x, y = forward * frames.players[:, team, log.X], forward * frames.players[:, team, log.Y]
    values = np.stack([np.ones_like(x), x, y, x * x + y * y, states & log.GOALIE != 0], axis=2)
    values[~match.on_the_pitch[:, team]] = 0.0

    owner = _last_to_touch(match)
    counted = (np.array(frames.mode) == "play_on") & (owner >= 0)
    group = np.where(counted, (owner == SIDES.index(side)) * len(ZONES) + zone_of(*ball.T), -1)
    stays: list[list[MatchMoment]] = [[] for _ in range(2 * len(ZONES))]
    for start, end in pairwise([0, *(np.flatnonzero(np.diff(group)) + 1).tolist(), len(group)]):
        if group[start] >= 0 and end - start >= _SHORTEST_STAY_CYCLES:
            first, last = int(frames.cycle[start]), int(frames.cycle[end - 1])
            entered, left = ((x, y) for x, y in ball[[start, end - 1]].tolist())
            stays[group[start]].append(
                MatchMoment(number, "formation", None, first, first, last, entered, left)
            )
    formations = {}
    for each, moments in enumerate(stays):
        within = group == each
        ball_sums = np.array([within.sum(), *ball[within].sum(axis=0)])
        formations[each >= len(ZONES), each % len(ZONES)] = Formation(
            values[within].sum(axis=0), ball_sums, tuple(moments)
        )
    return formations


def _last_to_touch(match: Match) -> NDArray[np.int64]:
    """By frame: the index of the side that last kicked the ball alone, or -1 before any has."""
    left, right = np.asarray(match.kicked.reshape(-1, len(SIDES), TEAM_SIZE).any(axis=2)).T
    latest = np.maximum.accumulate(np.where(left != right, np.arange(len(left)), -1))
    return np.where(latest < 0, -1, right[latest])
