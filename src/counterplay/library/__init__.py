"""The replay library on disk. Each method imports what it needs, as every command has to start quickly."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from counterplay.errors import UsageError
from counterplay.files import OnError, StrPath
from counterplay.library import ingestion
from counterplay.library.conditions import Conditions, Day
from counterplay.library.folder import MARKER, Folder
from counterplay.library.records import Appearance, Regular, StoredGame

if TYPE_CHECKING:
    from contextlib import AbstractContextManager

    from counterplay.broodwar.game import Game
    from counterplay.library.index import Index
    from counterplay.strategy.timeline import Timeline


def is_library(path: StrPath) -> bool:
    return os.path.isfile(Path(path, MARKER))  # noqa: PTH113 (Path's raises for a folder that is closed)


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
        progress: ingestion.Progress | None = None,
    ) -> ingestion.Ingested:
        """Add the replays in some files, folders and zips; by default, in the game's own folder.

        A bad file is skipped. Its error is in the answer, and goes to `on_error` as soon as it is met.
        `cluster` is the address of a Dask scheduler, whose workers then do the reading.
        """
        if paths is None:
            paths = ingestion.game_folders()
        paths = [paths] if isinstance(paths, str | os.PathLike) else paths
        return ingestion.ingest(self._folder, paths, jobs, cluster, on_error, progress)

    def search(self, *, limit: int | None = None, **conditions: Unpack[Conditions]) -> list[StoredGame]:
        """The games in which some player meets all the conditions, the newest first."""
        with self.index() as index:
            return list(map(StoredGame.from_json, index.games(index.where(conditions), limit)))

    def players(self, *, limit: int | None = None, **conditions: Unpack[Conditions]) -> list[Regular]:
        """The people who meet the conditions, by how many games they do it in."""
        with self.index() as index:
            return index.regulars(index.where(conditions), limit)

    def appearances(self, **conditions: Unpack[Conditions]) -> list[Appearance]:
        """The sides of duels that meet the conditions, the oldest first."""
        with self.index() as index:
            return index.appearances(index.where(conditions))

    def history(self, *names: str, until: Day | None = None, exact: bool = False) -> list[Timeline]:
        """One player's games, the oldest first, as `history=` of a forecast takes them."""
        if not names:
            raise UsageError("a history is one player's: give his name")
        return [each.timeline for each in self.appearances(player=names, until=until, exact=exact)]

    def games(self) -> Iterator[Game]:
        """Every game in full, as `read_game` gave it."""
        from counterplay.broodwar.game import interpret
        from counterplay.library import replay_table

        self._folder.check()
        for part in self._folder.parts():
            for replays in replay_table.stored(self._folder.replays(part)):
                yield from map(interpret, replays.values())

    def index(self) -> AbstractContextManager[Index]:
        """For several questions to one state of the library."""
        from counterplay.library.index import opened

        return opened(self._folder)
