"""When a player's items really began, where a source can tell that from when they were ordered."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from counterplay.strategy.game.item import Place


class Spotted(NamedTuple):
    """One of a player's things, when his opponent first saw it; or, without an item, a look at a place."""

    frame: int
    item: str | None
    place: Place | None
    progress: float | None = None
    unit_id: int = -1
    is_glance: bool = False


@dataclass(frozen=True)
class Starts:
    """One player's first orders, corrected: without what came to nothing, and with counts and supply."""

    ordered: dict[str, int]
    """The first orders that these correct."""
    first: dict[str, int]
    """The frame at which each item began, leaving out what he cancelled."""
    places: dict[str, Place]

    def known_at(self, frame: int) -> dict[str, int]:
        """What stood or was under way at a frame, even if he cancelled it later."""
        return self.until(frame).first

    def until(self, frame: int) -> "Starts":
        """With nothing left in it that came after a frame."""
        first = up_to(self.first, frame)
        places = {key: place for key, place in self.places.items() if key in first}
        return Starts(up_to(self.ordered, frame), first, places)

    def spotted(self, at: int | None = None) -> Sequence[Spotted] | None:
        """What his opponent saw of him, earliest first: by a frame, or with hindsight. None if not known."""
        return None

    def settled(self) -> "Starts":
        """Its values alone, without the source that they were estimated from."""
        return Starts(self.ordered, self.first, self.places)


class EstimatedStarts(Starts):
    """Starts that later orders can revise, so that they are worked out afresh for each moment.

    `estimate` and `spot` take the last frame that they may use, or None for the whole game. They are called
    when their answer is first read: whoever wants only the orders does not wait for them.
    """

    def __init__(
        self,
        ordered: dict[str, int],
        estimate: Callable[[int | None], Starts],
        spot: Callable[[int | None], Sequence[Spotted] | None],
        last_frame: int | None = None,
    ) -> None:
        vars(self)["ordered"] = ordered  # A field of a frozen class cannot be assigned.
        self._estimate, self._spot, self._last_frame = estimate, spot, last_frame

    def known_at(self, frame: int) -> dict[str, int]:
        return self._estimate(self._at_most(frame)).first

    def until(self, frame: int) -> Starts:
        return EstimatedStarts(up_to(self.ordered, frame), self._estimate, self._spot, self._at_most(frame))

    def spotted(self, at: int | None = None) -> Sequence[Spotted] | None:
        return self._spot(self._last_frame if at is None else self._at_most(at))

    def _at_most(self, frame: int) -> int:
        return frame if self._last_frame is None else min(frame, self._last_frame)

    def __getattr__(self, name: str) -> Any:
        if name not in ("first", "places"):
            raise AttributeError(name)
        return getattr(self._estimated, name)

    @cached_property
    def _estimated(self) -> Starts:
        return self._estimate(self._last_frame)


def up_to(first: Mapping[str, int], frame: int) -> dict[str, int]:
    return {key: began for key, began in first.items() if began <= frame}
