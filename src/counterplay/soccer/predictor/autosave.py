"""Keeping a live run's cases on disk, so that even a killed process loses only the last few."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress

from counterplay.errors import CounterplayError
from counterplay.files import StrPath
from counterplay.soccer.predictor.casebase import CaseBase

PERIOD_SECONDS = 20.0


@contextmanager
def autosaving(cases: CaseBase, path: StrPath, on_saved: Callable[[int], None]) -> Iterator[None]:
    """Add `cases` to the file every `PERIOD_SECONDS`, and however the block ends.

    `on_saved` is then told how many the file holds. A thread does the saving, since that must not hold up a
    cycle, and since Ctrl-C interrupts only the main thread.
    """
    has_ended, saved = threading.Event(), Future[int]()

    def keep_saving() -> None:
        while not has_ended.wait(PERIOD_SECONDS) and threading.main_thread().is_alive():
            with suppress(CounterplayError):  # The last attempt reports what is still wrong then.
                cases.add_to(path)
        try:
            saved.set_result(cases.add_to(path))
        except BaseException as error:
            saved.set_exception(error)

    threading.Thread(target=keep_saving).start()
    try:
        yield
    finally:
        has_ended.set()
        on_saved(saved.result())
