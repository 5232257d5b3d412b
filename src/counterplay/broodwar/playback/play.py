"""One player's orders, carried out in turn."""

from collections.abc import Sequence

from counterplay.broodwar.playback import roles, verbs
from counterplay.broodwar.playback.economy import (
    FIRST_TRIP_FRAMES,
    TICK,
    can_afford,
    pay,
    take_stock,
    train,
    unqueue,
)
from counterplay.broodwar.playback.movement import distance, position, send
from counterplay.broodwar.playback.records import (
    DRAWING_GAS,
    IDLE,
    MINING,
    MOST_WORKERS,
    NEVER,
    Order,
    Player,
    Tag,
)
from counterplay.broodwar.playback.units import add_unit, bind, identify, not_a_step

PLACING_FRAMES = 8
"""From a worker's arrival until the building begins."""
HATCHING_FRAMES = 28
SCAN_FRAMES = 160
LEVEL_FRAMES = 480
"""Each level of an upgrade takes this much longer than the one before."""
ENEMY_GROUND, SURVIVAL_FRAMES = 1300, 120
"""A unit whose last order ever sends it this near to the enemy's start dies this long after it gets there."""


FIRST_ORDERS_FRAMES = 200


def play(
    players: Sequence[Player], starting: Sequence[int], orders: Sequence[Order], tags: Sequence[Tag]
) -> None:
    """Play the game of the one player in `players`, who begins with units of the `starting` kinds."""
    me = players[0]
    for kind in starting:
        unit = me.units[add_unit(me, kind, me.x, me.y)]
        unit.is_step, unit.done = False, 0
        unit.job, unit.job_from = MINING if kind == me.worker else IDLE, FIRST_TRIP_FRAMES
    _meet_workers(me, tags)
    row = site = tick = 0
    while tick <= me.end + TICK:
        order = orders[row if row < len(orders) else 0]
        if row < len(orders) and (order.seat != me.seat or order.frame > me.end or order.verb == verbs.CLICK):
            row += 1
            continue
        is_tick = row == len(orders) or tick <= order.frame
        frame = tick if is_tick else order.frame
        me.minerals += me.mineral_rate * (frame - me.now)
        me.gas += me.gas_rate * (frame - me.now)
        me.now = frame
        if is_tick:
            take_stock(me)
            tick += TICK
            continue
        if order.verb == verbs.BUILD:  # The game lets nobody place a building that he cannot pay for.
            me.minerals = max(me.minerals, me.kinds[order.kind].minerals - (me.p[34] if order.void else me.p[35]))
        while site < len(orders) and (site <= row or orders[site].verb != verbs.BUILD or orders[site].seat != me.seat):
            site += 1
        upcoming = orders[site if site < len(orders) else 0]
        me.next_site = max(upcoming.frame, me.now)
        me.next_minerals, me.next_gas = me.kinds[upcoming.kind].minerals, me.kinds[upcoming.kind].gas
        if order.verb == verbs.SCAN:  # It sees as far as a Comsat does, and so stands in as one.
            scan = add_unit(me, me.scanner, order.x, order.y)
            not_a_step(me, scan)
            me.units[scan].gone = me.now + SCAN_FRAMES
        if order.verb == verbs.CANCEL and order.subject and not orders[order.subject].proven:
            _cancel(me, orders[order.subject].unit, tags[orders[order.subject].actors[0]])
        for place in range(0 if order.void and not order.proven else max(order.count, 1)):
            tag = tags[order.actors[place]]
            actor = identify(me, tag)
            if order.verb >= verbs.MOVE:
                _move(me, order, actor, tags[order.target], tag.last_order == row)
            elif order.verb == verbs.MORPH:
                _morph(me, order, tag, orders[tag.last_morph[1 if me.kinds[order.kind].maker else 0]])
            elif order.verb == verbs.MERGE:
                _merge(me, order, tag, tags[order.actors[place ^ 1]])
            elif order.verb == verbs.CANCEL:
                _cancel(me, actor if tag.last_morph[0] and not order.subject else 0, tag)
            elif place == 0 and order.verb == verbs.UNQUEUE:
                _cancel(me, unqueue(me, actor, order.target) if actor else 0, tags[0])
            elif place == 0 and order.verb == verbs.TRAIN:
                train(me, order, actor or _producer(me, order, tag))
            elif place == 0:
                _build(me, order, tag)
        row += 1


