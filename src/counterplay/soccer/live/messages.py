"""What rcssserver says to its clients, in protocol 19. One datagram is one message."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from math import nan
from typing import NamedTuple

from counterplay.soccer.logs.text import read_settings
from counterplay.soccer.situation import Mover, Player, Side

PROTOCOL = 19
TEAM_NAME = r"[+-_a-z]{1,15}"
"""The server's own pattern. Its `+-_` is a range, which holds digits, capitals and marks such as `.`."""


@dataclass(frozen=True, slots=True)
class Welcome:
    """The answer to `init`. A coach has no shirt number, and the trainer no side either."""

    side: Side | None
    unum: int | None
    play_mode: str | None


@dataclass(frozen=True, slots=True)
class Refusal:
    reason: str


@dataclass(frozen=True, slots=True)
class Think:
    """In sync mode: the server waits for `(done)`."""


@dataclass(frozen=True, slots=True)
class Parameters:
    """The settings in a `server_param` or `player_type` message."""

    kind: str
    values: dict[str, str]


@dataclass(frozen=True, slots=True)
class Substitution:
    """A player has a new type. Only the trainer is told the team, and an opponent's type is kept secret."""

    team: str | None
    unum: int
    type_id: int | None


@dataclass(frozen=True, slots=True)
class Call:
    """Something that the referee said: a play mode, or an event such as `goal_l_1`."""

    cycle: int
    text: str


@dataclass(frozen=True, slots=True)
class Body:
    """`sense_body`. The angles of the velocity and the focus point are relative to the face."""

    cycle: int
    narrow_view: bool
    stamina: float
    effort: float
    speed: float
    speed_angle: float
    neck: float
    frozen: bool
    collided: bool
    focus_distance: float
    focus_angle: float


class SeenObject(NamedTuple):
    """The ball or a player, relative to the face. What the server left out is NaN."""

    distance: float
    angle: float
    distance_change: float = nan
    angle_change: float = nan
    body: float = nan
    face: float = nan


class Who(NamedTuple):
    """What a view says of a player besides where he is. Far away he has no number, and then no team."""

    team: str | None
    unum: int | None
    kicked: bool
    """He sent a kick in the cycle before."""
    frozen: bool


@dataclass(frozen=True, slots=True)
class See:
    """A player's view. Flags and lines are (name, distance, angle)."""

    cycle: int
    flags: list[tuple[str, float, float]]
    lines: list[tuple[str, float, float]]
    ball: SeenObject | None
    players: list[tuple[Who, SeenObject]]


@dataclass(frozen=True, slots=True)
class SeeGlobal:
    """A coach's view: exact, in the field frame, with whole degrees. The left team comes first."""

    cycle: int
    ball: Mover
    players: list[tuple[Who, Player]]


Message = Welcome | Refusal | Think | Parameters | Substitution | Call | Body | See | SeeGlobal

# No infinity, NaN or huge value fits this, so whatever is computed from a message stays finite.
_NUMBER = r"-?[0-9]{1,7}(?:\.[0-9]{1,20})?(?:e-[0-9]{1,3})?"
_CYCLE = "([0-9]{1,7})"
_UNUM = "(1[01]|[1-9])"
_PLAYER_NAME = re.compile(rf'p(?: "([^"]+)"(?: {_UNUM}(?: goalie)?)?)?|P')
_THING = re.compile(rf' \(\(((?:"[^"]*"|[^()"])++)\)((?: {_NUMBER})++)((?: [a-z])*+)\)')


def parse(text: str) -> Message | None:
    """The message in a datagram. None if it is malformed, or of a kind that nothing here needs."""
    word = text[1:].partition(" ")[0].rstrip(")")
    if word not in _READERS:
        return None
    pattern, read = _READERS[word]
    match = pattern.fullmatch(text)
    return None if match is None else read(*match.groups())


def _optional(number: str | None) -> int | None:
    return None if number is None else int(number)


def _parameters(kind: str, settings: str) -> Parameters:
    return Parameters(kind, read_settings(settings))


