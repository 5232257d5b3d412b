"""Writes `.rep` files of made-up games, for examples, tests and benchmarks. The game cannot play them."""

import math
import struct
import zlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from counterplay.broodwar import CLOCK, bundled
from counterplay.broodwar.build_order import centre_of
from counterplay.broodwar.replay import header, terrain
from counterplay.broodwar.replay.commands import Kind
from counterplay.broodwar.replay.container import CHUNK_BYTES, Generation, checksum
from counterplay.broodwar.replay.terrain import TILE_PIXELS, Point

Command = tuple[int, bytes]
"""A frame, and a command's type and payload."""

_CORNERS = ((8, 8), (116, 116), (116, 8), (8, 116), (62, 8), (62, 116), (8, 62), (116, 62))
_BUILD_ORDER_BYTES = {"Zerg": 25, "Terran": 30, "Protoss": 31}


@dataclass(frozen=True, slots=True)
class Seat:
    name: str
    race: str
    commands: Sequence[Command] = ()
    computer: bool = False
    team: int = 0


def tile(seat: int, place: str) -> Point:
    """On the made-up map: the top-left tile of a seat's `main`, `natural` or `third` hall, or a `proxy`."""
    x, y = _CORNERS[seat]
    inward = 1 if y < 64 else -1
    return (60, 60) if place == "proxy" else (x, y + inward * {"main": 0, "natural": 30, "third": 48}[place])


def site(seat: int, number: int) -> Point:
    """A top-left tile for a building in the main. Each number has its own, away from the resources."""
    home_x, home_y = tile(seat, "main")
    x, y = 8 + 4 * (number % 4), 3 * (number // 4 % 6)
    return home_x + (x if home_x < 64 else -x), home_y + (y if home_y < 64 else -y)


def geyser(seat: int, place: str) -> Point:
    """The top-left tile of a base's geyser."""
    x, y = tile(seat, place)
    return x, y - 5


def middle(seat: int, place: str) -> Point:
    """In pixels, the centre of a base's hall."""
    return centre_of(*tile(seat, place), (4, 3))


def field(seat: int, place: str, number: int = 4) -> Point:
    """In pixels, one of a base's eight mineral fields, which lie in an arc around its hall."""
    x, y = middle(seat, place)
    down = 40 * (number - 4)
    across = math.isqrt(200**2 - down**2)
    return x + (-across if x < 64 * TILE_PIXELS else across), y + down


def order(race: str, name: str, at: Point = (0, 0)) -> bytes:
    """The command that orders an item."""
    catalog = bundled.rulebook().catalog
    item = catalog.item(catalog.faction(race), name)
    if "tech" in item.game:
        return bytes([Kind.TECH, item.game["tech"]])
    if item.kind == "upgrade":
        return bytes([Kind.UPGRADE, item.game["id"]])
    if "tiles" in item.game:
        return struct.pack("<BB3H", Kind.BUILD, _BUILD_ORDER_BYTES[race], *at, item.game["id"])
    kind = Kind.BUILDING_MORPH if item.kind == "building" else Kind.MORPH if race == "Zerg" else Kind.TRAIN
    return struct.pack("<BH", kind, item.game["id"])


def build(seat: int, race: str, text: str) -> list[Command]:
    """The bare orders of a build such as `0:01 drone, 1:40 hatchery natural`. See also `script.py`."""
    return [
        (CLOCK.frames(time), order(race, name, tile(seat, place[0]) if place else site(seat, count)))
        for count, (time, name, *place) in enumerate(entry.split() for entry in text.split(","))
    ]


def replay_bytes(
    seats: Sequence[Seat],
    frames: int,
    *,
    map_name: str = "Made-up Valley",
    start_time: int = 1_750_000_000,
    minerals: int = 1500,
    game_type: int = 2,
    generation: Generation = "1.21",
    encoding: str = "utf-8",
    compress: Callable[[bytes], bytes] | None = None,
    scenario: bytes | None = None,
) -> bytes:
    """A whole file. `compress` packs a chunk: by default zlib, and nothing in a legacy file."""
    pack = compress or (bytes if generation == "legacy" else zlib.compress)
    names = [seat.name.encode(encoding) for seat in seats]
    plain = header.FIELDS.pack(frames, start_time, b"", 128, 128, game_type, b"", map_name.encode(encoding))
    for number, (seat, name) in enumerate(zip(seats, names, strict=True)):
        player, kind = (255, header.COMPUTER) if seat.computer else (number, header.HUMAN)
        plain += header.SLOT.pack(number, player, kind, header.RACES.index(seat.race), seat.team, name[:24])

    commands = sorted(
        (frame, number, place)
        for number, seat in enumerate(seats)
        for place, (frame, _) in enumerate(seat.commands)
    )
    stream = b"".join(
        struct.pack("<IBB", frame, len(command) + 1, number) + command
        for frame, number, place in commands
        if (command := seats[number].commands[place][1])
    )
    scenario = map_bytes(len(seats), minerals) if scenario is None else scenario
    blocks = [plain.ljust(header.HEADER_BYTES, b"\0")]
    blocks += [part for section in (stream, scenario) for part in (struct.pack("<I", len(section)), section)]
    if generation != "legacy":
        blocks.append(
            b"".join(
                name.ljust(header.LONG_NAME_BYTES, b"\0")
                for name in [*names, *[b""] * (header.SLOT_COUNT - len(names))]
            )
        )
    body = b"".join(_block(block, pack) for block in blocks)
    if generation == "1.21":
        return _block(b"seRS", bytes) + struct.pack("<I", 20 + len(body)) + body
    return _block(b"reRS", bytes) + body


def map_bytes(seats: int, minerals: int = 1500) -> bytes:
    """The sections of a map with three bases for each seat."""
    units = np.array([unit for seat in range(seats) for unit in _bases(seat, minerals)], terrain.PLACED_UNIT)
    placed = np.zeros(len(units), terrain.PLACED_UNIT)  # Zeroed, as the records have bytes between fields.
    placed[:] = units
    sections = {b"VER ": b"\xcd\0", b"MTXM": bytes(2 * 128 * 128), b"UNIT": placed.tobytes()}
    return b"".join(tag + struct.pack("<I", len(body)) + body for tag, body in sections.items())


def _bases(seat: int, minerals: int) -> Iterable[tuple[int, int, int, int, int]]:
    for place in "main", "natural", "third":
        if place == "main":
            yield *middle(seat, place), terrain.START_LOCATION, seat, 0
        for number in range(8):
            yield *field(seat, place, number), terrain.MINERALS[0], 11, minerals
        yield *centre_of(*geyser(seat, place), (4, 2)), terrain.GEYSER, 11, 5000


def _block(plain: bytes, pack: Callable[[bytes], bytes]) -> bytes:
    chunks = [plain[start : start + CHUNK_BYTES] for start in range(0, len(plain), CHUNK_BYTES)]
    stored = [min(chunk, pack(chunk), key=len) for chunk in chunks]
    head = struct.pack("<II", checksum(plain), len(chunks)) if plain else b""
    return head + b"".join(struct.pack("<I", len(chunk)) + chunk for chunk in stored)
