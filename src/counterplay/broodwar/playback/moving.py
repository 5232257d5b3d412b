"""Carries out the orders to go, gather, stop, lift, land, board and unload."""

from counterplay.broodwar.playback import roles, verbs
from counterplay.broodwar.playback.making import HATCHING_FRAMES
from counterplay.broodwar.playback.movement import distance, position, rally, send
from counterplay.broodwar.playback.records import DRAWING_GAS, IDLE, MINING, Order, SideState, Tag, Unit

DEADLY_PIXELS, SURVIVAL_FRAMES = 900, 120
"""A unit whose last order ever sends it this near to the enemy's start dies this long after it gets there."""
TRIP_LEAD_FRAMES = 50
"""A worker who is given another job often carries cargo, and so loses less than his walk."""
_GEYSER_HALF_HEIGHT = 48  # As it is drawn, which is taller than its footprint.


def move(me: SideState, order: Order, tag: Tag, target: Tag, is_last: bool) -> None:
    """Carry out an order for one of its actors. `is_last` says that he never gives it another."""
    unit = me.units[tag.unit]
    kind = me.kinds[unit.kind]
    if kind.role <= roles.BUILDING and not unit.lifted:
        unit.lifted = order.verb == verbs.LIFT and kind.speed > 0
        if order.verb == verbs.MOVE:
            unit.rally_x, unit.rally_y = order.x, order.y
            rally(me, unit.training, unit)
        return
    if unit.gone <= me.now or unit.done > me.now + HATCHING_FRAMES or not kind.speed:
        return
    x, y = (order.x, order.y) if order.x else position(me.legs[unit.leg], me.now)
    send(me, unit, x, y, order.queued)
    arrival = max(me.legs[unit.leg].arrival, me.now)
    unit.lifted, unit.carrier = unit.lifted and order.verb != verbs.LAND, 0
    if kind.role == roles.WORKER and (target.resource or not (order.queued or order.target)):
        job = _job_at(me, x, y) if target.resource else IDLE
        if job != unit.job:
            unit.job = job
            unit.job_from = max(unit.job_from if order.queued else 0, arrival - TRIP_LEAD_FRAMES)
    if target.owner == me.seat and target.unit:
        other = me.units[target.unit]
        if kind.walks and me.kinds[other.kind].role == roles.TRANSPORT:
            unit.carrier = target.unit
        elif kind.role == roles.TRANSPORT and me.kinds[other.kind].walks:
            other.carrier = tag.unit
    for row in range(1, me.unit_count + 1 if order.verb == verbs.UNLOAD else 0):
        if me.units[row].carrier == tag.unit:
            _drop(me, me.units[row], x, y, arrival)
    if (
        is_last
        and kind.walks
        and distance(x - me.enemy_x, y - me.enemy_y) < min(distance(x - me.x, y - me.y), float(DEADLY_PIXELS))
    ):
        unit.gone, unit.died = min(unit.gone, arrival + SURVIVAL_FRAMES), True


def _job_at(me: SideState, x: int, y: int) -> int:
    """What a worker does at a resource: he draws gas at a refinery of his own, and otherwise mines."""
    for row in range(1, me.unit_count + 1):
        unit = me.units[row]
        kind = me.kinds[unit.kind]
        is_on_it = abs(unit.site_x - x) <= kind.half_width and abs(unit.site_y - y) <= _GEYSER_HALF_HEIGHT
        if kind.role == roles.GAS and is_on_it:
            return DRAWING_GAS
    return MINING


def _drop(me: SideState, cargo: Unit, x: int, y: int, frame: int) -> None:
    """Cargo is nowhere on the way: it stays where it boarded until it is at the drop."""
    last = me.legs[cargo.leg]
    if last.dropped and last.frame > me.now:  # He has chosen another spot.
        cargo.leg = last.previous
    if me.leg_count < len(me.legs) - 1:
        me.leg_count += 1
        leg = me.legs[me.leg_count]
        leg.previous, me.legs[cargo.leg].next, cargo.leg = cargo.leg, me.leg_count, me.leg_count
        leg.x = leg.to_x = x
        leg.y = leg.to_y = y
        leg.frame = leg.arrival = frame
        leg.dropped, cargo.abroad_from = True, min(cargo.abroad_from, frame)
