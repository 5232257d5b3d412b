"""The tables of `broodwar.toml`, for the catalogs that they fit."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from counterplay.strategy.game.catalog import Catalog, Faction


def facts(catalog: Catalog, table: str) -> dict[str, Any]:
    """Empty for another game, whose Lair or Factory is something else."""
    return _tables()[table] if catalog.name == "Brood War" else {}


def tiers(catalog: Catalog, faction: Faction) -> list[list[str]]:
    """The keys of the buildings that make each tier, lowest first."""
    listed = facts(catalog, "tiers").get(faction.name, [])
    return [[key for key in tier if key in faction.row] for tier in listed]


@cache
def _tables() -> dict[str, dict[str, Any]]:
    return tomllib.loads(Path(__file__).with_name("broodwar.toml").read_text("utf-8"))
