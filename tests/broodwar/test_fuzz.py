import os
import subprocess
import sys
from pathlib import Path

import pytest

INPUTS = int(os.environ.get("COUNTERPLAY_FUZZ_INPUTS", 500))


@pytest.fixture(scope="module")
def fuzz(tmp_path_factory):
    """Run a fuzzer with Numba's bounds checks on. Both share the playback, which is slow to compile."""
    settings = {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(tmp_path_factory.mktemp("kernels"))}
    if INPUTS <= 1000:  # Optimising would take longer than the run.
        settings["NUMBA_OPT"] = "0"

    def run(module):
        command = [sys.executable, "-m", f"broodwar.{module}", str(INPUTS)]
        done = subprocess.run(
            command, cwd=Path(__file__).parents[1], env=os.environ | settings, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.replace(",", "").split()

    return run


def test_damaged_replays_never_leave_an_array_or_raise_a_foreign_error(fuzz):
    assert int(fuzz("fuzz_replays")[1]) > INPUTS / 2, "most inputs should reach the parsers"


def test_no_command_stream_takes_the_playback_out_of_an_array(fuzz):
    assert int(fuzz("fuzz_playback")[0]) > 5000, "the streams should make many steps"
