"""The app compiles in the background, and may be quit meanwhile."""

import subprocess
import sys

PROGRAM = """
import atexit, threading, time
atexit.register(lambda: print(len(double.signatures)))  # The first to be registered runs last.

from numba.extending import overload
from counterplay.compiled import kernel

has_begun = threading.Event()

def two(): ...

@overload(two)
def slowly():
    has_begun.set()
    time.sleep(0.2)
    return lambda: 2

double = kernel(lambda x: two() * x)
threading.Thread(target=double, args=[1], daemon=True).start()
has_begun.wait()
"""


def test_the_end_waits_for_a_kernel_that_is_being_compiled(tmp_path):
    (program := tmp_path / "program.py").write_text(PROGRAM)
    done = subprocess.run([sys.executable, program], capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stdout.strip()) == (0, "1"), done.stderr
