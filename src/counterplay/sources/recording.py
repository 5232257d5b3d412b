"""Keeping only what will be asked of a replay. That takes kilobytes, where its playback takes megabytes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

from counterplay.errors import UsageError
from counterplay.strategy.starts import EstimatedStarts, Starts
from counterplay.strategy.timeline import Timeline

_Answer = TypeVar("_Answer")


@dataclass(frozen=True, slots=True)
class Recording:
    """What to keep of each replay, by frame. None is the whole game. The default is what training needs."""

    known_at: Sequence[int | None] = (None,)
    """When it will be asked what each player had begun."""
    seen_at: Sequence[int | None] = (None,)
    """When it will be asked what his opponent had seen of that."""

    def of(self, sides: Sequence[Timeline]) -> list[Timeline]:
        """Sides of one game, without their hold on its replay."""
        lazy = {
            id(x): x
            for side in sides
            for x in (side.starts, side.rival_starts)
            if isinstance(x, EstimatedStarts)
        }
        known: dict[int, dict[int | None, Starts]] = {key: {} for key in lazy}
        for frame in self.known_at:  # Frame by frame, as the sides share each playback.
            for key, starts in lazy.items():
                known[key][frame] = (starts if frame is None else starts.until(frame)).settled()
        kept = {
            key: EstimatedStarts(
                starts.ordered,
                partial(_answer, known[key]),
                partial(_answer, {frame: starts.spotted(frame) for frame in self.seen_at}),
            )
            for key, starts in lazy.items()
        }
        return [
            replace(
                side,
                starts=kept.get(id(side.starts), side.starts),
                rival_starts=kept.get(id(side.rival_starts), side.rival_starts),
            )
            for side in sides
        ]


def _answer(answers: Mapping[int | None, _Answer], frame: int | None) -> _Answer:
    if frame not in answers:
        moment = "their end" if frame is None else f"frame {frame:,}"
        raise UsageError(f"these games were read without what was known at {moment}")
    return answers[frame]
