"""How a job is timed. It needs Linux, for a process's peak memory and for its choice of cores."""

import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module, resources
from multiprocessing import get_context
from pathlib import Path
from typing import TypeVar

from benchmarks.speed.results import Cost, Row, Target

AREAS = ["replays", "forecasts", "training", "library", "app", "bots", "learners", "soccer", "live", "duel"]
COUNTERPLAY = [Path(sys.executable).with_name("counterplay")]
PATIENCE_SECONDS = 1.2
"""A job is repeated until it has taken so long."""

T = TypeVar("T")
Job = Callable[[], Cost]
Sized = Callable[[int], Job | None]
"""Makes the input of a size, and gives the job on it; or None for a size or a peer that is left out."""


@dataclass
class Bench:
    data: Path
    scratch: Path
    only: str = ""
    cpu: bool = False
    usual: bool = False
    """Leave out the tenfold inputs, which take most of the time."""
    quick: bool = False
    """Each job once, on a small input: to see that it still runs."""
    results: list[Row | Target] = field(default_factory=list)

    def time(
        self, what: str, size: int, unit: str, ours: Sized, peer: tuple[str, Sized] | None = None
    ) -> Row:
        """At a size and at ten times that. Size 0 is a job without input."""
        row = Row(what, f"{size:,} {unit}" if size else "", peer[0] if peer else "")
        if not re.search(self.only, what):
            return row
        for place, count in enumerate(self.sizes(size)):
            if job := ours(count):
                row.ours[place], compiling = self._best(job)
                row.compiling_seconds += compiling
            if peer and (job := peer[1](count)):
                row.theirs[place] = self._best(job)[0]
        print(*row.cells(), sep=" | ", file=sys.stderr)
        self.results.append(row)
        return row

    def sizes(self, usual: int) -> list[int]:
        if self.quick:
            return [max(usual // 10, 1)]
        return [usual] if self.usual else sorted({usual, 10 * usual})

    def target(self, what: str, measured: float, floor: float, *aim: float, at_most: bool = False) -> None:
        self.results.append(Target(what, measured, floor, *aim, at_most=at_most))

    def python(self, work: Callable[[T], object], each: Sequence[T] | Callable[[], Sequence[T]]) -> Job:
        """The mean call over some arguments, or over new ones for each run. Its memory is what it adds."""
        clock = time.process_time if self.cpu else time.perf_counter

        def job() -> Cost:
            arguments = each() if callable(each) else each
            Path("/proc/self/clear_refs").write_text("5")  # Forgets the peak so far.
            before, start = peak_megabytes("self"), clock()
            for argument in arguments:
                work(argument)
            return Cost((clock() - start) / len(arguments), peak_megabytes("self") - before)

        return job

    def command(
        self, *words: object, program: Sequence[object] = COUNTERPLAY, cores: int | None = None
    ) -> Job:
        """A whole command, with its start-up. What it writes to `out` is removed before each run."""

        def job() -> Cost:
            shutil.rmtree(self.out, ignore_errors=True)
            self.out.mkdir()
            wall, cpu, megabytes = execute([*map(str, (*program, *words))], cores)
            return Cost(cpu if self.cpu else wall, megabytes)

        return job

    def stream(self, command: str, requests: Iterable[tuple[object, bool]], *words: object) -> Job:
        """The median round trip through pipes, of the requests that are marked."""
        lines = [(json.dumps(request).encode() + b"\n", is_timed) for request, is_timed in requests]

        def job() -> Cost:
            arguments, times = [*COUNTERPLAY, *command.split(), *map(str, words)], []
            with subprocess.Popen(arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
                for line, is_timed in lines:
                    start = time.perf_counter()
                    child.stdin.write(line)
                    child.stdin.flush()
                    answer = child.stdout.readline()
                    times += [time.perf_counter() - start] * is_timed
                    assert "error" not in json.loads(answer), answer
                return Cost(statistics.median(times), peak_megabytes(child.pid))

        return job

    def c_program(self, name: str, *flags: str) -> Path | None:
        """One of the C files here, with the headers in the scratch folder."""
        source, program = Path(__file__).with_name(f"{name}.c"), self.scratch / f"{name}{''.join(flags)}"
        if shutil.which("cc") and not program.exists():
            level = "-O0" if self.quick else "-O2"
            words = ["cc", level, *flags, "-I", self.scratch, source, "-o", program, "-lm"]
            subprocess.run(words, check=not flags)  # Not every machine can build for 32 bits.
        return program if program.exists() else None

    @property
    def out(self) -> Path:
        return self.scratch / "out"

    def _best(self, job: Job) -> tuple[Cost, float]:
        """The least time and the most memory; and how much longer the first run took, if it compiled."""
        kernels, costs, seconds = _kernels_on_disk(), [], []
        for _ in range(1 if self.quick else 50):
            start = time.perf_counter()
            costs.append(job())
            seconds.append(time.perf_counter() - start)
            compiled = _kernels_on_disk() > kernels
            if sum(seconds[1:] if compiled else seconds) > PATIENCE_SECONDS:
                break
        warm = costs[1:] if compiled and not self.quick else costs
        best = Cost(min(cost.seconds for cost in warm), max(cost.megabytes for cost in warm))
        return best, seconds[0] - seconds[-1] if compiled else 0


def reported(*words: object, given: str = "") -> Job:
    """A program that times itself, and prints the seconds."""
    return lambda: Cost(float(subprocess.check_output([*map(str, words)], input=given, text=True)))


def run_area(area: str, bench: Bench) -> list[Row | Target]:
    try:
        import_module(f"benchmarks.speed.{area}").run(bench)
    finally:  # Or a failed area's process would wait for the launcher for ever.
        _launcher().shutdown()
        _launcher.cache_clear()
    return bench.results


def execute(arguments: list[str], cores: int | None = None) -> tuple[float, float, float]:
    """Seconds on the clock, seconds of CPU, and the peak megabytes of the largest process."""
    return _launcher().submit(_execute, arguments, cores).result()


@cache
def _launcher() -> ProcessPoolExecutor:
    """A child's peak memory starts at its parent's, so a small process starts every command."""
    return ProcessPoolExecutor(1, get_context("spawn"))


def _execute(arguments: list[str], cores: int | None) -> tuple[float, float, float]:
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(allowed)[:cores])
    start = time.perf_counter()
    with subprocess.Popen(arguments, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as child:
        os.sched_setaffinity(0, allowed)
        complaints = child.stderr.read()
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise RuntimeError(f"{' '.join(arguments[:9])}: {complaints.decode()[-2000:]}")
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def _kernels_on_disk() -> int:
    return len([*Path(os.environ.get("NUMBA_CACHE_DIR") or resources.files("counterplay")).rglob("*.nbc")])


def peak_megabytes(process: int | str) -> float:
    return int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{process}/status").read_text())[0]) / 1024
