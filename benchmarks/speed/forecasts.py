"""Forecasts from Python, beside LightGBM, and the typed forecast."""

import sys
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np

import counterplay as cp
from benchmarks.speed.harness import Bench, Job
from benchmarks.speed.inputs import FRAME, duels, timelines

SCOUTING = ["hatch natural@2:00", "pool@2:40", "lair 40%@3:30", "no den@3:30"]
FRAMES = range(FRAME, FRAME + 100)


@cache
def _booster(data: Path):
    from lightgbm import LGBMClassifier

    from counterplay.papers import weber

    games = weber.read_vectors(data / "broodwar/weber")["ZvT"]
    vectors = games.until(FRAME)
    return LGBMClassifier(verbose=-1, n_jobs=1).fit(vectors, games.labels).booster_, vectors


def lightgbm(bench: Bench, rows: int) -> Job | None:
    """`Booster.predict`, with its defaults. The same row in every call is its best case."""
    if not find_spec("lightgbm") or rows > 10_000:
        return None
    booster, vectors = _booster(bench.data)
    batch = vectors[np.arange(rows) % len(vectors)]
    return bench.python(partial(booster.predict, num_threads=1), [batch] * (100 if rows == 1 else 1))


def run(bench: Bench) -> None:
    def said(n):
        """After the first four, later looks."""
        return SCOUTING + [f"no den@{5100 + 50 * look}f" for look in range(n - len(SCOUTING))]

    def scouted(observations):
        opponent = cp.Opponent("ZvT")
        opponent.observe(*observations)
        assert opponent.forecast(FRAME).strategy
        return opponent

    def asking(answer, n):
        opponent = scouted(said(n))
        return bench.python(lambda frame: getattr(opponent.forecast(frame), answer), FRAMES)

    def tell_and_ask(opponent):
        opponent.seen("spire", at=FRAME)
        return opponent.forecast(FRAME).strategy

    def after_news(n):
        return bench.python(tell_and_ask, lambda: [scouted(said(n)) for _ in FRAMES])

    def anew(n):
        return bench.python(scouted, [said(n)] * 100)

    def advising(n):
        opponent = scouted(said(n))
        return bench.python(lambda frame: cp.advise(opponent, frame).to_dict(), FRAMES[:10])

    def alone(n):
        return bench.python(lambda each: cp.forecast(each, FRAME).strategy, partial(timelines, bench, n))

    def batch(n):
        return bench.python(partial(cp.forecast, at=FRAME), lambda: [timelines(bench, n)])

    def typed(n):
        return bench.command("predict", "--matchup=ZvT", *said(n))

    numpy = "`import numpy`", lambda _: bench.command("-c", "import numpy", program=[sys.executable])
    row = bench.time("`predict --matchup`", 4, "observations", typed, numpy)
    bench.target("a typed forecast, times as long as `import numpy`", 1 / row.gains[0], 4, 2, at_most=True)

    duels(bench.data)  # Read now, and not within a job's first run.
    peer = "LightGBM", lambda _: lightgbm(bench, 1)
    row = bench.time("`Opponent.forecast` after a sighting", 4, "observations", after_news, peer)
    bench.target("a sighting and its forecast, times as fast as LightGBM", row.gains[0], 1.5, 3)
    bench.time("`Opponent.forecast`, nothing new", 4, "observations", partial(asking, "strategy"), peer)
    bench.time("`cp.forecast`, one player a call", 50, "players", alone, peer)
    bench.time("a new `Opponent`, told and asked", 4, "observations", anew)
    bench.time("`Forecast.timings`", 4, "observations", partial(asking, "timings"))
    bench.time("`cp.advise`", 4, "observations", advising)
    row = bench.time(
        "`cp.forecast`, a batch", 10_000, "players", batch, ("LightGBM", partial(lightgbm, bench))
    )
    bench.target("a batch of fresh timelines, times as fast as LightGBM", row.gains[0], 5, 15)
