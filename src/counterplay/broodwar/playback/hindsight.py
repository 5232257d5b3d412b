"""Which orders came to nothing, as later orders show.

The game offers no button for a research that is under way, and no site where a building stands. So an order
that is given again had failed, whatever the reason was, and that needs no guess at the player's money.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from counterplay.broodwar.playback import roles, verbs
from counterplay.broodwar.playback.records import NEVER, TERRAN, ZERG, KindFacts, Order, Tag
from counterplay.broodwar.playback.tags import WORKER_FRAMES

SITES_KEPT = 32
SECOND_THOUGHT_FRAMES = 400
"""An order this soon after another of its kind takes its place, unless he can use both."""
SECOND_TRY_FRAMES = 1500
"""A site that is built on again within this time was never used. After it, its building may have died."""
_SPAM_FRAMES = 24


def judge_orders(
    orders: Sequence[Order],
    tags: Sequence[Tag],
    kinds: Sequence[KindFacts],
    races: NDArray[np.int64],
    latest: NDArray[np.int64],
    sites: NDArray[np.int64],
) -> None:
    """Fill in what is known afterwards of each order. `races` has each seat's.

    The rest is room to work in: for each seat, his `latest` order of each kind, and the last `SITES_KEPT`
    orders that placed a building, the newest first.
    """
    for row in range(1, len(orders)):
        order = orders[row]
        kind, tag = kinds[order.kind], tags[order.actors[0]]
        project = orders[tag.project]
        order.repeated = order.interrupted = NEVER
        if order.verb == verbs.CANCEL:
            _judge_cancel(orders, kinds, sites[order.seat], order, tag)
        elif verbs.MOVE <= order.verb < verbs.CLICK:
            for place in range(0 if order.queued else order.count):
                left = orders[tags[order.actors[place]].project]
                left.interrupted = min(left.interrupted, order.frame)
            # A Drone that still takes orders has not turned into a building. A Hatchery's are its rally.
            if order.count == 1 and project.verb == verbs.BUILD and races[order.seat] == ZERG:
                project.void |= (
                    kinds[project.kind].role != roles.HALL and not project.cancelled and not order.queued
                )
        elif order.verb <= verbs.MERGE:
            if not _is_possible(order, kind, races[order.seat]):
                order.void = True
                continue
            order.previous, latest[order.seat, order.kind] = latest[order.seat, order.kind], row
            before = orders[order.previous]
            before.repeated, order.is_deliberate = order.frame, not order.count
            before.is_deliberate &= not 0 < order.frame - before.frame < _SPAM_FRAMES
            if not order.previous:
                for need in kind.needs:
                    _prove(orders, latest[order.seat, need], order.frame - kinds[need].frames)
            if order.verb == verbs.BUILD:
                _judge_sites(orders, kinds, sites[order.seat], row, project)
            elif order.verb == verbs.RESEARCH and kind.role == roles.UPGRADE:
                is_same_level = kind.levels == 1 or order.frame < before.frame + kind.frames
                before.void |= is_same_level and not before.cancelled
            elif order.verb == verbs.RESEARCH and project.verb == verbs.RESEARCH and not project.cancelled:
                # There can be many Sunken Colonies, but one Creep Colony turns into only one.
                project.void |= (
                    kinds[project.kind].maker == kind.maker and kinds[project.kind].role != roles.UPGRADE
                )
            if order.verb == verbs.RESEARCH and project.verb == verbs.BUILD and project.kind == kind.maker:
                project.proven = True
            if kind.unique and order.frame < before.frame + SECOND_THOUGHT_FRAMES:
                before.void |= not before.cancelled
            if order.count == 1 and (order.verb == verbs.BUILD or order.verb == verbs.RESEARCH):
                tag.project = row
    for tag in tags:  # Nor has a Drone that is later selected with others.
        project = orders[tag.project]
        if project.verb == verbs.BUILD and races[project.seat] == ZERG and not project.cancelled:
            project.void |= tag.grouped > project.frame + SECOND_THOUGHT_FRAMES


def _is_possible(order: Order, kind: KindFacts, race: int) -> bool:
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


def _prove(orders: Sequence[Order], row: int, in_time: int) -> None:
    """Something is ordered that needs a building, so one of that building's orders `in_time` was carried out.

    `row` is the last of them. The one that counts is the last that looks sound, or else the last.
    """
    best = 0
    while row:
        order = orders[row]
        if order.frame <= in_time and not (order.void or order.cancelled):
            best = row
            break
        if order.frame <= in_time and not best:
            best = row
        row = order.previous
    orders[best].proven = True


def _judge_sites(
    orders: Sequence[Order], kinds: Sequence[KindFacts], recent: NDArray[np.int64], row: int, project: Order
) -> None:
    """Void what a new site shows not to have been built: all under it, and its worker's last `project`."""
    order = orders[row]
    kind = kinds[order.kind]
    for place in range(SITES_KEPT):
        old = orders[recent[place]]
        other = kinds[old.kind]
        patience = other.frames if other.speed else SECOND_TRY_FRAMES  # Once finished, it may fly away.
        if (
            abs(old.x - order.x) < other.half_width + kind.half_width
            and abs(old.y - order.y) < other.half_height + kind.half_height
            and order.frame < old.frame + patience
        ):
            old.void |= not old.cancelled
        recent[place], row = row, recent[place]
    # A Drone builds once, and an SCV stays until he has finished. A Probe is free again at once.
    is_too_soon = project.kind == order.kind and order.frame < project.frame + SECOND_THOUGHT_FRAMES
    if project.verb == verbs.BUILD and not project.cancelled:
        project.void |= kind.race == ZERG or (kind.race == TERRAN and is_too_soon)
        project.interrupted = min(project.interrupted, order.frame)
        if order.frame < project.frame + SECOND_THOUGHT_FRAMES // 2:
            project.next_cost, project.next_frame = kind.minerals, order.frame


def _judge_cancel(
    orders: Sequence[Order], kinds: Sequence[KindFacts], recent: NDArray[np.int64], cancel: Order, tag: Tag
) -> None:
    """Find the order that a cancel takes back. An egg's has none, since one order makes several."""
    if not (tag.kind or tag.last_morph[0]) and (
        not tag.project or cancel.frame > tag.cancelled + _SPAM_FRAMES
    ):
        # A building that no order has named is known by its age. A refinery has its geyser's tag.
        tag.project, best_gap = 0, NEVER
        for row in recent:
            site = orders[row]
            kind = kinds[site.kind]
            halted = SECOND_TRY_FRAMES if kind.race == TERRAN else SECOND_THOUGHT_FRAMES
            if (
                site.void
                or site.cancelled
                or kind.role == roles.ADDON
                or cancel.frame > site.frame + kind.frames + halted
            ):
                continue
            if not cancel.count:
                gap = 0 if kind.role == roles.GAS else cancel.frame - site.frame
            elif kind.role == roles.GAS:
                gap = 0 if tag.born < WORKER_FRAMES or kind.race == ZERG else NEVER
            else:
                gap = tag.born - site.frame if kind.race != ZERG and site.frame <= tag.born else NEVER
            if row and gap < best_gap:
                tag.project, best_gap = row, gap
    cancel.subject, tag.cancelled = tag.project, cancel.frame
    orders[cancel.subject].cancelled = True
    if not cancel.count:
        tag.project = 0
