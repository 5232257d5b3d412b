"""Where units are. A replay has no map of what can be walked on, so they go in straight legs."""

import math

from counterplay.broodwar.playback.records import MOST_LEGS, Leg, Main, Player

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
    if me.leg_count >= MOST_LEGS - 3 or max(abs(last.to_x - x), abs(last.to_y - y)) < SAME_SPOT:
        return
    is_steered = x % 32 + y % 32 > 0 and max(abs(last.to_x - x), abs(last.to_y - y)) < me.p[44] and me.now > last.frame + me.p[45]
    while not queued and last.frame > me.now and last.previous:
        unit.leg = last.previous
        last = me.legs[unit.leg]
    frame = max(me.now, last.arrival) if queued else me.now
    from_x, from_y = position(last, frame)
    speed = kind.upgraded_speed if 0 < me.ready[kind.speed_upgrade] <= me.now else kind.speed
    walks = not kind.flies and not kind.half_width
    # Out of one main, into the other, and then to the spot.
    for stop in range(3):
        to_x, to_y = x, y
        if stop < 2:
            main = me.mains[stop ^ (distance(from_x - me.x, from_y - me.y) > distance(x - me.x, y - me.y))]
            if not walks or _side(me, main, from_x, from_y) * _side(me, main, x, y) >= 0:
                continue
            to_x, to_y = main.door_x, main.door_y
        me.leg_count += 1
        leg = me.legs[me.leg_count]
        leg.previous, leg.frame, leg.x, leg.y, leg.to_x, leg.to_y = unit.leg, frame, from_x, from_y, to_x, to_y
        me.legs[unit.leg].next = me.leg_count
        unit.leg = me.leg_count
        way = distance(to_x - from_x, to_y - from_y)
        way += max(way - me.p[39], 0.0) * (me.p[31] - 1) if walks else 0.0
        way *= me.p[46] if is_steered and walks else 1.0
        frame = leg.arrival = frame + int(way / max(speed, 0.5))
        from_x, from_y = to_x, to_y


def _side(me: Player, main: Main, x: int, y: int) -> int:
    """1 for a point in a main, -1 for one outside it, and 0 on the way from its door."""
    from_start = distance(x - main.x, y - main.y)
    if from_start < me.p[42] and main.door_x:
        return 1
    beside = from_start + distance(x - main.door_x, y - main.door_y) - distance(main.x - main.door_x, main.y - main.door_y)
    return 0 if beside < me.p[43] else -1
