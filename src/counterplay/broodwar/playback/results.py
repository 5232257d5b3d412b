"""What a playback finds. All of it is estimated, since a replay holds orders and no results."""

from typing import Literal, NamedTuple

from counterplay.broodwar.replay.terrain import Point
from counterplay.strategy.game.item import Place

Purpose = Literal["gas trick", "gas steal"]


class BuildStep(NamedTuple):
    """One building, research or unit that a player began. An egg of Zerglings is two steps."""

    item: str
    """The catalog's key for its type: `barracks`, never `barracks#2`."""
    copy: int
    """Which of its type it is, counting those that he started with. Of an upgrade, the level."""
    frame: int
    """When it really began."""
    ordered: int
    supply: int | None
    """The number that players would write before it, or None where that no longer holds up."""
    doubtful: bool
    """Whether that number may well be off."""
    at: Point | None
    """In pixels, the centre of the building, or of the one that makes it."""
    place: Place | None
    """Of a building. As in a timeline, `natural` is any expansion, and `proxy` is far from home."""
    cancelled: int | None = None
    """When he cancelled it."""
    purpose: Purpose | None = None


class Sighting(NamedTuple):
    """One of the opponent's buildings or units, when a player first had it in sight."""

    frame: int
    item: str
    copy: int
    """Which of its type it is for its owner, as in his steps."""
    at: Point
    place: Place
    """Where it was, from its owner's side: a unit at the viewer's base is at `proxy`."""
    finished: bool
    clicked: bool
    """Whether a click on it, then or later, proves that he saw it."""


class Look(NamedTuple):
    """A visit to one of the opponent's bases."""

    frame: int
    until: int
    place: Literal["main", "natural"]
    by: str
    """The key of the first unit to get there, or `comsat_station` for a scan."""
    share: float
    """How much of that base's ground he had in sight during the visit, from 0 to 1."""


class Track(NamedTuple):
    """The way of one unit that left home."""

    item: str
    role: Literal["scout", "army"]
    points: tuple[tuple[int, int, int], ...]
    """Frame, x and y. It goes straight from each to the next, and nothing is known of it after the last."""


class Attack(NamedTuple):
    """Three fighters or more, or one that is cloaked or dropped, reaching the enemy's natural or main."""

    frame: int
    place: Literal["main", "natural"]
    at: Point
    units: dict[str, int]
    """How many of each took part, the most numerous first."""
    kind: Literal["ground", "air", "drop", "cloak", "workers"]
    until: int = 0
    """The last frame at which enough of them were there."""
