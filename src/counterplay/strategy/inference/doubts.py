"""How much a proper look speaks against each label, going by what that label's games have by then.

A network learns this well for common absences, and hardly at all for rare ones. So it is counted, and the
network learns only how much more or less is right.
"""

from counterplay.strategy.inference.structs import Belief, Doubles, Tables

MOMENTS, MOMENTS_PER_HORIZON = 24, 30
"""The shares are known at so many moments from the start. Later looks count as made at the last."""
WORTH_NOTING = 10
"""In percent. Most of what a look misses is rare in every label's games, and is passed over."""


def moment_of(tables: Tables, missed: float, seen: float) -> float:
    """A look's place among the moments; 0 if there was none, or if the item had been seen before it."""
    return min(missed * MOMENTS_PER_HORIZON / tables.horizon, MOMENTS - 1.001) if 0 < missed < seen else 0.0


def percent_at(tables: Tables, at: int, between: float) -> float:
    """An entry of `built_by`, some of the way to that of the next moment."""
    return float((1 - between) * tables.built_by[at] + between * tables.built_by[at + tables.labels + 1])


def most_missed(tables: Tables, belief: Belief, percents: Doubles) -> None:
    """For each label, the largest share of its games in which one of the looks would have found something.

    Absences go together, as no Lair means no Spire, so only the most telling one counts.
    """
    given, width = belief.given, tables.labels + 1
    for label in range(tables.labels):
        percents[label] = 0
    for row in range(tables.rows):
        main, natural = moment_of(tables, given.surely_not_in_main[row], given.latest[row]), 0.0
        in_main, at_natural = (row * MOMENTS + int(main)) * width, 0
        if row < tables.buildings:
            natural = moment_of(tables, given.surely_not_at_natural[row], given.latest[row])
            at_natural = ((tables.rows + row) * MOMENTS + int(natural)) * width
        if main + natural > 0:
            main, natural = main - int(main), natural - int(natural)
            if percent_at(tables, in_main, main) + percent_at(tables, at_natural, natural) >= WORTH_NOTING:
                for label in range(tables.labels):
                    found = percent_at(tables, in_main + 1 + label, main)
                    found += percent_at(tables, at_natural + 1 + label, natural)
                    percents[label] = max(percents[label], found)


def add_doubts(tables: Tables, belief: Belief, doubts: Doubles) -> None:
    """Raise each label's doubt. Times `DOUBT`, it is about minus the log of the share of games that fit."""
    percents = belief.shift
    most_missed(tables, belief, percents)
    for label in range(tables.labels):
        share = min(percents[label] / 100, 1.0) * belief.possible[label]
        doubts[label] = max(doubts[label], share / (6 - 5 * share))
