"""What later orders show of earlier ones: whose each tag is, and which orders came to nothing.

The game offers no button for a research that is under way, and no site where a building stands. So an order
that is given again had failed, whatever the reason was, and that needs no guess at the player's money.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from counterplay.broodwar.playback import roles, verbs
from counterplay.broodwar.playback.records import NEVER, Kind, Order, Tag

SECOND_TRY_FRAMES = 1500
"""A site that is built on again within this time was never used. After it, its building may have died."""
SITES_KEPT = 32
WORKER_FRAMES = 300
FIELD_REACH = 64
"""A click this near to the centre of a mineral field or a geyser is on it."""
_LATENCY = 12  # A button stays for this long after it was pressed.


def judge_orders(
    orders: Sequence[Order],
    tags: Sequence[Tag],
    kinds: Sequence[Kind],
    races: NDArray[np.int32],
    latest: NDArray[np.int32],
    sites: NDArray[np.int32],
) -> None:
    """Fill in what is known afterwards of each order.

    `races` has each seat's race. The rest is room to work in: for each seat, his `latest` order of each kind,
    and the last `SITES_KEPT` orders that placed a building, the newest first.
    """
    for row in range(1, len(orders)):
        order = orders[row]
        kind, tag, recent = kinds[order.kind], tags[order.actors[0]], sites[order.seat]
        order.repeated = order.interrupted = NEVER
        if order.verb == verbs.CLICK:
            continue
        if order.verb <= verbs.MERGE and not _is_possible(order, kind, races[order.seat]):
            order.void = True
            continue
        before = orders[latest[order.seat, order.kind]]
        latest[order.seat, order.kind], before.repeated = row, order.frame
        for place in range(order.count):
            actor = tags[order.actors[place]]
            project = orders[actor.project]
            if order.verb == verbs.MORPH:
                actor.last_morph[1 if kind.maker else 0] = row
            elif not order.queued and order.verb != verbs.CANCEL:
                project.interrupted = min(project.interrupted, order.frame)
            if order.verb == verbs.MOVE and tags[order.target].resource:
                actor.gathers |= order.count == 1 or not actor.last_order
            actor.last_order = row
        if order.count == 1:
            tag.last_named = max(tag.last_named, order.frame)
            if not tag.kind and order.verb <= verbs.RESEARCH and order.verb != verbs.MORPH:
                tag.kind = kind.maker
        project = orders[tag.project]
        if order.verb == verbs.LIFT and not tag.lift_x:
            tag.lift_x, tag.lift_y = order.x, order.y
        elif order.verb == verbs.CANCEL:
            order.subject = tag.project
            if not tag.last_morph[0] and not tag.kind and order.frame > project.interrupted + _LATENCY:
                order.subject = 0
            if not order.subject and not tag.last_morph[0]:
                order.subject = _cancelled_site(orders, kinds, recent, order, tag)
            orders[order.subject].cancelled = True
        elif order.verb == verbs.RESEARCH:
            if kind.role != roles.UPGRADE:
                before = project  # There can be many Sunken Colonies, but a Creep Colony turns into only one.
            if kinds[before.kind].maker == kind.maker and not before.cancelled:
                before.void |= kind.levels == 1 or order.frame < before.frame + kind.frames
        elif order.verb == verbs.BUILD:
            _judge_sites(orders, kinds, recent, order, project)
            for place in range(SITES_KEPT - 1, 0, -1):
                recent[place] = recent[place - 1]
            recent[0] = row
        if order.count == 1 and (order.verb == verbs.BUILD or order.verb == verbs.RESEARCH):
            tag.project = row
    # A Drone that is selected with others after its last order to build is still a Drone.
    for tag in tags:
        project = orders[tag.project]
        if project.verb == verbs.BUILD and races[project.seat] == 0 and not project.cancelled:
            project.void |= tag.grouped > project.frame + SECOND_TRY_FRAMES // 3


def _is_possible(order: Order, kind: Kind, race: int) -> bool:
    """Whether the command suits the thing that it names, and that suits the player's race."""
    if not order.kind or kind.race != race:
        return False
    if order.verb == verbs.RESEARCH:
        return kind.role == roles.UPGRADE or kind.role <= roles.BUILDING
    return (
        kind.role <= roles.BUILDING
        if order.verb == verbs.BUILD
        else roles.WORKER <= kind.role < roles.UPGRADE
    )


