"""How a log's orders become the timelines of some catalog."""

import warnings
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cache

from counterplay.errors import CounterplayWarning, InputError
from counterplay.sources.events import GIVEN_LABELLING, LogFacts, LoggedPlayer, faction_of, frames_of
from counterplay.strategy.game.catalog import Catalog, Faction, folded
from counterplay.strategy.game.item import Item, Place
from counterplay.strategy.rulebook import Rulebook
from counterplay.strategy.starts import Starts
from counterplay.strategy.timeline import Timeline, facing, with_threats

_MOST_LISTED = 8

_Items = Mapping[tuple[Faction, str], Item | None]
"""What each of a log's names means to each faction."""


def timelines(records: Sequence[LoggedPlayer], rulebook: Rulebook) -> list[Timeline]:
    """Names are matched as a person would, and those that the rulebook lacks are left out with a warning."""
    catalog = rulebook.catalog
    factions = [faction_of(catalog, record.faction, record) for record in records]
    sides = [*zip(records, factions, strict=True)]
    texts = {(faction, order.item) for record, faction in sides for order in record.orders}
    items = {(faction, text): faction.find(text) for faction, text in texts}
    unknown = {
        f"{text!r} ({faction.name})" for faction, text in texts if not faction.find(text.partition("#")[0])
    }
    if texts and not any(items.values()):
        raise InputError(f"{records[0].log.file}: has no item of {catalog.name}")
    named = frozenset().union(*{record.log.items for record in records})
    counts_units = catalog.is_timed_by_starts and any(_repeats_a_unit(*side, items) for side in sides)
    known_labels = {faction: _given_labels(faction, rulebook) for faction in set(factions)}

    @cache
    def uncovered(log: LogFacts, faction: Faction) -> frozenset[str]:
        if log.has_other_items:
            return _not_shown(faction, named, log.has_places, counts_units)
        return faction.all_but(log.items)

    games: dict[tuple[str, str], dict[int, Timeline]] = defaultdict(dict)
    for position, (record, faction) in enumerate(sides):
        label = record.label and known_labels[faction].get(folded(record.label))
        if record.label and not label:
            unknown.add(f"the label {record.label!r}")
        unshown = uncovered(record.log, faction)
        first, places = _first_orders(record, faction, items, catalog, counts_units)
        first = with_threats(first, faction)
        has_starts = catalog.is_timed_by_starts and not faction.played <= unshown
        games[record.log.file, record.game.casefold()][position] = Timeline(
            faction.name,
            first,
            opponent=faction_of(catalog, record.opponent, record).name if record.opponent else None,
            end=None if record.end is None else frames_of(record, record.end, catalog.clock.frame_ms),
            uncovered=unshown,
            places=places,
            labels={GIVEN_LABELLING: label} if label else {},
            player=record.player,
            game=record.game,
            file=record.log.file,
            starts=Starts(first, first, places) if has_starts else None,
        )
    if unknown:
        listed = ", ".join(sorted(unknown)[:_MOST_LISTED]) + ", and more" * (len(unknown) > _MOST_LISTED)
        warnings.warn(
            f"left out, as {catalog.name} does not have them: {listed}", CounterplayWarning, stacklevel=2
        )
    faced = {
        at: each for own in games.values() for at, each in zip(own, facing([*own.values()]), strict=True)
    }
    return [faced[position] for position in range(len(records))]


def _repeats_a_unit(record: LoggedPlayer, faction: Faction, items: _Items) -> bool:
    """That shows a log to have a row for every unit, and not only for the first of each type."""
    ordered = (items[faction, order.item] for order in record.orders)
    units = [item.key for item in ordered if item and item.kind == "unit"]
    return len(set(units)) < len(units)


def _not_shown(
    faction: Faction, named: frozenset[str], has_places: bool, counts_units: bool
) -> frozenset[str]:
    """A log shows every plain item. It shows counts, places and the attack only if it has them somewhere."""
    found = [item for text in named if (item := faction.find(text))]
    types = {item.type for item in found if item.place or item.played}
    return frozenset(
        item.key
        for item in faction.items
        if (item.place or item.played)
        and item.type not in types
        and not (counts_units if item.kind == "unit" else has_places and not item.played)
    )


def _first_orders(
    record: LoggedPlayer, faction: Faction, items: _Items, catalog: Catalog, counts_units: bool
) -> tuple[dict[str, int], dict[str, Place]]:
    """Each item's first frame, and where the buildings stand."""
    first: dict[str, int] = {}
    places: dict[str, Place] = {}
    units: Counter[str] = Counter()
    for time, text, place in sorted(record.orders, key=lambda order: order.time):
        if not (item := items[faction, text]):
            continue
        ordered = [item if "#" in text else _next_copy(faction, item, first)]
        if counts_units and item.kind == "unit" and "#" not in text:
            units[item.type] += 1
            ordered = [item, faction.copy(item, item.starts_with + units[item.type])]
        elif place and item.kind == "building":
            if ordered[0]:
                places.setdefault(ordered[0].key, place)
            if not item.counts_as and (placed := faction.placed(item, place)) and not placed.played:
                ordered.append(_next_copy(faction, placed, first))
        for each in ordered:
            if each and not each.is_given and each.key not in first:
                first[each.key] = frames_of(record, time, catalog.clock.frame_ms)
    return first, places


def _next_copy(faction: Faction, item: Item | None, first: Mapping[str, int]) -> Item | None:
    """Without a number, each order is for the next copy or level. None once the catalog has no more."""
    while item and (item.is_given or item.key in first):
        item = faction.copy(item, item.copy + 1)
    return item


def _given_labels(faction: Faction, rulebook: Rulebook) -> dict[str, str]:
    rules = rulebook.rules(faction)
    return {folded(label): label for label in rules.labels[rules.spans.get(GIVEN_LABELLING, slice(0))]}
