"""Bringing a library back in order: after an upgrade, a crash, a restored backup, a sync, or damage.

Each game is held twice, as a summary in `replays` and as its original in `archives`, and either can stand in
for the other. A repair deletes nothing, and can be killed at any point: the next command starts it again.
"""

import os
import re
import warnings
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import count, islice
from pathlib import Path

from counterplay.broodwar.replay.reader import parse_replay
from counterplay.errors import CounterplayWarning, InputError
from counterplay.files import InputFile, writing
from counterplay.library.archive import Location, joined, read_originals
from counterplay.library.folder import DERIVED, Folder, Manifest, Part, footer_checksum
from counterplay.library.merging import merge
from counterplay.library.parquet import DAMAGE, opened, read_table
from counterplay.library.parts import GAMES_FOR_A_WORKER, write_part
from counterplay.library.reading import Candidate, batched, candidates, read_batch
from counterplay.library.replay_table import StoredReplay, from_table, read_entries, with_locations
from counterplay.library.restoring import originals_of, restored
from counterplay.library.revision import rules_revision
from counterplay.library.stamps import stamp_of
from counterplay.workers import spread, workers_for

MERGED_GAMES = 4096
"""So many recovered games are stored at a time."""
LONG_WAIT_GAMES = 500

_NUMBERED = re.compile(r"\d{6}", re.ASCII)


def repair(folder: Folder, manifest: Manifest) -> None:
    """The caller holds the lock. Afterwards the manifest lists every file, and all labels are current."""
    is_sound = folder.is_sound(manifest, thorough=True)
    if not is_sound:
        _recover(folder, manifest)
    stale = {name: part for name, part in manifest.parts.items() if not folder.is_labelled(name, part)}
    if is_sound:
        _announce(folder, "is being labelled again by this version's rules", _games(stale))
    for name in stale:
        write_part(folder, manifest, name)


def has_games(folder: Folder) -> bool:
    """Whether a folder without a manifest is a library that has lost it."""
    tables = any(_salvaged(file)[0] for file in folder.files("replays"))
    return tables or any(read_originals(folder, name, [0]) for name in folder.archives())


def _recover(folder: Folder, manifest: Manifest) -> None:
    listed, known = dict(manifest.parts), _listed_by_players(folder)
    faults, strays = _check_parts(folder, manifest)
    archives = folder.archives()
    faults += [f"archives/{name}.zip is missing" for name in manifest.archives if name not in archives]
    # A table that is not as it was may not know of games in any archive.
    unchanged = {name: size for name, size in manifest.archives.items() if archives.get(name) == size}
    manifest.archives = unchanged if listed.items() <= manifest.parts.items() else {}
    manifest.under_repair = True
    folder.save(manifest)
    _announce(folder, "is being checked and brought up to date", max(_games(listed), _games(manifest.parts)))

    before = _games(manifest.parts)
    _forget_lost_originals(folder, manifest)
    for stray in strays:
        _store(folder, manifest, _stray_games(folder, stray))
    _store(folder, manifest, _unlisted_originals(folder, manifest))
    _read_files_again(folder, manifest, known)

    found = _games(manifest.parts) - before
    lost = max(_games(listed) - _games(manifest.parts), len(known.keys() - _rows(folder, manifest).keys()))
    cause = "; ".join(faults) or "an ingest was cut short, or an older table was put back"
    if lost or (faults and not listed and not known and not found):
        manifest.losses.append(
            f"{cause}. {f'{lost:,} of its games' if lost else 'Games in it'} could not be brought back: "
            "put the file back from a backup, or ingest their replays again"
        )
    elif faults or (found and listed and manifest.parts.keys() >= listed.keys()):
        _warn(folder, f"{cause}. It is mended, with {found:,} of its games brought back and none lost")
    derived = (file for table in DERIVED for file in folder.files(table))
    leftovers = [file for file in derived if _NUMBERED.match(file.stem) and file.stem not in manifest.parts]
    _set_aside(folder, [*strays, *leftovers])
    manifest.archives, manifest.under_repair = folder.archives(), False
    folder.save(manifest)


