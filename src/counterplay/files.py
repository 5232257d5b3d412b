"""Files, folders and zips in; atomic writes out."""

import glob
import math
import os
import time
import zipfile
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path

from counterplay.errors import InputError

StrPath = str | os.PathLike[str]
OnError = Callable[[InputError], None]

ZIP_LIMIT_BYTES = 4 << 30
"""The most that the wanted members of one zip may expand to."""

_CAREFUL_READ_BYTES = 64


def stop(error: InputError) -> None:
    """The `on_error` of callers who want the first bad file to raise."""
    raise error


@contextmanager
def named(file: object) -> Iterator[None]:
    """Make whatever goes wrong with a file an `InputError` that starts with its name."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{file}: {_cause(error)}") from error
    except InputError as error:
        raise InputError(f"{file}: {error}") from error


@dataclass(frozen=True, slots=True)
class InputFile:
    """A file on disk, or one member of a zip on disk."""

    path: Path
    member: str | None = None

    def __str__(self) -> str:
        return str(self.path) if self.member is None else f"{self.path}/{self.member}"

    @property
    def suffix(self) -> str:
        return Path(self.member or self.path).suffix.lower()

    @property
    def size(self) -> int:
        """In bytes, as the disk or the zip states it. 0 if it cannot be told: `read` then says why."""
        with suppress(OSError, InputError), _zip_faults(""):
            return (
                self.path.stat().st_size
                if self.member is None
                else _zip(self.path).getinfo(self.member).file_size
            )
        return 0

    def read(self, limit_bytes: int) -> bytes:
        """The file's bytes. A file past the limit is refused before it is read."""
        with named(self):
            if self.member is not None:
                return _read_member(self.path, self.member, limit_bytes)
            with self.path.open("rb") as file:
                size = os.fstat(file.fileno()).st_size
                _refuse_past(size, limit_bytes)
                content = file.read(size or limit_bytes + 1)  # A pipe has no size.
            _refuse_past(len(content), limit_bytes)
            return content


def find_files(
    paths: Iterable[StrPath], suffixes: Collection[str], on_error: OnError = stop
) -> Iterator[InputFile]:
    """Every file named in `paths`, and those with one of `suffixes` in its folders and zips, by name."""
    for path in (match for given in paths for match in expanded(given)):
        is_empty = True
        for found in _search(path, suffixes):
            is_empty = False
            if isinstance(found, InputError):
                on_error(found)
            else:
                yield found
        if is_empty:
            on_error(InputError(f"{path}: holds no {' or '.join(sorted(suffixes))} file"))


