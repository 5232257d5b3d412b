"""A bot's calls in Python, C, Java and `stream`, on real games at 5:00.

The bot has seen all that was ordered and has looked over the main: the less is known, the quicker the answer.
"""

import shutil
import subprocess
from functools import partial
from pathlib import Path

import counterplay as cp
from benchmarks.speed.forecasts import lightgbm
from benchmarks.speed.harness import Bench, reported
from benchmarks.speed.inputs import FRAME, timelines
from counterplay import bots
from counterplay.export.strategy_tables import numbered_items

RACES = {"Zerg": (0, 41), "Terran": (1, 7), "Protoss": (2, 64)}
"""BWAPI's ids of each race and of its worker."""


def run(bench: Bench) -> None:
    def games(n, named):
        words = []
        for game in (each.until(FRAME) for each in timelines(bench, n)):
            words += [RACES[game.faction][0], RACES[game.opponent][0], FRAME, len(game.first)]
            words += [word for item, frame in game.first.items() for word in (named(item), frame)]
        return " ".join(map(str, words))

    def in_c(mode, flags, n):
        program = bench.c_program("forecast", *[] if bench.quick else flags)  # A build takes seconds.
        return program and reported(program, mode, given=games(n, numbered_items(cp.load_model()).index))

    def in_java(mode, n):
        if not shutil.which("javac"):
            return None
        if not (bench.scratch / "Forecasts.class").exists():
            bench.command("export", "--out", source := bench.scratch / "Counterplay.java")()
            subprocess.run(
                ["javac", "-d", bench.scratch, source, Path(__file__).with_name("Forecasts.java")], check=True
            )
        return reported("java", "-cp", bench.scratch, "Forecasts", mode, given=games(n, str))

    def requests(asking, n):
        for game in (each.until(FRAME) for each in timelines(bench, n)):
            yield {"matchup": f"{game.faction} v {game.opponent}"}, False
            for item, frame in game.first.items():
                yield {"at": frame, "seen": [{"item": item}]}, asking is None
            workers = [{"type": RACES[game.faction][1], "unit_id": unit} for unit in range(20)]
            for frame in range(FRAME, FRAME + 10 * (asking is not None)):
                yield {"at": frame, **(asking(workers) if callable(asking) else asking)}, True

    def stream(asking, n):
        return bench.stream("stream", requests(asking, n))

    def scouted(n):
        for game in (each.until(FRAME) for each in timelines(bench, n)):
            opponent = cp.Opponent(f"{game.faction} v {game.opponent}", strict=False)
            for item, frame in game.first.items():
                opponent.seen(item, frame)
            yield opponent

    def asking_predicates(n):
        predicates = bots.needs_detection(), bots.rush(), bots.next_tier(), bots.ready("air", "2:00")
        return bench.python(
            lambda forecast: [ask(forecast) for ask in predicates],
            lambda: [opponent.forecast(FRAME) for opponent in scouted(n)],
        )

    def remembering(n):
        memory = bots.Memory(f"of {n} games", read=bench.scratch, write=bench.scratch)
        for opponent in scouted(n):
            memory.remember(opponent, FRAME)
        return bench.python(bots.Memory.history, [memory])

    bench.time("Python: four predicates", 50, "games", asking_predicates)
    bench.time("`Memory.history`", 10, "games", remembering)
    export = bench.command("export", "--out", bench.scratch / "model.h")
    export()  # Also if its own row is left out.
    bench.time("`export`", 0, "", lambda _: export)
    bench.time(
        "`export` for Java", 0, "", lambda _: bench.command("export", "--out", bench.out / "Counterplay.java")
    )
    peer = "LightGBM", lambda _: lightgbm(bench, 1)
    for bits, flags in {"": [], ", 32 bits": ["-m32", "-msse2", "-mfpmath=sse"]}.items():
        for mode, what, floor, aim in (0, "C: a forecast", 8, 15), (1, "C: with every timing", 1, 2):
            row = bench.time(what + bits, 50, "games", partial(in_c, mode, flags), peer)
            bench.target(f"{what}{bits}, times as fast as LightGBM", min(row.gains), floor, aim)
    bench.time("C: a sighting", 50, "games", partial(in_c, 2, []))
    bench.time("Java: a forecast", 50, "games", partial(in_java, 0), peer)
    bench.time("Java: with five predicates", 50, "games", partial(in_java, 1), peer)
    for what, asking in {
        "`stream`: a later frame": {},
        "`stream`: a new sighting": None,
        "`stream`: 20 units seen again": lambda workers: {"seen": workers},
        "`stream`: `needs_detection`": {"predicates": {"detect": {"ask": "needs_detection"}}},
        "`stream`: every timing": {"timings": True},
    }.items():
        row = bench.time(what, 4, "games", partial(stream, asking))
        bench.target(f"{what}, ms", 1000 * row.seconds[1], 0.7, 0.3, at_most=True)
