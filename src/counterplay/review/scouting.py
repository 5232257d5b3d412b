"""What a player's scouting came to: the forecasts from only what he saw, and what he missed."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise, takewhile

from counterplay.broodwar import CLOCK
from counterplay.broodwar.forecasting import Opponent
from counterplay.broodwar.naming import shown_labellings
from counterplay.broodwar.playback import Side
from counterplay.broodwar.playback.results import Look, Sighting, Step
from counterplay.broodwar.replay.terrain import Point
from counterplay.errors import UsageError
from counterplay.review import dangers
from counterplay.review.result import Missed, Read, Site
from counterplay.strategy.forecast import Forecast
from counterplay.strategy.game.catalog import Faction
from counterplay.strategy.game.clock import Time
from counterplay.strategy.game.item import Item, Place, copy_key

OPENING_FRAMES = CLOCK.frames("10:00")
"""Later, most of a base is out of sight, and a new building tells little."""
DANGER_SPAN = "3:00"
PROPER_LOOK = 0.5
"""A scout that had this share of a base in sight has also told what is not there."""

_ONE_GLANCE, _A_WHILE = CLOCK.frames("0:12"), CLOCK.frames("1:00")
_REGULAR = [CLOCK.frames(f"{second}s") for second in (*range(0, 600, 30), *range(600, 901, 60))]
"""Time alone moves a forecast, so there are reads between the sightings too."""
_LONGEST_LOOK = CLOCK.frames("2:30")
"""After so long in a main, what a scout saw at first no longer says what is there."""
_FIRST_SCOUT = CLOCK.frames("3:00")
"""Nobody is expected to have seen a base before this."""
_EXPECTED = 0.2
_NATURAL_PIXELS = 512
_MOST_MISSED_COPIES = 3


def _is_telling(item: Item, copy: int, place: Place | None) -> bool:
    """Whether a player would remark on it. Supply, workers, and more of the same unit or turret are not."""
    if item.kind != "building":
        return copy == 1 and not item.minor
    if place == "proxy":
        return copy == 1 or not item.minor
    if item.minor or copy <= item.starts_with:
        return False
    return copy == 1 or not _is_routine(item)


def reads(own: Side, enemy: Side, faction: Faction, opponent: Opponent | None) -> Iterator[Read]:
    """One read after each piece of scouting, and some in between. Without `opponent`, none has a forecast."""
    news = _news(own.saw, faction)
    times = _times(
        [each.frame for each in news] + [each.until for each in own.looks if _is_proper(each)], own.until
    )
    if opponent is None:
        for last, now in pairwise([-1, *times]):
            yield Read(now, tuple(each for each in news if last < each.frame <= now), None, {}, {})
        return
    report = _ScoutReport(faction, opponent)
    for now in times:
        # Later orders correct the estimate of what he saw, so each read plays back only those up to its time.
        so_far = own.up_to(now)
        fresh = report.take_sightings(so_far.saw, enemy.up_to(now))
        absent = report.take_looks(so_far.looks, now)
        forecast = opponent.forecast(now)
        yield Read(now, fresh, absent, _labels(forecast), _dangers(forecast, faction))


class _ScoutReport:
    """Tells an `Opponent` each sighting and each look once."""

    def __init__(self, faction: Faction, opponent: Opponent) -> None:
        self._faction, self._opponent = faction, opponent
        self._told: set[object] = set()
        self._sites: dict[Point, int] = {}

    def take_sightings(self, saw: Sequence[Sighting], enemy: Side) -> tuple[Sighting, ...]:
        """Gives those that are news."""
        for each in _noticed(saw):
            item = self._faction.by_key[each.item]
            if item.kind != "building":
                if self._is_new(each.item):
                    self._opponent.seen(each.item, each.frame, finished=True)
            elif self._is_new((each.item, each.at)):
                site = self._sites.setdefault(each.at, len(self._sites) + 1)
                progress = 1 if each.finished else _progress(each, item, enemy)
                self._opponent.seen(each.item, each.frame, progress=progress, where=each.place, unit_id=site)
        return tuple(each for each in _news(saw, self._faction) if self._is_new((each.item, each.copy)))

    def take_looks(self, looks: Sequence[Look], now: int) -> str | None:
        """Gives the building whose absence is news, if one's is."""
        absent = None
        for look in filter(_is_proper, looks):
            if self._is_new((look.place, look.until)):
                expected = _most_expected(self._opponent.forecast(now), self._faction, look)
                if expected and absent is None and self._is_new(("no", expected)):
                    absent = expected
                self._opponent.looked(look.place, look.until)
        return absent

    def _is_new(self, fact: object) -> bool:
        is_new = fact not in self._told
        self._told.add(fact)
        return is_new


