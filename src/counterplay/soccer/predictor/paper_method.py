"""Gabel and Godehardt's method, as published, with turn as a third class.

Two of its habits are kept on purpose: it decays velocities that the server has already decayed, and it
averages angles as plain numbers.
"""

import math

import numpy as np

from counterplay.compiled import inner_kernel, kernel
from counterplay.soccer import rows
from counterplay.soccer.geometry import Floats, polar
from counterplay.soccer.physics.forward import IDLE, Command, action_of
from counterplay.soccer.predictor.neighbours import Slots, nearest, put_key
from counterplay.soccer.predictor.online import CaseBasedPredictor
from counterplay.soccer.predictor.prediction import Prediction
from counterplay.soccer.predictor.recall import CaseIndex
from counterplay.soccer.situation import KINDS, Situation, place, velocity

NEIGHBOURS, KEY = 3, 4
_BALL_DECAY, _PLAYER_DECAY = 0.94, 0.4
# Each feature over the width of its domain; positions weigh twice as much as velocities.
_POSITION_SCALE, _VELOCITY_SCALE = math.sqrt(2) / 8.65, 1 / 6.48


class PaperPredictor(CaseBasedPredictor):
    """The three nearest cases by four features vote. With no case yet, it expects no action."""

    _KEY_WIDTH, _FACTS_WIDTH = KEY, len(Command._fields)

    def predict_one(self, situation: Situation) -> Prediction:
        command, slots = vote(rows.to_row(situation), self.index)
        neighbours = self.cases.rows_in(slots.tolist())
        kinds = [row[rows.ACTION] for row in neighbours]
        shares = {kind: kinds.count(n) / len(kinds) for n, kind in enumerate(KINDS)} if kinds else None
        cases = tuple((row, 1 / len(neighbours)) for row in neighbours)
        return Prediction.of_action(situation, action_of(command), shares, cases)

    def _add_to_index(self, row: Floats, index: CaseIndex, slot: int) -> None:
        remember(row, index, slot)


@kernel
def remember(row: Floats, index: CaseIndex, slot: int) -> None:
    put_key(index.keys, slot, _features(row))
    for part in range(4):
        index.facts[slot, part] = row[rows.ACTION + part]


@kernel
def vote(row: Floats, index: CaseIndex) -> tuple[Command, Slots]:
    """The majority's kind, or the nearest's in a tie, with the mean parameters of the cases of that kind."""
    slots, squares = np.empty(NEIGHBOURS, np.int64), np.empty(NEIGHBOURS)
    slots = slots[: nearest(index.keys, index.size, index.oldest, _features(row), NEIGHBOURS, slots, squares)]
    if len(slots) == 0:
        return IDLE, slots
    facts = index.facts
    outvoted = len(slots) == NEIGHBOURS and facts[slots[1], 0] == facts[slots[2], 0]
    kind = facts[slots[1 if outvoted else 0], 0]
    power = angle = spin = voters = 0.0
    for slot in slots:
        if facts[slot, 0] == kind:
            power, angle, spin = power + facts[slot, 1], angle + facts[slot, 2], spin + facts[slot, 3]
            voters += 1
    return Command(int(kind), power / voters, angle / voters, spin / voters), slots


@inner_kernel
def _features(row: Floats) -> Floats:
    ball, player, _, _ = rows.unpack_row(row)
    to_body = polar(1.0, -player.body)
    drift = (_BALL_DECAY * velocity(ball) - _PLAYER_DECAY * velocity(player)) * to_body
    at = ((place(ball) - place(player)) * to_body + drift) * _POSITION_SCALE
    return np.array([at.real, at.imag, drift.real * _VELOCITY_SCALE, drift.imag * _VELOCITY_SCALE])