def _check_parts(folder: Folder, manifest: Manifest) -> tuple[list[str], list[Path]]:
    """Keep as parts the whole tables that share no game. Gives what is wrong, and the other tables."""
    files = {file.stem: file for file in folder.files("replays")}
    numbers = [int(file.stem) for file in [*files.values(), *folder.files("players")] if _is_part(file)]
    # Format 1 listed no parts, but left no gaps between them.
    expected = manifest.parts or [
        f"{n:06}" for n in range(manifest.last_part + 1, max(numbers, default=-1) + 1)
    ]
    faults = [f"replays/{name}.parquet is missing" for name in expected if name not in files]
    manifest.last_part = max([manifest.last_part, *numbers])
    manifest.parts = {
        name: part for name, part in manifest.parts.items() if folder.holds(name, part, thorough=True)
    }
    taken, strays = set(_rows(folder, manifest)), []
    for name, file in files.items():
        if name in manifest.parts:
            continue
        entries, is_whole = _salvaged(file)
        ids = {each.id for each in entries}
        if is_whole and ids and _is_part(file) and taken.isdisjoint(ids):
            manifest.parts[name] = Part(len(ids), zlib.crc32(file.read_bytes()), footer_checksum(file))
            taken |= ids
        else:
            fault = "is not one of its parts" if is_whole else "is damaged"
            faults.append(f"replays/{file.name} {fault}, and goes to set-aside/")
            strays.append(file)
    manifest.parts = dict(sorted(manifest.parts.items()))
    return faults, strays


def _salvaged(table: Path) -> tuple[list[StoredReplay], bool]:
    """The rows that can be read, and whether that is all of them."""
    entries = []
    with suppress(*DAMAGE):
        file = opened(table)
        for group in range(file.num_row_groups):
            with suppress(*DAMAGE):
                entries += from_table(file.read_row_group(group, use_threads=False))
        return entries, len(entries) == file.metadata.num_rows
    return entries, False


def _listed_by_players(folder: Folder) -> dict[str, str]:
    """Each game's file, by id. Of a game that format 1 stored, this may be the last trace."""
    files: dict[str, str] = {}
    for table in filter(_is_part, folder.files("players")):
        with suppress(InputError, *DAMAGE):
            columns = read_table(table, ["id", "file"]).to_pydict()
            files.update(zip(columns["id"], columns["file"], strict=True))
    return files


def _rows(folder: Folder, manifest: Manifest) -> dict[str, tuple[str, str, Location | None]]:
    """Each game's part, file and original, by id."""
    rows = {}
    for part in manifest.parts:
        table = with_locations(read_table(folder.file("replays", part), ["id", "file", "archive", "member"]))
        for row in table.to_pylist():
            rows[row["id"]] = part, row["file"], row["archive"] and Location(row["archive"], row["member"])
    return rows


def _forget_lost_originals(folder: Folder, manifest: Manifest) -> None:
    """A game whose original cannot be read goes back to its summary, so that another copy can complete it."""
    rows = _rows(folder, manifest)
    doubted = {at.archive for _, _, at in rows.values() if at} - manifest.archives.keys()
    readable = {at for name in doubted for at in read_originals(folder, name)}
    lost = {
        game: part
        for game, (part, _, at) in rows.items()
        if at and at.archive in doubted and at not in readable
    }
    for part in sorted(set(lost.values())):
        groups = read_entries(folder.file("replays", part))
        entries = [each._replace(original=None) for group in groups for each in group if each.id in lost]
        again = candidates([each.summary for each in entries], [None] * len(entries))
        manifest.parts[part].derived.pop("seen", None)
        write_part(folder, manifest, part, [(e, c.labelled) for e, c in zip(entries, again, strict=True)])
    if lost:
        _warn(
            folder,
            f"the originals of {len(lost):,} of its games are missing or damaged. Those whose files are gone "
            "keep their first orders, and need their replays ingested again to be played back",
        )


