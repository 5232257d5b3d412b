"""Where units are. A replay has no map of what can be walked on, so they go in straight legs."""

import math

from counterplay.broodwar.playback.records import MOST_LEGS, Leg, Player

DETOUR = 1.2
"""How much longer a way over the ground is than the straight line."""
SAME_SPOT = 24


def distance(across: int, down: int) -> float:
    return math.sqrt(across * across + down * down)


def position(leg: Leg, frame: int) -> tuple[int, int]:
    """Where a unit on this leg is at a frame."""
    share = min(max(frame - leg.frame, 0) / max(leg.arrival - leg.frame, 1), 1.0)
    return int(leg.x + share * (leg.to_x - leg.x)), int(leg.y + share * (leg.to_y - leg.y))


def send(me: Player, row: int, x: int, y: int, queued: bool) -> None:
    """Send a unit somewhere: now, or if `queued`, once it has got to where it is going."""
    unit = me.units[row]
    kind, last = me.kinds[unit.kind], me.legs[unit.leg]
    if me.leg_count == MOST_LEGS - 1 or max(abs(last.to_x - x), abs(last.to_y - y)) < SAME_SPOT:
        return
    while not queued and last.frame > me.now and last.previous:
        unit.leg = last.previous
        last = me.legs[unit.leg]
    me.leg_count += 1
    leg = me.legs[me.leg_count]
    leg.unit, leg.previous, leg.to_x, leg.to_y = row, unit.leg, x, y
    last.next = unit.leg = me.leg_count
    leg.frame = max(me.now, last.arrival) if queued else me.now
    leg.x, leg.y = position(last, leg.frame)
    speed = kind.upgraded_speed if 0 < me.ready[kind.speed_upgrade] <= me.now else kind.speed
    way = distance(x - leg.x, y - leg.y) * (1.0 if kind.flies or kind.half_width else DETOUR)
    leg.arrival = leg.frame + int(way / max(speed, 0.5))
