"""Income, supply and queues: which orders to train can have been carried out, and when."""

from counterplay.broodwar.playback import roles
from counterplay.broodwar.playback.movement import send
from counterplay.broodwar.playback.records import (
    DRAWING_GAS,
    MINING,
    MOST_WORKERS,
    NEVER,
    Kind,
    Order,
    Player,
)
from counterplay.broodwar.playback.units import add_unit

TICK = 24
"""Frames from one count of the workers and the supply to the next."""
FIELDS_OF_A_BASE = 9
MINERAL_RATE, CROWDED_RATE = 0.047, 0.024
"""Minerals a frame: of the first worker on a field, and of the next two."""
GAS_RATE, WORKERS_ON_GAS = 0.07, 3
FIRST_TRIP_FRAMES = 100
"""Cargo comes home at the end of a trip, so a steady rate would run this far ahead of it."""
QUEUE_LENGTH, FULL_SUPPLY = 5, 400
CREDIT = 4.0
CREDIT_A_FRAME = 0.002
"""Income is an estimate, so an order may overdraw it: a little at first, and more as the game goes on."""
SUPPLY_KNOWN_UNTIL = 10000
"""Later, too many deaths have gone unnoticed to say that a player is short of supply."""


def take_stock(me: Player) -> None:
    """Count who mines and what supply there is, and start what waits in the queues."""
    miners = drawers = bases = geysers = supply = limit = waiting = 0
    for row in range(1, me.unit_count + 1):
        unit = me.units[row]
        if unit.gone <= me.now:
            continue
        kind = me.kinds[unit.kind]
        waiting += unit.waiting
        if unit.begun < NEVER:
            supply += kind.supply
        if unit.done <= me.now + TICK:
            limit += kind.provides
            if kind.provides > 2 and unit.done > me.now:
                me.limit_from = unit.done
            bases += kind.role == roles.HALL
            geysers += kind.role == roles.GAS
            if unit.job_from <= me.now + TICK // 2:
                miners += unit.job == MINING
                drawers += unit.job == DRAWING_GAS
    fields = FIELDS_OF_A_BASE * max(bases, 1)
    me.mineral_rate = me.p[16] * min(miners, fields) + me.p[17] * min(
        max(miners - fields, 0), 2 * fields
    )
    me.mineral_rate *= 1.0 if me.kinds[me.worker].race == 1 else me.p[37]
    me.gas_rate = me.p[18] * min(drawers, WORKERS_ON_GAS * geysers)
    me.supply, me.supply_limit = supply, min(limit, FULL_SUPPLY)
    for row in range(1, me.unit_count + 1 if waiting else 0):
        unit = me.units[row]
        maker, kind = me.units[unit.maker], me.kinds[unit.kind]
        if unit.begun == NEVER and not unit.cancelled and maker.busy_until <= me.now:
            if not _has_supply(me, kind):
                maker.busy_until = me.now + TICK // 2
                continue
            unit.begun = max(unit.ordered, maker.busy_until)
            unit.done = unit.begun + kind.frames
            maker.busy_until, maker.waiting = unit.done + 2, maker.waiting - 1
            me.supply += kind.supply
            me.legs[unit.leg].arrival = unit.done
            unit.job, unit.job_from = (
                MINING if kind.role == roles.WORKER else 0,
                unit.done + int(me.p[19]),
            )
            if maker.rally_x:
                send(me, row, maker.rally_x, maker.rally_y, unit.done > 0)


def _has_supply(me: Player, kind: Kind) -> bool:
    limit = me.supply_limit - (16 if me.now < me.limit_from else 0)
    return me.supply + kind.supply * (1 + kind.pair) <= limit or not kind.supply or me.now > me.p[0]


def can_afford(me: Player, kind: Kind, idle: bool, doubt: float) -> bool:
    """Whether he has the money, with `doubt` minerals to spare, and the supply if it would start at once."""
    credit = me.p[1] + me.p[2] * me.now
    minerals = me.minerals + me.mineral_rate * max(me.pays_at - me.now, 0) * me.p[3]
    minerals = min(minerals, me.minerals + me.mineral_rate * (me.next_site - me.now) - me.next_minerals + me.p[4])
    gas = min(me.gas, me.gas + me.gas_rate * (me.next_site - me.now) - me.next_gas + me.p[4])
    if minerals + credit < kind.minerals + doubt or (kind.gas and gas + me.p[5] < kind.gas):
        return False
    return not idle or _has_supply(me, kind)


def pay(me: Player, kind: Kind) -> None:
    """Spend on what is known to have been bought. If he seemed too poor for it, the estimate was low."""
    me.minerals = max(me.minerals - kind.minerals, -me.p[6] - me.mineral_rate * max(me.pays_at - me.now, 0))
    me.gas = max(me.gas - kind.gas, -me.p[6])


def train(me: Player, order: Order, row: int) -> None:
    """Queue a unit in the building of this row, if the order can have been carried out."""
    maker, kind = me.units[row], me.kinds[order.kind]
    queued = maker.waiting + (maker.busy_until > me.now)
    if queued >= QUEUE_LENGTH:
        return
    is_sure, doubt = not order.count, 0.0
    if kind.role == roles.WORKER:
        # Most new workers are told to mine at once, which shows when they were finished.
        done = max(me.now, maker.busy_until) + (maker.waiting + 1) * kind.frames
        due = me.workers_named[min(me.made[order.kind], MOST_WORKERS - 1)]
        is_sure |= done - me.p[7] <= due < order.repeated + kind.frames + me.p[8]
        for named in me.workers_named:
            if named >= done - me.p[7]:
                if order.repeated + kind.frames + me.p[8] <= named and named > done + me.p[9] and due > done:
                    doubt = me.p[10] if named < done + 250 else me.p[11]
                    if not queued and _has_supply(me, kind) and me.now > 100 and named < done + 250:
                        me.minerals -= me.p[12] * max(me.minerals - kind.minerals, 0)
                elif named <= done + me.p[13]:
                    doubt = -me.p[14] - (me.p[36] if order.repeated + kind.frames + me.p[8] > named else 0)
                else:
                    doubt = me.p[15]
                break
    if not (is_sure or can_afford(me, kind, queued == 0, doubt if me.now > 200 else -20.0)):
        return
    pay(me, kind)
    leg = me.legs[maker.leg]
    unit = me.units[add_unit(me, order.kind, leg.to_x, leg.to_y)]
    unit.maker, unit.begun, unit.done = row, NEVER, NEVER
    maker.waiting += 1


def unqueue(me: Player, row: int, place: int) -> int:
    """The unit at a place in a building's queue, or the last one if there is no such place; or 0."""
    found = 0
    for each in range(1, me.unit_count + 1):
        unit = me.units[each]
        if unit.maker == row and unit.done > me.now and not unit.cancelled and me.kinds[unit.kind].supply:
            found, place = each, place - 1
            if place < 0:
                break
    return found
