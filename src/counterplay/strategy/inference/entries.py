"""The ways from Python into the kernels. A struct's arrays travel as one, since each array passed costs."""

import numpy as np
from numpy.typing import NDArray

from counterplay.strategy.inference.bounds import allow, clear, tighten
from counterplay.strategy.inference.inputs import describe, describe_directly, is_blank
from counterplay.strategy.inference.labels import forecast
from counterplay.strategy.inference.observations import collect, note, note_look, start_sightings
from counterplay.strategy.inference.reports import ABSENT, Report, derived_row, latest_order, own_row
from counterplay.strategy.inference.structs import NONE, Belief, Bounds, Doubles, Sightings, Tables
from counterplay.strategy.inference.timings import (
    CURVE_SIZE,
    FIGURES,
    doubted_bins,
    draw,
    probability_by,
    summarise,
)

Floats = NDArray[np.float32]

FRAME, AGAINST, ERA, VIEW, GIVEN = range(5)
"""A belief's numbers begin with the question. The given bounds follow it."""


def bounds_in(tables: Tables, numbers: Doubles) -> Bounds:
    layers, rows = numbers[tables.watched :], tables.rows
    return Bounds(
        numbers[: tables.watched],
        layers[:rows],
        layers[rows : 2 * rows],
        layers[2 * rows : 3 * rows],
        layers[3 * rows : 4 * rows],
        layers[4 * rows : 5 * rows],
        layers[5 * rows : 6 * rows],
        layers[6 * rows : 7 * rows],
        layers[7 * rows : 8 * rows],
        layers[8 * rows : 9 * rows],
    )


def sightings_in(tables: Tables, numbers: Doubles) -> Sightings:
    rest, rows = numbers[tables.belief_layout[0] - GIVEN :], tables.rows
    return Sightings(bounds_in(tables, numbers), rest[:rows], rest[rows : 2 * rows], rest[2 * rows :])


def belief_in(tables: Tables, numbers: Doubles) -> Belief:
    at = tables.belief_layout
    return Belief(
        numbers[FRAME],
        int(numbers[AGAINST]),
        int(numbers[ERA]),
        int(numbers[VIEW]),
        bounds_in(tables, numbers[GIVEN:]),
        earliest=numbers[at[0] : at[1]],
        latest=numbers[at[1] : at[2]],
        odds=numbers[at[2] : at[3]],
        possible=numbers[at[3] : at[4]],
        shift=numbers[at[4] : at[5]],
        missed=numbers[at[5] : at[6]],
        believed=numbers[at[6] : at[7]],
        inputs=numbers[at[7] : at[8]],
        hidden=numbers[at[8] : at[9]],
        state=numbers[at[9] : at[10]],
        logits=numbers[at[10] : at[11]],
        room=numbers[at[11] : at[12]],
        has_mass=numbers[at[12] : at[13]],
        mass=numbers[at[13] :],
    )


def note_one(tables: Tables, seen: Doubles, report: Report, is_strict: bool) -> int:
    """The kind of news. If it `is_strict` and a row comes too soon, nothing is noted: it gives -1 - row."""
    if is_strict and report.verb < ABSENT:
        derived = derived_row(tables, report)
        for row in (own_row(tables, report, derived), derived):
            if row != NONE and latest_order(tables, report, row) < tables.items[row].soonest:
                return -1 - row
    return note(tables, sightings_in(tables, seen), report)


def collect_one(tables: Tables, numbers: Doubles, seen: Doubles) -> None:
    """What was seen before it can have been ordered moves the frame on."""
    belief = belief_in(tables, numbers)
    numbers[FRAME] = max(
        belief.frame, collect(tables, sightings_in(tables, seen), belief.given, belief.latest)
    )


def forecast_one(tables: Tables, numbers: Doubles, seen: Doubles, tilt: Doubles) -> None:
    """From sightings; or, if there are none, from the bounds that the belief already has."""
    if len(seen) > 0:
        collect_one(tables, numbers, seen)
    forecast(tables, belief_in(tables, numbers), tilt, len(tilt) > 0)


def draw_rows(
    tables: Tables, numbers: Doubles, rows: NDArray[np.intp], is_ready: bool, curves: Doubles, parts: int
) -> None:
    """Each row's curve, with room after it for those of the other parts."""
    belief = belief_in(tables, numbers)
    for at in range(len(rows)):
        draw(tables, belief, int(rows[at]), is_ready, curves[at * parts * CURVE_SIZE :])


