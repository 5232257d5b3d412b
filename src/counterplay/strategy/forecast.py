"""The answer for one player at one moment, keyed by name."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from operator import itemgetter
from typing import Any

import numpy as np

from counterplay.errors import UsageError
from counterplay.strategy.forecaster import Part, curves_of
from counterplay.strategy.game.catalog import Catalog, Matchup
from counterplay.strategy.game.clock import LAST_FRAME, Clock, Time
from counterplay.strategy.game.item import ATTACK, Item
from counterplay.strategy.inference import entries
from counterplay.strategy.inference.structs import NONE, Doubles
from counterplay.strategy.inference.timings import FIGURES, HIGH, LOW, probability_by, quantile
from counterplay.strategy.timeline import Timeline

_FIGURE_NAMES = ("probability", "already", "known", "earliest", "low", "median", "high")
Figures = tuple[float, float, bool, int, int | None, int | None, int | None]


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
    _curves: Doubles = field(compare=False)
    _forecast: "Forecast" = field(compare=False)

    def __repr__(self) -> str:
        clock = self._forecast.clock
        if self.median is None:
            return f"Timing({self.item.key}: not before {clock.text(self.earliest)})"
        low, median, high = (clock.text(frame or 0) for frame in (self.low, self.median, self.high))
        return f"Timing({self.item.key}: {self.probability:.0%}, about {median}, {low} to {high})"

    def quantile(self, q: float) -> int | None:
        """The first frame by which a share `q`, from 0 to 1, of the orders has come."""
        if not 0 <= q <= 1:
            raise UsageError(f"a quantile lies between 0 and 1, and {q!r} does not")
        frame = quantile(self._curves.tolist(), len(self._forecast._parts), q)
        return None if frame == NONE else frame

    def by(self, time: Time) -> float:
        """The probability that it is ordered no later than this."""
        return probability_by(
            self._curves.tolist(), len(self._forecast._parts), self._forecast.clock.frames(time)
        )

    @property
    def ready(self) -> "Timing":
        """The same, for when it is finished. For a threat, that is with its quickest member's build time."""
        return self._forecast._timings([self.item.key], is_ready=True)[self.item.key]

    def to_dict(self) -> dict[str, Any]:
        """Its figures, as JSON holds them."""
        return {name: getattr(self, name) for name in _FIGURE_NAMES}


@dataclass(frozen=True, slots=True)
class Count:
    """How many of a unit: the 10%, 50% and 90% quantiles."""

    low: int
    median: int
    high: int
    most: int
    """The largest number that the model counts. A quantile that reaches it means "that many or more"."""

    @classmethod
    def of(cls, numbers: Sequence[int], reached: Sequence[float]) -> "Count":
        """From the probability that he has at least each of some rising numbers."""
        shares = np.interp(np.arange(1, numbers[-1] + 1), numbers, reached)
        low, median, high = (int((shares >= 1 - q).sum()) for q in (LOW, 0.5, HIGH))
        return cls(low, median, high, numbers[-1])

    def to_dict(self) -> dict[str, int]:
        return asdict(self)


