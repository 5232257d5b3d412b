"""What a library answers with."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass
from datetime import UTC, datetime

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
        players = list(map(asdict, self.players))
        return asdict(self) | {"date": self.date and self.date.isoformat(), "players": players}

    @classmethod
    def from_json(cls, line: str) -> StoredGame:
        record = json.loads(line)
        record["date"] = record["date"] and datetime.fromisoformat(record["date"])
        record["players"] = tuple(Participant(**player) for player in record["players"])
        return cls(**record)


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
        days = {"first": self.first, "last": self.last}
        return asdict(self) | {name: moment and f"{moment:%Y-%m-%d}" for name, moment in days.items()}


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
