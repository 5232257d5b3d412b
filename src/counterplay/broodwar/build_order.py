"""From a player's raw orders to a build order, in one forward pass: no order is judged by a later one."""

import math
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from counterplay.broodwar import bundled
from counterplay.broodwar.playback.places import BASE_PIXELS, LAST_PROXY_FRAME, MAIN_PIXELS, PROXY_PIXELS
from counterplay.broodwar.replay.commands import Kind, Orders
from counterplay.broodwar.replay.terrain import FIELDS_OF_A_BASE, TILE_PIXELS, Point, Terrain
from counterplay.compiled import kernel
from counterplay.strategy.game.catalog import Faction
from counterplay.strategy.game.item import Item, Place

SECOND_THOUGHT_FRAMES = 1200
"""An SCV or a Drone that is sent to build the same thing elsewhere this soon has dropped the first site."""
PROBE_SECOND_THOUGHT_FRAMES, POOR_UNTIL_FRAME = 120, 3600
"""A Probe is free again at once, but early in a game it cannot pay twice within seconds."""
MOST_REPEATS = 2000
"""Each site is held against all before it. A real game has up to about 200 orders of one building."""

# Units, techs and upgrades each have ids of their own. A code tells them apart.
_IDS = 256
_TECH, _UPGRADE, _NOTHING = _IDS, 2 * _IDS, 3 * _IDS
_CODE_OFFSETS = np.zeros(256, np.int32)
_CODE_OFFSETS[[Kind.TECH, Kind.UPGRADE, Kind.LEAVE]] = _TECH, _UPGRADE, _NOTHING
_CODE_OFFSETS[[Kind.ARCHON, Kind.DARK_ARCHON]] = 68, 63  # A merge names no unit.


class Product(NamedTuple):
    """What an order makes."""

    faction: Faction
    copies: tuple[Item, ...]
    """The items that its first, second and later orders stand for."""
    tiles: tuple[int, int] | None
    is_hall: bool


class Purchase(NamedTuple):
    """An order to make something. It may have come to nothing."""

    product: Product
    frame: int
    kind: int
    x: int
    y: int
    worker: int


@cache
def _products() -> tuple[dict[int, Product], NDArray[np.uint16]]:
    """Each code's product, and how many of its orders count."""
    products = {}
    counts = np.zeros(_NOTHING + 1, np.uint16)
    for faction in bundled.rulebook().catalog.factions.values():
        for item in faction.by_key.values():
            if item.game and item.copy == 1:
                family = _TECH if "tech" in item.game else _UPGRADE if item.kind == "upgrade" else 0
                code = family + item.game.get("tech", item.game.get("id"))
                copies = tuple(each for each in faction.items if each.type == item.type and not each.played)
                products[code] = Product(faction, copies, item.game.get("tiles"), item.is_given)
                counts[code] = MOST_REPEATS if len(copies) > 1 else 1
    return products, counts


@cache
def _earliest(faction: Faction) -> dict[str, float]:
    """A hall that is floated to the natural, or a building far from home, says nothing by its time."""
    frames = faction.prerequisites.earliest
    return {item.key: 0 if item.place else frames[row] for row, item in enumerate(faction.items)}


def purchases(orders: Orders, player: int) -> list[Purchase]:
    """A player's orders that can matter to a build order. Most of a game's only repeat a unit."""
    products, counts = _products()
    rows = _sift(orders, player, counts).tolist()
    return [Purchase(products[code], frame, kind, x, y, worker) for code, frame, kind, x, y, worker in rows]


@kernel
def _sift(orders: Orders, player: int, counts: NDArray[np.uint16]) -> NDArray[np.int64]:
    kept = np.empty((len(orders), 6), np.int64)
    seen = np.zeros_like(counts)
    size = 0
    for order in orders:
        code = min(_CODE_OFFSETS[order["kind"]] + order["id"], _NOTHING) if order["id"] < _IDS else _NOTHING
        if order["player"] == player and seen[code] < counts[code]:
            seen[code] += 1
            row = kept[size]
            row[0], row[1], row[2] = code, order["frame"], order["kind"]
            row[3], row[4], row[5] = order["x"], order["y"], order["actor"]
            size += 1
    return kept[:size]


def centre_of(x: int, y: int, tiles: tuple[int, int]) -> Point:
    """In pixels, of a building with this top-left tile."""
    return (2 * x + tiles[0]) * TILE_PIXELS // 2, (2 * y + tiles[1]) * TILE_PIXELS // 2


