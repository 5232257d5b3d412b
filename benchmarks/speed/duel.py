"""The soccer duel: scoring, training, the environment, and one decision."""

from functools import partial

import numpy as np

from benchmarks.speed.harness import Bench
from counterplay.soccer.duel import dribblers, game, results, storage
from counterplay.soccer.duel.defenders import TACKLE_MOVE, decide, new_opponent
from counterplay.soccer.duel.environment import DuelVectorEnv
from counterplay.soccer.duel.playing import play
from counterplay.soccer.physics.forward import IDLE

BATCH = 1024


def run(bench: Bench) -> None:
    rng = np.random.default_rng(0)

    def duel(*words):
        return bench.command("soccer", "duel", "--seeds=1", *words)

    def train(rounds):
        return duel("--train", "--rounds", rounds, "--duels=100", "--defenders", bench.out)

    def stepping(dribbler, n):
        batch = DuelVectorEnv(n, dribbler())
        batch.reset(seed=0)
        return bench.python(batch.step, list(rng.integers(TACKLE_MOVE, size=(20, n))))

    def deciding(n):
        value, opponent = storage.load_defenders()["ours"][0].value, new_opponent("ours")
        record = play(results.scoring_starts(0, n), dribblers.imitating(), value, opponent, 0.0, rng)
        duels = [game.read_duel(states[0]) for states in record.states]
        return bench.python(lambda duel: decide(duel, value, opponent, IDLE), duels)

    bench.time("`soccer duel`", 300, "duels each", lambda n: duel("--duels", n))
    row = bench.time("`soccer duel --train`, one seed", 3, "rounds", train)
    bench.target("`soccer duel --train`, as 5 times one seed, seconds", 5 * row.seconds[1], 600, at_most=True)
    for dribbler in dribblers.scripted, dribblers.imitating:
        what = f"`DuelVectorEnv.step`, {dribbler.__name__} dribbler"
        row = bench.time(what, BATCH, "duels", partial(stepping, dribbler))
        bench.target(f"{what}, million steps a second", BATCH / row.seconds[0] / 1e6, 1)
    row = bench.time("a defender's decision", 50, "duels learned", deciding)
    bench.target("a defender's decision, ms", 1000 * row.seconds[1], 10, at_most=True)
