"""From observations to bounds: what each one says about the time of which order."""

from counterplay.strategy.inference.bounds import (
    NO_NEWS,
    SOONER,
    clear,
    date,
    imply_latest,
    later_than,
    no_later_than,
    note_absence,
    reconcile,
)
from counterplay.strategy.inference.reports import (
    ABSENT,
    CANCELLED,
    DESTROYED,
    MINE,
    ORDERED,
    SEEN,
    Report,
    copy_from,
    derived_row,
    is_unfinished,
    latest_order,
    nth_copy,
    own_row,
)
from counterplay.strategy.inference.rosters import ATTACKERS, count_all, empty, enrol, enrol_everywhere, id_of
from counterplay.strategy.inference.structs import (
    ANYWHERE,
    MAIN,
    NEVER,
    NONE,
    PROXY,
    Bounds,
    Doubles,
    Sightings,
    Tables,
)

UNCOUNTED_WORKERS = 2
"""A count of workers may be short by this many, such as a scout and a builder."""


def start_sightings(tables: Tables, sightings: Sightings) -> None:
    clear(tables, sightings.said)
    for row in range(tables.rows):
        sightings.last_seen[row], sightings.cancelled[row] = -NEVER, -NEVER
    for slot in range(tables.slots):
        empty(sightings.rosters, slot)


def note_presence(tables: Tables, sightings: Sightings, report: Report, row: int, is_first: bool) -> int:
    """Of its own row or its derived one. `is_first` if no other building of that row can be meant."""
    said, frame, ordered = sightings.said, float(report.frame), latest_order(tables, report, row)
    news = no_later_than(tables, said, row, ordered)
    if report.verb == CANCELLED:
        return max(news, SOONER * later_than(sightings.cancelled, row, frame))
    if report.verb == DESTROYED and tables.items[row].is_unique:
        news = max(news, SOONER * later_than(said.lost, row, frame))
    # Seeing it again is news only if that undoes a loss.
    if sightings.last_seen[row] <= max(sightings.cancelled[row], said.lost[row]) < frame:
        news = max(news, SOONER * int(sightings.last_seen[row] > -NEVER))
    later_than(sightings.last_seen, row, frame)
    if report.verb == ORDERED and is_first:
        return max(news, later_than(said.earliest, row, max(frame, tables.items[row].soonest)))
    if tables.items[row].place == ANYWHERE and id_of(report) == NONE:
        if is_unfinished(report):
            news = max(news, date(tables, said, row, ordered))
        if report.place == MAIN:
            news = max(news, SOONER * later_than(said.in_main, row, 1.0))
    return news


def note_numbers(tables: Tables, sightings: Sightings, report: Report) -> int:
    """What a sighting says of supply, of the number of workers, and of the attack."""
    item, said, frame, news = tables.items[report.item], sightings.said, float(report.frame), NO_NEWS
    if tables.supply != NONE and report.supply >= tables.items[tables.supply].copy:
        reached = nth_copy(tables, tables.supply, report.supply)
        news = no_later_than(tables, said, reached, latest_order(tables, report, report.item))
    if item.is_counted and 1 < item.starts_with <= report.number and report.place != PROXY:
        beyond = copy_from(tables, report.item, report.number + UNCOUNTED_WORKERS + 1)
        if beyond != NONE:
            news = max(news, note_absence(said, beyond, ANYWHERE, frame - item.build_frames, True))
    if tables.attack != NONE and item.walk > 0 and report.place == PROXY:
        if report.number >= ATTACKERS or item.attacks_alone:
            news = max(news, no_later_than(tables, said, tables.attack, frame))
        elif report.unit_id != NONE:
            news = max(
                news, enrol(tables.items[tables.attack], sightings.rosters, report, frame, False, False)
            )
    return news


def note(tables: Tables, sightings: Sightings, report: Report) -> int:
    """Take in one observation, and say what kind of news it was. Their order makes no difference."""
    said, frame = sightings.said, float(report.frame)
    if report.verb == MINE:
        if -NEVER < said.rival[report.item] <= frame:
            return NO_NEWS
        said.rival[report.item] = frame
        return SOONER
    derived = derived_row(tables, report)
    own, news = own_row(tables, report, derived), NO_NEWS
    if report.verb >= ABSENT:
        # No Hatchery at the natural says nothing of a second one in the main.
        if derived != NONE:
            return note_absence(said, derived, ANYWHERE, frame, report.verb == ABSENT)
        return NO_NEWS if own == NONE else note_absence(said, own, report.place, frame, report.verb == ABSENT)
    # A place singles out one building, which need not be the first of its type.
    if own != NONE:
        news = note_presence(tables, sightings, report, own, derived == NONE)
    if derived != NONE:
        news = max(news, note_presence(tables, sightings, report, derived, True))
    if id_of(report) != NONE and tables.items[report.item].copies > 0 and report.item != tables.attack:
        news = max(news, enrol_everywhere(tables, sightings.rosters, report))
    return max(news, note_numbers(tables, sightings, report)) if report.verb == SEEN else news


def retract(tables: Tables, bounds: Bounds, row: int, frame: float, implied: Doubles) -> None:
    """What he cancelled is as if it was never begun, but he had all that it needs."""
    imply_latest(tables, bounds.latest, implied)
    for rank in range(tables.items[row].needs):
        needed = tables.needs[row * tables.depth + rank].row
        bounds.latest[needed] = implied[needed]
    bounds.earliest[row], bounds.latest[row], bounds.in_main[row] = 0, NEVER, 0
    note_absence(bounds, row, ANYWHERE, frame, True)


def collect(tables: Tables, sightings: Sightings, bounds: Bounds, implied: Doubles) -> float:
    """All that was said, with what the ids add up to. Gives the first frame that allows it all."""
    said, not_before = sightings.said, 0.0
    for index in range(tables.watched):
        bounds.rival[index] = said.rival[index]
    for row in range(tables.rows):
        bounds.earliest[row], bounds.latest[row] = said.earliest[row], said.latest[row]
        bounds.not_in_main[row], bounds.not_at_natural[row] = said.not_in_main[row], said.not_at_natural[row]
        bounds.surely_not_in_main[row] = said.surely_not_in_main[row]
        bounds.surely_not_at_natural[row] = said.surely_not_at_natural[row]
        bounds.in_main[row], bounds.supply[row] = said.in_main[row], 0
        bounds.lost[row] = said.lost[row] if said.lost[row] >= sightings.last_seen[row] else -NEVER
    # Later rows first, as an expansion follows its hall.
    for row in range(tables.rows - 1, -1, -1):
        if sightings.cancelled[row] > -NEVER and sightings.cancelled[row] >= sightings.last_seen[row]:
            retract(tables, bounds, row, sightings.cancelled[row], implied)
    count_all(tables, sightings.rosters, bounds)
    reconcile(tables, bounds, implied)
    for row in range(tables.rows):
        if bounds.latest[row] < NEVER:
            not_before = max(not_before, bounds.latest[row])
    return not_before


def note_look(
    tables: Tables,
    sightings: Sightings,
    place: int,
    frame: float,
    is_sure: bool,
    bounds: Bounds,
    implied: Doubles,
) -> None:
    """Each building that has not been seen is absent from a place. The last two are working space."""
    collect(tables, sightings, bounds, implied)
    for row in range(tables.buildings):
        item = tables.items[row]
        if (item.is_missed_in_main if place == MAIN else item.is_missed_at_natural) and bounds.latest[
            row
        ] == NEVER:
            note_absence(sightings.said, row, place if item.place == ANYWHERE else ANYWHERE, frame, is_sure)
