"""The arithmetic that bots need beyond a forecast, written for Python and for the translator alike."""

from counterplay.strategy.inference.bounds import later_than, no_later_than, note_absence
from counterplay.strategy.inference.structs import MAIN, NATURAL, NONE, Bounds, Tables

TOO_LATE_WEIGHT = 0.02
"""Cases that are too late for a warning count this much, so that what is surely there still raises one."""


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


def recall_bound(tables: Tables, bounds: Bounds, layer: int, row: int, frame: float) -> None:
    """Take in one of the four frames that a memory file has for an item."""
    if layer == 0:
        later_than(bounds.earliest, row, max(frame, tables.items[row].soonest))
    elif layer == 1:
        no_later_than(tables, bounds, row, frame)
    else:
        note_absence(bounds, row, MAIN if layer == 2 else NATURAL, frame, False)
