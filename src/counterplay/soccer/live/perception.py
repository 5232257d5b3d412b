"""One client's messages, in whatever order they come, into at most one view a cycle."""

import re
from collections import deque
from collections.abc import Iterator
from itertools import chain

from counterplay.errors import InputError
from counterplay.files import StrPath
from counterplay.soccer.live.briefing import Briefing
from counterplay.soccer.live.coach import CoachEye
from counterplay.soccer.live.connection import MOST_EARLY_MESSAGES
from counterplay.soccer.live.messages import (
    TEAM_NAME,
    Body,
    Call,
    Message,
    Parameters,
    See,
    SeeGlobal,
    Substitution,
    Welcome,
    parse,
)
from counterplay.soccer.live.tracker import VisionTracker
from counterplay.soccer.live.traffic import read_traffic
from counterplay.soccer.live.view import PitchView

# What the referee announces besides the play modes.
_EVENTS = re.compile(r"(yellow|red)_card_.*|foul_[lr]|goalie_catch_ball_.|penalty_(onfield|winner|foul)_.")
# The clock stands still in these modes, so that one cycle's number comes many times.
_CLOCK_STOPPED = re.compile(
    r"before_kick_off|half_time|time_.*|goal_[lr](_\d+)?|(offside|foul_\w+|back_pass|\w+_fault|illegal_defense)_."
)
_LEAP_CYCLES = 3
_GREETING = re.compile(rf"\(init ({TEAM_NAME})")


class Perception:
    def __init__(self, team: str | None = None) -> None:
        self.briefing = Briefing(team)
        self.welcomed = False
        self.play_mode = "before_kick_off"
        self.body: Body | None = None
        """The latest `sense_body`."""
        self._called_at: int | None = None
        self._cycle = -1
        self._doubted: list[int] = []
        self._halves: dict[int, Body | See] = {}
        self._coach = CoachEye(self.briefing)
        self._tracker: VisionTracker | None = None

    def take(self, message: Message | None) -> PitchView | None:
        """The view that this message completes, if it completes one."""
        match message:
            case Welcome() if not self.welcomed:
                self.welcomed = True
                self.briefing.side, self.briefing.unum = message.side, message.unum
                self.play_mode = message.play_mode or self.play_mode
            case Parameters():
                self.briefing.note_parameters(message)
            case Substitution():
                shirt = self.briefing.note_substitution(message)
                (self._tracker or self._coach).forget(shirt)
            case Call() if message.cycle >= (self._called_at or 0) and not _EVENTS.fullmatch(message.text):
                # A damaged call may name a far later cycle. Capping it keeps the next calls from looking old.
                self.play_mode, self._called_at = message.text, min(message.cycle, self._cycle + 1)
            case SeeGlobal() if self.welcomed and self.briefing.unum is None and self._is_next(message.cycle):
                return self._coach.look(message, self.play_mode)
            case Body() | See():
                return self._pair(message)
        return None

    def _pair(self, half: Body | See) -> PitchView | None:
        """A player's view takes both messages of a cycle."""
        side, unum = self.briefing.side, self.briefing.unum
        other = self._halves.pop(half.cycle, None)
        body, see = (half, other) if isinstance(half, Body) else (other, half)
        if not (isinstance(body, Body) and isinstance(see, See)):
            self._halves[half.cycle] = half
            if len(self._halves) > _LEAP_CYCLES:
                del self._halves[next(iter(self._halves))]
            return None
        if side is None or unum is None or not self._is_next(see.cycle):
            return None
        self.body = body
        self._tracker = self._tracker or VisionTracker(self.briefing, (side, unum))
        return self._tracker.look(body, see, self.play_mode)

    def _is_next(self, cycle: int) -> bool:
        """Move the clock on to `cycle`, unless that is a repeat or late.

        The clock leaps, or goes back, only when the cycles after agree: one wrong number must not make all
        the right ones look late.
        """
        ahead = cycle - self._cycle
        if not (0 < ahead <= _LEAP_CYCLES or self._cycle < 0 or (ahead == 0 and self._clock_stopped())):
            follows = self._doubted and 0 <= cycle - self._doubted[-1] <= _LEAP_CYCLES
            self._doubted = [*self._doubted[-10:], cycle] if follows else [cycle]
            if ahead == 0 or len(set(self._doubted)) < (2 if ahead > 0 else 10):
                return False
        self._cycle, self._doubted = cycle, []
        self._called_at = cycle if self._called_at is None else self._called_at
        # The referee ends every set play within `drop_ball_time`. If one seems to last longer, we missed
        # his call to play on.
        overdue = cycle - self._called_at > max(self.briefing.settings["drop_ball_time"], 100) + _LEAP_CYCLES
        if overdue and not self.play_mode.startswith(("penalty", "time_")):
            self.play_mode = "play_on"
        return True

    def _clock_stopped(self) -> bool:
        return self._cycle == 0 or _CLOCK_STOPPED.fullmatch(self.play_mode) is not None


class Playback:
    """Recorded traffic, through the same perception as a live client's."""

    def __init__(self, path: StrPath, team: str | None = None) -> None:
        traffic, welcome = read_traffic(path), None
        early: deque[tuple[str, str]] = deque(maxlen=MOST_EARLY_MESSAGES)
        for direction, text in traffic:
            if direction == "send" and (greeting := _GREETING.match(text)):
                team = greeting[1]
            elif direction == "recv" and text.startswith("(init ") and (welcome := parse(text)):
                break
            early.append((direction, text))
        if welcome is None:
            raise InputError(
                f"{path}: is not a client's recorded traffic: it lacks the server's answer to init, "
                "which says on which side the client plays"
            )
        self._traffic = chain(early, traffic)
        self.perception = Perception(team)
        self.perception.take(welcome)

    def views(self) -> Iterator[PitchView]:
        """A view for each cycle of the recording, which is read as they are asked for."""
        for direction, text in self._traffic:
            if direction == "recv" and (view := self.perception.take(parse(text))):
                yield view
