"""A player's units: adding them, and finding the one that a tag stands for."""

from collections.abc import Sequence

from counterplay.broodwar.playback import roles
from counterplay.broodwar.playback.movement import distance
from counterplay.broodwar.playback.records import MOST_UNITS, MOST_WORKERS, NEVER, ZERG, SideState, Tag

REPLACEMENT_FRAMES = 600
"""From a unit's death until the next one in its slot is first selected, as a rule."""
_SPLIT_FRAMES = 200  # By then the starting workers have been sent to mine.
_BORN_LAG = 75  # A tag's `born` is about this much too late.
_EARLY = 100  # A unit may be finished this much sooner than we think.
# What counts against a match, in frames of age: a worker's tag has nearly always gathered or built.
_UNLIKELY_WORKER, _UNFINISHED = 600, 2000


def add_unit(me: SideState, kind: int, x: int, y: int) -> int:
    """The row of a new step, ordered and begun now. Once the table is full, its last row is used again."""
    row = me.unit_count = min(me.unit_count + 1, MOST_UNITS - 1)
    unit = me.units[row]
    me.made[kind] += 1
    unit.kind, unit.copy, unit.is_step, unit.site_x, unit.site_y = kind, me.made[kind], True, x, y
    unit.ordered = unit.begun = me.now
    unit.done = me.now + me.kinds[kind].frames
    unit.gone = unit.seen = unit.clicked = unit.abroad_from = NEVER
    # The first legs are kept for where each unit stands before it is sent anywhere.
    unit.leg = row
    leg = me.legs[row]
    leg.x = leg.to_x = x
    leg.y = leg.to_y = y
    return row


def add_extra(me: SideState, kind: int, x: int, y: int) -> int:
    """The row of a finished unit that is nothing new that he made."""
    row = add_unit(me, kind, x, y)
    unit = me.units[row]
    me.made[kind] -= 1
    unit.is_step, unit.copy, unit.done = False, 0, me.now
    return row


def bind(me: SideState, tag: Tag, row: int) -> None:
    """Note that a tag stands for a unit, which was dead by the time that the tag was replaced."""
    unit = me.units[row]
    if tag.number:
        tag.unit, unit.tag = row, tag.number
        if tag.last_named <= tag.replaced < NEVER:
            unit.gone = max(tag.replaced - REPLACEMENT_FRAMES, max(tag.last_named, me.now) + 1)
            unit.died = True


def meet_workers(me: SideState, tags: Sequence[Tag]) -> None:
    """Note when each of his workers is first named, and give a Zerg's starting units their tags."""
    count, first = 0, NEVER
    for tag in tags:
        if tag.owner == me.seat and (tag.kind == me.worker or (tag.gathers and not (tag.kind or tag.lift_x))):
            me.workers_named[count] = max(tag.named, 1)
            count = min(count + 1, MOST_WORKERS - 1)
            if tag.named < _SPLIT_FRAMES and not tag.last_morph[0]:
                first = min(first, tag.number)
    # The four Drones are numbered in a row. The Overlord follows them, and after two larvae the Hatchery.
    for tag in tags:
        place = tag.number - first
        if (
            me.race == ZERG
            and tag.owner == me.seat
            and not tag.last_morph[0]
            and (0 <= place <= 4 or place == 7)
        ):
            bind(me, tag, 1 if place == 7 else place + 2)


def identify(me: SideState, tag: Tag) -> None:
    """Bind a tag that gets its first order to the free unit that fits it best: by kind, and then by age."""
    wanted = tag.kind or (me.worker if tag.gathers and not tag.lift_x else 0)
    best, best_gap = 0, NEVER
    for row in range(1, me.unit_count + 1):
        unit = me.units[row]
        if unit.tag or unit.gone <= me.now or unit.begun > me.now:
            continue
        role, gap = me.kinds[unit.kind].role, abs(unit.begun + _BORN_LAG - tag.born)
        if wanted:
            fits = unit.kind == wanted
        elif tag.lift_x:
            fits = role <= roles.BUILDING
            gap = int(distance(unit.site_x - tag.lift_x, unit.site_y - tag.lift_y))
        else:
            fits, gap = roles.WORKER <= role < roles.MISSILE, gap + _UNLIKELY_WORKER * (role == roles.WORKER)
        gap += _UNFINISHED * (role >= roles.WORKER and unit.done > me.now + _EARLY)
        if fits and gap < best_gap:
            best, best_gap = row, gap
    if best:
        bind(me, tag, best)
        if me.kinds[me.units[best].kind].role >= roles.WORKER:
            me.units[best].done = min(me.units[best].done, me.now)


def untagged(me: SideState, kind: int) -> int:
    """For an order without an actor: a unit of a kind that no tag stands for, idle if one is; or 0."""
    best = 0
    for row in range(1, me.unit_count + 1):
        unit = me.units[row]
        if unit.kind == kind and not unit.tag and unit.gone == NEVER:
            if not unit.waiting and unit.busy_until <= me.now:
                return row
            best = row
    return best
