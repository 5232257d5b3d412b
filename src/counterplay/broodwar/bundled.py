"""The data that ships with the package. Each piece is read when first asked for, and kept."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from counterplay.strategy.game.catalog import Catalog
from counterplay.strategy.rulebook import Rulebook

FOLDER = Path(__file__).with_name("data")
LABELLINGS = ("strategy", "opening", "weber2009", "build", "plan")


def table(name: str) -> dict[str, Any]:
    return tomllib.loads((FOLDER / f"{name}.toml").read_text("utf-8"))


@cache
def rulebook() -> Rulebook:
    return Rulebook(Catalog(table("catalog")), {name: table(name) for name in LABELLINGS})
