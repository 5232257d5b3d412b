"""A player's units: adding them, and finding the one that a tag stands for."""

from counterplay.broodwar.playback import roles
from counterplay.broodwar.playback.movement import distance
from counterplay.broodwar.playback.records import MOST_UNITS, NEVER, Player, Tag

REPLACEMENT_FRAMES = 600
"""From a unit's death until the next one in its slot is first selected, as a rule."""
_EARLY = 100  # A unit may be finished this much sooner than we think.


def add_unit(me: Player, kind: int, x: int, y: int) -> int:
    """The row of a new step, ordered and begun now. Once the table is full, its last row is used again."""
    row = me.unit_count = min(me.unit_count + 1, MOST_UNITS - 1)
    unit = me.units[row]
    me.made[kind] += 1
    unit.copy = me.made[kind]
    unit.kind, unit.is_step, unit.site_x, unit.site_y = kind, True, x, y
    unit.ordered = unit.begun = me.now
    unit.done = me.now + me.kinds[kind].frames
    unit.gone = unit.seen = unit.clicked = NEVER
    # The first legs are kept for where each unit stands before it is sent anywhere.
    unit.leg = unit.first_leg = row
    leg = me.legs[row]
    leg.x = leg.to_x = x
    leg.y = leg.to_y = y
    leg.next = 0
    return row


def not_a_step(me: Player, row: int) -> None:
    """Mark a unit that was just added as finished, and as nothing new that he made."""
    unit = me.units[row]
    me.made[unit.kind] -= 1
    unit.is_step, unit.copy, unit.done = False, 0, me.now


def bind(me: Player, tag: Tag, row: int) -> None:
    """Note that a tag stands for a unit, which was dead by the time that the tag was replaced."""
    unit = me.units[row]
    tag.unit, unit.tag = row, tag.number
    if tag.last_named <= tag.replaced < NEVER:
        unit.gone, unit.died = max(tag.replaced - int(me.p[30]), tag.last_named + 1, me.now + 1), True


def identify(me: Player, tag: Tag) -> int:
    """The row of the unit that a tag stands for, or 0. A new tag gets the free unit that fits it best."""
    if tag.unit or tag.last_morph[0] or not tag.number:
        return tag.unit
    wanted = tag.kind or (me.worker if tag.gathers and (tag.grouped or not me.zerg) else 0)
    best, best_gap = 0, float(NEVER)
    for row in range(1, me.unit_count + 1):
        unit = me.units[row]
        if unit.tag or unit.gone <= me.now or unit.begun > me.now:
            continue
        role, gap = me.kinds[unit.kind].role, float(abs(unit.begun + 75 - tag.born))
        if wanted:
            fits = unit.kind == wanted
        elif tag.lift_x:
            fits, gap = role <= roles.BUILDING, distance(unit.site_x - tag.lift_x, unit.site_y - tag.lift_y)
        else:
            fits, gap = roles.WORKER <= role < roles.MISSILE, gap + (600 if role == roles.WORKER else 0)
        if role >= roles.WORKER and unit.done > me.now + _EARLY:
            gap += 2000
        if fits and gap < best_gap:
            best, best_gap = row, gap
    if best:
        bind(me, tag, best)
        if me.kinds[me.units[best].kind].role >= roles.WORKER:
            me.units[best].done = min(me.units[best].done, me.now)
    return best
