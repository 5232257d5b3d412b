"""Orders in the words and the time unit of their source, and the game that they describe."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from statistics import quantiles
from typing import Literal, NamedTuple

from counterplay.errors import InputError, UsageError, did_you_mean
from counterplay.strategy.game.catalog import ITEM_LIMIT, Catalog, Faction, folded, words_in
from counterplay.strategy.game.clock import LAST_FRAME
from counterplay.strategy.game.item import Place
from counterplay.strategy.rulebook import Rulebook

GIVEN_LABELLING = "strategy"
"""The labelling that a source's own labels belong to."""
MOST_INFERRED_COPIES = 4

_COPY = re.compile(r"\d{1,9}")


class LacksColumnsError(InputError):
    """A table is about something else than orders."""


@dataclass(frozen=True, slots=True)
class LogFacts:
    """What holds for all the games of one file."""

    file: str
    unit_ms: float | None
    """How long its unit of time is; None for frames or turns."""
    items: frozenset[str]
    """All that it names."""
    has_places: bool = False
    has_other_items: bool = True
    """Whether it would name any other item that was ordered. A table with a column for each would not."""


class LoggedOrder(NamedTuple):
    time: float
    item: str
    place: Place | Literal[""] = ""


@dataclass(slots=True)
class LoggedPlayer:
    """One player's game, as a log has it."""

    log: LogFacts
    game: str
    player: str
    faction: str
    orders: list[LoggedOrder] = field(default_factory=list)
    end: float | None = None
    label: str | None = None
    opponent: str | None = None


def inferred_catalog(records: Sequence[LoggedPlayer]) -> Catalog:
    """Factions and items as the data names them. Prerequisites are left for the network to learn."""
    units = {record.log.unit_ms for record in records}
    if None in units and len(units) > 1:
        raise InputError("some of these logs count frames and others real time: give a catalog with frame_ms")
    frame_ms = None if None in units else min(1000.0, *(unit for unit in units if unit))
    names = _usual_spellings(record.faction for record in records)
    copies: dict[str, dict[str, list[int]]] = {name: defaultdict(list) for name in names.values()}
    keys = _usual_spellings(text.partition("#")[0] for record in records for _, text, _ in record.orders)
    for record in records:
        counts: Counter[str] = Counter()
        for _, text, _ in record.orders:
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
        raise InputError(f"{records[0].log.file}: holds no orders")
    lengths = [
        frames_of(each, max([each.end or 0, *(order.time for order in each.orders)]), frame_ms)
        for each in records
    ]
    horizon = max(math.ceil(quantiles(lengths * 2, n=4)[-1]), 10)
    if crowded := [name for name, seen in copies.items() if len(seen) > ITEM_LIMIT]:
        raise InputError(
            f"{records[0].log.file}: gives {crowded[0]} more than the limit of {ITEM_LIMIT} items"
        )
    return Catalog({"frame_ms": frame_ms, "horizon": horizon, "factions": factions})


def with_given_labels(rulebook: Rulebook, records: Sequence[LoggedPlayer]) -> Rulebook:
    """With the data's own labels as a labelling without rules, unless rules of that name exist."""
    names = _usual_spellings(record.label for record in records if record.label)
    used: dict[str, set[str]] = defaultdict(set)
    for record in records:
        if record.label:
            used[faction_of(rulebook.catalog, record.faction, record).name].add(folded(record.label))
    if not used or GIVEN_LABELLING in rulebook.labellings:
        return rulebook
    lists = {faction: [names[word] for word in sorted(used[faction])] for faction in sorted(used)}
    return Rulebook(rulebook.catalog, {GIVEN_LABELLING: lists, **rulebook.labellings})


def faction_of(catalog: Catalog, name: str, record: LoggedPlayer) -> Faction:
    try:
        return catalog.faction(name)
    except UsageError as error:
        raise InputError(f"{record.log.file}: {error}.{did_you_mean(name, catalog.factions)}") from error


def frames_of(record: LoggedPlayer, time: float, frame_ms: float | None) -> int:
    """Rounded up, so that what is known at a frame never includes what came just after it."""
    if record.log.unit_ms is not None:
        if frame_ms is None:
            raise InputError(
                f"{record.log.file}: is in real time, but this game counts turns or frames alone"
            )
        time *= record.log.unit_ms / frame_ms
    if time > LAST_FRAME:
        raise InputError(
            f"{record.log.file}: game {record.game!r} runs past the limit of {LAST_FRAME:,} frames. "
            "Times count from the start of each game"
        )
    return math.ceil(round(time, 6))


def _usual_spellings(names: Iterable[str]) -> dict[str, str]:
    """Each name's commonest spelling, by its folded form, in the order of those forms."""
    usual: dict[str, str] = {}
    for name, _ in sorted(Counter(names).items(), key=lambda pair: (-pair[1], pair[0])):
        usual.setdefault(folded(name), name)
    return dict(sorted(usual.items()))
