"""A player's tells: buildings whose presence at an early moment gives his plan away.

Hundreds of buildings, moments and plans are tried, and some will fit any few games by chance. So a tell must
beat the best that the same search finds when the plans are dealt out to the games at random (Westfall and
Young's permutation test).
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from counterplay.broodwar import CLOCK, bundled
from counterplay.dossier.habits import Share
from counterplay.dossier.timings import item_frames
from counterplay.strategy.game.catalog import Faction
from counterplay.strategy.game.item import Item
from counterplay.strategy.game.rules import Path
from counterplay.strategy.timeline import Timeline

FALSE_ALARMS = 0.075
"""The chance that a whole dossier reports any tell of a player who has none."""
FEWEST_GAMES = 10
"""With fewer, hardly anything could pass the test."""
FEWEST_EACH_WAY = 3
MOST_TELLS = 3
SHUFFLES = 999
LOOKS = [CLOCK.frames(f"{second}s") for second in range(90, 361, 15)]
NOTICE_FRAMES, MOSTLY = CLOCK.frames("15s"), 2 / 3
"""A tell comes so long before the plan is chosen, in this share of the games that have the plan."""
SAME_GAMES = 0.85
"""Two cues that split this share of the games alike are one tell."""


@dataclass(frozen=True, slots=True)
class Tell:
    key: str
    name: str
    frame: int
    """When to look."""
    strategy: str
    """The label that it gives away: a plan, or a strategy if his games could not be played back."""
    if_there: Share
    if_not: Share
    """How often that label followed."""
    chance: float
    """That a tell this strong is found among these games when there is none."""


class LabelledGames(NamedTuple):
    """One player's games in one matchup, each with its label in one labelling."""

    labelling: str
    games: Sequence[tuple[Timeline, str]]


def tells(matchups: Sequence[LabelledGames]) -> list[tuple[Tell, ...]]:
    """The tells of each matchup, the strongest first."""
    tested = sum(len(games) for _, games in matchups if len(games) >= FEWEST_GAMES)
    return [
        _tells(each, FALSE_ALARMS * len(each.games) / tested) if len(each.games) >= FEWEST_GAMES else ()
        for each in matchups
    ]


def _tells(matchup: LabelledGames, false_alarms: float) -> tuple[Tell, ...]:
    timelines, labels = zip(*matchup.games, strict=True)
    names, numbers = np.unique(labels, return_inverse=True)
    played = numbers == np.arange(len(names))[:, None]
    cues, there, is_fair = _cues(timelines, matchup.labelling, names.tolist())
    if not cues or len(names) < 2:
        return ()
    deals = np.random.default_rng(0).permuted(np.tile(np.arange(len(labels)), (SHUFFLES, 1)), axis=1)
    strongest = (_surprise(there[fair], each[deals]) for each, fair in zip(played, is_fair.T, strict=True))
    by_chance = np.max([each.max(axis=0, initial=0) for each in strongest], axis=0)
    surprise = np.hstack([_surprise(there, each[None]) for each in played]) * is_fair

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
    timelines: Sequence[Timeline], labelling: str, labels: Sequence[str]
) -> tuple[list[tuple[Item, int]], NDArray[np.bool_], NDArray[np.bool_]]:
    """The buildings and moments that split the games; in which games each is there; which labels it may tell.

    It may not tell a label that is already chosen by then, nor one whose own rule names that building.
    """
    faction = bundled.rulebook().catalog.faction(timelines[0].faction)
    frames = item_frames(timelines, faction)
    rules = [_paths(timelines[0], labelling, label) for label in labels]
    by_row = np.array([*frames.values()])
    last_looks = np.array([_chosen_at(paths, by_row) - NOTICE_FRAMES for paths in rules])
    named = [_named(paths, faction) for paths in rules]
    unknown = frozenset().union(*(each.uncovered for each in timelines))
    if not all(each.starts for each in timelines):
        unknown |= faction.played

    splits: dict[bytes, tuple[tuple[Item, int], NDArray[np.bool_], NDArray[np.bool_]]] = {}
    buildings = [each for each in faction.items if each.kind == "building" and not each.minor]
    buildings = [each for each in buildings if each.key not in unknown]
    begun = by_row[[faction.row[each.key] for each in buildings]]
    is_unnamed = np.array([[each.key not in keys for each in buildings] for keys in named], bool).T
    for look in LOOKS:
        there, is_fair = begun <= look, is_unnamed & (look <= last_looks)
        fewer = np.minimum(there.sum(axis=1), (~there).sum(axis=1))
        for row in np.flatnonzero(is_fair.any(axis=1) & (fewer >= FEWEST_EACH_WAY)).tolist():
            split = there[row].tobytes() + is_fair[row].tobytes()
            splits.setdefault(split, ((buildings[row], look), there[row], is_fair[row]))
    cues, games, told = zip(*splits.values(), strict=True) if splits else ((), (), ())
    return list(cues), np.array(games), np.array(told)


def _paths(timeline: Timeline, labelling: str, label: str) -> list[Path]:
    """The ways to a label in this timeline's matchup."""
    catalog = bundled.rulebook().catalog
    rules = bundled.rulebook().rules(catalog.faction(timeline.faction))
    span, opponent = rules.spans[labelling], catalog.faction_number(timeline.opponent)
    return [
        path
        for path in rules.paths
        if span.start <= path.label < span.stop
        and rules.labels[path.label] == label
        and opponent in path.opponents
    ]


def _named(paths: Sequence[Path], faction: Faction) -> set[str]:
    """The items in a rule, and those that restate one: a 3rd Hatchery or a natural says there is a 2nd."""
    rows = {row for path in paths for each in path.conditions for row in (each.winner, each.rival)}
    keys = {item.key for row, item in enumerate(faction.items) if row in rows}
    for item in faction.items:  # Each stands after those that it follows.
        if keys.intersection(item.follows):
            keys.add(item.key)
    return keys


def _chosen_at(paths: Sequence[Path], frames: NDArray[np.float64]) -> float:
    """When he makes the first choice that a label stands for, in the earlier of the games that have it."""
    # A condition's last row is the start of the game.
    frames = np.vstack([frames, np.zeros(frames.shape[1])])
    settled = np.full(frames.shape[1], np.inf)
    for path in filter(lambda each: each.conditions, paths):
        winners, rivals, delays = np.array(path.conditions).T
        wins = frames[winners] + delays[:, None]
        settled = np.where((wins <= frames[rivals]).all(axis=0), np.minimum(settled, wins[0]), settled)
    known = settled[settled < np.inf]
    return float(np.quantile(known, 1 - MOSTLY)) if len(known) else np.inf


def _surprise(there: NDArray[np.bool_], played: NDArray[np.bool_]) -> NDArray[np.float64]:
    """For each cue and each deal of one label, minus the log of the chance of their two-by-two table."""
    games, total = there.shape[1], int(played[0].sum())
    log_factorial = np.cumsum(np.log(np.maximum(np.arange(games + 1), 1)))

    def log_choose(n: NDArray[np.intp] | int, k: NDArray[np.intp] | int) -> NDArray[np.float64]:
        return np.asarray(log_factorial[n] - log_factorial[k] - log_factorial[n - k])

    # A cue's table has one free cell, so each of its values is worked out once. Impossible ones go unused.
    seen, both = there.sum(axis=1)[:, None], np.arange(total + 1)
    table = log_choose(games, total) - log_choose(seen, both) - log_choose(games - seen, total - both)
    counts = there.astype(np.float32) @ played.T.astype(np.float32)
    return np.take_along_axis(table, counts.astype(np.intp), axis=1)
