"""Time is frames inside, and the game's own clock for people."""

import math
import re
from dataclasses import dataclass
from numbers import Integral
from typing import Literal

from counterplay.errors import UsageError

Time = int | str
"""A frame, or text with its unit: `3:30`, `1:02:15`, `90s`, `5000f`."""
TimeUnit = Literal["frames", "turns", "milliseconds", "seconds", "minutes"]
"""What the bare numbers of a table count."""

LAST_FRAME = 2**24 - 1
"""Evidence is held in 32-bit floats, which count exactly up to here."""

_ON_THE_CLOCK = re.compile(r"(?:(\d{1,4}):(?=[0-5]\d:))?(\d{1,6}):([0-5]\d(?:\.\d+)?)", re.ASCII)
_WITH_UNIT = re.compile(r"(\d{1,12}(?:\.\d+)?) ?([a-z]+)", re.ASCII)
_MILLISECONDS = {"ms": 1, "s": 1000, "sec": 1000, "m": 60_000, "min": 60_000}


@dataclass(frozen=True, slots=True)
class Clock:
    """One game's frames, and how people write them."""

    frame_ms: float | None
    """How long a frame lasts. None for a game of turns, or of ticks of unknown length."""

    @property
    def second(self) -> int:
        """The fewest frames that are sure to change what `text` shows."""
        return 1 if self.frame_ms is None else math.ceil(1000 / self.frame_ms)

    def frames(self, time: Time) -> int:
        """A moment or a span, as a number of frames."""
        if isinstance(time, str):
            frames = round(self._parse(time))
        elif isinstance(time, int | Integral) and not isinstance(time, bool):
            frames = int(time)
        else:
            raise UsageError(f"{time!r} is not a time: give a whole frame, or text such as {self._examples}")
        if not 0 <= frames <= LAST_FRAME:
            raise UsageError(f"the time {time!r} is outside the game: frames run from 0 to {LAST_FRAME:,}")
        return frames

    def during(self, time: Time) -> int:
        """The frame in which a moment passes. `frames` gives the nearest, which may be the one after it."""
        return math.floor(self._parse(time)) if isinstance(time, str) else self.frames(time)

    def text(self, frames: float) -> str:
        """As people read it, and as `frames` takes it back: `3:30`, or `12f` in a game without a clock."""
        if self.frame_ms is None:
            return f"{frames:.0f}f"
        # A typed time is rounded to the nearest frame, which may lie just before the whole second.
        minutes, seconds = divmod(math.floor((round(frames) + 0.5) * self.frame_ms / 1000 - 1e-9), 60)
        return f"{minutes}:{seconds:02}"

    def _parse(self, text: str) -> float:
        plain = text.strip().lower()
        amount, unit = match.groups() if (match := _WITH_UNIT.fullmatch(plain)) else ("", "")
        if unit == "f" and amount.isdigit():
            return int(amount)
        if self.frame_ms is not None:
            if unit in _MILLISECONDS:
                return float(amount) * _MILLISECONDS[unit] / self.frame_ms
            if match := _ON_THE_CLOCK.fullmatch(plain):
                hours, minutes, seconds = (float(part or 0) for part in match.groups())
                return ((hours * 60 + minutes) * 60 + seconds) * 1000 / self.frame_ms
        fault = "has no unit" if plain.isdigit() else "is not a time"
        raise UsageError(f"{text!r} {fault}: write it like {self._examples}")

    @property
    def _examples(self) -> str:
        return (
            "'12f' (frames or turns)" if self.frame_ms is None else "'3:30' (the clock) or '5000f' (frames)"
        )
