"""A dossier: all that a library and a model know of one opponent, matchup by matchup."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields, is_dataclass
from datetime import datetime
from itertools import islice, starmap
from operator import attrgetter
from typing import Any, NamedTuple, Unpack

from counterplay.broodwar import CLOCK, bundled
from counterplay.broodwar.forecasting import Opponent, load_model
from counterplay.dossier.aggression import Aggression, aggression
from counterplay.dossier.danger import EarliestDanger, earliest_danger
from counterplay.dossier.habits import Habit, habits, stored_history
from counterplay.dossier.tells import LabelledGames, Tell, tells
from counterplay.dossier.timings import ItemTiming, Threat, item_frames, threats, timings, usual_items
from counterplay.dossier.usual_build import UsualBuild, usual_build
from counterplay.errors import InputError, UsageError
from counterplay.library import Library
from counterplay.library.conditions import Clause, Conditions, all_of, any_of, one_of, several
from counterplay.library.index import DUELS
from counterplay.library.names import map_key
from counterplay.library.records import LABELLINGS, Appearance
from counterplay.library.timelines import Course
from counterplay.sources.past import recent_games
from counterplay.strategy.advice import Lookout, lookouts
from counterplay.strategy.game.item import Item
from counterplay.strategy.history import History, LadderGame
from counterplay.strategy.model import Model

FIRST_SCOUT = "3:30"
"""When a worker has usually seen the main, and can look at the natural on its way out."""
MOST_LOOKOUTS = 2
LATEST_GAMES = 200
"""So many of his games in a matchup are looked into. Only labels and results are counted over all."""
COMPARED_GAMES = 400
"""So many of other players' games give everybody's timings."""
PLAYED = Clause("last_frame > ?", (CLOCK.frames("1:00"),))
"""A game that somebody left at once would pass for one without a scout or an attack."""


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
    builds: tuple[Habit, ...]
    plans: tuple[Habit, ...]
    openings: tuple[Habit, ...]
    strategies: tuple[Habit, ...]


@dataclass(frozen=True, slots=True)
class Chapter:
    """One matchup. "Everybody" is the library's other players in it, in the eras of his games."""

    matchup: str
    sample: Sample
    compared_games: int
    labellings: tuple[str, str]
    """The two to show: `build` and `plan`; or `opening` and `strategy`, if few games could be played back."""
    builds: tuple[Habit, ...]
    plans: tuple[Habit, ...]
    openings: tuple[Habit, ...]
    strategies: tuple[Habit, ...]
    danger: EarliestDanger | None
    usual_build: UsualBuild | None
    aggression: Aggression | None
    maps: tuple[MapHabits, ...]
    timings: tuple[ItemTiming, ...]
    threats: tuple[Threat, ...]
    tells: tuple[Tell, ...]
    lookouts: tuple[Lookout, ...]
    """For want of tells: what the model, with his personal prior, would have a first scout look for."""
    games: tuple[Appearance, ...]
    """The newest first."""

    def shown(self, of: "Chapter | MapHabits") -> dict[str, tuple[Habit, ...]]:
        """The habits of this chapter, or of one of its maps, in the two labellings that are shown."""
        habits = dict(zip(LABELLINGS, (of.builds, of.plans, of.openings, of.strategies), strict=True))
        return {labelling: habits[labelling] for labelling in self.labellings}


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
        games = {each.matchup: each.sample.games for each in self.chapters}
        return f"Dossier({self.name!r}, games={games})"

    def to_dict(self) -> dict[str, Any]:
        """As `scout --json` gives it. A dossier is made to be passed on, so files have only their names."""
        return {each.name: _plain(getattr(self, each.name)) for each in fields(self)}


class _Evidence(NamedTuple):
    """What the library has on one matchup. His games stand the oldest first."""

    games: Sequence[Appearance]
    latest: Sequence[Course]
    others: Sequence[Course]
    labels: Mapping[tuple[str | None, ...], int]
    """How many games of others have each combination of labels."""
    recent: Sequence[LadderGame]
    """The latest games of others, from which the forecast of his next one starts."""

    @property
    def labellings(self) -> tuple[str, str]:
        """A build needs the playback, and a library of format 1 may have games that cannot be played back."""
        named = sum(1 if each.build else -1 if each.opening else 0 for each in self.games)
        return ("build", "plan") if named >= 0 else ("opening", "strategy")

    def labelled(self) -> LabelledGames:
        name = self.labellings[1]
        return LabelledGames(
            name, [(each.timeline, label) for each in self.latest if (label := each.labels.get(name))]
        )


