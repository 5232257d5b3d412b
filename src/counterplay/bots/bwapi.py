"""Sightings in BWAPI's own terms: type ids, hit points, and upgrade levels."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from counterplay.bots.facts import facts
from counterplay.bots.kernels import progress_by
from counterplay.strategy.game.catalog import Catalog, Faction
from counterplay.strategy.game.clock import Time
from counterplay.strategy.game.item import Item, Place
from counterplay.strategy.opponent import ScoutedOpponent

IdKind = Literal["unit", "upgrade", "tech", "research"]
"""BWAPI's `UnitType`, `UpgradeType` and `TechType`; and the `UnitType` of a building that is at work."""
_IDS = 2**16


class Meaning(NamedTuple):
    """An item that an id stands for, or gives away."""

    faction: Faction
    item: Item
    sign_of: Literal["begun", "finished"] | None = None
    """None if the id is the item's own."""
    full_hit_points: int = 0
    """Zero if hit points do not tell how far it is built."""


def see_unit(
    opponent: ScoutedOpponent,
    type_id: int,
    at: Time,
    *,
    unit_id: int | None = None,
    hit_points: int = 0,
    completed: bool = True,
    where: Place | None = None,
) -> bool:
    """A unit or a building is visible. False if it was ignored: an unknown type, or one of another race.

    Units add up by their ids. `where` is a building's place; for a unit, `proxy` is at my base.
    """
    found = _meanings_for(opponent, "unit", type_id)
    for _, item, sign_of, full_hit_points in found:
        if sign_of:
            opponent.seen(item.key, at, finished=sign_of == "finished")
        else:
            built = 1 if completed else progress_by(hit_points, full_hit_points, item.build_frames)
            opponent.seen(item.key, at, progress=None if built < 0 else built, where=where, unit_id=unit_id)
    return bool(found)


def see_upgrade(opponent: ScoutedOpponent, upgrade_id: int, at: Time, *, level: int = 1) -> bool:
    """His units have an upgrade at this level. False if it was ignored, as level 0 is."""
    return _see_finished(opponent, "upgrade", upgrade_id, level, at)


def see_tech(opponent: ScoutedOpponent, tech_id: int, at: Time) -> bool:
    """He used a research, such as Burrow or Stim. False if it was ignored."""
    return _see_finished(opponent, "tech", tech_id, 1, at)


def see_research(opponent: ScoutedOpponent, type_id: int, at: Time) -> bool:
    """A building of this type is researching or upgrading. False if it was ignored."""
    found = _meanings_for(opponent, "research", type_id)
    for each in found:
        opponent.seen(each.item.key, at)
    return bool(found)


def unit_destroyed(
    opponent: ScoutedOpponent,
    type_id: int,
    at: Time,
    *,
    unit_id: int | None = None,
    completed: bool = True,
    where: Place | None = None,
) -> bool:
    """A building of his is gone. One that was not completed counts as cancelled. False for anything else."""
    for _, item, sign_of, _ in _meanings_for(opponent, "unit", type_id):
        if item.kind == "building" and not sign_of:
            opponent.destroyed(item.key, at, where=where, unit_id=unit_id, cancelled=not completed)
            return True
    return False


def my_unit(opponent: ScoutedOpponent, type_id: int, at: Time, *, count: int = 1) -> bool:
    """I have begun `count` of a type, with those that I started with. False if it was ignored."""
    mine = opponent.matchup.opponent
    for faction, item, sign_of, _ in meanings(opponent.model.catalog).get(("unit", type_id, 1), ()):
        if mine in (None, faction) and not sign_of and count > item.starts_with:
            opponent.mine(item.key, at, count=count)
            return True
    return False


@lru_cache(maxsize=8)
def meanings(catalog: Catalog) -> dict[tuple[IdKind, int, int], list[Meaning]]:
    """By kind of id, id and level."""
    table = defaultdict(list)
    for faction in catalog.factions.values():
        for key, meaning in _meanings_of(catalog, faction):
            table[key].append(meaning)
    return dict(table)


def _meanings_of(catalog: Catalog, faction: Faction) -> Iterator[tuple[tuple[IdKind, int, int], Meaning]]:
    for item in faction.by_key.values():
        # Another game's catalog may keep anything under these keys.
        ids = {key: value for key, value in item.game.items() if type(value) is int and 0 <= value < _IDS}
        if "tech" in ids:
            yield ("tech", ids["tech"], item.copy), Meaning(faction, item)
        elif "id" in ids and item.kind == "upgrade":
            yield ("upgrade", ids["id"], item.copy), Meaning(faction, item)
        elif "id" in ids and item.copy == 1:
            full_hit_points = facts(catalog, "hit_points").get(item.key, 0)
            yield ("unit", ids["id"], 1), Meaning(faction, item, None, full_hit_points)
    for type_id, signs in facts(catalog, "signs").items():
        for sign_of, keys in signs.items():
            for item in filter(None, map(faction.by_key.get, keys)):
                yield ("unit", int(type_id), 1), Meaning(faction, item, None if sign_of == "is" else sign_of)
    for building, sign in facts(catalog, "research").items():
        if sign in faction.by_key:
            type_id = faction.by_key[building].game["id"]
            yield ("research", type_id, 1), Meaning(faction, faction.by_key[sign], "begun")


def _meanings_for(opponent: ScoutedOpponent, kind: IdKind, number: int, level: int = 1) -> list[Meaning]:
    """Mind Control gives a player units of another race, which say nothing of his build."""
    factions = opponent.factions
    found = meanings(opponent.model.catalog).get((kind, number, level), ())
    return [each for each in found if each.faction in factions]


def _see_finished(opponent: ScoutedOpponent, kind: IdKind, number: int, level: int, at: Time) -> bool:
    found = _meanings_for(opponent, kind, number, level)
    for each in found:
        opponent.seen(each.item.key, at, finished=True)
    return bool(found)
