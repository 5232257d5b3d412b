"""Timelines: what every source yields, and all that the engine learns from."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from hashlib import blake2b
from typing import NamedTuple

from counterplay.strategy.game.catalog import Catalog, Faction
from counterplay.strategy.game.item import Place
from counterplay.strategy.starts import Starts, up_to


class Reading(NamedTuple):
    """A finished game as one catalog times it."""

    first: Mapping[str, int]
    uncovered: frozenset[str]


@dataclass(frozen=True, slots=True)
class Timeline:
    """One player's game, as the frame at which each item was first ordered."""

    faction: str
    first: Mapping[str, int]
    """The frame of each item's first order. An item that is covered and not here was not ordered."""
    opponent: str | None = None
    """The opponent's faction, in a duel."""
    end: int | None = None
    """The last frame that it shows; None if the source does not say."""
    cut: bool = False
    """Whether the game went on after `end`."""
    uncovered: frozenset[str] = frozenset()
    """Items that its source could not have shown. They are unknown, not "never"."""
    era: str | None = None
    places: Mapping[str, Place] = field(default_factory=dict)
    """Where buildings stand, as far as that is known."""
    labels: Mapping[str, str] = field(default_factory=dict)
    """Labels that came with the data, by labelling."""
    player: str = ""
    game: str = ""
    """What its source calls the game: an id, a row, or a replay's map."""
    file: str = ""
    rival: Mapping[str, int] | None = field(default=None, repr=False)
    """His opponent's first orders, if the source shows both sides."""
    date: datetime | None = None
    """When the game started."""
    length: int | None = None
    """The game's length as people are shown it. A replay runs on after `end`, until its saver leaves."""
    starts: Starts | None = field(default=None, repr=False, compare=False)
    """When his items really began, if the source can tell."""
    rival_starts: Starts | None = field(default=None, repr=False, compare=False)

    @property
    def last_frame(self) -> int:
        """Its end, or for want of one its last order."""
        return max(self.first.values(), default=0) if self.end is None else self.end

    def read_by(self, catalog: Catalog) -> Reading:
        """With hindsight, and by real starts if the catalog asks for those. `sides.stack` reads many."""
        faction, starts = catalog.faction(self.faction), self.starts if catalog.is_timed_by_starts else None
        uncovered = self.uncovered | (faction.played - self.first.keys() if starts is None else set())
        first = {key: at for key, at in corrected(self.first, starts, None).items() if key not in uncovered}
        return Reading(with_threats(first, faction), uncovered)

    def as_ordered(self) -> "Timeline":
        """With its first orders alone, whatever became of them."""
        return replace(self, starts=None, rival_starts=None)

    def until(self, frame: int) -> "Timeline":
        """What was known at a frame. Nothing that came later is left in it."""
        if self.end is not None and frame >= self.end:
            return self
        first, rival = up_to(self.first, frame), self.rival and up_to(self.rival, frame)
        places = {key: place for key, place in self.places.items() if key in first}
        cut = replace(
            self, first=first, end=frame, cut=True, places=places, labels={}, rival=rival, length=None
        )
        starts, rival_starts = (each and each.until(frame) for each in (self.starts, self.rival_starts))
        return replace(cut, starts=starts, rival_starts=rival_starts)

    def fingerprint(self, faction: Faction) -> int:
        """64 bits that are the same for every record of one player's game, in whatever source."""
        if faction.signature:
            marks: object = [self.first.get(key) for key in faction.signature]
        else:  # In a game of turns, different games can hold the very same orders.
            marks = (self.game.casefold(), self.player.casefold(), sorted(self.first.items()))
        digest = blake2b(repr((faction.name.casefold(), marks)).encode(), digest_size=8).digest()
        return int.from_bytes(digest, "little")


def corrected(ordered: Mapping[str, int], starts: Starts | None, at: int | None) -> Mapping[str, int]:
    """When items really began, if that is known: as of a frame, or with hindsight."""
    if starts is None:
        return ordered
    first = starts.first if at is None else starts.known_at(at)
    if ordered == starts.ordered:
        return first
    # Somebody has edited the orders, and his word stands.
    edits = {key: frame for key, frame in ordered.items() if starts.ordered.get(key) != frame}
    stale = edits.keys() | (starts.ordered.keys() - ordered.keys())
    return {key: frame for key, frame in first.items() if key not in stale} | edits


def facing(sides: Sequence[Timeline]) -> Sequence[Timeline]:
    """All the sides of one game. In a duel, each is given the other's orders."""
    if len(sides) != 2:
        return sides
    return [replace(own, rival=rival.first, rival_starts=rival.starts) for own, rival in (sides, sides[::-1])]


def with_threats(first: Mapping[str, int], faction: Faction) -> dict[str, int]:
    """First orders in the order of the game, with each threat at the first of its members."""
    frames = dict(first)
    for threat in faction.threats:
        if ordered := [first[member] for member in threat.members if member in first]:
            frames[threat.key] = min(ordered)
    return dict(sorted(frames.items(), key=lambda pair: pair[1]))


def distinct(timelines: Iterable[Timeline], catalog: Catalog) -> dict[int, Timeline]:
    """Each game once, in its fullest record, in the order of their fingerprints. Empty ones are left out."""
    games: dict[int, Timeline] = {}
    for timeline in sorted(timelines, key=lambda each: (len(each.uncovered), -each.last_frame)):
        if timeline.first:
            games.setdefault(timeline.fingerprint(catalog.faction(timeline.faction)), timeline)
    return dict(sorted(games.items()))
