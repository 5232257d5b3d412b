"""One player's games in a library, as the personal prior of a forecast. No game is its own history."""

import warnings
from collections.abc import Iterable, Sequence
from datetime import datetime

from counterplay.errors import CounterplayWarning, InputError
from counterplay.files import StrPath, find_files
from counterplay.library import Library
from counterplay.strategy.history import History
from counterplay.strategy.rulebook import Rulebook
from counterplay.strategy.timeline import Timeline


class Past:
    def __init__(
        self, names: Sequence[str], library: Library, rulebook: Rulebook, paths: Iterable[StrPath] = ()
    ) -> None:
        """`paths` hold the replays that are to be forecast: their headers say when they were played."""
        self._names, self._rulebook = names, rulebook
        with library.index() as index:
            self._nicknames, games = index.nicknames, index.appearances(index.where({"player": names}))
            self._games = [
                (side.date, each.timeline) for side, each in zip(games, index.courses(games), strict=True)
            ]
        self._files = {str(file): file for file in find_files(paths, [".rep"], lambda error: None)}
        if any(each.faction not in rulebook.catalog.factions for _, each in self._games):
            raise InputError(f"{library.path}: is Brood War, but the model is of {rulebook.catalog.name}")

    def whole(self) -> History:
        return History.of([each for _, each in self._games], self._rulebook)

    def is_his(self, timeline: Timeline) -> bool:
        return any(self._nicknames.means(name, timeline.player) for name in self._names)

    def before(self, timeline: Timeline) -> History | None:
        """His games that started before this one. None if this is another player, or has no date."""
        if not self.is_his(timeline):
            return None
        if (start := self._start(timeline.file)) is None:
            message = f"{timeline.file}: has no date, so none of his games is known to be earlier"
            warnings.warn(message, CounterplayWarning, stacklevel=2)
            return None
        earlier = [each for date, each in self._games if date and date < start]
        return History.of(earlier, self._rulebook)

    def _start(self, file: str) -> datetime | None:
        from counterplay.broodwar.replay.reader import read_header

        if file in self._files and self._files[file].suffix == ".rep":
            return read_header(self._files[file]).date
        return next((date for date, each in self._games if each.file == file), None)
