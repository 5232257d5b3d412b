"""What every `.rcg` format is read into: one array row a frame."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from counterplay.errors import InputError
from counterplay.soccer.geometry import Floats
from counterplay.soccer.logs.unpacking import Log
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
COLLIDED = 0x400 | 0x800 | 0x10000
OFF_THE_PITCH = 0x100 | 0x200 | RED_CARD

LIMIT_RECORDS = 400_000
"""The most lines, or binary records, that a log may have."""
LIMIT_LINE_BYTES = 1 << 20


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
    """Its score, if there was one. Binary logs do not hold it."""
    server: ServerParameters = field(default_factory=ServerParameters)
    player_types: dict[int, PlayerType] = field(default_factory=dict)
    cut_off: bool = False
    """Whether the file breaks off inside a record, or inside its gzip stream."""
    ends_in_order: bool = False
    """Whether the match is over, or the server was stopped in good order and wrote the result."""
    damaged: int = 0
    """How many frames could not be read, and were left out."""

    def allocate(self) -> None:
        """Make room for as many frames as there are modes."""
        count = len(self.mode)
        self.cycle, self.ball = np.zeros(count, np.int64), np.zeros((count, 4))
        self.players = np.zeros((count, PLAYERS, len(COLUMNS)))

    def keep(self, whole: NDArray[np.bool_]) -> None:
        """Drop the other frames. If the last one is among them, the log was cut off there."""
        if whole.all():
            return
        self.cut_off |= not whole[-1]
        self.damaged += int(np.count_nonzero(~whole[:-1]))
        self.cycle, self.ball, self.players = self.cycle[whole], self.ball[whole], self.players[whole]
        self.mode = [mode for mode, kept in zip(self.mode, whole, strict=True) if kept]

    def name_teams(self, left: str, right: str, score: tuple[int, int]) -> None:
        """A team that has left keeps its name."""
        left, right = (name if name != "null" else "" for name in (left, right))
        self.teams, self.score = (left or self.teams[0], right or self.teams[1]), score


def refuse_past_limit(records: int) -> None:
    if records > LIMIT_RECORDS:
        raise InputError(f"has more than the limit of {LIMIT_RECORDS:,} records")


def line_spans(data: Log) -> Iterator[tuple[int, int]]:
    """Where each line starts and ends, without copying any."""
    start, lines, newline = 0, 0, b"\n" if b"\n" in data else b"\r"
    while start < len(data):
        end = data.find(newline, start)
        end = len(data) if end < 0 else end
        lines += 1
        refuse_past_limit(lines)
        if end - start > LIMIT_LINE_BYTES:
            raise InputError(f"has a line at byte {start:,} past the limit of {LIMIT_LINE_BYTES >> 20} MiB")
        yield start, end
        start = end + 1
