"""What a library answers with."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import msgspec

from counterplay.broodwar.naming import shown_labels

LABELLINGS = "build", "plan", "opening", "strategy"
"""Those that can be searched for. The first two are in players' words, and are the ones that tables show."""


@dataclass(frozen=True, slots=True)
class Participant:
    name: str
    race: str
    matchup: str | None
    build: str | None
    plan: str | None
    opening: str | None
    strategy: str | None
    won: bool | None
    """None where the replay does not show who won."""


@dataclass(frozen=True, slots=True)
class StoredGame:
    """A game as a search finds it. `Library.game` gives the whole of it, by its `id`."""

    id: str
    file: str
    date: datetime | None
    era: str
    map: str
    """The same for every version of the map."""
    map_title: str
    frames: int
    winner: str | None
    """A team's names are joined by commas."""
    players: tuple[Participant, ...]

    def to_dict(self) -> dict[str, object]:
        """As `search --json` gives it."""
        players = [*map(_fields, self.players)]
        return _fields(self) | {"date": self.date and self.date.isoformat(), "players": players}

    @classmethod
    def from_json(cls, line: str) -> StoredGame:
        return msgspec.json.decode(line, type=cls)


@dataclass(frozen=True, slots=True)
class Person:
    """Everybody whose names differ only in letter case and clan tag."""

    name: str
    """The name with the most games."""
    names: tuple[str, ...]
    games: int
    races: dict[str, int]
    won: int
    lost: int
    first: datetime | None
    last: datetime | None

    def to_dict(self) -> dict[str, object]:
        """As `players --json` gives it."""
        first, last = (moment and moment.date().isoformat() for moment in (self.first, self.last))
        return _fields(self) | {"races": dict(self.races), "first": first, "last": last}


@dataclass(frozen=True, slots=True)
class Appearance:
    """One player's side of one duel."""

    id: str
    file: str
    """Its name, without the folders."""
    date: datetime | None
    era: str
    map: str
    name: str
    matchup: str
    opponent: str
    build: str | None
    plan: str | None
    opening: str | None
    strategy: str | None
    won: bool | None
    frames: int


def _fields(record: Any) -> dict[str, object]:
    """`dataclasses.asdict` would copy each value, which takes twenty times as long."""
    return {name: getattr(record, name) for name in record.__slots__}


def shown(side: Participant | Appearance) -> list[str]:
    """His build and his plan, for a table."""
    labels = shown_labels({labelling: getattr(side, labelling) for labelling in LABELLINGS})
    return [label or "" for label in labels.values()]


def file_name(path: str) -> str:
    """Without its folders, whichever system wrote the path."""
    return path.replace("\\", "/").rpartition("/")[2]


def in_utc(moment: datetime | None) -> datetime | None:
    """The tables hold UTC without saying so."""
    return moment and moment.replace(tzinfo=UTC)
