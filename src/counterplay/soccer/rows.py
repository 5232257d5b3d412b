"""A case as one row of numbers: what case bases store, and what kernels read."""

import math
import struct
from itertools import chain

import numpy as np

from counterplay.compiled import inner_kernel, kernel
from counterplay.errors import InputError
from counterplay.soccer.geometry import Floats
from counterplay.soccer.parameters import PlayerType, ServerParameters, limits
from counterplay.soccer.physics.forward import UNKNOWN, Command, action_of, command_of
from counterplay.soccer.situation import SIDES, TEAM_SIZE, Action, Case, Mover, Player, Situation, Spell


def _named(prefix: str, fields: tuple[str, ...]) -> list[str]:
    return [f"{prefix}_{name}" for name in fields]


COLUMNS = (
    *_named("action", Command._fields),
    *("cycle", "side", "unum", "penalty"),
    *_named("ball", Mover._fields),
    *_named("player", Player._fields),
    *("spell_cycles", "spell_cycles_since_kick"),
    *_named("last_action", Command._fields),
    *PlayerType._fields,
    *ServerParameters._fields,
    *("teammates", "opponents"),
    *(name for other in range(2 * TEAM_SIZE - 1) for name in _named(f"other_{other}", Mover._fields)),
)
WIDTH = len(COLUMNS)
ACTION, CYCLE, SIDE, UNUM, PENALTY, BALL, PLAYER, SPELL, SINCE_KICK, LAST_ACTION = map(COLUMNS.index, (
    "action_kind", "cycle", "side", "unum", "penalty", "ball_x", "player_x", "spell_cycles",
    "spell_cycles_since_kick", "last_action_kind",
))  # fmt: skip
NECK, PLAYER_TYPE, SERVER, TEAMMATES, OPPONENTS, OTHERS = map(
    COLUMNS.index, ("player_neck", "player_size", "ball_size", "teammates", "opponents", "other_0_x")
)

_WHOLE_NUMBERS: dict[str, tuple[float, float]] = {
    **dict.fromkeys(("action_kind", "last_action_kind"), (-1, 2)),
    **dict.fromkeys(("side", "penalty"), (0, 1)),
    **dict.fromkeys(("unum", "opponents"), (0, TEAM_SIZE)),
    **dict.fromkeys(("cycle", "spell_cycles", "spell_cycles_since_kick"), (0, 1e9)),
    "teammates": (0, TEAM_SIZE - 1),
}
_RANGES = _WHOLE_NUMBERS | {name: limits(name) for name in PlayerType._fields + ServerParameters._fields}
_LOWEST, _HIGHEST = np.array([_RANGES.get(name, (-1e9, 1e9)) for name in COLUMNS], np.float64).T.copy()
_IS_WHOLE = np.array([name in _WHOLE_NUMBERS for name in COLUMNS])
_PACKERS = [
    struct.Struct(f"{OTHERS + 4 * others}d{8 * (WIDTH - OTHERS - 4 * others)}x")
    for others in range(2 * TEAM_SIZE)
]


def to_row(situation: Situation, action: Action | None = None) -> Floats:
    """The case as numbers. One that no match could hold is refused."""
    spell, teammates, opponents = situation.spell, situation.teammates, situation.opponents
    if len(teammates) >= TEAM_SIZE or len(opponents) > TEAM_SIZE:
        raise InputError(
            f"a situation has {len(teammates)} teammates and {len(opponents)} opponents, past 10 and 11"
        )
    row = np.empty(WIDTH)
    try:
        _PACKERS[len(teammates) + len(opponents)].pack_into(
            row.data,
            0,
            *(UNKNOWN if action is None else command_of(action)),
            situation.cycle,
            SIDES.index(situation.side),
            situation.unum,
            situation.penalty,
            *situation.ball,
            *situation.player,
            spell.cycles,
            spell.cycles_since_kick,
            *(UNKNOWN if spell.last_action is None else command_of(spell.last_action)),
            *situation.player_type,
            *situation.server,
            len(teammates),
            len(opponents),
            *chain(*teammates, *opponents),
        )
    except (struct.error, ValueError, TypeError, OverflowError) as error:
        raise InputError(
            "a case must hold numbers, the side 'l' or 'r', and actions of the kind 'dash', 'kick' or 'turn'"
        ) from error
    check_row(row)
    return row


def check_row(row: Floats) -> None:
    column = first_fault(row)
    if column >= 0:
        kind = "a whole number" if _IS_WHOLE[column] else "a number"
        span = f"from {_LOWEST[column]:g} to {_HIGHEST[column]:g}"
        raise InputError(f"a case's {COLUMNS[column]} is {row[column]:g}, not {kind} {span}")


def from_row(row: Floats) -> Case:
    """The case that a row with a known action stands for."""
    values = row.tolist()

    def action(at: int) -> Action:
        return action_of(Command(int(values[at]), *values[at + 1 : at + 4]))

    teammates, opponents = int(values[TEAMMATES]), int(values[OPPONENTS])
    others = tuple(
        Mover(*values[at : at + 4]) for at in range(OTHERS, OTHERS + 4 * (teammates + opponents), 4)
    )
    last_action = action(LAST_ACTION) if values[LAST_ACTION] != UNKNOWN.kind else None
    situation = Situation(
        ball=Mover(*values[BALL:PLAYER]),
        player=Player(*values[PLAYER:SPELL]),
        side=SIDES[int(values[SIDE])],
        unum=int(values[UNUM]),
        cycle=int(values[CYCLE]),
        teammates=others[:teammates],
        opponents=others[teammates:],
        spell=Spell(int(values[SPELL]), int(values[SINCE_KICK]), last_action),
        penalty=bool(values[PENALTY]),
        player_type=PlayerType(*values[PLAYER_TYPE:SERVER]),
        server=ServerParameters(*values[SERVER:TEAMMATES]),
    )
    return situation, action(ACTION)


@inner_kernel
def mover_at(row: Floats, at: int) -> Mover:
    return Mover(row[at], row[at + 1], row[at + 2], row[at + 3])


@inner_kernel
def command_at(row: Floats, at: int) -> Command:
    return Command(int(row[at]), row[at + 1], row[at + 2], row[at + 3])


@inner_kernel
def unpack_row(row: Floats) -> tuple[Mover, Player, PlayerType, ServerParameters]:
    # Numba cannot spread an array over a call's arguments.
    p, t, s = row[PLAYER:], row[PLAYER_TYPE:], row[SERVER:]
    return (
        mover_at(row, BALL),
        Player(p[0], p[1], p[2], p[3], p[4], p[5]),
        PlayerType(t[0], t[1], t[2], t[3], t[4], t[5], t[6], t[7], t[8]),
        ServerParameters(
            s[0], s[1], s[2], s[3], s[4], s[5], s[6], s[7], s[8], s[9], s[10], s[11],
            s[12], s[13], s[14], s[15], s[16], s[17], s[18], s[19], s[20], s[21], s[22],
        ),
    )  # fmt: skip


@kernel
def first_fault(row: Floats) -> int:
    """The first column with a number that no match could hold, or -1."""
    for column in range(WIDTH):
        value = row[column]
        if not _LOWEST[column] <= value <= _HIGHEST[column] or (
            _IS_WHOLE[column] and value != math.floor(value)
        ):
            return column
    return -1
