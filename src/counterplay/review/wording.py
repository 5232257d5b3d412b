"""A review's facts in players' words, for its moments, the terminal and the page alike."""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cache

from counterplay.broodwar import CLOCK, bundled, notation
from counterplay.broodwar.game import Game
from counterplay.broodwar.playback.results import Attack, Look, Sighting
from counterplay.review.result import Missed, Read, Review
from counterplay.strategy.game.item import Item, ordinal
from counterplay.text import percent

ESTIMATES = (
    "Sight, attacks and counts are estimates: a replay holds orders, and not what came of them. "
    "Counts are of units made, as losses are unknown."
)
PLACES = {
    "main": "in his main",
    "natural": "at his natural",
    "expansion": "at an expansion",
    "proxy": "far from his base",
}
BUILD_SHOWS_BY = CLOCK.frames("5:30")
"""Later scouting says little about the opening, so only the plan is shown beside it."""

clock = CLOCK.text


@cache
def item(key: str) -> Item:
    return next(
        each.by_key[key] for each in bundled.rulebook().catalog.factions.values() if key in each.by_key
    )


def name(key: str, copy: int = 1) -> str:
    """`Spire`, `3rd Hatchery`."""
    return f"{ordinal(copy)} {item(key).name}" if copy > 1 else item(key).name


def plural(key: str) -> str:
    return notation.plural(name(key))


def counted(key: str, count: int = 1) -> str:
    """`an Academy`, `6 Zerglings`."""
    return f"{count} {plural(key)}" if count > 1 else _with_article(name(key))


def listed(parts: Iterable[str]) -> str:
    *first, last = [*parts] or [""]
    return f"{', '.join(first)} and {last}" if first else last


def army(units: Mapping[str, int], most: int = 3) -> str:
    return listed(counted(*each) for each in Counter(units).most_common(most))


def sights(news: Iterable[Sighting], absent: str | None = None) -> str:
    """`a 2nd Gateway, a Citadel of Adun and no Robotics Facility`."""
    by_type: dict[str, list[Sighting]] = {}
    for each in news:
        by_type.setdefault(each.item, []).append(each)
    lacking = [f"no {'expansion' if item(absent).of else name(absent)}"] if absent else []
    return listed([*map(_sight, by_type.values()), *lacking])


def labellings(read: Read) -> list[str]:
    """Those that are worth showing at its time."""
    return [name for name in read.labels if read.frame <= BUILD_SHOWS_BY or name not in ("build", "opening")]


def likeliest(read: Read, labelling: str) -> str:
    label, chance = next(iter(read.labels[labelling].items()))
    return f"{label} {percent(chance)}" if labelling in labellings(read) else ""


def scout(look: Look) -> str:
    return "scan" if look.by == "comsat_station" else name(look.by)


def attack(attack: Attack) -> str:
    """A worker or an Overlord that happens to be there is left out."""
    units = {key: count for key, count in attack.units.items() if count > 2 or not item(key).minor}
    return f"{army(units or attack.units)}{', dropped' * (attack.kind == 'drop')}"


def fate(missed: Missed) -> str:
    found = "never seen" if missed.seen is None else f"seen at {clock(missed.seen)}"
    return found if missed.passed is None else f"passed by at {clock(missed.passed)}, {found}"


def about(game: Game) -> str:
    """`18:42, 2025-06-15`."""
    return clock(game.frames) + (f", {game.date:%Y-%m-%d}" if game.date else "")


def result(review: Review) -> str:
    winners = review.game.winners
    return "result unknown" if not winners else "won" if review.player in winners else "lost"


def _with_article(words: str) -> str:
    return f"{'an' if words.startswith((*'AEIOU', 'SCV', '8', '11')) else 'a'} {words}"


def _sight(same: list[Sighting]) -> str:
    last, thing = same[-1], item(same[-1].item)
    if len(same) > 1:
        return f"{len(same)} {'more ' * (same[0].copy > 1)}{plural(last.item)}"
    if thing.kind == "building" and last.place == "proxy":
        return _with_article(f"{name(last.item, last.copy)} (proxy)")
    return _with_article(name(last.item, last.copy))
