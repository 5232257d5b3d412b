"""The records that the kernels work on. Each class only declares the fields of a NumPy record.

Records name one another by row. Row 0 of every table stands for "none", so a table of zeros is empty.
Times are frames, places are pixels, and supply is counted in halves, since a Zergling takes one.
"""

from collections.abc import MutableSequence, Sequence
from functools import cache
from typing import Annotated, Any, get_args

import numpy as np

NEVER = 1 << 30
MOST_KINDS, MOST_UNITS, MOST_LEGS, MOST_WORKERS, MOST_SELECTED = 192, 1024, 16384, 128, 12
MOST_VISITS = 64

ZERG, TERRAN, PROTOSS = range(3)
# What a worker is doing.
IDLE, MINING, DRAWING_GAS = range(3)


class KindFacts:
    """What the catalog and `units.toml` say of one item."""

    race: int
    role: int
    minerals: int
    gas: int
    level_cost: int
    levels: int
    frames: int
    maker: int
    """The kind that makes it, or that turns into it. A larva is no kind, and so 0."""
    needs: Annotated[Sequence[int], 2]
    """Buildings that must be finished first, besides a hall and a refinery."""
    unique: bool
    """A player has no use for two."""
    supply: int
    provides: int
    pair: bool
    half_width: int
    half_height: int
    sight: int
    speed: float
    upgraded_speed: float
    speed_upgrade: int
    flies: bool
    walks: bool
    cloaked: bool
    hides: bool
    """It is cloaked, and never gives itself away by fighting."""
    detects: bool


class Order:
    """A command, with the units that were selected when it was given."""

    frame: int
    seat: int
    verb: int
    kind: int
    x: int
    """For `UNQUEUE`, a place in the queue."""
    y: int
    target: int
    """A tag."""
    queued: bool
    """Given with Shift, to follow the one before."""
    selection: int
    """The same for all orders that were given to one selection."""
    count: int
    actors: Annotated[MutableSequence[int], MOST_SELECTED, np.int16]
    # What later orders show of it:
    void: bool
    """It came to nothing."""
    is_deliberate: bool
    """It has no actors to judge it by, and is no part of a burst of the same order."""
    proven: bool
    """It was carried out, however void it looks."""
    previous: int
    """The last order for the same thing."""
    repeated: int
    """When the same thing was next ordered."""
    interrupted: int
    """When its worker was next told something else."""
    next_cost: int
    next_frame: int
    """The minerals and the frame of its worker's next building, if that follows at once."""
    cancelled: bool
    subject: int
    """Of a cancel, the order that it takes back."""
    unit: int
    """What it made."""


class Tag:
    """The game's number for a unit, and all that the orders show of that unit."""

    number: int
    owner: int
    """A seat. Seats count from 1."""
    kind: int
    """Known if it did what only one kind can do."""
    named: int
    last_named: int
    """When it was first, and last, known to be alive."""
    born: int
    """It was made no later than this, and seldom much earlier."""
    replaced: int
    """When another unit was first seen with its slot in the game's memory, which shows that it is dead."""
    grouped: int
    """When it was last selected with others, as no building can be."""
    resource: bool
    gathers: bool
    """It was sent to a resource, as a worker is."""
    lift_x: int
    lift_y: int
    """Where it first lifted off."""
    last_order: int
    project: int
    """The last order by which it builds, researches or changes into another building."""
    cancelled: int
    last_morph: Annotated[MutableSequence[int], 2]
    """The last order to morph it: as a larva, and as a grown unit."""
    unit: int


class Unit:
    """A building, a unit or a research of one player's."""

    kind: int
    copy: int
    is_step: bool
    """False for what he started with, or got back by a cancel."""
    ordered: int
    begun: int
    done: int
    gone: int
    """When it died, was cancelled or turned into something else."""
    cancelled: bool
    died: bool
    former: int
    """The unit that it was before."""
    maker: int
    tag: int
    site_x: int
    site_y: int
    leg: int
    """The last of its way so far."""
    job: int
    job_from: int
    lifted: bool
    carrier: int
    """The transport that it is in."""
    # Of a building that trains:
    training: int
    waiting: int
    busy_until: int
    rally_x: int
    rally_y: int
    # When and where the opponent first had it in sight, and when he first clicked on it:
    seen: int
    seen_x: int
    seen_y: int
    clicked: int
    attack: int
    """The last of its owner's attacks that it took part in."""
    # While it is followed tick by tick:
    x: int
    y: int
    shows_from: int
    shows_until: int
    """Between these it is on the map, to see and to be seen."""
    abroad_from: int
    """When it first sets out for the enemy's half of the map."""
    walking: int
    """The leg that it is on."""
    rests_until: int


