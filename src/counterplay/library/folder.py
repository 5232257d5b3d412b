"""A library's folder: its files, and the manifest that vouches for them, as in `docs/formats.md`."""

import os
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

import msgspec

from counterplay.errors import InputError
from counterplay.files import StrPath, named, write_atomically, writing
from counterplay.library.revision import rules_revision

FORMAT_VERSION = 2
MANIFEST = "counterplay-library.json"

Derived = Literal["players", "timelines", "seen"]
DERIVED: tuple[Derived, ...] = get_args(Derived)
SUFFIXES = {"replays": ".parquet", "players": ".parquet", "timelines": ".bin", "seen": ".txt"}
"""The folders that hold a file for each part."""

_FORMAT = "counterplay library"
_FOOTER_BYTES = 1 << 16


class Part(msgspec.Struct):
    """What the manifest says of one numbered part."""

    games: int
    checksum: int
    """Of its `replays` table."""
    footer: int
    """A checksum of that table's size and end, which tells one table from another without reading it."""
    rules: str = ""
    """The revision that labelled it."""
    derived: dict[Derived, int] = {}
    """The checksum of each file that was made from the table."""


class Manifest(msgspec.Struct):
    format: str = _FORMAT
    version: int = FORMAT_VERSION
    parts: dict[str, Part] = {}
    archives: dict[str, int] = {}
    """The size of each."""
    last_part: int = -1
    """The highest number ever given. That of a part which went missing is not used again."""
    under_repair: bool = False
    losses: list[str] = []
    """What a repair could not bring back. Every command repeats it, until an ingest has run."""


class _Version(msgspec.Struct):
    """All that the manifests of every format share."""

    format: str
    version: int


def is_library(path: StrPath) -> bool:
    """Whether `ingest` has made a library in this folder."""
    return os.path.isfile(Path(path, MANIFEST))  # noqa: PTH113 (Path's raises for a folder that is closed)


def footer_checksum(table: Path) -> int:
    with table.open("rb") as file:
        size = file.seek(0, os.SEEK_END)
        file.seek(max(size - _FOOTER_BYTES, 0))
        return zlib.crc32(file.read(), size % 2**32)


@dataclass(frozen=True, slots=True)
class Folder:
    path: Path
    original: Path | None = None
    """The library that this is a private copy of, if it is. The copy leaves the archives and maps there."""

    def __str__(self) -> str:
        return str(self.original or self.path)

    def file(self, table: str, part: str) -> Path:
        return self.path / table / f"{part}{SUFFIXES[table]}"

    def files(self, table: str) -> list[Path]:
        """Every file of this kind, whether the manifest lists it or not."""
        return sorted((self.path / table).glob(f"[!.]*{SUFFIXES[table]}"))

    def archive(self, name: str) -> Path:
        return self._own_or_original(f"archives/{name}.zip")

    def archives(self) -> dict[str, int]:
        """The size of each archive that is there."""
        homes = filter(None, (self.original, self.path))
        return {file.stem: file.stat().st_size for home in homes for file in home.glob("archives/[!.]*.zip")}

    def map(self, digest: str) -> Path:
        return self._own_or_original(f"maps/{digest}")

    def manifest(self) -> Manifest:
        """An older, damaged or missing one vouches for nothing, so a repair follows. A newer is refused."""
        file = self.path / MANIFEST
        with named(file), suppress(FileNotFoundError, msgspec.DecodeError, UnicodeDecodeError):
            content = file.read_bytes()
            about = msgspec.json.decode(content, type=_Version)
            if about.version > FORMAT_VERSION:
                raise InputError(
                    f"is a library of format {about.version}, and this counterplay reads up to "
                    f"format {FORMAT_VERSION}: upgrade counterplay"
                )
            if (about.format, about.version) == (_FORMAT, FORMAT_VERSION):
                return msgspec.json.decode(content, type=Manifest)
        return Manifest(under_repair=True)

    def save(self, manifest: Manifest) -> None:
        write_atomically(self.path / MANIFEST, msgspec.json.format(msgspec.json.encode(manifest)) + b"\n")

    def derived(self, table: Derived, name: str, part: Part) -> bytes | None:
        """A derived file's content. None if it is missing, or is not the one that the manifest describes."""
        with suppress(OSError):
            content = self.file(table, name).read_bytes()
            if zlib.crc32(content) == part.derived.get(table):
                return content
        return None

    def holds(self, name: str, part: Part, *, thorough: bool) -> bool:
        """Whether a `replays` table is the one that the manifest describes."""
        with suppress(OSError):
            table = self.file("replays", name)
            if thorough:
                return zlib.crc32(table.read_bytes()) == part.checksum
            return footer_checksum(table) == part.footer
        return False

    def is_labelled(self, name: str, part: Part) -> bool:
        return part.rules == rules_revision() and all(
            self.derived(table, name, part) is not None for table in ("players", "timelines")
        )

    def is_sound(self, manifest: Manifest, *, thorough: bool) -> bool:
        """Whether the games are all there, and no others. Only a thorough check reads the tables through."""
        archives = self.archives()
        return (
            not manifest.under_repair
            and {file.stem for file in self.files("replays")} == manifest.parts.keys()
            # While an ingest stores a part, its archives are there before the manifest lists them.
            and (manifest.archives == archives if thorough else manifest.archives.items() <= archives.items())
            and all(self.holds(name, part, thorough=thorough) for name, part in manifest.parts.items())
        )

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other writers out. Readers take no lock."""
        from filelock import FileLock  # It brings asyncio: a tenth of a search's time.

        with ExitStack() as stack:
            with writing(self.path):
                self.path.mkdir(parents=True, exist_ok=True)
                stack.enter_context(FileLock(self.path / ".lock"))
                for home in "", *SUFFIXES, "archives", "maps":
                    for draft in (self.path / home).glob(".*.tmp" if home else ".*.json.*.tmp"):
                        draft.unlink()  # A killed writer's.
            yield

    def _own_or_original(self, name: str) -> Path:
        theirs = self.original and self.original / name
        return theirs if theirs and theirs.exists() and not (self.path / name).exists() else self.path / name
