"""What follows from bounds on order times: more bounds, by the tech tree, and labels, by the rules."""

from counterplay.strategy.inference.observations import count_roster
from counterplay.strategy.inference.structs import (
    NEVER,
    NONE,
    REPLAY,
    Belief,
    Bounds,
    Doubles,
    Sightings,
    Tables,
)


def imply_latest(tables: Tables, latest: Doubles, implied: Doubles) -> None:
    """Each item came in time for what needs it."""
    for row in range(tables.rows):
        implied[row] = latest[row]
    for row in range(tables.rows):
        if latest[row] < NEVER:
            for rank in range(tables.items[row].needs):
                need = tables.needs[row * tables.depth + rank]
                implied[need.row] = min(implied[need.row], latest[row] - need.lead)


def reconcile(tables: Tables, bounds: Bounds, implied: Doubles) -> None:
    """A Spire that is being built long after the first Mutalisk is not the first Spire."""
    imply_latest(tables, bounds.latest, implied)
    for row in range(tables.rows):
        if bounds.earliest[row] > implied[row]:
            bounds.earliest[row] = 0


def collect(tables: Tables, sightings: Sightings, bounds: Bounds, implied: Doubles) -> float:
    """All that was said, with what the buildings with ids add up to. Gives the first frame that allows it."""
    said, not_before = sightings.said, 0.0
    for row in range(tables.rows):
        bounds.earliest[row], bounds.latest[row] = said.earliest[row], said.latest[row]
        bounds.not_in_main[row], bounds.not_at_natural[row] = said.not_in_main[row], said.not_at_natural[row]
    for kind in range(tables.all_items):
        item = tables.items[kind]
        if item.is_building and item.copy == 1 and sightings.ordered[item.roster] < NEVER:
            count_roster(tables, sightings, kind, bounds)
    reconcile(tables, bounds, implied)
    for row in range(tables.rows):
        if bounds.latest[row] < NEVER:
            not_before = max(not_before, bounds.latest[row])
    return not_before


def tighten(tables: Tables, belief: Belief) -> None:
    """Add all that the tech tree implies. Where that contradicts an item's own bounds, those hold."""
    given = belief.given
    # A whole replay has no gaps to fill.
    if belief.source != REPLAY:
        imply_latest(tables, given.latest, belief.latest)
    for row in range(tables.rows):
        if belief.source == REPLAY or belief.latest[row] < given.earliest[row]:
            belief.latest[row] = given.latest[row]
        earliest = tables.items[row].soonest
        # An order whose frame is known needs no help.
        if given.earliest[row] >= belief.latest[row]:
            earliest = belief.latest[row]
        else:
            for rank in range(tables.items[row].needs):
                need = tables.needs[row * tables.depth + rank]
                earliest = max(earliest, given.earliest[need.row] + need.lead)
        belief.earliest[row] = min(earliest, belief.latest[row])


def allow(tables: Tables, against: int, earliest: Doubles, latest: Doubles, possible: Doubles) -> None:
    """Which labels the bounds still allow."""
    for label in range(tables.labels):
        possible[label] = 0
    at, stop = int(tables.first_steps[against]), int(tables.first_steps[against + 1])
    while at < stop:
        step = tables.steps[at]
        winner = 0.0 if step.winner == NONE else earliest[step.winner]
        rival = 0.0 if step.rival == NONE else latest[step.rival]
        if winner + step.frames > rival:
            at += step.skip
        elif step.label != NONE:
            possible[step.label] = 1
        at += 1
