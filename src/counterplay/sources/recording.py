"""Keeping only what will be asked of a replay, which takes a tenth of the memory of its playback."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from counterplay.errors import UsageError
from counterplay.strategy.starts import EstimatedStarts, Spotted, Starts
from counterplay.strategy.timeline import Timeline


@dataclass(frozen=True)
class RecordedStarts(Starts):
    """Estimated starts as they stood at a few frames. The key None is hindsight."""

    firsts: Mapping[int, dict[str, int]]
    sightings: Mapping[int | None, Sequence[Spotted] | None]

    def known_at(self, frame: int) -> dict[str, int]:
        if frame not in self.firsts:
            raise UsageError(f"these games were read without what was known at frame {frame:,}")
        return self.firsts[frame]

    def spotted(self, at: int | None = None) -> Sequence[Spotted] | None:
        if at not in self.sightings:
            raise UsageError("these games were read without what their players had seen by then")
        return self.sightings[at]


@dataclass(frozen=True, slots=True)
class Recording:
    """What to keep of each replay, besides its starts in hindsight. The default is what training needs."""

    known_at: Sequence[int] = ()
    """The frames at which it will be forecast."""
    seen_at: Sequence[int | None] = (None,)
    """The frames at which it will be asked what a player had seen. None is the whole game."""

    def of(self, sides: Sequence[Timeline]) -> list[Timeline]:
        """The sides of one game, without their hold on its replay."""
        kept = {id(each.starts): self._recorded(each.starts) for each in sides}
        return [
            replace(each, starts=kept[id(each.starts)], rival_starts=kept.get(id(each.rival_starts)))
            for each in sides
        ]

    def _recorded(self, starts: Starts | None) -> Starts | None:
        if not isinstance(starts, EstimatedStarts):
            return starts
        firsts = {frame: starts.known_at(frame) for frame in self.known_at}
        sightings = {frame: starts.spotted(frame) for frame in self.seen_at}
        return RecordedStarts(starts.ordered, starts.first, starts.places, firsts, sightings)
