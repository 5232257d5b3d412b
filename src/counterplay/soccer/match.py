"""A recorded match, and the cases in it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from counterplay.errors import InputError
from counterplay.files import InputFile, StrPath
from counterplay.soccer.geometry import GOAL_X, Flags, Floats
from counterplay.soccer.logs import frames as log
from counterplay.soccer.logs.rcg import read_frames, warn_of_faults
from counterplay.soccer.logs.resets import read_resets
from counterplay.soccer.parameters import PlayerType
from counterplay.soccer.physics.forward import kick_range
from counterplay.soccer.physics.inverse import anything_moved, recover_action, tackle_explains
from counterplay.soccer.situation import (
    SIDES,
    TEAM_SIZE,
    Action,
    Case,
    Mover,
    Player,
    Side,
    Situation,
    Spell,
    attacked_goal_x,
)

KEEPER_RANGE_M = 25.0
"""A goalkeeper's step is a case while an attacker this near to the goal has the ball."""


class Step(NamedTuple):
    """A case, and what came of it."""

    situation: Situation
    action: Action
    """Recovered from the states alone."""
    next_ball: Mover
    next_player: Player
    executed: str | None
    """The kind of action by the server's own counters, where they are known. For scoring only."""

    def to_dict(self) -> dict[str, object]:
        """What really happened: the action, and where the ball and the player were a cycle later."""
        return self.action.to_dict() | {"ball": self.next_ball[:2], "player": self.next_player[:2]}


