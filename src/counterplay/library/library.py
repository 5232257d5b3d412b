"""`Library`. Its methods import DuckDB, Arrow and Numba late: each takes longer than a search."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from counterplay.errors import UsageError
from counterplay.files import OnError, StrPath
from counterplay.library.access import snapshot
from counterplay.library.conditions import Conditions, Day
from counterplay.library.folder import Folder
from counterplay.library.ingestion import Ingested, Progress, game_folders, ingest
from counterplay.library.records import Person, StoredGame
from counterplay.library.roster import Roster

if TYPE_CHECKING:
    from counterplay.broodwar.game import Game
    from counterplay.library.index import Index
    from counterplay.strategy.timeline import Timeline


class Library:
    """A folder of Parquet tables that holds each game once. By default, the one in the user's data folder."""

    def __init__(self, path: StrPath | None = None) -> None:
        if path is None:
            from platformdirs import user_data_path

            path = user_data_path("counterplay", appauthor=False) / "library"
        self.path = Path(path).expanduser().absolute()
        self._folder = Folder(self.path)

    def __repr__(self) -> str:
        return f"Library({str(self.path)!r})"

    def ingest(
        self,
        paths: StrPath | Iterable[StrPath] | None = None,
        *,
        jobs: int | None = None,
        cluster: str | None = None,
        on_error: OnError | None = None,
        progress: Progress | None = None,
    ) -> Ingested:
        """Add the replays in some files, folders and zips; by default, in the game's own folder.

        A bad file is skipped. Its error is in the answer, and goes to `on_error` as soon as it is met.
        `cluster` is the address of a Dask scheduler, whose workers then do the reading.
        """
        if paths is None:
            paths = game_folders()
        paths = [paths] if isinstance(paths, str | os.PathLike) else paths
        return ingest(self._folder, paths, jobs, cluster, on_error, progress)

    def search(self, *, limit: int | None = None, **conditions: Unpack[Conditions]) -> list[StoredGame]:
        """The games in which some player meets all the conditions, the newest first."""
        with self.index() as index:
            lines, _ = index.games(index.where(conditions), limit)
        return list(map(StoredGame.from_json, lines))

    def players(self, *, limit: int | None = None, **conditions: Unpack[Conditions]) -> list[Person]:
        """The people who meet the conditions, by how many games they do it in."""
        with self.index() as index:
            return index.people(index.where(conditions), limit)

    def history(self, *names: str, until: Day | None = None, exact: bool = False) -> list[Timeline]:
        """One player's duels, the oldest first, as `history=` of a forecast takes them.

        `names` are his aliases. `until` and `exact` are as in `search`.
        """
        from counterplay.library.timelines import replayable

        if not names:
            raise UsageError("a history is one player's: give his name")
        with self.index() as index:
            his = index.where({"player": names, "until": until, "exact": exact})
            sides = zip(index.appearances(his), index.courses(his), strict=True)
        return [replayable(course.timeline, _Replayed(self, side.id, course.slot)) for side, course in sides]

    def game(self, key: StrPath) -> Game:
        """One game as `read_game` gave it, whether or not its file is still there.

        `key` is its id, or its file's name or path. A name that games share is refused, with their ids.
        """
        from counterplay.library.games import one_game

        with snapshot(self._folder) as view:
            game = one_game(view, os.fspath(key))
        me = Roster.read(self.path).me
        own = [each for each in game.players if each.name in me and not game.no_forecast]
        return replace(game, saver=own[0]) if len(own) == 1 else game

    def games(self) -> Iterator[Game]:
        """Every game as `read_game` gave it."""
        from counterplay.library.games import all_games

        with snapshot(self._folder) as view:
            yield from all_games(view)

    @contextmanager
    def index(self) -> Iterator[Index]:
        """For several questions to one state of the library."""
        from counterplay.library.index import indexed

        with snapshot(self._folder) as view, indexed(view) as index:
            yield index


@dataclass
class _Replayed:
    """Gives one player's timeline from a stored game, which it reads only once."""

    library: Library
    game: str
    slot: int
    timeline: Timeline | None = None

    def __call__(self) -> Timeline:
        if self.timeline is None:
            players = self.library.game(self.game).players
            self.timeline = next(each.timeline for each in players if each.slot.number == self.slot)
        return self.timeline
