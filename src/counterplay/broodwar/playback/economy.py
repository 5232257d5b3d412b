"""Income, supply and queues: which orders to train can have been carried out, and when."""

from counterplay.broodwar.playback import roles
from counterplay.broodwar.playback.movement import rally
from counterplay.broodwar.playback.records import (
    DRAWING_GAS,
    IDLE,
    MINING,
    MOST_WORKERS,
    NEVER,
    TERRAN,
    KindFacts,
    Order,
    SideState,
    Unit,
)
from counterplay.broodwar.playback.units import add_unit

USUAL_FIELDS = 9
"""The mineral fields of one base."""
MINERAL_RATE, CROWDED_RATE = 0.045, 0.024
"""Minerals a frame: of the first SCV on a field, and of the next two."""
NIMBLER = 1.04
"""Probes and Drones mine this much faster."""
GAS_RATE, WORKERS_ON_GAS = 0.07, 3
FIRST_TRIP_FRAMES = 130
"""Cargo comes home at the end of a trip, so a steady rate must start this much later."""
QUEUE_LENGTH, FULL_SUPPLY, DEPOT_SUPPLY = 5, 400, 16
CREDIT, CREDIT_A_FRAME, GAS_CREDIT = 4.0, 0.001, 60.0
"""Income is an estimate, so an order may overdraw it: a little at first, and more as the game goes on."""
DOUBT = 15.0
"""In minerals, how much other signs count for or against an order."""
BLOCKS_UNTIL_FRAME = 7000
"""Later, too many deaths have gone unnoticed to say that a player is short of supply."""
PROMPT_FRAMES = 25
"""Most new workers are selected within this time, to be sent to mine."""
_SELECTING_FRAMES = 4  # None is selected sooner.
RECONSIDER_FRAMES = 1500
"""A refused order for a worker may have waited this long in the real queue, which holds five."""
LAST_TRY_FRAMES, LAST_TRY_CREDIT = 200, 100.0
"""An order to an idle building that is not given again within this time may overdraw by so much."""


def take_stock(me: SideState, tick: int) -> None:
    """Count who mines and what supply there is for the next `tick` frames, and start what waits in queues."""
    miners = drawers = bases = geysers = supply = limit = 0
    for row in range(1, me.unit_count + 1):
        unit = me.units[row]
        if unit.gone <= me.now or unit.begun == NEVER:
            continue
        kind = me.kinds[unit.kind]
        supply += kind.supply
        if unit.job and unit.job_from <= me.now + tick // 2:
            miners += unit.job == MINING
            drawers += unit.job == DRAWING_GAS
        elif unit.done <= me.now + tick:
            limit += kind.provides
            bases += kind.role == roles.HALL
            geysers += kind.role == roles.GAS
            if kind.provides >= DEPOT_SUPPLY and unit.done > me.now:
                me.limit_from = unit.done
    fields = USUAL_FIELDS * max(bases, 1)
    rate = MINERAL_RATE * min(miners, fields) + CROWDED_RATE * min(max(miners - fields, 0), 2 * fields)
    me.mineral_rate = rate if me.race == TERRAN else rate * NIMBLER
    me.gas_rate = GAS_RATE * min(drawers, WORKERS_ON_GAS * geysers)
    me.supply, me.supply_limit = supply, min(limit, FULL_SUPPLY)
    first, me.first_queued = me.first_queued, me.unit_count + 1
    for row in range(first, me.unit_count + 1):
        unit = me.units[row]
        if unit.begun == NEVER and not unit.cancelled:
            me.first_queued = min(me.first_queued, row)
            maker = me.units[unit.maker]
            if maker.busy_until <= me.now:
                if _has_supply(me, me.kinds[unit.kind]):
                    _start(me, row, maker)
                else:
                    maker.busy_until = me.now + tick // 2
    _reconsider(me)


def _start(me: SideState, row: int, maker: Unit) -> None:
    unit = me.units[row]
    kind = me.kinds[unit.kind]
    unit.begun = max(unit.ordered, maker.busy_until)
    latest = me.workers_named[min(unit.copy, MOST_WORKERS) - 1] - kind.frames - PROMPT_FRAMES // 3
    if kind.role == roles.WORKER and unit.begun - 3 * PROMPT_FRAMES < latest < unit.begun:
        unit.begun = max(unit.ordered, latest)  # His supply came a little sooner than we thought.
    unit.done = unit.begun + kind.frames
    maker.busy_until, maker.waiting = unit.done + 2, maker.waiting - 1
    me.supply += kind.supply
    unit.job, unit.job_from = MINING if kind.role == roles.WORKER else IDLE, unit.done + FIRST_TRIP_FRAMES
    maker.training = row
    rally(me, row, maker)


def _has_supply(me: SideState, kind: KindFacts) -> bool:
    limit = me.supply_limit - (DEPOT_SUPPLY if me.now < me.limit_from else 0)
    return (
        me.supply + kind.supply * (1 + kind.pair) <= limit or not kind.supply or me.now > BLOCKS_UNTIL_FRAME
    )