def _stray_games(folder: Folder, table: Path) -> Iterator[Candidate]:
    entries, _ = _salvaged(table)
    for start in range(0, len(entries), GAMES_FOR_A_WORKER):
        some = entries[start : start + GAMES_FOR_A_WORKER]
        originals = originals_of(folder, some)
        locations = [each.original if each.original in originals else None for each in some]
        replays = (
            restored(folder, each, at and originals[at]) for each, at in zip(some, locations, strict=True)
        )
        yield from candidates(replays, locations)


def _unlisted_originals(folder: Folder, manifest: Manifest) -> Iterator[Candidate]:
    listed = {at for _, _, at in _rows(folder, manifest).values()}
    for name in sorted(folder.archives().keys() - manifest.archives.keys()):
        replays = {}
        for location, original in read_originals(folder, name).items():
            if location not in listed:
                with suppress(InputError):
                    replays[location] = parse_replay(original.file, joined(folder, original))
        yield from candidates(list(replays.values()), replays)


def _store(folder: Folder, manifest: Manifest, found: Iterable[Candidate]) -> None:
    waiting = iter(found)
    while some := list(islice(waiting, MERGED_GAMES)):
        merge(folder, manifest, some, {})


def _read_files_again(folder: Folder, manifest: Manifest, known: Mapping[str, str]) -> None:
    """Complete the games that have no original, and bring back the lost, from files that still hold them."""
    rows = _rows(folder, manifest)
    lost = {game: file for game, file in known.items() if game not in rows}
    wanted: dict[str | None, list[str]] = {None: list(lost.values())}
    for part, file, original in rows.values():
        wanted.setdefault(part, []).extend([] if original else [file])
    for names in wanted.values():
        files = dict(filter(None, map(_stamped, names)))
        calls = ((batch, rules_revision()) for batch in batched(files, with_content=False))
        batches = list(spread(read_batch, calls, jobs=workers_for(len(files) // GAMES_FOR_A_WORKER)))
        if found := [each for batch in batches for each in batch.candidates]:
            maps = {name: scenario for batch in batches for name, scenario in batch.maps.items()}
            merge(folder, manifest, found, maps, only=set(lost))


def _stamped(name: str) -> tuple[str, InputFile] | None:
    """The file that the library knows by this name, which may lead into a zip; None if it is gone."""
    whole = Path(name)
    for path in filter(os.path.isfile, (whole, *whole.parents)):
        file = InputFile(path, None if path == whole else name[len(str(path)) + 1 :])
        with suppress(InputError):
            return stamp_of(file), file
    return None


def _set_aside(folder: Folder, files: Iterable[Path]) -> None:
    for file in files:
        home = folder.path / "set-aside" / file.parent.name
        names = (home / (f"{file.stem}.{n}{file.suffix}" if n else file.name) for n in count())
        with writing(home):
            home.mkdir(parents=True, exist_ok=True)
            file.rename(next(name for name in names if not name.exists()))


def _is_part(file: Path) -> bool:
    return _NUMBERED.fullmatch(file.stem) is not None


def _games(parts: Mapping[str, Part]) -> int:
    return sum(part.games for part in parts.values())


def _announce(folder: Folder, what: str, games: int) -> None:
    if games >= LONG_WAIT_GAMES:
        again = ". It cannot be written, so every command does this: copy it elsewhere" * bool(
            folder.original
        )
        _warn(folder, f"{what}, which takes about 5 s for each 1,000 of its {games:,} games{again}")


def _warn(folder: Folder, message: str) -> None:
    warnings.warn(f"{folder}: {message}", CounterplayWarning, stacklevel=3)
