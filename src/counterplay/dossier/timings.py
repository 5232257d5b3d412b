"""When a player orders things, and when his threats are ready, against everybody's."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from counterplay.dossier.habits import Share
from counterplay.strategy.arrays import NEVER, Frames
from counterplay.strategy.game.catalog import Faction
from counterplay.strategy.game.item import Item

MOST_ITEMS = 14
USUAL_SHARE = 0.3
"""An item is timed if he orders it by the horizon in this share of his games."""
STANDS_OUT_Z, STANDS_OUT_FRAMES = 3.0, 240
"""A lead must be this sure, as a dozen are tried, and ten seconds long."""

Orders = Mapping[str, Frames]
"""For each item, its first order in each game."""


@dataclass(frozen=True, slots=True)
class Spread:
    """Frames over some games: the earliest, and the 10%, 25%, 50%, 75% and 90% quantiles."""

    games: int
    earliest: int
    low: int
    lower: int
    median: int
    upper: int
    high: int

    @classmethod
    def of(cls, frames: Frames) -> "Spread | None":
        if not len(frames):
            return None
        return cls(len(frames), *map(round, np.quantile(frames, [0, 0.1, 0.25, 0.5, 0.75, 0.9]).tolist()))


@dataclass(frozen=True, slots=True)
class ItemTiming:
    """An item's first orders, in the games in which it came by the horizon."""

    key: str
    name: str
    frames: tuple[int, ...]
    """His, the oldest game first."""
    own: Spread
    everybody: Spread | None
    lead: int | None
    """By how many frames his median is the earlier one. None unless that is clearly no accident."""


@dataclass(frozen=True, slots=True)
class Threat:
    """When the first unit or research of a threat is finished, in the games in which he ordered one."""

    key: str
    members: tuple[str, ...]
    possible: int
    """Build times allow no earlier frame."""
    share: Share
    own: Spread | None
    everybody: Spread | None


def usual_items(own: Orders, faction: Faction, horizon: int) -> list[Item]:
    """What he orders most: buildings, and the upgrades that follow from them. Units only repeat those."""
    shares = {
        item: float(np.mean(own[item.key] <= horizon))
        for item in faction.items
        if item.kind in ("building", "upgrade") and not item.minor and not item.of
    }
    usual = [item for item, share in shares.items() if share >= USUAL_SHARE]
    return sorted(usual, key=lambda item: -shares[item])[:MOST_ITEMS]


def timings(items: list[Item], own: Orders, others: Orders, horizon: int) -> tuple[ItemTiming, ...]:
    found = []
    for item in items:
        his, theirs = (frames[frames <= horizon] for frames in (own[item.key], others[item.key]))
        if spread := Spread.of(his):
            everybody = Spread.of(theirs)
            lead = everybody.median - spread.median if everybody else 0
            clear = abs(lead) >= STANDS_OUT_FRAMES and _rank_z(his, theirs) * np.sign(lead) <= -STANDS_OUT_Z
            frames = tuple(map(int, his.tolist()))
            found.append(ItemTiming(item.key, item.name, frames, spread, everybody, lead if clear else None))
    return tuple(sorted(found, key=lambda each: each.own.median))


def threats(own: Orders, others: Orders, faction: Faction) -> tuple[Threat, ...]:
    earliest = dict(zip(faction.row, faction.prerequisites.earliest, strict=True))
    found = []
    for threat in faction.threats:
        members = [faction.by_key[key] for key in threat.members]
        his, theirs, possible = (_ready(members, orders) for orders in (own, others, earliest))
        names = tuple(member.name for member in members)
        share = Share.of(len(his), len(own[threat.key]))
        found.append(Threat(threat.key, names, int(possible[0]), share, Spread.of(his), Spread.of(theirs)))
    return tuple(found)


def _ready(members: list[Item], orders: Orders) -> Frames:
    frames: Frames = np.min([orders[member.key] + member.build_frames for member in members], axis=0)
    return frames[frames < NEVER]


def _rank_z(his: Frames, theirs: Frames) -> float:
    """Mann and Whitney's statistic in standard deviations: below zero if his frames are the earlier."""
    ordered, pairs = np.sort(theirs), len(his) * len(theirs)
    later = (np.searchsorted(ordered, his, "left") + np.searchsorted(ordered, his, "right")).sum() / 2
    return float((later - pairs / 2) / (pairs * (len(his) + len(theirs) + 1) / 12) ** 0.5)
