"""What a whole game teaches: its labels, as far as its source shows them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from counterplay.strategy.game.catalog import Faction
from counterplay.strategy.inference.entries import Floats
from counterplay.strategy.rulebook import Rulebook
from counterplay.strategy.sides import Sides
from counterplay.strategy.timeline import Timeline


def label_targets(
    rulebook: Rulebook, faction: Faction, timelines: Sequence[Timeline], sides: Sides
) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Each game's labels, and the labels about which its source says nothing either way.

    A source without places cannot rule out a proxy. Its games then teach the choice among the other labels.
    """
    lead = faction.prerequisites.lead
    implied = sides.first.copy()
    for needed, row in np.argwhere(np.isfinite(lead)):
        implied[needed] = np.minimum(implied[needed], sides.first[row] - lead[needed, row])
    first = np.where(sides.covered, sides.first, implied)
    # A proxy that a source cannot show is presumed not to be there. A count cannot be presumed.
    is_count = np.array([[item.played and not item.place] for item in faction.items])
    traceable = np.isfinite(lead) @ sides.covered
    presumed = rulebook.possible_at_end(
        replace(sides, first=first, covered=sides.covered | ~is_count), faction
    )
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