def scout(
    names: str | Iterable[str],
    library: Library | None = None,
    *,
    model: Model | None = None,
    **conditions: Unpack[Conditions],
) -> Dossier:
    """The dossier on the player with these names, from his duels that meet the conditions.

    `names` is one name or his aliases. `library` is the usual one by default, and `model` the bundled one,
    which gives his next game. The conditions are those of `Library.search`.
    """
    names = several(names)
    if not names:
        raise UsageError("give the name of the player to scout")
    with (library or Library()).index() as index:
        him = one_of("name", index.names(names, exact=conditions.get("exact", False)))
        wanted = all_of([him, index.where(conditions)])
        where = all_of([wanted, PLAYED])
        games = index.appearances(where)
        left_out = _left_out(index.counts(["no_forecast"], wanted), len(games))
        if not games:
            duels = index.counts(["matchup"], all_of([him, DUELS, PLAYED]))
            raise InputError(_why_not(names[0], left_out, duels))
        commonest = Counter(each.matchup for each in games).most_common()
        own = {matchup: [each for each in games if each.matchup == matchup] for matchup, _ in commonest}
        not_him = Clause(f"NOT ({him.sql})", him.values)
        others = all_of([DUELS, PLAYED, not_him, any_of(map(_alike, own.values()))])
        latest, sample = (
            index.courses(where, latest=LATEST_GAMES),
            index.courses(others, sample=COMPARED_GAMES),
        )
        labels = index.counts(["matchup", *LABELLINGS], others)
        recent = recent_games(index, all_of([others, index.where({"until": conditions.get("until")})]))
    evidence = [
        _Evidence(
            his,
            [each for each in latest if each.matchup == matchup],
            [each for each in sample if each.matchup == matchup],
            {tuple(given): count for (theirs, *given), count in labels.items() if theirs == matchup},
            [each for each in recent if each.matchup == matchup],
        )
        for matchup, his in own.items()
    ]
    found = tells([each.labelled() for each in evidence])
    chapters = tuple(_chapter(*each, model) for each in zip(evidence, found, strict=True))
    used = dict(Counter(each.name for each in games).most_common())
    return Dossier(next(iter(used)), used, Sample.of(games), left_out, chapters)


def _plain(value: object) -> object:
    if isinstance(value, Item):
        return value.key
    if is_dataclass(value):
        return {each.name: _plain(getattr(value, each.name)) for each in fields(value)}
    if isinstance(value, tuple):
        return [_plain(each) for each in value]
    return value.isoformat() if isinstance(value, datetime) else value


def _left_out(reasons: Mapping[tuple[str | None, ...], int], counted: int) -> dict[str, int]:
    """`reasons` has all of his games, by why they are not forecast."""
    left_out = {reason: count for (reason,), count in reasons.items() if reason}
    restarts = reasons.get((None,), 0) - counted
    return left_out | ({"it was over within a minute": restarts} if restarts else {})


def _why_not(name: str, left_out: Mapping[str, int], duels: Mapping[tuple[str, ...], int]) -> str:
    if duels:
        has = ", ".join(f"{count:,} {matchup}" for (matchup,), count in duels.items())
        return f"none of the duels of {name!r} meets these conditions. In all he has {has}"
    return f"{name!r} has no game to make a dossier from" + "".join(
        f"; {count:,} left out, as {reason}" for reason, count in left_out.items()
    )


def _alike(games: Sequence[Appearance]) -> Clause:
    return all_of([one_of("matchup", [games[0].matchup]), one_of("era", {each.era for each in games})])


def _chapter(evidence: _Evidence, found: tuple[Tell, ...], model: Model | None) -> Chapter:
    games, latest, others, labels, recent = evidence
    catalog, matchup = bundled.rulebook().catalog, games[0].matchup
    faction = catalog.matchup(matchup).faction
    history = [each.timeline for each in latest]
    own, theirs = item_frames(history, faction), item_frames([each.timeline for each in others], faction)
    # The library's labels are those of the bundled model's rules.
    past = (
        stored_history(latest)
        if model is None or model is load_model()
        else History.of(history, model.rulebook)
    )
    opponent = Opponent(
        matchup, era=games[-1].era, model=model, history=past.on_ladder(recent), compiled=False
    )
    next_game = opponent.forecast(0).labels

    def choices(place: int, labelling: str) -> tuple[Habit, ...]:
        everybody: Counter[str | None] = Counter()
        for given, count in labels.items():
            everybody[given[place]] += count
        return habits((getattr(each, labelling) for each in games), everybody, next_game.get(labelling, {}))

    builds, plans, openings, strategies = starmap(choices, enumerate(LABELLINGS))
    ready, attacks = threats(own, theirs, faction), aggression(latest, others)
    return Chapter(
        matchup=matchup,
        sample=Sample.of(games),
        compared_games=sum(labels.values()),
        labellings=evidence.labellings,
        builds=builds,
        plans=plans,
        openings=openings,
        strategies=strategies,
        danger=earliest_danger(latest, faction, ready, attacks),
        usual_build=usual_build(latest),
        aggression=attacks,
        maps=_by_map(games),
        timings=timings(usual_items(own, faction, catalog.horizon), own, theirs, catalog.horizon),
        threats=ready,
        tells=found,
        lookouts=() if found else _lookouts(opponent),
        games=tuple(reversed(games)),
    )


def _lookouts(opponent: Opponent) -> tuple[Lookout, ...]:
    """An expansion would only repeat the hall that makes it. And a look must be able to change one's mind."""
    worth = (
        each
        for each in lookouts(opponent, CLOCK.frames(FIRST_SCOUT))
        if each.item.place != "natural" and each.changes_leader
    )
    return tuple(islice(worth, MOST_LOOKOUTS))


def _by_map(games: Sequence[Appearance]) -> tuple[MapHabits, ...]:
    maps: dict[str, list[Appearance]] = {}
    for each in games:
        maps.setdefault(map_key(each.map), []).append(each)
    return tuple(
        MapHabits(on[-1].map, Sample.of(on), *(habits(map(attrgetter(name), on)) for name in LABELLINGS))
        for on in sorted(maps.values(), key=len, reverse=True)
    )
