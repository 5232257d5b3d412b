"""Following replay folders: what is in them goes into the library, and so does each game as it ends."""

import logging
import os
import threading
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

import watchfiles

from counterplay.companion.open_library import OpenLibrary
from counterplay.companion.owner import keep_guess
from counterplay.errors import CounterplayError, InputError, UsageError
from counterplay.files import StrPath, find_files
from counterplay.library import Library
from counterplay.library.ingestion import game_folders
from counterplay.library.saved import Saved
from counterplay.library.stamps import stamp_of

_TICK_MS = 400
_TICKS_A_SWEEP = 150
"""A network drive reports no changes, and nor does a system that is out of watches. So it looks by itself."""
_RETRY_SECONDS = 3


class _Chosen(Saved):
    FILE = "folders.json"
    folders: list[str] | None = None
    """None until he has chosen, and then it is the game's own."""


def followed_folders(library: Library) -> list[Path]:
    if (chosen := _Chosen.read(library.path).folders) is not None:
        return [*map(Path, chosen)]
    with suppress(UsageError):
        return game_folders()
    return []


def follow(library: Library, folders: Iterable[StrPath]) -> None:
    """Add folders to those that are followed. An app that runs takes them up, in whichever process."""
    new = [*map(_checked, folders)]
    with _Chosen.changing(library.path) as chosen:
        chosen.folders = [*dict.fromkeys(map(str, [*followed_folders(library), *new]))]


def unfollow(library: Library, folder: StrPath) -> None:
    """Its games stay in the library."""
    with _Chosen.changing(library.path) as chosen:
        chosen.folders = [str(each) for each in followed_folders(library) if each != Path(folder)]


def _checked(folder: StrPath) -> Path:
    typed = os.fspath(folder).strip().strip('"')  # Explorer's "Copy as path" adds the quotes.
    path = os.path.expandvars(os.path.expanduser(typed))  # noqa: PTH111 (Path's raises for `~name`)
    if not os.path.isdir(path):  # noqa: PTH112 (Path's raises where a folder above is closed)
        raise UsageError(f"{typed or 'that'}: is not a folder. Give the one that holds your replays")
    found = Path(path).resolve()
    if str(found).encode(errors="replace").decode() != str(found):
        raise UsageError(f"{found}: has a name in another code page, and cannot be followed. Rename it")
    return found


def _contents(folders: Iterable[Path]) -> int:
    """A number that changes when a replay in these folders does."""
    stamps = []
    for file in find_files(folders, [".rep"], on_error=lambda _: None):
        with suppress(InputError):
            stamps.append(stamp_of(file))
    return hash(tuple(stamps))


class Follower(threading.Thread):
    """Keeps a library up with its folders, until `stop`. Other threads may read its attributes."""

    def __init__(self, library: OpenLibrary) -> None:
        super().__init__(name="follower", daemon=True)
        self._library, self._stopping, self._guessed_at = library, threading.Event(), ""
        self.progress: tuple[int, int] | None = None
        """While it reads replays: how many it has read, and of how many."""
        self.has_looked = False
        """Whether it has been through the folders once."""
        self.refused: tuple[str, ...] = ()
        """Why some files could not be used. One is tried again when it changes."""
        self.missing: tuple[Path, ...] = ()
        """The folders that are not there just now. It takes one up again when it is back."""
        self.trouble = ""
        """Why it cannot follow at all just now, such as a full disk. It keeps trying."""

    def stop(self) -> None:
        """A long ingest is not waited for: the library survives its being cut short."""
        self._stopping.set()
        if self.is_alive():
            self.join(_RETRY_SECONDS)

    def run(self) -> None:
        while not self._stopping.is_set():
            try:
                self._follow(self._present())
            except Exception as error:
                # The watch raises a RuntimeError at a name that is no valid text. Starting over reads it.
                is_expected = isinstance(error, CounterplayError | OSError | RuntimeError)
                if not is_expected and str(error) != self.trouble:
                    logging.getLogger("counterplay").exception("counterplay: following the folders failed")
                self.trouble, self.has_looked = str(error), True
                self._stopping.wait(_RETRY_SECONDS)

    def _present(self) -> dict[Path, int]:
        """The folders that are there, each with what tells it from another that has taken its name."""
        present, folders = {}, followed_folders(self._library)
        for folder in folders:
            with suppress(OSError):
                present[folder] = folder.stat().st_ino
        self.missing = tuple(each for each in folders if each not in present)
        return present

    def _follow(self, folders: dict[Path, int]) -> None:
        """Until one of the folders goes, or another comes."""
        ticks = watchfiles.watch(
            *folders,
            watch_filter=None,
            stop_event=self._stopping,
            rust_timeout=_TICK_MS,
            yield_on_timeout=True,
            ignore_permission_denied=True,
        )
        swept = 0
        # The watch begins with its first tick. Only then are the folders read, so that no game slips between.
        for count, changes in enumerate(ticks):
            if self._present() != folders:
                return
            if count == 0:
                self.refused, self.has_looked, swept = (), False, _contents(folders)
                self._take([*folders])
            elif count % _TICKS_A_SWEEP == 0 and swept != (swept := _contents(folders)):
                self._take([*folders])
            elif paths := {Path(path) for _, path in changes if self._may_hold_games(Path(path))}:
                self._take(sorted(paths))
            elif self._library.is_stale:
                self._take([])
            if self._guessed_at != (state := self._library.state) and self._library.size:
                keep_guess(self._library)
                self._guessed_at = state
            self.trouble, self.has_looked = "", True

    def _may_hold_games(self, path: Path) -> bool:
        is_ours = path.is_relative_to(self._library.path.resolve())
        return not is_ours and (path.suffix.lower() in (".rep", ".zip") or os.path.isdir(path))  # noqa: PTH112

    def _take(self, paths: Sequence[Path]) -> None:
        errors: list[InputError] = []
        try:
            if present := [*filter(os.path.exists, paths)]:
                self._library.ingest(present, on_error=errors.append, progress=self._advance)
            elif self._library.is_stale:
                self._library.ingest([])
        finally:
            self.progress = None
        again = tuple(f"{path}{mark}" for path in paths for mark in (":", "/", os.sep))
        new = [text for text in map(str, errors) if not text.endswith("holds no .rep file")]
        self.refused = (*(text for text in self.refused if not text.startswith(again)), *new)

    def _advance(self, done: int, total: int) -> None:
        self.progress = done, total
