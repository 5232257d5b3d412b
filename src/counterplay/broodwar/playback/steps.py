"""From a player's units to his build: each step with its supply and its place."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from counterplay.broodwar.playback import roles
from counterplay.broodwar.playback.kinds import kinds
from counterplay.broodwar.playback.match import Match
from counterplay.broodwar.playback.results import Purpose, Step
from counterplay.strategy.game.item import PLACES

MAIN_PIXELS, BASE_PIXELS = 900, 480
PROXY_PIXELS, LAST_PROXY_FRAME = 1700, 7200
"""Early buildings lie nearer to their start location than this, or far beyond it."""
TRICK_FRAMES, LAST_TRICK_FRAME = 600, 5000
SURE_UNTIL_FRAME, SUPPLY_UNTIL_FRAME = 7200, 11500
"""5:00 and 8:00."""
DOUBTFUL_LOSSES, MOST_LOSSES = 2, 10
"""In supply. Deaths are guessed, and each one makes the count less sure."""


def steps_of(match: Match, seat: int) -> list[Step]:
    """All that a player began, whether he cancelled it or not, in the order in which it began."""
    me, known = match.played[seat], kinds()
    units = me["units"][1 : me["unit_count"] + 1]
    order = np.argsort(units["begun"], kind="stable")
    order = order[units["is_step"][order] & (units["begun"][order] <= match.ends[seat])]
    kind, copy, begun, ordered, x, y, gone, cancelled = (
        units[name][order]
        for name in ("kind", "copy", "begun", "ordered", "site_x", "site_y", "gone", "cancelled")
    )
    supply, losses = _supply(units, begun)
    holds = (losses <= MOST_LOSSES) & (begun <= SUPPLY_UNTIL_FRAME) & (not match.why_no_supply(seat))
    doubtful = holds & ((losses >= DOUBTFUL_LOSSES) | (begun > SURE_UNTIL_FRAME) | (not match.has_tags[seat]))
    role = known.table["role"][kind]
    is_placed = (role <= roles.BUILDING) & bool(match.homes[seat])
    columns = (
        [known.keys[each] for each in kind.tolist()],
        copy.tolist(),
        begun.tolist(),
        ordered.tolist(),
        np.where(holds, supply, None).tolist(),
        doubtful.tolist(),
        [at if any(at) else None for at in zip(x.tolist(), y.tolist(), strict=True)],
        np.where(is_placed, places(match, seat, x, y, begun), None).tolist(),
        np.where(cancelled, gone, None).tolist(),
        [None] * len(order),
    )
    steps = list(map(Step._make, zip(*columns, strict=True)))
    for row in np.flatnonzero(role == roles.GAS).tolist():
        if purpose := _purpose(match, seat, steps[row]):
            steps[row] = steps[row]._replace(purpose=purpose)
    return steps


def places(match: Match, seat: int, x: Any, y: Any, frames: Any) -> NDArray[np.object_]:
    """Where things stand for a player: in his main, at or towards his other bases, or forward."""
    me, home = match.played[seat], match.homes[seat] or (0, 0)
    units = me["units"][1 : me["unit_count"] + 1]
    from_home = np.hypot(x - home[0], y - home[1])
    forward = (from_home > PROXY_PIXELS) & (frames <= LAST_PROXY_FRAME)
    forward |= np.hypot(x - me["enemy_x"], y - me["enemy_y"]) < np.minimum(from_home, PROXY_PIXELS)
    halls = units[["site_x", "site_y", "begun"]][kinds().table["role"][units["kind"]] == roles.HALL].tolist()
    bases = [
        hall for hall in halls if math.dist(hall[:2], home) > MAIN_PIXELS and _is_base(match, seat, hall[:2])
    ]
    if natural := match.naturals[seat]:
        bases.append((*natural, 0))
    at_base = np.zeros(len(x), bool)
    if bases:
        base_x, base_y, since = np.array(bases).T[:, :, None]
        at_base = (
            (np.hypot(x - base_x, y - base_y) < np.minimum(from_home, BASE_PIXELS)) & (frames >= since)
        ).any(0)
    index = np.where(at_base, 1, np.where(forward, 2, from_home > MAIN_PIXELS))
    return np.array(PLACES, object)[index]


def _is_base(match: Match, seat: int, site: tuple[int, int]) -> bool:
    """Whether a hall is there to mine, and not to make units at the enemy's door."""
    terrain, me = match.replay.terrain, match.played[seat]
    if math.dist(site, (me["enemy_x"], me["enemy_y"])) < MAIN_PIXELS + BASE_PIXELS:
        return False
    return not terrain or terrain.is_base(site)


def _supply(units: Any, frames: Any) -> tuple[Any, Any]:
    """The supply just before each of some frames, and how much had been lost by then."""
    halves = kinds().table["supply"][units["kind"]] * (units["begun"] < units["gone"])

    def total(times: Any, amounts: Any) -> Any:
        order = np.argsort(times)
        return np.concatenate(([0], amounts[order].cumsum()))[np.searchsorted(times[order], frames)]

    used = total(units["begun"], halves) - total(units["gone"], halves)
    return (used + 1) // 2, total(units["gone"], halves * units["died"]) // 2


def _purpose(match: Match, seat: int, step: Step) -> Purpose | None:
    others = [home for other, home in enumerate(match.homes) if other != seat and home]
    if step.at and any(math.dist(step.at, home) < BASE_PIXELS for home in others):
        return "gas steal"
    is_brief = step.cancelled is not None and step.cancelled < step.frame + TRICK_FRAMES
    return "gas trick" if step.item == "extractor" and is_brief and step.frame < LAST_TRICK_FRAME else None
