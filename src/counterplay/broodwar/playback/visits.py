"""Who comes to the enemy's main and natural: the looks of scouts, and attacks."""

from collections.abc import Sequence

from counterplay.broodwar.playback import roles
from counterplay.broodwar.playback.movement import TICK, distance, walk
from counterplay.broodwar.playback.records import MOST_VISITS, SideState, Unit

MAIN_RADIUS, NATURAL_RADIUS = 640, 480
SPOTS_ACROSS, MAIN_SPOT_GAP, NATURAL_SPOT_GAP = 5, 176, 112
"""A base's ground is judged by a square of spots: so many on each side, and so far apart."""
LOOK_PAUSE, ATTACK_PAUSE = 240, 480
"""A visit is over when nobody has been there for this long."""
SMALLEST_ARMY, SMALLEST_WORKER_RUSH = 3, 5
_ELSEWHERE, _MAIN, _NATURAL = range(3)


def visit(players: Sequence[SideState]) -> None:
    """Note each player's looks at the other's bases, and his attacks on them."""
    for side in range(2):
        me, enemy = players[side], players[1 - side]
        for now in range(0, me.end + 1, TICK):
            me.now = now
            walk(me, True)
            fighters = workers = sneaks = visitors = 0
            for place in range(me.present_count):
                unit = me.units[me.present[place]]
                kind, base = me.kinds[unit.kind], _base(me, enemy, unit)
                if base:
                    _note_look(me, enemy, unit, base == _NATURAL)
                if base and (kind.role == roles.FIGHTER or kind.role == roles.WORKER):
                    me.present[visitors] = me.present[place]
                    visitors += 1
                    workers += kind.role == roles.WORKER
                    fighters += kind.role == roles.FIGHTER
                    sneaks += kind.role == roles.FIGHTER and (kind.cloaked or me.legs[unit.walking].dropped)
            if sneaks or fighters >= SMALLEST_ARMY or workers >= SMALLEST_WORKER_RUSH:
                _note_attack(me, enemy, visitors)


def _base(me: SideState, enemy: SideState, unit: Unit) -> int:
    """Which of the enemy's bases a unit is in. One that is nearer to a base of its own is in none."""
    from_main = distance(unit.x - enemy.x, unit.y - enemy.y)
    from_natural = distance(unit.x - enemy.natural_x, unit.y - enemy.natural_y)
    from_own = min(
        distance(unit.x - me.x, unit.y - me.y), distance(unit.x - me.natural_x, unit.y - me.natural_y)
    )
    if from_natural < min(min(from_main, from_own), float(NATURAL_RADIUS)):
        return _NATURAL
    return _MAIN if from_main < min(from_own, float(MAIN_RADIUS)) else _ELSEWHERE


def _note_look(me: SideState, enemy: SideState, unit: Unit, in_natural: bool) -> None:
    look = me.looks[me.open_looks[1 if in_natural else 0]]
    if (not look.until or me.now > look.until + LOOK_PAUSE) and me.look_count < MOST_VISITS - 1:
        me.look_count += 1
        me.open_looks[1 if in_natural else 0] = me.look_count
        look = me.looks[me.look_count]
        look.frame, look.in_natural, look.kind = me.now, in_natural, unit.kind
    look.until, sight = me.now, me.kinds[unit.kind].sight
    x, y, gap = enemy.middle_x, enemy.middle_y, MAIN_SPOT_GAP
    if in_natural:
        x, y, gap = enemy.natural_x, enemy.natural_y, NATURAL_SPOT_GAP
    for line in range(SPOTS_ACROSS):
        for column in range(SPOTS_ACROSS):
            across = x + (column - SPOTS_ACROSS // 2) * gap - unit.x
            down = y + (line - SPOTS_ACROSS // 2) * gap - unit.y
            look.spots |= (across * across + down * down <= sight * sight) << line * SPOTS_ACROSS + column


def _note_attack(me: SideState, enemy: SideState, visitors: int) -> None:
    """The first so many `visitors` of the units present attack. Those who come soon after are part of it."""
    attack = me.attacks[me.attack_count]
    if (not attack.until or me.now > attack.until + ATTACK_PAUSE) and me.attack_count < MOST_VISITS - 1:
        me.attack_count += 1
        attack, first = me.attacks[me.attack_count], me.units[me.present[visitors - 1]]
        attack.frame, attack.x, attack.y = me.now, first.x, first.y
        attack.in_natural = _base(me, enemy, first) == _NATURAL
    attack.until = me.now
    for place in range(visitors if me.now <= attack.frame + ATTACK_PAUSE else 0):
        unit = me.units[me.present[place]]
        attack.units[unit.kind] += unit.attack != me.attack_count
        attack.dropped |= me.legs[unit.walking].dropped and me.now == attack.frame
        unit.attack = me.attack_count
