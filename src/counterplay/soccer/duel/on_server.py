"""The same duels on the real server, against a team that the user has connected on the left."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack

from counterplay.errors import InputError
from counterplay.soccer.duel import game
from counterplay.soccer.duel.defenders import Model, OpponentModel, ValueNetwork, decide, new_opponent, watch
from counterplay.soccer.duel.game import RULES, Duel
from counterplay.soccer.duel.playing import blank_log
from counterplay.soccer.duel.results import Result, scoring_starts
from counterplay.soccer.duel.storage import Defender
from counterplay.soccer.geometry import Floats
from counterplay.soccer.live.client import Listener, PlayerClient, Trainer, listen
from counterplay.soccer.live.connection import LOCAL_HOST, PLAYER_PORT
from counterplay.soccer.live.drill import await_dribbler, bench_the_others
from counterplay.soccer.live.following import act_looking_at, point_of_interest
from counterplay.soccer.live.monitor import Monitor
from counterplay.soccer.live.view import PitchView, Shirt
from counterplay.soccer.logs.frames import TACKLE_FAILED, TACKLING
from counterplay.soccer.physics.forward import IDLE, TACKLE, TURN, Command, Encounter, action_of
from counterplay.soccer.physics.inverse import LOG_ROUNDING_M, Blur, kick_flag, recover_blurred, recover_exact
from counterplay.soccer.situation import Mover, Player

TEAM = "Defender"

_LINE_UP_CYCLES = 8
"""The trainer holds everything in place for this long, so that both players find their bearings."""
_BLUR = Blur(ball_move_m=0.05, player_move_m=0.08, degrees=1.5)
_LOOK_AROUND = Command(TURN, 0.0, 55.0, 0.0)


class _TackleMonitor(Monitor):
    """Only a monitor is told whether a tackle succeeded."""

    def __init__(self, host: str, port: int, defender: Shirt) -> None:
        super().__init__(host, port)
        self.tackle_won: bool | None = None
        self._state = re.compile(rf"\(\({defender[0]} {defender[1]}\) \d+ (0x[0-9a-f]+)")

    def arrivals(self) -> Iterator[PitchView]:
        while (text := self.connection.receive()) is not None:
            state = int(found[1], 16) if (found := self._state.search(text)) else 0
            if state & TACKLING and self.tackle_won is None:
                self.tackle_won = not state & TACKLE_FAILED
        return iter(())


class _Agent:
    """The defender's part in one duel: from each view to a command."""

    def __init__(self, value: ValueNetwork, opponent: OpponentModel, dribbler: Shirt, own: Shirt) -> None:
        self._value, self._opponent, self._dribbler, self._own = value, opponent, dribbler, own
        self._duel: Duel | None = None
        self._cycle_seen = -2
        """The last cycle in which he saw both the ball and the dribbler."""

    def command(self, view: PitchView) -> Command:
        if view.ball is None:
            return _LOOK_AROUND
        ball, dribbler = view.ball, view.players.get(self._dribbler)
        at_the_ball = Player(ball.state.x - 0.5, ball.state.y)
        scene = _scene(ball.state, dribbler.state if dribbler else at_the_ball, view.players[self._own].state)
        clear = dribbler is not None and ball.seen and dribbler.seen
        duel = game.duel_from(scene, 0, dribbler.player_type if dribbler else RULES.player_type)
        if self._duel and dribbler and clear and view.cycle == self._cycle_seen + 1:
            states = *self._duel.scene[:2], *scene[:2]
            given = *states, dribbler.player_type, RULES.server, kick_flag(dribbler.kicked)
            seen = (
                recover_exact(*given, LOG_ROUNDING_M)
                if view.observer is None
                else recover_blurred(*given, _BLUR)
            )
            if not (ball.disturbed or dribbler.disturbed):
                watch(self._opponent, self._duel, seen)
            duel = game.follow(self._duel._replace(dribbler_type=dribbler.player_type), scene, seen)
        self._duel, self._cycle_seen = duel, view.cycle if clear else self._cycle_seen
        return decide(duel, self._value, self._opponent, IDLE)


