"""One function over many inputs: on this machine's cores, or on a Dask cluster. joblib drives both."""

import gc
import os
import threading
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import starmap
from typing import Any, TypeVar

from counterplay.errors import CounterplayError, needs_extra

R = TypeVar("R")

CLUSTER_PATIENCE_SECONDS = 30


def workers_for(shares: int) -> int:
    """How many processes to start for work that is worth so many."""
    if shares < 2:
        return 1
    from joblib import cpu_count

    return min(int(cpu_count()), shares)


def spread(
    function: Callable[..., R],
    calls: Iterable[tuple[Any, ...]],
    *,
    jobs: int | None = None,
    cluster: str | None = None,
) -> Iterator[R]:
    """The results in the order of the calls. `jobs` is every core by default, and this process if 1."""
    if jobs == 1 and cluster is None:
        yield from starmap(function, calls)
        return
    from joblib import Parallel, delayed

    with _processes() if cluster is None else _cluster(cluster):
        parallel = Parallel(jobs or -1, return_as="generator", batch_size=1, pre_dispatch="3 * n_jobs")
        results = parallel(delayed(function)(*call) for call in calls)
        try:
            for result in results:  # noqa: UP028 (`yield from` would close them, and with the warning)
                yield result
        finally:
            with warnings.catch_warnings(action="ignore"):  # A caller who stops early has an error to show.
                results.close()


@contextmanager
def _processes() -> Iterator[None]:
    from concurrent.futures import BrokenExecutor

    from joblib import parallel_config

    try:
        with parallel_config("loky", max_nbytes=None, initializer=_start_worker, initargs=(os.getpid(),)):
            yield
    except BrokenExecutor as error:
        raise CounterplayError("a worker process was killed: run this again to finish") from error


def _start_worker(parent: int) -> None:
    def keep_survivors(phase: str, about: dict[str, int]) -> None:
        """Imports make many objects and no garbage, and joblib has a worker look for some every second."""
        if phase == "stop" and about["generation"] == 2:
            gc.freeze()

    def watch() -> None:
        """A worker whose parent is killed would otherwise wait for minutes, and hold its terminal or pipe."""
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    gc.set_threshold(100_000)
    gc.callbacks.append(keep_survivors)
    if os.name == "posix":  # On Windows a parent's id outlives it.
        threading.Thread(target=watch, daemon=True).start()


@contextmanager
def _cluster(address: str) -> Iterator[None]:
    from concurrent.futures import CancelledError

    from joblib import parallel_config

    with needs_extra("cluster"):
        from distributed import Client, KilledWorker

    try:
        client = Client(address, timeout=CLUSTER_PATIENCE_SECONDS)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise CounterplayError(f"no Dask scheduler answers at {address} ({error})") from error
    try:
        with client:
            client.wait_for_workers(1, timeout=CLUSTER_PATIENCE_SECONDS)
            with parallel_config("dask", client=client):
                yield
    except (OSError, CancelledError, KilledWorker) as error:
        raise CounterplayError(
            f"the cluster at {address} failed ({error}): run this again to finish"
        ) from error
