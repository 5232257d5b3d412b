"""One faction's trained network at work: evidence in, probabilities out, for one case or for a batch."""

from functools import cached_property

import numpy as np

from counterplay.strategy.arrays import Floats
from counterplay.strategy.game.catalog import Faction, Matchup
from counterplay.strategy.inference import bins, network
from counterplay.strategy.inference.inputs import Digest, Inputs
from counterplay.strategy.rulebook import Rulebook

LOW, HIGH = 0.1, 0.9
"""The quantiles between which a range runs."""
_RANGE = np.array([LOW, 0.5, HIGH], np.float32).reshape(3, 1, 1, 1)
LOGIT_RANGE = np.float32(30)
"""Only hard evidence may make a probability zero, so no logit lies further than this below the largest."""


class Forecaster:
    def __init__(self, rulebook: Rulebook, faction: Faction, weights: network.Weights) -> None:
        self.catalog, self.faction, self.rules = rulebook.catalog, faction, rulebook.rules(faction)
        self.weights = {name: np.asarray(array, np.float32) for name, array in weights.items()}
        """The network's own; `usual`, for its inputs; and `timed`, the items that its games covered."""
        self.inputs = Inputs(self.catalog, faction, self.rules, self.weights["usual"])
        self.matchups = [Matchup(faction, other) for other in (*self.catalog.factions.values(), None)]
        """By the opponent's number."""

    @cached_property
    def timed(self) -> dict[str, int]:
        """The rows of the items whose timing it has learned."""
        return {key: row for key, row in self.faction.row.items() if self.weights["timed"][row]}


class Outlook:
    """The answers for a batch of cases. Each kind of answer is computed when it is first asked for."""

    def __init__(
        self, forecaster: Forecaster, digest: Digest, frames: Floats, tilt: Floats | None = None
    ) -> None:
        """`tilt` is added to the labels' logits: it is how a personal prior gets in."""
        self.forecaster, self.knowledge, self.frames = forecaster, digest.knowledge, frames
        weights, inputs, blank = forecaster.weights, forecaster.inputs, digest.blank
        self._state: Floats = network.hidden(np, weights, inputs.at(digest, frames))
        self._logits = network.label_logits(weights, self._state)
        if len(blank):  # Time alone tells nothing of a label: it stays the matchup's prior.
            at_start = network.hidden(np, weights, inputs.at(digest, np.zeros(1, np.float32))[:, blank])
            self._logits[:, blank] = network.label_logits(weights, at_start)
        self._tilt = tilt
        self._labels: dict[str, Floats] = {}

    def labels(self, labelling: str) -> Floats:
        """Probabilities by label and case."""
        if labelling not in self._labels:
            self._labels[labelling] = self._odds(self.forecaster.rules.spans[labelling], self._tilt)
        return self._labels[labelling]

    def _odds(self, span: slice, tilt: Floats | None) -> Floats:
        logits = self._logits[span] if tilt is None else self._logits[span] + tilt[span]
        return _softmax(logits, self.knowledge.possible[span], axis=0)

    def _timing_state(self) -> Floats:
        spans = self.forecaster.rules.spans
        if self._tilt is None or not spans:
            return self._state
        shift = np.concatenate([self.labels(name) - self._odds(span, None) for name, span in spans.items()])
        state: Floats = network.swayed(self.forecaster.weights, self._state, shift)
        return state

    @cached_property
    def windows(self) -> bins.Windows:
        evidence = self.knowledge.evidence
        return bins.windows(evidence.earliest, evidence.latest, self.frames, self.forecaster.catalog.horizon)

    @cached_property
    def cumulative(self) -> Floats:
        """By item, knot and case: the probability that the order is no later than that knot."""
        direct = self.forecaster.inputs.direct(self.knowledge, self.frames)
        logits = network.timing_logits(self.forecaster.weights, self._timing_state(), direct)
        mass = _softmax(logits, self.windows.allowed.take(bins.PART_OF_BIN, axis=1), axis=1)
        past = mass[:, : bins.PAST_BINS].cumsum(axis=1)
        future = mass[:, bins.PAST_BINS : -1].cumsum(axis=1)

        # Each item has a head of its own, so nothing else keeps a Mutalisk from being likelier than a Spire.
        unseen = self.windows.allowed[:, -1]
        timed = self.forecaster.weights["timed"][:, None] > 0
        least = self.forecaster.faction.prerequisites.least_needed
        already = np.where(unseen, least(np.where(timed & unseen, past[:, -1], 1)), 1)
        in_all = np.where(unseen, least(np.where(timed & unseen, past[:, -1] + future[:, -1], 1)), 1)
        already = (already * self.windows.allowed[:, 0])[:, None]
        ahead = np.maximum(np.minimum(in_all[:, None], 1) - already, 0)
        tiny = np.finfo(np.float32).tiny
        past = past / (past[:, -1:] + tiny) * already
        future = future / (future[:, -1:] + tiny) * ahead + already
        return np.concatenate([np.zeros_like(already), past, already, future], axis=1)

    @cached_property
    def knots(self) -> Floats:
        return self.windows.knots()

    @cached_property
    def ranges(self) -> Floats:
        """The low end, the median and the high end of each order's time, by item and case."""
        return bins.quantile(self.knots, self.cumulative, _RANGE)

    @cached_property
    def figures(self) -> Floats:
        """By item and case: the probabilities by the horizon and by now, the hard bounds, and the range."""
        evidence, reached = self.knowledge.evidence, self.cumulative
        rows = [reached[:, -1], reached[:, bins.PAST_BINS], evidence.earliest, evidence.latest, *self.ranges]
        return np.array(rows).transpose(1, 2, 0)

    def ordered_by(self, rows: int | slice, frames: Floats | int) -> Floats:
        """For each case, the probability that these items are ordered no later than a frame."""
        return bins.probability_by(self.knots[rows], self.cumulative[rows], frames)


def _softmax(logits: Floats, allowed: np.ndarray, axis: int) -> Floats:
    odds = logits - np.maximum.reduce(logits, axis, keepdims=True)
    np.exp(np.maximum(odds, -LOGIT_RANGE, out=odds), out=odds)
    odds *= allowed
    odds /= np.add.reduce(odds, axis, keepdims=True)
    return odds
