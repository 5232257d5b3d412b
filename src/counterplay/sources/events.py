"""Orders in the words and the time unit of their source, and how they become timelines of some catalog."""

import math
import re
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from statistics import quantiles

from counterplay.errors import CounterplayWarning, InputError, UsageError, did_you_mean
from counterplay.strategy.game.catalog import ITEM_LIMIT, Catalog, Faction, folded, words_in
from counterplay.strategy.game.clock import LAST_FRAME
from counterplay.strategy.game.item import Item
from counterplay.strategy.rulebook import Rulebook
from counterplay.strategy.timeline import Timeline, facing, with_threats

GIVEN_LABELLING = "strategy"
"""The labelling that a source's own labels belong to."""
MOST_INFERRED_COPIES = 4

_COPY = re.compile(r"\d{1,9}")


class LacksColumnsError(InputError):
    """A table is about something else than orders."""


@dataclass(slots=True)
class LoggedPlayer:
    """One player's game, as a log has it."""

    file: str
    game: str
    player: str
    faction: str
    unit_ms: float | None
    """How long its unit of time is; None for frames or turns."""
    orders: list[tuple[float, str]] = field(default_factory=list)
    end: float | None = None
    label: str | None = None
    opponent: str | None = None
    covers: tuple[str, ...] | None = None
    """The items that its source lists, if it lists them."""


