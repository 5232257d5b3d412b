"""What a search asks for, as SQL over the `players` table. Users' words only ever travel as parameters."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from datetime import UTC, date, datetime, timedelta
from itertools import starmap
from typing import TYPE_CHECKING, NamedTuple, TypedDict, cast

from counterplay.errors import UsageError, did_you_mean
from counterplay.library.records import LABELLINGS

if TYPE_CHECKING:
    from counterplay.strategy.rulebook import Rulebook

Day = str | date
"""`2024`, `2024-03`, `2024-03-17`, a date, or an exact `datetime`."""

_DAY = re.compile(r"(\d{4})(?:-(\d\d?)(?:-(\d\d?))?)?", re.ASCII)
_TIMING = re.compile(
    r"(?P<no>no )?(?P<item>.+?)(?:(?: ?(?P<sign>[<>]) ?| (?P<word>before|by|after) )(?P<time>\S+))?", re.I
)
_COMPARISONS = {"before": "<", "by": "<=", "after": ">", "<": "<", ">": ">"}


class Conditions(TypedDict, total=False):
    """All that is given must hold of one and the same player of a game."""

    player: str | Iterable[str] | None
    """A name, or one player's aliases."""
    against: str | Iterable[str] | None
    exact: bool
    """Take the names letter for letter, with their clan tags."""
    matchup: str | None
    map: str | None
    since: Day | None
    until: Day | None
    """To the end of this year, month or day; or up to, and without, this moment."""
    era: str | None
    build: str | None
    plan: str | None
    """In players' words: `2 hatch muta`, `5 fact`, or `muta` for every plan with that word."""
    opening: str | None
    strategy: str | None
    item: str | Iterable[str] | None
    """`lair before 3:00`, `dt`, `3rd base after 8:00`, `no pool before 2:00`."""
    words: str | Iterable[str] | None
    """As typed into a search box: each is a player's name, or else a build or a plan."""


class Clause(NamedTuple):
    sql: str
    values: tuple[object, ...] = ()


def all_of(clauses: Iterable[Clause]) -> Clause:
    return _joined(" AND ", [Clause("true"), *clauses])


def any_of(clauses: Iterable[Clause]) -> Clause:
    return _joined(" OR ", [Clause("false"), *clauses])


def _joined(word: str, clauses: list[Clause]) -> Clause:
    values = tuple(value for each in clauses for value in each.values)
    return Clause(word.join(f"({each.sql})" for each in clauses), values)


def one_of(column: str, values: Iterable[object]) -> Clause:
    values = tuple(values)
    return Clause(f"{column} IN ({', '.join('?' * len(values))})" if values else "false", values)


def several(texts: str | Iterable[str] | None) -> list[str]:
    return [texts] if isinstance(texts, str) else list(texts or ())


def first_order(key: str) -> str:
    """The column of an item of the catalog."""
    return f'"first_{key}"'


def game_clauses(conditions: Conditions) -> Iterator[Clause]:
    """The conditions that the game's own rules can check. Names and maps need the library."""
    if (since := conditions.get("since")) is not None:
        yield Clause("date >= ?", (_span(since)[0],))
    if (until := conditions.get("until")) is not None:
        yield Clause("date < ?", (_span(until)[1],))
    if (text := conditions.get("matchup")) is not None:
        matchup = _rulebook().catalog.matchup(text)
        yield one_of("matchup", [str(matchup)]) if matchup.opponent else one_of("race", [str(matchup)])
    if (era := conditions.get("era")) is not None:
        yield one_of("era", [_rulebook().catalog.era(era)])
    for labelling in LABELLINGS:
        if (typed := cast("str | None", conditions.get(labelling))) is not None:
            if not (clause := label_clause(typed, labelling)):
                raise UsageError(f"no {labelling} is called {typed!r}.{label_advice(typed, labelling)}")
            yield clause
    yield from map(_timing, several(conditions.get("item")))


def label_clause(typed: str, labelling: str | None = None) -> Clause | None:
    """None if the words name no label."""
    from counterplay.library.labels import labels_meant  # Late, as in `_rulebook`.

    meant = labels_meant(typed, labelling)
    return any_of(starmap(one_of, meant.items())) if meant else None


def label_advice(typed: str, labelling: str | None = None) -> str:
    from counterplay.library.labels import advice

    return advice(typed, labelling)


def _rulebook() -> Rulebook:
    from counterplay.broodwar import bundled  # Late, as a search by name or map needs no NumPy.

    return bundled.rulebook()


def _span(day: Day) -> tuple[datetime, datetime]:
    """Its first moment, and the first after it, in UTC."""
    if isinstance(day, datetime):
        moment = day.astimezone(UTC).replace(tzinfo=None) if day.tzinfo else day
        return moment, moment
    try:
        if not (match := _DAY.fullmatch(str(day).strip())):
            raise ValueError
        start = datetime(int(match[1]), int(match[2] or 1), int(match[3] or 1))
        if match[3]:
            return start, start + timedelta(days=1)
        return start, (start + timedelta(days=31 if match[2] else 366)).replace(day=1)
    except (ValueError, OverflowError):
        raise UsageError(f"{day!r} is not a date: write it like 2024, 2024-03 or 2024-03-17") from None


def _timing(text: str) -> Clause:
    catalog = _rulebook().catalog
    if not (typed := _TIMING.fullmatch(" ".join(text.split()))):
        raise UsageError("an item is wanted: write it like 'lair before 3:00'")
    name, way = typed["item"], _COMPARISONS.get((typed["sign"] or typed["word"] or "").lower())
    if typed["no"] and way == ">":
        raise UsageError(f"{text!r} cannot be searched for: only an item's first order is timed")
    frame = catalog.clock.frames(typed["time"] or 0)
    tests = []
    for faction in catalog.factions.values():
        if item := faction.find(name):
            # The first Hatchery that anybody orders is his second.
            item = faction.copy(item, item.starts_with + 1) or item if item.is_given else item
            test = f"coalesce({first_order(item.key)} {way or '>='} {frame}, false)"
            if typed["no"]:  # It says nothing that a game was over by then, or could not show the item.
                test = f"NOT {test} AND last_frame >= {frame} AND NOT list_contains(uncovered, '{item.key}')"
            tests.append(f"race = '{faction.name}' AND {test}")
    if not tests:
        known = [name for faction in catalog.factions.values() for name in faction.names()]
        advice = did_you_mean(name, known) or " Write it like 'lair before 3:00'."
        raise UsageError(f"{name!r} is not an item.{advice}")
    return Clause(" OR ".join(tests))
