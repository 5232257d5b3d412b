"""A library's folder: its format version, its lock and its parts, as in `docs/library-format.md`."""

import json
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from hashlib import blake2b
from pathlib import Path

from counterplay.errors import InputError
from counterplay.files import named, write_atomically

FORMAT_VERSION = 1
MARKER = "counterplay-library.json"

_FORMAT = "counterplay library"
_PART = "[0-9]" * 6
_RULES = (
    *("broodwar/data/*.toml", "broodwar/*.py", "strategy/*.py"),
    *(f"library/{name}" for name in ("maps.toml", "names.py", "player_table.py", "result.py")),
)


@cache
def rules_digest() -> str:
    """Changes with any data or code that the `players` table is derived by, so nobody has to remember to."""
    digest = blake2b(digest_size=8)
    for pattern in _RULES:
        for file in sorted(Path(__file__).parents[1].glob(pattern)):
            digest.update(file.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()


def _current_marker() -> dict[str, object]:
    return {"format": _FORMAT, "version": FORMAT_VERSION, "rules": rules_digest()}


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._derived = path / "players"

    def replays(self, part: str) -> Path:
        """What the replays say. Nothing else in the folder is needed to rebuild all of it."""
        return self.path / "replays" / f"{part}.parquet"

    def players(self, part: str) -> Path:
        """What today's rules make of them."""
        return self._derived / f"{part}.parquet"

    def seen(self, part: str) -> Path:
        """The stamps of the files that hold these games, and so need not be read again."""
        return self.path / "seen" / f"{part}.txt"

    def parts(self) -> list[str]:
        return sorted(file.stem for file in self.path.glob(f"replays/{_PART}.parquet"))

    def stamps(self, part: str) -> list[str]:
        file = self.seen(part)
        with named(file):
            return file.read_text("ascii", "replace").split() if file.exists() else []

    def check(self) -> None:
        """Refuse a folder that is no library, or one of a newer format."""
        if not self._marker():
            raise InputError(f"{self.path}: holds no library: make one with `counterplay ingest`")

    @contextmanager
    def locked(self, *, create: bool = False) -> Iterator[None]:
        """Keep everybody else out. Inside, each part has a `players` table made by today's rules."""
        from filelock import FileLock

        if not create:
            self.check()
        with ExitStack() as stack:
            with named(self.path):
                try:
                    self.path.mkdir(parents=True, exist_ok=True)
                    stack.enter_context(FileLock(self.path / ".lock"))
                    self._tidy()
                except (OSError, InputError):  # A library that cannot be written can still be read.
                    if create:
                        raise
                    if self._marker() != _current_marker() or self._underived():
                        stack.enter_context(self._deriving_elsewhere())
            if underived := self._underived():
                from counterplay.library.player_table import derive_again

                derive_again(self, underived)
            yield

    def _underived(self) -> list[str]:
        return [part for part in self.parts() if not self.players(part).exists()]

    @contextmanager
    def _deriving_elsewhere(self) -> Iterator[None]:
        from tempfile import TemporaryDirectory

        with TemporaryDirectory() as elsewhere:
            usual, self._derived = self._derived, Path(elsewhere)
            try:
                yield
            finally:
                self._derived = usual

    def _marker(self) -> dict[str, object]:
        file = self.path / MARKER
        with named(file):
            if not file.exists():
                return {}
            try:
                about = dict(json.loads(file.read_bytes()))
                is_newer = about["format"] != _FORMAT or about["version"] > FORMAT_VERSION
            except (ValueError, TypeError, KeyError) as error:
                raise InputError("is damaged: delete it, and `counterplay ingest` writes it again") from error
            if is_newer:
                raise InputError(
                    f"is a library of format {about['version']}, and this counterplay reads up to "
                    f"format {FORMAT_VERSION}: upgrade counterplay"
                )
        return about

    def _tidy(self) -> None:
        """Remove what a killed writer left, what belongs to no part, and what other rules derived."""
        is_current, parts = self._marker() == _current_marker(), set(self.parts())
        for table, suffix, kept in (
            ("replays", "parquet", parts),
            ("players", "parquet", parts if is_current else set()),
            ("seen", "txt", parts),
        ):
            for file in self.path.glob(f"{table}/{_PART}.{suffix}"):
                if file.stem not in kept:
                    file.unlink()
            for draft in self.path.glob(f"{table}/.{_PART}.{suffix}.*.tmp"):
                draft.unlink()
        if not is_current:
            write_atomically(self.path / MARKER, json.dumps(_current_marker()) + "\n")
