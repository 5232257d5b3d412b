"""One observation as the kernels take it, and which rows it is about."""

from typing import NamedTuple

from counterplay.strategy.inference.structs import ANYWHERE, MAIN, NATURAL, NONE, PROXY, ItemFacts, Tables

SEEN, ORDERED, DESTROYED, CANCELLED, ABSENT, GLANCED, MINE = range(7)
"""The verbs. Those before `ABSENT` say that an item was there. An absence is believed, and a glance is a soft
one. `MINE` is the observer's own order of an item that the catalog has watched."""


class Report(NamedTuple):
    """One observation. `item` is the first of its type. Progress and id are NONE if unknown, and supply 0."""

    verb: int
    item: int
    frame: int
    number: int
    progress: float
    place: int
    unit_id: float
    supply: int


def rounded(value: float) -> int:
    """To the nearest whole number, and from halfway to the even one."""
    whole = int(value)
    return whole + int(value - whole > 0.5 or (value - whole == 0.5 and whole % 2 == 1))


def nth_copy(tables: Tables, item: int, number: int) -> int:
    """Or the last before it that the catalog counts. NONE for one that the player starts with."""
    while tables.items[item].next_copy != NONE and tables.items[tables.items[item].next_copy].copy <= number:
        item = tables.items[item].next_copy
    return item if item < tables.rows else NONE


def copy_from(tables: Tables, item: int, number: int) -> int:
    """The n-th copy, or the first after it that the catalog counts; or NONE."""
    while item != NONE and tables.items[item].copy < number:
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
    is_rising = is_unfinished(report) or report.verb == CANCELLED
    return is_away or report.supply > 0 or (is_rising and item.counts_as == NONE)


def derived_row(tables: Tables, report: Report) -> int:
    """The expansion or the proxy that an observation is about."""
    item = tables.items[report.item]
    first = placed(item, report.place)
    # No Lair at the natural says nothing of a Hatchery there.
    if first == NONE or (report.verb >= CANCELLED and item.counts_as != NONE):
        return NONE
    return nth_copy(tables, first, report.number)


def own_row(tables: Tables, report: Report, derived: int) -> int:
    """The copy that an observation is about."""
    item, number = tables.items[report.item], report.number
    is_there = report.verb == SEEN or report.verb == DESTROYED
    if not item.is_building:
        if not item.is_counted:
            return NONE if is_there and number <= item.starts_with else report.item
        if report.verb >= ABSENT:
            return copy_from(tables, report.item, number)
        return NONE if is_there and number <= item.starts_with else nth_copy(tables, report.item, number)
    if not is_there or is_new(item, report):
        number = max(number, item.starts_with + 1) if derived == NONE else number + item.starts_with
    # "No ninth Gateway" says nothing of the sixth.
    if report.verb >= ABSENT:
        return copy_from(tables, report.item, number)
    return nth_copy(tables, report.item, number)


def latest_order(tables: Tables, report: Report, row: int) -> float:
    """The last frame at which an observation's own row, or its derived one, can have been ordered."""
    item = tables.items[report.item]
    built = rounded(max(report.progress, 0.0) * item.build_frames)
    if report.verb != ORDERED and item.walk > 0 and report.place == PROXY:
        return float(report.frame - item.build_frames - item.walk)
    # Units that can be counted are finished.
    if report.verb != ORDERED and item.is_counted and report.number > 1:
        built = item.build_frames
    # A Lair at the natural was a finished Hatchery there first.
    if tables.items[row].place != ANYWHERE and item.counts_as != NONE:
        built += tables.items[row].build_frames
    return float(report.frame - built)
