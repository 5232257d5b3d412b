"""When a player's items really began, where a source can tell that from when they were ordered."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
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
    before_cancels: tuple[tuple[int, dict[str, int]], ...]
    """The frame of each cancel, in order, and the frames that items had until then."""

    def known_at(self, frame: int) -> dict[str, int]:
        """What stood or was under way at a frame, even if he cancelled it later."""
        first = self.first
        for cancelled, earlier in reversed(self.before_cancels):
            if cancelled > frame:
                first = first | earlier
        return up_to(first, frame)

    def until(self, frame: int) -> "Starts":
        """With nothing left in it that came after a frame."""

        def cut() -> Starts:
            first = self.known_at(frame)
            places = {key: place for key, place in self.places.items() if self.first[key] == first.get(key)}
            cancels = tuple(each for each in self.before_cancels if each[0] <= frame)
            return Starts(up_to(self.ordered, frame), first, places, cancels)

        return DeferredStarts(cut)


class DeferredStarts(Starts):
    """Worked out when first read, so that whoever wants only the orders does not wait."""

    def __init__(self, work_out: Callable[[], Starts]) -> None:
        vars(self)["_work_out"] = work_out

    def __getattr__(self, name: str) -> Any:
        if name not in self.__dataclass_fields__:
            raise AttributeError(name)
        if work_out := vars(self).get("_work_out"):
            starts = work_out()
            vars(self).update({each.name: getattr(starts, each.name) for each in fields(starts)})
            vars(self).pop("_work_out", None)  # It holds on to a whole replay.
        return vars(self)[name]

    def __reduce__(self) -> tuple[type[Starts], tuple[Any, ...]]:
        return Starts, tuple(getattr(self, each.name) for each in fields(self))


def up_to(first: Mapping[str, int], frame: int) -> dict[str, int]:
    return {key: began for key, began in first.items() if began <= frame}
