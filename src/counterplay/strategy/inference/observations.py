"""From observations to bounds: what each one says about the time of which order."""

from typing import NamedTuple

from counterplay.strategy.inference.structs import (
    ANYWHERE,
    MAIN,
    NATURAL,
    NEVER,
    NONE,
    PROXY,
    Bounds,
    Doubles,
    ItemFacts,
    Sightings,
    Tables,
)

SEEN, BUILT, ORDERED, ABSENT = range(4)
"""The verbs. What is `BUILT` was seen, and is known not to be a building that the player started with."""
NO_NEWS, LATER, SOONER = range(3)
"""What an observation adds. A scout who keeps looking learns on every frame that something comes later, but
a game holds only so much that is there, or came sooner than was known."""

WALK = 0.012
"""A worker takes up to this many horizons to reach its site, so "60% built" dates an order only so well."""
DATED_WITHIN = 0.03
"""For a building that is made only once, no order lies further than this before what its progress says."""


class Report(NamedTuple):
    """One observation. A building's `item` is the first of its type. Progress and id are NONE if unknown."""

    verb: int
    item: int
    frame: int
    count: int
    progress: float
    place: int
    unit_id: float


def rounded(value: float) -> int:
    """To the nearest whole number, and from halfway to the even one."""
    whole = int(value)
    return whole + int(value - whole > 0.5 or (value - whole == 0.5 and whole % 2 == 1))


def clear(tables: Tables, bounds: Bounds) -> None:
    for row in range(tables.rows):
        bounds.earliest[row], bounds.latest[row] = 0, NEVER
        bounds.not_in_main[row], bounds.not_at_natural[row] = -NEVER, -NEVER


def start_sightings(tables: Tables, sightings: Sightings) -> None:
    clear(tables, sightings.said)
    for at in range(tables.all_items):
        sightings.unit_ids[at], sightings.ordered[at] = NONE, NEVER


def no_later_than(tables: Tables, bounds: Bounds, row: int, frame: float) -> int:
    """A bound that the game cannot produce so soon is moved up."""
    allowed = max(frame, tables.items[row].soonest)
    if allowed >= bounds.latest[row]:
        return NO_NEWS
    bounds.latest[row] = allowed
    return SOONER


def later_than(frames: Doubles, row: int, frame: float) -> int:
    if frame <= frames[row]:
        return NO_NEWS
    frames[row] = frame
    return LATER


def date(tables: Tables, bounds: Bounds, row: int, ordered: float) -> int:
    """What is seen half built was not there much before it was begun."""
    item, missing = tables.items[row], ordered - rounded(WALK * tables.horizon)
    news = max(later_than(bounds.not_in_main, row, missing), later_than(bounds.not_at_natural, row, missing))
    if item.is_unique:
        earliest = max(ordered - rounded(DATED_WITHIN * tables.horizon), item.soonest)
        news = max(news, later_than(bounds.earliest, row, earliest))
    return news


def nth_copy(tables: Tables, item: int, count: int) -> int:
    """Or the last that the catalog counts. NONE for one that the player starts with."""
    while tables.items[item].copy < count and tables.items[item].next_copy != NONE:
        item = tables.items[item].next_copy
    return item if item < tables.rows else NONE


def placed(item: ItemFacts, place: int) -> int:
    """The first expansion or proxy, if an item of this type makes one by standing there."""
    if place == ANYWHERE:
        return NONE
    return item.in_main if place == MAIN else item.at_natural if place == NATURAL else item.as_proxy


def is_unfinished(report: Report) -> bool:
    return 0 <= report.progress < 1


def is_new(item: ItemFacts, report: Report) -> bool:
    """Whether a building cannot be one that the player started with."""
    is_away = report.place == NATURAL or report.place == PROXY
    return is_away or report.verb == BUILT or (is_unfinished(report) and item.counts_as == NONE)


def derived_row(tables: Tables, report: Report) -> int:
    """The expansion or the proxy that an observation is about."""
    item = tables.items[report.item]
    first = placed(item, report.place)
    # No Lair at the natural says nothing of a Hatchery there.
    if first == NONE or (report.verb == ABSENT and item.counts_as != NONE):
        return NONE
    return nth_copy(tables, first, report.count)


def own_row(tables: Tables, report: Report, derived: int) -> int:
    """The copy that an observation is about."""
    item, count = tables.items[report.item], report.count
    if not item.is_building:
        return NONE if report.verb == SEEN and count <= item.starts_with else report.item
    if report.verb != SEEN or is_new(item, report):
        count = max(count, item.starts_with + 1) if derived == NONE else count + item.starts_with
    # "No ninth Gateway" says nothing of the sixth.
    if report.verb == ABSENT and count > item.copies:
        return NONE
    return nth_copy(tables, report.item, count)


def latest_order(tables: Tables, report: Report, row: int) -> float:
    """Of its own row, or of the derived one: a Lair at the natural was a finished Hatchery there first."""
    item = tables.items[report.item]
    frame = report.frame - rounded(max(report.progress, 0.0) * item.build_frames)
    if tables.items[row].place != ANYWHERE and item.counts_as != NONE:
        frame -= tables.items[row].build_frames
    return float(frame)


