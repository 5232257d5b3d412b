"""The whole pitch in one cycle, as one client knows it. Positions are in the field frame, for either side."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from counterplay.soccer.parameters import PlayerType, ServerParameters
from counterplay.soccer.situation import Mover, Player, Side

Shirt = tuple[Side, int]


class KnownBall(NamedTuple):
    state: Mover
    seen: bool = True
    """Seen in this cycle, with its velocity. Otherwise the state is an estimate from earlier ones."""
    disturbed: bool = False
    """It was moved, or collided unobservably, since the last cycle: the step tells nothing of a command."""


class KnownPlayer(NamedTuple):
    state: Player
    seen: bool = True
    disturbed: bool = False
    kicked: bool | None = None
    """Whether he sent a kick in the cycle before; None if that is not known."""
    frozen: bool = False
    """Tackling, or lying fouled."""
    player_type: PlayerType = PlayerType()
    """For an opponent whose type is secret, the one that fits his movements best so far."""


@dataclass(frozen=True, slots=True)
class PitchView:
    cycle: int
    ball: KnownBall | None
    players: Mapping[Shirt, KnownPlayer]
    observer: Shirt | None = None
    """The one of `players` whose eyes these are. None for exact states, such as a coach is shown."""
    play_mode: str = "play_on"
    server: ServerParameters = ServerParameters()  # noqa: RUF009
