"""The way in: a replay and who played in it, and for each of them what the playback finds."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from counterplay.broodwar.playback.results import Attack, Look, Sighting, Step, Track
from counterplay.broodwar.replay.reader import Replay
from counterplay.broodwar.replay.terrain import Point


class Entrant(NamedTuple):
    """Whoever owns one base: a player, or a team with shared control."""

    ids: tuple[int, ...]
    """The player ids that his commands carry."""
    race: str
    start: Point | None
    end: int
    """The frame at which his game was over."""


@dataclass(frozen=True)
class Side:
    """One player's game, played back."""

    steps: tuple[Step, ...] = ()
    cancelled: tuple[Step, ...] = ()
    saw: tuple[Sighting, ...] = ()
    looks: tuple[Look, ...] = ()
    tracks: tuple[Track, ...] = ()
    attacks: tuple[Attack, ...] = ()
    natural: Point | None = None
    until: int = 0
    missing: tuple[str, ...] = ("The playback is not written yet.",)

    def steps_at(self, frame: int) -> tuple[Step, ...]:
        return tuple(step for step in self.steps if step.frame <= frame)


def play_back(replay: Replay, entrants: Sequence[Entrant], *, from_start: bool = True) -> tuple[Side, ...]:
    """A side for each entrant. `from_start` is False for a game that was loaded from a save."""
    return tuple(Side() for _ in entrants)
