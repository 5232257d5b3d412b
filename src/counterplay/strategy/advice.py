"""What lies behind a forecast from scouting: which observations moved it, and what to look for next."""

from dataclasses import dataclass

import numpy as np

from counterplay.strategy.arrays import Floats
from counterplay.strategy.game.item import Item
from counterplay.strategy.inference.bins import PAST_BINS
from counterplay.strategy.observation import Observation
from counterplay.strategy.opponent import Opponent

_WORTH_A_LOOK = 0.03
"""A building is looked for only if it is at least this likely to be there, and as likely not to be."""


@dataclass(frozen=True, slots=True)
class Influence:
    """What the forecast would be without one observation, for the label that it moves most."""

    observation: Observation
    labelling: str
    label: str
    without: float
    probability: float


@dataclass(frozen=True, slots=True)
class Lookout:
    """A building whose presence or absence would tell something."""

    item: Item
    probability: float
    """That it is there now."""
    bits: float
    """How much the answer is expected to tell about the label."""
    if_present: tuple[str, float] | None
    if_absent: tuple[str, float] | None
    """The likeliest label then, and its probability. None for a model without labels."""


def influences(opponent: Opponent, frame: int) -> list[Influence]:
    """The observations up to a frame, those that move the main labelling most coming first."""
    used = [each for each in opponent.observations if each.frame <= frame]
    outlook = opponent.outlook([used, *(used[:out] + used[out + 1 :] for out in range(len(used)))], frame)
    rules = outlook.forecaster.rules
    found = []
    for labelling, span in [*rules.spans.items()][:1]:
        odds = outlook.labels(labelling)
        for case, each in enumerate(used, 1):
            place = int(np.abs(odds[:, 0] - odds[:, case]).argmax())
            without, probability = odds[place, [case, 0]].tolist()
            found.append(Influence(each, labelling, rules.labels[span][place], without, probability))
    return sorted(found, key=lambda each: -abs(each.probability - each.without))


def lookouts(opponent: Opponent, frame: int) -> list[Lookout]:
    """The buildings to scout for now, those that would tell the most coming first.

    They are ranked by what they tell of the first open labelling; with none, by their own doubt.
    """
    used = [each for each in opponent.observations if each.frame <= frame]
    now = opponent.outlook([used], frame)
    faction, rules = now.forecaster.faction, now.forecaster.rules
    there = now.cumulative[:, PAST_BINS, 0]
    rows = [
        row
        for row in now.forecaster.timed.values()
        if row < faction.building_count and _WORTH_A_LOOK < there[row] < 1 - _WORTH_A_LOOK
    ]
    items, there = [faction.items[row] for row in rows], there[rows]
    labelling = next((name for name in rules.spans if now.labels(name).max() < 1), None)
    if labelling is None or not items:
        bits = _entropy(np.array([there, 1 - there]))
        found = [
            Lookout(*each, None, None) for each in zip(items, there.tolist(), bits.tolist(), strict=True)
        ]
        return sorted(found, key=lambda each: -each.bits)

    present, absent = (
        opponent.outlook(
            [[*used, Observation.of(verb, item, frame, faction)] for item in items], frame
        ).labels(labelling)
        for verb in ("seen", "absent")
    )
    mixed = there * present + (1 - there) * absent
    bits = _entropy(mixed) - there * _entropy(present) - (1 - there) * _entropy(absent)
    names = rules.labels[rules.spans[labelling]]
    found = [
        Lookout(
            item,
            float(there[case]),
            float(bits[case]),
            _best(names, present[:, case]),
            _best(names, absent[:, case]),
        )
        for case, item in enumerate(items)
    ]
    return sorted(found, key=lambda each: -each.bits)


def _best(names: list[str], odds: Floats) -> tuple[str, float]:
    return names[odds.argmax()], float(odds.max())


def _entropy(odds: Floats) -> Floats:
    bits: Floats = -(odds * np.log2(np.maximum(odds, 1e-12))).sum(axis=0)
    return bits
