"""Where units are. A replay has no map of what can be walked on, so they go in straight legs."""

import math

from counterplay.broodwar.playback.records import MOST_LEGS, NEVER, Leg, Main, SideState, Unit

TICK = 24
"""Frames from one look at where everything is to the next."""
DETOUR = 1.2
"""How much longer than a straight line the way is, when a click on the minimap leaves it to the unit."""
STEERED_PIXELS, STEERED_SHARE = 400, 0.75
"""A player who clicks near his last click is steering a unit that he has on screen, so it lags less."""
HOME_PIXELS, CORRIDOR_PIXELS = 800, 300
"""Within so far of a start location, a unit must leave by the main's door. A point is on the way to that door
if going by it is at most so much longer."""
ENEMY_GROUND_PIXELS, LINGER_FRAMES = 1300, 600
"""Nothing that walks is left alone for longer than this, so near to the enemy's start."""
_SAME_SPOT_PIXELS, _SPAM_FRAMES = 24, 8
_MINIMAP_PIXELS = 32  # Clicks on the minimap are multiples of this.


def distance(across: int, down: int) -> float:
    return math.sqrt(across * across + down * down)


def position(leg: Leg, frame: int) -> tuple[int, int]:
    """Where a unit on this leg is at a frame."""
    if frame >= leg.arrival:
        return leg.to_x, leg.to_y
    share = max(frame - leg.frame, 0) / max(leg.arrival - leg.frame, 1)
    return int(leg.x + share * (leg.to_x - leg.x)), int(leg.y + share * (leg.to_y - leg.y))


def send(me: SideState, unit: Unit, x: int, y: int, queued: bool) -> None:
    """Send a unit somewhere: now, or if `queued`, once it has got to where it is going."""
    kind, last = me.kinds[unit.kind], me.legs[unit.leg]
    change = distance(last.to_x - x, last.to_y - y)
    if change < _SAME_SPOT_PIXELS or me.leg_count >= MOST_LEGS - 3:
        return
    is_steered = change < STEERED_PIXELS and me.now > last.frame + _SPAM_FRAMES
    while not queued and last.frame > me.now and last.previous:
        unit.leg = last.previous
        last = me.legs[unit.leg]
    frame = max(me.now, last.arrival) if queued else me.now
    from_x, from_y = position(last, frame)
    from_home = distance(x - me.x, y - me.y)
    if distance(x - me.enemy_x, y - me.enemy_y) < max(from_home, float(ENEMY_GROUND_PIXELS)):
        unit.abroad_from = min(unit.abroad_from, max(frame, unit.done))
    pace = 1 / (kind.upgraded_speed if 0 < me.ready[kind.speed_upgrade] <= me.now else kind.speed)
    if kind.walks:
        pace *= DETOUR if (x | y) % _MINIMAP_PIXELS == 0 else STEERED_SHARE if is_steered else 1.0
    # Out by the door of one main, in by that of the other, and then to the spot.
    is_homeward = distance(from_x - me.x, from_y - me.y) > from_home
    is_routed = kind.walks and distance(x - from_x, y - from_y) > HOME_PIXELS
    for stop in range(0 if is_routed else 2, 3):
        main = me.mains[(stop + is_homeward) % 2]
        if stop == 2 or _side(main, from_x, from_y) * _side(main, x, y) < 0:
            me.leg_count += 1
            leg = me.legs[me.leg_count]
            leg.previous, me.legs[unit.leg].next, unit.leg = unit.leg, me.leg_count, me.leg_count
            leg.frame, leg.x, leg.y = frame, from_x, from_y
            from_x = leg.to_x = x if stop == 2 else main.door_x
            from_y = leg.to_y = y if stop == 2 else main.door_y
            frame = leg.arrival = frame + int(pace * distance(leg.to_x - leg.x, leg.to_y - leg.y))


def rally(me: SideState, row: int, maker: Unit) -> None:
    """Have a unit that is not finished go to its maker's rally point once it is, and nowhere else."""
    unit = me.units[row]
    if maker.rally_x and unit.done > me.now and me.kinds[unit.kind].speed:
        unit.leg, unit.abroad_from = row, NEVER
        me.legs[row].arrival, me.legs[row].next = unit.done, 0
        send(me, unit, maker.rally_x, maker.rally_y, True)


def _side(main: Main, x: int, y: int) -> int:
    """1 for a point in a main, -1 for one outside it, and 0 for one on the way from its door."""
    from_start = distance(x - main.x, y - main.y)
    if from_start < HOME_PIXELS and main.to_door:
        return 1
    return (
        0 if from_start + distance(x - main.door_x, y - main.door_y) < main.to_door + CORRIDOR_PIXELS else -1
    )


def walk(me: SideState, only_abroad: bool) -> None:
    """Bring his units to where they are now, and list those on the map, or only those that have set out."""
    count = 0
    for row in range(1, me.unit_count + 1):
        unit = me.units[row]
        if not me.now:
            unit.walking, unit.rests_until = row, 0
        elif unit.ordered > me.now:
            break
        if (unit.abroad_from if only_abroad else unit.shows_from) > me.now or unit.gone <= me.now:
            continue
        if unit.rests_until <= me.now:
            leg = me.legs[unit.walking]
            while leg.next and me.legs[leg.next].frame <= me.now:
                unit.walking = leg.next
                leg = me.legs[leg.next]
            unit.x, unit.y = position(leg, me.now)
            unit.shows_until = NEVER
            if leg.arrival <= me.now:
                unit.rests_until = me.legs[leg.next].frame if leg.next else NEVER
                from_enemy = distance(unit.x - me.enemy_x, unit.y - me.enemy_y)
                is_exposed = from_enemy < min(
                    distance(unit.x - me.x, unit.y - me.y), float(ENEMY_GROUND_PIXELS)
                )
                if is_exposed and me.kinds[unit.kind].walks:
                    unit.shows_until = leg.arrival + LINGER_FRAMES
        if me.now < unit.shows_until:
            me.present[count] = row
            count += 1
    me.present_count = count
