"""A Random opponent before the first sighting: the forecasts of the factions he may play, evenly mixed."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from operator import itemgetter

import numpy as np

from counterplay.errors import UsageError, did_you_mean
from counterplay.strategy.forecast import Forecast, Timing
from counterplay.strategy.game.catalog import Catalog, Faction, Matchup, folded
from counterplay.strategy.game.clock import Time
from counterplay.strategy.inference import bins
from counterplay.strategy.inference.forecaster import HIGH, LOW
from counterplay.strategy.model import Model

RANDOM = Faction("Random", {"code": "R"})


def matchup_or_random(catalog: Catalog, text: str) -> Matchup:
    """Any matchup of the catalog, or one in which either side is Random: `RvT`, `random vs terran`, `ZvR`."""
    try:
        return catalog.matchup(text)
    except UsageError:
        sides = [*catalog.factions.values(), RANDOM]
        spellings = {folded(name): Matchup(RANDOM, None) for name in (RANDOM.name, RANDOM.code)}
        for own, other in ((own, other) for own in sides for other in sides):
            matchup = Matchup(own, None if other is RANDOM else other)
            pairs = (own.code, other.code), (own.name, other.name)
            spellings |= {folded(word.join(pair)): matchup for pair in pairs for word in ("v", "vs")}
        if folded(text) not in spellings:
            raise
        return spellings[folded(text)]


def trained_factions(model: Model) -> list[Faction]:
    """Those that a Random may turn out to play, in the catalog's order."""
    return [faction for name, faction in model.catalog.factions.items() if name in model.weights]


def no_such_item(catalog: Catalog, factions: Sequence[Faction], name: str) -> UsageError:
    names = [each for faction in factions for each in faction.names()]
    return UsageError(f"{name!r} is not an item of {catalog.name}.{did_you_mean(name, names)}")


class MixedForecast(Forecast):
    """Labels and items keep their own names. One that a single faction of three has is a third as likely."""

    def __init__(self, parts: Sequence[Forecast], matchup: Matchup) -> None:
        super().__init__(parts[0]._outlook, 0, matchup, parts[0].frame)
        self.parts = {part._matchup.faction: part for part in parts}
        """What would be forecast if he were known to play each faction."""

    @cached_property
    def labels(self) -> dict[str, dict[str, float]]:
        return {name: self._distribution(name) for part in self.parts.values() for name in part.labels}

    @property
    def settled(self) -> tuple[str, ...]:
        return ()

    def timing(self, item: str) -> Timing:
        return _mixed([part.timing(item) for part in self._having(item)], len(self.parts))

    def within(self, item: str, span: Time) -> float:
        return sum(part.within(item, span) for part in self._having(item)) / len(self.parts)

    @cached_property
    def timings(self) -> dict[str, Timing]:
        return self._by_key([part.timings for part in self.parts.values()])

    @property
    def threats(self) -> dict[str, Timing]:
        return self._by_key([part.threats for part in self.parts.values()])

    def _notable(self) -> list[Timing]:
        return []  # What the factions share, such as an expansion, is not told apart from its hall.

    def _distribution(self, labelling: str) -> dict[str, float]:
        odds: dict[str, float] = defaultdict(float)
        for part in self.parts.values():
            for label, probability in part._distribution(labelling).items():
                odds[label] += probability / len(self.parts)
        return dict(sorted(odds.items(), key=itemgetter(1), reverse=True))

    def _having(self, item: str) -> list[Forecast]:
        if having := [part for faction, part in self.parts.items() if faction.find(item)]:
            return having
        raise no_such_item(self._outlook.forecaster.catalog, [*self.parts], item)

    def _by_key(self, timings: Sequence[dict[str, Timing]]) -> dict[str, Timing]:
        keys = dict.fromkeys(key for each in timings for key in each)
        return {key: _mixed([each[key] for each in timings if key in each], len(self.parts)) for key in keys}


@dataclass(frozen=True, slots=True, repr=False)
class _MixedTiming(Timing):
    _parts: Sequence[Timing] = field(compare=False)
    _factions: int

    @property
    def ready(self) -> Timing:
        return _mixed([part.ready for part in self._parts], self._factions)


def _mixed(parts: Sequence[Timing], factions: int) -> Timing:
    """The parts are those of the factions that have the item. The others never order it."""
    first = parts[0]
    knots = np.sort(np.concatenate([part._knots for part in parts]), axis=0)
    reached = [bins.probability_by(part._knots, part._cumulative, knots[:, 0]) for part in parts]
    cumulative = np.maximum.accumulate(np.sum(reached, axis=0) / factions, dtype=np.float32)[:, None]
    item = first.item
    if any(part.item.name != item.name for part in parts):
        item = replace(item, name=item.key)
    timing = _MixedTiming(
        item,
        sum(part.probability for part in parts) / factions,
        sum(part.already for part in parts) / factions,
        sum(part.known for part in parts) == factions,
        min(part.earliest for part in parts),
        low=None,
        median=None,
        high=None,
        _knots=knots,
        _cumulative=cumulative,
        _now=first._now,
        _clock=first._clock,
        _parts=parts,
        _factions=factions,
    )
    return replace(timing, low=timing.quantile(LOW), median=timing.quantile(0.5), high=timing.quantile(HIGH))
