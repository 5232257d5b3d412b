"""The tech tree as one closure: how long before each item every other one must have been ordered."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from counterplay.errors import InputError
from counterplay.strategy.arrays import NEVER, Floats, Frames
from counterplay.strategy.game.item import Item, known


class Prerequisites:
    def __init__(self, items: Sequence[Item]) -> None:
        self.lead = _closure(items)
        """`lead[a, b]`: at least this many frames lie between the orders of a and b; -inf if b needs no a."""
        self.ancestors, self._ancestor_leads = _gathered(self.lead)
        """For each item a column of the rows that it needs, padded with its own."""
        needed, self._descendants = np.nonzero(self.lead > -NEVER)
        self._descendant_leads = self.lead[needed, self._descendants, None]
        self._first_descendants = np.searchsorted(needed, np.arange(len(items)))
        self.earliest = self.pushed_later(np.array([[item.earliest] for item in items], np.float32))
        """The first frame at which the game allows each item at all."""

    def pushed_later(self, earliest: Frames) -> Frames:
        """Lower bounds, given that each item waits for what it needs."""
        allowed = earliest.take(self.ancestors, axis=0)
        allowed += self._ancestor_leads
        pushed: Frames = np.maximum.reduce(allowed)
        return pushed

    def released(self, orders: Frames, rows: Any) -> Frames:
        """By item, thing that it needs (itself included) and case: when that thing's order allows it."""
        released: Frames = orders.take(self.ancestors[:, rows], axis=0) + self._ancestor_leads[:, rows]
        return released.swapaxes(0, 1)

    def least_needed(self, values: Floats) -> Floats:
        """For each item, the least of its own value and those of everything that it needs."""
        least: Floats = np.minimum.reduce(values.take(self.ancestors, axis=0))
        return least

    def pushed_earlier(self, latest: Frames) -> Frames:
        """Upper bounds, given that each item came in time for what needs it."""
        needed = latest.take(self._descendants, axis=0)
        needed -= self._descendant_leads
        pushed: Frames = np.minimum.reduceat(needed, self._first_descendants)
        return pushed


def _closure(items: Sequence[Item]) -> Floats:
    by_key = {item.key: item for item in items}
    row = {key: index for index, key in enumerate(by_key)}
    lead = np.full((len(items), len(items)), -NEVER)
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


def _gathered(lead: Floats) -> tuple[NDArray[np.intp], Frames]:
    """The finite entries of each column, as a short table padded with the column's own item."""
    related = np.isfinite(lead)
    own = np.arange(len(lead))
    rows = np.argsort(~related, axis=0, kind="stable")[: related.sum(axis=0).max()]
    rows = np.where(related[rows, own], rows, own)
    return rows, lead[rows, own][:, :, None]
