"""Whatever stops an ingest, what was stored stays, and the next run gives the same library."""

import errno
import itertools
import shutil
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from filelock import FileLock
from library.made_up import QUIT, as_format_1, contents, duel, save, whole_games

import counterplay as cp
from counterplay import workers
from counterplay.library import ingestion, merging, reading

pytestmark = pytest.mark.filterwarnings("ignore:.*none lost")


@pytest.fixture
def scene(tmp_path, monkeypatch):
    """A library of two games, a folder with five more and a fuller replay of one, and the right outcome."""
    monkeypatch.setattr(reading, "BATCH_FILES", 3)
    monkeypatch.setattr(ingestion, "PART_GAMES", 3)
    monkeypatch.setattr(merging, "SMALL_PART_GAMES", 3)
    old = tmp_path / "old library"
    cp.Library(old).ingest(save(tmp_path / "old", map(duel, [0, 1])))
    new = save(tmp_path / "new", [*map(duel, range(2, 7)), duel(0, frames=9100, terran_adds=[(9010, QUIT)])])
    cp.Library(shutil.copytree(old, tmp_path / "right")).ingest(new)
    return old, new, tmp_path / "right"


def check_recovery(path, scene):
    old, new, right = scene
    ids = [game.id for game in cp.Library(path).search()]
    assert {game.id for game in cp.Library(old).search()} <= set(ids)
    assert sorted(ids) == [row["id"] for row in contents(path)[0]]
    assert not cp.Library(path).ingest(new).errors
    assert (contents(path), whole_games(path)) == (contents(right), whole_games(right))
    assert not list(path.glob("**/*.tmp"))


def crashes(library, work):
    """Copies of the folder before each rename. Each is what a kill would leave: no clean-up has run."""
    copies = []

    def copying_first(rename):
        def copy_then_rename(draft, target):
            copies.append(shutil.copytree(library, library.with_name(f"crash {len(copies)}")))
            return rename(draft, target)

        return copy_then_rename

    with pytest.MonkeyPatch.context() as patch:
        for name in "replace", "rename":
            patch.setattr(Path, name, copying_first(getattr(Path, name)))
        work(cp.Library(library))
    return copies


def test_a_crash_before_any_one_rename(tmp_path, scene):
    old, new, _ = scene
    copies = crashes(shutil.copytree(old, tmp_path / "running"), lambda library: library.ingest(new))
    assert len(copies) > 15
    for copy in copies:
        check_recovery(copy, scene)


@pytest.mark.parametrize("cause", ["upgrade", "damage"])
def test_a_crash_during_a_repair(tmp_path, scene, cause):
    right = scene[2]
    path = shutil.copytree(right, tmp_path / "running")
    if cause == "upgrade":
        as_format_1(path)
    else:
        (path / "replays" / "000000.parquet").write_bytes(b"PAR1")
    copies = crashes(path, cp.Library.search)
    assert len(copies) > 8
    for copy in copies:
        assert cp.Library(copy).search() == cp.Library(right).search()
        assert whole_games(copy) == whole_games(right)


@pytest.mark.parametrize("files_that_fit", [0, 2, 4, 5, 9])
def test_a_full_disk(tmp_path, scene, monkeypatch, command, files_that_fit):
    old, new, _ = scene
    path, written, write = shutil.copytree(old, tmp_path / "full"), itertools.count(), Path.write_bytes

    def write_until_full(draft, content):
        if path not in draft.parents or next(written) < files_that_fit:
            return write(draft, content)
        write(draft, content[:4])
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", write_until_full)
        done = command("ingest", new, "--library", path)
        assert done.status == 1
        assert "cannot be written (no space left on device)" in done.err
        assert len(cp.Library(path).search()) >= 2
    check_recovery(path, scene)


def test_two_ingests_at_once(scene):
    old, new, right = scene
    both_ready = threading.Barrier(2, timeout=60)

    def ingest(_):  # Both have found the same files to be new before either stores one.
        return cp.Library(old).ingest([new, new / "missing.rep"], on_error=lambda error: both_ready.wait())

    with ThreadPoolExecutor(2) as pool:
        assert sum(result.added for result in pool.map(ingest, range(2))) == 5
    assert contents(old) == contents(right)


