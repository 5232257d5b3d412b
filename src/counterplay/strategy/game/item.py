"""An item: anything whose first order can be timed. And how a catalog's entries unfold into items."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from counterplay.errors import InputError, did_you_mean

ItemKind = Literal["building", "unit", "upgrade", "threat", "sign", "supply"]
Place = Literal["main", "natural", "proxy"]
PLACES: tuple[Place, ...] = ("main", "natural", "proxy")

SUPPLY, ATTACK = "supply", "attack"
"""Two keys that the engine knows. The attack is the threat of his first units arriving."""

_SECTIONS: dict[str, ItemKind] = {"buildings": "building", "units": "unit", "upgrades": "upgrade"}
_DERIVED: dict[str, ItemKind] = {"signs": "sign", "threats": "threat"}
_MOST_COPIES = 20


@dataclass(frozen=True, slots=True)
class Item:
    """A building or its n-th copy, a unit, an upgrade or its n-th level, or something derived from those."""

    key: str
    """`spawning_pool`, `hatchery#3`."""
    name: str
    """As players say it."""
    kind: ItemKind
    type: str
    """The key that all its copies share: `hatchery`."""
    copy: int = 1
    build_frames: int = 0
    needs: tuple[str, ...] = ()
    """Items that are finished before this one is ordered."""
    follows: tuple[str, ...] = ()
    """Items that are ordered no later than this one."""
    earliest: int = 0
    """No economy affords it before this frame."""
    aliases: tuple[str, ...] = ()
    starts_with: int = 0
    """How many of its type a player has before ordering any."""
    counts_as: str | None = None
    """The type that it is morphed from, and still counts as."""
    of: str | None = None
    place: Place | None = None
    """An item derived from place is one `of` a type, in this `place`."""
    members: tuple[str, ...] = ()
    """A threat, or a sign such as a spinning Core, is ordered with the first of these."""
    many: bool = False
    """Players make many of this building, although only the first is timed."""
    minor: bool = False
    """Too ordinary to tell a player about."""
    played: bool = False
    """First orders cannot show it, as with a count of units. A source must say what really began."""
    walk: int = 0
    """The least frames that a unit takes from where it is made to its opponent's base."""
    attacks_alone: bool = False
    """One at the opponent's base is an attack. Of other units that takes three."""
    game: Mapping[str, Any] = field(default_factory=dict, hash=False)
    """What only the game's own reader understands, such as ids."""

    @property
    def is_given(self) -> bool:
        """Whether this is a building that the player starts with, and so never orders."""
        return self.kind == "building" and self.copy <= self.starts_with


def copy_key(type_key: str, copy: int) -> str:
    return type_key if copy == 1 else f"{type_key}#{copy}"


def ordinal(number: int) -> str:
    ending = "th" if 10 < number % 100 < 14 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{ending}"


def unfold(faction: Mapping[str, Any]) -> dict[str, Item]:
    """The items of one faction's table in a catalog, by key."""
    items: dict[str, Item] = {}
    for section, kind in _SECTIONS.items():
        for key, entry in faction.get(section, {}).items():
            items |= {item.key: item for item in _copies(key, kind, entry)}
    supply = Item(SUPPLY, SUPPLY, "supply", SUPPLY, minor=True)
    items |= {item.key: item for item in _counts(supply, faction.get("supply", ()), follows=())}
    for key, entry in faction.get("places", {}).items():
        items |= {item.key: item for item in _placed(key, entry, items)}
    for section, kind in _DERIVED.items():
        for key, entry in faction.get(section, {}).items():
            items[key] = _first_of(key, kind, entry, items)
    return items


def known(key: str, items: Mapping[str, Item]) -> Item:
    if key not in items:
        raise InputError(f"{key!r} is not an item of this faction.{did_you_mean(key, items)}")
    return items[key]


def _first_of(key: str, kind: ItemKind, entry: Mapping[str, Any], items: Mapping[str, Item]) -> Item:
    members = [known(member, items) for member in entry.get("first_of", ())]
    if not members and (kind, key) != ("threat", ATTACK):
        raise InputError(f"the {kind} {key!r} is the first of nothing")
    return Item(
        key,
        entry.get("name", f"{key} ({members[0].name})" if members else key),
        kind,
        key,
        build_frames=min((member.build_frames for member in members), default=0),
        earliest=entry.get("earliest", 0),
        aliases=tuple(entry.get("aliases", ())),
        members=tuple(member.key for member in members),
        minor=kind == "sign",
        played=not members,
    )


def _copies(key: str, kind: ItemKind, entry: Mapping[str, Any]) -> Iterator[Item]:
    plain = ("earliest", "starts_with", "counts_as", "many", "minor", "walk", "attacks_alone", "game")
    first = Item(
        key,
        entry.get("name") or key.replace("_", " ").title(),
        kind,
        key,
        build_frames=int(entry.get("frames", 0)),
        needs=tuple(entry.get("needs", ())),
        aliases=tuple(entry.get("aliases", ())),
        **{name: entry[name] for name in plain if name in entry},
    )
    level_needs = entry.get("level_needs", ())
    yield replace(first, name=f"+1 {first.name}") if level_needs else first
    for level, needs in enumerate(level_needs, 2):
        needs = (copy_key(key, level - 1), *needs)
        frames = first.build_frames + (level - 1) * int(entry.get("level_frames", 0))
        name = f"+{level} {first.name}"
        yield replace(
            first, key=copy_key(key, level), name=name, copy=level, needs=needs, build_frames=frames
        )
    for copy in range(2, min(entry.get("copies", 1), _MOST_COPIES) + 1):
        follows = (copy_key(key, copy - 1),) if copy - 1 > first.starts_with else ()
        name = f"{ordinal(copy)} {first.name}"
        yield replace(first, key=copy_key(key, copy), name=name, copy=copy, follows=follows)
    yield from _counts(first, entry.get("counts", ()), follows=(key,))


def _counts(first: Item, counts: Iterable[int], follows: tuple[str, ...]) -> Iterator[Item]:
    """The few counts that are timed: the 4th Goliath, or a supply of 12."""
    for count in sorted(counts):
        key = copy_key(first.key, count)
        name = f"{count} supply" if first.kind == "supply" else f"{ordinal(count)} {first.name}"
        yield replace(first, key=key, name=name, copy=count, follows=follows, minor=True, played=True)
        follows = (key,)


def _placed(key: str, entry: Mapping[str, Any], items: Mapping[str, Item]) -> Iterator[Item]:
    of = known(entry["of"], items)
    if entry["where"] not in PLACES:
        raise InputError(f"{key!r} is in {entry['where']!r}, but the places are {PLACES}")
    names = entry.get("names") or [key.replace("_", " ").title()]
    for copy, name in enumerate(names, 1):
        own = [copy_key(of.key, of.starts_with + copy)] if entry.get("own", True) else []
        yield Item(
            f"{key}#{copy}" if len(names) > 1 else key,
            name,
            "building",
            key,
            copy,
            of.build_frames,
            follows=(*own, *([f"{key}#{copy - 1}"] if copy > 1 else [])),
            aliases=tuple(entry.get("aliases", ())),
            of=of.key,
            place=entry["where"],
            played=entry.get("played", False),
        )
