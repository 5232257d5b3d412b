"""Tables VII and VIII: how long each learner takes to answer."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from timeit import repeat

import numpy as np

from counterplay.papers.weber import own_model
from counterplay.papers.weber.crossvalidation import CLASSIFIERS, REGRESSORS
from counterplay.papers.weber.data import Vectors
from counterplay.papers.weber.published import printed
from counterplay.papers.weber.questions import PAPER, StrategyQuestion, TimingQuestion
from counterplay.papers.weber.table import Table
from counterplay.strategy.model import Model

# The paper does not say on which of its tasks it timed the learners.
RECOGNITION, TIMING = StrategyQuestion("PvT", 10_000), TimingQuestion("ZvT", "lair")

_BATCH_ROWS = 1000
_Calls = Iterator[tuple[str, Callable[[], object]]]


def speed_tables(matchups: Mapping[str, Vectors], model: Model | None) -> dict[str, Table]:
    """Milliseconds for a thousand classifications, and for a million timings, in batches of a thousand."""
    return {
        "table7": _timed("table7", _classifications(matchups[RECOGNITION.matchup], model), batches=1),
        "table8": _timed("table8", _timings(TIMING.asked(matchups[TIMING.matchup]), model), batches=1000),
    }


def _timed(name: str, calls: _Calls, batches: int) -> Table:
    rows = []
    for learner, call in calls:
        seconds = min(repeat(call, repeat=5, number=1))
        rows.append((learner, seconds * batches * 1000, printed(name, "milliseconds", learner)))
    return Table.of("learner milliseconds published", rows)


def _classifications(games: Vectors, model: Model | None) -> _Calls:
    shown = RECOGNITION.shown(games)
    batch = shown[np.arange(_BATCH_ROWS) % len(games)]
    for name in "NNge", "kNN", "J48", "LogitBoost", "Lattice", "RuleSet":
        yield name, partial(CLASSIFIERS[name](games.race).fit(shown, games.labels).predict, batch)
    if model:
        yield own_model.NAME, partial(own_model.strategies, model, games, batch, RECOGNITION)


def _timings(games: Vectors, model: Model | None) -> _Calls:
    inputs, rows = TIMING.inputs(games, PAPER), np.arange(_BATCH_ROWS) % len(games)
    for name, regressor in REGRESSORS.items():
        yield name, partial(regressor().fit(inputs, games.of(TIMING.item)).predict, inputs[rows])
    if model:
        yield own_model.NAME, partial(own_model.timing_errors, model, games[rows], TIMING)
