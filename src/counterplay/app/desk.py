"""All that a running app holds between requests."""

import shutil
from collections.abc import Callable, Hashable
from functools import lru_cache
from typing import Any, TypeVar, cast

from counterplay.broodwar.game import Game
from counterplay.companion.broadcast import Broadcast
from counterplay.companion.following import Follower
from counterplay.companion.open_library import OpenLibrary
from counterplay.files import StrPath, writing
from counterplay.library import is_library
from counterplay.library.conditions import Clause
from counterplay.library.folder import Folder
from counterplay.library.roster import Roster

T = TypeVar("T")

MOST_REMEMBERED = 32
MOST_SUGGESTED = 400


class Desk:
    """The library, its follower, the caster's clock, and the answers that were slow to work out."""

    def __init__(self, library: StrPath | None = None) -> None:
        self.own = OpenLibrary(library)
        Folder(self.own.path).manifest()  # It refuses a library of a later release.
        self.made_up = OpenLibrary(self.own.path / "made-up")
        self.follower = Follower(self.own)
        self.broadcast = Broadcast()
        self.expected: list[str] = []
        """The addresses that he will probably open next. They are prepared while he reads."""
        self.quit: Callable[[], None] = self.close
        self._slots: Callable[[Hashable], list[Any]] = lru_cache(MOST_REMEMBERED)(lambda _: [])

    @property
    def library(self) -> OpenLibrary:
        """His own, unless that is empty and he has asked for made-up games."""
        return self.made_up if is_library(self.made_up.path) and not self.own.size else self.own

    @property
    def me(self) -> list[str]:
        return Roster.read(self.library.path).me

    def remembered(self, key: Hashable, work: Callable[[], T]) -> T:
        """What `work` gives, which is not worked out again while the library stays as it is."""
        if not (slot := self._slots((key, self.library.path, self.library.state))):
            slot.append(work())
        return cast("T", slot[0])

    def game(self, game_id: str) -> Game:
        return self.remembered(("game", game_id), lambda: self.library.game(game_id))

    def commonest(self, column: str) -> list[str]:
        """Of the library's names or maps, for a field to suggest."""

        def values() -> list[str]:
            with self.library.index() as index:
                return [value for (value,) in index.counts([column], Clause("true"))][:MOST_SUGGESTED]

        return self.remembered(column, values) if self.library.size else []

    def drop_made_up(self) -> None:
        self.made_up.close()
        if is_library(self.made_up.path):
            # They go in one step, so that no crash leaves half of them.
            leaving = self.own.path / ".made-up.tmp"
            with writing(self.made_up.path):
                shutil.rmtree(leaving, ignore_errors=True)
                shutil.rmtree(self.made_up.path.rename(leaving))

    def close(self) -> None:
        self.follower.stop()
        self.own.close()
        self.made_up.close()