def test_readers_wait_neither_for_each_other_nor_for_a_writer(scene):
    old, new, _ = scene
    library = cp.Library(old)
    with ThreadPoolExecutor(1) as other, library.index() as index:
        with FileLock(old / ".lock"):
            assert len(other.submit(library.search).result(60)) == 2
            assert len(other.submit(library.history, "fox").result(60)) == 2
            assert other.submit(library.game, "0001.rep").result(60).map == "Made-up Valley"
        assert other.submit(library.ingest, new).result(60).added == 5
        assert index.games(index.where({}))[1] == 2
        assert len(index.courses(index.where({}))) == 4


def test_searches_during_an_ingest_see_whole_states(tmp_path, scene, recwarn):
    library, counts = cp.Library(scene[0]), []
    with ThreadPoolExecutor(1) as other:
        ingest = other.submit(library.ingest, save(tmp_path / "many", map(duel, range(2, 32))))
        while not ingest.done():
            counts.append(len(library.search()))
    assert counts == sorted(counts)
    assert set(counts) <= set(range(2, 33, 3))
    assert (ingest.result().added, recwarn.list) == (30, [])


KILLED_MIDWAY = """
import os, pathlib, sys, counterplay as cp
from counterplay.library import ingestion, reading
reading.BATCH_FILES = ingestion.PART_GAMES = 3
write, tables = pathlib.Path.write_bytes, []
def write_then_die(draft, content):
    write(draft, content)
    tables.extend([draft] * (draft.parent.name == "replays"))
    if len(tables) == 2:
        os.truncate(draft, 100)
        os.kill(os.getpid(), 9)
pathlib.Path.write_bytes = write_then_die
cp.Library(sys.argv[1]).ingest(sys.argv[2], jobs=2)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="there, workers outlive a killed parent")
def test_a_killed_ingest_takes_its_workers_with_it(tmp_path, scene):
    path = shutil.copytree(scene[0], tmp_path / "killed")
    # The pipes close only when every worker has gone.
    done = subprocess.run(
        [sys.executable, "-c", KILLED_MIDWAY, path, scene[1]], capture_output=True, timeout=120
    )
    assert done.returncode == -9
    assert len(cp.Library(path).search()) == 5
    check_recovery(path, scene)


@pytest.fixture
def cluster():
    """A scheduler on loopback, without workers."""
    distributed = pytest.importorskip("distributed")
    addresses = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=0, processes=False, protocol="tcp", **addresses) as cluster:
        yield cluster


def test_a_dask_worker_killed_midway(tmp_path, monkeypatch, cluster):
    monkeypatch.setattr(reading, "BATCH_FILES", 2)
    source = save(tmp_path / "in", map(duel, range(60)))
    cp.Library(tmp_path / "local").ingest(source)
    call = [sys.executable, "-m", "distributed.cli.dask_worker", cluster.scheduler_address, "--no-nanny"]
    call += ["--nthreads=1", "--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
    processes = [subprocess.Popen([*call, f"--local-directory={tmp_path}"]) for _ in range(2)]
    try:
        deadline = time.monotonic() + 120
        while len(cluster.scheduler.workers) < 2 and time.monotonic() < deadline:
            time.sleep(0.1)
        assert len(cluster.scheduler.workers) == 2
        result = cp.Library(tmp_path / "cluster").ingest(
            source,
            cluster=cluster.scheduler_address,
            progress=lambda done, total: done == 20 and processes[0].kill(),
        )
        assert processes[0].wait(10) != 0
    finally:
        for process in processes:
            process.kill()
            process.wait()
    assert result.added == 60
    assert contents(tmp_path / "cluster") == contents(tmp_path / "local")


def test_a_worker_with_other_rules_is_refused():
    with pytest.raises(cp.CounterplayError, match="another version of counterplay"):
        reading.read_batch({}, "other rules")


def test_a_cluster_without_workers(tmp_path, command, monkeypatch, cluster):
    monkeypatch.setattr(workers, "CLUSTER_PATIENCE_SECONDS", 2)
    source = save(tmp_path / "in", [duel(0)])
    done = command(
        "ingest", source, "--library", tmp_path / "library", "--cluster", cluster.scheduler_address
    )
    assert done.status == 1
    assert f"the cluster at {cluster.scheduler_address} failed" in done.err
