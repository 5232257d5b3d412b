"""What a build order needs from the map: where players start, and where the resources lie."""

import struct
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from counterplay.broodwar.replay.container import Block

TILE_PIXELS = 32
BASE_RADIUS_PIXELS = 320
"""A hall mines the fields within this distance of its centre."""
FIELDS_OF_A_BASE = 4
MONEY_MAP_MINERALS = 9_000
"""An ordinary field holds 1,500. Money maps start at about 10,000."""

START_LOCATION, GEYSER, MINERALS = 214, 188, (176, 177, 178)
PLACED_UNIT = np.dtype(
    {
        "names": ["x", "y", "id", "owner", "amount"],
        "formats": ["<u2", "<u2", "<u2", "u1", "<u4"],
        "offsets": [4, 6, 8, 16, 20],
        "itemsize": 36,
    }
)
_SMALLEST_FIELD = 200  # Smaller patches only block a path.
_MOST_FIELDS = 4096  # More than the game can place.
_MOST_SECTIONS = 4096
_SECTION = struct.Struct("<4si")

Point = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Terrain:
    starts: dict[int, Point]
    """Start locations in pixels, by slot number."""
    fields: NDArray[np.int64]
    """A column for each mineral field and geyser: x and y in pixels, and minerals (0 for gas)."""

    def fields_near(self, point: Point) -> NDArray[np.bool_]:
        across, down = self.fields[0] - point[0], self.fields[1] - point[1]
        near: NDArray[np.bool_] = across * across + down * down <= BASE_RADIUS_PIXELS**2
        return near

    def is_base(self, site: Point) -> bool:
        """Whether a hall at a site has enough to mine."""
        return bool(np.count_nonzero(self.fields_near(site)) >= FIELDS_OF_A_BASE)

    def is_rich_at(self, start: Point) -> bool:
        """Whether most of the minerals at a start location are those of a money map."""
        amounts = self.fields[2, self.fields_near(start)]
        return bool(2 * np.count_nonzero(amounts >= MONEY_MAP_MINERALS) > np.count_nonzero(amounts))


def read_terrain(scenario: Block) -> Terrain | None:
    """Walk the map's sections, expanding only the chunks on the way. None if it shows no start location.

    Map protectors repeat sections, overstate their sizes and give negative ones that jump back.
    """
    bodies: dict[int, bytes] = {}
    at, room = 0, scenario.size
    for _ in range(_MOST_SECTIONS):
        if not 0 <= at <= scenario.size - _SECTION.size:
            break
        tag, size = _SECTION.unpack(scenario.slice(at, at + _SECTION.size))
        at += _SECTION.size
        if tag == b"UNIT" and size > 0 and at not in bodies:
            body = scenario.slice(at, at + min(size, room))
            room -= len(body)
            bodies[at] = body[: len(body) - len(body) % PLACED_UNIT.itemsize]
        at += size
    return _terrain(np.frombuffer(b"".join(bodies.values()), PLACED_UNIT))


def _terrain(units: NDArray[np.void]) -> Terrain | None:
    ids, amounts = units["id"], units["amount"]
    starts = {owner: (x, y) for x, y, _, owner, _ in units[ids == START_LOCATION].tolist()}
    minerals = (ids >= MINERALS[0]) & (ids <= MINERALS[-1]) & (amounts >= _SMALLEST_FIELD)
    fields = np.array([units["x"], units["y"], amounts * minerals], np.int64)
    fields = fields.compress(minerals | (ids == GEYSER), axis=1)[:, :_MOST_FIELDS]
    return Terrain(starts, fields) if starts else None
