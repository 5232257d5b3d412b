"""The network's inputs: evidence as numbers between -1 and 1. Their order belongs to a model's format."""

from counterplay.strategy.inference.bounds import allow, imply_earliest
from counterplay.strategy.inference.doubts import add_doubts
from counterplay.strategy.inference.structs import (
    NEVER,
    NONE,
    PART_OF_REPLAY,
    PROXY,
    SCOUTED,
    Belief,
    Doubles,
    ItemFacts,
    Tables,
)

# All in horizons, so that they suit a game of any length.
LANDMARKS = (0.0, 0.07, 0.14, 0.21, 0.28, 0.35, 0.42, 0.5, 0.6, 0.7, 0.85, 1.0, 1.3, 1.7, 2.2, 3.0)
"""The time is shown as its nearness to each of these moments."""
NEARNESS_WIDTH = 0.06
EXACTNESS_WIDTH = 0.03
LONG_AGO, LATE_GAME = 1.0, 2.0
"""Few games teach what lies beyond these, so all of it is shown alike."""
OWN_INPUTS = 4
"""Of an item's direct inputs, so many are its own absences."""


def nearness(moment: float, frame: float, width: float) -> float:
    """1 if they are the same, a half at `width` apart, and 0 for a moment that is none."""
    return width / (abs(moment - frame) + width) if -NEVER < moment < NEVER else 0.0


def recency(tables: Tables, moment: float, frame: float) -> float:
    if tables.reads_all_evidence and moment > -NEVER:
        moment = max(moment, frame - LONG_AGO * tables.horizon)
    return nearness(moment, frame, NEARNESS_WIDTH * tables.horizon)


def lateness(item: ItemFacts, frame: float) -> float:
    """Above 0 if it is later than usual."""
    return (frame - item.middle) / (item.spread + abs(frame - item.middle))


def overdue(item: ItemFacts, missed: float) -> float:
    """Above 0 if it was missed later than it usually stands."""
    return max(lateness(item, missed), 0.0) if missed > -NEVER else 0.0


def steady_inputs(tables: Tables) -> int:
    """How many inputs do not change with the time. They come first."""
    for_items = 2 * tables.buildings + 3 * tables.rows + 2
    return (
        for_items
        + 2 * tables.labels
        + tables.factions
        + tables.eras
        + 2
        + min(tables.watched, 1)
        + tables.watched
    )


def first_of_looks(tables: Tables) -> int:
    """The inputs for proper looks and for places come last. Formats 1 and 2 lack them."""
    return steady_inputs(tables) + 2 * tables.rows + tables.buildings + len(LANDMARKS) + tables.watched


def input_count(tables: Tables) -> int:
    return first_of_looks(tables) + tables.rows + 6 * tables.buildings + tables.labels


def first_of_doubts(tables: Tables) -> int:
    """The very last inputs say how much proper looks speak against each label: 1 if one must have erred."""
    return input_count(tables) - tables.labels


def is_blank(tables: Tables, belief: Belief) -> bool:
    """Whether nothing at all is known."""
    given = belief.given
    for row in range(tables.rows):
        is_missed = given.not_in_main[row] > -NEVER or (
            row < tables.buildings and given.not_at_natural[row] > -NEVER
        )
        if is_missed or given.latest[row] < NEVER:
            return False
    for index in range(tables.watched if tables.reads_all_evidence else 0):
        if given.rival[index] > -NEVER:
            return False
    return belief.source == SCOUTED


def describe_items(tables: Tables, belief: Belief, frame: float) -> None:
    rows, buildings, given, inputs = tables.rows, tables.buildings, belief.given, belief.inputs
    seen, recent = 2 * buildings, steady_inputs(tables)
    noted, implied = 0, 0
    for row in range(rows):
        item, latest = tables.items[row], belief.latest[row]
        not_in_main, not_at_natural = given.not_in_main[row], given.not_at_natural[row]
        if latest < NEVER:
            # Buildings get hidden, so "not there" never erases a sighting. An earlier absence only dates it.
            since = max(belief.earliest[row], not_in_main if not_in_main <= latest else 0.0)
            inputs[seen + row] = 1
            inputs[seen + rows + row] = lateness(item, latest)
            inputs[seen + 2 * rows + row] = nearness(since, latest, EXACTNESS_WIDTH * tables.horizon)
            inputs[recent + row] = recency(tables, latest, frame)
            noted += int(given.latest[row] < NEVER)
            implied += int(given.latest[row] == NEVER)
            continue
        if not_in_main > -NEVER:
            inputs[recent + rows + row] = recency(tables, not_in_main, frame)
            if row < buildings:
                inputs[row] = overdue(item, not_in_main)
        if not_at_natural > -NEVER and row < buildings:
            inputs[recent + 2 * rows + row] = recency(tables, not_at_natural, frame)
            inputs[buildings + row] = overdue(item, not_at_natural)
    # Items that are known only through what needs them show how thick the fog is.
    inputs[seen + 3 * rows], inputs[seen + 3 * rows + 1] = noted / (noted + 10), implied / (implied + 1)


