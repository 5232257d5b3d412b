"""Where a player's natural is. The map alone does not say, since the nearest base may be across a cliff."""

import math
from typing import Any

import numpy as np

from counterplay.broodwar.playback import roles, verbs
from counterplay.broodwar.playback.kinds import kinds
from counterplay.broodwar.replay.terrain import Point, Terrain

NEAREST_PIXELS, FURTHEST_PIXELS = 500, 1800
"""From a start location to its natural."""
YARD_PIXELS = 450
"""Orders this near to a base are about it."""
EARLY_FRAMES = 10000
_HALL_PIXELS = 200  # From the centre of a hall to the fields that it mines.
_AROUND = 170 * np.exp(2j * np.pi * np.arange(16) / 16)


def find_natural(terrain: Terrain, home: Point, orders: Any, seat: int) -> Point | None:
    """Where he first placed a hall near home. Failing that, the base that he sent most units to."""
    placing = np.flatnonzero(kinds().table["role"][orders["kind"]] == roles.HALL)
    for verb, owner, x, y in orders[placing][["verb", "seat", "x", "y"]].tolist():
        is_near = owner == seat and verb != verbs.RESEARCH and NEAREST_PIXELS < math.dist((x, y), home) < FURTHEST_PIXELS
        if is_near and terrain.is_base((x, y)):
            return x, y
    return _busiest_base(terrain, home, orders, seat)


def _busiest_base(terrain: Terrain, home: Point, orders: Any, seat: int) -> Point | None:
    """Points are complex numbers here, so that `abs` is a distance."""
    fields = terrain.fields[0] + 1j * terrain.fields[1]
    starts = np.array([complex(*start) for start in terrain.starts.values()])
    free = abs(fields[:, None] - starts).min(1) > NEAREST_PIXELS - 100
    geysers = fields[free & (terrain.fields[2] == 0) & (abs(fields - complex(*home)) < FURTHEST_PIXELS)]
    his = (orders["seat"] == seat) & (orders["frame"] < EARLY_FRAMES)
    spots = orders["x"][his] + 1j * orders["y"][his]
    best, best_score = None, -math.inf
    for geyser in geysers[:8]:
        base = fields[free & (abs(fields - geyser) < YARD_PIXELS)]
        if len(base) > 4:
            sites = base.mean() + _AROUND
            site = sites[((abs(sites[:, None] - base) - _HALL_PIXELS) ** 2).sum(1).argmin()]
            # Twice as many orders make up for 200 pixels more.
            score = 200 * math.log2(1 + np.count_nonzero(abs(spots - site) < YARD_PIXELS)) - abs(site - complex(*home))
            if score > best_score:
                best, best_score = (max(round(site.real), 0), max(round(site.imag), 0)), score
    return best
