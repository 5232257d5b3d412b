"""Buildings and units that have ids. Each type's roster keeps the oldest, as many as the catalog counts."""

from counterplay.strategy.inference.bounds import LATER, NO_NEWS, SOONER, date, no_later_than
from counterplay.strategy.inference.reports import (
    CANCELLED,
    DESTROYED,
    Report,
    is_new,
    is_unfinished,
    latest_order,
    nth_copy,
    placed,
)
from counterplay.strategy.inference.structs import (
    MAIN,
    NATURAL,
    NEVER,
    NONE,
    Bounds,
    Doubles,
    ItemFacts,
    Tables,
)

UNIT_ID, BEGUN_BY, IS_NEW, IS_DATED, SITE, AT_SUPPLY, LAST_SEEN, LOST_AT, WAS_CANCELLED, SLOT_SIZE = range(10)
"""What a roster knows of each. One that `IS_NEW` cannot be a starting building. One that `IS_DATED` was seen
unfinished, so it was not begun much earlier either. An empty slot is begun by NEVER."""

ATTACKERS = 3
"""So many fighters at the observer's base are an attack."""
TOGETHER = 0.05
"""They must come within this many horizons, or they are scouts."""
BUILD_LINE_IDS = 1e15
"""Each line of a build, such as `12 hatch`, is one more building. Its supply, plus this, is its id."""


def empty(rosters: Doubles, slot: int) -> None:
    for field in range(SLOT_SIZE):
        rosters[slot * SLOT_SIZE + field] = 0
    rosters[slot * SLOT_SIZE + UNIT_ID], rosters[slot * SLOT_SIZE + BEGUN_BY] = NONE, NEVER


def id_of(report: Report) -> float:
    return BUILD_LINE_IDS + report.supply if report.supply > 0 and report.unit_id == NONE else report.unit_id


def is_older(rosters: Doubles, slot: int, begun_by: float, unit_id: float) -> bool:
    own = float(rosters[slot * SLOT_SIZE + BEGUN_BY])
    return own < begun_by or (own == begun_by and float(rosters[slot * SLOT_SIZE + UNIT_ID]) < unit_id)


def raised(rosters: Doubles, slot: int, field: int, value: float, news: int) -> int:
    if value <= rosters[slot * SLOT_SIZE + field]:
        return NO_NEWS
    rosters[slot * SLOT_SIZE + field] = value
    return news


def enrol(
    kind: ItemFacts, rosters: Doubles, report: Report, begun_by: float, is_added: bool, is_dated: bool
) -> int:
    unit_id, slot, last, news = id_of(report), kind.roster, kind.roster + kind.copies - 1, NO_NEWS
    while slot < last and rosters[slot * SLOT_SIZE + UNIT_ID] != unit_id:
        slot += 1
    if rosters[slot * SLOT_SIZE + UNIT_ID] != unit_id:
        if is_older(rosters, slot, begun_by, unit_id):
            return NO_NEWS
        empty(rosters, slot)
        rosters[slot * SLOT_SIZE + UNIT_ID] = unit_id
    if begun_by < rosters[slot * SLOT_SIZE + BEGUN_BY]:
        rosters[slot * SLOT_SIZE + BEGUN_BY], news = begun_by, SOONER
        while slot > kind.roster and not is_older(rosters, slot - 1, begun_by, unit_id):
            for at in range(slot * SLOT_SIZE, (slot + 1) * SLOT_SIZE):
                moved = rosters[at]
                rosters[at] = rosters[at - SLOT_SIZE]
                rosters[at - SLOT_SIZE] = moved
            slot -= 1
    if not kind.is_building:
        return news
    is_lost = report.verb == DESTROYED or report.verb == CANCELLED
    is_called_off = report.verb == CANCELLED and kind.plain == report.item
    # Sightings matter only until it can be finished.
    frame = min(float(report.frame), rosters[slot * SLOT_SIZE + BEGUN_BY] + kind.build_frames)
    return max(
        news,
        raised(rosters, slot, IS_NEW, 1.0 if is_added else 0.0, SOONER),
        raised(rosters, slot, IS_DATED, 1.0 if is_dated else 0.0, SOONER),
        raised(rosters, slot, SITE, float(report.place), SOONER),
        raised(rosters, slot, AT_SUPPLY, float(report.supply), SOONER),
        raised(rosters, slot, LOST_AT, float(report.frame) if is_lost else 0.0, SOONER),
        raised(rosters, slot, WAS_CANCELLED, 1.0 if is_called_off else 0.0, SOONER),
        raised(rosters, slot, LAST_SEEN, frame if is_hall(kind) else 0.0, LATER),
    )


