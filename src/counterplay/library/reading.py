"""A worker's share of an ingest: files in, replays and their derived rows out. It never sees the library."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from counterplay.broodwar.replay.reader import FILE_LIMIT_BYTES, Replay, parse_replay
from counterplay.errors import CounterplayError, InputError
from counterplay.files import InputFile
from counterplay.library.folder import rules_digest
from counterplay.library.player_table import Rows, derive

PARCEL_FILES, PARCEL_BYTES = 64, 6 << 20


class Enclosed(NamedTuple):
    """A file that was read for a worker on another machine."""

    name: str
    content: bytes | InputError


class Arrival(NamedTuple):
    stamp: str
    replay: Replay
    rows: Rows


Parcel = dict[str, InputFile | Enclosed]
"""Files by stamp."""


def parcels(files: Mapping[str, InputFile], *, enclose: bool) -> Iterator[Parcel]:
    parcel: Parcel = {}
    size = 0
    for stamp, file in files.items():
        parcel[stamp] = sent = _enclosed(file) if enclose else file
        if isinstance(sent, Enclosed) and isinstance(sent.content, bytes):
            size += len(sent.content)
        if len(parcel) == PARCEL_FILES or size >= PARCEL_BYTES:
            yield parcel
            parcel, size = {}, 0
    if parcel:
        yield parcel


def read_parcel(parcel: Parcel, rules: str) -> tuple[list[Arrival], list[InputError]]:
    if rules != rules_digest():
        raise CounterplayError("a worker has another version of counterplay: install the same one everywhere")
    replays: dict[str, Replay] = {}
    errors = []
    for stamp, file in parcel.items():
        name, content = file if isinstance(file, Enclosed) else _enclosed(file)
        try:
            if isinstance(content, InputError):
                raise content
            replays[stamp] = parse_replay(name, content)
        except InputError as error:
            errors.append(InputError(*error.args))  # Without the traceback, which holds on to the bytes.
    rows = derive(list(replays.values())) if replays else []
    arrivals = list(map(Arrival, replays, replays.values(), rows))
    errors += [InputError(f"{each.replay.file}: has no players") for each in arrivals if not each.rows]
    return [each for each in arrivals if each.rows], errors


def _enclosed(file: InputFile) -> Enclosed:
    # A name from another code page is no valid text, and a table holds nothing else.
    name = str(file).encode(errors="replace").decode()
    try:
        return Enclosed(name, file.read(FILE_LIMIT_BYTES))
    except InputError as error:
        return Enclosed(name, error)
