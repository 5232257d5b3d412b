"""One function over many inputs: on this machine's cores, or on a Dask cluster. joblib drives both.

It is imported only for work that is spread: its 50 ms would be a tenth of every search and forecast.
"""

import os
import threading
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError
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
    import joblib

    return min(int(joblib.cpu_count()), shares)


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
    import joblib

    backend = _processes() if cluster is None else _cluster(cluster)
    with backend as settings, joblib.parallel_config(**settings):
        parallel = joblib.Parallel(jobs or -1, return_as="generator", batch_size=1, pre_dispatch="3 * n_jobs")
        results = parallel(joblib.delayed(function)(*call) for call in calls)
        try:
            for result in results:  # noqa: UP028 (`yield from` would close them, and with the warning)
                yield result
        finally:
            with warnings.catch_warnings(action="ignore"):  # A caller who stops early has an error to show.
                results.close()


@contextmanager
def _processes() -> Iterator[dict[str, Any]]:
    try:
        yield {
            "backend": "loky",
            "max_nbytes": None,
            "initializer": _start_worker,
            "initargs": (os.getpid(),),
        }
    except BrokenExecutor as error:
        raise CounterplayError("a worker process was killed: run this again to finish") from error


def _start_worker(parent: int) -> None:
    def watch() -> None:
        """A worker whose parent is killed would otherwise wait for minutes, and hold its terminal or pipe."""
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    if os.name == "posix":  # On Windows a parent's id outlives it.
        threading.Thread(target=watch, daemon=True).start()


@contextmanager
def _cluster(address: str) -> Iterator[dict[str, Any]]:
    with needs_extra("cluster"):
        from distributed import Client, KilledWorker

    try:
        client = Client(address, timeout=CLUSTER_PATIENCE_SECONDS)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise CounterplayError(f"no Dask scheduler answers at {address} ({error})") from error
    try:
        with client:
            client.wait_for_workers(1, timeout=CLUSTER_PATIENCE_SECONDS)
            yield {"backend": "dask", "client": client}
    except (OSError, CancelledError, KilledWorker) as error:
        raise CounterplayError(
            f"the cluster at {address} failed ({error}): run this again to finish"
        ) from error
