"""The catalog and `units.toml` as one table of numbers, with a row for each kind of thing."""

from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

import msgspec
import numpy as np
from numpy.typing import NDArray

from counterplay.broodwar import bundled
from counterplay.broodwar.playback import roles
from counterplay.broodwar.playback.records import MOST_KINDS, KindFacts, table
from counterplay.broodwar.replay.header import RACES
from counterplay.broodwar.replay.terrain import TILE_PIXELS
from counterplay.strategy.game.catalog import Faction
from counterplay.strategy.game.item import Item

UNIT_IDS, TECH_IDS, UPGRADE_IDS = 0, 256, 512
"""The game numbers units, techs and upgrades apart. Here each has a range of its own."""

_ROLES = {
    "hall": roles.HALL, "gas": roles.GAS, "addon": roles.ADDON, "building": roles.BUILDING,
    "worker": roles.WORKER, "unit": roles.FIGHTER, "transport": roles.TRANSPORT,
    "support": roles.SUPPORT, "missile": roles.MISSILE, "upgrade": roles.UPGRADE,
}  # fmt: skip


class _Entry(msgspec.Struct, forbid_unknown_fields=True):
    cost: tuple[int, int]
    level_cost: int = 0
    by: str = "larva"
    supply: float = 0
    provides: int = 0
    sight: int = 0
    speed: float = 0
    faster: tuple[str, float] | None = None
    role: Literal["hall", "gas", "addon", "worker", "transport", "support", "missile"] | None = None
    flies: bool = False
    cloaked: bool = False
    detects: bool = False
    pair: bool = False


@dataclass(frozen=True, slots=True)
class Kinds:
    table: Any
    keys: list[str]
    rows: dict[str, int]
    by_id: NDArray[np.int32]
    starting: dict[str, list[int]]
    """For each race, what a player starts with. His hall comes first, and then his workers."""


@cache
def kinds() -> Kinds:
    factions = bundled.rulebook().catalog.factions
    entries = msgspec.convert(bundled.table("units"), dict[str, dict[str, _Entry]])
    keys = ["larva", *(key for race in RACES for key in entries[race])]
    rows = {key: row for row, key in enumerate(keys)}
    known = Kinds(table(KindFacts, MOST_KINDS), keys, rows, np.zeros(UPGRADE_IDS + 256, np.int32), {})
    for race in RACES:
        items = [factions[race].by_key[key] for key in entries[race]]
        known.starting[race] = [rows[item.key] for item in items for _ in range(item.starts_with)]
        for item in items:
            first_id = (
                TECH_IDS if "tech" in item.game else UPGRADE_IDS if item.kind == "upgrade" else UNIT_IDS
            )
            known.by_id[first_id + item.game.get("tech", item.game.get("id"))] = rows[item.key]
            for name, value in _facts(factions[race], item, entries[race], rows).items():
                known.table[name][rows[item.key]] = value
    return known


def _facts(
    faction: Faction, item: Item, entries: dict[str, _Entry], rows: dict[str, int]
) -> dict[str, object]:
    entry = entries[item.key]
    width, height = faction.by_key[item.counts_as or item.key].game.get("tiles", (0, 0))
    upgrade, upgraded_speed = entry.faster or ("larva", 0)
    needs = [
        rows[key]
        for key in item.needs
        if entries[key].role not in ("gas", "hall") and faction.by_key[key].kind == "building"
    ]
    return {
        "race": RACES.index(faction.name),
        "role": _ROLES[entry.role or item.kind],
        "minerals": entry.cost[0],
        "gas": entry.cost[1],
        "level_cost": entry.level_cost,
        "levels": 3 if entry.level_cost else 1,
        "frames": item.build_frames,
        "maker": rows[entry.by],
        "needs": [*needs, 0, 0][:2],
        "unique": faction.is_unique(item),
        "supply": 2 * entry.supply,
        "provides": 2 * entry.provides,
        "pair": entry.pair,
        "half_width": width * TILE_PIXELS // 2,
        "half_height": height * TILE_PIXELS // 2,
        "sight": entry.sight * TILE_PIXELS,
        "speed": entry.speed,
        "upgraded_speed": upgraded_speed,
        "speed_upgrade": rows[upgrade],
        "flies": entry.flies,
        "walks": item.kind == "unit" and not entry.flies,
        "cloaked": entry.cloaked,
        "hides": entry.cloaked and entry.role == "support",
        "detects": entry.detects,
    }
