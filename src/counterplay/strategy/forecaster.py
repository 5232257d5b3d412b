"""One faction's trained network at work, on one case or on a batch. Its answers are arrays."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from counterplay.strategy.evidence import Evidence
from counterplay.strategy.game.catalog import Faction, Matchup
from counterplay.strategy.game.item import Item
from counterplay.strategy.inference import entries
from counterplay.strategy.inference.entries import FRAME, GIVEN, Floats
from counterplay.strategy.inference.network import Weights
from counterplay.strategy.inference.observations import start_sightings
from counterplay.strategy.inference.reports import SEEN, Report
from counterplay.strategy.inference.runner import PLAIN_CASES, Runner
from counterplay.strategy.inference.structs import ANYWHERE, NONE, SCOUTED, Doubles
from counterplay.strategy.inference.tables import item_numbers, tables_of
from counterplay.strategy.inference.timings import CURVE_SIZE, FIGURES, HIGH_FRAME, LOW_FRAME
from counterplay.strategy.rulebook import Rulebook

NOTHING = np.zeros(0)
"""In place of sightings, or of the tilt of a player without a history."""


class Forecaster:
    def __init__(self, rulebook: Rulebook, faction: Faction, weights: Weights) -> None:
        self.catalog, self.faction, self.rules = rulebook.catalog, faction, rulebook.rules(faction)
        self.tables = tables_of(self.catalog, faction, self.rules, weights)
        self.run = Runner(self.tables)
        self.item_numbers = item_numbers(faction)
        self.timed = {key: row for key, row in faction.row.items() if self.tables.items[row].is_timed}
        """The rows of the items whose timing it has learned."""
        self.matchups = [Matchup(faction, other) for other in (*self.catalog.factions.values(), None)]
        """By the opponent's number."""
        self.labels = slice(*self.tables.belief_layout[[2, 4]].tolist())
        """Where a belief has its odds and its possible labels."""
        self._is_compiled = False

    def compile(self) -> None:
        """Compile, or load from disk, all that a game under fog can call, so that none of its calls waits."""
        if not self._is_compiled:
            self.run.expect(PLAIN_CASES + 1)
            belief, seen = self.unscouted(0, 0), self.nothing_seen.copy()
            self.run(entries.note_one, seen, Report(SEEN, 0, 0, 1, 0.0, ANYWHERE, 0.0, 0), True)
            self.run(entries.collect_one, belief, seen)
            curves = curves_of([Inference(self, belief)], [[0]], is_ready=False)
            self.run(entries.summarise_rows, curves, 1, 0.0, np.empty(FIGURES))
            self._is_compiled = True

    def row_named(self, name: str) -> int:
        """By any name of an item; NONE if it is not timed, or is another faction's."""
        item = None if name in self._foreign_keys else self.faction.find(name)
        return self.timed.get(item.key, NONE) if item else NONE

    @cached_property
    def _foreign_keys(self) -> frozenset[str]:
        """A Random's every forecast asks for these, and looking a name up in vain is slow."""
        keys = (key for faction in self.catalog.factions.values() for key in faction.row)
        return frozenset(key for key in keys if self.faction.find(key) is None)

    @cached_property
    def fighters(self) -> dict[str, list[Item]]:
        """By the key of each unit that makes an army, its copies that are timed."""
        units = (
            each for each in self.faction.copies.values() if each[0].kind == "unit" and not each[0].minor
        )
        timed = {copies[0].key: [each for each in copies if each.key in self.timed] for copies in units}
        return {key: copies for key, copies in timed.items() if copies}

    @cached_property
    def nothing_seen(self) -> Doubles:
        """The numbers of empty `Sightings`."""
        seen = self.run.new_sightings()
        start_sightings(self.tables, entries.sightings_in(self.tables, seen))
        return seen

    def unscouted(self, against: int, era: int) -> Doubles:
        """A belief at frame 0, with nothing seen."""
        belief = self.run.new_belief()
        belief[:GIVEN] = 0, against, era, SCOUTED
        size = self.tables.belief_layout[0] - GIVEN
        belief[GIVEN:][:size] = self.nothing_seen[:size]
        return belief


