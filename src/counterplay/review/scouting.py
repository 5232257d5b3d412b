"""What a player's scouting came to: the forecasts from only what he saw, and what he missed."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import pairwise, takewhile
from typing import NamedTuple, Self

from counterplay.broodwar import CLOCK
from counterplay.broodwar.forecasting import Opponent
from counterplay.broodwar.naming import shown_labellings
from counterplay.broodwar.playback import Side
from counterplay.broodwar.playback.places import BASE_PIXELS, MAIN_PIXELS
from counterplay.broodwar.playback.results import BuildStep, Look, Sighting
from counterplay.broodwar.replay.terrain import Point
from counterplay.broodwar.spotting import GLANCE, spotted
from counterplay.errors import UsageError
from counterplay.review import dangers, wording
from counterplay.review.result import Due, Missed, Read, Site
from counterplay.strategy.forecast import Forecast
from counterplay.strategy.game.catalog import Faction
from counterplay.strategy.game.clock import Time
from counterplay.strategy.game.item import ATTACK, Item, Place, copy_key
from counterplay.strategy.starts import Spotted

OPENING_FRAMES = CLOCK.frames("10:00")
"""Later, most of a base is out of sight, and a new building tells little."""
DANGER_SPAN = "3:00"

_ONE_GLANCE, _A_WHILE = CLOCK.frames("0:12"), CLOCK.frames("1:00")
_REGULAR = [CLOCK.frames(f"{second}s") for second in (*range(0, 600, 30), *range(600, 901, 60))]
"""Time alone moves a forecast, so there are reads between the sightings too."""
_FIRST_SCOUT = CLOCK.frames("3:00")
"""Nobody is expected to have seen a base before this."""
_EXPECTED = 0.2
_MOST_MISSED_COPIES = 3


class _Knowledge(NamedTuple):
    """All that a player knew: what he had seen, and his own build, which the opponent may be answering."""

    spotted: list[Spotted]
    mine: list[tuple[str, int, int]]
    """Item, frame and copy."""

    def since(self, earlier: Self) -> "_Knowledge | None":
        """What has been added. None if something has been corrected."""
        seen, begun = len(earlier.spotted), len(earlier.mine)
        if (self.spotted[:seen], self.mine[:begun]) != earlier:
            return None
        return _Knowledge(self.spotted[seen:], self.mine[begun:])


def _is_telling(item: Item, copy: int, place: Place | None) -> bool:
    """Whether a player would remark on it. Supply, workers, and more of the same unit or turret are not."""
    if item.kind != "building":
        return copy == 1 and not item.minor
    if place == "proxy":
        return copy == 1 or not item.minor
    if item.minor or copy <= item.starts_with:
        return False
    return copy == 1 or not _is_routine(item)


def reads(
    own: Side, start: Point | None, enemy: Side, faction: Faction, new_opponent: Callable[[], Opponent] | None
) -> Iterator[Read]:
    """One read after each piece of scouting, and some in between. Without an `Opponent`, none forecasts."""
    news = _news(own.saw, faction)
    times = _times([each.frame for each in news] + [each.until for each in _telling_looks(own)], own.until)
    if new_opponent is None:
        for last, now in pairwise([-1, *times]):
            yield Read(now, tuple(each for each in news if last < each.frame <= now), None, {}, {})
        return
    told: set[tuple[str, int]] = set()
    told_absent: set[str | None] = set()
    before, opponent, known = None, new_opponent(), _Knowledge([], [])
    for now in times:
        # Later orders correct the estimate of what he saw, so each read plays back only those up to its time.
        so_far, earlier = own.up_to(now), known
        known = _knowledge(so_far, spotted(so_far, start, enemy.up_to(now), faction), opponent)
        if (added := known.since(earlier)) is None:
            opponent, added = new_opponent(), known
        _tell(opponent, added)
        forecast = opponent.forecast(now)
        fresh = tuple(each for each in _news(so_far.saw, faction) if (each.item, each.copy) not in told)
        absent = _surprise(before, forecast, _telling_looks(so_far), faction) if before else None
        absent = None if absent in told_absent else absent
        told_absent.add(absent)
        told |= {(each.item, each.copy) for each in fresh}
        yield Read(now, fresh, absent, _labels(forecast), _dangers(forecast, faction), _attack(forecast))
        before = forecast


def _knowledge(own: Side, evidence: Iterable[Spotted], opponent: Opponent) -> _Knowledge:
    noticed, watched = {None, *(each.item for each in _noticed(own.saw))}, opponent.model.catalog.watched
    steps = (each for each in own.steps if copy_key(each.item, each.copy) in watched)
    return _Knowledge(
        [each for each in evidence if each.item in noticed],
        [(each.item, each.frame, each.copy) for each in steps],
    )


def _tell(opponent: Opponent, known: _Knowledge) -> None:
    is_new_model = opponent.log.forecaster.tables.reads_all_evidence
    for frame, item, place, progress, unit_id, is_glance in known.spotted:
        if item:
            where = place if is_new_model or wording.item(item).kind == "building" else None
            opponent.seen(item, frame, progress=progress, where=where, unit_id=unit_id)
        elif place:
            opponent.looked(place, frame, glance=is_glance)
    for item, frame, copy in known.mine if is_new_model else ():
        opponent.mine(item, frame, count=copy)


def missed(own: Side, enemy: Side, faction: Faction) -> Iterator[Missed]:
    """The opponent's telling buildings of the opening that the player saw late, or never."""
    for step in enemy.steps:
        item, place = faction.by_key[step.item], site(step, enemy)
        if item.kind != "building" or item.minor or step.frame > OPENING_FRAMES:
            continue
        is_base, is_proxy = item.starts_with and place != "main", step.place == "proxy"
        is_tech = step.copy <= _MOST_MISSED_COPIES and copy_key(item.key, step.copy) in faction.by_key
        if not (is_proxy or is_base or (is_tech and not _is_routine(item))):
            continue
        seen = first_seen(step, own.saw)
        end = own.until if seen is None else seen
        if end - max(step.frame, 0 if is_proxy else _FIRST_SCOUT) >= _A_WHILE:
            visits = (each for each in own.looks if each.place == place)
            passed = (each.frame for each in visits if step.frame < each.frame <= each.until < end - _A_WHILE)
            yield Missed(step.frame, step.item, step.copy, place, seen, next(passed, None))