class Leg:
    """A straight stretch of one unit's way. It is cut short when the next begins."""

    frame: int
    x: int
    y: int
    arrival: int
    to_x: int
    to_y: int
    previous: int
    next: int
    dropped: bool


class Main:
    """A start location, and the point that ground units pass on their way in or out."""

    x: int
    y: int
    door_x: int
    door_y: int
    to_door: int


class Visit:
    """A stay at one of the enemy's bases."""

    frame: int
    until: int
    in_natural: bool
    kind: int
    """Of the first unit to get there."""
    spots: int
    """A bit for each spot of the base's ground that was in sight."""


class Raid:
    """An attack."""

    frame: int
    until: int
    in_natural: bool
    x: int
    y: int
    dropped: bool
    units: Annotated[MutableSequence[int], MOST_KINDS, np.int16]
    """How many of each kind took part."""


class SideState:
    """One side of the game, as it is played back."""

    seat: int
    end: int
    worker: int
    """The kind of his workers."""
    scanner: int
    """The kind that stands in for a scan."""
    race: int
    x: int
    y: int
    middle_x: int
    middle_y: int
    """Of his main's ground."""
    natural_x: int
    natural_y: int
    enemy_x: int
    enemy_y: int
    now: int
    minerals: float
    gas: float
    mineral_rate: float
    gas_rate: float
    pays_at: int
    """When the worker who is on his way will have to pay for his building."""
    supply: int
    supply_limit: int
    made: Annotated[MutableSequence[int], MOST_KINDS]
    ready: Annotated[MutableSequence[int], MOST_KINDS]
    """When each upgrade is finished, or 0."""
    workers_named: Annotated[MutableSequence[int], MOST_WORKERS]
    """When the orders first name each of his workers, or 0."""
    limit_from: int
    """When the newest Depot, Pylon or Overlord that counts towards `supply_limit` is finished."""
    refused_at: int
    refused_by: int
    refusals: int
    """Orders for workers that he seemed unable to pay for: the last one's frame and hall, and how many."""
    first_queued: int
    """No earlier row of his units waits in a queue."""
    unit_count: int
    leg_count: int
    # While the two sides watch each other:
    present_count: int
    present: Annotated[MutableSequence[int], MOST_UNITS]
    unseen: Annotated[MutableSequence[int], MOST_UNITS]
    near_unseen: Annotated[MutableSequence[int], 24]
    """For each line of the map's cells, a bit for each cell from which one of those might be seen."""
    look_count: int
    attack_count: int
    open_looks: Annotated[MutableSequence[int], 2]
    mains: Annotated[Sequence[Main], 2]
    """His own and the enemy's."""
    looks: Annotated[Sequence[Visit], MOST_VISITS]
    attacks: Annotated[Sequence[Raid], MOST_VISITS]
    kinds: Annotated[Sequence[KindFacts], MOST_KINDS]
    units: Annotated[Sequence[Unit], MOST_UNITS]
    legs: Annotated[Sequence[Leg], MOST_LEGS]


@cache
def layout(record: type) -> np.dtype[np.void]:
    """The NumPy type of one of these classes."""
    return np.dtype([(name, *_field(hint)) for name, hint in record.__annotations__.items()], align=True)


def table(record: type, rows: int) -> Any:
    """Zeroed rows. A kernel takes them as a sequence of `record`, and plain code as a NumPy array."""
    return np.zeros(rows, layout(record))


def _field(hint: Any) -> tuple[Any, ...]:
    if not get_args(hint):
        return ({int: np.int64, float: np.float64, bool: np.bool_}.get(hint) or layout(hint),)
    sequence, length, *narrower = get_args(hint)
    return *(narrower or _field(get_args(sequence)[0])), (length,)
