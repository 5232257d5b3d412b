"""One thing that a scout noticed: as a record, and as a player types it."""

import math
import re
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Literal

from counterplay.errors import UsageError
from counterplay.strategy.game.catalog import Catalog, Faction
from counterplay.strategy.game.clock import Clock, Time
from counterplay.strategy.game.item import PLACES, Item, Place

Verb = Literal["seen", "ordered", "destroyed", "cancelled", "absent", "glanced", "mine"]
"""An absence is believed, and one that is `glanced` is soft. `mine` is the observer's own order."""

_PREFIXES: dict[Verb, str] = {
    "seen": "",
    "ordered": "ordered:",
    "destroyed": "killed ",
    "cancelled": "cancelled ",
    "absent": "no ",
    "glanced": "no ",
    "mine": "my ",
}
_TYPED = re.compile(
    r"""
    (?: (?P<ordered> ordered [:\ ] \ ? ) | (?P<absent> no \  ) | (?P<mine> my \  )
      | (?P<destroyed> (?: killed | destroyed ) \  ) | (?P<cancelled> cancell?ed \  ) )?
    (?P<phrase> (?: (?P<count> \d{1,3} ) (?: \ ? x \  | \ ? ) )?
                (?P<name> [^@%?]+? ) )
    (?P<doubt> \? )?
    (?: \  (?: (?:at|in) \  (?: (?:the|his) \  )? )?
        (?: (?P<main> main ) | (?P<natural> natural | nat )
          | (?P<proxy> proxy | here | my \  (?: base | main | natural ) ) ) )?
    (?P<late_doubt> \? )?
    (?: \  (?P<percent> \d{1,3} (?:\.\d+)? ) \ ? % )?
    (?: \ ? @ \ ? | \  at \  | \  (?P<finished> by ) \  )
    (?P<time> [^@\ ]+ )
    """,
    re.VERBOSE | re.IGNORECASE,
)
_QUICKEST_PACE = 0.75
"""Over a whole game, no economy pays for a building more often than once in this many of its build times."""
_LONGEST_TEXT = 200
_FORMS = (
    "'lair@3:40', 'spire 60%@4:10', 'lair by 5:00', '3 hatch@3:30', '9 pool@1:10', 'nexus natural@3:00', "
    "'6 lings here@2:20', 'no lair@3:00' or 'my core@2:30'"
)


@dataclass(frozen=True, slots=True)
class Observation:
    """One thing that a scout noticed, at one frame."""

    verb: Verb
    item: Item
    frame: int
    count: int = 1
    """How many of the item's type."""
    progress: float | None = None
    """The share that was built: 1 for finished, None if it was not noted."""
    where: Place | None = None
    """`proxy` is far from his home: for a unit, at the observer's base."""
    unit_id: int | None = None
    supply: int | None = None
    """The supply at which he began it, as in `12 hatch`."""

    def text(self, clock: Clock) -> str:
        """As it would be typed."""
        number = self.supply or self.count
        words = _PREFIXES[self.verb] + (f"{number} {self.item.type}" if number > 1 else self.item.key)
        words += f" {self.where if self.item.kind == 'building' else 'here'}" if self.where else ""
        words += "?" * (self.verb == "glanced")
        if self.progress == 1:
            return f"{words} by {clock.text(self.frame)}"
        words += "" if self.progress is None else f" {self.progress:.0%}"
        return f"{words}@{clock.text(self.frame)}"


