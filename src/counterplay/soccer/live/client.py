"""Players, coaches and the trainer on a running server, in sync mode or in real time."""

import selectors
import time
from collections.abc import Iterator
from typing import Protocol, Self, TypeVar

from counterplay.soccer.live.connection import LOCAL_HOST, PLAYER_PORT, Connection, check_team_name
from counterplay.soccer.live.messages import PROTOCOL, Body, See, Think, parse
from counterplay.soccer.live.perception import Perception
from counterplay.soccer.live.tracker import compile_tracker
from counterplay.soccer.live.traffic import Traffic
from counterplay.soccer.live.view import PitchView, Shirt
from counterplay.soccer.situation import Action, Mover, Player

_NARROW_VIEW = "(change_view narrow high)"
_PATIENCE_SECONDS = 0.5


class Client:
    """What the three kinds share. Leaving its `with` block says goodbye to the server."""

    def __init__(self, connection: Connection, team: str | None, ask_for_views: str) -> None:
        self.connection = connection
        self.perception = Perception(team)
        self.received_at = 0.0
        """The `time.perf_counter` at which the latest message was taken from the socket."""
        self._ask_for_views = ask_for_views
        self._viewed_at = time.perf_counter()
        self.perception.take(parse(connection.receive() or ""))
        connection.send(ask_for_views)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.connection.close()

    @property
    def finished(self) -> bool:
        return self.perception.play_mode == "time_over"

    def views(self) -> Iterator[PitchView]:
        """A view for each cycle, until the match is over. Send a cycle's commands before taking the next."""
        return (view for _, view in listen(self))

    def arrivals(self) -> Iterator[PitchView]:
        """The views in the messages that are waiting."""
        while not self.finished and (text := self.connection.receive()) is not None:
            self.received_at = time.perf_counter()
            message = parse(text)
            if isinstance(message, Think):
                self.connection.send("(done)")
            elif isinstance(message, Body) and not message.narrow_view:
                self.connection.send(self._ask_for_views)
            if view := self.perception.take(message):
                self._viewed_at = self.received_at
                yield view
            elif isinstance(message, See) and len(message.flags) < 2:
                self.connection.send("(turn 90)")  # Facing away from the pitch, he would be lost for good.
        if time.perf_counter() - self._viewed_at > _PATIENCE_SECONDS:  # The request may have been lost.
            self._viewed_at = time.perf_counter()
            self.connection.send(self._ask_for_views)


class PlayerClient(Client):
    """A player with a narrow view, which is the one that comes every cycle."""

    def __init__(
        self, team: str, *, host: str = LOCAL_HOST, port: int = PLAYER_PORT, traffic: Traffic | None = None
    ) -> None:
        greeting = f"(init {check_team_name(team)} (version {PROTOCOL}))"
        compile_tracker()
        super().__init__(Connection(host, port, greeting, traffic), team, _NARROW_VIEW)

    def act(self, command: Action | str | None, *, face: float | None = None, focus_m: float = 0.0) -> None:
        """Send a cycle's body command: an `Action`, or text such as `(tackle 0)`.

        `face` is the angle from the body that the neck should have in the next cycle, and `focus_m` how far
        ahead of the face to focus.
        """
        text = command_text(command) if isinstance(command, Action) else command or ""
        if face is not None and (body := self.perception.body) is not None:
            text += f"(turn_neck {face - body.neck:.1f})"
            text += f"(change_focus {focus_m - body.focus_distance:.2f} {-body.focus_angle:.1f})"
        if text:
            self.connection.send(text)


class CoachClient(Client):
    """The online coach of a team that is already connected. `port` is the players'."""

    def __init__(
        self, team: str, *, host: str = LOCAL_HOST, port: int = PLAYER_PORT, traffic: Traffic | None = None
    ) -> None:
        greeting = f"(init {check_team_name(team)} (version {PROTOCOL}))"
        super().__init__(Connection(host, port + 2, greeting, traffic), team, "(eye on)")


class Trainer(Client):
    """The offline coach, whose moves act at once. It needs `server::coach=true`. `port` is the players'."""

    def __init__(self, *, host: str = LOCAL_HOST, port: int = PLAYER_PORT) -> None:
        super().__init__(Connection(host, port + 1, f"(init (version {PROTOCOL}))"), None, "(eye on)")
        self.connection.send("(ear on)")

    def place_ball(self, ball: Mover) -> None:
        self.connection.send(f"(move (ball) {ball.x:.3f} {ball.y:.3f} 0 {ball.vx:.3f} {ball.vy:.3f})")

    def place_player(self, shirt: Shirt, player: Player) -> None:
        """`shirt` is one that a view has shown."""
        teams = {side: team for team, side in self.perception.briefing.team_sides.items()}
        numbers = f"{player.x:.3f} {player.y:.3f} {player.body:.1f} {player.vx:.3f} {player.vy:.3f}"
        self.connection.send(f"(move (player {teams[shirt[0]]} {shirt[1]}) {numbers})")

    def restore_stamina(self) -> None:
        self.connection.send("(recover)")

    def play_on(self) -> None:
        self.connection.send("(change_mode play_on)")


def command_text(action: Action) -> str:
    if action.kind == "turn":
        return f"(turn {action.angle:.1f})"
    return f"({action.kind} {action.power:.1f} {action.angle:.1f})"


class Listener(Protocol):
    connection: Connection

    @property
    def finished(self) -> bool: ...

    def arrivals(self) -> Iterator[PitchView]: ...


AnyListener = TypeVar("AnyListener", bound=Listener)


def listen(*clients: AnyListener) -> Iterator[tuple[AnyListener, PitchView]]:
    """Each client's views as they come, until the match is over.

    A client's `(done)` goes out only when the next view is asked for, so in sync mode the commands that were
    sent meanwhile count for this cycle.
    """
    with selectors.DefaultSelector() as selector:
        for client in clients:
            selector.register(client.connection.socket, selectors.EVENT_READ)
        while True:
            for client in clients:
                for view in client.arrivals():
                    yield client, view
                if client.finished:
                    return
            selector.select(_PATIENCE_SECONDS)
