"""A game as the engine knows it: its catalog, and the labellings that name its builds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from counterplay.strategy.evidence import Evidence, from_replays
from counterplay.strategy.game.catalog import Catalog, Faction, Matchup
from counterplay.strategy.game.rules import Rules, Trees
from counterplay.strategy.inference.entries import allow_many
from counterplay.strategy.inference.runner import Runner
from counterplay.strategy.inference.tables import tables_of
from counterplay.strategy.sides import Sides, stack
from counterplay.strategy.timeline import Timeline

_PLAIN_CASES = 1000
"""Labelling is quick even as plain Python."""

Labels = dict[str, str | None]
"""A label for each labelling; None where the game ended before it was settled."""


class Rulebook:
    def __init__(self, catalog: Catalog, labellings: Mapping[str, Trees]) -> None:
        self.catalog = catalog
        self.labellings = labellings
        self._rules: dict[str, Rules] = {}
        self._runners: dict[str, Runner] = {}

    def __repr__(self) -> str:
        return f"Rulebook({self.catalog.name!r}, labellings={list(self.labellings)})"

    def rules(self, faction: Faction) -> Rules:
        if faction.name not in self._rules:
            self._rules[faction.name] = Rules(self.catalog, faction, self.labellings)
        return self._rules[faction.name]

    def runner(self, faction: Faction) -> Runner:
        """For the kernels that need no network."""
        if faction.name not in self._runners:
            tables = tables_of(self.catalog, faction, self.rules(faction), {})
            self._runners[faction.name] = Runner(tables, _PLAIN_CASES)
        return self._runners[faction.name]

    def matchup_of(self, timeline: Timeline) -> Matchup:
        faction = self.catalog.faction
        return Matchup(faction(timeline.faction), faction(timeline.opponent) if timeline.opponent else None)

    def by_faction(self, timelines: Sequence[Timeline]) -> dict[Faction, list[int]]:
        """The positions of each faction's timelines."""
        positions: dict[Faction, list[int]] = {}
        for place, timeline in enumerate(timelines):
            positions.setdefault(self.catalog.faction(timeline.faction), []).append(place)
        return positions

    def label(self, timelines: Sequence[Timeline]) -> list[Labels]:
        """What each timeline settles. Many at once cost far less than one at a time."""
        answers: list[Labels] = [{} for _ in timelines]
        for faction, places in self.by_faction(timelines).items():
            rules = self.rules(faction)
            outcomes = self.outcomes([timelines[place] for place in places], faction)
            for name, span in rules.spans.items():
                settled = (outcomes[span].sum(axis=0) == 1).tolist()
                best = (outcomes[span].argmax(axis=0) + span.start).tolist()
                for place, is_settled, label in zip(places, settled, best, strict=True):
                    answers[place][name] = rules.labels[label] if is_settled else None
        return answers

    def outcomes(self, timelines: Sequence[Timeline], faction: Faction) -> NDArray[np.bool_]:
        """For each label and timeline, whether it is still possible at the end."""
        possible = self.possible_at_end(stack(timelines, self.catalog, faction), faction)
        spans = self.rules(faction).spans
        if by_orders := [spans[name] for name in self.catalog.labelled_by_orders if name in spans]:
            as_ordered = self.possible_at_end(
                stack(timelines, self.catalog, faction, as_ordered=True), faction
            )
            for span in by_orders:
                possible[span] = as_ordered[span]
        return self.with_given_labels(possible, timelines, faction)

    def with_given_labels(
        self, possible: NDArray[np.bool_], timelines: Sequence[Timeline], faction: Faction
    ) -> NDArray[np.bool_]:
        """Make each label that came with the data the only possible one, in place."""
        rules = self.rules(faction)
        for case, timeline in enumerate(timelines):
            for name, label in timeline.labels.items():
                if (span := rules.spans.get(name)) and label in rules.labels[span]:
                    possible[span, case] = [each == label for each in rules.labels[span]]
        return possible

    def possible(
        self, faction: Faction, evidence: Evidence, final: NDArray[np.bool_] | None = None
    ) -> NDArray[np.bool_]:
        """For each label and case, whether the evidence still allows it. A lone possible label is certain.

        `final` marks, by item and case, what will never be ordered if it has not been.
        """
        run, cases = self.runner(faction), len(evidence.view)
        possible = np.empty((run.tables.labels, cases), bool)
        final = np.zeros(evidence.latest.shape, bool) if final is None else np.ascontiguousarray(final)
        run.expect(cases)
        run(allow_many, run.new_belief(), evidence.asked_at(np.zeros(1, np.float32)), possible, final)
        return possible

    def possible_at_end(self, sides: Sides, faction: Faction) -> NDArray[np.bool_]:
        rules, evidence = self.rules(faction), from_replays(sides, sides.end)
        possible = self.possible(faction, evidence)
        if rules.closed:
            final = self.possible(faction, evidence, sides.covered & sides.over)
            for name in rules.closed:
                possible[rules.spans[name]] = final[rules.spans[name]]
        return possible


@dataclass(frozen=True, slots=True)
class Games:
    """Timelines, and the rulebook whose names they use."""

    rulebook: Rulebook
    timelines: Sequence[Timeline] = field(repr=False)
    skipped: Mapping[str, str] = field(default_factory=dict, repr=False)
    """The sound replays for which the model does not hold, each with the reason."""
