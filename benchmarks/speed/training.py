"""`train` and `evaluate`. The event logs are generated, as the bundled model has seen the real replays."""

import subprocess
import sys
from pathlib import Path

from benchmarks.speed.harness import Bench
from benchmarks.speed.inputs import replays

GENERATE = Path(__file__).parents[2] / "examples/skirmish/generate.py"


def run(bench: Bench) -> None:
    def log(games, seed):
        path = bench.scratch / f"{games}-{seed}.csv"
        path.write_bytes(subprocess.check_output([sys.executable, GENERATE, str(games), str(seed)]))
        return path

    def train(*words):
        return bench.command("train", *words, "--out", bench.out / "model.safetensors")

    def evaluate(n):
        model = bench.scratch / "skirmish.safetensors"
        if not model.exists():
            bench.command("train", log(150, 1), "--effort=0.1", "--out", model)()
        return bench.command("evaluate", log(n, 2), "--model", model)

    bench.time("`train --from bundled`", 100, "replays", lambda n: train(replays(bench, n), "--from=bundled"))
    bench.time("`train` on an event log", 150, "games", lambda n: train(log(n, 1)))
    bench.time("`evaluate`", 150, "games", evaluate)
