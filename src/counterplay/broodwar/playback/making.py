"""Carries out the orders to build, research, morph, merge and cancel."""

from counterplay.broodwar.playback import roles, verbs
from counterplay.broodwar.playback.economy import BLOCKS_UNTIL_FRAME, FIRST_TRIP_FRAMES, can_afford, pay
from counterplay.broodwar.playback.hindsight import SECOND_TRY_FRAMES
from counterplay.broodwar.playback.movement import HOME_PIXELS, distance, position, rally, send
from counterplay.broodwar.playback.records import (
    DRAWING_GAS,
    IDLE,
    MINING,
    NEVER,
    PROTOSS,
    TERRAN,
    ZERG,
    Order,
    SideState,
    Tag,
)
from counterplay.broodwar.playback.units import add_extra, add_unit, bind, untagged

PLACING_FRAMES = 5
"""From a worker's arrival until the building begins."""
USUAL_WALK_FRAMES, LONGER_WALK_SHARE = 50, 0.4
"""Most players place a building when its worker is nearly there. A long walk is more often our own error."""
LONGEST_WALK_AT_HOME, LONGEST_WALK = 100, 400
FAR_FROM_THERE_FRAMES = 80
"""A worker who is called away with this much still to walk has built nothing."""
BOTH_CREDIT_A_FRAME = 0.02
"""Minerals that he may have beyond our estimate, when we ask whether he can pay for two buildings."""
FINISHING_FRAMES, WARPING_FRAMES, HATCHING_FRAMES = 10, 70, 28
"""What each takes beyond its build time."""
LEVEL_FRAMES = 480
"""Each level of an upgrade takes this much longer than the one before."""
REFUND = 0.75
"""Of a building's cost. Everything else is refunded in full."""


def build(me: SideState, order: Order, tag: Tag) -> None:
    """Begin a building or a research."""
    kind, actor = me.kinds[order.kind], me.units[tag.unit]
    x, y, begun = order.x, order.y, me.now + 1
    if order.verb == verbs.RESEARCH:
        x, y = (actor.site_x, actor.site_y) if tag.unit else (me.x, me.y)
    elif me.kinds[actor.kind].role == roles.WORKER:
        from_x, from_y = position(me.legs[actor.leg], me.now)
        way = distance(x - from_x, y - from_y) - (kind.half_width if me.race == PROTOSS else 0)
        walk = max(way / me.kinds[actor.kind].speed, 0.0)
        begun += PLACING_FRAMES + int(
            min(walk, USUAL_WALK_FRAMES + LONGER_WALK_SHARE * (walk - USUAL_WALK_FRAMES))
        )
        is_given_up = (
            order.interrupted + FAR_FROM_THERE_FRAMES < begun and order.repeated < me.now + SECOND_TRY_FRAMES
        )
        # If he is far from affording both this and the next, he has changed his mind.
        later = me.minerals + me.mineral_rate * (order.next_frame - me.now) + BOTH_CREDIT_A_FRAME * me.now
        is_given_up |= order.next_cost > 0 and later < kind.minerals + order.next_cost and not order.cancelled
        if is_given_up and not order.proven:
            return
        longest = LONGEST_WALK_AT_HOME if distance(x - me.x, y - me.y) < HOME_PIXELS else LONGEST_WALK
        begun = max(min(min(begun, order.interrupted), me.now + longest), me.now + 1)
        send(me, actor, x, y, False)
        me.legs[actor.leg].arrival = max(begun, me.legs[actor.leg].frame)
        me.pays_at, actor.job_from = begun, begun + (kind.frames if me.race == TERRAN else 0)
        actor.job = DRAWING_GAS if kind.role == roles.GAS and me.race == TERRAN else IDLE
    row = order.unit = add_unit(me, order.kind, x, y)
    unit = me.units[row]
    unit.begun, unit.done = begun, begun + kind.frames
    pay(me, kind)
    if kind.role == roles.UPGRADE:
        me.ready[order.kind] = unit.done = unit.done + (unit.copy - 1) * LEVEL_FRAMES
        me.minerals -= (unit.copy - 1) * kind.level_cost
        me.gas -= (unit.copy - 1) * kind.level_cost
        return
    unit.done += WARPING_FRAMES if me.race == PROTOSS else FINISHING_FRAMES
    if me.race == ZERG:
        _become(me, tag, tag.unit if actor.kind == kind.maker else untagged(me, kind.maker), row)


