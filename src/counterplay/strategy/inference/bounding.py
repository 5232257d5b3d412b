"""From observations to evidence: what each one says about the time of which order."""

from collections.abc import Iterable, Iterator
from enum import IntEnum
from typing import NamedTuple

from counterplay.strategy.arrays import Floats
from counterplay.strategy.game.catalog import Faction
from counterplay.strategy.game.item import Item, Place
from counterplay.strategy.inference.evidence import (
    ABSENT_FROM_MAIN,
    ABSENT_FROM_NATURAL,
    DATED_WITHIN,
    EARLIEST,
    LATEST,
    WALK,
    no_bounds,
)
from counterplay.strategy.observation import Observation

_ABSENT_FROM = {
    "main": (ABSENT_FROM_MAIN,),
    "natural": (ABSENT_FROM_NATURAL,),
    "proxy": (),
    None: (ABSENT_FROM_MAIN, ABSENT_FROM_NATURAL),
}


class Bound(NamedTuple):
    layer: int
    item: Item
    frame: int


class Standing(NamedTuple):
    """What is known of one building with an id."""

    ordered: int
    """It was ordered no later than this."""
    new: bool
    """It cannot be one that the player started with."""
    dated: bool
    """Its progress was seen, so it was not ordered much earlier either."""


class News(IntEnum):
    """What an observation added to a ledger."""

    NOTHING = 0
    LATER = 1
    """Something came later than was known. A scout who keeps looking has such news on every frame."""
    SOONER = 2
    """Something is there, or came sooner than was known. A game holds only so much of this."""


class Ledger:
    """All that observations have said, in whatever order they came. It does not grow with their number."""

    def __init__(self, faction: Faction, horizon: int, observations: Iterable[Observation] = ()) -> None:
        self._faction, self._horizon = faction, horizon
        self._said = no_bounds(len(faction.items), 1)[:, :, 0]
        self._rosters: dict[str, dict[int, Standing]] = {}
        for each in observations:
            self.add(each)

    def add(self, observation: Observation) -> News:
        news = self.bound(said_by(observation, self._faction, self._horizon))
        if observation.unit_id is not None:
            for kind, standing in counted_as(observation, self._faction):
                if self._enrol(kind, observation.unit_id, standing):
                    news = News.SOONER
        return news

    def bound(self, said: Iterable[Bound]) -> News:
        return self._tighten(self._said, said)

    def bounds(self) -> Floats:
        """By layer and item."""
        bounds = self._said.copy()
        self._tighten(bounds, self._counted())
        # A Spire that is being built long after the first Mutalisk is not the first Spire.
        earliest = bounds[EARLIEST]
        if earliest.any():
            earliest[earliest > self._faction.prerequisites.pushed_earlier(bounds[LATEST, :, None])[:, 0]] = 0
        return bounds

    def copy(self) -> "Ledger":
        twin = Ledger(self._faction, self._horizon)
        twin._said = self._said.copy()
        twin._rosters = {kind: roster.copy() for kind, roster in self._rosters.items()}
        return twin

    def _tighten(self, bounds: Floats, said: Iterable[Bound]) -> News:
        """A hard bound that the game cannot produce so soon is moved up."""
        news = News.NOTHING
        for layer, item, frame in said:
            row = self._faction.row[item.key]
            if layer in (EARLIEST, LATEST):
                frame = max(frame, int(self._faction.prerequisites.earliest.item(row)))
            if frame < bounds.item(layer, row) if layer == LATEST else frame > bounds.item(layer, row):
                bounds[layer, row] = frame
                news = max(news, News.SOONER if layer == LATEST else News.LATER)
        return news

    def _enrol(self, kind: Item, unit_id: int, standing: Standing) -> bool:
        """Only the oldest buildings are kept, as many as the catalog counts. Whether anything changed."""
        roster = self._rosters.setdefault(kind.key, {})
        if old := roster.get(unit_id):
            roster[unit_id] = Standing(
                min(old.ordered, standing.ordered), old.new or standing.new, old.dated or standing.dated
            )
            return roster[unit_id] != old
        roster[unit_id] = standing
        if not self._faction.copy(kind, len(roster)):
            del roster[_oldest_first(roster)[-1]]
        return unit_id in roster

    def _counted(self) -> Iterator[Bound]:
        """Buildings with different ids add up."""
        for key, roster in self._rosters.items():
            kind = self._faction.by_key[key]
            # Whichever could be a starting building is taken for one, oldest first, so the bounds hold.
            given, copy = kind.starts_with, kind.starts_with
            for ordered, new, dated in map(roster.__getitem__, _oldest_first(roster)):
                if given and not new:
                    given -= 1
                elif subject := self._faction.copy(kind, copy := copy + 1):
                    yield Bound(LATEST, subject, ordered)
                    if dated:
                        yield from dating(subject, ordered, self._faction, self._horizon)


