"""The observations of a player of one faction, and what they come to at any time."""

from bisect import bisect_left, bisect_right, insort
from collections.abc import Sequence
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from counterplay.strategy.arrays import NEVER, Floats
from counterplay.strategy.forecast import Forecast
from counterplay.strategy.game.catalog import Matchup
from counterplay.strategy.game.item import Item
from counterplay.strategy.history import History
from counterplay.strategy.inference.bounding import Ledger, News, said_by
from counterplay.strategy.inference.evidence import EARLIEST, LATEST, SCOUTED, Evidence
from counterplay.strategy.inference.forecaster import Forecaster, Outlook
from counterplay.strategy.inference.inputs import Digest
from counterplay.strategy.observation import Observation

KEPT_AS_GIVEN = 256
"""Past this many observations, a repeat is not kept, and a fresh absence takes the place of the last."""

_FRAME = attrgetter("frame")


class _Noted(NamedTuple):
    digest: Digest
    not_before: int
    """What was seen impossibly early moves the clock on to when it can have been ordered."""


class Notebook:
    def __init__(
        self, forecaster: Forecaster, matchup: Matchup, era: str | None, history: History | None = None
    ) -> None:
        self.matchup, self.faction = matchup, matchup.faction
        self._forecaster, self._catalog = forecaster, forecaster.catalog
        against = self._catalog.faction_number(matchup.opponent.name if matchup.opponent else None)
        self._setting = np.array([[against], [self._catalog.era_number(era)], [SCOUTED]])
        self._tilt = history.tilt(forecaster, *self._setting[:2]) if history else None

        self.observations: list[Observation] = []
        """Earliest first."""
        self.ledger = Ledger(self.faction, self._catalog.horizon)
        self._renewed: dict[object, Observation] = {}
        self._exact: dict[str, int] = {}
        """The items that were said to be first ordered at exactly some frame."""
        self._of_all: _Noted | None = None
        self._of_first: tuple[int, _Noted] | None = None

    def add(self, new: Observation) -> None:
        news = self.ledger.add(new)
        if news:
            self._of_all = None
        if new.verb == "ordered":
            self._exact = self._exact_with(new)
        if len(self.observations) >= KEPT_AS_GIVEN:
            if not news:
                return
            if news == News.LATER:
                self._drop_what_is_renewed_by(new)
        insort(self.observations, new, key=_FRAME)
        self._of_first = None

    def forecast(self, frame: int) -> Forecast:
        """From the observations up to this frame. Later ones play no part."""
        count = bisect_right(self.observations, frame, key=_FRAME)
        if count == len(self.observations):
            noted = self._of_all = self._of_all or self._digested(self.ledger.bounds()[:, :, None])
        else:
            if self._of_first is None or self._of_first[0] != count:
                self._of_first = count, self._digested(self._bounds([self.observations[:count]]))
            noted = self._of_first[1]
        frame = max(frame, noted.not_before)
        return Forecast(self._outlook(noted, frame), 0, self.matchup, frame)

    def outlook(self, cases: Sequence[Sequence[Observation]], frame: int) -> Outlook:
        """What would be forecast after each of several sets of observations, in place of its own."""
        return self._outlook(self._digested(self._bounds(cases)), frame)

    def not_yet_seen(self, items: Sequence[Item]) -> list[Item]:
        latest = self.ledger.bounds()[LATEST]
        return [item for item in items if latest[self.faction.row[item.key]] == NEVER]

    def impossibility(self, new: Observation) -> str | None:
        """Why the game cannot produce an observation, alone or beside those that came before it."""
        faction, clock, prerequisites = self.faction, self._catalog.clock, self.faction.prerequisites
        for layer, item, frame in said_by(new, faction, self._catalog.horizon):
            first = int(prerequisites.earliest.item(faction.row[item.key]))
            if layer == LATEST and frame < first:
                soonest = clock.text(new.frame + first - frame + clock.second - 1)
                return f"the game allows no {item.name} so soon. The earliest time for this is {soonest}"
        if exact := self._exact_with(new) if new.verb == "ordered" else self._exact:
            trial = self.ledger.copy()
            trial.add(new)
            needed = prerequisites.pushed_earlier(trial.bounds()[LATEST, :, None])
            for key, frame in exact.items():
                if (latest := needed.item(faction.row[key])) < frame:
                    return (
                        f"{faction.by_key[key].name} would be first ordered at {clock.text(frame)}, but the "
                        f"other observations need it by {clock.text(max(latest, 0))}"
                    )
        return None

    def _exact_with(self, order: Observation) -> dict[str, int]:
        said = said_by(order, self.faction, self._catalog.horizon)
        return self._exact | {item.key: frame for layer, item, frame in said if layer == EARLIEST}

    def _drop_what_is_renewed_by(self, new: Observation) -> None:
        subject = new.verb, new.item.key, new.count, new.where
        if old := self._renewed.get(subject):
            start = bisect_left(self.observations, old.frame, key=_FRAME)
            del self.observations[self.observations.index(old, start)]
        self._renewed[subject] = new

    def _bounds(self, cases: Sequence[Sequence[Observation]]) -> Floats:
        return np.stack([Ledger(self.faction, self._catalog.horizon, case).bounds() for case in cases], -1)

    def _digested(self, bounds: Floats) -> _Noted:
        latest = bounds[LATEST]
        evidence = Evidence(bounds, *self._setting.repeat(latest.shape[1], axis=1))
        not_before = max(latest[latest < NEVER].tolist(), default=0)
        return _Noted(self._forecaster.inputs.digest(evidence), int(not_before))

    def _outlook(self, noted: _Noted, frame: int) -> Outlook:
        frames = np.array([max(frame, noted.not_before)], np.float32)
        return Outlook(self._forecaster, noted.digest, frames, self._tilt)