def note_absence(bounds: Bounds, row: int, place: int, frame: float) -> int:
    if place == PROXY:
        return NO_NEWS
    news = NO_NEWS if place == NATURAL else later_than(bounds.not_in_main, row, frame)
    if place != MAIN:
        news = max(news, later_than(bounds.not_at_natural, row, frame))
    return news


def enrol(
    kind: ItemFacts, sightings: Sightings, unit_id: float, ordered: float, is_added: bool, dated: bool
) -> int:
    """Keep a building among the oldest of its type, as many as the catalog counts."""
    first, last = kind.roster, kind.roster + kind.copies - 1
    at = first
    while at < last and sightings.unit_ids[at] != unit_id:
        at += 1
    if sightings.unit_ids[at] == unit_id:
        ordered = min(ordered, sightings.ordered[at])
        is_added, dated = is_added or sightings.is_new[at] > 0, dated or sightings.is_dated[at] > 0
        if (
            ordered == sightings.ordered[at]
            and is_added == sightings.is_new[at]
            and dated == sightings.is_dated[at]
        ):
            return NO_NEWS
    elif is_older(sightings, at, unit_id, ordered):
        return NO_NEWS
    while at > first and not is_older(sightings, at - 1, unit_id, ordered):
        sightings.unit_ids[at], sightings.ordered[at] = sightings.unit_ids[at - 1], sightings.ordered[at - 1]
        sightings.is_new[at], sightings.is_dated[at] = sightings.is_new[at - 1], sightings.is_dated[at - 1]
        at -= 1
    sightings.unit_ids[at], sightings.ordered[at] = unit_id, ordered
    sightings.is_new[at], sightings.is_dated[at] = is_added, dated
    return SOONER


def is_older(sightings: Sightings, at: int, unit_id: float, ordered: float) -> bool:
    tied = sightings.ordered[at] == ordered and sightings.unit_ids[at] < unit_id
    return tied or ordered > float(sightings.ordered[at])


def count_building(tables: Tables, sightings: Sightings, report: Report) -> int:
    """A Lair at the natural counts among the Lairs, the Hatcheries and the expansions."""
    kind = report.item
    ordered, is_added = latest_order(tables, report, kind), is_new(tables.items[kind], report)
    dated = is_unfinished(report)
    news = enrol(tables.items[kind], sightings, report.unit_id, ordered, is_added, dated)
    while tables.items[kind].counts_as != NONE:
        kind = tables.items[kind].counts_as
        ordered, dated = ordered - tables.items[kind].build_frames, False
        news = max(news, enrol(tables.items[kind], sightings, report.unit_id, ordered, is_added, dated))
    kind = placed(tables.items[kind], report.place)
    if kind != NONE:
        news = max(news, enrol(tables.items[kind], sightings, report.unit_id, ordered, is_added, dated))
    return news


def note(tables: Tables, sightings: Sightings, report: Report) -> int:
    """Take in one observation, and say what kind of news it was. Their order makes no difference."""
    said, derived, news = sightings.said, derived_row(tables, report), NO_NEWS
    own = own_row(tables, report, derived)
    if report.verb == ABSENT:
        # No Hatchery at the natural says nothing of a second one in the main.
        if derived != NONE:
            return note_absence(said, derived, ANYWHERE, float(report.frame))
        return NO_NEWS if own == NONE else note_absence(said, own, report.place, float(report.frame))
    for turn in range(2):
        row = own if turn == 0 else derived
        if row == NONE:
            continue
        ordered = latest_order(tables, report, row)
        news = max(news, no_later_than(tables, said, row, ordered))
        # A place, or an id, singles out one building, which need not be the first of its type.
        if report.verb == ORDERED and (turn == 1 or derived == NONE):
            news = max(
                news, later_than(said.earliest, row, max(float(report.frame), tables.items[row].soonest))
            )
        elif turn == 0 and is_unfinished(report) and report.unit_id == NONE:
            news = max(news, date(tables, said, row, ordered))
    if report.unit_id != NONE and tables.items[report.item].is_building:
        news = max(news, count_building(tables, sightings, report))
    return news


def count_roster(tables: Tables, sightings: Sightings, kind: int, bounds: Bounds) -> None:
    """Whichever could be a starting building is taken for one, oldest first, so that the bounds hold."""
    item = tables.items[kind]
    given, copy = item.starts_with, item.starts_with
    for at in range(item.roster, item.roster + item.copies):
        if sightings.ordered[at] == NEVER:
            break
        if given > 0 and sightings.is_new[at] == 0:
            given -= 1
        elif copy < item.copies:
            copy += 1
            row = nth_copy(tables, kind, copy)
            no_later_than(tables, bounds, row, sightings.ordered[at])
            if sightings.is_dated[at] > 0:
                date(tables, bounds, row, sightings.ordered[at])
