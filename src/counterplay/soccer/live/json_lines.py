"""`soccer stream`: one cycle's situation as a JSON object in, and one prediction out."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, BinaryIO

from msgspec import Meta, Struct, defstruct
from msgspec.structs import astuple

from counterplay.errors import InputError
from counterplay.files import OnError
from counterplay.json_lines import numbered_lines, parse_line
from counterplay.soccer.live.view import KnownBall, KnownPlayer, PitchView
from counterplay.soccer.live.watcher import Watcher
from counterplay.soccer.parameters import PlayerType, ServerParameters, limits
from counterplay.soccer.predictor.online import CaseBasedPredictor
from counterplay.soccer.situation import TEAM_SIZE, Mover, Player, Side, other_side
from counterplay.validation import checked

LINE_LIMIT_BYTES = 1 << 16

_Number = Annotated[float, Meta(ge=-1e6, le=1e6)]
_Flag = bool | Annotated[int, Meta(ge=0, le=1)]
_TYPE_0 = PlayerType()


def _settings_struct(defaults: PlayerType | ServerParameters) -> type[Struct]:
    """An object with any of these settings, each within its limits."""
    fields = [
        (name, Annotated[float, Meta(ge=limits(name)[0], le=limits(name)[1])], default)
        for name, default in defaults._asdict().items()
    ]
    return defstruct(type(defaults).__name__, fields, forbid_unknown_fields=True)


if TYPE_CHECKING:
    _TypeSettings = Struct
    _ServerSettings = Struct
else:
    _TypeSettings, _ServerSettings = _settings_struct(_TYPE_0), _settings_struct(ServerParameters())


class _Ball(Struct, forbid_unknown_fields=True):
    x: _Number
    y: _Number
    vx: _Number
    vy: _Number
    seen: _Flag = True


class _Shirt(Struct, forbid_unknown_fields=True):
    side: Side
    unum: Annotated[int, Meta(ge=1, le=TEAM_SIZE)]


class _Player(_Shirt):
    x: _Number
    y: _Number
    vx: _Number | None = None
    vy: _Number | None = None
    body: _Number | None = None
    neck: _Number = 0.0
    seen: _Flag = True
    kicked: _Flag | None = None
    frozen: _Flag = False
    type: _TypeSettings | None = None

    def known(self) -> KnownPlayer:
        return KnownPlayer(
            Player(self.x, self.y, self.vx or 0.0, self.vy or 0.0, self.body or 0.0, self.neck),
            # Without these three he only stands in the way: a zero in their place would make a wrong case.
            seen=bool(self.seen) and None not in (self.vx, self.vy, self.body),
            kicked=None if self.kicked is None else bool(self.kicked),
            frozen=bool(self.frozen),
            player_type=_TYPE_0 if self.type is None else PlayerType(*astuple(self.type)),
        )


class _Line(Struct, forbid_unknown_fields=True):
    cycle: Annotated[int, Meta(ge=0, le=1_000_000)]
    ball: _Ball
    players: list[_Player]
    side: Side | None = None
    observer: _Shirt | None = None
    runner: _Shirt | None = None
    play_mode: str = "play_on"
    server: _ServerSettings | None = None


def answer_lines(
    file: BinaryIO, predictor: CaseBasedPredictor, on_error: OnError
) -> Iterator[dict[str, object]]:
    """One answer for each line of `file`, after learning what the line before led to.

    A line that cannot be used goes to `on_error`, and is answered with its `error`.
    """
    watcher = Watcher(predictor, "l", keeps_score=False)
    for number, line in numbered_lines(file, LINE_LIMIT_BYTES):
        try:
            view, side, runner = read_line(line)
            watcher = watcher if side == watcher.side else Watcher(predictor, side, keeps_score=False)
            found = watcher.take(view)
        except InputError as error:
            on_error(InputError(message := f"line {number}: {error}"))
            yield {"error": message}
        else:
            answer = {"cycle": view.cycle, "cases": len(predictor), "side": side}
            yield answer | ({"unum": None, "action": None} if found is None else found.to_dict(runner))


def read_line(text: bytes) -> tuple[PitchView, Side, KnownPlayer | None]:
    """The view in a line, the side whose ball holder it asks about, and who wants to meet the ball."""
    line = checked(parse_line(text, LINE_LIMIT_BYTES, "the line"), _Line, "the line", lenient=True)
    players = {(player.side, player.unum): player.known() for player in line.players}
    if len(players) < len(line.players):
        raise InputError("two players have the same side and unum")
    observer = None if line.observer is None else (line.observer.side, line.observer.unum)
    if observer is not None and observer not in players:
        raise InputError("the observer must be one of the players")
    runner = observer if line.runner is None else (line.runner.side, line.runner.unum)
    if runner is not None and runner not in players:
        raise InputError("the runner must be one of the players")
    side = line.side or (other_side(observer[0]) if observer else None)
    if side is None:
        raise InputError("needs a side, whose ball holder to predict, or an observer, whose opponent he is")
    ball = KnownBall(Mover(line.ball.x, line.ball.y, line.ball.vx, line.ball.vy), seen=bool(line.ball.seen))
    server = ServerParameters() if line.server is None else ServerParameters(*astuple(line.server))
    return (
        PitchView(line.cycle, ball, players, observer, line.play_mode, server),
        side,
        runner and players[runner],
    )
