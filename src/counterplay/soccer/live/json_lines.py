"""The lines of `soccer stream`: one cycle's situation as a JSON object."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, BinaryIO, TypeVar

from counterplay.errors import InputError, did_you_mean
from counterplay.soccer.live.view import KnownBall, KnownPlayer, PitchView, Shirt, other_side
from counterplay.soccer.parameters import PlayerType, ServerParameters
from counterplay.soccer.situation import SIDES, TEAM_SIZE, Mover, Player, Side

LINE_LIMIT_BYTES = 1 << 16

_LARGEST = 1e6
_TYPE_0 = PlayerType()
_NUMBERS = (float, int)
_MOTION = frozenset(("vx", "vy", "body"))
State = TypeVar("State", Mover, Player)


class _Keys:
    """Those of one kind of object."""

    def __init__(self, needed: Sequence[str], *optional: str) -> None:
        self.needed, self.known = needed, frozenset((*needed, *optional))


_LINE = _Keys(("cycle", "ball", "players"), "side", "observer", "play_mode", "server")
_BALL = _Keys(Mover._fields, "seen")
_PLAYER = _Keys(("side", "unum", "x", "y"), *_MOTION, "neck", "seen", "kicked", "frozen", "type")
_OBSERVER = _Keys(("side", "unum"))
_SERVER, _TYPE = _Keys((), *ServerParameters._fields), _Keys((), *PlayerType._fields)


def numbered_lines(file: BinaryIO) -> Iterator[tuple[int, bytes]]:
    """The lines that are not blank. Of one past the limit, only enough is kept to refuse it."""
    for number, line in enumerate(iter(lambda: file.readline(LINE_LIMIT_BYTES + 1), b""), 1):
        rest = line
        while len(rest) > LINE_LIMIT_BYTES and not rest.endswith(b"\n"):
            rest = file.readline(LINE_LIMIT_BYTES + 1)
        if line.strip() or len(line) > LINE_LIMIT_BYTES:
            yield number, line


def read_line(line: bytes) -> tuple[PitchView, Side]:
    """The view in a line, and the side whose ball holder it asks about."""
    if len(line) > LINE_LIMIT_BYTES:
        raise InputError(f"is longer than the limit of {LINE_LIMIT_BYTES >> 10} KiB")
    try:
        parsed = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise InputError(f"is not JSON ({error})") from error
    fields = _object(parsed, "the line", _LINE)
    if not isinstance(fields["players"], list):
        raise InputError("players must be a list")
    players = dict(map(_player, fields["players"]))
    if len(players) < len(fields["players"]):
        raise InputError("two players have the same side and unum")
    observer = _shirt(_object(fields["observer"], "observer", _OBSERVER)) if "observer" in fields else None
    if observer is not None and observer not in players:
        raise InputError("the observer must be one of the players")
    if observer is None and "side" not in fields:
        raise InputError("needs a side, whose ball holder to predict, or an observer, whose opponent he is")
    side = other_side(observer[0]) if observer and "side" not in fields else _side(fields["side"])
    ball = _object(fields["ball"], "ball", _BALL)
    server = _object(fields.get("server", {}), "server", _SERVER)
    if not isinstance(play_mode := fields.get("play_mode", "play_on"), str):
        raise InputError("play_mode must be text, such as play_on")
    view = PitchView(
        _whole(fields, "cycle", 0, int(_LARGEST)),
        KnownBall(_state(Mover, ball), seen=_flag(ball, "seen") is not False),
        players,
        observer,
        play_mode,
        ServerParameters.from_settings(server),
    )
    return view, side


def _player(value: object) -> tuple[Shirt, KnownPlayer]:
    fields = _object(value, "a player", _PLAYER)
    settings = _object(fields["type"], "type", _TYPE) if "type" in fields else None
    return _shirt(fields), KnownPlayer(
        _state(Player, fields),
        # Without these three he only stands in the way: a zero in their place would make a wrong case.
        seen=_flag(fields, "seen") is not False and fields.keys() >= _MOTION,
        kicked=_flag(fields, "kicked"),
        frozen=bool(_flag(fields, "frozen")),
        player_type=PlayerType.from_settings(settings) if settings else _TYPE_0,
    )


def _object(value: object, what: str, keys: _Keys) -> dict[str, Any]:
    """A null counts as a key that is left out."""
    if not isinstance(value, dict):
        raise InputError(f"{what} must be a JSON object")
    if not keys.known.issuperset(value):
        key = next(key for key in value if key not in keys.known)
        raise InputError(f"{what} has the unknown key {key!r:.40}.{did_you_mean(key[:40], keys.known)}")
    if None in value.values():
        value = {key: field for key, field in value.items() if field is not None}
    if missing := [key for key in keys.needed if key not in value]:
        raise InputError(f"{what} lacks {' and '.join(missing)}")
    return value


def _state(kind: type[State], fields: Mapping[str, Any]) -> State:
    numbers = []
    for name in kind._fields:
        number = fields.get(name, 0.0)
        if type(number) not in _NUMBERS or not -_LARGEST <= number <= _LARGEST:
            raise InputError(f"{name} is {number!r:.40}, not a number from {-_LARGEST:g} to {_LARGEST:g}")
        numbers.append(float(number))
    return kind(*numbers)


def _whole(fields: Mapping[str, Any], name: str, low: int, high: int) -> int:
    number = fields[name]
    if type(number) not in _NUMBERS or not low <= number <= high or number % 1:
        raise InputError(f"{name} is {number!r:.40}, not a whole number from {low} to {high}")
    return int(number)


def _flag(fields: Mapping[str, Any], name: str) -> bool | None:
    if (flag := fields.get(name)) is not None and flag not in (True, False):
        raise InputError(f"{name} is {flag!r:.40}, not true or false")
    return None if flag is None else bool(flag)


def _side(value: object) -> Side:
    if value not in SIDES:
        raise InputError(f"side is {value!r:.40}, not 'l' or 'r'")
    return "l" if value == "l" else "r"


def _shirt(fields: Mapping[str, Any]) -> Shirt:
    return _side(fields["side"]), _whole(fields, "unum", 1, TEAM_SIZE)
