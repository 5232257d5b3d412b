"""What the pass predictor answers."""

from typing import NamedTuple

import numpy as np

from counterplay.soccer.geometry import Floats, Place
from counterplay.soccer.parameters import PlayerType
from counterplay.soccer.passing import meeting, paths
from counterplay.soccer.passing.plays import PlayKind, kind_of
from counterplay.soccer.passing.scene import NOBODY, OUT_OF_SIGHT, SHOT
from counterplay.soccer.situation import TEAM_SIZE, Player

_TYPE_0 = PlayerType()


class LikelyPath(NamedTuple):
    """One thing that the holder may do, and where the ball then goes."""

    play: PlayKind
    receiver: int | None
    """His shirt number. None if it is no pass, or one to a player out of sight."""
    probability: float
    path: list[Place]

    def to_dict(self) -> dict[str, object]:
        return self._asdict() | {"probability": round(self.probability, 4), "path": _rounded(self.path)}


class Meeting(NamedTuple):
    """Where a player should run."""

    spot: Place
    cycles: int
    """In how many the ball is expected there."""
    chance: float
    """That he gets to the ball within 10 cycles, on this path or another, if he starts now."""

    def to_dict(self) -> dict[str, object]:
        return {"spot": _rounded([self.spot])[0], "cycles": self.cycles, "chance": round(self.chance, 4)}


class PassForecast:
    """What the ball holder does with this spell at the ball, and where the ball is in the next 10 cycles."""

    __slots__ = ("_numbers", "set_play", "unum")

    def __init__(self, numbers: Floats, unum: int, set_play: str | None) -> None:
        self._numbers = numbers
        self.unum = unum
        """The holder's shirt number."""
        self.set_play = set_play
        """Such as "kick_in"; None in open play."""

    def __repr__(self) -> str:
        plays = ", ".join(f"{kind} {chance:.0%}" for kind, chance in self.plays.items())
        return f"<PassForecast for number {self.unum}: {plays}>"

    @property
    def plays(self) -> dict[PlayKind, float]:
        """The probability that he keeps the ball, passes and shoots."""
        chances = self._numbers[paths.OPTION_CHANCES :]
        keep, shot = float(chances[self.unum - 1]), float(chances[SHOT])
        return {"keep": keep, "pass": max(1 - keep - shot, 0.0), "shot": shot}

    @property
    def receivers(self) -> dict[int, float]:
        """By shirt number, likeliest first: who gets the ball, given that he passes. Only known players."""
        chances = self._numbers[paths.RECEIVER_CHANCES :][:TEAM_SIZE].tolist()
        likeliest = sorted(enumerate(chances, 1), key=lambda pair: -pair[1])
        return {unum: chance for unum, chance in likeliest if chance > 0}

    @property
    def out_of_sight(self) -> float:
        """What `receivers` leaves of 1: the chance of a receiver whom the observer does not know of."""
        return float(self._numbers[paths.RECEIVER_CHANCES + OUT_OF_SIGHT])

    @property
    def path(self) -> list[Place]:
        """The ball in each of the next 10 cycles, placed for the least expected distance."""
        return _points(self._numbers[paths.BEST_PATH :])

    @property
    def path_radii_m(self) -> list[float]:
        """That expected distance, for each point of `path`."""
        radii: list[float] = self._numbers[paths.BEST_PATH :][
            paths.PATH_POINTS + 2 : paths.PATH_WIDTH : 3
        ].tolist()
        return radii

    @property
    def likely_paths(self) -> list[LikelyPath]:
        """Up to four, likeliest first. `path` may run between two passes, where the ball never goes."""
        found = []
        for path in self._numbers[paths.LIKELY : paths.BRANCH_PATHS].reshape(-1, paths.PATH_WIDTH):
            if (option := int(path[paths.PATH_OPTION])) != NOBODY:
                kind = kind_of(option, self.unum - 1)
                receiver = option + 1 if kind == "pass" and option < TEAM_SIZE else None
                found.append(LikelyPath(kind, receiver, float(path[paths.PATH_CHANCE]), _points(path)))
        return found

    @property
    def kick(self) -> tuple[float, complex]:
        """The chance of a kick in this cycle, and the ball's move after the likeliest one."""
        chance, x, y = self._numbers[paths.KICK_CHANCE : paths.KICK_MOVE + 2].tolist()
        return chance, complex(x, y)

    def where_to_run(self, player: Player, player_type: PlayerType = _TYPE_0) -> Meeting:
        """The spot that gives `player` the best chance of the ball, over all the paths that it may take."""
        found = np.zeros(meeting.MEETING_WIDTH)
        meeting.plan_run(self._numbers, np.array((*player, *player_type), np.float64), found)
        x, y, cycles, chance = found.tolist()
        return Meeting((x, y), int(cycles), chance)

    def to_dict(self) -> dict[str, object]:
        """As `soccer predict`, `watch` and `stream` print it."""
        return {
            "set_play": self.set_play,
            "plays": {kind: round(chance, 4) for kind, chance in self.plays.items()},
            "receivers": {str(unum): round(chance, 4) for unum, chance in self.receivers.items()},
            "out_of_sight": round(self.out_of_sight, 4),
            "path": _rounded(self.path),
            "path_radius": [round(metres, 2) for metres in self.path_radii_m],
            "likely_paths": [each.to_dict() for each in self.likely_paths],
        }


def _points(path: Floats) -> list[Place]:
    numbers = path[paths.PATH_POINTS : paths.PATH_WIDTH].tolist()
    return list(zip(numbers[0::3], numbers[1::3], strict=True))


def _rounded(points: list[Place]) -> list[list[float]]:
    rounded: list[list[float]] = np.array(points).round(2).tolist()
    return rounded
