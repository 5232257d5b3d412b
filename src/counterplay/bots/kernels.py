"""The arithmetic that bots need beyond a forecast, written for Python and for the translator alike."""

from counterplay.strategy.inference.bounds import later_than, no_later_than, note_absence
from counterplay.strategy.inference.structs import MAIN, NATURAL, NEVER, NONE, Bounds, Tables

TOO_LATE_WEIGHT = 0.02
"""Cases that are too late for a warning count this much, so that what is surely there still raises one."""
RUSHES_OVER = 7143
"""The frame at 5:00. What comes later is no rush."""

NO_SOONER, NO_LATER, NOT_IN_MAIN, NOT_AT_NATURAL, FIRST_LAYERS = range(5)
"""The numbers that a memory file has for each item. They were all that format 1 had."""
SURELY_NOT_IN_MAIN, SURELY_NOT_AT_NATURAL, IN_MAIN, SUPPLY, LOST, LAYERS = range(4, 10)
"""Those that may follow them."""


def in_time(soon: float, too_soon: float) -> float:
    """The probability of `soon`, with the cases that come too soon for a warning all but left out."""
    left_out = min(too_soon, soon) * (1 - TOO_LATE_WEIGHT)
    return (soon - left_out) / (1 - left_out)


def progress_by(hit_points: int, full: int, build_frames: int) -> float:
    """Of an unfinished building, or NONE. Never overstated: BWAPI rounds up, and damage only lowers them."""
    gained = 10 * (min(max(hit_points, 0), full) - 1) - full
    if full == 0 or build_frames == 0 or gained < -10:
        return NONE
    return int(float(max(gained, 0)) * build_frames / (9 * full)) / build_frames


def stored_bound(bounds: Bounds, layer: int, row: int) -> float:
    """One of the numbers that a memory file has for an item. NEVER where there is none."""
    if layer in (NO_SOONER, IN_MAIN, SUPPLY):
        counts = (
            bounds.earliest if layer == NO_SOONER else bounds.in_main if layer == IN_MAIN else bounds.supply
        )
        return float(counts[row]) if counts[row] > 0 else NEVER
    glances = bounds.not_in_main if layer == NOT_IN_MAIN else bounds.not_at_natural
    looks = bounds.surely_not_in_main if layer == SURELY_NOT_IN_MAIN else bounds.surely_not_at_natural
    absences = glances if layer < FIRST_LAYERS else looks
    frames = bounds.latest if layer == NO_LATER else bounds.lost if layer == LOST else absences
    return float(frames[row]) if frames[row] > -NEVER else NEVER


def recall_bound(tables: Tables, bounds: Bounds, layer: int, row: int, number: float) -> None:
    """Take in one of those numbers."""
    if layer == NO_SOONER:
        later_than(bounds.earliest, row, max(number, tables.items[row].soonest))
    elif layer == NO_LATER:
        no_later_than(tables, bounds, row, number)
    elif layer == IN_MAIN:
        later_than(bounds.in_main, row, min(number, 1.0))
    elif layer in (SUPPLY, LOST):
        later_than(bounds.supply if layer == SUPPLY else bounds.lost, row, number)
    else:
        place = MAIN if layer in (NOT_IN_MAIN, SURELY_NOT_IN_MAIN) else NATURAL
        note_absence(bounds, row, place, number, layer >= FIRST_LAYERS)
