"""The observations of a player of one faction, and the bounds that they come to at any time."""

from bisect import bisect_left, bisect_right, insort
from collections.abc import Iterable, Sequence
from operator import attrgetter

from counterplay.strategy.forecaster import ANYBODY, Forecaster, Inference
from counterplay.strategy.game.catalog import Matchup
from counterplay.strategy.history import History
from counterplay.strategy.inference import entries
from counterplay.strategy.inference.entries import FRAME, GIVEN
from counterplay.strategy.inference.observations import (
    ABSENT,
    BUILT,
    LATER,
    ORDERED,
    SEEN,
    Report,
    latest_order,
)
from counterplay.strategy.inference.structs import NONE, Belief, Doubles
from counterplay.strategy.inference.tables import PLACE_NUMBERS
from counterplay.strategy.observation import Observation

KEPT_AS_GIVEN = 256
"""Past this many observations, a repeat is not kept, and a fresh absence takes the place of the last."""

_FRAME = attrgetter("frame")
_VERBS = {"seen": SEEN, "ordered": ORDERED, "absent": ABSENT}
_IDS = 2**52
"""Ids are kept as doubles."""


class ScoutingLog:
    def __init__(
        self, forecaster: Forecaster, matchup: Matchup, era: str | None, history: History | None
    ) -> None:
        self.forecaster, self.matchup, self.faction = forecaster, matchup, matchup.faction
        self._catalog, self._run = forecaster.catalog, forecaster.run
        setting = (
            self._catalog.faction_number(matchup.opponent and matchup.opponent.name),
            self._catalog.era_number(era),
        )
        self._question = forecaster.unscouted(*setting)[:GIVEN].copy()
        self._tilt = history.tilt(forecaster, *setting) if history else ANYBODY

        self.observations: list[Observation] = []
        """Earliest first."""
        self._seen = forecaster.nothing_seen.copy()
        self._renewed: dict[object, Observation] = {}
        self._exact: dict[int, float] = {}
        """The rows that were said to be first ordered at exactly some frame."""

    def add(self, new: Observation) -> None:
        news = self._run(entries.note_one, self._seen, self._report(new), False)
        if new.verb == "ordered":
            self._exact = self._exact_with(new)
        if len(self.observations) >= KEPT_AS_GIVEN:
            if not news:
                return
            if news == LATER:
                self._drop_what_is_renewed_by(new)
        insort(self.observations, new, key=_FRAME)

    def until(self, frame: int) -> Sequence[Observation]:
        return self.observations[: bisect_right(self.observations, frame, key=_FRAME)]

    def belief(self, frame: int, observations: Iterable[Observation] | None = None) -> tuple[Doubles, int]:
        """The numbers of a `Belief` from his observations up to a frame, or from others in their place.

        With them comes its frame, which is later if something was seen before it can have been ordered.
        """
        if observations is None and self.observations and self.observations[-1].frame > frame:
            observations = self.until(frame)
        belief, not_before = self._collected(
            self._seen if observations is None else self._with(self.forecaster.nothing_seen, observations)
        )
        return belief, max(frame, not_before)

    def infer(self, belief: Doubles, frame: int) -> Inference:
        belief[FRAME] = frame
        return Inference(self.forecaster, belief, self._tilt)

    def known(self, seen: Doubles | None = None) -> Belief:
        """Its `given` bounds are all that was said, and its `latest` adds what the tech tree implies."""
        return entries.belief_in(
            self.forecaster.tables, self._collected(self._seen if seen is None else seen)[0]
        )

    def impossibility(self, new: Observation) -> str | None:
        """Why the game cannot produce an observation, alone or beside those that came before it."""
        tables, items, clock, report = (
            self.forecaster.tables,
            self.faction.items,
            self._catalog.clock,
            self._report(new),
        )
        if (row := self._run(entries.note_one, self._seen, report, True)) != NONE:
            too_soon = tables.items[row].soonest - latest_order(tables, report, row)
            soonest = clock.text(new.frame + too_soon + clock.second - 1)
            return f"the game allows no {items[row].name} so soon. The earliest time for this is {soonest}"
        if exact := self._exact_with(new) if new.verb == "ordered" else self._exact:
            needed = self.known(self._with(self._seen, [new])).latest
            for row, frame in exact.items():
                if needed[row] < frame:
                    return (
                        f"{items[row].name} would be first ordered at {clock.text(frame)}, but the other "
                        f"observations need it by {clock.text(max(needed[row], 0))}"
                    )
        return None

    def _report(self, new: Observation) -> Report:
        verb, unit_id = _VERBS[new.verb], NONE if new.unit_id is None else new.unit_id % _IDS
        if new.supply is not None and verb == SEEN:
            # Each line of a build is one more building, so it gets an id of its own.
            verb, unit_id = BUILT, _IDS + new.supply
        item, progress = (
            self.forecaster.item_numbers[new.item.key],
            NONE if new.progress is None else new.progress,
        )
        return Report(
            verb,
            item,
            new.frame,
            min(new.count, 999),
            float(progress),
            PLACE_NUMBERS[new.where],
            float(unit_id),
        )

    def _with(self, seen: Doubles, observations: Iterable[Observation]) -> Doubles:
        seen = seen.copy()
        for each in observations:
            self._run(entries.note_one, seen, self._report(each), False)
        return seen

    def _collected(self, seen: Doubles) -> tuple[Doubles, int]:
        belief = self._run.new_belief()
        belief[:GIVEN] = self._question
        return belief, int(self._run(entries.collect_one, seen, belief))

    def _exact_with(self, order: Observation) -> dict[int, float]:
        earliest = self._with(self.forecaster.nothing_seen, [order])[: len(self.faction.items)]
        return self._exact | dict.fromkeys(earliest.nonzero()[0].tolist(), order.frame)

    def _drop_what_is_renewed_by(self, new: Observation) -> None:
        subject = new.verb, new.item.key, new.count, new.where
        if old := self._renewed.get(subject):
            start = bisect_left(self.observations, old.frame, key=_FRAME)
            del self.observations[self.observations.index(old, start)]
        self._renewed[subject] = new
