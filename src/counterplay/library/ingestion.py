"""An ingest: find the files that are new, have them read, and store them a part at a time."""

import os
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from counterplay.errors import InputError, UsageError
from counterplay.files import InputFile, OnError, StrPath, find_files
from counterplay.library.access import exclusively, report_losses
from counterplay.library.folder import SUFFIXES, Folder, Manifest, is_library
from counterplay.library.revision import rules_revision
from counterplay.library.stamps import stamp_of, stamps_seen
from counterplay.workers import spread, workers_for

PART_GAMES, MOST_HELD_BYTES = 2048, 320 << 20
"""So many games are held in memory and stored together, if they fit. A crash costs no more work than that."""
LARGEST_PART_GAMES = 8192
"""A query pays for each part, so a long ingest goes on filling one, up to this size."""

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

    def to_dict(self) -> dict[str, object]:
        counts = {name: getattr(self, name) for name in ("added", "replaced", "repeated", "unchanged")}
        return counts | {"errors": list(map(str, self.errors))}


def game_folders() -> list[Path]:
    """Where the game itself saves replays on this computer."""
    from platformdirs import user_documents_path

    homes = {
        "win32": [
            user_documents_path(),
            Path(os.environ.get("PROGRAMFILES(X86)", "C:/Program Files (x86)")),
        ],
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
    if not is_library(folder.path):
        _create(folder)
    with exclusively(folder, thorough=True) as manifest:
        seen = stamps_seen(folder, manifest)
        if manifest.losses:
            report_losses(folder, manifest)
            manifest.losses = []
            folder.save(manifest)
    new = {stamp: file for stamp, file in files.items() if stamp not in seen}
    done = _store(folder, new, jobs, cluster, fail, progress) if new else Counter()
    return Ingested(done["added"], done["replaced"], done["repeated"], len(files) - len(new), tuple(errors))


def _create(folder: Folder) -> None:
    """Start a library, but not where it would take somebody else's files for its own."""
    others = [file for table in SUFFIXES for file in folder.files(table)]
    others += map(folder.archive, folder.archives())
    if others and not is_library(folder.path):  # Another ingest may have made it by now.
        from counterplay.library.repair import has_games  # It brings Arrow and Numba.

        if not has_games(folder):
            raise UsageError(
                f"{folder}: is no library, and one would write over {others[0].relative_to(folder.path)}. "
                "Give --library a folder of its own"
            )
    with folder.locked():
        if not is_library(folder.path):
            folder.save(Manifest(under_repair=bool(others)))


def _stamped(paths: Iterable[StrPath], on_error: OnError) -> dict[str, InputFile]:
    files = {}
    for file in find_files(map(_absolute, paths), [".rep"], on_error):
        try:
            files[stamp_of(file)] = file
        except InputError as error:
            on_error(error)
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
    # These bring Arrow and Numba, which an ingest with nothing new does without.
    from counterplay.library.merging import merge
    from counterplay.library.parts import GAMES_FOR_A_WORKER
    from counterplay.library.reading import Candidate, batched, read_batch

    if jobs is None and cluster is None:
        jobs = workers_for(len(files) // GAMES_FOR_A_WORKER)
    outcomes: Counter[str] = Counter()
    waiting: list[Candidate] = []
    maps: dict[str, bytes] = {}
    done = 0
    calls = ((batch, rules_revision()) for batch in batched(files, with_content=cluster is not None))
    for batch in spread(read_batch, calls, jobs=jobs, cluster=cluster):
        for error in batch.errors:
            on_error(error)
        waiting += batch.candidates
        maps |= batch.maps
        done += len(batch.candidates) + len(batch.errors)
        held_bytes = sum(each.size for each in waiting) + sum(map(len, maps.values()))
        if waiting and (len(waiting) >= PART_GAMES or held_bytes >= MOST_HELD_BYTES or done == len(files)):
            full_part = min(outcomes.total() // 2, LARGEST_PART_GAMES - PART_GAMES // 2)
            with exclusively(folder, thorough=False) as manifest:
                outcomes.update(merge(folder, manifest, waiting, maps, full_part=full_part))
            waiting, maps = [], {}
        if progress:
            progress(done, len(files))
    return outcomes