def missed(own: Side, enemy: Side, faction: Faction) -> Iterator[Missed]:
    """The opponent's telling buildings of the opening that the player saw late, or never."""
    for step in enemy.steps:
        item, place = faction.by_key[step.item], site(step, enemy)
        if item.kind != "building" or item.minor or step.frame > OPENING_FRAMES:
            continue
        is_base = item.starts_with and place != "main"
        is_tech = step.copy <= _MOST_MISSED_COPIES and copy_key(item.key, step.copy) in faction.by_key
        if not (place == "proxy" or is_base or (is_tech and not _is_routine(item))):
            continue
        seen = first_seen(step, own.saw)
        end = own.until if seen is None else seen
        if end - max(step.frame, 0 if place == "proxy" else _FIRST_SCOUT) >= _A_WHILE:
            visits = (each for each in own.looks if each.place == place)
            passed = (each.frame for each in visits if step.frame < each.frame <= each.until < end - _A_WHILE)
            yield Missed(step.frame, step.item, step.copy, place, seen, next(passed, None))


def site(building: Step, owner: Side) -> Site:
    if building.place == "natural" and building.at and owner.natural:
        return "natural" if math.dist(building.at, owner.natural) <= _NATURAL_PIXELS else "expansion"
    return building.place or "main"


def first_seen(building: Step, saw: Sequence[Sighting]) -> int | None:
    same = (each for each in saw if (each.item, each.copy) == (building.item, building.copy))
    return next((each.frame for each in same if each.frame >= building.frame), None)


def _is_routine(building: Item) -> bool:
    return building.many or "gas" in building.aliases or building.key in dangers.table().answers["defence"]


def _noticed(saw: Sequence[Sighting]) -> Iterator[Sighting]:
    return (each for each in saw if each.clicked or each.item not in dangers.table().invisible)


def _news(saw: Sequence[Sighting], faction: Faction) -> list[Sighting]:
    """Each `copy` becomes his own count: he cannot know that the first Gateway he sees is the third."""
    counts: Counter[str] = Counter()
    news = []
    for each in _noticed(saw):
        item = faction.by_key[each.item]
        if item.kind == "building" and each.copy <= item.starts_with:
            continue
        counts[each.item] += 1
        copy = counts[each.item] + item.starts_with
        is_in_time = each.frame <= OPENING_FRAMES or copy == 1
        if is_in_time and _is_telling(item, copy, each.place):
            news.append(each._replace(copy=copy))
    return news


def _times(events: Sequence[int], until: int) -> list[int]:
    """What is seen within a few seconds is read together, when the last of it has been seen."""
    glances: list[list[int]] = []
    for frame in sorted(events):
        if not glances or frame - glances[-1][0] > _ONE_GLANCE:
            glances.append([])
        glances[-1].append(frame)
    regular = takewhile(lambda frame: frame < until, _REGULAR)
    between = (frame for frame in regular if not any(each[0] <= frame <= each[-1] for each in glances))
    return sorted({*between, *(each[-1] for each in glances)})


def _is_proper(look: Look) -> bool:
    is_fresh = look.place == "natural" or look.until - look.frame <= _LONGEST_LOOK
    return look.share >= PROPER_LOOK and look.until <= OPENING_FRAMES and is_fresh


def _progress(seen: Sighting, item: Item, enemy: Side) -> float | None:
    """A building's hit points show how far it is built."""
    begun = next((step.frame for step in enemy.steps if (step.item, step.at) == (seen.item, seen.at)), None)
    return None if begun is None else min(max((seen.frame - begun) / item.build_frames, 0), 0.99)


def _most_expected(forecast: Forecast, faction: Faction, look: Look) -> str | None:
    def belongs(item: Item) -> bool:
        if look.place == "natural":
            return item.place == "natural" and item.copy == 1
        return (
            item.kind == "building"
            and item.copy == 1
            and not (item.of or item.minor or item.many or item.played)
        )

    there = _chances(forecast, [item.key for item in faction.items if belongs(item)], 0)
    unproven = [key for key, chance in there.items() if _EXPECTED <= chance < 1]
    return max(unproven, key=there.__getitem__, default=None)


def _labels(forecast: Forecast) -> dict[str, dict[str, float]]:
    return {name: forecast.labels[name] for name in shown_labellings(forecast.labels)}


def _dangers(forecast: Forecast, faction: Faction) -> dict[str, float]:
    return _chances(forecast, [key for key in dangers.table().needs if key in faction.by_key], DANGER_SPAN)


def _chances(forecast: Forecast, keys: Sequence[str], span: Time) -> dict[str, float]:
    chances = {}
    for key in keys:
        with suppress(UsageError):  # Another model may not know it, and nobody orders his first hall.
            chances[key] = forecast.within(key, span)
    return chances