def site(building: BuildStep, owner: Side) -> Site:
    """The playback's `natural` is all that is neither main nor proxy. Here the nearest base tells more."""
    if building.place != "natural" or not building.at:
        return building.place or "main"
    main, *others = owner.bases
    gaps = {base: math.dist(building.at, base) - BASE_PIXELS for base in others}
    gaps[main] = math.dist(building.at, main) - MAIN_PIXELS
    nearest = min(gaps, key=gaps.__getitem__)
    if gaps[nearest] > BASE_PIXELS:
        return "proxy"
    return "main" if nearest == main else "natural" if nearest == owner.natural else "expansion"


def first_seen(building: BuildStep, saw: Sequence[Sighting]) -> int | None:
    same = (each for each in saw if (each.item, each.copy) == (building.item, building.copy))
    return next((each.frame for each in same if each.frame >= building.frame), None)


def _is_routine(building: Item) -> bool:
    return building.many or "gas" in building.aliases or building.key in dangers.table().static_defence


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


def _telling_looks(side: Side) -> list[Look]:
    return [each for each in side.looks if each.share >= GLANCE and each.until <= OPENING_FRAMES]


def _surprise(before: Forecast, after: Forecast, looks: Iterable[Look], faction: Faction) -> str | None:
    """Of the buildings that a look between two forecasts did not find, the one that was most expected."""
    places = {look.place for look in looks if look.until > before.frame}
    keys = [item.key for item in faction.items if _usual_place(item) in places]
    expected, left = _chances(before, keys, max(after.frame - before.frame, 0)), _chances(after, keys, 0)
    lacking = [key for key in expected if expected[key] >= _EXPECTED and left[key] < expected[key]]
    return max(lacking, key=expected.__getitem__, default=None)


def _usual_place(item: Item) -> Place | None:
    """Where a scout looks for it. None if its absence is not worth a word."""
    if item.kind != "building" or item.copy > 1 or item.minor or item.played or item.many:
        return None
    return item.place or "main"


def _attack(forecast: Forecast) -> Due | None:
    timing = forecast.threats.get(ATTACK)
    if timing is None or timing.known or timing.low is None or timing.median is None or timing.high is None:
        return None
    return Due(timing.low, timing.median, timing.high, forecast.within(ATTACK, DANGER_SPAN))


def _labels(forecast: Forecast) -> dict[str, dict[str, float]]:
    return {name: forecast.labels[name] for name in shown_labellings(forecast.labels)}


def _dangers(forecast: Forecast, faction: Faction) -> dict[str, float]:
    return _chances(forecast, [key for key in dangers.needs() if key in faction.by_key], DANGER_SPAN)


def _chances(forecast: Forecast, keys: Sequence[str], span: Time) -> dict[str, float]:
    chances = {}
    for key in keys:
        with suppress(UsageError):  # Another model may not know it, and nobody orders his first hall.
            chances[key] = forecast.within(key, span)
    return chances
