"""When a player scouts, when he first attacks and with what, and when he first attacks in force.

All of it is the playback's estimate, over those of his games that could be played back.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from statistics import median_low

import numpy as np

from counterplay.broodwar import CLOCK, bundled
from counterplay.dossier.habits import Share
from counterplay.dossier.timings import USUAL_SHARE, Spread
from counterplay.library.timelines import Course, Incursion

STRONG_SUPPLY_A_MINUTE = 1.25
"""An attack is strong, and no mere poke, with so much supply for each minute of the game: six Zerglings
until 2:24, or eight Hydralisks until 6:24. One that is cloaked or dropped always is."""
MOST_ARMIES = 3
_MINUTE_FRAMES = CLOCK.frames("1:00")
_WORKERS = "drone", "scv", "probe"


@dataclass(frozen=True, slots=True)
class Arrival:
    """When something of his first reached the opponent's natural or main."""

    share: Share
    """The games in which it did at all."""
    own: Spread | None
    everybody: Spread | None


@dataclass(frozen=True, slots=True)
class Army:
    """His attacks in which one kind of unit had the most supply."""

    units: dict[str, int]
    """That kind, and then the fighters that most of them had with it. The counts are medians."""
    share: Share
    own: Spread


@dataclass(frozen=True, slots=True)
class Aggression:
    scout: Arrival
    scouts: tuple[str, ...]
    """What got there first, the commonest leading."""
    attack: Arrival
    armies: tuple[Army, ...]
    """What his first attack was made with, the commonest leading."""
    strong: Army | None
    """The earliest of the strong attacks that he often makes."""


def aggression(own: Sequence[Course], others: Sequence[Course]) -> Aggression | None:
    """From his games and other players'. None if none of his could be played back."""
    his, theirs = ([each for each in games if each.attacks is not None] for games in (own, others))
    if not his:
        return None
    looks, their_looks = ([each.scout for each in games if each.scout] for games in (his, theirs))
    firsts, their_firsts = ([each.attacks[0] for each in games if each.attacks] for games in (his, theirs))
    strong = [attack for game in his for attack in _first_strong_attacks(game)]
    often = [each for each in _armies(strong, len(his)) if each.share.value >= USUAL_SHARE]
    return Aggression(
        Arrival(Share.of(len(looks), len(his)), _spread(looks), _spread(their_looks)),
        tuple(unit for unit, _ in Counter(leader(each) for each in looks).most_common()),
        Arrival(Share.of(len(firsts), len(his)), _spread(firsts), _spread(their_firsts)),
        tuple(_armies(firsts, len(his))[:MOST_ARMIES]),
        min(often, key=lambda army: army.own.median, default=None),
    )


def _first_strong_attacks(game: Course) -> Iterable[Incursion]:
    """One for each kind of unit that led any."""
    return {leader(each): each for each in reversed(game.attacks or ()) if is_strong(each)}.values()


def _armies(attacks: Iterable[Incursion], games: int) -> list[Army]:
    by_leader = defaultdict(list)
    for attack in attacks:
        by_leader[leader(attack)].append(attack)
    found = []
    for unit, alike in sorted(by_leader.items(), key=lambda pair: -len(pair[1])):
        kinds = dict.fromkeys(
            [unit, *(other for attack in alike for other in attack.units if other not in _WORKERS)]
        )
        counts = {unit: median_low(attack.units.get(unit, 0) for attack in alike) for unit in kinds}
        if spread := _spread(alike):
            found.append(
                Army({unit: n for unit, n in counts.items() if n}, Share.of(len(alike), games), spread)
            )
    return found


def _spread(attacks: Iterable[Incursion]) -> Spread | None:
    return Spread.of(np.array([each.frame for each in attacks], float))


def leader(attack: Incursion) -> str:
    """The kind of unit that has the most supply in it."""
    return max(attack.units, key=lambda unit: attack.units[unit] * _supplies()[unit])


def is_strong(attack: Incursion) -> bool:
    supply = sum(count * _supplies()[unit] for unit, count in attack.units.items())
    return attack.is_sneaky or supply >= STRONG_SUPPLY_A_MINUTE * attack.frame / _MINUTE_FRAMES


@cache
def _supplies() -> dict[str, float]:
    return {
        key: entry.get("supply", 0) for race in bundled.table("units").values() for key, entry in race.items()
    }
