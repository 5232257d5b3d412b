"""Scoring defenders on the same starts, with intervals."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import NDArray

from counterplay.soccer.duel import game
from counterplay.soccer.duel.defenders import Model, new_opponent
from counterplay.soccer.duel.dribblers import Dribbler
from counterplay.soccer.duel.playing import DuelLog, play
from counterplay.soccer.duel.storage import Defender
from counterplay.soccer.geometry import Floats

EPISODES_KEPT = 12
TRAINING_STREAM, STARTS_STREAM, SCORING_STREAM = range(3)
"""Random streams that share nothing, so that no defender has met the starts that he is scored on."""

_DUELS_AT_ONCE = 1000
_Z_95 = 1.959964


@dataclass(frozen=True, slots=True)
class Result:
    model: Model
    endings: NDArray[np.int64]
    """By seed and duel: an index into `ENDINGS`."""
    episodes: list[Floats]
    """The first duels' scenes, by cycle: the ball's, the dribbler's and the defender's numbers."""

    @classmethod
    def of(cls, model: Model, records: Sequence[DuelLog]) -> "Result":
        first = records[0]
        kept = zip(first.states[:EPISODES_KEPT], first.cycles, strict=False)
        episodes = [states[: cycles + 1, : game.SCENE_WIDTH].copy() for states, cycles in kept]
        return cls(model, np.array([record.endings for record in records]), episodes)

    @property
    def label(self) -> str:
        return "none (interceptor)" if self.model == "none" else self.model

    @property
    def duels(self) -> int:
        return self.endings.size

    @property
    def won(self) -> int:
        return self.count(game.WON)

    def count(self, ending: int) -> int:
        return int(np.count_nonzero(self.endings == ending))

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval for the share of duels won."""
        share, widening = self.won / self.duels, _Z_95**2 / self.duels
        margin = math.sqrt(widening * share * (1 - share) + widening**2 / 4)
        centre = share + widening / 2
        return (centre - margin) / (1 + widening), (centre + margin) / (1 + widening)

    @property
    def by_seed(self) -> list[float]:
        """The share won by each seed's defender."""
        return [float(share) for share in (self.endings == game.WON).mean(axis=1)]

    def to_dict(self) -> dict[str, object]:
        return {
            "opponent_model": self.model,
            "duels": self.duels,
            "won": self.won,
            "interval": [round(share, 4) for share in self.interval],
            "won_by_seed": [round(share, 4) for share in self.by_seed],
            "failures": {name: self.count(ending) for ending, name in game.FAILURES.items()},
        }


def scoring_starts(seed: int, duels: int) -> Floats:
    return game.new_duels(duels, np.random.default_rng([STARTS_STREAM, seed]))


def score(
    defenders: Mapping[Model, Sequence[Defender]],
    dribbler: Dribbler,
    duels: int,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> list[Result]:
    """`duels` for each model and seed. Each case base starts empty, and holds only what its defender sees."""

    def run(model: Model, seed: int) -> DuelLog:
        rng = np.random.default_rng([SCORING_STREAM, seed])
        starts = scoring_starts(seed, duels)
        value, opponent = defenders[model][seed].value, new_opponent(model)
        # A log of all the duels would take 9 kB for each, of which only the first few are wanted.
        parts = []
        for first in range(0, duels, _DUELS_AT_ONCE):
            part = play(starts[first : first + _DUELS_AT_ONCE], dribbler, value, opponent, 0.0, rng)
            parts.append(part._replace(states=part.states[: 0 if first else EPISODES_KEPT].copy()))
        return DuelLog(*map(np.concatenate, zip(*parts, strict=True)))

    jobs = [(model, seed) for model, trained in defenders.items() for seed in range(len(trained))]
    records: dict[Model, list[DuelLog]] = {model: [] for model in defenders}
    finished = Parallel(-1, prefer="threads", return_as="generator")(delayed(run)(*job) for job in jobs)
    for done, ((model, _), record) in enumerate(zip(jobs, finished, strict=True), start=1):
        records[model].append(record)
        progress(done, len(jobs))
    return [Result.of(model, found) for model, found in records.items()]
