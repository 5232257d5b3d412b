"""A `.rep` file as it is stored: header, orders and terrain. `game.py` says what they mean."""

import os
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import IO, TYPE_CHECKING

from counterplay.broodwar.replay.container import Block, Container, Generation
from counterplay.broodwar.replay.header import HEADER_BYTES, LONG_NAME_BYTES, SLOT_COUNT, Header, parse_header
from counterplay.broodwar.replay.terrain import Terrain, read_terrain
from counterplay.errors import InputError
from counterplay.files import InputFile, StrPath, named

if TYPE_CHECKING:
    from counterplay.broodwar.replay.commands import Conduct, Orders

FILE_LIMIT_BYTES = 32 << 20
FRAME_LIMIT = 24 * 60 * 60 * 24
"""About a day of play."""
_LONGEST_SILENCE_FRAMES = 60 * 60 * 24
"""A length that runs an hour past the last command is false. Some leagues' tools overwrote it."""
ORDER_LIMIT = 1_000_000
"""A long game of eight players has about 10,000."""

ReplaySource = StrPath | InputFile | IO[bytes]


@dataclass(frozen=True, slots=True)
class Replay:
    file: str
    header: Header
    orders: "Orders"
    terrain: Terrain | None
    """None if the map is missing or damaged."""
    stream: bytes | None = field(default=None, repr=False)
    """Every command, expanded: selections and moves too. None in a library's record that has only orders."""
    conduct: "Conduct | None" = field(default=None, repr=False)
    """From the stream, and so None where that is."""


def read_header(source: ReplaySource) -> Header:
    """The header alone. The map is not expanded, and the commands only if its length is in doubt."""
    file, data = _load(source)
    with named(file):
        return _open(data)[0]


def read_replay(source: ReplaySource) -> Replay:
    """A replay as it is stored: its header, its raw production orders and its terrain."""
    return parse_replay(*_load(source))


def parse_replay(file: str, data: bytes) -> Replay:
    """A replay from its bytes. `file` is what errors call it."""
    with named(file):
        header, commands, scenario = _open(data)
        stream = commands.expand()
        from counterplay.broodwar.replay.commands import scan_commands  # Late, as it brings Numba.

        orders, conduct = scan_commands(stream)
        if len(orders) > ORDER_LIMIT:
            raise InputError(f"holds {len(orders):,} production orders, past the limit of {ORDER_LIMIT:,}")
    terrain = _terrain(scenario.size, tuple(scenario.chunks), scenario.generation) if scenario else None
    return Replay(file, header, orders, terrain, stream, conduct)


@lru_cache(maxsize=64)  # Most games of a collection are played on a few maps.
def _terrain(size: int, chunks: tuple[bytes, ...], generation: Generation) -> Terrain | None:
    with suppress(InputError):  # A damaged map costs only what needs the map.
        return read_terrain(Block("map", size, 0, list(chunks), generation))
    return None


def _load(source: ReplaySource) -> tuple[str, bytes]:
    if isinstance(source, str | os.PathLike):
        source = InputFile(Path(source))
    if isinstance(source, InputFile):
        return str(source), source.read(FILE_LIMIT_BYTES)
    return str(getattr(source, "name", "the replay")), source.read(FILE_LIMIT_BYTES)


def _open(data: bytes) -> tuple[Header, Block, Block | None]:
    container = Container(data)
    plain = container.block("header", HEADER_BYTES).expand()
    commands = container.section("commands")
    scenario, long_names = None, b""
    with suppress(InputError):
        scenario = container.section("map")
        if container.generation != "legacy":
            long_names = container.block("names", SLOT_COUNT * LONG_NAME_BYTES).expand()
    header = parse_header(plain, container.generation, long_names)
    if not 0 < header.frames <= _LONGEST_SILENCE_FRAMES:
        last = _last_frame(commands.expand())
        if not 0 < header.frames <= last + _LONGEST_SILENCE_FRAMES:
            header = replace(header, frames=last)
    if header.frames > FRAME_LIMIT:
        raise InputError(f"lasts {header.frames:,} frames, past the limit of {FRAME_LIMIT:,} (a day)")
    return header, commands, scenario


def _last_frame(stream: bytes) -> int:
    """The stream repeats a frame in four bytes, a count in one, and that many bytes of commands."""
    last = group = 0
    while group + 5 <= len(stream):
        last, group = group, group + 5 + stream[group + 4]
    return int.from_bytes(stream[last : last + 4], "little")
