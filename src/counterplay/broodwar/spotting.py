"""From the playback's sight to evidence: what one player could have told a forecast of the other."""

import math

from counterplay.broodwar.playback import Side
from counterplay.broodwar.replay.terrain import Point
from counterplay.strategy.game.catalog import Faction
from counterplay.strategy.game.item import Place
from counterplay.strategy.starts import Spotted

PROPER_LOOK, GLANCE = 0.85, 0.4
"""The share of a base that a scout must have had in sight for each. Less than that tells no absence."""
HOME_PIXELS = 1000
"""A unit this near to a player's start or natural is at his base."""


def spotted(watcher: Side, start: Point | None, watched: Side, faction: Faction) -> list[Spotted]:
    """What `watcher`, whose base is at `start`, saw of `watched`, who plays `faction`. Earliest first."""
    home = [point for point in (start, watcher.natural) if point]
    begun = {(step.item, step.at): step.frame for step in watched.steps}
    found: list[Spotted] = []
    ids: dict[object, int] = {}
    for each in watcher.saw:
        item = faction.by_key[each.item]
        if item.kind == "building":
            # A Lair is the Hatchery that stood there, and hit points tell how far a building is.
            since = each.frame - begun.get((each.item, each.at), math.inf)
            progress = (
                1
                if each.finished
                else None
                if since < 0 or item.counts_as
                else min(since / item.build_frames, 0.99)
            )
            found.append(
                Spotted(each.frame, each.item, each.place, progress, ids.setdefault(each.at, len(ids)))
            )
        elif each.finished:
            is_here = any(math.dist(each.at, point) <= HOME_PIXELS for point in home)
            place: Place | None = "proxy" if is_here else None
            found.append(
                Spotted(each.frame, each.item, place, 1, ids.setdefault((each.item, each.copy), len(ids)))
            )
    for look in watcher.looks:
        if look.share >= GLANCE:
            is_glance = look.share < PROPER_LOOK
            found.append(Spotted(look.until, None, look.place, is_glance=is_glance))
    return sorted(found, key=lambda each: (each.frame, each.item is None))
