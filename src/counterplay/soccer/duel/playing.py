"""Many simulated duels, one after the other, with one defender who keeps what he sees."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from counterplay.compiled import kernel
from counterplay.soccer.duel import game
from counterplay.soccer.duel.defenders import TACKLE_MOVE, OpponentModel, ValueNetwork, decide, move, watch
from counterplay.soccer.duel.dribblers import Dribbler, dribble
from counterplay.soccer.geometry import Floats
from counterplay.soccer.physics.forward import TACKLE
from counterplay.soccer.physics.inverse import recover_command


class DuelLog(NamedTuple):
    states: Floats
    """By duel and cycle, as `game.write_duel` puts them, up to and with the last one."""
    cycles: NDArray[np.int64]
    endings: NDArray[np.int64]
    tackled: NDArray[np.bool_]


@kernel
def blank_log(duels: int) -> DuelLog:
    states = np.zeros((duels, game.MOST_CYCLES + 1, game.DUEL_WIDTH))
    return DuelLog(states, np.zeros(duels, np.int64), np.zeros(duels, np.int64), np.zeros(duels, np.bool_))


@kernel
def play(
    starts: Floats,
    dribbler: Dribbler,
    value: ValueNetwork,
    opponent: OpponentModel,
    epsilon: float,
    rng: Generator,
) -> DuelLog:
    """`epsilon` is the chance, in each cycle, that the defender tries a random dash or turn."""
    states, cycles, endings, tackled = blank_log(len(starts))
    for number, start in enumerate(starts):
        duel, ending = game.read_duel(start), game.GOING
        game.write_duel(states[number, 0], duel)
        while ending == game.GOING:
            attack = dribble(dribbler, duel, rng)
            if rng.random() < epsilon:
                defence = move(duel.scene, int(rng.random() * TACKLE_MOVE))
            else:
                defence = decide(duel, value, opponent, attack)
            after, ending = game.advance(duel, attack, defence, rng)
            seen = recover_command(duel.scene, after, game.RULES.player_type, game.RULES.server, None, None)
            tackled[number] = defence.kind == TACKLE
            if not tackled[number]:
                watch(opponent, duel, seen)
            duel = game.follow(duel, after, seen)
            game.write_duel(states[number, duel.clock], duel)
        cycles[number], endings[number] = duel.clock, ending
    return DuelLog(states, cycles, endings, tackled)
