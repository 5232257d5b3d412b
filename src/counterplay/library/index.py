"""Questions to the `players` table, in DuckDB's SQL."""

from __future__ import annotations

import glob
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Any

import duckdb

from counterplay.errors import InputError, UsageError, did_you_mean
from counterplay.library.access import Snapshot, Span
from counterplay.library.conditions import (
    Clause,
    Conditions,
    all_of,
    any_of,
    game_clauses,
    label_advice,
    label_clause,
    one_of,
    several,
)
from counterplay.library.names import Nicknames, handle, map_key, map_name, tag
from counterplay.library.records import Appearance, Person, file_name, in_utc
from counterplay.library.roster import Roster

if TYPE_CHECKING:
    from counterplay.library.timelines import Course

DUELS = Clause("no_forecast IS NULL")
MOST_KEPT_COURSES = 6000
"""One dossier after another compares with the same games, which are unpacked only once."""

_SETTINGS: dict[str, Any] = {"autoinstall_known_extensions": False, "temp_directory": ""}
_ALL = 2**62
_COURSES = """
    SELECT slot, parse_filename(filename, true), timeline_start, timeline_size, timeline_checksum
    FROM players WHERE {where} QUALIFY row_number() OVER (PARTITION BY matchup ORDER BY {order}) <= {most}
    ORDER BY date NULLS FIRST, id, slot
"""
_GAMES = """
    WITH found AS MATERIALIZED (SELECT DISTINCT id, date FROM players WHERE {where})
    SELECT (SELECT count(*) FROM found), json_object(
        'id', id, 'file', file, 'date', strftime(date, '%Y-%m-%dT%H:%M:%S+00:00'), 'era', era, 'map', map,
        'map_title', map_title, 'frames', frames, 'winner', winner,
        'players', [seat.player FOR seat IN seats]
    )
    FROM (
        SELECT *, nullif(array_to_string([s.player.name FOR s IN seats IF s.player.won], ', '), '') AS winner
        FROM (
            SELECT id, file, date, era, map, map_title, frames, list_sort(list(
                struct_pack(slot, player := struct_pack(
                    name, race, matchup, build, plan, opening, strategy, won
                ))
            )) AS seats
            FROM players WHERE id IN (SELECT id FROM found {newest}) GROUP BY ALL
        )
    )
    ORDER BY date DESC NULLS LAST, id
"""
# A handle is a clan if it comes mostly with tags that nobody else wears: three as long as a name, or two of
# them on players of different races.
_MEMBERS = """
    WITH worn AS (SELECT handle, tag, min(race) AS race FROM players WHERE tag != '' GROUP BY ALL),
    counted AS (SELECT *, count(*) OVER (PARTITION BY tag) = 1 AS own FROM worn)
    SELECT handle, unnest(list(tag) FILTER (own)) AS tag FROM counted GROUP BY handle
    HAVING 2 * count_if(own) > count(*) AND 3 <= count_if(own AND length(tag) >= 4)
        + (count(DISTINCT race) FILTER (own AND length(tag) >= 4) > 1)::INT
"""
_PEOPLE = """
    WITH names AS (
        SELECT handle, tag, name, count(*) AS games, count_if(race = 'Zerg') AS zerg,
               count_if(race = 'Terran') AS terran, count(*) FILTER (won) AS won,
               count(*) FILTER (NOT won) AS lost, min(date) AS earliest, max(date) AS latest
        FROM players WHERE NOT computer AND {where} GROUP BY ALL
    ), members AS ({members}), aliases AS (
        SELECT unnest(?::TEXT[]) AS alias, unnest(?::TEXT[]) AS person
    ), people AS (
        SELECT names.*, coalesce(aliases.person, members.tag, handle) AS person
        FROM names LEFT JOIN members USING (handle, tag)
        LEFT JOIN aliases ON alias = coalesce(members.tag, handle)
    )
    SELECT list_sort(list(struct_pack(rank := -games, name))).list_transform(lambda each: each.name),
           sum(games)::INT AS total, sum(zerg)::INT, sum(terran)::INT, sum(won)::INT, sum(lost)::INT,
           min(earliest), max(latest)
    FROM people GROUP BY person ORDER BY total DESC, person LIMIT ?
"""
# No replay shows that its saver left. This fills in the results of those that the owner seems to have saved.
_WITH_OWN_RESULTS = """
    CREATE OR REPLACE VIEW players AS SELECT * REPLACE (coalesce(won, CASE
        WHEN list_contains(getvariable('me'), name) = list_contains(getvariable('me'), opponent) THEN NULL
        WHEN list_contains(getvariable('me'), name) THEN if(lost_if_saver, false, NULL)
        WHEN won_if_rival_saved THEN true
    END) AS won) FROM stored
"""


@contextmanager
def indexed(view: Snapshot) -> Iterator[Index]:
    with duckdb.connect(config=_SETTINGS) as connection:
        connection.execute("SET parquet_metadata_cache = true; SET enable_progress_bar = false")
        yield Index(connection, view)


