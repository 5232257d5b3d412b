"""The catalog's keys in players' words, for the review and the dossier alike."""

from collections.abc import Iterable
from functools import cache

from counterplay.broodwar import bundled, notation
from counterplay.strategy.game.item import Item, ordinal


@cache
def item(key: str) -> Item:
    """A building, a unit or a research, of whichever race has it."""
    return next(
        each.by_key[key] for each in bundled.rulebook().catalog.factions.values() if key in each.by_key
    )


def name(key: str, copy: int = 1) -> str:
    """`Spire`, `3rd Hatchery`."""
    return f"{ordinal(copy)} {item(key).name}" if copy > 1 else item(key).name


def plural(key: str) -> str:
    """`Zerglings`. A research has none."""
    return name(key) if item(key).kind == "upgrade" else notation.plural(name(key))


def listed(parts: Iterable[str]) -> str:
    *first, last = [*parts] or [""]
    return f"{', '.join(first)} and {last}" if first else last
