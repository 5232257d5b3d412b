"""The whole reproduction: its experiments as jobs for all cores, and their scores as tables."""

import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import groupby
from operator import attrgetter, call
from typing import NamedTuple

import numpy as np

from counterplay.broodwar.forecasting import load_model
from counterplay.papers.learners.estimator import Floats
from counterplay.papers.weber import own_model, tables
from counterplay.papers.weber.crossvalidation import CLASSIFIERS, recognise, time_item
from counterplay.papers.weber.data import FOLDS, Vectors
from counterplay.papers.weber.questions import (
    CLEAN,
    PAPER,
    UNMASKED,
    Question,
    Scores,
    StrategyQuestion,
    TimingQuestion,
)
from counterplay.papers.weber.speed import speed_tables
from counterplay.papers.weber.table import Table
from counterplay.workers import spread

TABLE_NAMES = (
    *(f"table{number}" for number in (1, 4, 5, 6, 7, 8)),
    *(f"figure{number}" for number in (1, 2, 4, 5, 6, 7, 8, 9)),
    "table5_overall",
    "foresight",
)
"""What a whole run gives."""


class _Job(NamedTuple):
    run: Callable[[], Scores]
    cost: int
    """Roughly its time, for the progress bar."""


def reproduce(
    matchups: Mapping[str, Vectors],
    *,
    quick: bool = False,
    with_model: bool = True,
    jobs: int | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> dict[str, Table]:
    """Every table and figure by name, from what `read_vectors` gives. `quick` is Table V alone.

    `with_model` adds counterplay's own model, which takes most of the time. `jobs` is a number of cores,
    all by default. `progress` is told the work done and its total.
    """
    data = {PAPER: matchups, CLEAN: {name: games.cleaned() for name, games in matchups.items()}}
    if quick:
        names = [name for name in CLASSIFIERS if name != "LatticeVote"]
        return {"table5": tables.table5(data, _run([*_jobs(data, tables.TABLE5, names)], jobs, progress))}

    questions = tables.every_question()
    work = [*_jobs(data, questions, [*CLASSIFIERS]), *(_model_jobs(data, questions) if with_model else ())]
    scores = _run(work, jobs, progress)
    table5 = tables.table5(data, scores)
    return {
        **tables.described(data),
        "table5": table5,
        "table5_overall": tables.overall(table5),
        **tables.scored(data, scores),
        # A model answers as fast whatever it was trained on.
        **speed_tables(matchups, load_model() if with_model else None),
    }


def _jobs(data: tables.Data, questions: Sequence[Question], classifiers: Sequence[str]) -> Iterator[_Job]:
    by_training: defaultdict[tuple[str, int], list[StrategyQuestion]] = defaultdict(list)
    for question in questions:
        if isinstance(question, TimingQuestion):
            for protocol in PAPER, CLEAN, UNMASKED:
                games = data.get(protocol, data[PAPER])[question.matchup]
                yield _Job(partial(time_item, protocol, games, question), cost=3)
        else:
            by_training[question.matchup, question.frame].append(question)
    for protocol, matchups in data.items():
        for (matchup, _), asked in by_training.items():
            yield _Job(partial(recognise, protocol, matchups[matchup], classifiers, asked), cost=1)


def _model_jobs(data: tables.Data, questions: Sequence[Question]) -> Iterator[_Job]:
    for protocol, matchups in data.items():
        for _, group in groupby(matchups.values(), attrgetter("race")):
            of_race = list(group)
            for fold in range(FOLDS):
                yield _Job(partial(own_model.score_fold, protocol, of_race, fold, questions), cost=40)


def _run(work: Sequence[_Job], jobs: int | None, progress: Callable[[int, int], None]) -> Scores:
    """All the jobs' scores. Results come in the order of the jobs, so folds join in the order of the rows."""
    parts: defaultdict[tuple[str, str, Question], list[Floats]] = defaultdict(list)
    done, total = 0, sum(job.cost for job in work)
    progress(done, total)
    with warnings.catch_warnings():
        # joblib takes the memory that JAX needs for a leak, and replaces the worker. No job is lost.
        warnings.filterwarnings("ignore", "A worker stopped while some jobs")
        for job, scores in zip(work, spread(call, [(job.run,) for job in work], jobs=jobs), strict=True):
            for key, values in scores.items():
                parts[key].append(values)
            done += job.cost
            progress(done, total)
    return {key: np.concatenate(values) for key, values in parts.items()}
