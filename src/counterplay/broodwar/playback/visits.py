"""Who comes to the enemy's main and natural: the looks of scouts, and attacks."""

from counterplay.broodwar.playback import roles
from counterplay.broodwar.playback.movement import distance
from counterplay.broodwar.playback.records import MOST_VISITS, Leg, Player, Unit

MAIN_RADIUS, NATURAL_RADIUS = 640, 416
SPOTS_ACROSS = 5
"""A base's ground is judged by a square of spots, this many on each side."""
LOOK_PAUSE, ATTACK_PAUSE = 240, 480
"""A visit is over when nobody has been there for this long."""
SMALLEST_ARMY, SMALLEST_WORKER_RUSH = 3, 5


def note_visitor(me: Player, enemy: Player, unit: Unit, leg: Leg) -> None:
    """Count a unit that is near the enemy's home towards the look at a base, and towards an attack."""
    kind = me.kinds[unit.kind]
    from_main = distance(unit.x - enemy.x, unit.y - enemy.y)
    from_natural = distance(unit.x - enemy.natural_x, unit.y - enemy.natural_y)
    in_natural = from_natural < NATURAL_RADIUS and from_natural < from_main
    if not in_natural and from_main > MAIN_RADIUS:
        return
    look = me.looks[me.open_looks[1 if in_natural else 0]]
    if (not look.until or me.now > look.until + LOOK_PAUSE) and me.look_count < MOST_VISITS - 1:
        me.look_count += 1
        me.open_looks[1 if in_natural else 0] = me.look_count
        look = me.looks[me.look_count]
        look.frame, look.in_natural, look.kind = me.now, in_natural, unit.kind
    look.until = me.now
    x, y, gap = (
        (enemy.natural_x, enemy.natural_y, 112) if in_natural else (enemy.middle_x, enemy.middle_y, 176)
    )
    for spot in range(SPOTS_ACROSS * SPOTS_ACROSS):
        across = x + (spot % SPOTS_ACROSS - SPOTS_ACROSS // 2) * gap - unit.x
        down = y + (spot // SPOTS_ACROSS - SPOTS_ACROSS // 2) * gap - unit.y
        if across * across + down * down <= kind.sight * kind.sight:
            look.spots |= 1 << spot
    if kind.role != roles.FIGHTER and kind.role != roles.WORKER:
        return
    if me.counted_at != me.now:
        me.counted_at, me.fighters_there, me.workers_there = me.now, 0, 0
    me.fighters_there += kind.role == roles.FIGHTER
    me.workers_there += kind.role == roles.WORKER
    is_alone_enough = kind.role == roles.FIGHTER and (kind.cloaked or leg.dropped)
    attack = me.attacks[me.attack_count]
    is_on = attack.until > 0 and me.now <= attack.until + ATTACK_PAUSE
    if is_alone_enough or me.fighters_there >= SMALLEST_ARMY or me.workers_there >= SMALLEST_WORKER_RUSH:
        if not is_on and me.attack_count < MOST_VISITS - 1:
            me.attack_count += 1
            attack, is_on = me.attacks[me.attack_count], True
            attack.frame, attack.in_natural, attack.x, attack.y = me.now, in_natural, unit.x, unit.y
            attack.dropped = leg.dropped
        attack.until = me.now
    if is_on and me.now <= attack.frame + ATTACK_PAUSE and unit.attack != me.attack_count:
        unit.attack = me.attack_count
        attack.units[unit.kind] += 1