def summarise_rows(_: Tables, curves: Doubles, parts: int, now: float, figures: Doubles) -> None:
    for at in range(len(figures) // FIGURES):
        summarise(curves[at * parts * CURVE_SIZE :], parts, now, figures[at * FIGURES :])


def read_rows(_: Tables, curves: Doubles, parts: int, frames: Doubles, probabilities: Doubles) -> None:
    for at in range(len(frames)):
        probabilities[at] = probability_by(curves[at * parts * CURVE_SIZE :], parts, frames[at])


def load(tables: Tables, numbers: Doubles, questions: Floats, case: int) -> Belief:
    """A batch's questions are the first numbers of a belief, with a column for each case."""
    if case == 0:
        clear(tables, bounds_in(tables, numbers[GIVEN:]))
    for at in range(len(questions)):
        numbers[at] = questions[at, case]
    return belief_in(tables, numbers)


def keep(tables: Tables, numbers: Doubles, answers: Doubles, case: int) -> None:
    """A batch's answers are a row for each case: its `earliest`, `latest`, `odds` and `possible`."""
    worked_out = numbers[tables.belief_layout[0] :]
    for at in range(answers.shape[1]):
        answers[case, at] = worked_out[at]


def note_many(
    tables: Tables,
    numbers: Doubles,
    seen: Doubles,
    reports: Doubles,
    starts: NDArray[np.intp],
    bounds: Floats,
) -> None:
    """Each case has a run of reports, and gets a column of bounds. A report without an item is a look."""
    sightings, belief = sightings_in(tables, seen), belief_in(tables, numbers)
    for case in range(len(starts) - 1):
        start_sightings(tables, sightings)
        for at in range(starts[case], starts[case + 1]):
            of = reports[at]
            report = Report(
                int(of[0]), int(of[1]), int(of[2]), int(of[3]), of[4], int(of[5]), of[6], int(of[7])
            )
            if report.item == NONE:
                note_look(
                    tables, sightings, report.place, of[2], report.verb == ABSENT, belief.given, belief.latest
                )
            else:
                note(tables, sightings, report)
        collect(tables, sightings, belief.given, belief.latest)
        for at in range(len(bounds)):
            bounds[at, case] = numbers[GIVEN + tables.watched + at]


def allow_many(
    tables: Tables,
    numbers: Doubles,
    questions: Floats,
    possible: NDArray[np.bool_],
    is_final: NDArray[np.bool_],
) -> None:
    """Which labels each case allows. A row that `is_final` will never be ordered, if it has not been."""
    for case in range(questions.shape[1]):
        belief = load(tables, numbers, questions, case)
        tighten(tables, belief)
        for row in range(tables.rows):
            if is_final[row, case] and belief.latest[row] == np.inf:
                belief.earliest[row] = np.inf
        allow(tables, belief, belief.earliest, belief.possible)
        for label in range(tables.labels):
            possible[label, case] = belief.possible[label] > 0


def forecast_many(
    tables: Tables, numbers: Doubles, questions: Floats, tilts: Doubles, answers: Doubles
) -> None:
    for case in range(questions.shape[1]):
        forecast(tables, load(tables, numbers, questions, case), tilts[case], tilts.shape[1] > 0)
        keep(tables, numbers, answers, case)


def describe_many(
    tables: Tables,
    numbers: Doubles,
    questions: Floats,
    rows: NDArray[np.intp],
    answers: Doubles,
    inputs: Floats,
    direct: Floats,
    doubted: Floats,
) -> None:
    """The inputs by case, and of some rows the direct inputs and the doubted bins.

    Every fourth blank case is moved to frame 0, since that is where a matchup's prior is read.
    """
    for case in range(questions.shape[1]):
        if case % 4 == 0 and is_blank(tables, load(tables, numbers, questions, case)):
            questions[FRAME, case] = 0
        belief = load(tables, numbers, questions, case)
        tighten(tables, belief)
        allow(tables, belief, belief.earliest, belief.possible)
        describe(tables, belief, belief.frame)
        keep(tables, numbers, answers, case)
        for at in range(inputs.shape[1]):
            inputs[case, at] = belief.inputs[at]
        for place in range(len(rows)):
            doubted[place, case] = doubted_bins(tables, belief, int(rows[place]))
            describe_directly(tables, belief, int(rows[place]), belief.state)
            for at in range(direct.shape[2]):
                direct[case, place, at] = belief.state[at]