@dataclass(frozen=True, repr=False)
class Match:
    """A game log, as `read_match` gives it."""

    file: str
    frames: log.Frames
    resets: frozenset[int] = frozenset()
    """The cycles in which a trainer moved something."""

    @classmethod
    def of_log(cls, file: InputFile, frames: log.Frames) -> "Match":
        """With the resets of a drill, if its `resets.tsv` lies beside the log."""
        resets = frozenset[int]() if file.member else read_resets(file.path.with_name("resets.tsv"))
        return cls(str(file), frames, resets)

    def __repr__(self) -> str:
        return f"<Match {self.team('l')} against {self.team('r')}, {len(self.frames.cycle):,} frames>"

    def team(self, side: Side) -> str:
        """The name of the team on side "l" or "r"."""
        return self.frames.teams[SIDES.index(side)] or {"l": "left", "r": "right"}[side]

    def cases(self, side: Side | None = None) -> Iterator[Case]:
        """Each situation in which a player had the ball in range, with what he did; of one side or both."""
        return ((step.situation, step.action) for step in self.steps(side))

    def steps(self, side: Side | None = None) -> Iterator[Step]:
        """The cases, each with the state that followed."""
        return self._steps(self._holding, side)

    def keeper_steps(self, side: Side | None = None, *, loose_ball: bool = False) -> Iterator[Step]:
        """The goalkeepers' steps while an attacker near their goal has the ball.

        `loose_ball` adds all other steps with the ball in their third of the pitch, to learn from.
        A keeper's `spell` is what he has been seen to do since the ball came there.
        """
        frames, keepers = self.frames, self._free & (self.states & log.GOALIE != 0)
        in_his_third = np.sign(frames.players[:, :, log.X]) * frames.ball[:, :1] > GOAL_X / 3
        watched = keepers & (in_his_third | self._threatened[:, np.arange(log.PLAYERS) // TEAM_SIZE])
        cycles = {each: self.cycles_under_attack(each) for each in SIDES}
        return (
            step
            for step in self._steps(watched, side)
            if loose_ball or step.situation.cycle in cycles[step.situation.side]
        )

    def cycles_under_attack(self, side: Side) -> set[int]:
        """Those in which an attacker has the ball within `KEEPER_RANGE_M` of this side's goal."""
        return set(self.frames.cycle[:-1][self._threatened[:-1, SIDES.index(side)] & self._goes_on].tolist())

    def latest_situations(self) -> list[Situation]:
        """The ball holders' situations in the last frame, whose outcome the log does not hold."""
        last = len(self.frames.cycle) - 1
        spells = {
            (step.situation.side, step.situation.unum): step.situation.spell.after(step.action)
            for step in self.steps()
            if step.situation.cycle + 1 == self.frames.cycle[last]
        }
        return [
            self._situation(last, player, spells.get(_shirt(player), Spell()))
            for player in np.flatnonzero(self._holding[last]).tolist()
        ]

    def set_play_step(self, frame: int, side: Side, unum: int) -> Step:
        """What a player did at a dead ball. That is no case, since the referee may move both of them."""
        player = player_index(side, unum)
        situation = self._situation(frame, player, Spell())
        ball, after = self._ball(frame + 1), self._player(frame + 1, player)
        is_moved = anything_moved(situation, ball, after)
        action = Action("turn") if is_moved else recover_action(situation, ball, after)
        return Step(situation, action, ball, after, executed=None)

    def require_velocities(self) -> None:
        """Refuse a log from which no action can be recovered."""
        if self.frames.version == "2":
            raise InputError(
                f"{self.file}: is a version 2 log, too coarse for actions: it has no velocities, and "
                "positions on a 6 cm grid. Record with server::game_log_version=6"
            )

    @cached_property
    def states(self) -> NDArray[np.int64]:
        """By frame and player: the bits of his state, such as `GOALIE`. 0 if he is absent."""
        self.require_velocities()
        return self.frames.players[:, :, log.STATE].astype(np.int64)

    @cached_property
    def on_the_pitch(self) -> Flags:
        """By frame and player."""
        is_there: Flags = (self.states != 0) & (self.states & log.OFF_THE_PITCH == 0)
        return is_there

    @cached_property
    def kicked(self) -> Flags:
        """By frame and player: whether he kicked the ball in the cycle before."""
        kicked: Flags = self.states & (log.KICKED | log.KICK_FAILED) == log.KICKED
        return kicked

    @cached_property
    def tackled(self) -> Flags:
        """By frame and player: whether he began a tackle in the cycle before."""
        tackling = self.states & log.TACKLING != 0
        counts = self.frames.players[:, :, log.COLUMNS.index("tackle")]
        # The state hides a tackle straight after another, and one that is sent off. Old logs have no counter.
        began = (tackling[1:] & ~tackling[:-1]) | (counts[1:] > counts[:-1])
        return np.vstack([np.zeros(log.PLAYERS, np.bool_), began])

    @cached_property
    def calls(self) -> list[str]:
        """By frame: the play mode. A golden goal, which a log shows only as the end, has a goal's mode."""
        modes, ball_x = self.frames.mode, self.frames.ball[-1, 0]
        side = SIDES[int(ball_x < 0)]
        called = sum(mode == f"goal_{side}" for mode, _ in groupby(modes))
        is_in = modes[-1] == "time_over" and abs(ball_x) > GOAL_X
        return (
            [*modes[:-1], f"goal_{side}"]
            if is_in and called < self.frames.score[SIDES.index(side)]
            else modes
        )

    @cached_property
    def _live(self) -> Flags:
        return np.array([mode == "play_on" or mode.startswith("penalty_taken") for mode in self.frames.mode])

    @cached_property
    def _goes_on(self) -> Flags:
        """By frame but the last: whether the next frame follows from it by the physics."""
        cycle = self.frames.cycle
        goes_on: Flags = (np.diff(cycle) == 1) & self._live[1:] & ~np.isin(cycle[:-1], list(self.resets))
        return goes_on

    @cached_property
    def _free(self) -> Flags:
        """By frame and player: whether play is on and he can act."""
        free: Flags = self.on_the_pitch & (self.states & log.FROZEN == 0) & self._live[:, None]
        return free

    @cached_property
    def kick_ranges(self) -> Floats:
        """By frame and player: how far from his centre he can kick the ball."""
        frames, types = self.frames, self.frames.players[:, :, log.TYPE].copy()
        ranges = np.full(types.shape, kick_range(PlayerType(), frames.server))
        for number, player_type in frames.player_types.items():
            ranges[types == number] = kick_range(player_type, frames.server)
        return ranges

    @cached_property
    def _holding(self) -> Flags:
        """By frame and player: whether he is free and has the ball in range."""
        frames = self.frames
        x, y = (frames.players[:, :, log.X + axis] - frames.ball[:, axis, None] for axis in range(2))
        holding: Flags = self._free & (x * x + y * y <= self.kick_ranges**2)
        return holding

    @cached_property
    def _threatened(self) -> Flags:
        """By frame and side: whether an attacker has the ball near its goal."""
        frames = self.frames
        threatened = np.zeros((len(frames.cycle), len(SIDES)), np.bool_)
        for frame, attacker in np.argwhere(self._holding).tolist():
            left = attacker < TEAM_SIZE
            goal_x = attacked_goal_x(left, frames.mode[frame] != "play_on", frames.ball[frame, 0])
            x, y = frames.players[frame, attacker, log.X : log.Y + 1].tolist()
            if math.hypot(x - goal_x, y) <= KEEPER_RANGE_M:
                threatened[frame, int(left)] = True
        return threatened

    def _steps(self, wanted: Flags, side: Side | None) -> Iterator[Step]:
        next_states = self.states[1:]
        usable = wanted[:-1] & self._goes_on[:, None] & (next_states != 0) & (next_states & log.TACKLING == 0)
        spells: dict[tuple[int, int], Spell] = {}
        for frame, player in np.argwhere(usable).tolist():
            if side not in (None, _shirt(player)[0]):
                continue
            situation = self._situation(frame, player, spells.pop((frame, player), Spell()))
            ball, after = self._ball(frame + 1), self._player(frame + 1, player)
            if anything_moved(situation, ball, after):
                continue
            action = recover_action(situation, ball, after)
            if action.kind == "kick" and self._lost_to_a_foul(frame, player, situation, ball):
                action = Action("turn")
            spells[frame + 1, player] = situation.spell.after(action)
            yield Step(situation, action, ball, after, self._executed(frame, player))

    def _ball(self, frame: int) -> Mover:
        return Mover(*self.frames.ball[frame].tolist())

    def _player(self, frame: int, player: int) -> Player:
        return Player(*self.frames.players[frame, player, log.X : log.NECK + 1].tolist())

    def _situation(self, frame: int, player: int, spell: Spell) -> Situation:
        frames = self.frames
        own = frames.players[frame, player].tolist()
        motions = frames.players[frame, :, log.X : log.VY + 1].tolist()
        teams: tuple[list[Mover], list[Mover]] = [], []
        for other, is_there in enumerate(self.on_the_pitch[frame].tolist()):
            if is_there and other != player:
                teams[other // TEAM_SIZE].append(Mover._make(motions[other]))
        player_type = frames.player_types.get(int(own[log.TYPE]), PlayerType())
        if own[log.EFFORT] > 0.01:
            player_type = player_type._replace(effort=own[log.EFFORT])
        side, unum = _shirt(player)
        return Situation(
            ball=self._ball(frame),
            player=self._player(frame, player),
            side=side,
            unum=unum,
            cycle=int(frames.cycle[frame]),
            teammates=tuple(teams[side == "r"]),
            opponents=tuple(teams[side == "l"]),
            spell=spell,
            penalty=frames.mode[frame].startswith("penalty_taken"),
            player_type=player_type,
            server=frames.server,
        )

    def _lost_to_a_foul(self, frame: int, player: int, situation: Situation, ball: Mover) -> bool:
        """A foul costs a player his command if the server takes it first. The ball's move is then not his."""
        before, after = self.states[frame : frame + 2]
        return bool(after[player] & log.FOULED) and any(
            tackle_explains(situation, ball, self._player(frame, tackler))
            for tackler in np.flatnonzero(after & ~before & log.TACKLING).tolist()
        )

    def _executed(self, frame: int, player: int) -> str | None:
        before, after = self.frames.players[frame : frame + 2, player, log.FIRST_COUNTER :].tolist()
        if not any(after):
            return None
        return next(
            (name for name, old, new in zip(log.COUNTERS, before, after, strict=True) if new != old), "turn"
        )


def read_match(path: StrPath) -> Match:
    """Read an `.rcg` of any version from 2 on, gzipped or not, and a drill's `resets.tsv` beside it.

    A log that is cut off or damaged gives its whole frames, and a warning.
    """
    frames = read_frames(path)
    warn_of_faults(path, frames)
    return Match.of_log(InputFile(Path(path)), frames)


def player_index(side: Side, unum: int) -> int:
    """A player's place in a log's arrays."""
    return SIDES.index(side) * TEAM_SIZE + unum - 1


def team_columns(side: Side) -> slice:
    """A team's places in a log's arrays."""
    return slice(player_index(side, 1), player_index(side, TEAM_SIZE) + 1)


def _shirt(player: int) -> tuple[Side, int]:
    return SIDES[player // TEAM_SIZE], player % TEAM_SIZE + 1
