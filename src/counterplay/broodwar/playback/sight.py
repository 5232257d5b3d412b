"""What each side of a duel has in sight, tick by tick. Cliffs hide nothing, and cloak only an Observer."""

from collections.abc import Sequence

from counterplay.broodwar.playback import roles, verbs
from counterplay.broodwar.playback.movement import TICK, position, walk
from counterplay.broodwar.playback.records import NEVER, Order, SideState, Tag

CELL = 448
"""Nothing is seen from further away, so a unit sees only into its own cell of the map and those around it."""


def watch(players: Sequence[SideState], orders: Sequence[Order], tags: Sequence[Tag]) -> None:
    """Note when each unit of the two players was first seen, and first clicked on."""
    for now in range(0, players[0].end + 1, TICK):
        for me in players:
            me.now = now
            walk(me, False)
        for side in range(2):
            _look(players[side], players[1 - side])
    for order in orders:
        if order.seat and (order.verb == verbs.CLICK or order.verb == verbs.MOVE) and order.target:
            _click(players[2 - order.seat], order, tags[order.target])


def _look(me: SideState, enemy: SideState) -> None:
    """Note what he sees now for the first time. Only units in or beside a cell with something unseen look."""
    for line in range(len(me.near_unseen)):
        me.near_unseen[line] = 0
    unseen = 0
    for place in range(enemy.present_count):
        thing = enemy.units[enemy.present[place]]
        if thing.seen == NEVER and thing.copy:
            me.unseen[unseen] = enemy.present[place]
            unseen += 1
            for line in range(3):
                me.near_unseen[thing.y // CELL + line] |= 7 << thing.x // CELL
    for place in range(me.present_count):
        unit = me.units[me.present[place]]
        sight = me.kinds[unit.kind].sight
        is_scan = unit.kind == me.scanner and not unit.is_step and unit.gone < NEVER
        detects = is_scan or (me.kinds[unit.kind].detects and unit.done <= me.now)
        for other in range(unseen if me.near_unseen[unit.y // CELL + 1] >> unit.x // CELL & 2 else 0):
            thing = enemy.units[me.unseen[other]]
            across, down = unit.x - thing.x, unit.y - thing.y
            reach = sight + enemy.kinds[thing.kind].half_width
            shows = detects or not enemy.kinds[thing.kind].hides
            if across * across + down * down <= reach * reach and shows and thing.seen == NEVER:
                # It came into sight at some time since the last tick.
                thing.seen = max(me.now - TICK // 2, thing.begun if reach > sight else thing.done)
                thing.seen_x, thing.seen_y = thing.x, thing.y


def _click(enemy: SideState, order: Order, tag: Tag) -> None:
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
