"""A library that is asked question after question, while games keep arriving."""

import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from counterplay.files import StrPath
from counterplay.library import Library, is_library
from counterplay.library.folder import MANIFEST
from counterplay.library.index import Index
from counterplay.library.revision import rules_revision
from counterplay.library.roster import Roster


class OpenLibrary(Library):
    """It keeps its index between questions, until any program changes the library. Threads take turns."""

    def __init__(self, path: StrPath | None = None) -> None:
        super().__init__(path)
        self._turn, self._opened = threading.RLock(), ExitStack()
        self._kept: tuple[str, Index] | None = None

    @property
    def state(self) -> str:
        """It changes whenever an answer may."""
        marks = []
        for name in MANIFEST, Roster.FILE:
            with suppress(OSError):
                status = os.stat(self.path / name)  # noqa: PTH116
                marks.append(f"{status.st_mtime_ns:x}-{status.st_size:x}")
        return "-".join(marks)

    @property
    def size(self) -> int:
        """How many games it has."""
        return sum(part.games for part in self._folder.manifest().parts.values())

    @property
    def is_stale(self) -> bool:
        """Whether the next question would wait for a repair, or for the labels of a new release."""
        if not is_library(self.path):
            return False
        manifest = self._folder.manifest()
        return manifest.under_repair or any(
            part.rules != rules_revision() for part in manifest.parts.values()
        )

    @contextmanager
    def index(self) -> Iterator[Index]:
        with self._turn:
            if self._kept is None or self._kept[0] != self.state:
                self.close()
                self._kept = self.state, self._opened.enter_context(super().index())
            yield self._kept[1]

    def close(self) -> None:
        with self._turn:
            self._kept = None
            self._opened.close()