def describe_looks(tables: Tables, belief: Belief, frame: float) -> None:
    """What proper looks missed, where buildings stand, and the labels that are ruled out if no look erred."""
    given, buildings, inputs = belief.given, tables.buildings, belief.inputs[first_of_looks(tables) :]
    missed, has_looked = belief.missed, False
    for row in range(tables.rows):
        in_main, at_natural = given.surely_not_in_main[row], given.surely_not_at_natural[row]
        latest, at = belief.latest[row], tables.rows + row
        missed[row] = belief.earliest[row]
        if latest == NEVER and in_main > -NEVER:
            inputs[row], has_looked = recency(tables, in_main, frame), True
            # What is often built elsewhere can be missed without any error.
            if not tables.items[row].is_often_away:
                missed[row] = max(missed[row], min(in_main, at_natural))
        if row >= buildings:
            continue
        if latest == NEVER:
            inputs[at] = recency(tables, at_natural, frame)
            inputs[at + buildings] = overdue(tables.items[row], in_main)
        else:
            # It was missed when it must have stood somewhere.
            inputs[at + 2 * buildings], inputs[at + 3 * buildings] = in_main > latest, at_natural > latest
            inputs[at + 4 * buildings], inputs[at + 5 * buildings] = given.in_main[row], given.supply[row] > 0
    if has_looked:
        for row in range(tables.rows):
            belief.believed[row] = min(imply_earliest(tables, missed, row), belief.latest[row])
        labels = belief.inputs[first_of_doubts(tables) :]
        allow(tables, belief, belief.believed, labels)
        for label in range(tables.labels):
            labels[label] = max(belief.possible[label] - labels[label], 0.0)
    if tables.grades_doubts:
        add_doubts(tables, belief, belief.inputs[first_of_doubts(tables) :])


def describe(tables: Tables, belief: Belief, frame: float) -> None:
    """Fill in the inputs, as of a frame, from tightened bounds."""
    inputs, width = belief.inputs, NEARNESS_WIDTH * tables.horizon
    for index in range(input_count(tables)):
        inputs[index] = 0
    for row in range(tables.rows):
        belief.believed[row] = 0
    describe_items(tables, belief, frame)
    if belief.source == SCOUTED and tables.reads_all_evidence:
        describe_looks(tables, belief, frame)

    at = 2 * tables.buildings + 3 * tables.rows + 2
    for label in range(tables.labels):
        inputs[at + label] = belief.possible[label]
    at += tables.labels
    # The labels that would hold if nothing were hidden or late.
    allow(tables, belief, belief.latest, inputs[at:])
    at += tables.labels
    # "Unknown" comes after the last faction and the last era, and has no input.
    if belief.against < tables.factions:
        inputs[at + belief.against] = 1
    at += tables.factions
    if belief.era < tables.eras:
        inputs[at + belief.era] = 1
    at += tables.eras
    inputs[at], inputs[at + 1] = belief.source != SCOUTED, belief.source == PART_OF_REPLAY

    landmarks = steady_inputs(tables) + 2 * tables.rows + tables.buildings
    time = min(frame, LATE_GAME * tables.horizon) if tables.reads_all_evidence else frame
    for mark in range(len(LANDMARKS)):
        inputs[landmarks + mark] = nearness(LANDMARKS[mark] * tables.horizon, time, width)
    # A replay shows all of the other side's build, and a scout tells some of his own.
    for index in range(tables.watched if belief.source != SCOUTED or tables.reads_all_evidence else 0):
        ordered = belief.given.rival[index]
        inputs[at + 2] = belief.source != SCOUTED and ordered > -NEVER
        if -NEVER < ordered < NEVER:
            inputs[at + 3 + index], inputs[landmarks + len(LANDMARKS) + index] = (
                1,
                recency(tables, ordered, frame),
            )


def describe_directly(tables: Tables, belief: Belief, row: int, inputs: Doubles) -> None:
    """What scouting says of one item itself, for its timing, past the hidden layers.

    Its bins start either at a real event or at none, and mean quite other things in the two cases. The hidden
    layers cannot keep that apart for every item. So each is told how nearly its bins start where an exact
    order of each prerequisite allows; the same for a dated one; and its own absences.
    """
    given, depth, start = belief.given, tables.depth, max(belief.earliest[row], belief.frame)
    for index in range(2 * depth + OWN_INPUTS):
        inputs[index] = 0
    if belief.source != SCOUTED:
        return
    for rank in range(depth):
        need = tables.needs[row * depth + rank]
        said = given.earliest[need.row]
        if said > 0:
            index = rank if said == belief.latest[need.row] else depth + rank
            inputs[index] = nearness(said + need.lead, start, EXACTNESS_WIDTH * tables.horizon)
    home = tables.items[row].plain
    if tables.items[row].place == PROXY and home < tables.buildings and tables.reads_all_evidence:
        # A proxy shows by what is missing at home.
        if given.in_main[home] == 0:
            inputs[2 * depth] = overdue(tables.items[home], given.not_in_main[home])
            inputs[2 * depth + 2] = overdue(tables.items[home], given.surely_not_in_main[home])
    elif belief.latest[row] == NEVER:
        inputs[2 * depth] = recency(tables, given.not_in_main[row], belief.frame)
        inputs[2 * depth + 1] = recency(tables, given.not_at_natural[row], belief.frame)
        inputs[2 * depth + 2] = recency(tables, given.surely_not_in_main[row], belief.frame)
        inputs[2 * depth + 3] = recency(tables, given.surely_not_at_natural[row], belief.frame)
        # A research is never missed at the natural, which leaves that input for its sign.
        sign = tables.items[row].sign
        if sign != NONE:
            inputs[2 * depth + 3] = given.latest[sign] < NEVER
