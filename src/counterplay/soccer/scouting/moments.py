"""A match as the moments that a scouting report counts: each time on the ball, tackle, foul and goal."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Literal, NamedTuple

import numpy as np

from counterplay.soccer.geometry import GOAL_X, Place
from counterplay.soccer.logs import frames as log
from counterplay.soccer.match import Match, team_columns
from counterplay.soccer.passing.plays import Play, plays_in
from counterplay.soccer.passing.scene import SET_PLAYS
from counterplay.soccer.situation import Side, other_side

MomentKind = Literal["pass", "shot", "keep", "tackle", "foul", "goal", "formation"]

SHOT_FOLLOWS_CYCLES = 100
"""A set play has led to a shot if one comes this soon, and the team has not lost the ball meanwhile."""

_FOULS = ("foul_charge", "foul_push", "foul_multiple_attack", "foul_ballout")
_CARDS = {log.RED_CARD: "red card", log.YELLOW_CARD: "yellow card"}
_BUILD_UP_CYCLES, _TACKLE_CYCLES = 50, 10
_DEAD_BALL_M = 0.5


class MatchMoment(NamedTuple):
    """Something that happened. Places are turned so that the scouted team attacks towards +x.

    A pass, a shot or a keep is one player's whole time on the ball, named for how it ended: a keep is one
    that ended before he had passed or shot.
    """

    match: int
    """An index into the report's matches."""
    kind: MomentKind
    unum: int | None
    first_cycle: int
    cycle: int
    """That of the kick, the tackle or the whistle."""
    last_cycle: int
    start: Place
    """The ball in `cycle`."""
    end: Place
    """The ball in `last_cycle`."""
    result: str = ""
    """"completed", "goal", "lost", "out", "offside" or "stopped"; "won" or "missed"; or a card."""
    receiver: int | None = None
    """Of a pass: who got it or, if it failed, whom it was meant for."""
    is_loss: bool = False
    """Whether the opponents had the ball next, in play or for a restart. A shot is never a loss."""
    carried_m: float = 0.0
    """From where he got the ball to where he played it."""
    set_play: str | None = None
    waited_cycles: int = 0
    """From the award of a set play to the first touch."""
    led_to_shot: bool = False
    """Known of set plays only."""

    @property
    def length_m(self) -> float:
        return math.dist(self.start, self.end)

    def __str__(self) -> str:
        what: str = self.kind
        if self.kind == "pass":
            what = (
                f"pass {'to' if self.result == 'completed' else 'for'} {self.receiver}, {self.length_m:.0f} m"
            )
        elif self.kind == "shot":
            what = f"shot from {math.dist(self.start, (math.copysign(GOAL_X, self.start[0]), 0)):.0f} m"
        elif self.kind == "keep":
            what = "on the ball"
        elif self.kind == "formation":
            what = f"{self.last_cycle - self.first_cycle + 1} cycles"
        parts = (
            (self.set_play or "").replace("_", " "),
            what,
            "" if self.result == "completed" else self.result,
        )
        return ("" if self.unum is None else f"player {self.unum}: ") + ", ".join(filter(None, parts))