def _judge_sites(
    orders: Sequence[Order], kinds: Sequence[Kind], recent: NDArray[np.int32], order: Order, project: Order
) -> None:
    """Void what a new site shows not to have been built: all under it, and its worker's last `project`."""
    kind = kinds[order.kind]
    for row in recent:
        old = orders[row]
        other = kinds[old.kind]
        if (
            abs(old.x - order.x) < other.half_width + kind.half_width
            and abs(old.y - order.y) < other.half_height + kind.half_height
            and order.frame - old.frame < SECOND_TRY_FRAMES
            and not old.cancelled
        ):
            old.void = True
    # A Drone builds once, and an SCV stays until he has finished. A Probe is free again at once.
    is_too_soon = project.kind == order.kind and order.frame - project.frame < 400
    if project.verb == verbs.BUILD and not project.cancelled:
        project.void |= kind.race == 0 or (kind.race == 1 and is_too_soon)


def _cancelled_site(
    orders: Sequence[Order], kinds: Sequence[Kind], recent: NDArray[np.int32], cancel: Order, tag: Tag
) -> int:
    """The order whose building a tag stands for, by its age. A refinery has its geyser's tag."""
    best, best_gap = 0, NEVER
    for row in recent:
        site = orders[row]
        kind = kinds[site.kind]
        if row and not site.void and not site.cancelled and cancel.frame < site.frame + kind.frames + 200:
            gap = abs(site.frame + 100 - (tag.born if cancel.count else cancel.frame))
            if kind.role == roles.GAS:
                gap = 0 if not cancel.count or tag.born < WORKER_FRAMES else NEVER
            elif kind.race == 0 and cancel.count:
                gap = NEVER
            if gap < best_gap:
                best, best_gap = row, gap
    tag.project = best
    orders[best].interrupted = min(orders[best].interrupted, cancel.frame)
    return best


def judge_tags(
    orders: Sequence[Order],
    tags: Sequence[Tag],
    tag_rows: NDArray[np.int16],
    slots: int,
    races: NDArray[np.int32],
    fields: NDArray[np.int64],
) -> None:
    """Find each tag's owner, which tags are resources, and when each unit was born and had died.

    A tag is a slot in the game's memory, one of `slots`, and above it a count of that slot's uses. Unused
    slots are handed out from the highest down, so the first units in them are numbered by age.
    """
    for order in orders:
        if order.verb != verbs.CLICK:
            for place in range(order.count):
                tags[order.actors[place]].owner = order.seat
        target = tags[order.target if order.verb == verbs.MOVE else 0]
        if target.named == order.frame and target.number < 2 * slots:
            for field in range(fields.shape[1]):
                near = max(abs(fields[0, field] - order.x), abs(fields[1, field] - order.y)) <= FIELD_REACH
                target.resource |= near
    tags[0].resource = False
    born = NEVER
    for slot in range(slots):
        replaced = NEVER
        for number in range(len(tag_rows) - slots + slot, slots, -slots):
            if tag_rows[number]:
                tag = tags[tag_rows[number]]
                # A Zerg's larva can be selected at once. Another's unit must be finished first.
                tag.born = tag.named - (WORKER_FRAMES if tag.grouped and races[tag.owner] else 0)
                tag.replaced, replaced = replaced if replaced >= tag.last_named else NEVER, tag.named
                if number < 2 * slots:
                    tag.born = born = min(born, tag.born)
                    tag.resource &= not tag.grouped
