"""What a library answers with."""

from __future__ import annotations

import json
import math
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from counterplay.strategy.arrays import Frames
    from counterplay.strategy.timeline import Timeline


@dataclass(frozen=True, slots=True)
class Participant:
    name: str
    race: str
    matchup: str | None
    opening: str | None
    strategy: str | None
    won: bool | None
    """None where the replay does not show who won."""


@dataclass(frozen=True, slots=True)
class StoredGame:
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

    @classmethod
    def from_json(cls, line: str) -> StoredGame:
        record = json.loads(line)
        record["date"] = record["date"] and datetime.fromisoformat(record["date"])
        record["players"] = tuple(Participant(**player) for player in record["players"])
        return cls(**record)


@dataclass(frozen=True, slots=True)
class Regular:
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


@dataclass(frozen=True, slots=True)
class Appearance:
    """One player's side of one duel."""

    id: str
    file: str
    date: datetime | None
    era: str
    map: str
    name: str
    matchup: str
    opponent: str
    opening: str | None
    strategy: str | None
    won: bool | None
    frames: int
    uncovered: str = field(repr=False)
    """The items that the replay could not show, with spaces between them."""
    orders: Frames = field(repr=False, compare=False)
    """The first order of each item of his race, in the catalog's order. Infinity is none."""

    @property
    def timeline(self) -> Timeline:
        """Made on request: of a player with thousands of games, a dossier needs only the latest."""
        from counterplay.broodwar import bundled
        from counterplay.strategy.timeline import Timeline

        matchup = bundled.rulebook().catalog.matchup(self.matchup)
        orders = zip(matchup.faction.row, self.orders.tolist(), strict=True)
        return Timeline(
            matchup.faction.name,
            {key: int(frame) for key, frame in orders if frame < math.inf},
            opponent=matchup.opponent.name if matchup.opponent else None,
            end=self.frames,
            uncovered=frozenset(self.uncovered.split()),
            era=self.era,
            player=self.name,
            game=self.map,
            file=self.file,
        )


def in_utc(moment: datetime | None) -> datetime | None:
    """The tables hold UTC without saying so."""
    return moment and moment.replace(tzinfo=UTC)