@contextmanager
def writing(path: StrPath) -> Iterator[None]:
    """Make the system's refusal to write a file an `InputError` that starts with its name."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: cannot be written ({_cause(error)})") from error


def draft_of(target: Path) -> Path:
    """Where a file is written before it takes its place."""
    return target.with_name(f".{target.name}.{os.getpid()}.tmp")


@contextmanager
def replacing(path: StrPath) -> Iterator[Path]:
    """Yield a path to write to. It takes the place of `path` in one step, and only if the block finishes."""
    with writing(path):
        if Path(path).is_char_device() or Path(path).is_fifo():  # Such as /dev/null, which must stay.
            yield Path(path)
            return
        target = Path(os.path.realpath(path))
        if target.is_dir():
            raise IsADirectoryError("it is a folder")
        draft = draft_of(target)
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield draft
            with draft.open("rb+") as written:
                os.fsync(written.fileno())
            _replace(draft, target)
        finally:
            draft.unlink(missing_ok=True)


def write_atomically(path: StrPath, content: str | bytes) -> None:
    """Write a whole file, text as UTF-8, so that a crash leaves either the old one or the new one.

    This is for files that counterplay names itself. One that a user names goes through `outputs`.
    """
    with replacing(path) as draft:
        # A file name from another code page is no valid text.
        draft.write_bytes(content.encode(errors="replace") if isinstance(content, str) else content)


def _replace(draft: Path, target: Path) -> None:
    """Windows refuses while a reader or a virus scanner has the target open, which is seldom for long."""
    for _ in range(20):
        with suppress(PermissionError):
            draft.replace(target)
            return
        time.sleep(0.1)
    draft.replace(target)


def _cause(error: OSError) -> str:
    return (error.strerror or str(error)).lower()


def expanded(given: StrPath) -> list[Path]:
    """The shells of Windows leave `~` and wildcards to the program. Brackets are clan tags, not patterns."""
    if os.path.lexists(given):
        return [Path(given)]
    pattern = os.path.expanduser(given).replace("[", "[[]")  # noqa: PTH111 (Path's raises for `~name`)
    return sorted(map(Path, glob.glob(pattern, recursive=True))) or [Path(given)]  # noqa: PTH207


def _search(path: Path, suffixes: Collection[str]) -> Iterator[InputFile | InputError]:
    files = [path]
    if os.path.isdir(path):  # noqa: PTH112 (Path's raises where a folder above is closed)
        closed: list[OSError] = []
        walk, wanted = os.walk(path, onerror=closed.append), {*suffixes, ".zip"}
        files = [Path(folder, name) for folder, _, names in walk for name in names if _wanted(name, wanted)]
        files = sorted(filter(os.path.isfile, files))
        yield from (InputError(f"{error.filename}: {_cause(error)}") for error in closed)
    for file in files:
        try:
            yield from _members(file, suffixes) if file.suffix.lower() == ".zip" else [InputFile(file)]
        except InputError as error:
            yield error


def _wanted(name: str, suffixes: Collection[str]) -> bool:
    # macOS leaves a "._name" file of attributes beside each file that it zips or copies.
    base = name.rpartition("/")[2]
    return base.lower().endswith(tuple(suffixes)) and not base.startswith("._")


@contextmanager
def _zip_faults(what: str) -> Iterator[None]:
    """`zipfile` lets through whatever its decompressors and its own parsing raise, and lists none of it."""
    try:
        yield
    except (OSError, InputError):
        raise
    except Exception as error:
        raise InputError(f"{what} ({error})") from error


def _members(path: Path, suffixes: Collection[str]) -> list[InputFile]:
    with named(path), _zip_faults("is not a readable zip"), zipfile.ZipFile(path) as archive:
        members = [info for info in archive.infolist() if _wanted(info.filename, suffixes)]
        _refuse_past(sum(info.file_size for info in members), ZIP_LIMIT_BYTES)
    return [InputFile(path, name) for name in sorted({info.filename for info in members})]


def _read_member(path: Path, name: str, limit_bytes: int) -> bytes:
    with _zip_faults("cannot be taken out of the zip"):
        archive = _zip(path)
        info = archive.getinfo(name)
        _refuse_past(info.file_size, limit_bytes)
        with archive.open(name) as member:
            if info.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                return member.read(limit_bytes)
            # Of the other methods, older Pythons expand all that one read takes in, whatever size is stated.
            member.MIN_READ_SIZE = _CAREFUL_READ_BYTES  # type: ignore[attr-defined]
            return b"".join(iter(partial(member.read, _CAREFUL_READ_BYTES), b""))


def _zip(path: Path) -> zipfile.ZipFile:
    return _open_zip(path, path.stat().st_mtime_ns, os.getpid())


@lru_cache(maxsize=1)
def _open_zip(path: Path, modified_ns: int, process: int) -> zipfile.ZipFile:
    """Keep the last zip open: opening it for each member would read its directory once per member.

    The last two arguments only tell a changed file, or a forked process, from the cached one.
    """
    return zipfile.ZipFile(path)


def _refuse_past(size_bytes: int, limit_bytes: int) -> None:
    if size_bytes > limit_bytes:
        size = math.ceil(size_bytes / 2**20)
        raise InputError(f"holds {size:,} MiB, past the limit of {limit_bytes >> 20:,} MiB")