def _meet_workers(me: Player, tags: Sequence[Tag]) -> None:
    """Note when each worker is first named, and give the starting units their tags."""
    count, first = 0, NEVER
    for tag in tags:
        if tag.owner == me.seat and (tag.kind == me.worker or (tag.gathers and not tag.kind and not tag.lift_x)):
            me.workers_named[count] = max(tag.named, 1)
            count = min(count + 1, MOST_WORKERS - 1)
            if tag.named < FIRST_ORDERS_FRAMES and not tag.last_morph[0]:
                first = min(first, tag.number)
    # The four workers are numbered in a row. An Overlord follows them, and after two larvae the Hatchery.
    for tag in tags:
        place = tag.number - first
        if me.zerg and tag.owner == me.seat and not tag.last_morph[0] and (0 <= place <= 4 or place == 7):
            bind(me, tag, 1 if place == 7 else place + 2)


def _producer(me: Player, order: Order, tag: Tag) -> int:
    """The building that trains, when no tag names it, or when the playback has missed it."""
    maker = me.kinds[order.kind].maker
    for row in range(1, 1 if order.count else me.unit_count + 1):
        unit = me.units[row]
        if unit.kind == maker and not unit.waiting and unit.busy_until <= me.now:
            return row
    row = add_unit(me, maker, me.x, me.y)
    not_a_step(me, row)
    if order.count:
        bind(me, tag, row)
    return row


def _build(me: Player, order: Order, tag: Tag) -> None:
    """Begin a building or a research."""
    kind, actor = me.kinds[order.kind], me.units[tag.unit]
    x, y, begun = order.x, order.y, me.now + 1
    if order.verb == verbs.RESEARCH:
        x, y = (actor.site_x, actor.site_y) if tag.unit else (me.x, me.y)
    elif tag.unit and kind.role != roles.ADDON:
        from_x, from_y = position(me.legs[actor.leg], me.now)
        walk = max(distance(x - from_x, y - from_y) - (kind.half_width if kind.race == 2 else 0), 0.0) / me.p[20]
        begun = me.now + int(min(walk, me.p[21] + me.p[22] * (walk - me.p[21])) + me.p[23])
        if order.interrupted + me.p[24] < begun and order.repeated < me.now + me.p[25] and not order.proven:
            return
        begun = max(min(begun, order.interrupted, me.now + (int(me.p[38]) if distance(x - me.x, y - me.y) < 900 else 400)), me.now + 1)
        send(me, tag.unit, x, y, order.queued)
        me.legs[actor.leg].arrival = max(begun, me.legs[actor.leg].frame)
        me.pays_at, actor.job = begun, DRAWING_GAS if kind.role == roles.GAS and kind.race == 1 else IDLE
        actor.job_from = begun + (kind.frames if kind.race == 1 else 0)
    row = order.unit = add_unit(me, order.kind, x, y)
    unit = me.units[row]
    unit.begun, unit.done = begun, begun + kind.frames + (70 if kind.race == 2 else int(me.p[26]))
    pay(me, kind)
    if kind.role == roles.UPGRADE:
        level = me.made[order.kind] - 1
        unit.done += level * LEVEL_FRAMES
        me.ready[order.kind] = unit.done
        me.minerals -= level * kind.level_cost
        me.gas -= level * kind.level_cost
    elif me.zerg:
        _become(me, tag, tag.unit or _any(me, kind.maker), row)


def _any(me: Player, kind: int) -> int:
    """A unit of a kind that no tag stands for, or 0."""
    for row in range(1, me.unit_count + 1):
        unit = me.units[row]
        if unit.kind == kind and not unit.tag and unit.gone > me.now + TICK:
            return row
    return 0


def _become(me: Player, tag: Tag, former: int, row: int) -> None:
    """Turn one unit into another, which takes over its tag. An Extractor has its geyser's."""
    unit = me.units[row]
    unit.former = former
    me.units[former].gone, me.units[former].died = unit.begun, False
    if tag.number and me.kinds[unit.kind].role != roles.GAS:
        bind(me, tag, row)


def _morph(me: Player, order: Order, tag: Tag, last: Order) -> None:
    """Morph one larva or unit. It is selected again until it has morphed, so only its `last` try counts."""
    kind, former = me.kinds[order.kind], me.units[tag.unit]
    if order.count:
        is_fit = former.kind == kind.maker if tag.unit else not kind.maker
        is_last = order.frame == last.frame and order.kind == last.kind
        if (
            not is_fit
            or order.selection != last.selection
            or not (is_last or can_afford(me, kind, is_fit, 0.0 * me.gas))
        ):
            return
    pay(me, kind)
    x, y = position(me.legs[former.leg], me.now) if tag.unit else (me.x, me.y)
    for twin in range(1 + kind.pair):
        row = add_unit(me, order.kind, x, y)
        unit = me.units[row]
        unit.done += HATCHING_FRAMES
        unit.job, unit.job_from = MINING if kind.role == roles.WORKER else IDLE, unit.done + FIRST_TRIP_FRAMES
        me.supply += kind.supply
        if not twin:
            _become(me, tag, tag.unit, row)


