"""An ingest: find the files that are new, have them read, and store them a part at a time."""

import os
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from hashlib import blake2b
from pathlib import Path

from counterplay.errors import InputError, UsageError
from counterplay.files import InputFile, OnError, StrPath, find_files, named
from counterplay.library.folder import Folder, rules_digest
from counterplay.workers import spread, workers_for

PART_GAMES, LARGEST_PART_GAMES = 2048, 8192
FILES_FOR_A_WORKER = 256
"""Starting a process takes as long as reading this many replays."""

Progress = Callable[[int, int], None]


@dataclass(frozen=True, slots=True)
class Ingested:
    """What became of the files."""

    added: int
    replaced: int
    """Took the place of a shorter replay of the same game, or of a file that has moved."""
    repeated: int
    """Held a game that was already stored."""
    unchanged: int
    """Were read by an earlier ingest."""
    errors: tuple[InputError, ...]


def part_games(stored: int) -> int:
    """How many games to store next. A crash costs a part's work, and a query pays for each part."""
    return min(max(PART_GAMES, stored // 2), LARGEST_PART_GAMES)


def game_folders() -> list[Path]:
    """Where the game itself saves replays on this computer."""
    from platformdirs import user_documents_path

    homes = {
        "win32": [user_documents_path(), Path(os.environ.get("PROGRAMFILES(X86)", "C:/Program Files (x86)"))],
        "darwin": [Path.home() / "Library" / "Application Support" / "Blizzard"],
    }
    usual = [home / "StarCraft" / "Maps" / "Replays" for home in homes.get(sys.platform, [])]
    if found := [folder for folder in usual if folder.is_dir()]:
        return found
    where = f"there is no {usual[0]}" if usual else "the game has no folder of its own on this system"
    raise UsageError(f"give the replays, folders or zips to ingest: {where}")


def ingest(
    folder: Folder,
    paths: Iterable[StrPath],
    jobs: int | None,
    cluster: str | None,
    on_error: OnError | None,
    progress: Progress | None,
) -> Ingested:
    errors: list[InputError] = []

    def fail(error: InputError) -> None:
        errors.append(error)
        if on_error:
            on_error(error)

    files = _stamped(paths, fail)
    with folder.locked(create=True):
        seen = {stamp for part in folder.parts() for stamp in folder.stamps(part)}
    new = {stamp: file for stamp, file in files.items() if stamp not in seen}
    fates = _store(folder, new, jobs, cluster, fail, progress) if new else Counter()
    return Ingested(
        fates["added"], fates["replaced"], fates["repeated"], len(files) - len(new), tuple(errors)
    )


def _stamped(paths: Iterable[StrPath], on_error: OnError) -> dict[str, InputFile]:
    """The replays, each by a stamp that changes when its file does."""
    files = {}
    for file in find_files(map(_absolute, paths), [".rep"], on_error):
        try:
            with named(file):
                status = file.path.stat()
        except InputError as error:
            on_error(error)
            continue
        mark = ascii((str(file), status.st_size, status.st_mtime_ns))
        files[blake2b(mark.encode(), digest_size=10).hexdigest()] = file
    return files


def _absolute(path: StrPath) -> str:
    return os.path.realpath(os.path.expanduser(path))  # noqa: PTH111 (Path's raises for `~name`)


def _store(
    folder: Folder,
    files: Mapping[str, InputFile],
    jobs: int | None,
    cluster: str | None,
    on_error: OnError,
    progress: Progress | None,
) -> Counter[str]:
    # Late, so that an ingest with nothing new does not load NumPy.
    from counterplay.library.reading import Arrival, parcels, read_parcel

    if jobs is None and cluster is None:
        jobs = workers_for(len(files) // FILES_FOR_A_WORKER)
    fates: Counter[str] = Counter()
    waiting: list[Arrival] = []
    done = 0
    calls = ((parcel, rules_digest()) for parcel in parcels(files, enclose=cluster is not None))
    for arrivals, errors in spread(read_parcel, calls, jobs=jobs, cluster=cluster):
        for error in errors:
            on_error(error)
        waiting += arrivals
        done += len(arrivals) + len(errors)
        if waiting and (len(waiting) >= part_games(fates.total()) or done == len(files)):
            from counterplay.library.merging import merge  # Arrow loads while the workers are busy.

            fates.update(merge(folder, waiting))
            waiting = []
        if progress:
            progress(done, len(files))
    return fates
