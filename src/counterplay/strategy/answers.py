"""What to do about a forecast: the dangers that it holds, my answers to each, and when to start them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import Any, NamedTuple

import msgspec

from counterplay.strategy.forecast import Forecast, Timing
from counterplay.strategy.game.catalog import Faction, Matchup
from counterplay.strategy.game.item import ATTACK, Item

WORTH_PREPARING = 0.15
"""A danger gets answers if it is at least this likely to come by the horizon."""
MOST_PRESSING = 4
DEFENCE = "defence"
_ORDINARY = 0.4
"""What any army can fight is this grave, beside the attack and what needs an answer of its own kind."""


class Danger(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Something of his that I must prepare for: one entry of a game's table."""

    name: str
    answers: dict[str, list[str]]
    """By my faction, the best first."""
    threat: str | None = None
    """The forecast's threat that it belongs to."""
    need: str = DEFENCE
    """What its answers have in common: a defence, or one thing that I must have, such as detection."""
    timed_by: str | None = None
    """The item from which it is a danger, such as the 4th of them, if that is not its first."""
    walk: str = "0:30"
    """From when it is finished until it reaches me."""
    only_in_the_attack: bool = False
    """It is so ordinary that it is a danger only when it makes up his attack."""
    supply: float = 2
    """What one counts for in an army."""