class _Pitch:
    """The three clients, and one duel after the other."""

    def __init__(self, stack: ExitStack, host: str, port: int, exact: bool, wait_seconds: float) -> None:
        self._trainer = stack.enter_context(Trainer(host=host, port=port))
        self._player = stack.enter_context(PlayerClient(TEAM, host=host, port=port))
        briefing = self._player.perception.briefing
        if briefing.side != "r":
            raise InputError("the dribbler must play on the left: connect his team to the server first")
        self.own: Shirt = "r", briefing.unum or 0
        self._monitor = stack.enter_context(_TackleMonitor(host, port, self.own))
        self._eyes = self._trainer if exact else self._player
        clients: list[Listener] = [self._monitor, self._trainer, self._player]
        self._views = listen(*clients)
        exact_views = (view for client, view in self._views if client is self._trainer)
        self.dribbler = await_dribbler(exact_views, self.own, None, wait_seconds)

    def duel(self, start: Encounter, agent: _Agent, states: Floats) -> tuple[int, int]:
        """Play one, and fill `states`. Gives its cycles and its ending."""
        first = self._line_up(start) + 1
        tackled_at = None
        for client, view in self._views:
            clock = view.cycle - first
            if clock < 0:
                continue
            if client is self._trainer:
                scene, dribbler_type = self._exact_scene(view), view.players[self.dribbler].player_type
                since_tackle = 0 if tackled_at is None else clock - tackled_at
                if since_tackle <= 1:
                    game.write_duel(
                        states[min(clock, game.MOST_CYCLES)], game.duel_from(scene, clock, dribbler_type)
                    )
                if since_tackle <= 0 and (ending := game.standing(scene, clock, dribbler_type)):
                    return min(clock, game.MOST_CYCLES), ending
                judged = self._monitor.tackle_won is not None or since_tackle > RULES.server.tackle_cycles
                if since_tackle > 1 and judged:
                    return clock - since_tackle + 1, game.WON if self._monitor.tackle_won else game.MISSED
            if client is self._eyes and tackled_at is None and clock < game.MOST_CYCLES:
                command = agent.command(view)
                if command.kind == TACKLE:
                    tackled_at, self._monitor.tackle_won = clock, None
                    self._player.act("(tackle 0)")
                else:
                    self._act(view, command)
        raise InputError("the match ended before the duels did: start the server with server::coach=true")

    def _line_up(self, start: Encounter) -> int:
        """Gives the cycle in which everything was last put in place."""
        held = 0
        for client, view in self._views:
            if client is self._player:
                self._act(view, IDLE)
                continue
            self._exact_scene(view)
            bench_the_others(self._trainer, view, self.dribbler, self.own)
            self._trainer.place_ball(start.ball)
            self._trainer.place_player(self.dribbler, start.player)
            self._trainer.place_player(self.own, start.rival)
            self._trainer.restore_stamina()
            if view.play_mode != "play_on":
                self._trainer.play_on()
            held += 1
            if held >= _LINE_UP_CYCLES and not any(
                view.players[who].frozen for who in (self.dribbler, self.own)
            ):
                return view.cycle
        return -1

    def _act(self, view: PitchView, command: Command) -> None:
        if view.observer is None:
            self._player.act(action_of(command))
        elif view.ball is None or (not view.ball.seen and command == IDLE):
            neck = (-60.0, 0.0, 60.0)[view.cycle % 3]
            self._player.act(action_of(command), face=neck)
        else:
            act_looking_at(self._player, view, action_of(command), point_of_interest(view, view.ball.state))

    def _exact_scene(self, view: PitchView) -> Encounter:
        if view.ball is None or not {self.dribbler, self.own} <= view.players.keys():
            raise InputError(f"the dribbler or the defender left the server in cycle {view.cycle}")
        return _scene(view.ball.state, view.players[self.dribbler].state, view.players[self.own].state)


def duel_on_server(
    defenders: Mapping[Model, Sequence[Defender]],
    duels: int,
    *,
    exact: bool = False,
    host: str = LOCAL_HOST,
    port: int = PLAYER_PORT,
    wait_seconds: float = 60.0,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> list[Result]:
    """Each model plays `duels` from the same starts, taking turns, with an empty case base at first.

    The defender goes by his own vision, or with `exact` by the trainer's view. No oracle can play here.
    """
    models = [model for model in defenders if model != "oracle"]
    opponents = {model: new_opponent(model) for model in models}
    records = {model: blank_log(duels) for model in models}
    starts = scoring_starts(0, duels)
    for model in models:  # Compile now: the server does not wait for that.
        duel = game.read_duel(starts[0])
        decide(duel, defenders[model][0].value, opponents[model], IDLE)
        watch(new_opponent(model), duel, IDLE)
    with ExitStack() as stack:
        pitch = _Pitch(stack, host, port, exact, wait_seconds)
        for number, start in enumerate(starts):
            progress(number, duels)
            for model in models:
                value, record = defenders[model][number % len(defenders[model])].value, records[model]
                agent = _Agent(value, opponents[model], pitch.dribbler, pitch.own)
                record.cycles[number], record.endings[number] = pitch.duel(
                    game.read_duel(start).scene, agent, record.states[number]
                )
    return [Result.of(model, [records[model]]) for model in models]


def _scene(ball: Sequence[float], dribbler: Sequence[float], defender: Sequence[float]) -> Encounter:
    """With floats throughout, or the kernels would be compiled again for each mix of types."""
    return Encounter(Mover(*map(float, ball)), Player(*map(float, dribbler)), Player(*map(float, defender)))
