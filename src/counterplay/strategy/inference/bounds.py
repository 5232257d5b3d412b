"""Bounds on order times, and what follows: more bounds by the tech tree, and labels by the rules."""

from counterplay.strategy.inference.reports import rounded
from counterplay.strategy.inference.structs import (
    MAIN,
    NATURAL,
    NEVER,
    NONE,
    PROXY,
    REPLAY,
    SCOUTED,
    Belief,
    Bounds,
    Doubles,
    Tables,
)

NO_NEWS, LATER, SOONER = range(3)
"""What an observation adds. A scout who keeps looking learns on every frame that something comes later, but
a game holds only so much that is there, or came sooner than was known."""

WALK = 0.012
"""A worker takes up to this many horizons to reach its site, so "60% built" dates an order only so well."""
DATED_WITHIN = 0.03
"""For a building that is made only once, no order lies further than this before what its progress says."""


def clear(tables: Tables, bounds: Bounds) -> None:
    for index in range(tables.watched):
        bounds.rival[index] = -NEVER
    for row in range(tables.rows):
        bounds.earliest[row], bounds.latest[row] = 0, NEVER
        bounds.not_in_main[row], bounds.not_at_natural[row] = -NEVER, -NEVER
        bounds.surely_not_in_main[row], bounds.surely_not_at_natural[row] = -NEVER, -NEVER
        bounds.in_main[row], bounds.supply[row], bounds.lost[row] = 0, 0, -NEVER


def no_later_than(tables: Tables, bounds: Bounds, row: int, frame: float) -> int:
    """A bound that the game cannot produce so soon is moved up."""
    allowed = max(frame, tables.items[row].soonest)
    if allowed >= bounds.latest[row]:
        return NO_NEWS
    bounds.latest[row] = allowed
    return SOONER


def later_than(frames: Doubles, row: int, frame: float) -> int:
    if frame <= frames[row]:
        return NO_NEWS
    frames[row] = frame
    return LATER


def note_absence(bounds: Bounds, row: int, place: int, frame: float, is_sure: bool) -> int:
    news = NO_NEWS
    if place == PROXY:
        return news
    if place != NATURAL:
        news = later_than(bounds.not_in_main, row, frame)
        news = max(news, later_than(bounds.surely_not_in_main, row, frame if is_sure else -NEVER))
    if place != MAIN:
        news = max(news, later_than(bounds.not_at_natural, row, frame))
        news = max(news, later_than(bounds.surely_not_at_natural, row, frame if is_sure else -NEVER))
    return news


def date(tables: Tables, bounds: Bounds, row: int, ordered: float) -> int:
    """What is seen half built was not there much before it was begun."""
    item, missing = tables.items[row], ordered - rounded(WALK * tables.horizon)
    news = max(later_than(bounds.not_in_main, row, missing), later_than(bounds.not_at_natural, row, missing))
    if item.is_unique:
        earliest = max(ordered - rounded(DATED_WITHIN * tables.horizon), item.soonest)
        news = max(news, later_than(bounds.earliest, row, earliest))
    return news


def imply_latest(tables: Tables, latest: Doubles, implied: Doubles) -> None:
    """Each item came in time for what needs it."""
    for row in range(tables.rows):
        implied[row] = latest[row]
    for row in range(tables.rows):
        if latest[row] < NEVER:
            for at in range(row * tables.depth, row * tables.depth + tables.items[row].needs):
                need = tables.needs[at]
                implied[need.row] = min(implied[need.row], latest[row] - need.lead)


def imply_earliest(tables: Tables, earliest: Doubles, row: int) -> float:
    """An item waits for all that it needs."""
    implied = tables.items[row].soonest
    for at in range(row * tables.depth, row * tables.depth + tables.items[row].needs):
        implied = max(implied, earliest[tables.needs[at].row] + tables.needs[at].lead)
    return implied


def reconcile(tables: Tables, bounds: Bounds, implied: Doubles) -> None:
    """A Spire that is being built long after the first Mutalisk is not the first Spire."""
    imply_latest(tables, bounds.latest, implied)
    for row in range(tables.rows):
        if bounds.earliest[row] > implied[row]:
            bounds.earliest[row] = 0


def tighten(tables: Tables, belief: Belief) -> None:
    """Add all that the tech tree implies. Where that contradicts an item's own bounds, those hold."""
    given = belief.given
    # A whole replay has no gaps to fill.
    if belief.source != REPLAY:
        imply_latest(tables, given.latest, belief.latest)
    for row in range(tables.rows):
        if belief.source == REPLAY or belief.latest[row] < given.earliest[row]:
            belief.latest[row] = given.latest[row]
        belief.earliest[row] = belief.latest[row]
        if given.earliest[row] < belief.latest[row]:
            belief.earliest[row] = min(imply_earliest(tables, given.earliest, row), belief.latest[row])
    if tables.attack != NONE and belief.latest[tables.attack] == NEVER:
        belief.earliest[tables.attack] = earliest_attack(tables, belief)


def earliest_attack(tables: Tables, belief: Belief) -> float:
    """It waits for the quickest fighter. And it is yet to come, as nobody overlooks an attack on himself."""
    arrival = NEVER
    for row in range(tables.buildings, tables.rows):
        item = tables.items[row]
        if item.walk > 0 and item.starts_with == 0:
            arrival = min(arrival, belief.earliest[row] + item.build_frames + item.walk)
    told = belief.frame + 1 if belief.source == SCOUTED else 0.0
    return max(float(belief.earliest[tables.attack]), told, arrival if arrival < NEVER else 0.0)


def walk_rules(tables: Tables, belief: Belief, earliest: Doubles, by_supply: bool, possible: Doubles) -> None:
    for label in range(tables.labels):
        possible[label] = 0
    at, stop = int(tables.first_steps[belief.against]), int(tables.first_steps[belief.against + 1])
    while at < stop:
        step = tables.steps[at]
        winner = 0.0 if step.winner == NONE else earliest[step.winner]
        holds = winner + step.frames <= (0.0 if step.rival == NONE else belief.latest[step.rival])
        if by_supply and step.building != NONE and belief.given.supply[step.building] > 0:
            holds = (belief.given.supply[step.building] < step.supply) == (step.building == step.winner)
        if not holds:
            at += step.skip
        elif step.label != NONE:
            possible[step.label] = 1
        at += 1


def allow(tables: Tables, belief: Belief, earliest: Doubles, possible: Doubles) -> None:
    """Which labels these lower bounds, and the belief's upper ones, still allow."""
    walk_rules(tables, belief, earliest, belief.source == SCOUTED, possible)
    # A supply that contradicts the times can leave a labelling with no label. Then the times hold.
    for labelling in range(tables.labellings if belief.source == SCOUTED else 0):
        label, stop = int(tables.first_labels[labelling]), int(tables.first_labels[labelling + 1])
        while label < stop and possible[label] == 0:
            label += 1
        if label == stop:
            walk_rules(tables, belief, earliest, False, possible)
            return
