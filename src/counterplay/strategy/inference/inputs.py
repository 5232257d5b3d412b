"""What the network is shown: evidence as numbers between -1 and 1, one row for each input."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from counterplay.strategy.arrays import NEVER, Floats, Frames
from counterplay.strategy.game.catalog import Catalog, Faction
from counterplay.strategy.game.rules import Rules
from counterplay.strategy.inference.evidence import ABSENT_FROM_MAIN, LATEST, SCOUTED, Evidence

# All in horizons, so that they suit a game of any length.
LANDMARKS = (0, 0.07, 0.14, 0.21, 0.28, 0.35, 0.42, 0.5, 0.6, 0.7, 0.85, 1, 1.3, 1.7, 2.2, 3)
"""The time is shown as its nearness to each of these moments."""
NEARNESS_WIDTH = 0.06
EXACTNESS_WIDTH = 0.03

VIEW_FLAGS = ((0, 0), (1, 0), (1, 1))
"""For each view: whether it shows what was not ordered, and whether it leaves some items out."""
_HALF_COUNTS = np.array([[10], [1]], np.float32)
"""So many items that were noted, and so many that were missed, each show as a half."""


class Knowledge(NamedTuple):
    """Evidence with all that follows from it."""

    evidence: Evidence
    """Tightened."""
    possible: NDArray[np.bool_]
    """By label and case."""
    said: Frames
    """The lower bounds as they were given, before the tech tree tightened them."""


class Digest(NamedTuple):
    """Knowledge as inputs, but for the time, so that asking again later costs little."""

    knowledge: Knowledge
    steady: Floats
    """The inputs that do not change with the time."""
    moments: Frames
    """The frames whose nearness to the time makes the other inputs."""
    blank: NDArray[np.intp]
    """The cases of which nothing at all is known."""


def replay_inputs(catalog: Catalog) -> int:
    """How many of the steady inputs, the last ones, only a replay lights."""
    return len(VIEW_FLAGS[0]) + bool(catalog.watched) + len(catalog.watched)


class Inputs:
    def __init__(self, catalog: Catalog, faction: Faction, rules: Rules, usual: Floats) -> None:
        """`usual` has two columns: the middle of each item's order times, and their spread."""
        self._faction, self._rules = faction, rules
        self._middle, self._spread = usual[:, :1], usual[:, 1:]
        self._landmarks = np.array(LANDMARKS, np.float32)[:, None] * catalog.horizon
        self._nearness_width = np.float32(NEARNESS_WIDTH * catalog.horizon)
        self._exactness_width = np.float32(EXACTNESS_WIDTH * catalog.horizon)
        # "Unknown" is the last opponent and the last era, and has no input of its own.
        self._opponents = np.eye(len(catalog.factions), len(catalog.factions) + 1, dtype=np.float32)
        self._eras = np.eye(len(catalog.eras), len(catalog.eras) + 1, dtype=np.float32)
        self._views = np.array(VIEW_FLAGS, np.float32).T
        self._no_rival = np.full((len(catalog.watched), 1), -NEVER)

    def digest(self, given: Evidence) -> Digest:
        evidence = given.tightened(self._faction.prerequisites)
        earliest, latest = evidence.earliest, evidence.latest
        items, cases = latest.shape
        buildings = self._faction.building_count
        seen = latest < NEVER
        # The second layer is the labels that would hold if nothing were hidden or late.
        labels = self._rules.possible(evidence.bounds[: LATEST + 1], latest, evidence.opponent)

        # Items that are known only through what needs them show how thick the fog is.
        noted = given.latest < NEVER
        counts = np.add.reduce([noted, seen ^ noted], axis=1, dtype=np.float32)
        lateness = np.where(seen, latest, self._middle) - self._middle
        doubt = latest - np.maximum(earliest, evidence.bounds[ABSENT_FROM_MAIN])
        absent = _while_unseen(evidence.bounds[ABSENT_FROM_MAIN:], seen)
        overdue = np.maximum(absent[:, :buildings] - self._middle[:buildings], 0)
        rival = self._no_rival.repeat(cases, axis=1) if evidence.rival is None else evidence.rival
        steady = (
            (overdue / (self._spread[:buildings] + overdue)).reshape(-1, cases),
            seen,
            lateness / (self._spread + np.abs(lateness)),
            _nearness(doubt, self._exactness_width),
            counts / (counts + _HALF_COUNTS),
            labels.reshape(-1, cases),
            self._opponents.take(evidence.opponent, axis=1),
            self._eras.take(evidence.era, axis=1),
            self._views.take(evidence.view, axis=1),
            rival[:1] > -NEVER,
            np.isfinite(rival),
        )
        # Only buildings stand at the natural, and they are the first rows.
        absent = absent.reshape(-1, cases)[: items + buildings]
        moments = np.concatenate([latest, absent, self._landmarks.repeat(cases, axis=1), rival])
        (blank,) = np.logical_not(counts[0]).nonzero()
        if len(blank):
            blank = blank[(evidence.view[blank] == SCOUTED) & np.isinf(absent[:, blank]).all(axis=0)]
        knowledge = Knowledge(evidence, labels[0], given.earliest.copy())
        return Digest(knowledge, np.concatenate(steady), moments, blank)

    def at(self, digest: Digest, frames: Floats) -> Floats:
        """Every input, for one frame or for a frame per case."""
        return np.concatenate([digest.steady, _nearness(digest.moments - frames, self._nearness_width)])

    def direct(self, knowledge: Knowledge, frames: Floats, rows: Any = slice(None)) -> Floats:
        """By item, input and case: what scouting says of each item itself, past the hidden layers.

        Its time bins start either at a real event or at none, and mean quite other things in the two cases.
        The hidden layers cannot keep that apart for every item. So each is told how nearly its bins start
        where an exact order of each prerequisite allows; the same for a dated one; and its own absences.
        """
        evidence = knowledge.evidence
        is_bounded = (evidence.view == SCOUTED) & (knowledge.said > 0)
        is_exact = knowledge.said == evidence.latest
        start = np.maximum(evidence.earliest[rows], frames)[:, None]
        inputs = []
        for kind in is_bounded & is_exact, is_bounded & ~is_exact:
            released = self._faction.prerequisites.released(np.where(kind, knowledge.said, -NEVER), rows)
            inputs.append(_nearness(start - released, self._exactness_width))
        absent = _while_unseen(evidence.bounds[ABSENT_FROM_MAIN:, rows], evidence.latest[rows] < NEVER)
        since = frames - absent.swapaxes(0, 1)
        return np.concatenate([*inputs, _nearness(since, self._nearness_width)], axis=1)


def _while_unseen(absent: Frames, seen: NDArray[np.bool_]) -> Frames:
    """Once an item is seen, an earlier absence only dates it. As an input it would read as "late"."""
    return np.where(seen, -NEVER, absent)


def _nearness(gap: Frames, width: np.float32) -> Floats:
    """1 for no gap, a half at `width` to either side, and 0 for an infinite one."""
    nearness = np.abs(gap)
    nearness += width
    np.divide(width, nearness, out=nearness)
    return nearness