class DangerTable(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A game's dangers, by the key of his item."""

    dangers: dict[str, Danger] = {}
    usual: dict[str, dict[str, str]] = {}
    """By my faction, or my matchup: what nearly every build has, and by when it has begun."""


class Deadline(NamedTuple):
    """The last frame at which I can start an item."""

    item: Item
    frame: int


@dataclass(frozen=True, slots=True)
class Answer:
    """One way to meet a danger."""

    item: Item
    start: tuple[Deadline, ...]
    """What I have yet to start for it, the most urgent first. None is before the forecast's frame."""
    ready: int
    """The first frame by which I can have it finished."""
    late: int
    """By how many frames that misses the danger; 0 if it is in time."""

    def to_dict(self) -> dict[str, Any]:
        start = [{"item": each.item.key, "by": each.frame} for each in self.start]
        return {"item": self.item.key, "start": start, "ready": self.ready, "late": self.late}


@dataclass(frozen=True, slots=True)
class Preparation:
    """A danger that may be coming, and my answers to it."""

    key: str
    """His item. For the attack, the unit that makes up most of it."""
    name: str
    threat: str | None
    probability: float
    due: int
    """If it comes, then in nine games of ten it reaches me no sooner than this. Never in the past."""
    need: str
    answers: tuple[Answer, ...] = ()
    """The best first, of those that can be in time; then the least late."""

    @property
    def best(self) -> tuple[Answer, ...]:
        """The answers to tell a player: the first, and the next unless it is needless or far later."""
        first, second = self.answers[:1], self.answers[1:2]
        is_met = self.need != DEFENCE and not any(each.start for each in first)
        return first if is_met or any(each.late > 2 * first[0].late for each in second) else first + second

    def to_dict(self) -> dict[str, Any]:
        about = {"danger": self.key, "name": self.name, "threat": self.threat, "need": self.need}
        answers = [each.to_dict() for each in self.answers]
        return {**about, "probability": self.probability, "due": self.due, "answers": answers}


class OwnBuild:
    """What I have begun by a frame, and from that what I can have by when."""

    def __init__(
        self, faction: Faction, now: int, begun: Mapping[str, int], usual: Mapping[str, int]
    ) -> None:
        """`usual` has the items that I begin by some frame without being told to."""
        self.faction, self._now, self._usual = faction, now, usual
        self._begun = {key: frame for key, frame in usual.items() if frame <= now}
        self._begun |= {key: frame for key, frame in begun.items() if frame <= now and key in faction.by_key}
        for key in [key for key, frame in begun.items() if self._begun.get(key) == frame]:
            self._imply_needs(faction.by_key[key])

    def answer(self, item: Item, due: int) -> Answer:
        """How to have an item finished by a frame, or as soon after it as I can."""
        ready, last = self._ready(item), dict[str, int]()
        self._work_back(item, max(due, ready), last)
        start = (
            Deadline(self.faction.by_key[key], frame)
            for key, frame in sorted(last.items(), key=lambda pair: pair[1])
            if key == item.key or frame < self._usual.get(key, frame + 1)
        )
        return Answer(item, tuple(start), ready, max(ready - due, 0))

    def _needs(self, item: Item) -> list[Item]:
        return [self.faction.by_key[key] for key in item.needs]

    def _imply_needs(self, item: Item) -> None:
        for needed in self._needs(item):
            latest = self._begun[item.key] - needed.build_frames
            self._begun[needed.key] = min(self._begun.get(needed.key, latest), latest)
            self._imply_needs(needed)

    def _ready(self, item: Item) -> int:
        if item.copy <= item.starts_with:
            return 0
        if item.key in self._begun:
            return self._begun[item.key] + item.build_frames
        return max(self._now, item.earliest, *map(self._ready, self._needs(item))) + item.build_frames

    def _work_back(self, item: Item, finished: int, last: dict[str, int]) -> None:
        if item.key not in self._begun and item.copy > item.starts_with:
            start = finished - item.build_frames
            last[item.key] = min(last.get(item.key, start), start)
            for needed in self._needs(item):
                self._work_back(needed, start, last)


def preparations(
    forecast: Forecast, table: DangerTable, begun: Mapping[str, int], *, is_whole: bool
) -> list[Preparation]:
    """The dangers in a forecast, the first to reach me first. Without my own faction they have no answers.

    `begun` is my own build. What is usual is taken for granted, unless it is overdue in one that `is_whole`.
    """
    if not table.dangers:
        return []
    own, found = _own_build(forecast, table, begun, is_whole), []
    for each, is_old in (*_attacks(forecast, table), *_others(forecast, table)):
        danger = table.dangers[each.key]
        answers = _answers(danger, each.due, own, forecast) if own else ()
        # What came a while ago stays a danger only while I lack the one kind of thing that meets it.
        if not is_old or (danger.need != DEFENCE and all(answer.start for answer in answers)):
            found.append(replace(each, answers=answers))
    return sorted(found, key=attrgetter("due"))


def most_pressing(prepared: Sequence[Preparation], forecast: Forecast) -> list[Preparation]:
    """The gravest of those that I must start on within a window and a half; or else the next."""
    once: dict[str, Preparation] = {}
    for each in prepared:
        if each.answers:
            once.setdefault(each.key, each)
    soon = forecast.frame + 1.5 * forecast.window
    urgent = [each for each in once.values() if _first_deadline(each) <= soon] or [*once.values()][:1]
    return sorted(sorted(urgent, key=_gravity, reverse=True)[:MOST_PRESSING], key=attrgetter("due"))


def is_past(attack: Timing, forecast: Forecast) -> bool:
    """Whether his first attack is known to have come a while ago, or the game is past its openings."""
    has_come = attack.known and (attack.high or 0) < forecast.frame - forecast.window // 2
    return has_come or forecast.frame > forecast.catalog.played_until


def _own_build(
    forecast: Forecast, table: DangerTable, begun: Mapping[str, int], is_whole: bool
) -> OwnBuild | None:
    matchup = forecast.catalog.matchup(forecast.matchup, or_random=True)
    if (faction := matchup.opponent) is None:
        return None
    times = table.usual.get(str(Matchup(faction, matchup.faction))) or table.usual.get(faction.name, {})
    usual = {key: forecast.clock.frames(time) for key, time in times.items()}
    granted = {key: frame for key, frame in usual.items() if not is_whole or frame > forecast.frame}
    return OwnBuild(faction, forecast.frame, begun, granted)


def _gravity(preparation: Preparation) -> float:
    is_ordinary = preparation.need == DEFENCE and preparation.threat != ATTACK
    return preparation.probability * (_ORDINARY if is_ordinary else 1)


def _first_deadline(preparation: Preparation) -> int:
    return min((each.frame for each in preparation.answers[0].start), default=preparation.due)


def _answers(danger: Danger, due: int, own: OwnBuild, forecast: Forecast) -> tuple[Answer, ...]:
    """In the table's order, but for those that are later than others by more than a moment."""
    names = danger.answers.get(own.faction.name, ())
    answers = [own.answer(forecast.catalog.item(own.faction, name), due) for name in names]
    least, moment = min((each.late for each in answers), default=0), max(forecast.window // 8, 1)
    # One detector is enough, but one Marine is no defence.
    one_will_do = danger.need != DEFENCE
    return tuple(
        sorted(answers, key=lambda each: ((each.late - least) // moment, one_will_do and bool(each.start)))
    )


def _attacks(forecast: Forecast, table: DangerTable) -> Iterator[tuple[Preparation, bool]]:
    """His first attack. A Random has one for each faction that he may play."""
    parts = forecast.parts
    for part in parts.values() if len(parts) > 1 else [forecast]:
        attack = part.timings.get(ATTACK)
        if not attack or is_past(attack, part) or not (key := main_unit(attack, part, table)):
            continue
        # The early end of the attack's range may be owed to other units than these.
        due = max(attack.low or 0, part.timings[key].ready.low or 0, part.frame)
        danger, chance = table.dangers[key], attack.probability / len(parts)
        if chance >= WORTH_PREPARING:
            yield Preparation(key, danger.name, ATTACK, chance, due, danger.need), False


def main_unit(attack: Timing, forecast: Forecast, table: DangerTable) -> str | None:
    """The fighter that makes up most of his attack, by supply."""
    army = {key: count for key, count in forecast.army().items() if key in table.dangers}
    if attack.known and not any(each.median for each in army.values()):  # He has come with his workers.
        timings = forecast.timings
        return next((key for key in table.dangers if key in timings and timings[key].item.starts_with), None)
    return max(
        army, key=lambda key: (army[key].median * table.dangers[key].supply, army[key].high), default=None
    )


def _others(forecast: Forecast, table: DangerTable) -> Iterator[tuple[Preparation, bool]]:
    """Each with whether it probably came a while ago."""
    timings, now, window = forecast.timings, forecast.frame, forecast.window
    for key, danger in table.dangers.items():
        timing = timings.get(danger.timed_by or key) or timings.get(key)
        if not timing or danger.only_in_the_attack or timing.probability < WORTH_PREPARING:
            continue
        walk, ready = forecast.clock.frames(danger.walk), timing.ready
        due, likely = ((frame or 0) + walk for frame in (ready.low, ready.median))
        # Sooner or later he has most ordinary units. Only those that are near are worth a warning.
        if danger.threat or danger.need != DEFENCE or likely <= now + 2 * window:
            found = Preparation(
                key, danger.name, danger.threat, timing.probability, max(due, now), danger.need
            )
            yield found, likely < now - window
