"""What lies behind a forecast from scouting: which observations moved it, and what to look for next."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from counterplay.strategy.forecast import Forecast
from counterplay.strategy.game.clock import Time
from counterplay.strategy.game.item import Item
from counterplay.strategy.observation import Observation, observation
from counterplay.strategy.opponent import ScoutedOpponent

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


@dataclass(frozen=True, slots=True)
class Advice:
    """A forecast from scouting, with what moved it and what to look for next."""

    forecast: Forecast
    influences: list[Influence]
    lookouts: list[Lookout]

    def to_dict(self) -> dict[str, Any]:
        """The forecast's keys, and `unseen`, `influences` and `scout_next`."""
        clock = self.forecast.clock
        return {
            **dict.fromkeys(("file", "game", "player")),
            **self.forecast.to_dict(),
            "unseen": {each.item.key: each.already for each in self.forecast.unseen},
            "influences": [
                {
                    "observation": each.observation.text(clock),
                    "label": each.label,
                    "without": each.without,
                    "with": each.probability,
                }
                for each in self.influences
            ],
            "scout_next": [
                {"item": each.item.key, "there": each.probability, "bits": each.bits}
                for each in self.lookouts
            ],
        }


def advise(opponent: ScoutedOpponent, at: Time | None = None) -> Advice:
    """At a time, or at his last observation. Against a Random, the first thing to scout is his faction."""
    last = max((each.frame for each in opponent.observations), default=0)
    frame = last if at is None else opponent.model.catalog.clock.frames(at)
    forecast = opponent.forecast(frame)
    if len(forecast.parts) > 1:
        return Advice(forecast, [], [])
    return Advice(forecast, influences(opponent, frame), lookouts(opponent, frame))


def influences(opponent: ScoutedOpponent, frame: int) -> list[Influence]:
    """The observations up to a frame, those that move the main labelling most coming first."""
    used, found = [*opponent.log.until(frame)], []
    now = _after(opponent, used, frame)
    for labelling in _advised_on(now)[:1]:
        odds = now.odds(labelling)
        for place, each in enumerate(used):
            without = _after(opponent, used[:place] + used[place + 1 :], frame).odds(labelling)
            _, label = max((abs(odds[label] - without[label]), label) for label in odds)
            found.append(Influence(each, labelling, label, without[label], odds[label]))
    return sorted(found, key=lambda each: -abs(each.probability - each.without))


def lookouts(opponent: ScoutedOpponent, frame: int) -> list[Lookout]:
    """The buildings to scout for now, those that would tell the most coming first.

    They are ranked by what they tell of the first open labelling; with none, by their own doubt.
    """
    used, faction, found = opponent.log.until(frame), opponent.log.faction, []
    now = _after(opponent, used, frame)
    labelling = next((name for name in _advised_on(now) if name not in now.settled), None)
    for timing in now.timings.values():
        item, there = timing.item, timing.already
        if item.kind != "building" or not _WORTH_A_LOOK < there < 1 - _WORTH_A_LOOK:
            continue
        if labelling is None:
            found.append(Lookout(item, there, _entropy([there, 1 - there]), None, None))
            continue
        present, absent = (
            _after(opponent, [*used, observation(now.catalog, faction, verb, item.key, frame)], frame).odds(
                labelling
            )
            for verb in ("seen", "absent")
        )
        bits = _entropy([there * present[label] + (1 - there) * absent[label] for label in present])
        bits -= there * _entropy([*present.values()]) + (1 - there) * _entropy([*absent.values()])
        found.append(Lookout(item, there, bits, next(iter(present.items())), next(iter(absent.items()))))
    return sorted(found, key=lambda each: -each.bits)


def _advised_on(forecast: Forecast) -> list[str]:
    """The labellings that advice is about, the main one first."""
    return [name for name in ("plan", "build") if name in forecast.labels] or [*forecast.labels]


def _after(opponent: ScoutedOpponent, observations: Sequence[Observation], frame: int) -> Forecast:
    """What would be forecast after these observations, in place of his own."""
    inference = opponent.log.infer(frame, observations)
    return Forecast([inference], opponent.log.matchup, inference.frame)


def _entropy(odds: Sequence[float]) -> float:
    return float(-np.dot(odds, np.log2(np.maximum(odds, 1e-12))))
