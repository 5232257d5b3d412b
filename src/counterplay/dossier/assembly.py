"""A dossier: all that a library and a model know of one opponent, matchup by matchup."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Unpack

import numpy as np

from counterplay.broodwar import CLOCK, bundled
from counterplay.broodwar.forecasting import Opponent
from counterplay.dossier.habits import Habit, habits
from counterplay.dossier.tells import Tell, tells
from counterplay.dossier.timings import ItemTiming, Threat, threats, timings, usual_items
from counterplay.errors import InputError, UsageError
from counterplay.library import Library
from counterplay.library.conditions import Clause, Conditions, all_of, one_of, several
from counterplay.library.index import DUELS, Index
from counterplay.library.names import map_key
from counterplay.library.records import Appearance
from counterplay.library.timelines import Course
from counterplay.strategy.advice import Lookout, lookouts
from counterplay.strategy.model import Model

FIRST_SCOUT = "3:30"
"""When a worker has usually seen the main, and can look at the natural on its way out."""
MOST_LOOKOUTS = 2
LATEST_GAMES = 200
"""So many of a matchup count for tells and for the next game."""


@dataclass(frozen=True, slots=True)
class Sample:
    """The games behind some figures."""

    games: int
    eras: Mapping[str, int]
    first: datetime | None
    last: datetime | None
    won: int
    lost: int
    """Of the games whose replay shows the result."""

    @classmethod
    def of(cls, games: Sequence[Appearance]) -> "Sample":
        dates, results = [each.date for each in games if each.date], [each.won for each in games]
        eras = dict(Counter(each.era for each in games).most_common())
        span = min(dates, default=None), max(dates, default=None)
        return cls(len(games), eras, *span, results.count(True), results.count(False))


@dataclass(frozen=True, slots=True)
class MapHabits:
    map: str
    sample: Sample
    openings: tuple[Habit, ...]
    strategies: tuple[Habit, ...]


@dataclass(frozen=True, slots=True)
class Chapter:
    """One matchup. "Everybody" is the library's other players in it, in the eras of his games."""

    matchup: str
    sample: Sample
    compared_games: int
    openings: tuple[Habit, ...]
    strategies: tuple[Habit, ...]
    maps: tuple[MapHabits, ...]
    timings: tuple[ItemTiming, ...]
    threats: tuple[Threat, ...]
    tells: tuple[Tell, ...]
    lookouts: tuple[Lookout, ...]
    """For want of tells: what the model, with his personal prior, would have a first scout look for."""
    games: tuple[Appearance, ...]
    """The newest first."""


@dataclass(frozen=True, slots=True, repr=False)
class Dossier:
    """All that a library and a model know of one opponent, with a chapter for each matchup."""

    name: str
    """The name that he used most."""
    names: Mapping[str, int]
    """Every name that was taken for his, with its number of games."""
    sample: Sample
    left_out: Mapping[str, int]
    """His games that no figure counts, by reason."""
    chapters: tuple[Chapter, ...]
    """The most played matchup first."""

    def __repr__(self) -> str:
        return (
            f"Dossier({self.name!r}, games={ {each.matchup: each.sample.games for each in self.chapters} })"
        )


def scout(
    names: str | Iterable[str],
    library: Library | None = None,
    *,
    model: Model | None = None,
    **conditions: Unpack[Conditions],
) -> Dossier:
    """The dossier on the player with these names, from his duels that meet the conditions."""
    names = several(names)
    if not names:
        raise UsageError("give the name of the player to scout")
    with (library or Library()).index() as index:
        him = one_of("name", index.names(names, exact=conditions.get("exact", False)))
        where = all_of([him, index.where(conditions)])
        games = index.appearances(where)
        reasons = index.counts(["no_forecast"], where)
        left_out = {reason: count for (reason,), count in reasons.items() if reason}
        if not games:
            raise InputError(_why_not(names[0], left_out, index.counts(["matchup"], all_of([him, DUELS]))))
        matchups = [
            [each for each in games if each.matchup == matchup]
            for matchup, _ in Counter(each.matchup for each in games).most_common()
        ]
        latest = [index.courses(own[-LATEST_GAMES:]) for own in matchups]
        labelled = [
            [
                (course.timeline, side.strategy)
                for course, side in zip(courses, own[-LATEST_GAMES:], strict=True)
            ]
            for courses, own in zip(latest, matchups, strict=True)
        ]
        found = tells(labelled, bundled.rulebook())
        others = all_of([DUELS, Clause(f"NOT ({him.sql})", him.values)])
        chapters = tuple(
            _chapter(*each, index, others, model) for each in zip(matchups, latest, found, strict=True)
        )
    used = dict(Counter(each.name for each in games).most_common())
    return Dossier(next(iter(used)), used, Sample.of(games), left_out, chapters)


def _why_not(name: str, left_out: Mapping[str, int], duels: Mapping[tuple[str, ...], int]) -> str:
    if duels:
        has = ", ".join(f"{count:,} {matchup}" for (matchup,), count in duels.items())
        return f"none of the duels of {name!r} meets these conditions. In all he has {has}"
    return f"{name!r} has no game to make a dossier from" + "".join(
        f"; {count:,} left out, as {reason}" for reason, count in left_out.items()
    )


def _chapter(
    games: Sequence[Appearance],
    latest: Sequence[Course],
    found: tuple[Tell, ...],
    index: Index,
    others: Clause,
    model: Model | None,
) -> Chapter:
    catalog, sample, matchup = bundled.rulebook().catalog, Sample.of(games), games[0].matchup
    faction = catalog.matchup(matchup).faction
    own = dict(zip(faction.row, np.transpose([each.orders for each in games]), strict=True))
    items = usual_items(own, faction, catalog.horizon)

    others = all_of([others, one_of("matchup", [matchup]), one_of("era", sample.eras)])
    keys = {item.key for item in items} | {key for threat in faction.threats for key in threat.members}
    theirs = index.columns(["opening", "strategy"], keys, others)
    openings, strategies = (Counter(theirs[name].tolist()) for name in ("opening", "strategy"))

    history = [each.timeline for each in latest]
    opponent = Opponent(matchup, era=games[-1].era, model=model, history=history)
    forecast = opponent.forecast(0)
    return Chapter(
        matchup,
        sample,
        openings.total(),
        habits((each.opening for each in games), openings, forecast.opening),
        habits((each.strategy for each in games), strategies, forecast.strategy),
        _by_map(games),
        timings(items, own, theirs, catalog.horizon),
        threats(own, theirs, faction),
        found,
        () if found else _lookouts(opponent),
        tuple(reversed(games)),
    )


def _lookouts(opponent: Opponent) -> tuple[Lookout, ...]:
    """An expansion would only repeat the hall that makes it."""
    worth = lookouts(opponent, CLOCK.frames(FIRST_SCOUT))
    return tuple(each for each in worth if each.item.place != "natural")[:MOST_LOOKOUTS]


def _by_map(games: Sequence[Appearance]) -> tuple[MapHabits, ...]:
    maps: dict[str, list[Appearance]] = {}
    for each in games:
        maps.setdefault(map_key(each.map), []).append(each)
    return tuple(
        MapHabits(
            on[-1].map,
            Sample.of(on),
            habits(each.opening for each in on),
            habits(each.strategy for each in on),
        )
        for on in sorted(maps.values(), key=len, reverse=True)
    )
