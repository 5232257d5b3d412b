"""Time every feature on a usual input and on ten times that, beside its peer, and print Markdown tables."""

import argparse
import os
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.speed.harness import AREAS, Bench, run_area
from benchmarks.speed.results import Row, Target, markdown

parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
parser.add_argument("areas", nargs="*", metavar="AREA", help=f"by default all: {', '.join(AREAS)}")
parser.add_argument("--data", type=Path, default=Path(__file__).resolve().parents[2] / "shared")
parser.add_argument("--only", default="", metavar="PATTERN", help="only the rows whose name matches")
parser.add_argument("--usual", action="store_true", help="leave out the tenfold inputs, and most of the time")
parser.add_argument("--cpu", action="store_true", help="CPU time in place of the clock, for a busy machine")
parser.add_argument("--warm", action="store_true", help="keep Numba's usual cache, and save the compiling")
options = parser.parse_args()
if unknown := set(options.areas) - set(AREAS):
    parser.error(f"there is no area {', '.join(unknown)}")

os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "GOMAXPROCS": "1"}
results: list[Row | Target] = []
failed = False
for area in options.areas or AREAS:
    start = time.monotonic()
    with TemporaryDirectory() as scratch, ProcessPoolExecutor(1, get_context("spawn")) as process:
        if not options.warm:
            os.environ["NUMBA_CACHE_DIR"] = str(Path(scratch, "numba"))
        bench = Bench(options.data, Path(scratch), only=options.only, cpu=options.cpu, usual=options.usual)
        try:
            results += process.submit(run_area, area, bench).result()
        except Exception as error:  # The other areas' minutes are not wasted.
            print(f"{area} failed: {error.__cause__ or error}", file=sys.stderr)
            failed = True
    print(f"{area} took {time.monotonic() - start:.0f} s", file=sys.stderr)
print(markdown(results))
sys.exit(failed)
