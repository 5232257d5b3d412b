"""The units that a review warns of: what leads to each, when it came, and when its answer was ready."""

import math
from collections import Counter
from collections.abc import Collection
from functools import cache
from importlib.resources import files
from itertools import islice
from operator import attrgetter
from typing import NamedTuple

import msgspec

from counterplay.broodwar import CLOCK
from counterplay.broodwar.advising import danger_table
from counterplay.broodwar.playback import Side
from counterplay.broodwar.playback.results import Attack
from counterplay.broodwar.replay.terrain import Point
from counterplay.review.wording import item

COUNTS_HOLD = CLOCK.frames("8:00")
"""Later, so many units have died that the number made says little."""
_VANGUARD = CLOCK.frames("0:40")
"""An attack's first unit gets there up to this long before the rest."""
_BASE_PIXELS = 640


class UnitGroups(msgspec.Struct, frozen=True):
    """`dangers.toml`, which explains each group."""

    no_sign: tuple[str, ...]
    invisible: tuple[str, ...]
    unarmed: tuple[str, ...]
    static_defence: tuple[str, ...]


class UnitArrival(NamedTuple):
    frame: int
    unit: str
    attack: Attack | None
    """None if it came alone, or joined a fight that was going on."""


@cache
def table() -> UnitGroups:
    return msgspec.toml.decode(files(__package__).joinpath("dangers.toml").read_bytes(), type=UnitGroups)


@cache
def needs() -> dict[str, str]:
    """For each dangerous unit, what a player needs when it arrives: detection, anti-air or defence."""
    return {
        key: danger.need
        for key, danger in danger_table().dangers.items()
        if item(key).kind == "unit" and not danger.only_in_the_attack and signs(key)
    }


def arrivals(enemy: Side, bases: Collection[Point]) -> list[UnitArrival]:
    """When each of the enemy's dangerous units first reached one of a player's bases, the earliest first."""
    found = []
    for unit in needs():
        ways = [UnitArrival(each.frame, unit, each) for each in enemy.attacks if unit in each.units]
        for track in (each for each in enemy.tracks if each.item == unit):
            there = (frame for frame, x, y in track.points if is_near((x, y), bases))
            ways += [UnitArrival(frame, unit, None) for frame in islice(there, 1)]
        found += sorted(ways, key=lambda way: way.frame + (0 if way.attack else _VANGUARD))[:1]
    return sorted(found, key=attrgetter("frame"))


def is_near(at: Point, bases: Collection[Point]) -> bool:
    return any(math.dist(at, base) <= _BASE_PIXELS for base in bases)


def signs(unit: str) -> list[str]:
    """The buildings on the way to a unit, the last first."""
    chain = [unit]
    for key in chain:
        chain += [each for each in item(key).needs if each not in chain]
    return [key for key in chain if item(key).kind == "building" and key not in table().no_sign]


def first_answer(own: Side, unit: str) -> tuple[int, str] | None:
    """When the first of a player's answers to a unit was finished, and what it was."""
    answers = {key for keys in danger_table().dangers[unit].answers.values() for key in keys}
    ready = [each for each in _finished(own) if each[1] in answers and each[0] <= own.until]
    return min(ready, default=None)


def defenders(own: Side, frame: int) -> Counter[str]:
    """The fighters and the static defence that a player had finished by a frame."""
    return Counter(
        key
        for ready, key in _finished(own)
        if ready <= frame
        and (key in table().static_defence or (item(key).kind == "unit" and key not in table().unarmed))
    )


def _finished(own: Side) -> list[tuple[int, str]]:
    return [(step.frame + item(step.item).build_frames, step.item) for step in own.steps]
