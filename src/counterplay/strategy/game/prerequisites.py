"""The tech tree as one closure: how long before each item every other one must have been ordered."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from counterplay.errors import InputError
from counterplay.strategy.game.item import Item, known


class Prerequisites:
    def __init__(self, items: Sequence[Item]) -> None:
        self.lead = _closure(items)
        """`lead[a, b]`: at least this many frames lie between the orders of a and b; -inf if b needs no a."""
        self.earliest: list[float] = (self.lead.T + [item.earliest for item in items]).max(axis=1).tolist()
        """The first frame at which the game allows each item at all."""


def _closure(items: Sequence[Item]) -> NDArray[np.float64]:
    by_key = {item.key: item for item in items}
    row = {key: index for index, key in enumerate(by_key)}
    lead = np.full((len(items), len(items)), -np.inf)
    np.fill_diagonal(lead, 0)
    for index, item in enumerate(items):
        for key in item.follows:
            lead[row[known(key, by_key).key], index] = 0
        for key in item.needs:
            needed = known(key, by_key)
            lead[row[needed.key], index] = needed.build_frames
    for via in range(len(items)):
        np.maximum(lead, lead[:, via, None] + lead[via], out=lead)
    for item, own_lead in zip(items, np.diagonal(lead), strict=True):
        if own_lead > 0:
            raise InputError(f"{item.key!r} needs itself, by way of its prerequisites")

    # A threat needs what all of its members need, and whatever implies a member implies the threat.
    for index, item in enumerate(items):
        if members := [row[key] for key in item.members]:
            lead[:, index] = lead[:, members].min(axis=1)
            lead[index] = lead[members].max(axis=0)
            lead[index, index] = 0
    return lead
