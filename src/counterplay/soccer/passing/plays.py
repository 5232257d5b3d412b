"""What a team did with the ball in a log: every spell as a keep, a pass or a shot."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

import numpy as np

from counterplay.soccer.geometry import Floats, Place
from counterplay.soccer.match import Match
from counterplay.soccer.passing import scene as layout
from counterplay.soccer.passing import spells
from counterplay.soccer.situation import TEAM_SIZE, Side, other_side

PlayKind = Literal["keep", "pass", "shot"]
Result = Literal["completed", "lost", "goal", "out", "stopped"]

_OUT = ("kick_in", "corner_kick", "goal_kick")


class Play(NamedTuple):
    """One player's spell at the ball, and what came of it. Places are in the log's field frame."""

    kind: PlayKind
    unum: int
    receiver: int | None
    """Of a pass: who got it or, if it failed, whom it was meant for."""
    result: Result
    """"completed" if the team still has the ball, "lost" if an opponent took or caught it, "goal", "out", or
    "stopped" for any other whistle."""
    first_cycle: int
    last_cycle: int
    """His last with the ball in range, which is that of the kick."""
    end_cycle: int
    """When the next player had the ball, or play stopped."""
    start: Place
    """The ball in `last_cycle`."""
    end: Place
    """The ball in `end_cycle` or, if play stopped there, in the cycle before."""
    set_play: str | None
    """The one that the spell began with, such as "kick_in" or "corner_kick"; None in open play."""
    penalty: bool
    """Whether it is part of a shoot-out."""


def plays_in(match: Match, side: Side) -> list[Play]:
    """The plays of one side, in order. A spell whose end the log does not show is left out."""
    cases = pass_cases(match, side)
    lasts = np.flatnonzero((cases[:, layout.IS_LAST] == 1) & (cases[:, layout.OUTCOME] != layout.NOBODY))
    # Play is on after a set play's first touch, but its taker may touch the ball again before he sends it.
    firsts = np.maximum.accumulate(np.where(cases[:, layout.SPELL] == 0, np.arange(len(cases)), 0))
    return [_play(match, side, cases[last], layout.set_play_of(cases[firsts[last]])) for last in lasts]


def pass_cases(match: Match, side: Side) -> Floats:
    """The scenes of a log with one of the team at the ball, each with what came before and after."""
    return cases_among(layout.scenes_of(match, side), len(match.frames.cycle))


def cases_among(scenes: Iterable[Floats], count: int) -> Floats:
    """The same of any `count` scenes in a row."""
    cases, counts = np.zeros((count + 1, layout.SCENE_WIDTH)), np.zeros(spells.COUNTS, np.int32)
    counts[spells.SLOTS] = len(cases)
    history, ring = np.zeros(spells.HISTORY_WIDTH), cases.ravel()
    for scene in scenes:
        spells.follow(scene, history, ring, counts)
    return cases[: counts[spells.ADDED]].copy()


def kind_of(option: int, holder: int) -> PlayKind:
    return "keep" if option == holder else "shot" if option == layout.SHOT else "pass"


def _play(match: Match, side: Side, case: Floats, set_play: str | None) -> Play:
    cycle, spell, holder, option, taker, end_cycle = (
        int(case[column])
        for column in (
            layout.CYCLE,
            layout.SPELL,
            layout.HOLDER,
            layout.OUTCOME,
            layout.TAKER,
            layout.END_CYCLE,
        )
    )
    frames, kind = match.frames, kind_of(option, holder)
    end = min(int(np.searchsorted(frames.cycle, end_cycle)), len(frames.cycle) - 1)
    result: Result = "completed" if taker < TEAM_SIZE else "lost"
    if kind == "shot" and result == "lost" and (goal := _goal_after_rebound(match, side, end)):
        taker, end, end_cycle = layout.NOBODY, goal, int(frames.cycle[goal])
    if taker == layout.NOBODY:
        result, end = _whistle(match.calls[end], side), max(end - 1, 0)
    return Play(
        kind,
        holder + 1,
        option + 1 if kind == "pass" else None,
        result,
        cycle - spell,
        cycle,
        end_cycle,
        (float(case[layout.BALL + layout.X]), float(case[layout.BALL + layout.Y])),
        (float(frames.ball[end, 0]), float(frames.ball[end, 1])),
        set_play,
        bool(case[layout.MODE] == layout.PENALTY),
    )


def _goal_after_rebound(match: Match, side: Side, rebound: int) -> int | None:
    """The frame in which a shot goes in off a post or an opponent, unless anybody kicks it again first."""
    for frame in range(rebound, len(match.calls)):
        if match.kicked[frame].any():
            break
        if match.calls[frame] != match.calls[rebound]:
            return frame if _whistle(match.calls[frame], side) == "goal" else None
    return None


def _whistle(mode: str, side: Side) -> Result:
    if mode in (f"goal_{side}", f"penalty_score_{side}"):
        return "goal"
    if mode.startswith(_OUT):
        return "out"
    # A log shows a catch as the goalkeeper's free kick. A foul has a mode of its own first.
    return "lost" if mode == f"free_kick_{other_side(side)}" else "stopped"
