"""A catalog: one game's factions, items, names, build times, prerequisites and clock."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

from counterplay.errors import InputError, UsageError, did_you_mean
from counterplay.strategy.game.clock import LAST_FRAME, Clock
from counterplay.strategy.game.item import ATTACK, Item, copy_key, unfold
from counterplay.strategy.game.prerequisites import Prerequisites

ITEM_LIMIT = 500
"""The most items that one faction may have."""


_MEANINGLESS_MARKS = "\u0307\ufe0f"  # The dot that İ leaves in lower case, and an emoji's style.


def words_in(name: str) -> list[str]:
    """In lower case, and without punctuation. Vowel signs, as in Hindi, and signs such as + are kept."""
    plain = unicodedata.normalize("NFC", name.casefold())
    return "".join(
        letter if unicodedata.category(letter).startswith(("L", "N", "M", "Sm", "Sc", "So")) else " "
        for letter in plain
        if letter not in _MEANINGLESS_MARKS
    ).split()


@lru_cache(maxsize=4096)
def folded(name: str) -> str:
    """A name without what people spell differently: letter case, spaces and punctuation."""
    return "".join(words_in(name))


class Faction:
    """One side's items. Their order here is the order of the rows in every array."""

    def __init__(self, name: str, table: Mapping[str, Any]) -> None:
        self.name = name
        self.code: str = table.get("code", name)
        self.signature: tuple[str, ...] = tuple(table.get("signature", ()))
        """Early items that every source covers. Their frames tell one game from all others."""
        self._table = table

    def __repr__(self) -> str:
        return f"Faction({self.name!r})"

    @cached_property
    def by_key(self) -> dict[str, Item]:
        """Every item, with the buildings that a player starts with."""
        return unfold(self._table)

    @cached_property
    def items(self) -> tuple[Item, ...]:
        """What can be ordered, buildings first."""
        items = [item for item in self.by_key.values() if not item.is_given]
        if not 0 < len(items) <= ITEM_LIMIT:
            raise InputError(f"{self.name} has {len(items):,} items, but must have 1 to {ITEM_LIMIT}")
        return tuple(sorted(items, key=lambda item: item.kind != "building"))

    @cached_property
    def row(self) -> dict[str, int]:
        return {item.key: row for row, item in enumerate(self.items)}

    @cached_property
    def building_count(self) -> int:
        return sum(item.kind == "building" for item in self.items)

    @cached_property
    def threats(self) -> tuple[Item, ...]:
        return tuple(item for item in self.items if item.kind == "threat")

    @cached_property
    def has_attack(self) -> bool:
        """Whether it has the threat of his units arriving. An `attack` with members is like any other."""
        return any(item.key == ATTACK and not item.members for item in self.threats)

    @cached_property
    def derived(self) -> tuple[Item, ...]:
        """The threats and signs that come with the first of their members."""
        return tuple(item for item in self.items if item.members)

    @cached_property
    def copies(self) -> dict[str, list[Item]]:
        """By type, in their order, with those that a player starts with."""
        copies: dict[str, list[Item]] = {}
        for item in self.by_key.values():
            copies.setdefault(item.type, []).append(item)
        return copies

    @cached_property
    def played(self) -> frozenset[str]:
        """The items that first orders cannot show."""
        return frozenset(item.key for item in self.items if item.played)

    @cached_property
    def prerequisites(self) -> Prerequisites:
        return Prerequisites(self.items)

    def find(self, name: str) -> Item | None:
        """The item that a person means: by key, name or alias, in any case, plural, or after the faction."""
        if name in self.by_key:
            return self.by_key[name]
        stem, _, number = name.partition("#")
        word = folded(stem)
        for bare in (word, word.removeprefix(folded(self.name))):
            for singular in (
                bare,
                bare.removesuffix("s"),
                bare.removesuffix("es"),
                re.sub("ies$", "y", bare),
            ):
                if item := self._by_word.get(singular):
                    return self._numbered(item, number) if number else item
        # A model that release 0.2.0 made from a log has keys without vowel signs and symbols.
        item = self.by_key.get(re.sub(r"[\W_]+", "_", stem.casefold()).strip("_"))
        return self._numbered(item, number) if item and number else item

    def copy(self, item: Item, copy: int) -> Item | None:
        """The n-th of an item's type, if the catalog counts that far."""
        return self.by_key.get(f"{item.type}#{copy}") or self.by_key.get(copy_key(item.type, copy))

    def first_ordered(self, item: Item) -> Item:
        """The item itself; for one that a player starts with, the first copy that he orders."""
        return next(each for each in self.items if each.type == item.type) if item.is_given else item

    def is_unique(self, item: Item) -> bool:
        """Whether a player makes only one of it, so that the one being built is the first."""
        return item.kind == "building" and not item.of and not item.many and not self.copy(item, 2)

    def placed(self, item: Item, place: str | None) -> Item | None:
        """What an item of this type is when it stands there: an expansion, or a proxy."""
        return self._by_place.get((item.counts_as or item.type, place))

    def missable(self, place: str) -> list[Item]:
        """The buildings that a look at a whole place can miss. At the natural, a hall is the expansion."""
        buildings = self.items[: self.building_count]
        plain = [item for item in buildings if not item.of]
        if place == "main":
            return plain
        others = [item for item in plain if item.counts_as or not self.placed(item, place)]
        return [*others, *(item for item in buildings if item.place == place and item.copy == 1)]

    def all_but(self, names: Iterable[str]) -> frozenset[str]:
        """What a source that lists these items leaves uncovered."""
        covered = {item.key for name in names if (item := self.find(name))}
        # A threat's other members are rare. Any member may give a sign, which all of them then need.
        covered |= {
            item.key
            for item in self.derived
            if covered.issuperset(item.members if item.kind == "sign" else item.members[:1])
        }
        return frozenset(self.row) - covered

    def names(self) -> list[str]:
        return [
            name for item in self.by_key.values() if item.copy == 1 for name in (item.type, *item.aliases)
        ]

    def _numbered(self, item: Item, number: str) -> Item | None:
        return self.copy(item, int(number)) if number.isdecimal() and len(number) < 4 else None

    @cached_property
    def _by_place(self) -> dict[tuple[str | None, str | None], Item]:
        return {(item.of, item.place): item for item in self.items if item.of and item.copy == 1}

    @cached_property
    def _by_word(self) -> dict[str, Item]:
        items = self.by_key.values()
        words = [(name, item) for item in items if item.copy == 1 for name in (item.type, *item.aliases)]
        names = [*((item.name, item) for item in items), *words]
        # "+1 carapace" is also found without its sign, unless that is another's name.
        return {folded(name.lstrip("+")): item for name, item in names} | {
            folded(name): item for name, item in names
        }