class MomentFinder:
    """Finds the moments of either side of one match, as the scouted `side` sees the pitch."""

    def __init__(self, match: Match, side: Side, number: int) -> None:
        self._match, self._frames, self._number = match, match.frames, number
        self._forward = 1.0 if side == "l" else -1.0
        self._cycles: list[int] = match.frames.cycle.tolist()
        self._calls = [next(run) for _, run in groupby(enumerate(match.calls), key=lambda call: call[1])]
        """The first frame and the name of each play mode, in order."""
        self._call_cycles = [self._cycles[frame] for frame, _ in self._calls]

    def of(self, side: Side) -> list[MatchMoment]:
        """In order. A shoot-out is left out, since it is no part of the team's play."""
        on_the_ball = list(self._on_the_ball(side))
        found = [*_with_shots_noted(on_the_ball), *self._tackles(side), *self._whistles(side, on_the_ball)]
        return sorted(found, key=lambda moment: moment.cycle)

    def _on_the_ball(self, side: Side) -> Iterator[MatchMoment]:
        plays = [
            each for each in plays_in(self._match, side) if not (each.penalty or self._is_lining_up(each))
        ]
        first, last_award = None, None
        for play, following in zip(plays, [*plays[1:], None], strict=False):
            first = first or play
            is_dribbling = play.kind == "keep" and play.result == "completed"
            if not (is_dribbling and following and following.unum == play.unum):
                moment = self._time_on_the_ball(first, play, side)
                # A goal kick lasts until the ball has left the penalty area, which may take several passes.
                if first.set_play and (award := self._call_at(first.first_cycle)) != last_award:
                    moment, last_award = self._as_set_play(moment, first.set_play, award), award
                yield moment
                first = None

    def _time_on_the_ball(self, first: Play, last: Play, side: Side) -> MatchMoment:
        result: str = last.result
        is_loss = result == "lost"
        if result in ("out", "stopped"):
            calls = [mode for _, mode in self._calls[bisect_left(self._call_cycles, last.end_cycle) :][:2]]
            is_loss = any(mode == f"{name}_{other_side(side)}" for mode in calls for name in SET_PLAYS[1:])
            result = "offside" if f"offside_{side}" in calls else result
        start = self._turned(last.start)
        return MatchMoment(
            self._number,
            last.kind,
            last.unum,
            first.first_cycle,
            last.last_cycle,
            last.end_cycle,
            start,
            self._turned(last.end),
            result,
            last.receiver,
            is_loss and last.kind != "shot",
            0.0 if last.set_play else math.dist(self._ball(self._frame_of(first.first_cycle)), start),
        )

    def _is_lining_up(self, play: Play) -> bool:
        """Whether a player only came near the dead ball of a set play."""
        is_taken = self._calls[self._call_at(play.end_cycle)][1] == "play_on"
        return bool(play.set_play) and not is_taken and math.dist(play.start, play.end) < _DEAD_BALL_M

    def _call_at(self, cycle: int) -> int:
        """The number of the referee's latest call."""
        return bisect_right(self._call_cycles, cycle) - 1

    def _as_set_play(self, moment: MatchMoment, name: str, award: int) -> MatchMoment:
        # A log shows a catch as a free kick straight out of play. Any other follows the call of an offence.
        is_catch = name == "free_kick" and self._calls[max(award - 1, 0)][1] == "play_on"
        first_touch = min([moment.cycle, *(cycle - 1 for cycle in self._call_cycles[award + 1 : award + 2])])
        waited = first_touch - self._call_cycles[award]
        return moment._replace(set_play="after_a_catch" if is_catch else name, waited_cycles=waited)

    def _tackles(self, side: Side) -> Iterator[MatchMoment]:
        states = self._match.states[:, team_columns(side)]
        for after, player in np.argwhere(self._match.tackled[:, team_columns(side)]).tolist():
            if not self._frames.mode[after - 1].startswith("penalty"):
                result = "missed" if states[after, player] & log.TACKLE_FAILED else "won"
                yield self._around(after - 1, "tackle", player + 1, _TACKLE_CYCLES, result)

    def _whistles(self, side: Side, on_the_ball: list[MatchMoment]) -> Iterator[MatchMoment]:
        states, tackled = (each[:, team_columns(side)] for each in (self._match.states, self._match.tackled))
        scorers = {moment.last_cycle: moment.unum for moment in on_the_ball if moment.result == "goal"}
        for frame, mode in self._calls[1:]:
            if mode == f"goal_{side}":
                yield self._around(frame, "goal", scorers.get(self._cycles[frame]), _BUILD_UP_CYCLES)
            elif mode.removesuffix(f"_{side}") in _FOULS:
                new = states[frame] & ~states[frame - 1]
                booked = new & (log.RED_CARD | log.YELLOW_CARD)
                offenders = np.flatnonzero(booked if booked.any() else tackled[frame]).tolist()
                card = next((name for bit, name in _CARDS.items() if (new & bit).any()), "")
                yield self._around(
                    frame, "foul", offenders[0] + 1 if offenders else None, _TACKLE_CYCLES, card
                )

    def _around(
        self, frame: int, kind: MomentKind, unum: int | None, lead: int, result: str = ""
    ) -> MatchMoment:
        cycle, ball = self._cycles[frame], self._ball(frame)
        return MatchMoment(self._number, kind, unum, cycle - lead, cycle, cycle, ball, ball, result)

    def _frame_of(self, cycle: int) -> int:
        """The last one, if the clock stood still."""
        return max(bisect_right(self._cycles, cycle) - 1, 0)

    def _ball(self, frame: int) -> Place:
        return self._turned(self._frames.ball[frame].tolist())

    def _turned(self, place: Sequence[float]) -> Place:
        return self._forward * place[0], self._forward * place[1]


def _with_shots_noted(on_the_ball: list[MatchMoment]) -> Iterator[MatchMoment]:
    for number, moment in enumerate(on_the_ball):
        if moment.set_play is None:
            yield moment
            continue
        later = (each for each in on_the_ball[number:] if each.kind == "shot" or each.result != "completed")
        last = next(later, moment)
        is_soon = last.cycle <= moment.cycle + SHOT_FOLLOWS_CYCLES
        yield moment._replace(led_to_shot=is_soon and (last.kind == "shot" or last.result == "goal"))
