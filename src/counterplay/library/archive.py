"""The replays' own bytes, in zips that are never changed. A map is half of a file, and is kept only once."""

import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from hashlib import sha256
from typing import NamedTuple

import msgspec

from counterplay.broodwar.replay.container import Container
from counterplay.broodwar.replay.header import HEADER_BYTES
from counterplay.errors import InputError
from counterplay.files import replacing, write_atomically
from counterplay.library.folder import Folder

ARCHIVE_GAMES = 256


class Original(NamedTuple):
    """A replay file, cut where its map begins and ends."""

    file: str
    before: bytes
    map: str
    """The name of its map in the library. Empty if it has none."""
    after: bytes


class Location(NamedTuple):
    archive: str
    member: int


def cut(file: str, data: bytes) -> tuple[Original, bytes]:
    """A sound replay without its map; and the map."""
    container = Container(data)
    container.block("header", HEADER_BYTES)
    container.section("commands")
    start = container.offset
    try:
        container.section("map")
    except InputError:
        return Original(file, data, "", b""), b""
    scenario = data[start : container.offset]
    return Original(file, data[:start], _digest(scenario), data[container.offset :]), scenario


def joined(folder: Folder, original: Original) -> bytes:
    """The file as it was. If the library has lost its map, as far as the map."""
    scenario = _stored_map(folder, original.map)
    return original.before if scenario is None else original.before + scenario + original.after


def store_maps(folder: Folder, maps: Mapping[str, bytes]) -> None:
    """Write those that are new, or whose stored copy is damaged."""
    for name, scenario in maps.items():
        if name and _stored_map(folder, name) is None:
            write_atomically(folder.path / "maps" / name, scenario)


def store_originals(folder: Folder, originals: Sequence[Original]) -> Iterator[Location]:
    """Write new archives, and say where each original went."""
    for start in range(0, len(originals), ARCHIVE_GAMES):
        members = list(map(msgspec.msgpack.encode, originals[start : start + ARCHIVE_GAMES]))
        name = _digest(b"".join(sha256(member).digest() for member in members))
        with replacing(folder.path / "archives" / f"{name}.zip") as draft, zipfile.ZipFile(draft, "w") as out:
            for number, member in enumerate(members):
                out.writestr(zipfile.ZipInfo(str(number)), member)
        yield from (Location(name, number) for number in range(len(members)))


def read_originals(
    folder: Folder, name: str, members: Iterable[int] | None = None
) -> dict[Location, Original]:
    """These members of an archive, or all. What is missing or damaged is left out."""
    found = {}
    # `zipfile` lets through whatever its own parsing raises, and lists none of it.
    with suppress(Exception), zipfile.ZipFile(folder.archive(name)) as archive:
        for member in range(len(archive.filelist)) if members is None else members:
            with suppress(Exception):
                content = archive.read(str(member))
                found[Location(name, member)] = msgspec.msgpack.decode(content, type=Original)
    return found


def _stored_map(folder: Folder, name: str) -> bytes | None:
    with suppress(OSError):
        if name and _digest(scenario := folder.map(name).read_bytes()) == name:
            return scenario
    return None


def _digest(content: bytes) -> str:
    return sha256(content).hexdigest()[:20]