def _body(cycle: str, width: str, *fields: str | None) -> Body | None:
    *numbers, collision, fouled, focus_distance, focus_angle = fields
    stamina, effort, speed, speed_angle, neck, tackling = (float(number or 0) for number in numbers)
    focus = float(focus_distance or 0), float(focus_angle or 0)
    if not (0 <= speed < 10 and effort > 0 and abs(neck) <= 180 and 0 <= focus[0] < 100):
        return None
    frozen = tackling > 0 or fouled != "0"
    narrow, collided = width == "narrow", collision != "none"
    return Body(int(cycle), narrow, stamina, effort, speed, speed_angle, neck, frozen, collided, *focus)


def _who(name: str, marks: str) -> Who | None:
    match = _PLAYER_NAME.fullmatch(name)
    if match is None:
        return None
    return Who(match[1], _optional(match[2]), "k" in marks, "t" in marks or "f" in marks)


def _see(cycle: str, things: str, *_: str) -> See | None:
    flags: list[tuple[str, float, float]] = []
    lines: list[tuple[str, float, float]] = []
    ball, players = None, []
    for name, numbers, marks in _THING.findall(things):
        values = list(map(float, numbers.split()))
        if len(values) < 2 or not (0 <= values[0] < 1000 and abs(values[1]) <= 180):
            return None
        if name[0] in "fgl":
            (lines if name[0] == "l" else flags).append((name, values[0], values[1]))
        elif name in ("b", "B"):
            ball = SeenObject(*values[: 4 if len(values) >= 4 else 2])
        elif who := _who(name, marks):
            # A third value alone is where he points.
            players.append((who, SeenObject(*values[: 6 if len(values) >= 6 else 2])))
    return See(int(cycle), flags, lines, ball, players)


def _see_global(cycle: str, things: str, *_: str) -> SeeGlobal | None:
    ball, players = None, []
    for name, numbers, marks in _THING.findall(things):
        values = list(map(float, numbers.split()))
        if name == "b" and len(values) == 4:
            ball = Mover(*values)
        elif (who := _who(name, marks)) and who.unum and len(values) >= 6:
            players.append((who, Player(*values[:6])))
        elif name[0] != "g":
            return None
    return None if ball is None else SeeGlobal(int(cycle), ball, players)


_SETTINGS = r'((?: ?\(\w+ (?:"[^"]*"|[^()"])*+\))++)'
_N = f"({_NUMBER})"
_GRAMMAR: dict[str, tuple[str, Callable[..., Message | None]]] = {
    "see": (rf"see {_CYCLE}((?:{_THING.pattern})*)", _see),
    "see_global": (rf"see_global {_CYCLE}((?:{_THING.pattern})*)", _see_global),
    "sense_body": (
        rf"sense_body {_CYCLE} \(view_mode \w+ (\w+)\) \(stamina {_N} {_N}[^()]*\) \(speed {_N} {_N}\)"
        rf" \(head_angle {_N}\).{{0,400}}? \(tackle \(expires {_N}\) \(count \d+\)\)"
        rf" \(collision (none|(?: ?\(\w+\))+)\) +\(foul \(charged (\d+)\) \(card \w+\)\)"
        rf"(?: \(focus_point {_N} {_N}\))?",
        _body,
    ),
    "think": ("think", Think),
    "hear": (
        rf"hear (?:{_CYCLE} referee|referee {_CYCLE}) (\w+)",  # The trainer gets the second form.
        lambda cycle, trainers_cycle, text: Call(int(cycle or trainers_cycle), text),
    ),
    "init": (
        rf"init (?:([lr]) )?(?:ok|(?<=[lr] ){_UNUM} (\w+))",
        lambda side, unum, mode: Welcome(side, _optional(unum), mode),
    ),
    "error": (r"error (\w+)", Refusal),
    "server_param": (rf"(server_param){_SETTINGS}", _parameters),
    "player_type": (rf"(player_type){_SETTINGS}", _parameters),
    "change_player_type": (
        rf"change_player_type (?:({TEAM_NAME}) (?=\d+ \d))?{_UNUM}(?: ([0-9]{{1,3}}))?",
        lambda team, unum, type_id: Substitution(team, int(unum), _optional(type_id)),
    ),
}
_READERS = {word: (re.compile(rf"\({rule}\)", re.ASCII), read) for word, (rule, read) in _GRAMMAR.items()}
