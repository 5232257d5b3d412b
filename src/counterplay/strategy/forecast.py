"""The answer for one player at one moment, keyed by name."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from operator import itemgetter

import numpy as np

from counterplay.errors import UsageError
from counterplay.strategy.arrays import Floats
from counterplay.strategy.game.catalog import Matchup
from counterplay.strategy.game.clock import Clock, Time
from counterplay.strategy.game.item import Item
from counterplay.strategy.inference import bins
from counterplay.strategy.inference.forecaster import Outlook

FOR_RESEARCHERS = ("weber2009",)
"""Labellings that tables and pages for players leave out."""


@dataclass(frozen=True, slots=True)
class Timing:
    """When an item is first ordered, in frames. The quantiles take it that it is ordered by the horizon."""

    item: Item
    probability: float
    """That it is ordered by the horizon, if the game lasts."""
    already: float
    """That it has been ordered by now."""
    known: bool
    """Whether the evidence proves that it has."""
    earliest: int
    """The evidence and the tech tree rule out any frame before this."""
    low: int | None
    median: int | None
    high: int | None
    """The 10%, 50% and 90% quantiles. None for an item that cannot come by the horizon."""
    _knots: Floats = field(compare=False)
    _cumulative: Floats = field(compare=False)
    _now: int
    _clock: Clock

    def __repr__(self) -> str:
        if self.median is None:
            return f"Timing({self.item.key}: not before {self._clock.text(self.earliest)})"
        low, median, high = (self._clock.text(frame or 0) for frame in (self.low, self.median, self.high))
        return f"Timing({self.item.key}: {self.probability:.0%}, about {median}, {low} to {high})"

    def quantile(self, q: float) -> int | None:
        if not 0 <= q <= 1:
            raise UsageError(f"a quantile lies between 0 and 1, and {q!r} does not")
        return _frame(bins.quantile(self._knots, self._cumulative, q).item())

    def by(self, time: Time) -> float:
        """The probability that it is ordered no later than this."""
        return float(bins.probability_by(self._knots, self._cumulative, self._clock.frames(time)).item())

    @property
    def ready(self) -> "Timing":
        """The same, for when it is finished. For a threat, that is with its quickest member's build time."""
        frames, knots = self.item.build_frames, self._knots + self.item.build_frames
        already = bins.probability_by(knots, self._cumulative, self._now).item()
        low, median, high = (
            None if each is None else each + frames for each in (self.low, self.median, self.high)
        )
        return Timing(
            self.item,
            self.probability,
            already,
            self.known and already == 1,
            self.earliest + frames,
            low,
            median,
            high,
            knots,
            self._cumulative,
            self._now,
            self._clock,
        )


def _frame(quantile: float) -> int | None:
    return None if quantile == -math.inf else int(quantile)


class Forecast:
    """Which strategy is coming, and when each item will."""

    def __init__(self, outlook: Outlook, case: int, matchup: Matchup, frame: int) -> None:
        self._outlook, self._case, self._matchup = outlook, case, matchup
        self.frame = frame

    def __repr__(self) -> str:
        best = [
            f"{name}: {label} {p:.0%}"
            for name, odds in self.labels.items()
            for label, p in [*odds.items()][:1]
        ]
        return f"Forecast({'; '.join([f'{self.matchup} at {self.clock.text(self.frame)}', *best])})"

    @property
    def matchup(self) -> str:
        return str(self._matchup)

    @property
    def clock(self) -> Clock:
        return self._outlook.forecaster.catalog.clock

    @property
    def window(self) -> int:
        """What "soon" means in this game, in frames: two minutes of Brood War."""
        return self._outlook.forecaster.catalog.window

    @property
    def strategy(self) -> dict[str, float]:
        """Probabilities by name, likeliest first. Empty if the model has no such labelling."""
        return self._distribution("strategy")

    @property
    def opening(self) -> dict[str, float]:
        return self._distribution("opening")

    @cached_property
    def labels(self) -> dict[str, dict[str, float]]:
        """The probabilities under every labelling."""
        return {name: self._distribution(name) for name in self._outlook.forecaster.rules.spans}

    @property
    def settled(self) -> tuple[str, ...]:
        """The labellings whose answer is already certain."""
        possible = self._outlook.knowledge.possible[:, self._case]
        spans = self._outlook.forecaster.rules.spans
        return tuple(name for name, span in spans.items() if np.count_nonzero(possible[span]) == 1)

    def timing(self, item: str) -> Timing:
        return self._timing(self._row(item))

    def within(self, item: str, span: Time) -> float:
        """The probability that an item has been ordered when this span from now is over."""
        return float(
            self._outlook.ordered_by(self._row(item), self.frame + self.clock.frames(span))[self._case]
        )

    @cached_property
    def timings(self) -> dict[str, Timing]:
        return {key: self._timing(row) for key, row in self._outlook.forecaster.timed.items()}

    @property
    def threats(self) -> dict[str, Timing]:
        timed = self._outlook.forecaster.timed
        return {
            item.key: self.timing(item.key) for item in self._matchup.faction.threats if item.key in timed
        }

    @property
    def unseen(self) -> list[Timing]:
        """What is more likely than not there already, although nothing proves it. Likeliest first."""
        there = [each for each in self._notable() if each.already >= 0.5]
        return sorted(there, key=lambda timing: -timing.already)

    @property
    def expected(self) -> list[Timing]:
        """What is probably not there yet, but will be by the horizon. Soonest first."""
        coming = [each for each in self._notable() if each.already < 0.5]
        return sorted(coming, key=lambda timing: timing.median or 0)

    def _timing(self, row: int) -> Timing:
        outlook, own = self._outlook, (row, slice(None), self._case, None)
        probability, already, earliest, latest, *quantiles = outlook.figures[row, self._case].tolist()
        low, median, high = map(_frame, quantiles)
        return Timing(
            self._matchup.faction.items[row],
            probability,
            already,
            latest < math.inf,
            int(earliest),
            low,
            median,
            high,
            outlook.knots[own],
            outlook.cumulative[own],
            self.frame,
            outlook.forecaster.catalog.clock,
        )

    def _notable(self) -> list[Timing]:
        likely = self._outlook.cumulative[:, -1, self._case] >= 0.5
        timings = [self._timing(row) for row in self._outlook.forecaster.timed.values() if likely[row]]
        # An expansion would only repeat the hall that makes it, and threats are told apart.
        repeats = (each.item.members or each.item.place == "natural" for each in timings)
        return [
            each
            for each, again in zip(timings, repeats, strict=True)
            if not (again or each.known or each.item.minor)
        ]

    def _distribution(self, labelling: str) -> dict[str, float]:
        names = self._outlook.forecaster.rules.labels_against(self._matchup.opponent, labelling)
        if not names:
            return {}
        odds = self._outlook.labels(labelling)[:, self._case].tolist()
        return dict(sorted([(name, odds[place]) for name, place in names], key=itemgetter(1), reverse=True))

    def _row(self, name: str) -> int:
        forecaster = self._outlook.forecaster
        item = forecaster.catalog.item(forecaster.faction, name)
        if item.is_given:
            ordered = next(each.key for each in forecaster.faction.items if each.type == item.type)
            raise UsageError(f"{name!r} is there from the start: the first that is ordered is {ordered!r}")
        if item.key not in forecaster.timed:
            raise UsageError(
                f"{name!r} cannot be timed: the games that this model learned from do not cover it"
            )
        return forecaster.timed[item.key]
