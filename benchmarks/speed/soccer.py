"""Soccer logs, and the predictor from Python."""

import gzip
import shutil
import time
from functools import cache, partial
from itertools import islice
from pathlib import Path

import numpy as np

from benchmarks.speed.harness import Bench
from benchmarks.speed.inputs import FINAL, lasting
from benchmarks.speed.results import Cost
from counterplay import soccer

CASES = 1500


def case_base(bench: Bench, size: int) -> Path:
    """A full case base from the recorded matches and drills."""
    path = bench.scratch / f"{size}.cases"
    if not path.exists():
        logs = [
            *sorted(bench.data.glob("soccer/matches/*/*.rcg.gz")),
            *sorted(bench.data.glob("soccer/drills/*/*.rcg.gz")),
        ]
        predictor = soccer.ActionPredictor(capacity=size)
        for case in islice((case for log in logs for case in soccer.read_match(log).cases()), size):
            predictor.learn_one(*case)
        predictor.save(path)
    return path


def season(bench: Bench, matches: int) -> Path:
    """A recorded match with its command log, against so many opponents. A copy as it is would be skipped."""
    folder = bench.scratch / f"season-{matches}"
    if not folder.exists():
        folder.mkdir()
        for log in bench.data.glob("soccer/matches/helios_vs_helios/game.rc?.gz"):
            text = gzip.decompress(log.read_bytes())
            for number in range(matches):
                renamed = text.replace(b"HELIOS_base_B", b"Rival%d" % number)
                (folder / log.name.replace("game", str(number))).write_bytes(gzip.compress(renamed, 6))
    return folder


def run(bench: Bench) -> None:
    log = partial(lasting, bench, FINAL, 6000)
    cases = cache(lambda: list(soccer.read_match(log(600 if bench.quick else 6000)).cases()))

    def command(*words):
        return lambda n: bench.command("soccer", *words, log(n))

    def scouting(saving, n):
        outputs = "--html", bench.out / "team.html", "--csv", bench.out / "team.csv", *saving
        return bench.command("soccer", "scout", season(bench, n), "--team", "HELIOS_base", *outputs)

    def loganalyzer3(n):
        """From the PATH, with a `python` that has its libraries: https://github.com/opusymcomp/loganalyzer3"""
        if program := shutil.which("loganalyzer3"):
            words = season(bench, n), "--team", "HELIOS_base", "--output-dir", f"{bench.out}/"
            return bench.command(*words, program=[program])
        return None

    def stepping(method, summary, n):
        def job(full):
            predictor, times = method.load(full), []
            for situation, action in cases():
                start = time.thread_time()
                predictor.predict_one(situation)
                predictor.learn_one(situation, action)
                times.append(time.thread_time() - start)
            return Cost(summary(times))

        return partial(job, case_base(bench, n))

    def scikit_learn(n):
        from sklearn.neighbors import KNeighborsClassifier

        rng = np.random.default_rng(0)
        peer = KNeighborsClassifier(3).fit(rng.random((n, 4)), rng.integers(3, size=n))
        return bench.python(peer.predict, list(rng.random((50, 1, 4))))

    bench.time("`soccer predict`", 6000, "cycles", command("predict"))
    bench.time(
        "`soccer predict --html`", 6000, "cycles", command("predict", "--html", bench.out / "match.html")
    )
    for what, saving in (
        ("a page and a table", ()),
        ("and a case base", ("--save", bench.out / "team.cases")),
    ):
        peer = "loganalyzer3", loganalyzer3
        row = bench.time(f"`soccer scout`: {what}", 1, "matches", partial(scouting, saving), peer)
        bench.target(f"scouting ten matches, {what}: times as fast as loganalyzer3", row.gains[1], 2, 5)
    bench.time("`soccer actions --json`", 6000, "cycles", command("actions", "--json"))
    peer = "gzip", lambda n: bench.python(gzip.decompress, [log(n).read_bytes()])
    row = bench.time(
        "`soccer.read_match`", 6000, "cycles", lambda n: bench.python(soccer.read_match, [log(n)]), peer
    )
    bench.target("reading a match, times as long as gzip", 1 / row.gains[0], 3, 2, at_most=True)
    ours, peer = partial(stepping, soccer.ActionPredictor), ("scikit-learn", scikit_learn)
    row = bench.time("`predict_one` and `learn_one`", CASES, "cases", partial(ours, np.median), peer)
    bench.target("predict and learn, times as fast as scikit-learn", row.gains[0], 2, 10)
    row = bench.time("the slowest such step of a match", CASES, "cases", partial(ours, max))
    bench.target("its slowest step, ms", 1000 * row.seconds[0], 10, at_most=True)
    bench.time(
        "the paper's method", CASES, "cases", partial(stepping, soccer.PaperPredictor, np.median), peer
    )
    reproduce = bench.command("reproduce", "soccer", "--out", bench.out)
    bench.time("`reproduce soccer`", 0, "", lambda _: reproduce)
