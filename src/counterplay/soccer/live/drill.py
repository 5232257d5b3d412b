"""The paper's drill: one player dribbles at the goal, an observer follows, and a trainer starts it over."""

import random
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from counterplay.errors import InputError
from counterplay.files import StrPath, write_atomically
from counterplay.outputs import check_output
from counterplay.soccer.geometry import TOUCH_LINE_Y, heading, length, polar
from counterplay.soccer.live.client import Listener, PlayerClient, Trainer, listen
from counterplay.soccer.live.connection import LOCAL_HOST, PLAYER_PORT
from counterplay.soccer.live.following import DISTANCE_M, follow
from counterplay.soccer.live.monitor import GAME_LOG, Monitor
from counterplay.soccer.live.traffic import Traffic
from counterplay.soccer.live.view import PitchView, Shirt
from counterplay.soccer.physics.forward import can_kick
from counterplay.soccer.situation import TEAM_SIZE, Mover, Player, place

OBSERVERS = "Observer"
FILES = ("game.rcg.gz", "observer.log.gz", "resets.tsv")

_SETTLE_SECONDS = 6.0
"""A team of fewer than eleven is taken to be complete when nobody has joined for this long."""
_MONITOR_PATIENCE_CYCLES = 100
"""A server that shows the monitor nothing for this long never will, and the drill would be for nothing."""
_EPISODE_CYCLES = 250
_STAMINA_CYCLES = 50
_LOOSE_CYCLES, _LOOSE_M = 30, 8.0
_STALLED_CYCLES, _STALLED_M = 12, 0.6
_FINISH_X = 18.0
_OBSERVER_RANGE_M = 5.5


class Reset(NamedTuple):
    cycle: int
    what: str
    """`all`, or `observer` if only he was moved."""
    reason: str


class Drill:
    """The trainer's part. Give `run` each of his views."""

    def __init__(self, trainer: Trainer, dribbler: Shirt, observer: Shirt, seed: int | None) -> None:
        self.resets: list[Reset] = []
        self._trainer, self.dribbler, self._observer = trainer, dribbler, observer
        self._forward = 1 if dribbler[0] == "l" else -1
        self._random = random.Random(seed)
        self._started_at = self._touched_at = 0
        self._trail: deque[complex] = deque(maxlen=_STALLED_CYCLES + 1)

    def run(self, view: PitchView) -> None:
        if view.ball is None or not {self.dribbler, self._observer} <= view.players.keys():
            raise InputError(f"the dribbler or the observer left the server in cycle {view.cycle}")
        bench_the_others(self._trainer, view, self.dribbler, self._observer)
        dribbler, ball = view.players[self.dribbler], view.ball.state
        self._trail.append(place(ball))
        if can_kick(dribbler.state, ball, dribbler.player_type, view.server):
            self._touched_at = view.cycle
        if reason := self._reason_to_restart(view, dribbler.state, ball):
            self._restart(view.cycle, reason)
        elif length(place(view.players[self._observer].state) - place(dribbler.state)) > _OBSERVER_RANGE_M:
            self._place_observer(dribbler.state)
            self.resets.append(Reset(view.cycle, "observer", "too_far"))
        if (view.cycle - self._started_at) % _STAMINA_CYCLES == 0:
            self._trainer.restore_stamina()

    def _reason_to_restart(self, view: PitchView, dribbler: Player, ball: Mover) -> str | None:
        stalled = len(self._trail) > _STALLED_CYCLES and length(self._trail[-1] - self._trail[0]) < _STALLED_M
        reasons = {
            "start": not self.resets,
            "near_goal": ball.x * self._forward > _FINISH_X,
            "near_line": abs(ball.y) > TOUCH_LINE_Y - 2 or ball.x * self._forward < -50,
            "ball_lost": length(place(ball) - place(dribbler)) > _LOOSE_M
            or view.cycle - self._touched_at > _LOOSE_CYCLES,
            "stalled": stalled,
            "timeout": view.cycle - self._started_at >= _EPISODE_CYCLES,
            "whistle": view.play_mode != "play_on" and view.cycle > self._started_at + 1,
        }
        return next((reason for reason, holds in reasons.items() if holds), None)

    def _restart(self, cycle: int, reason: str) -> None:
        between = self._random.uniform
        body = heading(self._forward * polar(1.0, between(-20, 20)))
        dribbler = Player(-self._forward * between(36, 44), between(-20, 20), body=body)
        ball = place(dribbler) + polar(between(0.5, 0.7), body + between(-45, 45))
        self._trainer.place_player(self.dribbler, dribbler)
        self._trainer.place_ball(Mover(ball.real, ball.imag))
        self._place_observer(dribbler)
        self._trainer.play_on()
        self._started_at = self._touched_at = cycle
        self._trail.clear()
        self.resets.append(Reset(cycle, "all", reason))

    def _place_observer(self, dribbler: Player) -> None:
        sight = self._forward * polar(DISTANCE_M, self._random.uniform(-25, 25))
        at = place(dribbler) - sight
        self._trainer.place_player(self._observer, Player(at.real, at.imag, body=heading(sight)))