def _merge(me: Player, order: Order, tag: Tag, other: Tag) -> None:
    """Merge two templar, once both are known."""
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


def _cancel(me: Player, row: int, tag: Tag) -> None:
    """Cancel what is not finished. The Drone, or whatever else it was before, comes back."""
    unit = me.units[row]
    kind, maker = me.kinds[unit.kind], me.units[unit.maker]
    if not row or unit.cancelled or unit.done + 100 < me.now:
        return
    share = 0.75 if kind.role <= roles.BUILDING else 1.0
    me.minerals += share * kind.minerals
    me.gas += share * kind.gas
    me.made[unit.kind] -= 1
    me.ready[unit.kind] = 0
    if unit.begun == NEVER:
        maker.waiting -= 1
    else:
        maker.busy_until, unit.begun = me.now, min(unit.begun, me.now)
    unit.cancelled, unit.gone, unit.died = True, me.now, False
    if kind.pair and row < me.unit_count:
        twin = me.units[row + 1]
        twin.cancelled, twin.gone = True, me.now
        me.made[unit.kind] -= 1
    if unit.former:
        former = me.units[unit.former]
        former.gone = min(former.gone, me.now)
        back = add_unit(me, former.kind, unit.site_x, unit.site_y)
        not_a_step(me, back)
        me.units[back].former = unit.former
        if tag.number and kind.role != roles.GAS:
            bind(me, tag, back)


def _move(me: Player, order: Order, row: int, target: Tag, is_last: bool) -> None:
    """Carry out an order to go, gather, stop, board or unload. To a building on the ground, it is a rally."""
    unit = me.units[row]
    kind = me.kinds[unit.kind]
    if not row or order.verb == verbs.SCAN or unit.gone <= me.now:
        return
    if kind.role <= roles.BUILDING and not unit.carrier:
        if order.verb == verbs.MOVE:
            unit.rally_x, unit.rally_y = order.x, order.y
        elif order.verb == verbs.LIFT:
            unit.carrier = row
        return
    if unit.done > me.now + HATCHING_FRAMES:
        return
    x, y = (order.x, order.y) if order.x else position(me.legs[unit.leg], me.now)
    send(me, row, x, y, order.queued)
    leg = me.legs[unit.leg]
    if kind.role <= roles.BUILDING:
        unit.carrier = 0 if order.verb == verbs.LAND else row
        return
    unit.carrier = 0
    if kind.role == roles.WORKER:
        job = MINING if target.resource else IDLE
        for each in range(1, me.unit_count + 1 if target.resource else 0):
            other = me.units[each]
            if (
                me.kinds[other.kind].role == roles.GAS
                and abs(other.site_x - x) <= 64
                and abs(other.site_y - y) <= 48
            ):
                job = DRAWING_GAS
        if job != unit.job and (job != IDLE or not order.queued) and (job != IDLE or not target.number):
            unit.job_from = max(unit.job_from if order.queued else 0, leg.arrival) + int(me.p[27])
            unit.job = job
    if target.owner == me.seat and target.unit:
        other = me.units[target.unit]
        if me.kinds[other.kind].role == roles.TRANSPORT and not kind.flies:
            unit.carrier = target.unit
        elif (
            kind.role == roles.TRANSPORT
            and me.kinds[other.kind].role >= roles.WORKER
            and not me.kinds[other.kind].flies
        ):
            other.carrier = row
    if order.verb == verbs.UNLOAD:
        for each in range(1, me.unit_count + 1):
            cargo = me.units[each]
            if cargo.carrier == row:
                send(me, each, x, y, order.queued)
                drop = me.legs[cargo.leg]
                drop.x, drop.y, drop.frame, drop.arrival, drop.dropped = x, y, leg.arrival, leg.arrival, True
    if is_last and not kind.flies and distance(x - me.enemy_x, y - me.enemy_y) < me.p[28]:
        unit.gone, unit.died = min(unit.gone, max(leg.arrival, me.now) + int(me.p[29])), True