RANDOM = Faction("Random", {"code": "R"})
"""What an opponent plays until a sighting settles his faction."""


@dataclass(frozen=True, slots=True)
class Matchup:
    """The faction being predicted, and the one that it faces, if that is known."""

    faction: Faction
    opponent: Faction | None

    def __str__(self) -> str:
        if self.opponent is None:
            return self.faction.name
        codes = self.faction.code, self.opponent.code
        return ("v" if len("".join(codes)) == len(codes) else " v ").join(codes)


class Catalog:
    """Made from plain data, as `docs/catalog.md` describes it. A model file holds that same data."""

    def __init__(self, data: Mapping[str, Any]) -> None:
        self.data = data
        self.name: str = data.get("name", "the game")
        self.clock = Clock(data.get("frame_ms"))
        self.horizon = self.clock.frames(data["horizon"])
        """How far ahead timings are forecast, in frames. It also sets the scale of the game."""
        self.window = max(self.horizon // 5, 1)
        """What "soon" means: two minutes of Brood War."""
        self.eras: Mapping[str, Mapping[str, str]] = data.get("eras", {})
        self.default_era: str | None = data.get("default_era", next(reversed(list(self.eras)), None))
        self.factions = {name: Faction(name, table) for name, table in data["factions"].items()}
        self.watched: tuple[str, ...] = tuple(data.get("watched", ()))
        """The items, of any faction, that a player reacts to when his opponent orders them."""
        self.starting_supply: int | None = data.get("starting_supply")
        """For a game whose builds are written by supply, as in `12 hatch`."""
        self.is_timed_by_starts = data.get("timed_by") == "starts"
        """Whether an item's frame is when it really began, where a source can tell, or its first order."""
        self.played_until = self.clock.frames(data.get("played_until", LAST_FRAME))
        """Real starts are known this far into a game. Later counts and attacks are not in the data."""
        self.labelled_by_orders: tuple[str, ...] = tuple(data.get("labelled_by_orders", ()))
        """The labellings that go by first orders all the same."""
        self._faction_numbers: dict[str | None, int] = {name: n for n, name in enumerate(self.factions)}
        self._era_numbers: dict[str | None, int] = {name: n for n, name in enumerate(self.eras)}

    def __repr__(self) -> str:
        return f"Catalog({self.name!r}, factions={list(self.factions)})"

    def moments(self, last_frame: int, steps: int = 10) -> list[int]:
        """Frames from the start of a game to its last, `steps` to a horizon: in Brood War, one a minute."""
        step = max(self.horizon / steps, 1)
        return [round(count * step) for count in range(int(last_frame / step) + 1)]

    def faction(self, name: str) -> Faction:
        if name in self.factions:
            return self.factions[name]
        for faction in self.factions.values():
            if folded(name) in (folded(faction.name), folded(faction.code)):
                return faction
        raise UsageError(f"{name!r} is not a faction of {self.name}: it has {', '.join(self.factions)}")

    @cached_property
    def keys(self) -> frozenset[str]:
        """Of every faction's items."""
        return frozenset(key for faction in self.factions.values() for key in faction.row)

    def matchup(self, text: str, *, or_random: bool = False) -> Matchup:
        """`ZvT`, `zerg vs terran`, or a faction alone. The side being predicted comes first.

        With `or_random`, either side may be Random: `RvT`, `ZvR`.
        """
        for spellings in (self._matchups, self._random_matchups if or_random else {}):
            if matchup := spellings.get(text) or spellings.get(folded(text)):
                return matchup
        first, *_, last = [*self.factions.values()] * 2
        raise UsageError(
            f"{text!r} is not a matchup of {self.name}: write it like '{Matchup(first, last)}', "
            f"with the side to predict first. The factions are {', '.join(self.factions)}"
        )

    def era(self, name: str | None) -> str | None:
        if name is None:
            return self.default_era
        if name.casefold() not in self.eras:
            raise UsageError(
                f"{name!r} is not an era of {self.name}: it has {', '.join(self.eras) or 'none'}"
            )
        return name.casefold()

    def faction_number(self, name: str | None) -> int:
        """How arrays name a faction. "Unknown" comes after the last."""
        return self._faction_numbers.get(name, len(self.factions))

    def era_number(self, name: str | None) -> int:
        """The same for an era. None is the default one."""
        return self._era_numbers.get(name or self.default_era, len(self.eras))

    def item(self, faction: Faction, name: str) -> Item:
        """The item that a person means, or an error that says what would be accepted."""
        if item := faction.find(name):
            return item
        stem = name.partition("#")[0]
        if item := faction.find(stem):
            copies = [each.key for each in faction.items if each.type == item.type]
            raise UsageError(f"{name!r} is not counted: there are {', '.join(copies)}")
        advice = did_you_mean(stem, faction.names(), always=True)
        for other in self.factions.values():
            if other.find(name):
                raise UsageError(f"{name!r} belongs to {other.name}, not to {faction.name}.{advice}")
        raise UsageError(f"{name!r} is not an item of {faction.name}.{advice}")

    def items(self, factions: Sequence[Faction], name: str) -> dict[Faction, Item]:
        """What a name means to each of some factions that has it. If none has, an error."""
        if len(factions) == 1:
            return {factions[0]: self.item(factions[0], name)}
        if found := {faction: item for faction in factions if (item := faction.find(name))}:
            return found
        names = [each for faction in factions for each in faction.names()]
        raise UsageError(f"{name!r} is not an item of {self.name}.{did_you_mean(name, names, always=True)}")

    @cached_property
    def _matchups(self) -> dict[str, Matchup]:
        return _spellings([*self.factions.values()])

    @cached_property
    def _random_matchups(self) -> dict[str, Matchup]:
        return _spellings([*self.factions.values(), RANDOM])


def _spellings(factions: Sequence[Faction]) -> dict[str, Matchup]:
    spellings: dict[str, Matchup] = {}
    for own in factions:
        spellings |= dict.fromkeys((folded(own.name), folded(own.code)), Matchup(own, None))
        for other in factions:
            matchup = Matchup(own, None if other is RANDOM else other)
            pairs = (own.code, other.code), (own.name, other.name)
            spellings |= {folded(word.join(pair)): matchup for pair in pairs for word in ("v", "vs")}
            spellings[str(matchup)] = matchup
    return spellings