def bench_the_others(trainer: Trainer, view: PitchView, dribbler: Shirt, other: Shirt) -> None:
    """Keep everybody else behind the dribbler's own goal line, where he has no use for them."""
    bench_x = -56.0 if dribbler[0] == "l" else 56.0
    for shirt, known in view.players.items():
        seat = Player(bench_x, (22.0 + shirt[1]) * (1 if shirt[0] == "l" else -1))
        if shirt not in (dribbler, other) and length(place(known.state) - place(seat)) > 1:
            trainer.place_player(shirt, seat)


def record_drill(
    folder: StrPath,
    *,
    cycles: int = 3000,
    unum: int | None = None,
    seed: int | None = None,
    host: str = LOCAL_HOST,
    port: int = PLAYER_PORT,
    wait_seconds: float = 60.0,
    on_joined: Callable[[], None] = lambda: None,
    on_cycle: Callable[[int], None] = lambda done: None,
) -> Drill:
    """Run the drill on a server with `server::coach=true`, against the team that is there or that joins.

    The dribbler is `unum`, or else the player with the highest number. However the drill ends, `folder` gets
    what was recorded until then.
    """
    folder, traffic = Path(folder), Traffic()
    if taken := [name for name in FILES if (folder / name).exists()]:
        raise InputError(f"{folder}: already holds a drill's {taken[0]}; name a new folder")
    check_output(folder / FILES[0], GAME_LOG)
    with ExitStack() as stack:
        trainer = stack.enter_context(Trainer(host=host, port=port))
        observer = stack.enter_context(PlayerClient(OBSERVERS, host=host, port=port, traffic=traffic))
        monitor = stack.enter_context(Monitor(host, port))
        on_joined()
        briefing = observer.perception.briefing
        own: Shirt = briefing.side or "l", briefing.unum or 0

        def trainers_views() -> Iterator[PitchView]:
            clients: list[Listener] = [monitor, trainer, observer]
            for client, view in listen(*clients):
                if client is trainer:
                    yield view
                else:
                    follow(observer, view)

        views = trainers_views()
        drill = Drill(trainer, await_dribbler(views, own, unum, wait_seconds), own, seed)
        try:
            for view in views:
                drill.run(view)
                on_cycle(done := view.cycle - drill.resets[0].cycle)
                if done > cycles or (done > _MONITOR_PATIENCE_CYCLES and not monitor.cycle):
                    break
        finally:
            if monitor.cycle:
                _save(folder, drill.resets, monitor, traffic)
    if not monitor.cycle:
        raise InputError(f"the server at {host}:{port} showed its monitors nothing, so there is no game log")
    return drill


def await_dribbler(
    views: Iterator[PitchView], observer: Shirt, unum: int | None, wait_seconds: float
) -> Shirt:
    """Take the trainer's views until the other team has joined. Gives `unum`, or its highest number."""
    started_at = changed_at = time.monotonic()
    team: list[Shirt] = []
    for view in views:
        now, present = time.monotonic(), sorted(shirt for shirt in view.players if shirt[0] != observer[0])
        if present != team:
            team, changed_at = present, now
        wanted = [shirt for shirt in team if unum in (None, shirt[1])]
        certain = unum is not None or len(team) == TEAM_SIZE
        if wanted and now - changed_at >= (1.0 if certain else _SETTLE_SECONDS):  # He needs a moment himself.
            return wanted[-1]
        if not wanted and now - started_at > wait_seconds:
            break
    missing = f"player {unum} of the team" if team else "a team"
    raise InputError(f"waited {wait_seconds:g} s, but {missing} did not join the server")


def _save(folder: Path, resets: list[Reset], monitor: Monitor, traffic: Traffic) -> None:
    game, messages, table = (folder / name for name in FILES)
    # The game log comes last: without its resets it would hold wrong cases.
    write_atomically(table, "".join("\t".join(map(str, row)) + "\n" for row in [Reset._fields, *resets]))
    traffic.save(messages)
    monitor.save(game)