def observation(
    catalog: Catalog,
    faction: Faction,
    verb: Verb,
    name: str,
    at: Time,
    count: int = 1,
    progress: float | None = None,
    where: Place | None = None,
    unit_id: int | None = None,
    supply: int | None = None,
) -> Observation:
    """An observation from what a person or a program says, checked.

    The third Hatchery becomes three Hatcheries, and an expansion a Hatchery at the natural.
    """
    item, frame = catalog.item(faction, name), catalog.clock.frames(at)
    if where is not None and where not in PLACES:
        raise UsageError(f"{where!r} is not a place: the places are {', '.join(PLACES)}")
    if not count >= 1 or count % 1 != 0:
        raise UsageError(f"a count is a whole number from 1 up, not {count!r}: for none, note an absence")
    if progress is not None and not 0 <= progress <= 1:
        raise UsageError(f"progress runs from 0 to 1 (100%), and {progress!r} does not")
    if verb != "seen" and progress is not None:
        raise UsageError("only a sighting can say how far an item was built")
    if unit_id is not None and not isinstance(unit_id, int | Integral):
        raise UsageError(f"a unit's id is a whole number, not {unit_id!r}")
    if supply is not None and not (isinstance(supply, int | Integral) and 0 < supply < 1000):
        raise UsageError(f"a supply is a whole number from 1 to 999, not {supply!r}")
    if item.kind == "building":
        plain = faction.by_key[item.of or item.type]
        return Observation(
            verb, plain, frame, max(item.copy, int(count)), progress, item.place or where, unit_id, supply
        )
    if item.kind == "unit":
        here = where if (verb, where) == ("seen", "proxy") else None
        return Observation(
            verb, faction.by_key[item.type], frame, max(item.copy, int(count)), progress, here, unit_id
        )
    return Observation(verb, item, frame, int(count), progress, None, unit_id)


def is_observation(text: str) -> bool:
    """Whether a text ends as a typed observation does, whatever it is about."""
    return re.search(r"(@| by | at ) ?\d[\d:]*f?$", text) is not None


def is_mine(text: str) -> bool:
    """Whether a typed observation is of the observer's own build."""
    return bool(_parts(text)["mine"])


def names_in(text: str) -> tuple[str, str]:
    """What a typed observation may be about: its words without a leading number, and with it."""
    typed = _parts(text)
    return typed["name"], typed["phrase"]


def time_in(text: str) -> str:
    return _parts(text)["time"]


def parse_observation(catalog: Catalog, faction: Faction, text: str) -> Observation:
    typed = _parts(text)
    name, count = typed["name"], int(typed["count"] or 1)
    if faction.find(typed["phrase"]):  # The number in "2nd base" is no count.
        name, count = typed["phrase"], 1
    where = next((place for place in PLACES if typed[place]), None)
    progress = 1.0 if typed["finished"] else float(typed["percent"]) / 100 if typed["percent"] else None
    verb: Verb = next((verb for verb in _PREFIXES if typed.groupdict().get(verb)), "seen")
    if verb != "seen" and typed["finished"]:  # "no lair by 3:00" means no more than "no lair@3:00".
        progress = None
    try:
        if typed["doubt"] or typed["late_doubt"]:
            if verb != "absent":
                raise UsageError("a question mark goes with an absence, as in 'no den?@3:00'")
            verb = "glanced"
        said = observation(catalog, faction, verb, name, typed["time"], count, progress, where)
    except UsageError as error:
        raise UsageError(f"in {text!r}: {error}") from None
    if catalog.starting_supply and count >= catalog.starting_supply and count > _most_by(said, faction):
        return replace(said, count=1, supply=count)
    return said


def _most_by(said: Observation, faction: Faction) -> float:
    """How many of a building he can have by then. Past that, a number before it is his supply."""
    item = said.item
    if faction.is_unique(item):
        return 1
    if item.kind != "building":
        return math.inf
    since = said.frame - faction.prerequisites.earliest[faction.row[faction.first_ordered(item).key]]
    return item.starts_with + 1 + since / max(_QUICKEST_PACE * item.build_frames, 1)


def _parts(text: str) -> re.Match[str]:
    typed = _TYPED.fullmatch(" ".join(text.split())) if len(text) <= _LONGEST_TEXT else None
    if typed is None:
        raise UsageError(f"{text[:_LONGEST_TEXT]!r} is not an observation: write it like {_FORMS}")
    return typed
