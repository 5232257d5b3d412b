"""Where a forecast starts: one player's habits, shrunk towards today's ladder, and that towards the model."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from counterplay.strategy.forecaster import Forecaster, Inference
from counterplay.strategy.inference.labels import RAREST, tilt_of, with_game
from counterplay.strategy.inference.structs import Doubles
from counterplay.strategy.rulebook import Labels, Rulebook
from counterplay.strategy.timeline import Timeline

Odds = Mapping[str, Mapping[str, float]]
"""By labelling and label."""

MODEL_GAMES = 10.0
"""Beside the ladder, the model counts for as much as this many games of a matchup."""
HALF_LIFE = 50
"""A game of the ladder counts half when this many of its matchup have followed it."""
LADDER_GAMES = 5 * HALF_LIFE
"""Older games of a matchup would count for next to nothing."""


class LadderGame(NamedTuple):
    """One side of a recent game, by whomever."""

    matchup: str
    era: str
    player: str
    labels: Labels


@dataclass(frozen=True, slots=True)
class History:
    """What a forecast starts from: a player's habits, how the ladder plays, or both."""

    counts: Mapping[str, Odds] = field(default_factory=dict)
    """His games by matchup, labelling and label. One that was only partly seen is shared among its labels."""
    ladder: Mapping[tuple[str, str], Odds] = field(default_factory=dict)
    """The weight of everybody's recent games, by matchup and era, labelling and label."""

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

    def on_ladder(self, games: Iterable[LadderGame]) -> "History":
        """The same habits, on top of how some games were played. The newest comes first."""
        ladder: dict[tuple[str, str], dict[str, dict[str, float]]] = {}
        newer: Counter[tuple[str, ...]] = Counter()
        for matchup, era, player, labels in games:
            # One player's many games, such as those of the library's owner, must not pass for everybody's.
            weight = 0.5 ** (newer[matchup, era] / HALF_LIFE) / (1 + newer[matchup, era, player])
            newer.update([(matchup, era), (matchup, era, player)])
            for labelling, label in labels.items():
                if label:
                    weights = ladder.setdefault((matchup, era), {}).setdefault(labelling, {})
                    weights[label] = weights.get(label, 0) + weight
        return replace(self, ladder=ladder)

    def tilt(self, forecaster: Forecaster, against: int, era: int) -> Doubles:
        """For each label, how much likelier it is of this player, on this ladder, than the model has it."""
        matchup, eras = str(forecaster.matchups[against]), [*forecaster.catalog.eras, ""]
        general = Inference(forecaster, forecaster.unscouted(against, era)).labels
        tilt = np.ones(len(forecaster.rules.labels))
        for name, span in forecaster.rules.spans.items():
            labels, odds = forecaster.rules.labels[span], general[span]
            his, recent = (
                [games.get(name, {}).get(label, 0) for label in labels]
                for games in (self.counts.get(matchup, {}), self.ladder.get((matchup, eras[era]), {}))
            )
            today = (recent / np.maximum(odds, RAREST) + MODEL_GAMES) / (sum(recent) + MODEL_GAMES)
            tilt[span] = today * [*map(tilt_of, his, odds * today)]
        return tilt
