"""How often a player chooses each opening and strategy, against how often everybody does."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from counterplay.library.timelines import Course
from counterplay.strategy.history import History

_Z_95 = 1.96
_NOTHING: Mapping[Any, Any] = {}


@dataclass(frozen=True, slots=True)
class Share:
    """So many of so many games, with Wilson's 95% interval."""

    count: int
    games: int
    low: float
    high: float

    @classmethod
    def of(cls, count: int, games: int) -> "Share":
        share, pull = count / games, _Z_95**2 / games
        middle, half = share + pull / 2, math.sqrt(pull * share * (1 - share) + pull**2 / 4)
        return cls(count, games, max((middle - half) / (1 + pull), 0), min((middle + half) / (1 + pull), 1))

    def __str__(self) -> str:
        return f"{self.count:,} of {self.games:,}"

    @property
    def value(self) -> float:
        return self.count / self.games


@dataclass(frozen=True, slots=True)
class Habit:
    label: str
    share: Share
    """Of his games that lasted until the choice was made."""
    everybody: Share | None
    """The same of the other players; None if they have no such games."""
    next_game: float | None
    """Its probability under the personal prior."""


def stored_history(courses: Iterable[Course]) -> History:
    """From their stored labels, which are the bundled rules'. The oldest comes first."""
    return History.of_shares(
        (each.matchup, {name: {label: 1} for name, label in each.labels.items() if label}) for each in courses
    )


def habits(
    labels: Iterable[str | None],
    others: Mapping[str | None, int] = _NOTHING,
    forecast: Mapping[str, float] = _NOTHING,
) -> tuple[Habit, ...]:
    """From the labels of his games, the oldest first. The commonest leads; of equals, the latest played."""
    own = Counter(reversed([label for label in labels if label]))
    compared = sum(count for label, count in others.items() if label)
    return tuple(
        Habit(
            label,
            Share.of(count, own.total()),
            Share.of(others.get(label, 0), compared) if compared else None,
            forecast.get(label),
        )
        for label, count in own.most_common()
    )
