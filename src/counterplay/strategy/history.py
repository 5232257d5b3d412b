"""A personal prior: what one player did before, shrunk towards what everybody does."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from counterplay.strategy.forecaster import Forecaster, Inference
from counterplay.strategy.inference.labels import tilt_of, with_game
from counterplay.strategy.inference.structs import Doubles
from counterplay.strategy.rulebook import Rulebook
from counterplay.strategy.timeline import Timeline

Odds = Mapping[str, Mapping[str, float]]
"""By labelling and label."""


@dataclass(frozen=True, slots=True)
class History:
    """One player's habits, from which a forecast starts in place of everybody's."""

    counts: Mapping[str, Odds]
    """Games by matchup, labelling and label. A game that was only partly seen is shared among its labels."""

    @classmethod
    def of(cls, timelines: Sequence[Timeline], rulebook: Rulebook) -> "History":
        """From one player's games, the oldest first."""
        return cls.of_shares(
            (
                str(rulebook.matchup_of(timeline)),
                {name: {label: 1} for name, label in labels.items() if label},
            )
            for timeline, labels in zip(timelines, rulebook.label(timelines), strict=True)
        )

    @classmethod
    def of_shares(cls, games: Iterable[tuple[str, Odds]]) -> "History":
        """From each game's matchup and its share in each label, the oldest first."""
        counts: dict[str, dict[str, dict[str, float]]] = {}
        for matchup, labellings in games:
            for labelling, shares in labellings.items():
                own = counts.setdefault(matchup, {}).setdefault(labelling, {})
                own |= {
                    label: with_game(own.get(label, 0), shares.get(label, 0)) for label in {**own, **shares}
                }
        return cls(counts)

    def tilt(self, forecaster: Forecaster, against: int, era: int) -> Doubles:
        """For each label, how much likelier it is of this player than of anybody."""
        rules, played = forecaster.rules, self.counts.get(str(forecaster.matchups[against]), {})
        games = [
            played.get(name, {}).get(label, 0)
            for name, span in rules.spans.items()
            for label in rules.labels[span]
        ]
        general = Inference(forecaster, forecaster.unscouted(against, era)).labels.tolist()
        return np.array([*map(tilt_of, games, general)])
