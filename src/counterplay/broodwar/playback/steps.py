"""From a player's units to his build: each step with its supply and its place."""

import math
from itertools import repeat
from typing import Any

import numpy as np

from counterplay.broodwar.playback import roles
from counterplay.broodwar.playback.kinds import kinds
from counterplay.broodwar.playback.limits import why_no_supply
from counterplay.broodwar.playback.match import PlayedGame
from counterplay.broodwar.playback.places import BASE_PIXELS
from counterplay.broodwar.playback.results import BuildStep, Purpose
from counterplay.broodwar.replay.terrain import Point

SURE_UNTIL_FRAME, SUPPLY_UNTIL_FRAME = 5715, 8572
"""4:00 and 6:00. After that, a count is off by more than 1 as often as not."""
MOST_LOSSES = 8
"""In supply. Deaths are guessed, so a count is doubtful after the first, and given up after so many."""
CLOSE_CALL_FRAMES = 16
"""When a unit begins this near to a building, either may have been first."""
LAST_TRICK_FRAME = 5000


def steps_of(match: PlayedGame, index: int) -> list[BuildStep]:
    """All that a player began, whether he cancelled it or not, in the order in which it began."""
    units, known, land = match.units(index), kinds(), match.lands[index]
    rows = np.argsort(units["begun"], kind="stable")
    rows = rows[(units["is_step"] & (units["begun"] <= match.ends[index]))[rows]]
    kind, copy, begun, ordered, x, y = (
        units[name][rows] for name in ("kind", "copy", "begun", "ordered", "site_x", "site_y")
    )
    role, count = known.table["role"][kind], len(rows)
    supply, doubtful = ([], []) if why_no_supply(match, index) else _supply(match, index, begun, role)
    frames, items = begun.tolist(), [known.keys[each] for each in kind.tolist()]
    sites = list(zip(x.tolist(), y.tolist(), strict=True))
    places, cancels, purposes = (list[Any](repeat(None, count)) for _ in range(3))
    for row in np.flatnonzero(units["cancelled"][rows]).tolist():
        cancels[row] = int(units["gone"][rows[row]])
    for row in np.flatnonzero(role <= roles.BUILDING).tolist() if land else ():
        places[row] = land and land.place(sites[row], frames[row])
    for row in np.flatnonzero(role == roles.GAS).tolist():
        is_trick = items[row] == "extractor" and cancels[row] is not None and frames[row] < LAST_TRICK_FRAME
        purposes[row] = _purpose(match, index, sites[row], is_trick)
    unknown = count - len(supply)
    supply, doubtful = supply + [None] * unknown, doubtful + [False] * unknown
    at = sites if land else [None] * count
    columns = items, copy.tolist(), frames, ordered.tolist(), supply, doubtful, at, places, cancels, purposes
    # A game has hundreds of steps, and this makes them three times as fast as `BuildStep(...)` does.
    return list(map(tuple.__new__, repeat(BuildStep), zip(*columns, strict=True)))


def _supply(match: PlayedGame, index: int, frames: Any, role: Any) -> tuple[list[Any], list[bool]]:
    """For as many of the steps as it holds up: the supply just before each, and whether that is doubtful."""
    units = match.units(index)
    units = units[np.flatnonzero(units["begun"] < np.minimum(units["gone"], SUPPLY_UNTIL_FRAME + 1))]
    halves, comings, goings = kinds().table["supply"][units["kind"]], units["begun"], units["gone"]
    changes = np.concatenate((comings, goings)), np.concatenate((halves, -halves))
    frames = frames[frames <= SUPPLY_UNTIL_FRAME]
    used, lost = _total_before(frames, *changes), _total_before(frames, goings, halves * units["died"])
    if match.entrants[index].race == "Zerg":
        unnoticed = _unnoticed_losses(units, frames, _total_before(frames + 1, *changes))
        used, lost = np.maximum(used - unnoticed, 0), lost + unnoticed
    doubtful = (lost > 0) | (frames > SURE_UNTIL_FRAME) | (not match.has_tags[index])
    starts = np.sort(comings[halves > 0])
    is_close = starts.searchsorted(frames + CLOSE_CALL_FRAMES) > starts.searchsorted(
        frames - CLOSE_CALL_FRAMES
    )
    doubtful |= is_close & (role[: len(frames)] <= roles.BUILDING)
    holds = lost <= 2 * MOST_LOSSES
    return ((used[holds] + 1) // 2).tolist(), doubtful[holds].tolist()


def _unnoticed_losses(units: Any, frames: Any, used_after: Any) -> Any:
    """The least that a Zerg must have lost by each frame, as no egg is begun past his supply limit.

    Other races' orders wait for supply. His are known to have been carried out, by the larvae that they name.
    """
    known, kind = kinds().table, units["kind"]
    is_from_larva, is_hatchery = known["maker"][kind] == 0, kind == kinds().rows["hatchery"]
    # The limit is generous: all counts from when it is begun, and for good.
    provided = known["provides"][kind] * ((is_from_larva | is_hatchery) & ~units["cancelled"])
    excess = used_after - _total_before(frames + 1, units["begun"], provided)
    eggs = units["begun"][is_from_larva & units["is_step"] & (known["supply"][kind] > 0)]
    return np.maximum.accumulate(np.maximum(excess, 0) * (frames[:, None] == eggs).any(1))


def _total_before(frames: Any, times: Any, amounts: Any) -> Any:
    """For each frame, the sum of the amounts whose times are before it."""
    order = np.argsort(times)
    return np.concatenate(([0], amounts[order].cumsum()))[times[order].searchsorted(frames)]


def _purpose(match: PlayedGame, index: int, site: Point, is_trick: bool) -> Purpose | None:
    from_homes = [math.dist(site, home) if home else math.inf for home in match.homes]
    if min(from_homes) < min(from_homes[index], BASE_PIXELS):
        return "gas steal"
    return "gas trick" if is_trick else None
