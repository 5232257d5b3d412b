"""One player's game: his orders in turn, and between them the ticks of his economy."""

from collections.abc import Sequence

from counterplay.broodwar.playback import roles, verbs
from counterplay.broodwar.playback.economy import BLOCKS_UNTIL_FRAME, in_queue, take_stock, train
from counterplay.broodwar.playback.making import build, cancel, merge, morph
from counterplay.broodwar.playback.moving import move
from counterplay.broodwar.playback.records import IDLE, MINING, NEVER, Order, SideState, Tag
from counterplay.broodwar.playback.units import add_extra, add_unit, bind, identify, meet_workers, untagged

EARLY_TICK, LATE_TICK = 24, 96
"""Frames between two counts of his workers and his supply. Later in a game, exact money matters less."""
FIRST_CARGO_FRAMES, SCAN_FRAMES = 100, 160


def play(
    players: Sequence[SideState], starting: Sequence[int], orders: Sequence[Order], tags: Sequence[Tag]
) -> None:
    """Play the game of the one player in `players`, who begins with units of the `starting` kinds."""
    me = players[0]
    for kind in starting:
        unit = me.units[add_unit(me, kind, me.x, me.y)]
        unit.is_step, unit.done = False, 0
        unit.job, unit.job_from = MINING if kind == me.worker else IDLE, FIRST_CARGO_FRAMES
    meet_workers(me, tags)
    row, tick = 1, 0
    while tick <= me.end + LATE_TICK:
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
            tick += EARLY_TICK if tick < BLOCKS_UNTIL_FRAME else LATE_TICK
            take_stock(me, tick - frame)
        else:
            _carry_out(me, orders, row, tags)
            row += 1
    for row in range(1, me.unit_count + 1):
        unit = me.units[row]
        facts = me.kinds[unit.kind]
        unit.shows_from = (
            NEVER if not facts.sight else unit.done if facts.role >= roles.WORKER else unit.begun
        )


def _carry_out(me: SideState, orders: Sequence[Order], row: int, tags: Sequence[Tag]) -> None:
    order = orders[row]
    kind, subject = me.kinds[order.kind], orders[order.subject]
    if order.verb == verbs.BUILD:  # The game lets nobody pick a building that he cannot pay for.
        me.minerals = max(me.minerals, float(kind.minerals))
    elif order.verb == verbs.SCAN:  # It sees as far as a Comsat does, and so stands in as one.
        scan = me.units[add_extra(me, me.scanner, order.x, order.y)]
        scan.gone, scan.abroad_from = me.now + SCAN_FRAMES, me.now
        return
    if order.void and not order.proven:
        return
    is_for_all = (
        order.verb >= verbs.MOVE
        or order.verb == verbs.MORPH
        or order.verb == verbs.MERGE
        or order.verb == verbs.CANCEL
    )
    for place in range(max(order.count, 1) if is_for_all else 1):
        tag = tags[order.actors[place]]
        if tag.number and not tag.unit and not tag.last_morph[0] and order.verb != verbs.CANCEL:
            identify(me, tag)
        if order.verb >= verbs.MOVE:
            if tag.unit:
                move(me, order, tag, tags[order.target], tag.last_order == row)
        elif order.verb == verbs.TRAIN:
            maker = tag.unit if order.count else untagged(me, kind.maker)
            if not maker:  # We have missed the building.
                maker = add_extra(me, kind.maker, me.x, me.y)
                bind(me, tag, maker)
            train(me, order, maker)
        elif order.verb == verbs.MORPH:
            morph(me, order, tag, orders[tag.last_morph[1 if kind.maker else 0]])
        elif order.verb == verbs.MERGE:
            merge(me, order, tag, tags[order.actors[place ^ 1]])
        elif order.verb == verbs.BUILD or order.verb == verbs.RESEARCH:
            build(me, order, tag)
        else:
            doomed = subject.unit if order.subject and not subject.proven else 0
            if order.verb == verbs.UNQUEUE:
                doomed = in_queue(me, tag.unit, order.x) if tag.unit else 0
            elif not order.subject and tag.last_morph[0]:  # An egg.
                doomed = tag.unit
            cancel(me, doomed, tag)