def _oldest_first(roster: dict[int, Standing]) -> list[int]:
    return sorted(roster, key=lambda unit_id: (roster[unit_id].ordered, unit_id))


def said_by(observation: Observation, faction: Faction, horizon: int) -> Iterator[Bound]:
    """What one observation says on its own."""
    item, derived = _subjects(observation, faction)
    if observation.verb == "absent":
        # No Hatchery at the natural says nothing of a second one in the main.
        subject, where = (derived, None) if derived else (item, observation.where)
        if subject:
            yield from (Bound(layer, subject, observation.frame) for layer in _ABSENT_FROM[where])
        return

    ordered = latest_order(observation)
    # A place, or a unit's id, singles out one building, which need not be the first of its type.
    is_first = derived is None and observation.unit_id is None
    for subject in filter(None, (item, derived)):
        yield Bound(LATEST, subject, ordered if subject is item else _placed_by(observation, subject))
        if observation.verb == "ordered" and (subject is derived or is_first):
            yield Bound(EARLIEST, subject, ordered)
        elif subject is item and _is_unfinished(observation) and observation.unit_id is None:
            yield from dating(subject, ordered, faction, horizon)


def counted_as(observation: Observation, faction: Faction) -> Iterator[tuple[Item, Standing]]:
    """The kinds among which a building with an id counts. A Lair at the natural counts among three."""
    item, ordered = observation.item, latest_order(observation)
    if item.kind != "building":
        return
    new, dated = _is_new(observation), _is_unfinished(observation)
    yield item, Standing(ordered, new, dated)
    while item.counts_as:
        item, dated = faction.by_key[item.counts_as], False
        ordered -= item.build_frames
        yield item, Standing(ordered, new, dated)
    if derived := faction.placed(item, observation.where):
        yield derived, Standing(ordered, new, dated)


def dating(item: Item, ordered: int, faction: Faction, horizon: int) -> Iterator[Bound]:
    """What is seen half built was not there much before it was begun."""
    for layer in _ABSENT_FROM[None]:
        yield Bound(layer, item, ordered - round(WALK * horizon))
    if faction.is_unique(item):
        yield Bound(EARLIEST, item, ordered - round(DATED_WITHIN * horizon))


def missable(faction: Faction, place: Place) -> list[Item]:
    """The buildings whose absence a look at a whole place tells. At the natural, a hall is the expansion."""
    buildings = faction.items[: faction.building_count]
    plain = [item for item in buildings if not item.of]
    if place == "main":
        return plain
    others = [item for item in plain if item.counts_as or not faction.placed(item, place)]
    return [*others, *(item for item in buildings if item.place == place and item.copy == 1)]


def latest_order(observation: Observation) -> int:
    return observation.frame - round((observation.progress or 0) * observation.item.build_frames)


def _placed_by(observation: Observation, derived: Item) -> int:
    """A Lair at the natural was a finished Hatchery there first."""
    return latest_order(observation) - (derived.build_frames if observation.item.counts_as else 0)


def _subjects(observation: Observation, faction: Faction) -> tuple[Item | None, Item | None]:
    """The copy that an observation is about, and the item that its place makes of it."""
    item, count = observation.item, observation.count
    derived = faction.placed(item, observation.where)
    if derived and observation.verb == "absent" and item.counts_as:
        derived = None
    if derived:
        derived = _nearest_copy(faction, derived, count)
    if item.kind != "building":
        return (None if observation.verb == "seen" and count <= item.starts_with else item), derived
    if _is_new(observation) or observation.verb != "seen":
        count = count + item.starts_with if derived else max(count, item.starts_with + 1)
    if observation.verb == "absent":  # "No ninth Gateway" says nothing of the sixth.
        return faction.copy(item, count), derived
    return _nearest_copy(faction, item, count), derived


def _is_unfinished(observation: Observation) -> bool:
    return observation.progress is not None and observation.progress < 1


def _is_new(observation: Observation) -> bool:
    """Whether a building cannot be one that the player started with."""
    being_built = _is_unfinished(observation) and not observation.item.counts_as
    return being_built or observation.where in ("natural", "proxy")


def _nearest_copy(faction: Faction, item: Item, count: int) -> Item | None:
    """The n-th copy, or the last that the catalog counts. None for one that the player starts with."""
    copies = (faction.copy(item, number) for number in range(min(count, len(faction.by_key)), 0, -1))
    copy = next(filter(None, copies), None)
    return None if copy is None or copy.is_given else copy