def _become(me: SideState, tag: Tag, former: int, row: int) -> None:
    """Turn one unit into another, which takes over its tag. An Extractor has its geyser's."""
    unit = me.units[row]
    unit.former = former if former < row else 0
    me.units[former].gone, me.units[former].died = unit.begun, False
    if me.kinds[unit.kind].role != roles.GAS:
        bind(me, tag, row)


def morph(me: SideState, order: Order, tag: Tag, last: Order) -> None:
    """Morph one larva or unit. It is selected again until it has morphed, so only its `last` try counts."""
    kind, former = me.kinds[order.kind], me.units[tag.unit]
    is_sure = order.is_deliberate
    if order.count:
        if order.selection != last.selection or (former.kind if tag.unit else 0) != kind.maker:
            return
        is_sure = order.frame == last.frame and order.kind == last.kind
    if not (is_sure or can_afford(me, kind, True, 0.0)):
        return
    pay(me, kind)
    if kind.supply and not kind.maker and me.now <= BLOCKS_UNTIL_FRAME:
        _free_supply(me, kind.supply * (1 + kind.pair))
    x, y = position(me.legs[former.leg], me.now) if tag.unit else (me.x, me.y)
    for twin in range(1 + kind.pair):
        row = add_unit(me, order.kind, x, y)
        unit = me.units[row]
        unit.done += HATCHING_FRAMES
        unit.job, unit.job_from = MINING if kind.role == roles.WORKER else IDLE, unit.done + FIRST_TRIP_FRAMES
        me.supply += kind.supply
        if not kind.maker and me.made[me.units[1].kind] == 1:  # Later, nothing says whose larva it was.
            rally(me, row, me.units[1])
        if not twin:
            _become(me, tag, tag.unit, row)


def _free_supply(me: SideState, needed: int) -> None:
    """A larva morphs although he seems short of supply. So a Drone that we thought on its way has built."""
    for row in range(1, me.unit_count + 1):
        site = me.units[row]
        drone = me.units[site.former]
        is_on_its_way = site.former and drone.kind == me.worker and site.ordered < me.now <= site.begun
        if is_on_its_way and not site.cancelled and me.supply + needed > me.supply_limit:
            site.done -= site.begun - (me.now - 1)
            site.begun = drone.gone = me.now - 1
            me.supply -= me.kinds[drone.kind].supply


def merge(me: SideState, order: Order, tag: Tag, other: Tag) -> None:
    """Merge two templar, once both tags are bound. That they merge shows what they are."""
    one, two = me.units[tag.unit], me.units[other.unit]
    if (
        tag.unit
        and other.unit
        and order.kind != one.kind
        and order.kind != two.kind
        and min(one.gone, two.gone) > me.now
    ):
        x, y = position(me.legs[one.leg], me.now)
        two.gone, two.died = me.now, False
        _become(me, tag, tag.unit, add_unit(me, order.kind, x, y))


def cancel(me: SideState, row: int, tag: Tag) -> None:
    """Cancel what is not finished. The Drone, or whatever else it was before, comes back."""
    unit = me.units[row]
    kind, maker = me.kinds[unit.kind], me.units[unit.maker]
    is_building = kind.role <= roles.BUILDING
    # An SCV may have left it unfinished.
    if not row or unit.cancelled or unit.done + (SECOND_TRY_FRAMES if is_building else 0) < me.now:
        return
    me.minerals += kind.minerals * (REFUND if is_building else 1.0)
    me.gas += kind.gas * (REFUND if is_building else 1.0)
    me.ready[unit.kind] = 0
    if unit.begun == NEVER:
        maker.waiting -= 1
    else:
        maker.busy_until, unit.begun = me.now, min(unit.begun, me.now)
    for twin in range(row, min(row + kind.pair, me.unit_count) + 1):
        me.made[unit.kind] -= 1
        me.units[twin].cancelled, me.units[twin].gone, me.units[twin].died = True, me.now, False
    if unit.former:
        former = me.units[unit.former]
        former.gone = min(former.gone, me.now)
        back = add_extra(me, former.kind, unit.site_x, unit.site_y)
        me.units[back].former = unit.former
        if kind.role != roles.GAS:
            bind(me, tag, back)
