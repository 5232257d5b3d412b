"""What the orders of a whole game show of each tag: whose it is, what it is, and when it lived.

A tag is a slot in the game's memory, and above it a count of that slot's uses. Unused slots are handed out
from the highest down, so the first units in them are numbered by age. Only a death frees a slot.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from counterplay.broodwar.playback import verbs
from counterplay.broodwar.playback.records import NEVER, ZERG, KindFacts, Order, Tag

WORKER_FRAMES = 300
"""No unit is made sooner."""
FIELD_REACH = 64
"""A click this near to the centre of a mineral field or a geyser is on it."""
FIRST_ORDERS_FRAMES = 100
FIRST_TAGS, MOST_EARLY_USES = 40, 3


def makes_sense(tags: Any, slots: int) -> bool:
    """Whether most of the first tags are such as a game hands out: in slots that were hardly used before."""
    uses = tags["number"][1 : FIRST_TAGS + 1] // slots
    return bool(2 * np.count_nonzero((uses > 0) & (uses <= MOST_EARLY_USES)) >= len(uses))


def judge_tags(
    orders: Sequence[Order],
    tags: Sequence[Tag],
    tag_rows: NDArray[np.int16],
    slots: int,
    kinds: Sequence[KindFacts],
    races: NDArray[np.int64],
    fields: NDArray[np.int64],
) -> None:
    """Fill in the tags. The game has so many `slots`, and `races` has each seat's."""
    born = NEVER
    for slot in range(slots):
        replaced = NEVER
        for number in range(len(tag_rows) - slots + slot, slots, -slots):
            if tag_rows[number]:
                tag = tags[tag_rows[number]]
                tag.replaced, replaced = replaced, tag.named
                # A larva can be selected at once. Another race's unit must be finished first.
                tag.born = tag.named - (WORKER_FRAMES if tag.grouped and races[tag.owner] != ZERG else 0)
                if number < 2 * slots:
                    tag.born = born = min(born, tag.born)
    for row in range(1, len(orders)):
        order = orders[row]
        target = tags[order.target if order.verb == verbs.MOVE else 0]
        if order.target and not target.resource and not target.grouped and target.born < WORKER_FRAMES:
            for field in range(fields.shape[1] if order.verb == verbs.MOVE else 0):
                if max(abs(fields[0, field] - order.x), abs(fields[1, field] - order.y)) <= FIELD_REACH:
                    target.resource = True
        for place in range(0 if order.verb == verbs.CLICK else order.count):
            tag = tags[order.actors[place]]
            tag.last_order = row
            if order.verb == verbs.MORPH:
                tag.last_morph[1 if kinds[order.kind].maker else 0] = row
            elif order.verb == verbs.LIFT and not tag.lift_x:
                tag.lift_x, tag.lift_y = order.x, order.y
            elif order.verb <= verbs.RESEARCH and not tag.kind:
                tag.kind = kinds[order.kind].maker
            # Fighters are sent to minerals too, but seldom alone or as their first order.
            if target.resource and (order.count == 1 or order.frame < tag.named + FIRST_ORDERS_FRAMES):
                tag.gathers = True
            if order.count == 1:  # A hotkey keeps the dead, but an order needs somebody alive.
                tag.last_named = max(tag.last_named, order.frame)
