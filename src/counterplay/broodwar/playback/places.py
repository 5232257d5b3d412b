"""The lie of the land for one player: his natural, the way into his main, and what counts as forward.

Points are complex numbers where that makes `abs` a distance.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from counterplay.broodwar.playback import roles, verbs
from counterplay.broodwar.playback.kinds import kinds
from counterplay.broodwar.replay.terrain import Point, Terrain
from counterplay.strategy.game.item import Place

NEAREST_NATURAL_PIXELS, FURTHEST_NATURAL_PIXELS = 500, 1800
MAIN_PIXELS, BASE_PIXELS = 900, 480
"""How far from its hall a building still belongs to a main, and to another base."""
PROXY_PIXELS, LAST_PROXY_FRAME = 1700, 7200
"""Early buildings lie nearer to their start location than this, or far beyond it."""
FORESIGHT_FRAMES = 2500
"""A Pylon or a Turret may go up at a base this long before its hall."""
EARLY_FRAMES = 10000
_MOST_TRIES = 8
_HALL_PIXELS = 200  # From the centre of a hall to the fields that it mines.
_AROUND = 170 * np.exp(2j * np.pi * np.arange(16) / 16)


class Land(NamedTuple):
    home: Point
    bases: list[tuple[Point, int]]
    """His natural and his other expansions, each with the frame from which it is his."""
    enemies: list[Point]
    """The other start locations that are in use, if it is a duel."""

    def place(self, at: Point, frame: int) -> Place:
        """In his main, at or towards another base of his, or forward."""
        from_home = math.dist(at, self.home)
        if from_home < BASE_PIXELS:
            return "main"
        for base, since in self.bases:
            if since <= frame + FORESIGHT_FRAMES and math.dist(at, base) < min(from_home, BASE_PIXELS):
                return "natural"
        if from_home > PROXY_PIXELS and frame <= LAST_PROXY_FRAME:
            return "proxy"
        for enemy in self.enemies:
            if math.dist(at, enemy) < min(from_home, PROXY_PIXELS):
                return "proxy"
        return "natural" if from_home > MAIN_PIXELS else "main"


def hall_sites(orders: Any) -> list[tuple[int, int, int]]:
    """The seat and the site of each order to build or land a hall."""
    halls = orders[np.flatnonzero(kinds().table["role"][orders["kind"]] == roles.HALL)]
    halls = halls[halls["verb"] != verbs.RESEARCH]
    return list(zip(halls["seat"].tolist(), halls["x"].tolist(), halls["y"].tolist(), strict=True))


def first_expansion(terrain: Terrain, home: Point, sites: list[Point]) -> Point | None:
    """The first of a player's hall `sites` that can be his natural."""
    near = (site for site in dict.fromkeys(sites) if math.dist(site, home) < FURTHEST_NATURAL_PIXELS)
    for site in near:
        is_free = all(math.dist(site, start) > NEAREST_NATURAL_PIXELS for start in terrain.starts.values())
        if is_free and terrain.is_base(site):
            return site
    return None


def busiest_base(terrain: Terrain, home: Point, orders: Any, seat: int) -> Point | None:
    """The natural of a player who took none. The nearest base may be across a cliff, so his orders help."""
    fields = terrain.fields[0] + 1j * terrain.fields[1]
    starts = np.array([complex(*start) for start in terrain.starts.values()])
    free = abs(fields[:, None] - starts).min(1) > NEAREST_NATURAL_PIXELS - 100
    geysers = fields[
        free & (terrain.fields[2] == 0) & (abs(fields - complex(*home)) < FURTHEST_NATURAL_PIXELS)
    ]
    his = (orders["seat"] == seat) & (orders["frame"] < EARLY_FRAMES)
    spots = orders["x"][his] + 1j * orders["y"][his]
    best, best_score = None, -math.inf
    for geyser in geysers[:_MOST_TRIES]:
        base = fields[free & (abs(fields - geyser) < BASE_PIXELS)]
        sites = base.mean() + _AROUND
        site = sites[((abs(sites[:, None] - base) - _HALL_PIXELS) ** 2).sum(1).argmin()]
        # Twice as many orders near a base make up for 200 pixels more from home.
        score = 200 * math.log2(1 + np.count_nonzero(abs(spots - site) < BASE_PIXELS)) - abs(
            site - complex(*home)
        )
        if len(base) > 4 and score > best_score:
            best, best_score = (max(round(site.real), 0), max(round(site.imag), 0)), score
    return best


def door(start: Point, natural: Point, centre: Point) -> Point:
    """The way into a main leads past its natural, on the side towards the `centre` of the map."""
    here = 0.85 * complex(*natural) + 0.15 * complex(*start)
    inward = complex(*centre) - here
    here += 100 * inward / max(abs(inward), 100)
    return round(here.real), round(here.imag)
