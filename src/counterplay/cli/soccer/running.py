"""What the soccer commands that run until they are stopped share: Ctrl-C, and saving what was learned."""

from __future__ import annotations

import gc
import signal
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from counterplay.cli.terminal import complain
from counterplay.errors import InputError
from counterplay.files import named

if TYPE_CHECKING:
    from counterplay.soccer.predictor.online import CaseBasedPredictor

INTERRUPTED = 130
"""The exit status that shells give a command that Ctrl-C has ended."""


def until_stopped(work: Callable[[], int | None]) -> int | None:
    """Run `work`, and let Ctrl-C or a termination unwind it, so that it saves what it has.

    That holds in the background of a script too, where the shell has switched SIGINT off.
    """
    stops = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    handlers = {stop: signal.signal(stop, signal.default_int_handler) for stop in stops}
    try:
        return work()
    except KeyboardInterrupt:
        complain("stopped on request")
        return INTERRUPTED
    finally:
        for stop, handler in handlers.items():
            signal.signal(stop, handler)


def check_writable(file: Path) -> None:
    """Find out now, and not after a whole match."""
    with named(file):
        if file.is_dir():
            raise InputError("is a folder, and not a file to write")
        file.parent.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=file.parent).close()


@contextmanager
def learning(predictor: CaseBasedPredictor, save: Path | None) -> Iterator[None]:
    """Keep the steps free of long pauses, and save the cases however the block ends."""
    if save is not None:
        check_writable(save)
    gc.freeze()  # One full collection over the compiler's objects would take most of a cycle.
    try:
        yield
    finally:
        gc.unfreeze()
        if save is not None and len(predictor):
            predictor.save(save)
            complain(f"saved {len(predictor):,} cases to {save}")
