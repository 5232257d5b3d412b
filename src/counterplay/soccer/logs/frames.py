"""What every `.rcg` format is read into: one array row a frame."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from counterplay.errors import InputError
from counterplay.soccer.geometry import Flags, Floats
from counterplay.soccer.parameters import PlayerType, ServerParameters
from counterplay.soccer.situation import TEAM_SIZE

COUNTERS = ("kick", "dash", "turn", "catch", "move", "tackle")
COLUMNS = ("type", "state", "x", "y", "vx", "vy", "body", "neck", "stamina", "effort", *COUNTERS)
TYPE, STATE, X, Y, VX, VY, BODY, NECK, STAMINA, EFFORT, FIRST_COUNTER = range(11)
PLAYERS = 2 * TEAM_SIZE

# Bits of a player's state.
KICKED, KICK_FAILED, GOALIE, TACKLE_FAILED, FOULED = 0x2, 0x4, 0x8, 0x2000, 0x20000
YELLOW_CARD, RED_CARD = 0x40000, 0x80000
TACKLING = 0x1000 | TACKLE_FAILED
FROZEN = TACKLING | FOULED
OFF_THE_PITCH = 0x100 | 0x200 | RED_CARD

LIMIT_RECORDS = 400_000
"""The most lines, or binary records, that a log may have."""


class Shows(NamedTuple):
    """Room for some frames, laid out as in `Frames`."""

    cycle: NDArray[np.int64]
    ball: Floats
    players: Floats

    @classmethod
    def blank(cls, count: int) -> "Shows":
        return cls(np.zeros(count, np.int64), np.zeros((count, 4)), np.zeros((count, PLAYERS, len(COLUMNS))))


@dataclass(slots=True)
class Frames:
    """A log's frames and settings. The readers fill it in."""

    version: str
    cycle: NDArray[np.int64] = field(default_factory=lambda: np.zeros(0, np.int64))
    """By frame. It stands still while play is stopped."""
    ball: Floats = field(default_factory=lambda: np.zeros((0, 4)))
    """By frame: x, y, vx, vy."""
    players: Floats = field(default_factory=lambda: np.zeros((0, PLAYERS, len(COLUMNS))))
    """By frame, player (left 1 to 11, then right 1 to 11) and `COLUMNS`. An absent player's state is 0."""
    mode: list[str] = field(default_factory=list)
    """By frame: the play mode's name."""
    teams: tuple[str, str] = ("", "")
    score: tuple[int, int] = (0, 0)
    shoot_out: tuple[int, int] | None = None
    """Its score, if there was one."""
    server: ServerParameters = field(default_factory=ServerParameters)
    player_types: dict[int, PlayerType] = field(default_factory=dict)
    cut_off: bool = False
    """Whether the file breaks off inside a record, or inside its gzip stream."""
    ends_in_order: bool = False
    """Whether the match is over, or the server was stopped in good order and wrote the result."""
    damaged: int = 0
    """How many frames could not be read, and were left out."""
    _records: int = field(default=0, repr=False)
    _ends_damaged: bool = field(default=False, repr=False)

    def add(self, shows: Shows, modes: list[str], is_whole: Flags) -> None:
        """Append the frames that are whole, and count the others."""
        for array, more in zip((self.cycle, self.ball, self.players), shows, strict=True):
            # In place, since joining the blocks at the end would take twice the memory.
            array.resize((len(self.mode) + is_whole.sum(), *array.shape[1:]), refcheck=False)
            array[len(self.mode) :] = more if is_whole.all() else more[is_whole]
        self.mode += compress(modes, is_whole)
        self.damaged += int(np.count_nonzero(~is_whole))
        self._ends_damaged = not is_whole[-1] if modes else self._ends_damaged

    def finish(self) -> None:
        """A last frame that is not whole means that the log was cut off there."""
        self.cut_off |= self._ends_damaged
        self.damaged -= self._ends_damaged

    def count_record(self) -> None:
        self._records += 1
        if self._records > LIMIT_RECORDS:
            raise InputError(f"has more than the limit of {LIMIT_RECORDS:,} records")

    def name_teams(self, left: str, right: str, score: tuple[int, int]) -> None:
        """A team that has left keeps its name."""
        left, right = (name if name != "null" else "" for name in (left, right))
        self.teams, self.score = (left or self.teams[0], right or self.teams[1]), score


def line_spans(data: bytes) -> Iterator[tuple[int, int]]:
    """Where each line starts and ends, without copying any."""
    start, newline = 0, b"\n" if b"\n" in data else b"\r"
    while start < len(data):
        end = data.find(newline, start)
        end = len(data) if end < 0 else end
        yield start, end
        start = end + 1
