"""What a review holds. Times are frames, and items are the catalog's keys."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from counterplay.broodwar.game import Game, Player
from counterplay.broodwar.playback.results import Attack, Look, Sighting

Site = Literal["main", "natural", "expansion", "proxy"]
"""Where a building stands, from its owner's side. An expansion is any base but the main and the natural,
and `proxy` is far from them all."""


class Due(NamedTuple):
    """When the opponent's first attack is expected to arrive: the 10%, 50% and 90% quantiles."""

    low: int
    median: int
    high: int
    soon: float
    """The probability that it has come by three minutes from now."""


class Read(NamedTuple):
    """The forecast at one time, from only what the player had seen by then."""

    frame: int
    news: tuple[Sighting, ...]
    """What he has just seen, of the things that tell something."""
    absent: str | None
    """If he has just looked a base over: the most expected of the buildings that he did not see there."""
    labels: Mapping[str, Mapping[str, float]]
    """By labelling, the likeliest first. Empty in a game that the model does not hold for."""
    dangers: Mapping[str, float]
    """For each dangerous unit, the probability that the opponent has begun one by three minutes from now."""
    attack: Due | None = None
    """None once it has come, and with a model that does not forecast it."""

    @property
    def is_scouted(self) -> bool:
        return bool(self.news or self.absent)

    def to_dict(self) -> dict[str, Any]:
        attack = self.attack._asdict() if self.attack else None
        return self._asdict() | {"news": [each.item for each in self.news], "attack": attack}


class Moment(NamedTuple):
    """Something that mattered, in a few sentences addressed to the player."""

    frame: int
    kind: Literal["scout", "read", "proxy", "attack", "danger"]
    title: str
    text: str


class Missed(NamedTuple):
    """A telling building of the opponent's that stood for a minute or more without being seen."""

    frame: int
    """When it was begun."""
    item: str
    copy: int
    place: Site
    seen: int | None
    """When he did see it, if ever."""
    passed: int | None
    """When a scout of his was in that base without seeing it, if one was."""


@dataclass(frozen=True, slots=True, repr=False)
class Review:
    """One game from one player's side. Sight, attacks and counts are estimates."""

    game: Game
    player: Player
    opponent: Player | None
    """None unless two people played."""
    until: int = 0
    """The last frame that is reviewed."""
    looks: tuple[Look, ...] = ()
    """His visits to the opponent's bases."""
    saw: tuple[Sighting, ...] = ()
    """Each of the opponent's buildings and units, when he first saw it."""
    reads: tuple[Read, ...] = ()
    moments: tuple[Moment, ...] = ()
    missed: tuple[Missed, ...] = ()
    attacks: tuple[Attack, ...] = ()
    """His own."""
    attacked: tuple[Attack, ...] = ()
    """The opponent's, on him."""
    missing: tuple[str, ...] = ()
    """What this review cannot tell, and why, in sentences."""

    def __repr__(self) -> str:
        return f"Review({self.player.name!r}, {self.game.map!r}, {[each.title for each in self.moments]})"

    @property
    def is_whole(self) -> bool:
        """Whether it goes on to the end of his game. If not, what it calls never may have come later."""
        return self.until >= self.player.timeline.last_frame

    @property
    def truth(self) -> dict[str, str | None]:
        """What the opponent really played, under each labelling that is forecast."""
        names = self.reads[0].labels if self.reads else ()
        return {name: self.opponent.labels.get(name) for name in names} if self.opponent else {}

    def to_dict(self) -> dict[str, Any]:
        """The line of `review --json`."""
        return {
            "file": self.game.file,
            "map": self.game.map,
            "frames": self.game.frames,
            "winner": self.game.winner,
            "player": self.player.name,
            "opponent": self.opponent.name if self.opponent else None,
            "matchup": self.player.matchup,
            "until": self.until,
            "truth": self.truth,
            **{
                name: [each._asdict() for each in getattr(self, name)]
                for name in ("moments", "looks", "saw", "missed", "attacks", "attacked")
            },
            "reads": [each.to_dict() for each in self.reads],
            "missing": list(self.missing),
        }
