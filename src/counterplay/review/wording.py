"""A review's facts in players' words, for its moments, the terminal and the page alike."""

from collections import Counter
from collections.abc import Iterable, Mapping

from counterplay.broodwar import CLOCK
from counterplay.broodwar.game import Game
from counterplay.broodwar.playback.results import Attack, Look, Sighting
from counterplay.broodwar.wording import item as item
from counterplay.broodwar.wording import listed
from counterplay.broodwar.wording import name as name
from counterplay.broodwar.wording import plural as plural
from counterplay.review.result import Missed, Read, Review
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


def counted(key: str, count: int = 1) -> str:
    """`an Academy`, `6 Zerglings`."""
    return f"{count} {plural(key)}" if count > 1 else _with_article(name(key))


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


def seen(review: Review, frame: int | None) -> str:
    if frame is None:
        return "never seen" if review.is_whole else f"not seen by {clock(review.until)}"
    return f"seen at {clock(frame)}"


def fate(review: Review, missed: Missed) -> str:
    found = seen(review, missed.seen)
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
