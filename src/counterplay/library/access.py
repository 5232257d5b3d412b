"""How commands get at a library. Writers take turns. Readers wait for nobody, as long as all is in order."""

import os
import shutil
import warnings
import zlib
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import NamedTuple, TypeVar

from counterplay.errors import CounterplayWarning, InputError
from counterplay.files import named
from counterplay.library.folder import MANIFEST, SUFFIXES, Folder, Manifest, is_library
from counterplay.library.revision import rules_revision

T = TypeVar("T")


class Span(NamedTuple):
    """Where a game's timelines lie in their part's file."""

    part: str
    start: int
    size: int
    checksum: int


@contextmanager
def exclusively(folder: Folder, *, thorough: bool, doubted: Collection[str] = ()) -> Iterator[Manifest]:
    """Hold the lock on a library that is in order, after a repair if it takes one."""
    with folder.locked():
        manifest = folder.manifest()
        manifest.archives = {name: size for name, size in manifest.archives.items() if name not in doubted}
        is_labelled = (folder.is_labelled(name, part) for name, part in manifest.parts.items())
        if not folder.is_sound(manifest, thorough=thorough) or (thorough and not all(is_labelled)):
            from counterplay.library.repair import repair  # It brings Arrow and Numba.

            repair(folder, manifest)
        yield manifest


class Snapshot:
    """A reader's view. Whatever it gives has been held against the manifest."""

    def __init__(self, folder: Folder, scratch: Path) -> None:
        self.folder, self._scratch = folder, scratch
        self.manifest = folder.manifest()

    def players(self) -> list[Path]:
        """Private copies of the `players` tables, which no ingest can change under a query."""

        def copied() -> list[Path] | None:
            is_current = all(part.rules == rules_revision() for part in self.manifest.parts.values())
            if not (is_current and self.folder.is_sound(self.manifest, thorough=False)):
                return None
            copies, home = [], Path(mkdtemp(dir=self._scratch))
            for name, part in self.manifest.parts.items():
                copy = _private(self.folder.file("players", name), home)
                if not copy or zlib.crc32(copy.read_bytes()) != part.derived.get("players"):
                    return None
                copies.append(copy)
            return copies

        return self._in_order(copied)

    def timelines(self, spans: Sequence[Span]) -> list[bytes] | None:
        """Each game's, still packed; None if any is damaged. Only these bytes are read and checked."""
        found = {}
        for part in {span.part for span in spans}:
            with suppress(OSError), self.folder.file("timelines", part).open("rb", buffering=0) as file:
                for span in (each for each in spans if each.part == part):
                    file.seek(span.start)
                    if zlib.crc32(content := file.read(span.size)) == span.checksum:
                        found[span] = content
        return [found[span] for span in spans] if found.keys() >= set(spans) else None

    def replays(self) -> list[Path]:
        """The `replays` tables. An ingest may add games to one, but takes none away."""

        def tables() -> list[Path] | None:
            parts = self.manifest.parts
            is_sound = self.folder.is_sound(self.manifest, thorough=False) and all(
                self.folder.holds(name, part, thorough=True) for name, part in parts.items()
            )
            return [self.folder.file("replays", name) for name in parts] if is_sound else None

        return self._in_order(tables)

    def mend(self, archives: Collection[str] = ()) -> None:
        """Have a damaged file repaired. Archives are too large to be searched, so they must be named."""
        with self._repaired(archives):
            pass

    def _in_order(self, read: Callable[[], T | None]) -> T:
        """`read` gives None if a file is not as listed: a writer is just replacing it, or it needs repair."""
        if (found := read()) is not None:
            return found
        with self._repaired():
            if (found := read()) is None:
                raise InputError(
                    f"{self.folder}: was changed by another program while it was read: try again"
                )
            return found

    @contextmanager
    def _repaired(self, doubted: Collection[str] = ()) -> Iterator[None]:
        with ExitStack() as stack:
            try:
                self.manifest = stack.enter_context(exclusively(self.folder, thorough=True, doubted=doubted))
            except InputError:  # A library that cannot be written can still be read.
                if self.folder.original:
                    raise
                self.folder = self._private_copy()
                self.manifest = stack.enter_context(exclusively(self.folder, thorough=True, doubted=doubted))
            yield

    def _private_copy(self) -> Folder:
        copy, source = self._scratch / "library", self.folder.path
        with named(self.folder):
            copy.mkdir()
            shutil.copyfile(source / MANIFEST, copy / MANIFEST)
            for table in SUFFIXES:
                (copy / table).mkdir()
                for file in self.folder.files(table):
                    shutil.copyfile(file, copy / table / file.name)
        return Folder(copy, original=source)


def _private(file: Path, home: Path) -> Path | None:
    """A copy; None if the file is missing. Writers only ever replace a file, so a link will do."""
    for duplicate in os.link, shutil.copyfile:
        with suppress(OSError):
            duplicate(file, home / file.name)
            return home / file.name
    return None


@contextmanager
def snapshot(folder: Folder) -> Iterator[Snapshot]:
    if not is_library(folder.path):
        raise InputError(f"{folder}: holds no library: make one with `counterplay ingest`")
    with TemporaryDirectory(prefix="counterplay-") as scratch:
        view = Snapshot(folder, Path(scratch))
        try:
            yield view
        finally:
            report_losses(folder, view.manifest)


def report_losses(folder: Folder, manifest: Manifest) -> None:
    for loss in manifest.losses:
        warnings.warn(f"{folder}: {loss}", CounterplayWarning, stacklevel=2)
