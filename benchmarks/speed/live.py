"""Soccer as it is played: from vision, through `soccer stream`, and in the C header."""

from functools import cache
from math import dist

import numpy as np
from scipy.spatial import cKDTree

from benchmarks.speed.harness import Bench, reported
from benchmarks.speed.inputs import FINAL, lasting
from benchmarks.speed.soccer import CASES, case_base
from counterplay import soccer
from counterplay.soccer.logs.frames import BODY, TEAM_SIZE, X

TRAFFIC = "soccer/drills/helios_keep-run1/observer.log.gz"


def run(bench: Bench) -> None:
    @cache
    def views():
        """The cycles of the first half in which play is on: the ball, and the 22 players."""
        frames = soccer.read_match(lasting(bench, FINAL, 6000, 300 if bench.quick else 3000)).frames
        on = np.equal(frames.mode, "play_on")
        arrays = frames.cycle[on], frames.ball[on], frames.players[on, :, X : BODY + 1]
        return list(zip(*(each.tolist() for each in arrays), strict=True))

    def requests():
        def named(state, **more):
            return dict(zip(("x", "y", "vx", "vy", "body"), state, strict=False), **more)

        shirts = [{"side": side, "unum": place + 1} for side in "lr" for place in range(TEAM_SIZE)]
        for cycle, ball, players in views():
            known = [named(at, **shirt) for shirt, at in zip(shirts, players, strict=True)]
            has_ball = any(dist(state[:2], ball[:2]) < 1 for state in players[:TEAM_SIZE])
            yield {"cycle": cycle, "side": "l", "ball": named(ball), "players": known}, has_ball

    def watch(n):
        return bench.command("soccer", "watch", "--playback", lasting(bench, TRAFFIC, 3000, n))

    def stream(n):
        return bench.stream("soccer stream", requests(), "--load", case_base(bench, n))

    def in_c(n):
        given = " ".join(str(number) for cycle, *rest in views() for number in (cycle, *np.append(*rest)))
        program = bench.c_program("observe")
        return program and reported(program, case_base(bench, n), given=given)

    def tree(n):
        """On the paper's four features: one query, and the rebuild that a new case takes."""
        ball, players = (np.array(each) for each in [*zip(*views(), strict=True)][1:])
        points = np.resize((ball[:, None] - players[..., :4]).reshape(-1, 4), (n, 4))
        return bench.python(lambda point: cKDTree(points).query(point, k=3), list(points[:50]))

    bench.time("`soccer watch --playback`", 3000, "cycles", watch)
    bench.time("`soccer stream`: a prediction", CASES, "cases", stream)
    export = bench.command("soccer", "export", "--out", bench.scratch / "predictor.h")
    export()  # Also if its own row is left out.
    bench.time("`soccer export`", 0, "", lambda _: export)
    row = bench.time("C: `cps_observe`", CASES, "cases", in_c, ("cKDTree", tree))
    bench.target("a soccer step in C, times as fast as cKDTree", row.gains[0], 2, 10)
    bench.target("a whole soccer step in C, ms", 1000 * row.seconds[0], 0.5, 0.1, at_most=True)
