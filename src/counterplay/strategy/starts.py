"""When a player's items really began, where a source can tell that from when they were ordered."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from counterplay.strategy.game.item import Place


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

    def settled(self) -> "Starts":
        """Its values alone, without the source that they were estimated from."""
        return Starts(self.ordered, self.first, self.places)


class EstimatedStarts(Starts):
    """Starts that later orders can revise, so that they are worked out afresh for each moment.

    `estimate` takes the last frame that it may use, or None for the whole game. It is called when `first` or
    `places` is first read: whoever wants only the orders does not wait for it.
    """

    def __init__(
        self, ordered: dict[str, int], estimate: Callable[[int | None], Starts], last_frame: int | None = None
    ) -> None:
        vars(self)["ordered"] = ordered  # A field of a frozen class cannot be assigned.
        self._estimate, self._last_frame = estimate, last_frame

    def until(self, frame: int) -> Starts:
        if self._last_frame is not None and self._last_frame <= frame:
            return self
        return EstimatedStarts(up_to(self.ordered, frame), self._estimate, frame)

    def __getattr__(self, name: str) -> Any:
        if name not in ("first", "places"):
            raise AttributeError(name)
        return getattr(self._estimated, name)

    @cached_property
    def _estimated(self) -> Starts:
        return self._estimate(self._last_frame)


def up_to(first: Mapping[str, int], frame: int) -> dict[str, int]:
    return {key: began for key, began in first.items() if began <= frame}
