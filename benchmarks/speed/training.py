"""Commands on event logs, and training. The logs are generated: the bundled model has seen the replays."""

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

    def with_a_model(command, *words, games):
        model = bench.scratch / "skirmish.safetensors"
        if not model.exists():
            bench.command("train", log(150, 1), "--effort=0.1", "--out", model)()
        return bench.command(command, log(games, 2), "--model", model, *words)

    bench.time("`train --from bundled`", 100, "replays", lambda n: train(replays(bench, n), "--from=bundled"))
    bench.time("`train` on an event log", 150, "games", lambda n: train(log(n, 1)))
    bench.time("`evaluate`", 150, "games", lambda n: with_a_model("evaluate", games=n))
    page = "--fog=scouted", "--html", bench.out / "scores.html"
    bench.time("`evaluate --fog --html`", 150, "games", lambda n: with_a_model("evaluate", *page, games=n))
    at_once = "--at=3:00", "--json"
    bench.time(
        "`predict` on an event log", 500, "games", lambda n: with_a_model("predict", *at_once, games=n)
    )
