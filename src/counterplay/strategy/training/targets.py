"""What a whole game teaches: its labels, and the time bin of each order, as far as its source shows them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from counterplay.strategy.arrays import NEVER, Floats, Frames
from counterplay.strategy.game.catalog import Faction
from counterplay.strategy.inference import bins
from counterplay.strategy.rulebook import Rulebook
from counterplay.strategy.sides import Sides
from counterplay.strategy.timeline import Timeline


def label_answers(
    rulebook: Rulebook, faction: Faction, timelines: Sequence[Timeline], sides: Sides
) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Each game's labels, and the labels about which its source says nothing either way.

    A source without places cannot rule out a proxy. Its games then teach the choice among the other labels.
    """
    lead = faction.prerequisites.lead
    implied = faction.prerequisites.pushed_earlier(sides.first)
    first = np.where(sides.covered, sides.first, implied)
    traceable = np.isfinite(lead) @ sides.covered
    presumed = rulebook.possible_at_end(replace(sides, first=first, covered=np.ones_like(traceable)), faction)
    possible = rulebook.possible_at_end(replace(sides, first=first, covered=traceable), faction)
    answers = rulebook.with_given_labels(presumed.copy(), timelines, faction)
    return answers, possible & ~presumed & ~answers


def habits_of(answers: NDArray[np.bool_], spans: Iterable[slice]) -> Floats:
    """Each game's share in each label, over that of all games."""
    shares = answers.astype(np.float32)
    for span in spans:
        shares[span] /= np.maximum(shares[span].sum(axis=0), 1)
    habits: Floats = shares / np.maximum(shares.mean(axis=1, keepdims=True), 1e-9)
    return habits


def timing_answers(
    first: Frames, end: Floats, frames: Floats, windows: bins.Windows, rng: np.random.Generator
) -> tuple[Floats, NDArray[np.bool_], NDArray[np.bool_]]:
    """Where each answer lies, whether it is censored, and whether the evidence allows it at all."""
    is_past = first <= frames
    moment = np.where(first < NEVER, first - rng.random(len(end), np.float32), end)
    past_share = bins.share_of(moment, windows.past_start, windows.past_stop)
    future_share = bins.share_of(moment, windows.future_start, windows.future_stop)
    past = np.interp(past_share, bins.PAST_EDGES, np.arange(bins.PAST_BINS + 1))
    future = bins.PAST_BINS + np.interp(future_share, bins.FUTURE_EDGES, np.arange(bins.FUTURE_BINS + 1))
    may_be_past, may_be_ahead, may_be_later = windows.allowed.transpose(1, 0, 2)
    future = np.where(may_be_ahead, future, bins.BINS - 1)
    answers = np.where(is_past, np.minimum(past, bins.PAST_BINS - 0.5), future).astype(np.float32)
    return answers, first == NEVER, np.where(is_past, may_be_past, may_be_later)
