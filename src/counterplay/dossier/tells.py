"""A player's tells: buildings whose presence at an early moment gives his strategy away.

Hundreds of buildings, moments and strategies are tried, and some will fit any few games by chance. So a
tell must beat the best that the same search finds when the strategies are dealt out to the games at random
(Westfall and Young's permutation test).
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from counterplay.dossier.habits import Share
from counterplay.strategy.game.item import Item
from counterplay.strategy.inference.evidence import from_replays
from counterplay.strategy.rulebook import Rulebook
from counterplay.strategy.sides import stack
from counterplay.strategy.timeline import Timeline

FALSE_ALARMS = 0.075
"""The chance that a whole dossier reports any tell of a player who has none."""
FEWEST_GAMES = 10
"""With fewer, hardly anything could pass the test."""
FEWEST_EACH_WAY = 3
MOST_TELLS = 3
SHUFFLES = 999
LOOKS = [f"{second}s" for second in range(90, 361, 15)]
MOSTLY_OPEN = 2 / 3
"""A moment is early while the strategy is still undecided in this share of his games."""
SAME_GAMES = 0.85
"""Two cues that split this share of the games alike are one tell."""


@dataclass(frozen=True, slots=True)
class Tell:
    key: str
    name: str
    frame: int
    """When to look."""
    strategy: str
    if_there: Share
    if_not: Share
    """How often that strategy followed."""
    chance: float
    """That a tell this strong is found among these games when there is none."""


def tells(
    games: Sequence[Sequence[tuple[Timeline, str | None]]], rulebook: Rulebook
) -> list[tuple[Tell, ...]]:
    """The tells of each matchup, the strongest first, from its games' timelines and strategies."""
    labelled = [[(each, label) for each, label in matchup if label] for matchup in games]
    tested = sum(len(each) for each in labelled if len(each) >= FEWEST_GAMES)
    return [
        _tells(each, rulebook, FALSE_ALARMS * len(each) / tested) if len(each) >= FEWEST_GAMES else ()
        for each in labelled
    ]


def _tells(
    games: Sequence[tuple[Timeline, str]], rulebook: Rulebook, false_alarms: float
) -> tuple[Tell, ...]:
    cues, there = _cues([timeline for timeline, _ in games], rulebook)
    names, labels = np.unique([label for _, label in games], return_inverse=True)
    played = labels == np.arange(len(names))[:, None]
    if not cues or len(names) < 2:
        return ()
    deals = np.random.default_rng(0).permuted(np.tile(np.arange(len(games)), (SHUFFLES, 1)), axis=1)
    by_chance = np.max([_surprise(there, each[deals]).max(axis=0) for each in played], axis=0)
    surprise = np.hstack([_surprise(there, each[None]) for each in played])

    found: dict[int, Tell] = {}
    for cue in np.argsort(-surprise.max(axis=1), kind="stable").tolist():
        label = surprise[cue].argmax()
        chance = (1 + int(np.sum(by_chance >= surprise[cue, label] - 1e-9))) / (1 + SHUFFLES)
        if chance > false_alarms or len(found) == MOST_TELLS:
            break
        item, frame = cues[cue]
        alike = (np.mean(there[cue] == there[other]) for other in found)
        if all(1 - SAME_GAMES < each < SAME_GAMES for each in alike) and not any(
            tell.key == item.key for tell in found.values()
        ):
            outcomes = played[label, there[cue]], played[label, ~there[cue]]
            if_there, if_not = (Share.of(int(each.sum()), len(each)) for each in outcomes)
            found[cue] = Tell(item.key, item.name, frame, str(names[label]), if_there, if_not, chance)
    return tuple(found.values())


def _cues(
    timelines: Sequence[Timeline], rulebook: Rulebook
) -> tuple[list[tuple[Item, int]], NDArray[np.bool_]]:
    """Each building and early moment that splits the games in a new way; and in which games it is there."""
    faction = rulebook.catalog.faction(timelines[0].faction)
    sides, rules = stack(timelines, rulebook.catalog, faction), rulebook.rules(faction)
    rows = [row for row in range(faction.building_count) if sides.covered[row].all()]
    rows = [row for row in rows if not faction.items[row].minor]
    splits: dict[bytes, tuple[Item, int]] = {}
    for frame in map(rulebook.catalog.clock.frames, LOOKS):
        known = from_replays(sides, np.minimum(sides.end, frame)).tightened(faction.prerequisites)
        possible = rules.possible(known.earliest, known.latest, sides.opponent)[rules.spans["strategy"]]
        if np.mean(possible.sum(axis=0) > 1) < MOSTLY_OPEN:
            break
        for row, there in zip(rows, sides.first[rows] <= frame, strict=True):
            if FEWEST_EACH_WAY <= there.sum() <= len(there) - FEWEST_EACH_WAY:
                splits.setdefault(there.tobytes(), (faction.items[row], frame))
    return list(splits.values()), np.frombuffer(b"".join(splits), bool).reshape(-1, len(timelines))


def _surprise(there: NDArray[np.bool_], played: NDArray[np.bool_]) -> NDArray[np.float64]:
    """For each cue and each deal of one strategy, minus the log of the chance of their two-by-two table."""
    games, total = there.shape[1], int(played[0].sum())
    log_factorial = np.cumsum(np.log(np.maximum(np.arange(games + 1), 1)))

    def log_choose(n: NDArray[np.intp] | int, k: NDArray[np.intp] | int) -> NDArray[np.float64]:
        return np.asarray(log_factorial[n] - log_factorial[k] - log_factorial[n - k])

    # A cue's table has one free cell, so each of its values is worked out once. Impossible ones go unused.
    seen, both = there.sum(axis=1)[:, None], np.arange(total + 1)
    table = log_choose(games, total) - log_choose(seen, both) - log_choose(games - seen, total - both)
    counts = there.astype(np.float32) @ played.T.astype(np.float32)
    return np.take_along_axis(table, counts.astype(np.intp), axis=1)
