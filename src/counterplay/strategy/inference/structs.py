"""What the kernels read and write. Times are frames, and a row is an item's place in its faction."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Doubles = NDArray[np.float64]

NEVER = math.inf
NONE = -1
"""No item, label or unit id."""

SCOUTED, REPLAY, PART_OF_REPLAY = range(3)
"""How a game was seen. Only a replay shows what was not ordered, of the items that it covers."""
ANYWHERE, MAIN, NATURAL, PROXY = range(4)


class ItemFacts(NamedTuple):
    """An item, as the kernels know it. The buildings that a player starts with come after the last row."""

    is_building: bool
    is_unique: bool
    is_timed: bool
    is_counted: bool
    """Whether it is a unit of which the catalog counts more than the first."""
    is_missed_in_main: bool
    is_missed_at_natural: bool
    """Whether a look at that whole place tells that it is absent."""
    is_often_away: bool
    """Whether players hide it outside their bases."""
    attacks_alone: bool
    walk: int
    """A fighter's or a worker's least frames from where he makes it to his opponent's base; or 0."""
    build_frames: int
    soonest: float
    """The game allows no order before this."""
    middle: float
    spread: float
    """Of its order times in the training games."""
    needs: int
    """How many items it needs, itself included."""
    starts_with: int
    copy: int
    copies: int
    """The slots of its type's roster."""
    next_copy: int
    plain: int
    """The first of its type; for an expansion or a proxy, of the type that makes one."""
    place: int
    """Where an expansion or a proxy stands."""
    in_main: int
    at_natural: int
    as_proxy: int
    """What one of its type is when it stands there."""
    sign: int
    """The row that shows, from outside, that this research or another is under way; or NONE."""
    timed_as: int
    """Its own row; for a threat with a single member, that member's, so that the two cannot disagree."""
    counts_as: int
    roster: int
    """Its type's first slot."""


class Need(NamedTuple):
    """An item that must be ordered at least `lead` frames before another."""

    row: int
    lead: float


class RuleStep(NamedTuple):
    """One test of the rules: `winner`, plus `frames`, is no later than `rival`. NONE is the game's start."""

    winner: int
    rival: int
    frames: float
    label: int
    """What is possible if the test holds."""
    skip: int
    """How many of the next steps rest on it."""
    building: int
    supply: int
    """If it races a building with a supply: those two. The supply at which it began then decides."""


class Layer(NamedTuple):
    """One matrix of the network, and where its weights and biases begin."""

    inputs: int
    outputs: int
    weights: int
    biases: int


class Network(NamedTuple):
    """Each layer's weights, input by input."""

    layers: Sequence[Layer]
    weights: NDArray[np.float32]
    biases: NDArray[np.float32]


class Tables(NamedTuple):
    """One faction's items, rules and network."""

    rows: int
    all_items: int
    slots: int
    buildings: int
    labels: int
    labellings: int
    factions: int
    eras: int
    watched: int
    depth: int
    """Each row has this many entries in `needs`, padded with itself."""
    state_units: int
    horizon: int
    attack: int
    supply: int
    """The row of the attack, and that of the lowest supply; or NONE."""
    reads_all_evidence: bool
    """Whether it was trained on counts, believed absences and the observer's own build, as format 3 is."""
    grades_doubts: bool
    """Whether it has `built_by`, as format 4 does."""
    items: Sequence[ItemFacts]
    needs: Sequence[Need]
    steps: Sequence[RuleStep]
    first_steps: NDArray[np.int32]
    """By the opponent's faction."""
    first_labels: NDArray[np.int32]
    """By labelling."""
    belief_layout: NDArray[np.int32]
    """Where each array of a `Belief` begins, when Python keeps them all in one."""
    built_by: NDArray[np.uint8]
    """In what percent of a label's games an item is there by a moment. It is by row in the main and then by
    building at the natural, by moment, and by label after the largest of them."""
    network: Network


class Bounds(NamedTuple):
    """What is known of each row's first order."""

    rival: Doubles
    """The other player's orders, by watched item: NEVER if not ordered, and minus NEVER if not known."""
    earliest: Doubles
    latest: Doubles
    not_in_main: Doubles
    not_at_natural: Doubles
    """When it was last missed there, if only at a glance."""
    surely_not_in_main: Doubles
    surely_not_at_natural: Doubles
    """The same, by a proper look."""
    in_main: Doubles
    """1 if it was seen to stand there."""
    supply: Doubles
    """At which it began, or 0."""
    lost: Doubles
    """When it was destroyed, if he has no other."""


class Sightings(NamedTuple):
    """All that observations have said. It does not grow with their number."""

    said: Bounds
    last_seen: Doubles
    cancelled: Doubles
    """By row."""
    rosters: Doubles


class Belief(NamedTuple):
    """One forecast for one faction: the question, the evidence, and all that is worked out from it."""

    frame: float
    against: int
    era: int
    source: int
    given: Bounds
    earliest: Doubles
    latest: Doubles
    """The given bounds, tightened through the tech tree."""
    odds: Doubles
    possible: Doubles
    shift: Doubles
    """By label. The last is how far a player's history and the doubts move the odds."""
    missed: Doubles
    believed: Doubles
    """The lower bounds if no proper look erred, before and after the tech tree tightens them."""
    inputs: Doubles
    hidden: Doubles
    state: Doubles
    """The second hidden layer, and after it one item's direct inputs."""
    logits: Doubles
    room: Doubles
    has_mass: Doubles
    mass: Doubles
    """By row and bin, once a timing has needed it."""
