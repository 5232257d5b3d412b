"""The duel for Gymnasium. The reward is 1 when the ball is won, and 0 otherwise."""

from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from counterplay.compiled import kernel
from counterplay.errors import UsageError, needs_extra
from counterplay.soccer.duel import game
from counterplay.soccer.duel.defenders import MOVES, OBSERVED, move, observe
from counterplay.soccer.duel.dribblers import Dribbler, dribble, scripted
from counterplay.soccer.geometry import Flags, Floats
from counterplay.soccer.physics.forward import Encounter

with needs_extra("duel"):
    import gymnasium
    from gymnasium import spaces
    from gymnasium.vector import AutoresetMode, VectorEnv
    from gymnasium.vector.utils import batch_space

Observations = NDArray[np.float32]
Numbers = NDArray[np.int64]
Info = dict[str, Any]

_BOUND = 50.0


class DuelVectorEnv(VectorEnv[Observations, Any, Any]):
    """Duels side by side. An action is a row of `MOVES`; `info["ending"]` indexes `ENDINGS`.

    A duel that has ended starts anew in its next step, whose action is ignored.
    """

    metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP}  # noqa: RUF012

    def __init__(self, num_envs: int = 1, dribbler: Dribbler | None = None) -> None:
        self.num_envs = num_envs
        self.dribbler = scripted() if dribbler is None else dribbler
        self.single_observation_space = spaces.Box(-_BOUND, _BOUND, (OBSERVED,), np.float32)
        self.single_action_space = spaces.Discrete(len(MOVES))
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self._states = np.zeros((num_envs, game.DUEL_WIDTH))
        self._endings = np.full(num_envs, game.TIMED_OUT)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Observations, Info]:
        super().reset(seed=seed)
        self._endings[:] = game.TIMED_OUT
        return self.step(np.zeros(self.num_envs, np.int64))[0], {}

    def step(self, actions: Any) -> tuple[Observations, Floats, Flags, Flags, Info]:
        moves = np.asarray(actions)
        if (
            moves.shape != (self.num_envs,)
            or moves.dtype.kind not in "iu"
            or not 0 <= moves.min() <= moves.max() < len(MOVES)
        ):
            raise UsageError(f"give {self.num_envs} actions, each a whole number from 0 to {len(MOVES) - 1}")
        observations = _step_all(
            self._states, self._endings, moves.astype(np.int64), self.dribbler, self.np_random
        )
        endings = self._endings.copy()
        out_of_time = endings == game.TIMED_OUT
        info = {"ending": endings, "_ending": np.ones(self.num_envs, np.bool_)}
        return (
            observations,
            (endings == game.WON).astype(np.float64),
            (endings != game.GOING) & ~out_of_time,
            out_of_time,
            info,
        )

    def scene(self, number: int) -> Encounter:
        """One duel's ball, dribbler and defender."""
        return game.read_duel(self._states[number]).scene


class DuelEnv(gymnasium.Env[Observations, Any]):
    """One duel."""

    def __init__(self, dribbler: Dribbler | None = None) -> None:
        self._batch = DuelVectorEnv(1, dribbler)
        self.observation_space = self._batch.single_observation_space
        self.action_space = self._batch.single_action_space

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Observations, Info]:
        super().reset(seed=seed)
        self._batch.np_random = self.np_random
        return self._batch.reset()[0][0], {}

    def step(self, action: Any) -> tuple[Observations, float, bool, bool, Info]:
        observations, rewards, ended, out_of_time, info = self._batch.step([action])
        return (
            observations[0],
            float(rewards[0]),
            bool(ended[0]),
            bool(out_of_time[0]),
            {"ending": int(info["ending"][0])},
        )

    @property
    def scene(self) -> Encounter:
        return self._batch.scene(0)


gymnasium.register(
    "counterplay/Duel-v0", entry_point=f"{__name__}:DuelEnv", vector_entry_point=f"{__name__}:DuelVectorEnv"
)


@kernel
def _step_all(
    states: Floats, endings: Numbers, moves: Numbers, dribbler: Dribbler, rng: Generator
) -> Observations:
    observations, seen = np.empty((len(states), OBSERVED), np.float32), np.empty(OBSERVED)
    for n in range(len(states)):
        if endings[n] == game.GOING:
            duel = game.read_duel(states[n])
            attack, defence = dribble(dribbler, duel, rng), move(duel.scene, moves[n])
            after, endings[n] = game.advance(duel, attack, defence, rng)
            duel = game.duel_from(after, duel.clock + 1, duel.dribbler_type)
        else:
            duel, endings[n] = game.new_duel(rng), game.GOING
        game.write_duel(states[n], duel)
        observe(duel.scene, seen)
        for part in range(OBSERVED):
            observations[n, part] = seen[part]
    return observations