class Inference:
    """One case, worked out as far as the labels. Its timings follow when they are asked for."""

    __slots__ = ("belief", "forecaster", "labels")

    def __init__(
        self, forecaster: Forecaster, belief: Doubles, tilt: Doubles = NOTHING, seen: Doubles = NOTHING
    ) -> None:
        forecaster.run.expect(1)
        forecaster.run(entries.forecast_one, belief, seen, tilt)
        self.forecaster, self.belief = forecaster, belief
        self.labels = belief[forecaster.labels]
        """The odds of each label, and then whether each is possible."""

    @property
    def frame(self) -> int:
        return int(self.belief[FRAME])


class Batch:
    """Many cases. Its arrays have a column for each."""

    def __init__(
        self, forecaster: Forecaster, evidence: Evidence, frames: Floats, tilts: Doubles | None
    ) -> None:
        """`tilts` has a row for each case."""
        self.forecaster, self.evidence, self._questions = forecaster, evidence, evidence.asked_at(frames)
        cases, tables, run = len(evidence.view), forecaster.tables, forecaster.run
        self._tilts = np.zeros((cases, 0)) if tilts is None else tilts
        self.answers = np.empty((cases, 2 * (tables.rows + tables.labels)))
        run.expect(cases)
        run(entries.forecast_many, run.new_belief(), self._questions, self._tilts, self.answers)
        ends = np.cumsum([tables.rows, tables.rows, tables.labels])
        self.earliest, self.latest, self._odds, self._possible = np.split(self.answers.T, ends)
        """The bounds, as the tech tree tightens them."""

    def labels(self, labelling: str) -> Doubles:
        """Probabilities by label."""
        return self._odds[self.forecaster.rules.spans[labelling]]

    def possible(self, labelling: str) -> NDArray[np.bool_]:
        return self._possible[self.forecaster.rules.spans[labelling]] > 0

    def inference(self, case: int) -> Inference:
        belief = self.forecaster.unscouted(0, 0)
        belief[: len(self._questions)] = self._questions[:, case]
        return Inference(self.forecaster, belief, self._tilts[case])

    def ordered_by(self, frame: int) -> Doubles:
        """By item, the probability that it is ordered no later than a frame."""
        found = np.empty(self._curves.size // CURVE_SIZE)
        self.forecaster.run(entries.read_rows, self._curves, 1, np.full(len(found), float(frame)), found)
        return found.reshape(-1, self.forecaster.tables.rows).T

    def ranges(self) -> Doubles:
        """The low end, the median and the high end of each item's time; -1 where it cannot come."""
        figures = np.empty(self._curves.size // CURVE_SIZE * FIGURES)
        self.forecaster.run(entries.summarise_rows, self._curves, 1, 0.0, figures)
        return figures.reshape(-1, self.forecaster.tables.rows, FIGURES).T[LOW_FRAME : HIGH_FRAME + 1]

    @cached_property
    def _curves(self) -> Doubles:
        rows = [range(self.forecaster.tables.rows)]
        cases = map(self.inference, range(len(self.answers)))
        return np.concatenate([curves_of([each], rows, is_ready=False) for each in cases])


class BatchCase:
    """One case of a batch, in the place of an `Inference`. Only its timings need the whole belief."""

    __slots__ = ("_batch", "_belief", "_case")

    def __init__(self, batch: Batch, case: int) -> None:
        self._batch, self._case = batch, case
        self._belief: Doubles | None = None

    @property
    def forecaster(self) -> Forecaster:
        return self._batch.forecaster

    @property
    def labels(self) -> Doubles:
        return self._batch.answers[self._case, 2 * self.forecaster.tables.rows :]

    @property
    def belief(self) -> Doubles:
        if self._belief is None:
            self._belief = self._batch.inference(self._case).belief
        return self._belief


Part = Inference | BatchCase
"""What is forecast of a player if he plays one faction. Only a Random has more than one."""


def curves_of(parts: Sequence[Part], rows: Sequence[Sequence[int]], is_ready: bool) -> Doubles:
    """Item by item, the curves of all parts. `rows` has each part's rows for the items."""
    curves = np.empty(len(rows[0]) * len(parts) * CURVE_SIZE)
    for place, (part, own) in enumerate(zip(parts, rows, strict=True)):
        room = curves[place * CURVE_SIZE :]
        part.forecaster.run(
            entries.draw_rows, part.belief, np.array(own, np.intp), is_ready, room, len(parts)
        )
    return curves
