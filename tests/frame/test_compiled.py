"""The disk cache of kernels, on a copy of the package that holds two small modules."""

import os
import shutil
import subprocess
import sys

import pytest

from counterplay import compiled

CALLER = """
from counterplay import callee
from counterplay.compiled import kernel

@kernel
def answer():
    return callee.inner()
"""
CALLEE = """
from counterplay.compiled import kernel
from counterplay.constants import VALUE

@kernel
def inner():
    return VALUE
"""
ASK = "from counterplay.caller import answer; print(answer(), len(answer.stats.cache_hits))"


@pytest.fixture
def package(tmp_path):
    folder = tmp_path / "counterplay"
    folder.mkdir()
    shutil.copy(compiled.__file__, folder)
    for name, source in {
        "__init__": "",
        "constants": "VALUE = 1",
        "callee": CALLEE,
        "caller": CALLER,
    }.items():
        (folder / f"{name}.py").write_text(source)
    return folder


def ask(package, before="", **variables):
    """The kernel's answer, and whether it came from the disk."""
    environment = os.environ | {"NUMBA_CACHE_DIR": ""} | variables
    done = subprocess.run(
        [sys.executable, "-B", "-c", before + ASK], cwd=package.parent, env=environment, capture_output=True
    )
    answer, from_disk = map(int, done.stdout.split())
    assert done.stderr.count(b"compiling") == done.stderr.count(b"\n") == 1 - from_disk
    return answer, from_disk


def test_the_cache_follows_other_files_and_outlives_damage(package):
    assert [ask(package), ask(package)] == [(1, 0), (1, 1)]
    (package / "constants.py").write_text("VALUE = 2")
    assert ask(package) == (2, 0)
    for index in package.glob("__pycache__/*.nbi"):
        index.write_bytes(b"")
    assert [ask(package), ask(package)] == [(2, 0), (2, 1)]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems keep their caches elsewhere")
def test_kernels_run_where_nothing_can_be_written(package):
    full_disk = "import resource as r; r.setrlimit(r.RLIMIT_FSIZE, (0, 0)); "
    assert ask(package, full_disk) == (1, 0)
    shutil.rmtree(package / "__pycache__")
    (package / "__pycache__").touch()  # Not even root can make a folder where a file is.
    assert ask(package, XDG_CACHE_HOME=str(package / "__pycache__")) == (1, 0)
