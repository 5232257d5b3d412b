"""What the soccer commands that learn, or run until they are stopped, share: Ctrl-C, and saving."""

from __future__ import annotations

import gc
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from counterplay.cli.terminal import Failures, complain
from counterplay.errors import CounterplayError, UsageError

if TYPE_CHECKING:
    from counterplay.soccer.predictor.online import CaseBasedPredictor

INTERRUPTED = 130
"""The exit status that shells give a command that Ctrl-C has ended."""


def until_stopped(work: Callable[[], int | None]) -> int | None:
    """Run `work`, and let Ctrl-C, a termination or a closed terminal unwind it, so that it saves what it has.

    That holds in the background of a script too, where the shell has switched SIGINT off.
    """
    stops = [signal.SIGINT, signal.SIGTERM] if threading.current_thread() is threading.main_thread() else []
    hang_up = getattr(signal, "SIGHUP", None) or getattr(signal, "SIGBREAK")  # noqa: B009
    if stops and signal.getsignal(hang_up) != signal.SIG_IGN:  # As `nohup` sets it.
        stops.append(hang_up)

    def interrupt(*_: object) -> None:
        for stop in stops:  # A terminal that closes sends two, and the second must not break off the saving.
            signal.signal(stop, lambda *_: None)
        raise KeyboardInterrupt

    handlers = {stop: signal.signal(stop, interrupt) for stop in stops}
    try:
        return work()
    except KeyboardInterrupt:
        with suppress(OSError):  # The terminal may have gone.
            complain("stopped on request")
        return INTERRUPTED
    finally:
        for stop, handler in handlers.items():
            signal.signal(stop, handler)


@contextmanager
def learning(predictor: CaseBasedPredictor, save: Path | None) -> Iterator[None]:
    """Keep the steps free of long pauses, and save the cases as they come and however the block ends."""
    from counterplay.soccer.predictor.autosave import autosaving

    gc.freeze()  # One full collection over Numba's objects takes most of a 100 ms cycle.
    try:
        if save is None:
            yield
        else:
            with autosaving(predictor.cases, save, lambda total: say_saved(len(predictor), total, save)):
                yield
    finally:
        gc.unfreeze()


def check_apart(*outputs: Path | None) -> None:
    files = [output.resolve() for output in outputs if output is not None]
    if twice := [file for file in files if files.count(file) > 1 and not file.is_char_device()]:
        raise UsageError(f"{twice[0]}: is named for two outputs")


def say_saved(own: int, total: int, file: Path) -> None:
    beside = f", beside the {total - own:,} that it held" if total > own else ""
    if own:
        complain(f"saved {own:,} cases to {file}{beside}")


class SkippedLogs(Failures):
    """Names each log that is left out. Those of other teams are no fault in a tournament's folder."""

    def __call__(self, error: CounterplayError) -> None:
        from counterplay.soccer.archive import OtherTeamsError

        complain(f"skipped {error}")
        self.status |= not isinstance(error, OtherTeamsError)
