"""What follows from a forecast: what to prepare for, what moved it, and what to look for next."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from counterplay.strategy.answers import DangerTable, OwnBuild, Preparation, preparations
from counterplay.strategy.forecast import Forecast
from counterplay.strategy.game.clock import Time
from counterplay.strategy.game.item import ATTACK, Item
from counterplay.strategy.observation import Observation, observation
from counterplay.strategy.opponent import ScoutedOpponent
from counterplay.strategy.timeline import corrected

_WORTH_A_LOOK = 0.03
"""A building is looked for only if it is at least this likely to be there, and as likely not to be."""
_A_NEW_LEADER, _A_NEW_THREAT = 0.1, 0.25
"""A look is advised if its answer moves a label's chance this much and changes the leader, or a threat's."""


@dataclass(frozen=True, slots=True)
class Influence:
    """What the forecast would be without one observation, for the label that it moves most."""

    observation: Observation
    labelling: str
    label: str
    without: float
    probability: float


class ThreatShift(NamedTuple):
    """The chance that a threat is ready by a frame, if a building is there and if it is not."""

    threat: Item
    frame: int
    if_present: float
    if_absent: float


@dataclass(frozen=True, slots=True)
class Lookout:
    """A building whose presence or absence would change the likeliest label, or a threat."""

    item: Item
    probability: float
    """That it is there now."""
    bits: float
    """How much the answer is expected to tell about the label."""
    if_present: tuple[str, float] | None
    if_absent: tuple[str, float] | None
    """The likeliest label then, and its probability. None if no label is in doubt."""
    shift: ThreatShift | None = None
    """The threat that the answer changes most, if it changes one."""

    @property
    def changes_leader(self) -> bool:
        return bool(self.if_present and self.if_absent and self.if_present[0] != self.if_absent[0])

    def to_dict(self) -> dict[str, Any]:
        shift = self.shift and {**self.shift._asdict(), "threat": self.shift.threat.key}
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
    def of_scouting(cls, opponent: ScoutedOpponent, at: Time | None, table: DangerTable) -> "Advice":
        """At a time, or at the last observation. Of a Random, the first thing to scout is his faction."""
        last = max([0, *(each.frame for each in opponent.observations), *opponent.own.values()])
        frame = last if at is None else opponent.model.catalog.clock.frames(at)
        forecast = opponent.forecast(frame)
        prepared = preparations(forecast, table, _own_build(forecast, table, opponent.own, is_whole=False))
        if len(forecast.parts) > 1:
            return cls(forecast, prepared, [], [])
        return cls(forecast, prepared, influences(opponent, frame), lookouts(opponent, frame))

    @classmethod
    def of_forecast(cls, forecast: Forecast, table: DangerTable) -> "Advice":
        """My own build is that of the other side of the forecast's game, if it has one."""
        game = forecast.timeline
        begun = corrected(game.rival, game.rival_starts, forecast.frame) if game and game.rival else {}
        own = _own_build(forecast, table, begun, is_whole=bool(begun))
        return cls(forecast, preparations(forecast, table, own), [], [])

    @property
    def pressing(self) -> list[Preparation]:
        """The dangers that I must start on within a window and a half, each once; or else the first."""
        once: dict[str, Preparation] = {}
        for each in self.preparations:
            if each.answers:
                once.setdefault(each.key, each)
        soon = self.forecast.frame + 1.5 * self.forecast.window
        return [each for each in once.values() if _first_deadline(each) <= soon] or [*once.values()][:1]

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


def advise(opponent: ScoutedOpponent, at: Time | None = None) -> Advice:
    return Advice.of_scouting(opponent, at, DangerTable())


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
    """The buildings to scout for now, where that would change the likeliest label or a threat.

    They are ranked by what they tell of the first open labelling; with none, by their own doubt.
    """
    used, faction, found = opponent.log.until(frame), opponent.log.faction, []
    now = _after(opponent, used, frame)
    labelling = next((name for name in _advised_on(now) if name not in now.settled), None)
    for timing in now.timings.values():
        item, there = timing.item, timing.already
        if item.kind != "building" or item.minor or not _WORTH_A_LOOK < there < 1 - _WORTH_A_LOOK:
            continue
        present, absent = (
            _after(opponent, [*used, observation(now.catalog, faction, verb, item.key, frame)], frame)
            for verb in ("seen", "absent")
        )
        shift = max(
            _shifts(present, absent), key=lambda each: abs(each.if_present - each.if_absent), default=None
        )
        if labelling is None:
            if (
                shift or not now.threats
            ):  # In a game with neither labels nor threats, any doubt is worth a look.
                found.append(Lookout(item, there, _entropy([there, 1 - there]), None, None, shift))
            continue
        odds = present.odds(labelling), absent.odds(labelling)
        if_present, if_absent = (next(iter(each.items())) for each in odds)
        moved = max(abs(odds[0][label] - odds[1][label]) for label, _ in (if_present, if_absent))
        if shift or (if_present[0] != if_absent[0] and moved >= _A_NEW_LEADER):
            found.append(Lookout(item, there, _information(there, *odds), if_present, if_absent, shift))
    return sorted(found, key=lambda each: -each.bits)


def _shifts(present: Forecast, absent: Forecast) -> Iterator[ThreatShift]:
    """The threats whose chance of being ready within two windows is not the same in two forecasts."""
    frame, others = present.frame + 2 * present.window, absent.threats
    for key, threat in present.threats.items():
        chances = threat.ready.by(frame), others[key].ready.by(frame)
        if abs(chances[0] - chances[1]) >= _A_NEW_THREAT:
            yield ThreatShift(threat.item, frame, *chances)


def _information(there: float, present: Mapping[str, float], absent: Mapping[str, float]) -> float:
    bits = _entropy([there * present[label] + (1 - there) * absent[label] for label in present])
    return bits - there * _entropy([*present.values()]) - (1 - there) * _entropy([*absent.values()])


def _own_build(
    forecast: Forecast, table: DangerTable, begun: Mapping[str, int], *, is_whole: bool
) -> OwnBuild | None:
    """What is usual is taken for granted, unless it is overdue in a build that is known whole."""
    faction = forecast.catalog.matchup(forecast.matchup, or_random=True).opponent
    if faction is None:
        return None
    usual = {key: forecast.clock.frames(time) for key, time in table.usual.get(faction.name, {}).items()}
    granted = {key: frame for key, frame in usual.items() if not is_whole or frame > forecast.frame}
    return OwnBuild(faction, forecast.frame, begun, granted)


def _first_deadline(preparation: Preparation) -> int:
    return min((each.frame for each in preparation.answers[0].start), default=preparation.due)


def _advised_on(forecast: Forecast) -> list[str]:
    """The labellings that advice is about, the main one first."""
    return [name for name in ("plan", "build") if name in forecast.labels] or [*forecast.labels]


def _after(opponent: ScoutedOpponent, observations: Sequence[Observation], frame: int) -> Forecast:
    """What would be forecast after these observations, in place of his own."""
    inference = opponent.log.infer(frame, observations)
    return Forecast([inference], opponent.log.matchup, inference.frame)


def _entropy(odds: Sequence[float]) -> float:
    return float(-np.dot(odds, np.log2(np.maximum(odds, 1e-12))))