class Forecast:
    """Which strategy is coming, and when each item will, as of its `frame`.

    That of a Random has a part for each faction that he may play. A label or an item that a single faction
    of three has is then a third as likely.
    """

    def __init__(
        self, parts: Sequence[Part], matchup: Matchup, frame: int, timeline: Timeline | None = None
    ) -> None:
        self._parts, self._matchup, self.frame = parts, matchup, frame
        self.timeline = timeline
        """The game that it is about. None for a forecast from scouting."""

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
    def catalog(self) -> Catalog:
        return self._parts[0].forecaster.catalog

    @property
    def clock(self) -> Clock:
        return self.catalog.clock

    @property
    def window(self) -> int:
        """What "soon" means in this game, in frames: two minutes of Brood War."""
        return self.catalog.window

    @property
    def parts(self) -> dict[str, "Forecast"]:
        """By faction, what would be forecast if he were known to play it."""
        return {
            part.forecaster.faction.name: Forecast(
                [part], Matchup(part.forecaster.faction, self._matchup.opponent), self.frame
            )
            for part in self._parts
        }

    @property
    def build(self) -> dict[str, float]:
        """Probabilities by name, likeliest first. Empty if the model has no such labelling."""
        return self.odds("build")

    @property
    def plan(self) -> dict[str, float]:
        return self.odds("plan")

    @property
    def opening(self) -> dict[str, float]:
        return self.odds("opening")

    @property
    def strategy(self) -> dict[str, float]:
        return self.odds("strategy")

    @cached_property
    def labels(self) -> dict[str, dict[str, float]]:
        """The probabilities under every labelling."""
        return {name: self.odds(name) for part in self._parts for name in part.forecaster.rules.spans}

    def odds(self, labelling: str) -> dict[str, float]:
        """The probabilities under one labelling, likeliest first."""
        odds: dict[str, float] = {}
        for part in self._parts:
            rules = part.forecaster.rules
            if names := rules.labels_against(self._matchup.opponent, labelling):
                own = part.labels[rules.spans[labelling]].tolist()
                for name, place in names:
                    odds[name] = odds.get(name, 0) + own[place] / len(self._parts)
        return dict(sorted(odds.items(), key=itemgetter(1), reverse=True))

    @property
    def settled(self) -> tuple[str, ...]:
        """The labellings whose answer is already certain."""
        part, *others = self._parts
        rules = part.forecaster.rules
        possible = part.labels[len(rules.labels) :].tolist()
        return () if others else tuple(name for name, span in rules.spans.items() if sum(possible[span]) == 1)

    def timing(self, item: str) -> Timing:
        """When an item, by any of its names, is first ordered."""
        return self._timings([item])[item]

    def within(self, item: str, span: Time) -> float:
        """The probability that an item has been ordered when this span from now is over."""
        curves = curves_of(self._parts, self._rows([item]), is_ready=False)
        return probability_by(curves.tolist(), len(self._parts), self.frame + self.clock.frames(span))

    @cached_property
    def timings(self) -> dict[str, Timing]:
        """Of every item that the model can time, by its key."""
        return self._timings(self._timed)

    @property
    def threats(self) -> dict[str, Timing]:
        """By key. The attack is timed by its arrival, and comes first if it is the nearest danger."""
        threats = self._timings(self._threats)
        if self._parts[0].forecaster.faction.has_attack and (attack := threats.pop(ATTACK, None)):
            due = [each.ready.median or 0 for each in threats.values() if each.probability >= 0.5]
            if (
                not attack.known
                and self.frame <= self.catalog.played_until
                and attack.probability >= 0.5
                and (attack.median or 0) <= min(due, default=LAST_FRAME)
            ):
                return {ATTACK: attack, **threats}
            threats[ATTACK] = attack
        return threats

    def army(self, at: Time | None = None) -> dict[str, Count]:
        """How many of each fighter he will have made by a time, the dead ones too; most first.

        Without a time, it is by when his attack is due. Those of which he will hardly have any are left out.
        """
        attack = self.timing(ATTACK) if at is None and ATTACK in self._threats else None
        due = (attack and attack.median) or self.frame + self.window
        frame = min(max(due, self.frame), LAST_FRAME) if at is None else self.clock.frames(at)
        army = {}
        for forecaster in (part.forecaster for part in self._parts):
            timings = self._timings([each.key for copies in forecaster.fighters.values() for each in copies])
            for key, copies in forecaster.fighters.items():
                reached = [timings[each.key].by(max(frame - each.build_frames, 0)) for each in copies]
                army[key] = Count.of([each.copy for each in copies], reached)
        likely = sorted(army.items(), key=lambda pair: (pair[1].median, pair[1].high), reverse=True)
        return {key: count for key, count in likely if count.high}

    @property
    def unseen(self) -> list[Timing]:
        """What is more likely than not there already, although nothing proves it. Likeliest first."""
        return sorted((each for each in self._notable if each.already >= 0.5), key=lambda each: -each.already)

    @property
    def expected(self) -> list[Timing]:
        """What is probably not there yet, but will be by the horizon. Soonest first."""
        return sorted(
            (each for each in self._notable if each.already < 0.5), key=lambda each: each.median or 0
        )

    def to_dict(self, *, labels: bool = True, timings: bool | Sequence[str] = True) -> dict[str, Any]:
        """As JSON holds it, with times in frames. `timings` is all, none, or some by name."""
        game = self.timeline
        record: dict[str, Any] = {"file": game.file, "game": game.game, "player": game.player} if game else {}
        record |= {"matchup": self.matchup, "frame": self.frame, "settled": self.settled}
        record |= {name: self.labels.get(name, {}) for name in ("build", "plan", "opening", "strategy")}
        if labels:
            record["labels"] = self.labels
        if timings:
            names = self._timed if timings is True else timings
            threats = [
                name
                for name in names
                if name in self._threats or (timings is not True and self._item(name).kind == "threat")
            ]
            record["timing"], record["threats_ready"] = (
                self._records(names, False),
                self._records(threats, True),
            )
            for name, ready in record["threats_ready"].items():
                record["timing"][name]["ready"] = ready
        return record

    @cached_property
    def _timed(self) -> list[str]:
        return [*{key: None for part in self._parts for key in part.forecaster.timed}]

    @cached_property
    def _threats(self) -> list[str]:
        keys = (
            (item.key, part.forecaster) for part in self._parts for item in part.forecaster.faction.threats
        )
        return [*{key: None for key, forecaster in keys if key in forecaster.timed}]

    @cached_property
    def _notable(self) -> list[Timing]:
        # An expansion would only repeat the hall that makes it, and threats are told apart.
        items = self._matchup.faction.items if len(self._parts) == 1 else ()
        keys = [
            item.key for item in items if not (item.minor or item.kind == "threat" or item.place == "natural")
        ]
        timings = self._timings([key for key in keys if key in self._parts[0].forecaster.timed])
        return [each for each in timings.values() if each.probability >= 0.5 and not each.known]

    def _timings(self, names: Sequence[str], is_ready: bool = False) -> dict[str, Timing]:
        curves, figures = self._figures(names, is_ready)
        each = zip(names, figures, curves.reshape(len(names), -1) if names else (), strict=True)
        return {name: Timing(self._item(name), *own, curve, self) for name, own, curve in each}

    def _records(self, names: Sequence[str], is_ready: bool) -> dict[str, dict[str, Any]]:
        figures = self._figures(names, is_ready)[1]
        return {
            name: dict(zip(_FIGURE_NAMES, own, strict=True)) for name, own in zip(names, figures, strict=True)
        }

    def _figures(self, names: Sequence[str], is_ready: bool) -> tuple[Doubles, Iterable[Figures]]:
        curves, figures = curves_of(self._parts, self._rows(names), is_ready), np.empty(len(names) * FIGURES)
        self._parts[0].forecaster.run(
            entries.summarise_rows, curves, len(self._parts), float(self.frame), figures
        )
        table = figures.reshape(-1, FIGURES).T
        probability, already = table[:2].tolist()
        known, earliest, *quantiles = table[2:].astype(int).tolist()
        low, median, high = ([None if frame == NONE else frame for frame in each] for each in quantiles)
        return curves, zip(probability, already, map(bool, known), earliest, low, median, high, strict=True)

    def _rows(self, names: Sequence[str]) -> list[list[int]]:
        """By part and name. A faction that lacks an item never orders it."""
        rows = [
            [each.timed[name] if name in each.timed else each.row_named(name) for name in names]
            for each in (part.forecaster for part in self._parts)
        ]
        if all(NONE in own for own in rows):
            for name, *own in zip(names, *rows, strict=True):
                if max(own) == NONE:
                    raise self._untimed(name)
        return rows

    def _item(self, name: str) -> Item:
        if len(self._parts) == 1:
            return self.catalog.item(self._matchup.faction, name)
        first, *others = self.catalog.items([part.forecaster.faction for part in self._parts], name).values()
        return first if all(each.name == first.name for each in others) else replace(first, name=first.key)

    def _untimed(self, name: str) -> UsageError:
        factions = [part.forecaster.faction for part in self._parts]
        for faction, item in self.catalog.items(factions, name).items():
            if item.is_given:
                ordered = faction.first_ordered(item).key
                return UsageError(
                    f"{name!r} is there from the start: the first that is ordered is {ordered!r}"
                )
        return UsageError(f"{name!r} cannot be timed: the games that this model learned from do not cover it")
