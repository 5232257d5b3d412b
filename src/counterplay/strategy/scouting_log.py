"""The observations of a player of one faction, and the bounds that they come to at any time."""

from bisect import bisect_left, bisect_right, insort
from collections.abc import Iterable, Sequence
from operator import attrgetter
from typing import get_args

from counterplay.strategy.forecaster import NOTHING, Forecaster, Inference
from counterplay.strategy.game.catalog import Matchup
from counterplay.strategy.history import History
from counterplay.strategy.inference import entries
from counterplay.strategy.inference.bounds import LATER
from counterplay.strategy.inference.entries import FRAME, GIVEN
from counterplay.strategy.inference.reports import Report, latest_order
from counterplay.strategy.inference.structs import NONE, Belief, Doubles
from counterplay.strategy.inference.tables import PLACE_NUMBERS
from counterplay.strategy.observation import Observation, Verb

KEPT_AS_GIVEN = 256
"""Past this many observations, a repeat is not kept, and a fresh absence takes the place of the last."""

_FRAME = attrgetter("frame")
_VERBS = {verb: number for number, verb in enumerate(get_args(Verb))}
_IDS = 2**49
"""Ids are kept as doubles, below those that stand for the lines of a build."""


def report_of(said: Observation, item: int) -> Report:
    """As the kernels take it, with its item's number."""
    progress = NONE if said.progress is None else said.progress
    unit_id = NONE if said.unit_id is None else said.unit_id % _IDS
    verb, count, place = _VERBS[said.verb], min(said.count, 999), PLACE_NUMBERS[said.where]
    return Report(
        verb, item, said.frame, count, float(progress), place, float(unit_id), int(said.supply or 0)
    )


class ScoutingLog:
    def __init__(
        self, forecaster: Forecaster, matchup: Matchup, era: str | None, history: History | None
    ) -> None:
        self.forecaster, self.matchup, self.faction = forecaster, matchup, matchup.faction
        self._catalog, self._run = forecaster.catalog, forecaster.run
        setting = (
            self._catalog.faction_number(matchup.opponent.name if matchup.opponent else None),
            self._catalog.era_number(era),
        )
        self._question = forecaster.unscouted(*setting)[:GIVEN].copy()
        self._tilt = history.tilt(forecaster, *setting) if history else NOTHING

        self.observations: list[Observation] = []
        """Earliest first."""
        self._seen = forecaster.nothing_seen.copy()
        self._renewed: dict[object, Observation] = {}
        self._exact: dict[int, float] = {}
        """The rows that were said to be first ordered at exactly some frame."""

    def add(self, new: Observation, strict: bool = False) -> str | None:
        """With `strict`, what the game cannot produce is not added, and this says why."""
        exact = self._exact_with(new) if new.verb == "ordered" else self._exact
        if strict and exact and (fault := self.impossibility(new)):
            return fault
        news = self._run(entries.note_one, self._seen, self._report(new), strict)
        if news < 0:
            return self.impossibility(new)
        self._exact = exact
        if len(self.observations) >= KEPT_AS_GIVEN:
            if not news:
                return None
            if news == LATER:
                self._drop_what_is_renewed_by(new)
        insort(self.observations, new, key=_FRAME)
        return None

    def until(self, frame: int) -> Sequence[Observation]:
        return self.observations[: bisect_right(self.observations, frame, key=_FRAME)]

    def infer(self, frame: int, observations: Iterable[Observation] | None = None) -> Inference:
        """From his observations up to a frame, or from others in their place.

        Its own frame is later if something was seen before it can have been ordered.
        """
        if observations is None and self.observations and self.observations[-1].frame > frame:
            observations = self.until(frame)
        seen = self._seen if observations is None else self._with(self.forecaster.nothing_seen, observations)
        return Inference(self.forecaster, self._asked_at(frame), self._tilt, seen)

    def known(self, seen: Doubles | None = None) -> Belief:
        """Its `given` bounds are all that was said, and its `latest` adds what the tech tree implies."""
        belief = self._asked_at(0)
        self._run(entries.collect_one, belief, self._seen if seen is None else seen)
        return entries.belief_in(self.forecaster.tables, belief)

    def impossibility(self, new: Observation) -> str | None:
        """Why the game cannot produce an observation, alone or beside those that came before it."""
        tables, items, clock = self.forecaster.tables, self.faction.items, self._catalog.clock
        trial, report = self._seen.copy(), self._report(new)
        if (row := -1 - self._run(entries.note_one, trial, report, True)) >= 0:
            too_soon = tables.items[row].soonest - latest_order(tables, report, row)
            soonest = clock.text(new.frame + too_soon + clock.second - 1)
            return f"the game allows no {items[row].name} so soon. The earliest time for this is {soonest}"
        needed = self.known(trial).latest
        for row, frame in (self._exact_with(new) if new.verb == "ordered" else self._exact).items():
            if needed[row] < frame:
                return (
                    f"{items[row].name} would be first ordered at {clock.text(frame)}, but the other "
                    f"observations need it by {clock.text(max(needed[row], 0))}"
                )
        return None

    def _report(self, new: Observation) -> Report:
        if new.verb == "mine":
            return report_of(new, self._catalog.watched.index(new.item.key))
        return report_of(new, self.forecaster.item_numbers[new.item.key])

    def _with(self, seen: Doubles, observations: Iterable[Observation]) -> Doubles:
        seen = seen.copy()
        for each in observations:
            self._run(entries.note_one, seen, self._report(each), False)
        return seen

    def _asked_at(self, frame: int) -> Doubles:
        belief = self._run.new_belief()
        belief[:GIVEN] = self._question
        belief[FRAME] = frame
        return belief

    def _exact_with(self, order: Observation) -> dict[int, float]:
        alone = self._with(self.forecaster.nothing_seen, [order])
        earliest = entries.bounds_in(self.forecaster.tables, alone).earliest
        return self._exact | dict.fromkeys(earliest.nonzero()[0].tolist(), order.frame)

    def _drop_what_is_renewed_by(self, new: Observation) -> None:
        subject = new.verb, new.item.key, new.count, new.where, new.unit_id if new.item.starts_with else None
        if old := self._renewed.get(subject):
            start = bisect_left(self.observations, old.frame, key=_FRAME)
            del self.observations[self.observations.index(old, start)]
        self._renewed[subject] = new
