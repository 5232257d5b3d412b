"""The online predictors: told what a player did, and asked what he will do."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import ClassVar, Protocol, Self

import numpy as np

from counterplay.files import StrPath
from counterplay.soccer.geometry import Floats
from counterplay.soccer.match import Match
from counterplay.soccer.passing.online import PassPredictor
from counterplay.soccer.predictor import recall
from counterplay.soccer.predictor.casebase import DEFAULT_CAPACITY, CaseBase, read_case_base
from counterplay.soccer.predictor.features import describe
from counterplay.soccer.predictor.keeper_features import describe_keeper
from counterplay.soccer.predictor.network import KEY, ActionNetwork, blank_inputs, bundled_network, read
from counterplay.soccer.predictor.prediction import Prediction
from counterplay.soccer.predictor.recall import CaseIndex, blank_index
from counterplay.soccer.rows import to_row
from counterplay.soccer.situation import KINDS, Action, Mover, Player, Side, Situation

ANY_SITUATION = Situation(Mover(0.5, 0.0), Player(0.0, 0.0))
_FIRST_SLOTS = 72
"""Doubled as needed. With a power of two, the rows of `keys` would compete for the same CPU cache lines."""


class Predictor(Protocol):
    """Anything that predicts a situation's action, and learns from the real one."""

    def predict_one(self, situation: Situation) -> Prediction: ...

    def learn_one(self, situation: Situation, action: Action) -> None: ...


class CaseBasedPredictor(ABC):
    """A case base, and an index over it that a method keeps in its own terms."""

    _KEY_WIDTH: ClassVar[int]
    _FACTS_WIDTH: ClassVar[int]

    def __init__(self, *, capacity: int | None = DEFAULT_CAPACITY) -> None:
        """Past `capacity` cases, each new one replaces the oldest. None sets no bound."""
        self.cases = CaseBase(capacity)
        self.index = blank_index(self._KEY_WIDTH, self._FACTS_WIDTH, _FIRST_SLOTS)
        # Load the machine code now, so that the first cycle is as quick as any.
        spare = blank_index(self._KEY_WIDTH, self._FACTS_WIDTH, 1)
        self._add_to_index(to_row(ANY_SITUATION, Action("turn")), spare, 0)
        self.predict_one(ANY_SITUATION)

    def __len__(self) -> int:
        return len(self.cases)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} with {len(self):,} cases>"

    @abstractmethod
    def predict_one(self, situation: Situation) -> Prediction:
        """What the player of `situation` does in this cycle. It changes nothing, and needs no cases."""

    def learn_one(self, situation: Situation, action: Action) -> None:
        """Add the case that the player did `action` in `situation`."""
        self._learn_row(to_row(situation, action))

    def learn_match(self, match: Match, side: Side) -> None:
        """Add all that one side did in a log, its passes too, without predicting."""
        for situation, action in match.cases(side):
            self.learn_one(situation, action)
        self.cases.passes.add_match(match, side)

    def save(self, path: StrPath) -> None:
        """Write the cases to `path`, in place of those there. `cases.add_to(path)` keeps those as well.

        A crash leaves the old file as it was, and a file that is no case base is never replaced.
        """
        self.cases.save(path)

    @classmethod
    def load(cls, path: StrPath, *, capacity: int | None = None) -> Self:
        """A predictor with the cases in `path`, whichever method saved them. `capacity` is its bound."""
        rows, saved_capacity, passes = read_case_base(path)
        predictor = cls(capacity=saved_capacity if capacity is None else capacity)
        for row in rows:
            predictor._learn_row(row)
        predictor.cases.passes.extend(passes)
        predictor.cases.note_stored([*rows, *passes])
        return predictor

    def _learn_row(self, row: Floats) -> None:
        slot = self.cases.add(row)
        keys, facts, trend, size, oldest = self.index
        if slot == len(facts):
            keys, facts = np.hstack([keys, np.zeros_like(keys)]), np.vstack([facts, np.zeros_like(facts)])
        self._add_to_index(row, CaseIndex(keys, facts, trend, size, oldest), slot)
        self.index = CaseIndex(keys, facts, trend, len(self.cases), self.cases.oldest)

    @abstractmethod
    def _add_to_index(self, row: Floats, index: CaseIndex, slot: int) -> None:
        """Put a case's key and facts into `index`."""


class ActionPredictor(CaseBasedPredictor):
    """Our predictor of the ball holder. Use one for each opposing team."""

    _KEY_WIDTH, _FACTS_WIDTH = KEY, recall.FACTS
    _ROLE: ClassVar[str] = "holder"
    _describe = staticmethod(describe)

    def __init__(
        self, *, capacity: int | None = DEFAULT_CAPACITY, network: ActionNetwork | None = None
    ) -> None:
        self.network = bundled_network(self._ROLE) if network is None else network
        super().__init__(capacity=capacity)

    @cached_property
    def passes(self) -> PassPredictor:
        """The part that looks further ahead. It needs every cycle: `predict_match` and `Watcher` feed it."""
        return PassPredictor(self.cases.passes)

    def predict_one(self, situation: Situation) -> Prediction:
        row = to_row(situation)
        forecast, slots, weights = recall.blank_outputs()
        found = recall.recall(row, self._read(row), self.index, forecast, slots, weights)
        dash, kick, turn, *parameters, ball_x, ball_y, radius, player_x, player_y, spin = forecast.tolist()
        probabilities = dict(zip(KINDS, (dash, kick, turn), strict=True))
        actions = {
            kind: Action(kind, parameters[2 * n], parameters[2 * n + 1], spin if kind == "dash" else 0.0)
            for n, kind in enumerate(KINDS)
        }
        return Prediction(
            actions[max(KINDS, key=probabilities.__getitem__)],
            probabilities,
            actions,
            (ball_x, ball_y),
            radius,
            (player_x, player_y),
            tuple(zip(self.cases.rows_in(slots[:found].tolist()), weights[:found].tolist(), strict=True)),
        )

    def _add_to_index(self, row: Floats, index: CaseIndex, slot: int) -> None:
        recall.remember(row, self._read(row), index, slot)

    def _read(self, row: Floats) -> Floats:
        reading, targets = blank_inputs()
        read(self.network, targets, self._describe(row, reading, targets), reading)
        return reading


class KeeperPredictor(ActionPredictor):
    """Our predictor of a goalkeeper while an attacker has the ball. `Prediction.player` is where he goes."""

    _ROLE = "keeper"
    _describe = staticmethod(describe_keeper)