class Expansions:
    """Tells a new base from a macro Hatchery: it has resources that no earlier base of his mines."""

    def __init__(self, faction: Faction, terrain: Terrain, start: Point) -> None:
        self.centres: list[Point] = []
        self._items = [item for item in faction.items if item.place == "natural"]
        self._terrain = terrain
        self._free_fields = ~terrain.fields_near(start)

    def claim(self, centre: Point, halls: int) -> Item | None:
        """The expansion that a hall makes here, if any. It takes one of the `halls` that he has built."""
        if len(self.centres) >= min(halls, len(self._items)):
            return None
        fields = self._terrain.fields_near(centre) & self._free_fields
        if np.count_nonzero(fields) < FIELDS_OF_A_BASE:
            return None
        self._free_fields &= ~fields
        self.centres.append(centre)
        return self._items[len(self.centres) - 1]


@dataclass
class BuildOrder:
    """One player's first orders, and where the buildings stand. Places need the map and the start."""

    faction: Faction
    end: int
    terrain: Terrain | None = None
    start: Point | None = None

    def __post_init__(self) -> None:
        self.first: dict[str, int] = {}
        self.places: dict[str, Place] = {}
        self._sites: dict[str, list[Purchase]] = {}
        self._expansions = (
            Expansions(self.faction, self.terrain, self.start) if self.terrain and self.start else None
        )

    def take(self, purchase: Purchase) -> None:
        faction, copies, tiles, is_hall = purchase.product
        is_complete = copies[-1].key in self.first and not is_hall  # Any hall may still be an expansion.
        if faction is not self.faction or is_complete or purchase.frame > self.end:
            return
        if tiles is None:
            self._order_next(copies, purchase.frame)
        elif purchase.kind == Kind.LAND:
            self._sites.pop(copies[0].type, None)  # It has left its site, where another may now stand.
            self._locate(purchase, None)
        elif purchase.kind == Kind.BUILD:
            self._build(purchase)

    @property
    def skips_the_start(self) -> bool:
        """Whether he ordered something sooner than any game from the start allows."""
        earliest = _earliest(self.faction)
        return any(frame < earliest[key] for key, frame in self.first.items())

    def _order_next(self, levels: tuple[Item, ...], frame: int) -> None:
        """A first order counts as it is. A later level counts once all that it needs can be finished.

        Every level is given the time of the first here. The playback knows when one really began.
        """
        level = next(each for each in levels if each.key not in self.first)
        needs = [self.faction.by_key[key] for key in level.needs]
        if level.copy == 1 or all(
            self.first.get(needed.key, math.inf) + min(needed.build_frames, levels[0].build_frames) <= frame
            for needed in needs
        ):
            self.first[level.key] = frame

    def _build(self, purchase: Purchase) -> None:
        _, copies, tiles, _ = purchase.product
        assert tiles is not None
        sites = self._sites.setdefault(copies[0].type, [])
        patience = min(copies[0].build_frames, SECOND_THOUGHT_FRAMES)
        if self.faction.name == "Protoss":
            patience = PROBE_SECOND_THOUGHT_FRAMES if purchase.frame < POOR_UNTIL_FRAME else 0
        for index, old in enumerate(sites):
            overlaps = abs(old.x - purchase.x) < tiles[0] and abs(old.y - purchase.y) < tiles[1]
            if overlaps or (0 != purchase.worker == old.worker and purchase.frame - old.frame < patience):
                sites[index] = purchase
                if not overlaps:
                    self._locate(purchase, None)
                return
        sites.append(purchase)
        copy = next((each for each in copies if each.key not in self.first), None)
        if copy:
            self.first[copy.key] = purchase.frame
        self._locate(purchase, copy)

    def _locate(self, purchase: Purchase, copy: Item | None) -> None:
        """Note the expansion or the proxy that a site makes, and the place of a new copy."""
        _, copies, tiles, is_hall = purchase.product
        if not (self._expansions and self.start and tiles):
            return
        centre = centre_of(purchase.x, purchase.y, tiles)
        halls = sum(each.key in self.first for each in copies) if is_hall else 0
        if expansion := self._expansions.claim(centre, halls):
            self.first[expansion.key] = purchase.frame
        if copy:
            place = self.places[copy.key] = self._place(centre, math.dist(centre, self.start), purchase.frame)
            if place == "proxy" and (proxy := self.faction.placed(copy, place)) and not proxy.played:
                self.first.setdefault(proxy.key, purchase.frame)

    def _place(self, centre: Point, from_home: float, frame: int) -> Place:
        for base in self._expansions.centres if self._expansions else ():
            if math.dist(centre, base) <= BASE_PIXELS:
                return "natural"
        if from_home <= MAIN_PIXELS:
            return "main"
        return "proxy" if from_home > PROXY_PIXELS and frame <= LAST_PROXY_FRAME else "natural"
