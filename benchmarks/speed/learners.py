"""The 2009 learners beside Debian's Weka, on PvT at frame 10,000 and on the Lair in ZvT."""

import shutil
import subprocess
from functools import cache, partial
from itertools import product
from math import ceil
from pathlib import Path
from timeit import timeit

import numpy as np

from benchmarks.speed.harness import Bench
from benchmarks.speed.results import Cost
from counterplay.papers.weber import read_vectors
from counterplay.papers.weber.crossvalidation import CLASSIFIERS, REGRESSORS
from counterplay.papers.weber.questions import CLEAN
from counterplay.papers.weber.speed import RECOGNITION, TIMING

JAR = Path("/usr/share/java/weka.jar")
ROWS, STEPS = 1000, ("fit", "predict")
WEKA = {
    "NNge": "rules.NNge",
    "J48": "trees.J48",
    "LogitBoost": "meta.LogitBoost -I 100 -H 0.5",
    "Linear": "functions.LinearRegression",
    "M5P": "trees.M5P",
    "Additive": "meta.AdditiveRegression -I 100 -S 0.5",
}


def run(bench: Bench) -> None:
    folder = bench.data / "broodwar/weber"
    matchups = read_vectors(folder)
    games, timed = matchups[RECOGNITION.matchup], TIMING.asked(matchups[TIMING.matchup])
    has_weka = JAR.exists() and shutil.which("javac") and not bench.quick

    def task(name, n):
        """Past the real rows, they come again with each time moved by a few percent."""
        if name in CLASSIFIERS:
            learner, X, y = CLASSIFIERS[name](games.race), RECOGNITION.shown(games), games.labels
        else:
            learner, X, y = REGRESSORS[name](), TIMING.inputs(timed, CLEAN), timed.of(TIMING.item)
        rows = np.arange(n) % len(X)
        X, y, moved = X[rows], y[rows], slice(len(X), None)
        X[moved] = (X[moved] * np.random.default_rng(0).normal(1, 0.03, X[moved].shape)).round()
        return learner, X, y

    def ours(name, step, n):
        learner, X, y = task(name, n)
        learner.fit(X, y)
        work = partial(learner.fit, y=y) if step == "fit" else learner.predict
        return bench.python(work, [X] * ceil(0.02 / timeit(partial(work, X), number=1)))

    @cache
    def in_weka(name):
        table, csv = np.column_stack(task(name, ROWS)[1:]), bench.scratch / "rows.csv"
        np.savetxt(csv, [range(table.shape[1]), *table], "%s", delimiter=",")
        java = ["java", "-cp", JAR, Path(__file__).with_name("WekaLearners.java"), "0.5", csv]
        java += f"weka.classifiers.{WEKA[name]}".split()
        return subprocess.check_output(java, stderr=subprocess.DEVNULL).split()

    def weka(name, step, n):
        return (lambda: Cost(float(in_weka(name)[STEPS.index(step)]))) if has_weka and n == ROWS else None

    reproduce = bench.command("reproduce", "strategy", "--quick", "--data", folder, "--out", bench.out)
    row = bench.time("`reproduce strategy --quick`", 0, "", lambda _: reproduce)
    seconds = row.seconds[0] + row.compiling_seconds
    bench.target("`reproduce strategy --quick`, first run, seconds", seconds, 180, at_most=True)
    gains = dict.fromkeys(WEKA, np.inf)
    for name, step in product(WEKA, STEPS):
        peer = "Weka", partial(weka, name, step)
        row = bench.time(f"{name}: {step}", ROWS, "rows", partial(ours, name, step), peer)
        gains[name] = np.minimum(gains[name], row.gains[0])
    bench.target("the learners' slowest step, times as fast as Weka", np.min([*gains.values()]), 1, 2)
