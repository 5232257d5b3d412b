"""When a player begins things, and when his threats are ready, against everybody's."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from counterplay.dossier.habits import Share
from counterplay.strategy.game.catalog import Faction
from counterplay.strategy.game.item import Item
from counterplay.strategy.timeline import Timeline

MOST_ITEMS = 14
USUAL_SHARE = 0.3
"""An item is timed if he begins it by the horizon in this share of his games."""
STANDS_OUT_Z, STANDS_OUT_FRAMES = 3.0, 240
"""A lead must be this sure, as a dozen are tried, and ten seconds long."""
_QUANTILES = np.array([0, 0.1, 0.25, 0.5, 0.75, 0.9])

GameFrames = NDArray[np.float64]
"""A frame for each game. Infinity is never."""
ItemFrames = Mapping[str, GameFrames]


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
    def of(cls, frames: GameFrames) -> "Spread | None":
        """Over the games in which it came at all. None if there are none."""
        frames = np.sort(frames[frames < np.inf])
        if not (games := len(frames)):
            return None
        # As `np.quantile` gives them, which is slow on few values. A dossier has hundreds of spreads.
        quantiles = np.interp(_QUANTILES * (games - 1), np.arange(games), frames)
        return cls(games, *map(round, quantiles.tolist()))


@dataclass(frozen=True, slots=True)
class ItemTiming:
    """When an item was first begun, in the games in which it came by the horizon."""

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
    usually: str
    """The key of the member that he most often has first."""
    possible: int
    """Build times allow no earlier frame."""
    share: Share
    own: Spread | None
    everybody: Spread | None


def item_frames(timelines: Sequence[Timeline], faction: Faction) -> dict[str, GameFrames]:
    """When each item really began in each game, in the catalog's order."""
    firsts = [(timeline.starts or timeline).first for timeline in timelines]
    rows = np.fromiter(map(faction.row.__getitem__, chain.from_iterable(firsts)), np.intp)
    games = np.repeat(np.arange(len(firsts)), np.fromiter(map(len, firsts), np.intp))
    frames = np.full((len(faction.items), len(firsts)), np.inf)
    frames[rows, games] = np.fromiter(chain.from_iterable(first.values() for first in firsts), float)
    return dict(zip(faction.row, frames, strict=True))


def usual_items(own: ItemFrames, faction: Faction, horizon: int) -> list[Item]:
    """What he orders most: buildings, and the upgrades that follow from them. Units only repeat those."""
    shares = {
        item: float(np.mean(own[item.key] <= horizon))
        for item in faction.items
        if item.kind in ("building", "upgrade") and not item.minor and not item.of
    }
    usual = [item for item, share in shares.items() if share >= USUAL_SHARE]
    return sorted(usual, key=lambda item: -shares[item])[:MOST_ITEMS]


def timings(items: list[Item], own: ItemFrames, others: ItemFrames, horizon: int) -> tuple[ItemTiming, ...]:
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


def threats(own: ItemFrames, others: ItemFrames, faction: Faction) -> tuple[Threat, ...]:
    earliest = dict(zip(faction.row, np.array(faction.prerequisites.earliest, float)[:, None], strict=True))
    found = []
    for threat in (each for each in faction.threats if each.members):
        members = [faction.by_key[key] for key in threat.members]
        his, theirs, possible = (_ready(members, frames) for frames in (own, others, earliest))
        ready = his.min(axis=0)
        firsts = np.bincount(his.argmin(axis=0)[ready < np.inf], minlength=1)
        names = tuple(member.name for member in members)
        share = Share.of(int(firsts.sum()), len(ready))
        spreads = Spread.of(ready), Spread.of(theirs.min(axis=0))
        found.append(
            Threat(threat.key, names, members[firsts.argmax()].key, int(possible.min()), share, *spreads)
        )
    return tuple(found)


def _ready(members: list[Item], frames: ItemFrames) -> GameFrames:
    """A row for each member."""
    return np.array([frames[member.key] + member.build_frames for member in members])


def _rank_z(his: GameFrames, theirs: GameFrames) -> float:
    """Mann and Whitney's statistic in standard deviations: below zero if his frames are the earlier."""
    ordered, pairs = np.sort(theirs), len(his) * len(theirs)
    later = (np.searchsorted(ordered, his, "left") + np.searchsorted(ordered, his, "right")).sum() / 2
    return float((later - pairs / 2) / (pairs * (len(his) + len(theirs) + 1) / 12) ** 0.5)
