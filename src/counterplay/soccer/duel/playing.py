"""Many simulated duels, one after the other, with one defender who keeps what he sees."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from counterplay.compiled import inner_kernel, kernel
from counterplay.soccer.duel import game
from counterplay.soccer.duel.defenders import TACKLE_MOVE, OpponentModel, ValueNetwork, decide, move, watch
from counterplay.soccer.duel.dribblers import Dribbler, dribble
from counterplay.soccer.geometry import Floats
from counterplay.soccer.physics.forward import TACKLE, Command, Encounter
from counterplay.soccer.physics.inverse import FLAG_UNSEEN, LOG_ROUNDING_M, recover_exact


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
            seen = _seen(duel.scene, after)
            tackled[number] = defence.kind == TACKLE
            if not tackled[number]:
                watch(opponent, duel, seen)
            duel = game.follow(duel, after, seen)
            game.write_duel(states[number, duel.clock], duel)
        cycles[number], endings[number] = duel.clock, ending
    return DuelLog(states, cycles, endings, tackled)


@inner_kernel
def _seen(before: Encounter, after: Encounter) -> Command:
    """What the defender makes of the dribbler's move: he is not told the command."""
    player_type, server = game.RULES.player_type, game.RULES.server
    return recover_exact(
        before.ball, before.player, after.ball, after.player, player_type, server, FLAG_UNSEEN, LOG_ROUNDING_M
    )