def _on_the_way(me: SideState) -> float:
    """A building is paid for when it is placed, but here when it is ordered. This comes in between."""
    return me.mineral_rate * max(me.pays_at - me.now, 0)


def can_afford(me: SideState, kind: KindFacts, at_once: bool, doubt: float) -> bool:
    """Whether he has the money, with `doubt` to spare, and the supply if it would start `at_once`."""
    if me.minerals + _on_the_way(me) + CREDIT / 2 + CREDIT_A_FRAME * me.now < kind.minerals + doubt:
        return False
    return (not kind.gas or me.gas + GAS_CREDIT >= kind.gas + doubt) and (
        not at_once or _has_supply(me, kind)
    )


def pay(me: SideState, kind: KindFacts) -> None:
    """Spend on what is known to have been bought. If he seemed too poor for it, the estimate was low."""
    me.minerals = max(me.minerals - kind.minerals, -CREDIT - _on_the_way(me))
    me.gas = max(me.gas - kind.gas, -CREDIT)


def train(me: SideState, order: Order, row: int) -> None:
    """Queue a unit in the building of this row, if the order can have been carried out."""
    maker, kind = me.units[row], me.kinds[order.kind]
    queued = maker.waiting + (maker.busy_until > me.now)
    if queued >= QUEUE_LENGTH:
        return
    is_sure, doubt = order.is_deliberate, 0.0
    if kind.role == roles.WORKER:
        done = max(me.now, maker.busy_until) + (maker.waiting + 1) * kind.frames
        done_otherwise = order.repeated + kind.frames + _SELECTING_FRAMES
        # His next worker was there by the time that it was named, and the next order is too late for that.
        is_sure |= done - PROMPT_FRAMES <= _next_named(me) < done_otherwise
        lag = naming_lag(me, done)
        if lag <= PROMPT_FRAMES or me.now < FIRST_TRIP_FRAMES:
            doubt = -DOUBT
        elif done + lag < done_otherwise or lag == NEVER:
            doubt = -DOUBT / 2
        elif lag < kind.frames - 2 * PROMPT_FRAMES:  # A later order explains that worker better.
            doubt = DOUBT
            if not queued and _has_supply(me, kind):  # Only money can have been short.
                me.minerals -= max(me.minerals - kind.minerals, 0.0) / 2
    elif not queued and order.repeated > me.now + LAST_TRY_FRAMES:
        # He sees whether an idle building begins, and would try again if it had not.
        is_sure, doubt = is_sure or not order.previous, -LAST_TRY_CREDIT
    if is_sure or can_afford(me, kind, queued == 0, doubt):
        _enqueue(me, order.kind, row)
    elif kind.role == roles.WORKER:
        me.refusals = me.refusals + 1 if me.now < me.refused_at + RECONSIDER_FRAMES else 1
        me.refused_at, me.refused_by = me.now, row


def _enqueue(me: SideState, kind: int, maker: int) -> int:
    pay(me, me.kinds[kind])
    stands = me.legs[me.units[maker].leg]
    row = add_unit(me, kind, stands.to_x, stands.to_y)
    unit = me.units[row]
    unit.maker, unit.begun, unit.done = maker, NEVER, NEVER
    me.units[maker].waiting += 1
    return row


def _reconsider(me: SideState) -> None:
    """Carry out a refused order for a worker after all, if the next to be named must have begun by now."""
    hall, named = me.units[me.refused_by], _next_named(me)
    begun = max(named - me.kinds[me.worker].frames - PROMPT_FRAMES // 2, me.refused_at)
    is_idle = not hall.waiting and hall.busy_until <= min(me.now, begun + PROMPT_FRAMES)
    if me.refusals and is_idle and named > 0 and begun <= me.now < me.refused_at + RECONSIDER_FRAMES:
        row, me.refusals = _enqueue(me, me.worker, me.refused_by), me.refusals - 1
        me.units[row].ordered = me.refused_at
        hall.busy_until = max(hall.busy_until, begun)
        _start(me, row, hall)


def _next_named(me: SideState) -> int:
    """When the orders first name the worker that he has yet to make, or 0."""
    return me.workers_named[min(me.made[me.worker], MOST_WORKERS - 1)]


def naming_lag(me: SideState, done: int) -> int:
    """From when a worker would be finished until the orders next name a new one."""
    for place in range(MOST_WORKERS):
        if me.workers_named[place] >= done - PROMPT_FRAMES:
            return me.workers_named[place] - done
    return NEVER


def in_queue(me: SideState, row: int, place: int) -> int:
    """The unit that a cancel takes from a building's queue: the one at a place in it, or the last; or 0."""
    found = 0
    for each in range(1, me.unit_count + 1):
        unit = me.units[each]
        if place >= 0 and unit.maker == row and unit.done > me.now and not unit.cancelled:
            found, place = each, place - 1
    # If the real queue was longer than ours, he meant another. A worker who turns up was not the one.
    unit = me.units[found]
    is_another = 0 <= place < QUEUE_LENGTH or (
        unit.kind == me.worker and naming_lag(me, unit.done) <= PROMPT_FRAMES
    )
    return 0 if is_another else found