def is_hall(kind: ItemFacts) -> bool:
    return kind.place == NATURAL or (kind.at_natural != NONE and kind.counts_as == NONE)


def enrol_everywhere(tables: Tables, rosters: Doubles, report: Report) -> int:
    """A Lair at the natural counts among the Lairs, the Hatcheries and the expansions."""
    kind = report.item
    begun_by, is_added = latest_order(tables, report, kind), is_new(tables.items[kind], report)
    is_dated = is_unfinished(report)
    news = enrol(tables.items[kind], rosters, report, begun_by, is_added, is_dated)
    while tables.items[kind].counts_as != NONE:
        # A morph that is called off leaves the building that it began from.
        if report.verb == CANCELLED:
            return news
        kind = tables.items[kind].counts_as
        begun_by, is_dated = begun_by - tables.items[kind].build_frames, False
        news = max(news, enrol(tables.items[kind], rosters, report, begun_by, is_added, is_dated))
    kind = placed(tables.items[kind], report.place)
    if kind != NONE:
        news = max(news, enrol(tables.items[kind], rosters, report, begun_by, is_added, is_dated))
    return news


def is_replaced(tables: Tables, kind: ItemFacts, old: Doubles, later: Doubles) -> bool:
    """Whether one building was gone when a later one began."""
    if old[LOST_AT] > 0:
        return float(old[LOST_AT]) <= float(later[BEGUN_BY])
    # An expansion begun moments after another, which is never seen again, is the same one placed anew.
    is_soon: bool = (
        later[BEGUN_BY] - old[BEGUN_BY] < kind.build_frames / 2 and old[LAST_SEEN] < later[BEGUN_BY]
    )
    are_rising: bool = (
        old[IS_DATED] > 0 and later[IS_DATED] > 0 and old[SITE] == NATURAL and later[SITE] == NATURAL
    )
    return tables.reads_all_evidence and is_hall(kind) and is_soon and are_rising


def count_buildings(tables: Tables, rosters: Doubles, kind: int, bounds: Bounds) -> None:
    """Whichever could be a starting building is taken for one, oldest first, so that the bounds hold."""
    item = tables.items[kind]
    given, copy, successors = item.starts_with, item.starts_with, 0
    for slot in range(item.roster, item.roster + item.copies):
        own, gone = rosters[slot * SLOT_SIZE :], 0
        if own[BEGUN_BY] == NEVER:
            break
        if own[WAS_CANCELLED] > 0:
            continue
        for earlier in range(item.roster, slot):
            old = rosters[earlier * SLOT_SIZE :]
            gone += int(old[WAS_CANCELLED] == 0 and is_replaced(tables, item, old, own))
        if given > 0 and own[IS_NEW] == 0:
            given -= 1
        elif gone > successors:
            successors += 1
        elif copy < item.copies:
            copy += 1
            row = nth_copy(tables, kind, copy)
            no_later_than(tables, bounds, row, own[BEGUN_BY])
            if own[IS_DATED] > 0:
                date(tables, bounds, row, own[BEGUN_BY])
            bounds.in_main[row] = max(bounds.in_main[row], 1.0 if own[SITE] == MAIN else 0.0)
            bounds.supply[row] = max(bounds.supply[row], own[AT_SUPPLY])


def count_units(tables: Tables, rosters: Doubles, kind: int, bounds: Bounds) -> None:
    """The n-th was ordered no later than the n-th oldest that was seen."""
    first, row = tables.items[kind].roster - 1, tables.items[kind].next_copy
    while row != NONE and rosters[(first + tables.items[row].copy) * SLOT_SIZE + BEGUN_BY] < NEVER:
        no_later_than(tables, bounds, row, rosters[(first + tables.items[row].copy) * SLOT_SIZE + BEGUN_BY])
        row = tables.items[row].next_copy


def count_all(tables: Tables, rosters: Doubles, bounds: Bounds) -> None:
    for kind in range(tables.all_items):
        item = tables.items[kind]
        if item.copy > 1 or item.copies == 0 or rosters[item.roster * SLOT_SIZE + BEGUN_BY] == NEVER:
            continue
        if item.is_building:
            count_buildings(tables, rosters, kind, bounds)
        elif kind == tables.attack:
            first = rosters[item.roster * SLOT_SIZE + BEGUN_BY]
            last = rosters[(item.roster + ATTACKERS - 1) * SLOT_SIZE + BEGUN_BY]
            if last - first <= TOGETHER * tables.horizon:
                no_later_than(tables, bounds, kind, last)
        else:
            count_units(tables, rosters, kind, bounds)
