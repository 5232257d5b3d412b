"""What each side of a duel has in sight, tick by tick. High ground and cloak hide nothing here."""

from collections.abc import Sequence

from counterplay.broodwar.playback import roles, verbs
from counterplay.broodwar.playback.movement import position
from counterplay.broodwar.playback.records import NEVER, Order, Player, Tag
from counterplay.broodwar.playback.visits import note_visitor

TICK = 24
CELL = 512
"""No unit sees further, so whatever it sees is in its own cell of the map or in the next."""


def watch(players: Sequence[Player], orders: Sequence[Order], tags: Sequence[Tag]) -> None:
    """Note when each side's units were first seen and first clicked on, and who came to each base."""
    for now in range(0, players[0].end + 1, TICK):
        for side in range(2):
            players[side].now = now
            _walk(players[side], players[1 - side])
        for side in range(2):
            _look(players[side], players[1 - side])
    for order in orders:
        if order.seat and (order.verb == verbs.CLICK or order.verb == verbs.MOVE) and order.target:
            _click(players[2 - order.seat], order, tags[order.target])


def _walk(me: Player, enemy: Player) -> None:
    """Bring each unit to where it is now, and list those that are on the map."""
    for line in range(len(me.in_reach)):
        me.in_reach[line] = 0
    me.present_count = 0
    for row in range(1, me.unit_count + 1):
        unit = me.units[row]
        if unit.ordered > me.now:
            break
        kind = me.kinds[unit.kind]
        if (
            unit.gone <= me.now
            or not kind.sight
            or (unit.done if kind.role >= roles.WORKER else unit.begun) > me.now
        ):
            continue
        leg = me.legs[unit.first_leg]
        while leg.next and me.legs[leg.next].frame <= me.now:
            unit.first_leg = leg.next
            leg = me.legs[leg.next]
        unit.x, unit.y = position(leg, me.now)
        me.present[me.present_count] = row
        me.present_count += 1
        for line in range(3):
            me.in_reach[unit.y // CELL + line] |= 7 << unit.x // CELL
        if abs(unit.x - enemy.x) + abs(unit.y - enemy.y) < enemy.reach:
            note_visitor(me, enemy, unit, leg)


def _look(me: Player, enemy: Player) -> None:
    for place in range(enemy.present_count):
        thing = enemy.units[enemy.present[place]]
        if thing.seen < NEVER or not me.in_reach[thing.y // CELL + 1] >> thing.x // CELL & 2:
            continue
        kind = enemy.kinds[thing.kind]
        for other in range(me.present_count):
            unit = me.units[me.present[other]]
            across, down = unit.x - thing.x, unit.y - thing.y
            reach = me.kinds[unit.kind].sight + kind.half_width * me.p[32] + me.p[33]
            if across * across + down * down <= reach * reach:
                # It came into sight at some time since the last tick.
                thing.seen = max(me.now - TICK // 2, thing.done if kind.role >= roles.WORKER else thing.begun)
                thing.seen_x, thing.seen_y = thing.x, thing.y
                break


def _click(enemy: Player, order: Order, tag: Tag) -> None:
    """A click on an enemy's unit proves that it is in sight. The tag or the place says which it is."""
    row = tag.unit if tag.owner == enemy.seat else 0
    while row and enemy.units[row].begun > order.frame:
        row = enemy.units[row].former
    unknown = not tag.unit and order.verb == verbs.MOVE and tag.owner != order.seat and not tag.grouped
    for each in range(1, enemy.unit_count + 1 if unknown and not tag.resource else 0):
        unit = enemy.units[each]
        kind = enemy.kinds[unit.kind]
        on_it = abs(order.x - unit.site_x) < kind.half_width and abs(order.y - unit.site_y) < kind.half_height
        if on_it and not unit.tag and unit.begun <= order.frame < unit.gone:
            row = each
    unit = enemy.units[row]
    if row and order.frame < min(unit.clicked, unit.gone) and order.frame <= enemy.end:
        unit.clicked = order.frame
        if order.frame < unit.seen and enemy.kinds[unit.kind].role <= roles.BUILDING:
            unit.seen_x, unit.seen_y = unit.site_x, unit.site_y
        elif order.frame < unit.seen:
            leg = enemy.legs[unit.leg]
            while leg.previous and leg.frame > order.frame:
                leg = enemy.legs[leg.previous]
            unit.seen_x, unit.seen_y = position(leg, order.frame)
