"""New replays into the stored parts. After every single write, each game is in exactly one part."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import count
from typing import Literal, NamedTuple

from counterplay.broodwar.replay.reader import Replay
from counterplay.library.archive import Location, Original, store_maps, store_originals
from counterplay.library.folder import Folder, Manifest
from counterplay.library.identity import is_same_game, lobby_id, lobby_key, supersedes
from counterplay.library.parquet import read_table
from counterplay.library.parts import write_part
from counterplay.library.reading import Candidate
from counterplay.library.replay_table import StoredReplay, entries_at

SMALL_PART_GAMES = 512
"""A last part with fewer games takes the new ones, so that daily ingests do not leave a file each."""

Outcome = Literal["added", "replaced", "repeated"]


class _Stored(NamedTuple):
    id: str
    part: str
    summary: Replay
    is_whole: bool


def merge(
    folder: Folder,
    manifest: Manifest,
    candidates: Sequence[Candidate],
    maps: Mapping[str, bytes],
    *,
    only: set[str] | None = None,
    full_part: int = 0,
) -> Counter[Outcome]:
    """Store the games that are new, or fuller than their stored replay. The caller holds the lock.

    With `only`, a new game is left out unless its id is among those. New games go into the last part,
    unless that has `full_part` games and is not small.
    """
    ids, lobbies = _survey(folder, manifest, {each.summary.header.seed for each in candidates})
    open_part = _open_part(manifest, max(full_part, SMALL_PART_GAMES))
    outcomes: Counter[Outcome] = Counter()
    changes: dict[str, tuple[str, Candidate]] = {}
    stamps: defaultdict[str, list[str]] = defaultdict(list)
    for candidate in candidates:
        new, is_whole = candidate.summary, candidate.original is not None
        rivals = lobbies[lobby_key(new.header)]
        if old := next((each for each in rivals.values() if is_same_game(each.summary, new)), None):
            game, part = old.id, old.part
            is_kept = supersedes(new, old.summary, new_is_whole=is_whole, old_is_whole=old.is_whole)
        else:
            game, part, is_kept = _free_id(lobby_id(new.header), ids), open_part, True
            if only is not None and game not in only:
                continue
        if is_kept:
            ids.add(game)
            rivals[game], changes[game] = _Stored(game, part, new, is_whole), (part, candidate)
        outcomes["added" if not old else "replaced" if is_kept else "repeated"] += 1
        stamps[part] += [candidate.stamp] if candidate.stamp else []

    store_maps(folder, maps)
    locations = _archived(folder, {game: candidate for game, (_, candidate) in changes.items()})
    for part, more in stamps.items():
        own = {game: candidate for game, (home, candidate) in changes.items() if home == part}
        games = [
            (StoredReplay(game, each.summary, locations[game]), each.labelled) for game, each in own.items()
        ]
        write_part(folder, manifest, part, games, more)
    # Last, so that the next repair looks for games in the archives of a writer who was killed before this.
    for archive in {each.archive for each in locations.values() if each}:
        manifest.archives[archive] = folder.archive(archive).stat().st_size
    folder.save(manifest)
    return outcomes


def _survey(
    folder: Folder, manifest: Manifest, seeds: set[int]
) -> tuple[set[str], defaultdict[object, dict[str, _Stored]]]:
    """All the ids; and by lobby, the stored games that have one of these seeds."""
    ids: set[str] = set()
    lobbies: defaultdict[object, dict[str, _Stored]] = defaultdict(dict)
    for part in manifest.parts:
        known = read_table(folder.file("replays", part), ["id", "seed"]).to_pydict()
        ids.update(known["id"])
        if rows := [row for row, seed in enumerate(known["seed"]) if seed in seeds]:
            for game, summary, original in entries_at(folder.file("replays", part), rows):
                lobbies[lobby_key(summary.header)][game] = _Stored(game, part, summary, original is not None)
    return ids, lobbies


def _open_part(manifest: Manifest, full_part: int) -> str:
    last = manifest.parts.get(f"{manifest.last_part:06}")
    return f"{manifest.last_part + (last is None or last.games >= full_part):06}"


def _free_id(lobby: str, taken: set[str]) -> str:
    return next(game for n in count(1) if (game := f"{lobby}-{n}" if n > 1 else lobby) not in taken)


def _archived(folder: Folder, games: Mapping[str, Candidate]) -> dict[str, Location | None]:
    new = {game: each.original for game, each in games.items() if isinstance(each.original, Original)}
    known = {game: each.original for game, each in games.items() if not isinstance(each.original, Original)}
    return known | dict(zip(new, store_originals(folder, list(new.values())), strict=True))
