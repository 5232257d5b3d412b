"""The rows of Weber and Mateas's data set, as timelines."""

import re
import tomllib
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from counterplay.broodwar import bundled
from counterplay.strategy.timeline import Timeline, with_threats


@cache
def columns() -> dict[str, dict[str, str]]:
    """For each race, the data set's columns in order, and the item that each one times."""
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))


def are_columns(names: Sequence[str]) -> bool:
    return set(names) <= {name for known in columns().values() for name in known}


def race_of(names: Sequence[str]) -> str | None:
    """The race whose columns these are; None if they are not the data set's."""
    return next((race for race, known in columns().items() if names and set(names) <= set(known)), None)


def opponent_in(relation: str, race: str) -> str | None:
    """The other race in a name like `Starcraft_PvT_Terran`."""
    match = re.search(r"([PTZ])v([PTZ])", relation)
    if match is None:
        return None
    catalog = bundled.rulebook().catalog
    first, second = (catalog.faction(code).name for code in match.groups())
    return second if first == race else first


def timeline(race: str, opponent: str | None, names: Sequence[str], frames: Sequence[float]) -> Timeline:
    """One row. Its files write "never" as -1 and the paper as 0; neither says when the game ended."""
    items = columns()[race]
    first = {items[name]: int(frame) for name, frame in zip(names, frames, strict=True) if frame > 0}
    faction = bundled.rulebook().catalog.factions[race]
    uncovered = _uncovered(race, tuple(names))
    first = {key: frame for key, frame in with_threats(first, faction).items() if key not in uncovered}
    return Timeline(race, first, opponent, uncovered=uncovered, era="classic")


@cache
def _uncovered(race: str, names: tuple[str, ...]) -> frozenset[str]:
    return bundled.rulebook().catalog.factions[race].all_but(columns()[race][name] for name in names)
