"""Compiling soccer's kernels on several cores at once, in the first run after an install.

Numba compiles on one thread. So other processes take a part of the kernels each, and leave the machine code
in its cache on disk. If one of them fails, its kernels are compiled on first use, as without this.
"""

import gc
import os
import subprocess
import sys
from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import Any, Literal

import numpy as np
from numba.core import event

from counterplay.soccer.live.tracker import compile_tracker
from counterplay.soccer.logs.frames import Frames
from counterplay.soccer.logs.text import read_lines
from counterplay.soccer.passing.cases import PassCases
from counterplay.soccer.passing.forecast import PassForecast
from counterplay.soccer.passing.online import PassPredictor
from counterplay.soccer.passing.paths import FORECAST_WIDTH
from counterplay.soccer.passing.scene import SCENE_WIDTH
from counterplay.soccer.predictor import features, keeper_features, network, recall
from counterplay.soccer.predictor.paper_method import PaperPredictor
from counterplay.soccer.rows import to_row
from counterplay.soccer.situation import Action, Mover, Player, Situation

Part = Literal["holder", "keeper", "paper", "logs", "vision", "spells", "passes", "meeting"]

_RECALL_SECONDS, _START_SECONDS = 4.5, 1.5


def _any_row() -> Any:
    return to_row(Situation(Mover(0.5, 0.0), Player(0.0, 0.0)), Action("turn"))


def _run_meeting() -> None:
    PassForecast(np.zeros(FORECAST_WIDTH), 1, None).where_to_run(Player(0.0, 0.0))


# What makes each part compile, and about how many seconds that takes.
_PARTS: dict[str, tuple[Callable[[], object], float]] = {
    "passes": (lambda: PassPredictor(PassCases(1)), 5.0),
    "holder": (lambda: features.describe(_any_row()), 2.2),
    "vision": (compile_tracker, 2.0),
    "keeper": (lambda: keeper_features.describe_keeper(_any_row()), 1.2),
    "spells": (lambda: PassCases(1).follow(np.zeros(SCENE_WIDTH)), 1.5),
    "logs": (lambda: read_lines(b"", Frames("6"), ""), 1.0),
    "meeting": (_run_meeting, 0.8),
    "paper": (PaperPredictor, 0.8),
}


def warm_up(*parts: Part) -> None:
    """Load the predictor's kernels. If they have to be compiled, have `parts` compiled meanwhile."""
    with ExitStack() as stack:
        helpers = _OnFirstCompile(lambda: _share_out(parts, stack))
        with event.install_listener("numba:compile", helpers):
            _run_recall()


def _run_recall() -> None:
    inputs = _any_row(), np.zeros(features.FEATURES), np.zeros((1, features.TARGET_FEATURES))
    weights, index = network.bundled_network("holder"), recall.blank_index(network.KEY, recall.FACTS, 1)
    recall.recall(*inputs, weights, index)
    recall.remember(*inputs, weights, index, 0)


def _share_out(parts: tuple[Part, ...], stack: ExitStack) -> None:
    """Start the other processes. Closing `stack` compiles the share of this one, and waits for them."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    seconds = [_RECALL_SECONDS] + [_START_SECONDS] * (cores - 1)
    shares: list[list[str]] = [[] for _ in seconds]
    for part in sorted(parts, key=lambda part: -_PARTS[part][1]):
        soonest = seconds.index(min(seconds))
        seconds[soonest] += _PARTS[part][1]
        shares[soonest].append(part)
    if gc.isenabled():  # Collecting among the compiler's many objects would take a sixth of the time.
        gc.disable()
        stack.callback(gc.enable)
    quiet: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    for share in filter(None, shares[1:]):
        with suppress(OSError):
            stack.enter_context(subprocess.Popen([sys.executable, "-P", "-m", __name__, *share], **quiet))
    stack.push(lambda failure, *_: None if failure else _compile(shares[0]))


def _compile(parts: list[str]) -> None:
    for part in parts:
        _PARTS[part][0]()


class _OnFirstCompile(event.Listener):
    def __init__(self, call: Callable[[], None]) -> None:
        self._calls = [call]

    def on_start(self, compiling: Any) -> None:
        if self._calls:
            self._calls.pop()()

    def on_end(self, compiling: Any) -> None:
        """Numba asks for both."""


if __name__ == "__main__":
    gc.disable()
    _compile(sys.argv[1:])
