"""What follows from a forecast: what to prepare for, what moved it, and what to look for next."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from counterplay.errors import UsageError
from counterplay.strategy.answers import DangerTable, Preparation, most_pressing, preparations
from counterplay.strategy.forecast import Forecast
from counterplay.strategy.game.clock import Time
from counterplay.strategy.game.item import ATTACK, Item
from counterplay.strategy.observation import Observation, observation
from counterplay.strategy.opponent import ScoutedOpponent
from counterplay.strategy.timeline import corrected

_WORTH_A_LOOK = 0.05
"""A building is looked for only if it is at least this likely to be there, and as likely not to be."""
_A_NEW_LEADER, _A_NEW_THREAT = 0.15, 0.25
"""A look is advised if its answer moves a label's chance this much and changes the leader, or a threat's."""


@dataclass(frozen=True, slots=True)
class Influence:
    """What the forecast would be without one observation, for the label that it moves most."""

    observation: Observation
    labelling: str
    label: str
    without: float
    probability: float


@dataclass(frozen=True, slots=True)
class ThreatShift:
    """The chance that a threat is ready by a frame, if a building is there and if it is not."""

    threat: Item
    frame: int
    if_present: float
    if_absent: float

    def to_dict(self) -> dict[str, Any]:
        chances = {"if_present": self.if_present, "if_absent": self.if_absent}
        return {"threat": self.threat.key, "frame": self.frame, **chances}


@dataclass(frozen=True, slots=True)
class Lookout:
    """A building whose presence or absence would change the likeliest label, or a threat."""

    item: Item
    probability: float
    """That it is there now."""
    bits: float
    """How much the answer is expected to tell about the label, or about the threat if that is more."""
    if_present: tuple[str, float] | None
    if_absent: tuple[str, float] | None
    """The likeliest label then, and its probability. None if no label is in doubt."""
    shift: ThreatShift | None = None
    """The threat that the answer changes most, if it changes one."""

    @property
    def changes_leader(self) -> bool:
        return bool(self.if_present and self.if_absent and self.if_present[0] != self.if_absent[0])

    def to_dict(self) -> dict[str, Any]:
        shift = self.shift and self.shift.to_dict()
        leaders = {"if_present": self.if_present, "if_absent": self.if_absent}
        return {
            "item": self.item.key,
            "there": self.probability,
            "bits": self.bits,
            **leaders,
            "shift": shift,
        }


@dataclass(frozen=True, slots=True)
class Advice:
    """A forecast, with what to prepare for. From scouting, also with what moved it and what to look for."""

    forecast: Forecast
    preparations: list[Preparation]
    influences: list[Influence]
    lookouts: list[Lookout]

    @classmethod
    def of_scouting(
        cls, opponent: ScoutedOpponent, at: Time | None, table: DangerTable, explain: bool
    ) -> "Advice":
        """At a time, or at the last observation. Of a Random, the first thing to scout is his faction."""
        last = max([0, *(each.frame for each in opponent.observations), *opponent.own.values()])
        frame = last if at is None else opponent.frame_at(at)
        forecast = opponent.forecast(frame)
        prepared = preparations(forecast, table, opponent.own, is_whole=False)
        if not explain or len(forecast.parts) > 1:
            return cls(forecast, prepared, [], [])
        return cls(forecast, prepared, influences(opponent, frame), lookouts(opponent, frame))

    @classmethod
    def of_forecast(cls, forecast: Forecast, table: DangerTable) -> "Advice":
        """My own build is that of the other side of the forecast's game, if it has one."""
        game = forecast.timeline
        begun = corrected(game.rival, game.rival_starts, forecast.frame) if game and game.rival else {}
        return cls(forecast, preparations(forecast, table, begun, is_whole=bool(begun)), [], [])

    @property
    def pressing(self) -> list[Preparation]:
        """The few dangers to tell a player of, each once, the first to reach him first."""
        return most_pressing(self.preparations, self.forecast)

    def to_dict(self) -> dict[str, Any]:
        """As `predict --json` gives it. A replay has no `unseen`, `influences` and `scout_next`."""
        forecast = self.forecast
        record = {**dict.fromkeys(("file", "game", "player")), **forecast.to_dict()}
        army = forecast.army() if ATTACK in forecast.timings else {}
        record["army"] = {key: count.to_dict() for key, count in army.items()}
        record["prepare"] = [each.to_dict() for each in self.preparations]
        if forecast.timeline:
            return record
        return record | {
            "unseen": {each.item.key: each.already for each in forecast.unseen},
            "influences": [
                {
                    "observation": each.observation.text(forecast.clock),
                    "label": each.label,
                    "without": each.without,
                    "with": each.probability,
                }
                for each in self.influences
            ],
            "scout_next": [each.to_dict() for each in self.lookouts],
        }


