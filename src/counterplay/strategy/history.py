"""A personal prior: what one player did before, shrunk towards what everybody does."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from counterplay.strategy.arrays import Floats
from counterplay.strategy.inference.evidence import SCOUTED, Evidence, no_bounds
from counterplay.strategy.inference.forecaster import Forecaster, Outlook
from counterplay.strategy.rulebook import Rulebook
from counterplay.strategy.timeline import Timeline

GENERAL_GAMES = 6.0
"""The general model counts for as much as this many of the player's own games."""
FADING = 0.7
"""Each game leaves this much of the weight of his other labels. Only a habit that he breaks fades."""
RAREST = 1e-4

Counts = Mapping[str, Mapping[str, Mapping[str, float]]]


@dataclass(frozen=True, slots=True)
class History:
    """One player's habits, from which a forecast starts in place of everybody's."""

    counts: Counts
    """Games by matchup, labelling and label. A game that was only partly seen is shared among its labels."""

    @classmethod
    def of(cls, timelines: Sequence[Timeline], rulebook: Rulebook) -> "History":
        """From one player's games, the oldest first."""
        counts: dict[str, dict[str, dict[str, float]]] = {}
        for timeline, labels in zip(timelines, rulebook.label(timelines), strict=True):
            matchup = str(rulebook.matchup_of(timeline))
            for labelling, label in labels.items():
                if label is not None:
                    games = counts.setdefault(matchup, {}).setdefault(labelling, {})
                    own = games.get(label, 0) + 1
                    games |= {each: weight * FADING for each, weight in games.items()} | {label: own}
        return cls(counts)

    def tilt(self, forecaster: Forecaster, opponents: NDArray[np.intp], eras: NDArray[np.intp]) -> Floats:
        """For each label and case, the log of how much likelier it is of this player than of anybody.

        By Bayes' rule, adding this to any forecast's logits swaps the general prior for the personal one.
        """
        faction, rules = forecaster.faction, forecaster.rules
        nothing = no_bounds(len(faction.items), len(opponents))
        blank = forecaster.inputs.digest(Evidence(nothing, opponents, eras, np.full_like(eras, SCOUTED)))
        general = Outlook(forecaster, blank, np.zeros(1, np.float32))
        tilt = np.zeros((len(rules.labels), len(opponents)), np.float32)
        for labelling, span in rules.spans.items():
            played = [self.counts.get(str(each), {}).get(labelling, {}) for each in forecaster.matchups]
            games = np.array([[each.get(label, 0) for each in played] for label in rules.labels[span]])
            expected = GENERAL_GAMES * np.maximum(general.labels(labelling), RAREST)
            tilt[span] = np.log1p(games[:, opponents] / expected)
        return tilt
