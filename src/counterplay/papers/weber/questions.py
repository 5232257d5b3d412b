"""What the paper asks of a learner, and what the learner is shown."""

from typing import NamedTuple

import numpy as np

from counterplay.papers.learners.estimator import Floats
from counterplay.papers.weber.data import Vectors

PAPER, CLEAN, UNMASKED = "paper", "clean", "unmasked"
"""The protocols. The last is for timing alone: the paper's, but with later orders left among the inputs."""

MINUTE = 1000
"""The paper's minute, in frames. A real one has 1,429."""


class StrategyQuestion(NamedTuple):
    """Which strategy is this, from the orders up to a frame? Only test rows get noise or lose items."""

    matchup: str
    frame: int
    noise_frames: int | None = None
    missing: float | None = None

    def shown(self, games: Vectors) -> Floats:
        """The rows as a test. Every learner gets the same draws, and so does every level of fog."""
        frames = games.until(self.frame)
        draws = np.random.default_rng(0).random(frames.shape)
        if self.noise_frames:
            return np.where(frames > 0, frames + (2 * draws - 1) * self.noise_frames, 0)
        return np.where(draws < (self.missing or 0), 0, frames)


class TimingQuestion(NamedTuple):
    """When is this item ordered, from all the other orders up to then? Asked of the games that have it."""

    matchup: str
    item: str

    def asked(self, games: Vectors) -> Vectors:
        return games[games.of(self.item) > 0]

    def shown(self, games: Vectors, *, masked: bool = True) -> Floats:
        frames = games.until(games.of(self.item) if masked else np.inf)
        frames[:, games.items.index(self.item)] = 0
        return frames

    def inputs(self, games: Vectors, protocol: str) -> Floats:
        """What a regressor gets: under the paper's protocol, that includes the strategy."""
        frames = self.shown(games, masked=protocol != UNMASKED)
        if protocol == CLEAN:
            return frames
        return np.column_stack([frames, games.labels[:, None] == np.unique(games.labels)])


Question = StrategyQuestion | TimingQuestion

Scores = dict[tuple[str, str, Question], Floats]
"""By protocol, learner and question: for each game, the chance of a right answer or the error in frames."""