def influences(opponent: ScoutedOpponent, frame: int) -> list[Influence]:
    """The observations up to a frame, those that move a label most coming first."""
    used, found = [*opponent.log.until(frame)], []
    now = _after(opponent, used, frame)
    labellings = _advised_on(now)
    for place, each in enumerate(used if labellings else ()):
        without = _after(opponent, used[:place] + used[place + 1 :], frame).labels
        moved = (
            Influence(each, name, label, without[name][label], odds)
            for name in labellings
            for label, odds in now.labels[name].items()
        )
        found.append(max(moved, key=_size))
    return sorted(found, key=_size, reverse=True)


def lookouts(opponent: ScoutedOpponent, frame: int) -> list[Lookout]:
    """The buildings to scout for now, where that would change the likeliest label or a threat.

    Those that would tell the most come first. The label is that of the first labelling still in doubt.
    """
    used, faction, found = opponent.log.until(frame), opponent.log.faction, []
    now = _after(opponent, used, frame)
    labelling = next((name for name in _advised_on(now) if name not in now.settled), None)
    for timing in now.timings.values():
        item, there = timing.item, timing.already
        if item.kind != "building" or item.minor or not _WORTH_A_LOOK < there < 1 - _WORTH_A_LOOK:
            continue
        if not (now.labels or faction.threats):  # With nothing else to tell, any doubt is worth a look.
            found.append(Lookout(item, there, _entropy([there, 1 - there]), None, None))
            continue
        present, absent = (
            _after(opponent, [*used, observation(now.catalog, faction, verb, item.key, frame)], frame)
            for verb in ("seen", "absent")
        )
        if lookout := _lookout(item, there, present, absent, labelling):
            found.append(lookout)
    # An expansion would only repeat the hall that makes it.
    keys = {each.item.key for each in found}
    distinct = (
        each for each in found if each.item.place != "natural" or keys.isdisjoint(each.item.follows[:1])
    )
    return sorted(distinct, key=lambda each: -each.bits)


def _size(influence: Influence) -> float:
    return abs(influence.probability - influence.without)


def _lookout(
    item: Item, there: float, present: Forecast, absent: Forecast, labelling: str | None
) -> Lookout | None:
    """From the forecasts with a building there and not there. None if they say much the same."""
    shift = max(
        _shifts(present, absent), key=lambda each: abs(each.if_present - each.if_absent), default=None
    )
    bits = 0.0
    if shift:
        bits = _information(there, *({"yes": p, "no": 1 - p} for p in (shift.if_present, shift.if_absent)))
    if labelling is None:
        return Lookout(item, there, bits, None, None, shift) if shift else None
    odds = present.odds(labelling), absent.odds(labelling)
    if_present, if_absent = (next(iter(each.items())) for each in odds)
    moved = max(abs(odds[0][label] - odds[1][label]) for label, _ in (if_present, if_absent))
    if shift or (if_present[0] != if_absent[0] and moved >= _A_NEW_LEADER):
        return Lookout(item, there, max(bits, _information(there, *odds)), if_present, if_absent, shift)
    return None


def _shifts(present: Forecast, absent: Forecast) -> Iterator[ThreatShift]:
    """The threats whose chance of being ready within a window, or two, differs between two forecasts."""
    for threat in present.catalog.matchup(present.matchup).faction.threats:
        with suppress(UsageError):  # A model cannot time what none of its games had.
            ready = [each.timing(threat.key).ready for each in (present, absent)]
            for frame in (present.frame + present.window, present.frame + 2 * present.window):
                if_present, if_absent = (each.by(frame) for each in ready)
                if abs(if_present - if_absent) >= _A_NEW_THREAT:
                    yield ThreatShift(threat, frame, if_present, if_absent)


def _information(there: float, present: Mapping[str, float], absent: Mapping[str, float]) -> float:
    bits = _entropy([there * present[label] + (1 - there) * absent[label] for label in present])
    return bits - there * _entropy([*present.values()]) - (1 - there) * _entropy([*absent.values()])


def _advised_on(forecast: Forecast) -> list[str]:
    """The labellings that advice is about, the main one first."""
    return [name for name in ("plan", "build") if name in forecast.labels] or [*forecast.labels]


def _after(opponent: ScoutedOpponent, observations: Sequence[Observation], frame: int) -> Forecast:
    """What would be forecast after these observations, in place of his own."""
    inference = opponent.log.infer(frame, observations)
    return Forecast([inference], opponent.log.matchup, inference.frame)


def _entropy(odds: Sequence[float]) -> float:
    return float(-np.dot(odds, np.log2(np.maximum(odds, 1e-12))))
