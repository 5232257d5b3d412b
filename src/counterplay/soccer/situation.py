"""What can be known in one cycle, and what a player can do in it.

Positions are metres in the log's field frame, and velocities metres a cycle, already decayed as the server
reports them: an object left alone is next at position + velocity.
"""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from counterplay.compiled import inner_kernel
from counterplay.soccer.geometry import GOAL_X
from counterplay.soccer.parameters import PlayerType, ServerParameters

Side = Literal["l", "r"]
Kind = Literal["dash", "kick", "turn"]

TEAM_SIZE = 11
SIDES: tuple[Side, Side] = ("l", "r")
KINDS: tuple[Kind, Kind, Kind] = ("dash", "kick", "turn")


class Mover(NamedTuple):
    """The ball, or a player whose action is not asked for."""

    x: float
    y: float
    vx: float = 0.0
    vy: float = 0.0


class Player(NamedTuple):
    """The player whose action is asked for."""

    x: float
    y: float
    vx: float = 0.0
    vy: float = 0.0
    body: float = 0.0
    neck: float = 0.0
    """Relative to the body."""


class Action(NamedTuple):
    """A command as the server takes it. Doing nothing is a turn by 0."""

    kind: Kind
    power: float = 0.0
    angle: float = 0.0
    """The direction of a dash or kick, relative to the body; the moment of a turn."""
    spin: float = 0.0
    """The degrees by which a dash on unequal legs rotates the body."""

    def __str__(self) -> str:
        if self.kind == "turn":
            return f"turn {self.angle:z.0f}°" if self.angle else "nothing"
        spin = f", spinning {self.spin:z.0f}°" if self.spin else ""
        return f"{self.kind} {self.power:z.0f} at {self.angle:z.0f}°{spin}"

    def to_dict(self) -> dict[str, object]:
        """As JSON has it: `action`, `power`, `angle`, and `spin` unless that is 0."""
        spin = {"spin": round(self.spin, 2)} if self.spin else {}
        return {"action": self.kind, "power": round(self.power, 2), "angle": round(self.angle, 2), **spin}


class Spell(NamedTuple):
    """What the player has been seen to do since the ball came into his range."""

    cycles: int = 0
    cycles_since_kick: int = 0
    """0 right after a kick. Before his first kick, the same as `cycles`."""
    last_action: Action | None = None

    def after(self, action: Action) -> "Spell":
        """The spell one cycle later, if the ball is still in his range."""
        return Spell(self.cycles + 1, 0 if action.kind == "kick" else self.cycles_since_kick + 1, action)


@dataclass(frozen=True, slots=True)
class Situation:
    """One cycle, around one player: the ball holder or, in a goalkeeper's case, the keeper.

    Leave out the other players that are not known; their order does not matter.
    """

    ball: Mover
    player: Player
    side: Side = "l"
    unum: int = 0
    """The shirt number; 0 if it is not known."""
    cycle: int = 0
    teammates: tuple[Mover, ...] = ()
    opponents: tuple[Mover, ...] = ()
    spell: Spell = Spell()  # noqa: RUF009
    penalty: bool = False
    """Whether this is a kick of a shoot-out."""
    player_type: PlayerType = PlayerType()  # noqa: RUF009
    server: ServerParameters = ServerParameters()  # noqa: RUF009

    def to_dict(self) -> dict[str, object]:
        """Which case this is, as JSON has it: `cycle`, `side` and `unum`."""
        return {"cycle": self.cycle, "side": self.side, "unum": self.unum}


Case = tuple[Situation, Action]


def other_side(side: Side) -> Side:
    return "r" if side == "l" else "l"


@inner_kernel
def place(thing: Mover | Player) -> complex:
    return complex(thing.x, thing.y)


@inner_kernel
def velocity(thing: Mover | Player) -> complex:
    return complex(thing.vx, thing.vy)


@inner_kernel
def attacked_goal_x(plays_left: bool, penalty: bool, ball_x: float) -> float:
    """Where the ball holder wants to score. In a shoot-out both teams aim at the goal of the ball's half."""
    return GOAL_X if (ball_x > 0 if penalty else plays_left) else -GOAL_X
