"""One faction's catalog and rules as the rows of the C tables, whose structs are in `tables.h.jinja`.

What an observation does is not written twice: the Python side is asked, and its answers are stored.
"""

from collections.abc import Iterable, Sequence
from itertools import accumulate

import numpy as np

from counterplay.bots.memory_file import word
from counterplay.bots.predicates import timed_tiers
from counterplay.export.strategy_weights import PackedNetwork, padded
from counterplay.strategy.game.catalog import Faction
from counterplay.strategy.game.item import PLACES, Item, Place
from counterplay.strategy.inference.bounding import Bound, counted_as, dating, missable, said_by
from counterplay.strategy.inference.evidence import LATEST
from counterplay.strategy.inference.network import DIRECT_GAIN
from counterplay.strategy.model import Model
from counterplay.strategy.observation import Verb, observation

Row = tuple[object, ...]

_NONE = -1
_ENROL, _END = 4, 5
_WAYS: tuple[tuple[Verb, float | None, int | None], ...] = (
    *(("seen", progress, unit_id) for unit_id in (None, 0) for progress in (None, 0.0)),
    ("ordered", None, None),
    ("absent", None, None),
)
"""Each way to observe an item: its verb, its progress and its unit's id."""
_PLACES = (None, *PLACES)


class FactionTables:
    """A table that C walks up to the next row ends with a spare one. So does any that could be empty."""

    def __init__(
        self, model: Model, faction: Faction, items: Sequence[str], labels: Sequence[tuple[str, str]]
    ) -> None:
        """`items` and `labels` are those of all factions, in the order of their numbers."""
        self._model, self._faction, self._horizon = model, faction, model.catalog.horizon
        self._forecaster = model.forecaster(faction)
        self.network = PackedNetwork(self._forecaster.weights)
        self.effects: list[Row] = []
        self._effect_lists: dict[tuple[Row, ...], int] = {}
        self._kinds: dict[Item, int] = {}

        self.subjects = [self._subject(key) for key in items]
        self._add_rows()
        self._add_rosters()
        self._add_rules(labels)
        rules = self._forecaster.rules
        self.counts = [len(faction.items), faction.building_count, len(self._kinds)]
        self.counts += [len(self.conditions) - 1, len(rules.paths), len(rules.labels)]
        self.sizes = {
            "ROWS": len(faction.items),
            "ROSTERS": len(self._kinds),
            "STANDINGS": sum(map(self._capacity, self._kinds)),
            "CONDITIONS": len(self.conditions),
            "SLOTS": padded(len(rules.labels)),
            "INPUTS": self.network.inputs,
            "WIDTH": self.network.width,
        }

    def _subject(self, key: str) -> Row:
        item = self._faction.find(key)
        if item is None:
            return _NONE, 0, [[_NONE]]
        effects = [[self._effects_of(key, place, *way) for way in _WAYS] for place in _PLACES]
        return self._forecaster.timed.get(item.key, _NONE), item.build_frames, effects

    def _effects_of(
        self, key: str, place: Place | None, verb: Verb, progress: float | None, unit_id: int | None
    ) -> int:
        """At frame 0, so that each frame is an offset."""
        probe = observation(self._model.catalog, self._faction, verb, key, 0, 1, progress, place, unit_id)
        enrolments = [
            (_ENROL, self._kinds.setdefault(kind, len(self._kinds)), *standing)
            for kind, standing in (() if unit_id is None else counted_as(probe, self._faction))
        ]
        return self._listed(said_by(probe, self._faction, self._horizon), enrolments)

    def _listed(self, bounds: Iterable[Bound], enrolments: Iterable[Row] = ()) -> int:
        """Where a list of effects starts. Many observations share one."""
        said = [(layer, self._faction.row[item.key], frames, 0, 0) for layer, item, frames in bounds]
        effects = (*said, *enrolments, (_END, 0, 0, 0, 0))
        if effects not in self._effect_lists:
            self._effect_lists[effects] = len(self.effects)
            self.effects += effects
        return self._effect_lists[effects]

    def _add_rows(self) -> None:
        faction, prerequisites = self._faction, self._faction.prerequisites
        tier_of = {
            key: tier for tier, keys in enumerate(timed_tiers(self._model, faction), 1) for key in keys
        }
        self.rows: list[Row] = []
        self.needs: list[Row] = []
        self.releases: list[Row] = []
        self.absences: list[Row] = []
        depth = len(prerequisites.ancestors)
        for row, item in enumerate(faction.items):
            missed = [
                self._effects_of(item.key, place, "absent", None, None)
                if item in missable(faction, place)
                else self._listed(())
                for place in PLACES[:2]
            ]
            usual = (prerequisites.earliest[row, 0], *self._forecaster.weights["usual"][row])
            is_timed, tier = item.key in self._forecaster.timed, tier_of.get(item.key, 0)
            self.rows.append((*usual, is_timed, tier, len(self.needs), missed, word(item.key)))
            direct = DIRECT_GAIN * self._forecaster.weights["direct"][row].T
            exact, dated, absent = np.split(direct, [depth, 2 * depth])
            self.absences += map(tuple, absent)
            for needed in np.unique(prerequisites.ancestors[:, row]).tolist():
                self.needs.append((needed, prerequisites.lead[needed, row]))
                ranks = prerequisites.ancestors[:, row] == needed
                self.releases += tuple(exact[ranks].sum(axis=0)), tuple(dated[ranks].sum(axis=0))
        self.rows.append((0, 0, 0, 0, 0, len(self.needs), [0, 0], ""))

    def _add_rosters(self) -> None:
        self.rosters: list[Row] = []
        self.copies: list[int] = []
        first = 0
        for kind in self._kinds:
            capacity = self._capacity(kind)
            self.rosters.append((first, capacity, kind.starts_with, len(self.copies)))
            first += capacity
            numbers = range(kind.starts_with + 1, capacity + 1)
            for copy in filter(None, (self._faction.copy(kind, number) for number in numbers)):
                there = Bound(LATEST, copy, 0)
                dated = dating(copy, 0, self._faction, self._horizon)
                self.copies += self._listed([there]), self._listed([there, *dated])
        self.rosters.append((0, 0, 0, 0))
        self.copies.append(0)

    def _capacity(self, kind: Item) -> int:
        return sum(item.type == kind.type for item in self._faction.by_key.values())

    def _add_rules(self, labels: Sequence[tuple[str, str]]) -> None:
        rules, everyone = self._forecaster.rules, range(len(self._model.catalog.factions) + 1)
        numbers: dict[tuple[int, int, int], int] = {}
        self.paths: list[Row] = []
        self.path_conditions: list[int] = []
        for path in rules.paths:
            against = [each in path.opponents for each in everyone]
            self.paths.append((path.label, len(self.path_conditions), against))
            self.path_conditions += [numbers.setdefault(each, len(numbers)) for each in path.conditions]
        self.paths.append((0, len(self.path_conditions), [0]))
        self.path_conditions.append(0)
        self.conditions = [
            (winner, rival, np.float32(frames)) for winner, rival, frames in (*numbers, (0, 0, 0))
        ]

        own = {
            name: rules.labels[rules.spans.get(name, slice(0))] for name in self._model.rulebook.labellings
        }
        self.spans = [0, *accumulate(map(len, own.values()))]
        self.label_of_slot = [*(labels.index((name, label)) for name in own for label in own[name]), _NONE]