class Index:
    """One state of a library, to ask questions of."""

    def __init__(self, connection: duckdb.DuckDBPyConnection, view: Snapshot) -> None:
        self._connection, self._view = connection, view
        self._near: dict[str, list[str]] = {}
        self._is_in_memory = False
        self._courses: dict[tuple[Any, ...], Course] = {}
        self.roster = Roster.read(view.folder.original or view.folder.path)
        self._load()

    @cached_property
    def nicknames(self) -> Nicknames:
        return Nicknames(frozenset(self._rows(_MEMBERS)), self.roster.players)

    def keep_in_memory(self) -> None:
        """For a program with many questions. It costs as much as twenty, and halves each later one."""
        if not self._is_in_memory:
            self._rows("CREATE OR REPLACE TABLE kept AS FROM players")
            self._rows("CREATE OR REPLACE VIEW players AS FROM kept")
            self._is_in_memory = True

    def where(self, conditions: Conditions) -> Clause:
        """The test that a row of `players` must pass. A name, a map or a label that is unknown is refused."""
        if unknown := conditions.keys() - Conditions.__annotations__.keys():
            word = min(unknown)
            advice = did_you_mean(word, Conditions.__annotations__)
            raise UsageError(f"there is no condition {word!r}.{advice}")
        exact = conditions.get("exact", False)
        players, labels = self._names_and_labels(several(conditions.get("words")), exact)
        clauses = [*game_clauses(conditions), *labels]
        players += several(conditions.get("player"))
        for column, typed in ("name", players), ("opponent", conditions.get("against")):
            if names := several(typed):
                clauses.append(one_of(column, self.names(names, exact=exact)))
        if (title := conditions.get("map")) is not None:
            clauses.append(one_of("map_key", self._maps(title)))
        return all_of(clauses)

    def names(self, typed: Iterable[str], *, exact: bool = False) -> list[str]:
        """The stored names that these stand for. One that stands for none is refused, with the nearest."""
        meant = {name: self._meant(name, exact) for name in typed}
        for name, stored in meant.items():
            if not stored:
                raise UsageError(self._no_player(name))
        return list(dict.fromkeys(each for stored in meant.values() for each in stored))

    def counts(self, columns: Sequence[str], where: Clause) -> dict[tuple[Any, ...], int]:
        """How many rows have each combination of values, the commonest first."""
        listed = ", ".join(columns)
        sql = f"""
            SELECT {listed}, count(*) AS n FROM players WHERE {where.sql}
            GROUP BY ALL ORDER BY n DESC, {listed}
        """
        return {row[:-1]: row[-1] for row in self._rows(sql, where.values)}

    def games(self, where: Clause, limit: int | None = None) -> tuple[list[str], int]:
        """The newest games, and how many there are in all.

        Each is as JSON, which DuckDB writes many times faster than Python would.
        """
        newest = "" if limit is None else f"ORDER BY date DESC NULLS LAST, id LIMIT {_count(limit) or 1}"
        rows = self._rows(_GAMES.format(where=where.sql, newest=newest), where.values)
        return [line for _, line in rows[:limit]], rows[0][0] if rows else 0

    def people(self, where: Clause, limit: int | None) -> list[Person]:
        """Each with all of his names, and those with the most games first."""
        players = self.roster.players
        person = self._nicknames_for(chain.from_iterable(players)).person
        aliases = {person(name): person(names[0]) for names in players for name in names}
        rows = self._rows(
            _PEOPLE.format(where=where.sql, members=_MEMBERS),
            (*where.values, [*aliases], [*aliases.values()], limit and _count(limit)),
        )
        found = []
        for names, games, zerg, terran, won, lost, first, last in rows:
            races = {"Zerg": zerg, "Terran": terran, "Protoss": games - zerg - terran}
            played = {
                race: races[race] for race in sorted(races, key=lambda race: -races[race]) if races[race]
            }
            found.append(
                Person(names[0], tuple(names), games, played, won, lost, in_utc(first), in_utc(last))
            )
        return found

    def appearances(self, where: Clause) -> list[Appearance]:
        """The sides of duels for which the model holds, the oldest first. Undated ones come before all."""
        duels = all_of([where, DUELS])
        columns = ", ".join(each.name for each in fields(Appearance))
        sql = f"SELECT {columns} FROM players WHERE {duels.sql} ORDER BY date NULLS FIRST, id, slot"
        return [
            Appearance(game, file_name(file), in_utc(date), *rest)
            for game, file, date, *rest in self._rows(sql, duels.values)
        ]

    def latest(self, columns: Sequence[str], where: Clause, most: int) -> list[tuple[Any, ...]]:
        """Some columns of those sides, the newest first: so many of each matchup."""
        duels, order = all_of([where, DUELS]), "date DESC NULLS LAST, id, slot"
        sql = f"""
            SELECT {", ".join(columns)} FROM players WHERE {duels.sql}
            QUALIFY row_number() OVER (PARTITION BY matchup ORDER BY {order}) <= ? ORDER BY {order}
        """
        return self._rows(sql, (*duels.values, most))

    def courses(self, where: Clause, *, latest: int | None = None, sample: int | None = None) -> list[Course]:
        """How those sides' games went, in the same order: all, or so many of each matchup.

        A `sample` goes by the games' ids, which are as good as random and always the same.
        """
        from counterplay.library.timelines import unpacked  # It brings NumPy.

        duels, order = all_of([where, DUELS]), "id" if sample else "date DESC NULLS LAST, id DESC"
        sql = _COURSES.format(where=duels.sql, order=order, most=latest or sample or _ALL)
        for _ in range(2):
            rows = self._rows(sql, duels.values)
            new = [row for row in rows if row not in self._courses]
            if (games := self._view.timelines([Span(*row[1:]) for row in new])) is not None:
                self._courses |= {row: unpacked(game, row[0]) for game, row in zip(games, new, strict=True)}
                found = [self._courses[row] for row in rows]
                if len(self._courses) > MOST_KEPT_COURSES:
                    self._courses.clear()
                return found
            self._view.mend()
            self._load()
        raise InputError(f"{self._view.folder}: was changed by another program while it was read: try again")

    def _load(self) -> None:
        # DuckDB takes a name for a pattern, and for UTF-8 whatever the locale is.
        files = [glob.escape(os.fsencode(file).decode(errors="replace")) for file in self._view.players()]
        if not files:
            raise InputError(f"{self._view.folder}: holds no games yet: add some with `counterplay ingest`")
        self._is_in_memory = False
        stored = self._connection.read_parquet(files, hive_partitioning=False, filename=True)
        stored.create_view("stored" if self.roster.me else "players")
        if self.roster.me:
            self._rows("SET VARIABLE me = ?", [self.roster.me])
            self._rows(_WITH_OWN_RESULTS)

    def _rows(self, sql: str, values: Sequence[object] = ()) -> list[tuple[Any, ...]]:
        return self._connection.execute(sql, values).fetchall()

    def _names_and_labels(self, words: Sequence[str], exact: bool) -> tuple[list[str], list[Clause]]:
        """What is nobody's name is a build or a plan: all of it together, or else each word by itself."""
        names = [word for word in words if self._meant(word, exact)]
        rest = [word for word in words if word not in names]
        if rest and (whole := label_clause(" ".join(rest))):
            return names, [whole]
        labels = {word: label_clause(word) for word in rest}
        for word, clause in labels.items():
            if not clause:
                raise UsageError(f"{self._no_player(word)} Nor is it a build or a plan.{label_advice(word)}")
        return names, list(filter(None, labels.values()))

    def _meant(self, typed: str, exact: bool) -> list[str]:
        typed = _text(typed)
        if typed not in self._near:
            nicknames = self._nicknames_for([typed, *chain.from_iterable(self.roster.players)])
            near = any_of(
                Clause("ends_with(handle, ?) OR ends_with(tag, ?)", (ending, ending))
                for ending in map(nicknames.person, nicknames.aliases(typed))
            )
            self._near[typed] = [name for (name,) in self.counts(["name"], near)]
        means = self._nicknames_for([typed, *self._near[typed]]).means
        return [name for name in self._near[typed] if means(typed, name, exact=exact)]

    def _nicknames_for(self, names: Iterable[str]) -> Nicknames:
        """Finding the library's clans takes a query, and matters only to names with a tag."""
        return self.nicknames if any(map(tag, names)) else Nicknames(players=self.roster.players)

    def _no_player(self, typed: str) -> str:
        nearest = " or ".join(map(repr, self._nearest(_text(typed))))
        return f"no player is called {typed!r}. Did you mean {nearest}?"

    def _nearest(self, name: str) -> list[str]:
        sql = """
            SELECT name FROM (SELECT name, handle, count(*) AS games FROM players GROUP BY ALL)
            ORDER BY greatest(
                jaro_winkler_similarity(handle, $1), jaro_winkler_similarity(lower(name), $2),
                0.9 * contains(lower(name), $2)::INT
            ) DESC, games DESC, name LIMIT 3
        """
        return [each for (each,) in self._rows(sql, (handle(name), name.lower()))]

    def _maps(self, typed: str) -> list[str]:
        """The map of that name; or else those whose names hold it."""
        stored = self.counts(["map_key", "map"], Clause("true"))
        keys, key = {each for each, _ in stored}, map_key(map_name(typed))
        if found := [key] if key in keys else [each for each in keys if key and key in each]:
            return found
        names = [name for _, name in stored]
        advice = did_you_mean(typed, names) or f" The most played are {', '.join(map(repr, names[:5]))}."
        raise UsageError(f"no map is called {typed!r}.{advice}")


def _text(typed: str) -> str:
    """An argument in another code page is no valid text, and DuckDB takes nothing else."""
    return typed.encode(errors="replace").decode()


def _count(limit: int) -> int:
    if limit < 0:
        raise UsageError(f"a limit is 0 or more, not {limit}")
    return min(int(limit), _ALL)
