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
        if unit.done <= me.now + TICK // 2:
            limit += kind.provides
            bases += kind.role == roles.HALL
            geysers += kind.role == roles.GAS
            if unit.job_from <= me.now + TICK // 2:
                miners += unit.job == MINING
                drawers += unit.job == DRAWING_GAS
    fields = FIELDS_OF_A_BASE * max(bases, 1)
    me.mineral_rate = MINERAL_RATE * min(miners, fields) + CROWDED_RATE * min(
        max(miners - fields, 0), 2 * fields
    )
    me.gas_rate = GAS_RATE * min(drawers, WORKERS_ON_GAS * geysers)
    me.supply, me.supply_limit = supply, min(limit, FULL_SUPPLY)
    for row in range(1, me.unit_count + 1 if waiting else 0):
        unit = me.units[row]
        maker, kind = me.units[unit.maker], me.kinds[unit.kind]
        if unit.begun == NEVER and not unit.cancelled and maker.busy_until <= me.now:
            if not _has_supply(me, kind):
                maker.busy_until = me.now + 1
                continue
            unit.begun = max(unit.ordered, maker.busy_until)
            unit.done = unit.begun + kind.frames
            maker.busy_until, maker.waiting = unit.done + 2, maker.waiting - 1
            me.supply += kind.supply
            me.legs[unit.leg].arrival = unit.done
            unit.job, unit.job_from = (
                MINING if kind.role == roles.WORKER else 0,
                unit.done + FIRST_TRIP_FRAMES + 30,
            )
            if maker.rally_x:
                send(me, row, maker.rally_x, maker.rally_y, unit.done > 0)


def _has_supply(me: Player, kind: Kind) -> bool:
    return (
        me.supply + kind.supply * (1 + kind.pair) <= me.supply_limit
        or not kind.supply
        or me.now > SUPPLY_KNOWN_UNTIL
    )


def can_afford(me: Player, kind: Kind, idle: bool, doubt: float) -> bool:
    """Whether he has the money, with `doubt` minerals to spare, and the supply if it would start at once."""
    credit = CREDIT + CREDIT_A_FRAME * me.now
    on_the_way = me.mineral_rate * max(me.pays_at - me.now, 0)
    if me.minerals + on_the_way + credit < kind.minerals + doubt or me.gas + 2 * credit < kind.gas:
        return False
    return not idle or _has_supply(me, kind)


def pay(me: Player, kind: Kind) -> None:
    """Spend on what is known to have been bought. If he seemed too poor for it, the estimate was low."""
    me.minerals = max(me.minerals - kind.minerals, -CREDIT - me.mineral_rate * max(me.pays_at - me.now, 0))
    me.gas = max(me.gas - kind.gas, -CREDIT)


def train(me: Player, order: Order, row: int) -> None:
    """Queue a unit in the building of this row, if the order can have been carried out."""
    maker, kind = me.units[row], me.kinds[order.kind]
    queued = maker.waiting + (maker.busy_until > me.now)
    if queued >= QUEUE_LENGTH:
        return
    # Most new workers are told to mine at once, which shows by when each was finished.
    named = me.workers_named[min(me.made[order.kind], MOST_WORKERS - 1)] if kind.role == roles.WORKER else 0
    last_chance = named > 0 and order.repeated > named - kind.frames
    start = max(me.now, maker.busy_until) + maker.waiting * kind.frames
    doubt = 12.0 if named > start + kind.frames + 150 and me.made[order.kind] > 4 else 0.0
    if not (last_chance or not order.count or can_afford(me, kind, queued == 0, doubt)):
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
