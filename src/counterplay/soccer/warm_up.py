"""Compiling soccer's kernels on several cores at once, in the first run after an install.

Numba compiles on one thread. So other processes take a part of the kernels each, and leave the machine code
in its cache on disk. If one of them fails, its kernels are compiled on first use, as without this.
"""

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
from counterplay.soccer.physics.forward import IDLE
from counterplay.soccer.predictor import features, keeper_features, network, recall
from counterplay.soccer.predictor.online import ANY_SITUATION
from counterplay.soccer.predictor.paper_method import PaperPredictor
from counterplay.soccer.rows import to_row
from counterplay.soccer.situation import Action, Player

Part = Literal[
    "holder", "network", "keeper", "paper", "logs", "vision", "spells", "passes", "meeting", "duel"
]
OUR_PARTS: tuple[Part, ...] = ("holder", "network", "passes", "spells")
"""What our method needs, besides the recall that `warm_up` always loads."""

_RECALL_SECONDS, _START_SECONDS = 4.5, 1.5


def _describe(describe: Callable[..., int]) -> None:
    describe(to_row(ANY_SITUATION), *network.blank_inputs())


def _run_network() -> None:
    reading, targets = network.blank_inputs()
    network.read(network.bundled_network("holder"), targets, 1, reading)


def _run_meeting() -> None:
    PassForecast(np.zeros(FORECAST_WIDTH), 1, None).where_to_run(Player(0.0, 0.0))


def _run_duel() -> None:
    """All of a duel that needs no predictor."""
    from counterplay.soccer.duel import defenders, dribblers, game, storage  # Only this command needs them.

    rng, value = np.random.default_rng(0), storage.load_defenders(seeds=1)["idle"][0].value
    duel, hidden = game.read_duel(game.new_duels(1, rng)[0]), np.empty((2, len(value.output) - 1))
    game.advance(duel, dribblers.dribble(dribblers.scripted(), duel, rng), IDLE, rng)
    defenders.worth(duel.scene, duel.dribbler_type, value, np.empty(defenders.OBSERVED), hidden)


# What makes each part compile, and about how many seconds that takes.
_PARTS: dict[str, tuple[Callable[[], object], float]] = {
    "passes": (lambda: PassPredictor(PassCases(1)), 5.0),
    "holder": (lambda: _describe(features.describe), 2.0),
    "network": (_run_network, 0.8),
    "duel": (_run_duel, 4.0),
    "vision": (compile_tracker, 2.0),
    "keeper": (lambda: _describe(keeper_features.describe_keeper), 1.2),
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
    row, reading = to_row(ANY_SITUATION, Action("turn")), np.zeros(network.READING)
    index = recall.blank_index(network.KEY, recall.FACTS, 1)
    recall.recall(row, reading, index, *recall.blank_outputs())
    recall.remember(row, reading, index, 0)


def _share_out(parts: tuple[Part, ...], stack: ExitStack) -> None:
    """Start the other processes. Closing `stack` compiles the share of this one, and waits for them."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    seconds = [_RECALL_SECONDS] + [_START_SECONDS] * (cores - 1)
    shares: list[list[str]] = [[] for _ in seconds]
    for part in sorted(parts, key=lambda part: -_PARTS[part][1]):
        soonest = seconds.index(min(seconds))
        seconds[soonest] += _PARTS[part][1]
        shares[soonest].append(part)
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
    _compile(sys.argv[1:])