def inferred_catalog(records: Sequence[LoggedPlayer]) -> Catalog:
    """Factions and items as the data names them. Prerequisites are left for the network to learn."""
    units = {record.unit_ms for record in records}
    if None in units and len(units) > 1:
        raise InputError("some of these logs count frames and others real time: give a catalog with frame_ms")
    frame_ms = None if None in units else min(1000.0, *(unit for unit in units if unit))
    names = _usual_spellings(record.faction for record in records)
    copies: dict[str, dict[str, list[int]]] = {name: defaultdict(list) for name in names.values()}
    keys = _usual_spellings(text.partition("#")[0] for record in records for _, text in record.orders)
    for record in records:
        counts: Counter[str] = Counter()
        for _, text in record.orders:
            stem, _, number = text.partition("#")
            word = folded(stem)
            counts[word] = max(counts[word], int(number)) if _COPY.fullmatch(number) else counts[word] + 1
        for word, count in counts.items():
            copies[names[folded(record.faction)]][word].append(count)

    factions = {}
    for name, seen in copies.items():
        buildings = {}
        for word in sorted(seen):
            # As many copies as one in ten of its builders reach.
            often = sorted(seen[word])[len(seen[word]) * 9 // 10]
            key = "_".join(words_in(keys[word]))
            buildings[key] = {"copies": min(often, MOST_INFERRED_COPIES)}
        if buildings:
            factions[name] = {"buildings": buildings}
    if not factions:
        raise InputError(f"{records[0].file}: holds no orders")
    lengths = [
        _frames(each, max([each.end or 0, *(time for time, _ in each.orders)]), frame_ms) for each in records
    ]
    horizon = max(math.ceil(quantiles(lengths * 2, n=4)[-1]), 10)
    if crowded := [name for name, seen in copies.items() if len(seen) > ITEM_LIMIT]:
        raise InputError(f"{records[0].file}: gives {crowded[0]} more than the limit of {ITEM_LIMIT} items")
    return Catalog({"frame_ms": frame_ms, "horizon": horizon, "factions": factions})


def with_given_labels(rulebook: Rulebook, records: Sequence[LoggedPlayer]) -> Rulebook:
    """With the data's own labels as a labelling without rules, unless rules of that name exist."""
    names = _usual_spellings(record.label for record in records if record.label)
    used: dict[str, set[str]] = defaultdict(set)
    for record in records:
        if record.label:
            used[_faction(rulebook.catalog, record.faction, record).name].add(folded(record.label))
    if not used or GIVEN_LABELLING in rulebook.labellings:
        return rulebook
    lists = {faction: [names[word] for word in sorted(used[faction])] for faction in sorted(used)}
    return Rulebook(rulebook.catalog, {GIVEN_LABELLING: lists, **rulebook.labellings})


def timelines(records: Sequence[LoggedPlayer], rulebook: Rulebook) -> list[Timeline]:
    """Names are matched as a person would, and those that the rulebook lacks are left out with a warning."""
    catalog = rulebook.catalog
    factions = [_faction(catalog, record.faction, record) for record in records]
    texts = {
        (faction, text)
        for faction, record in zip(factions, records, strict=True)
        for _, text in record.orders
    }
    items = {(faction, text): faction.find(text) for faction, text in texts}
    unknown = {
        f"{text!r} ({faction.name})" for faction, text in texts if not faction.find(text.partition("#")[0])
    }
    if texts and not any(items.values()):
        raise InputError(f"{records[0].file}: has no item of {catalog.name}")
    logged = {(faction, item.type) for (faction, _), item in items.items() if item}
    known_labels = {faction: _given_labels(faction, rulebook) for faction in set(factions)}

    games: dict[tuple[str, str], dict[int, Timeline]] = defaultdict(dict)
    for place, (record, faction) in enumerate(zip(records, factions, strict=True)):
        label = record.label and known_labels[faction].get(folded(record.label))
        if record.label and not label:
            unknown.add(f"the label {record.label!r}")
        first = _first_orders(record, faction, [items[faction, text] for _, text in record.orders], catalog)
        games[record.file, record.game.casefold()][place] = Timeline(
            faction.name,
            with_threats(first, faction),
            opponent=_faction(catalog, record.opponent, record).name if record.opponent else None,
            end=None if record.end is None else _frames(record, record.end, catalog.clock.frame_ms),
            uncovered=_uncovered(record, faction, logged),
            labels={GIVEN_LABELLING: label} if label else {},
            player=record.player,
            game=record.game,
            file=record.file,
        )
    if unknown:
        listed = ", ".join(sorted(unknown)[:8]) + (", and more" if len(unknown) > 8 else "")
        warnings.warn(
            f"left out, as {catalog.name} does not have them: {listed}", CounterplayWarning, stacklevel=2
        )
    faced = {
        at: each
        for sides in games.values()
        for at, each in zip(sides, facing([*sides.values()]), strict=True)
    }
    return [faced[place] for place in range(len(records))]


def _first_orders(
    record: LoggedPlayer, faction: Faction, items: list[Item | None], catalog: Catalog
) -> dict[str, int]:
    first: dict[str, int] = {}
    for (time, text), item in sorted(zip(record.orders, items, strict=True), key=lambda pair: pair[0][0]):
        # Without a number, each order is for the next copy or level.
        while item and "#" not in text and (item.is_given or item.key in first):
            item = faction.copy(item, item.copy + 1)
        if item and not item.is_given:
            first.setdefault(item.key, _frames(record, time, catalog.clock.frame_ms))
    return first


def _uncovered(record: LoggedPlayer, faction: Faction, logged: set[tuple[Faction, str]]) -> frozenset[str]:
    if record.covers is None:  # A log has no places, unless it names what they make.
        return frozenset(
            item.key for item in faction.items if item.place and (faction, item.type) not in logged
        )
    return faction.all_but(record.covers)


def _given_labels(faction: Faction, rulebook: Rulebook) -> dict[str, str]:
    rules = rulebook.rules(faction)
    return {folded(label): label for label in rules.labels[rules.spans.get(GIVEN_LABELLING, slice(0))]}


def _faction(catalog: Catalog, name: str, record: LoggedPlayer) -> Faction:
    try:
        return catalog.faction(name)
    except UsageError as error:
        raise InputError(f"{record.file}: {error}.{did_you_mean(name, catalog.factions)}") from error


def _frames(record: LoggedPlayer, time: float, frame_ms: float | None) -> int:
    """Rounded up, so that what is known at a frame never includes what came just after it."""
    if record.unit_ms is not None:
        if frame_ms is None:
            raise InputError(f"{record.file}: is in real time, but this game counts turns or frames alone")
        time *= record.unit_ms / frame_ms
    if time > LAST_FRAME:
        raise InputError(
            f"{record.file}: game {record.game!r} runs past the limit of {LAST_FRAME:,} frames. "
            "Times count from the start of each game"
        )
    return math.ceil(round(time, 6))


def _usual_spellings(names: Iterable[str]) -> dict[str, str]:
    """Each name's commonest spelling, by its folded form, in the order of those forms."""
    usual: dict[str, str] = {}
    for name, _ in sorted(Counter(names).items(), key=lambda pair: (-pair[1], pair[0])):
        usual.setdefault(folded(name), name)
    return dict(sorted(usual.items()))
