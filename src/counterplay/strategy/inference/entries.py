"""The ways from Python into the kernels. A struct's arrays travel as one, since each array passed costs."""

import numpy as np
from numpy.typing import NDArray

from counterplay.strategy.inference.bounds import allow, collect, tighten
from counterplay.strategy.inference.inputs import describe, describe_directly, is_blank
from counterplay.strategy.inference.labels import forecast
from counterplay.strategy.inference.observations import (
    ABSENT,
    Report,
    derived_row,
    latest_order,
    note,
    own_row,
)
from counterplay.strategy.inference.structs import NONE, Belief, Bounds, Doubles, Sightings, Tables
from counterplay.strategy.inference.timings import CURVE_SIZE, FIGURES, draw, probability_by, summarise

Floats = NDArray[np.float32]

FRAME, AGAINST, ERA, VIEW, GIVEN = range(5)
"""A belief's numbers begin with the question. The given bounds and the rival's orders follow it."""


def bounds_in(tables: Tables, numbers: Doubles) -> Bounds:
    rows = tables.rows
    return Bounds(
        numbers[:rows], numbers[rows : 2 * rows], numbers[2 * rows : 3 * rows], numbers[3 * rows : 4 * rows]
    )


def sightings_in(tables: Tables, numbers: Doubles) -> Sightings:
    rosters, size = numbers[4 * tables.rows :], tables.all_items
    return Sightings(
        bounds_in(tables, numbers), rosters, rosters[size:], rosters[2 * size :], rosters[3 * size :]
    )


def belief_in(tables: Tables, numbers: Doubles) -> Belief:
    at = tables.belief_layout
    return Belief(
        numbers[FRAME],
        int(numbers[AGAINST]),
        int(numbers[ERA]),
        int(numbers[VIEW]),
        bounds_in(tables, numbers[GIVEN:]),
        rival=numbers[at[4] : at[5]],
        earliest=numbers[at[5] : at[6]],
        latest=numbers[at[6] : at[7]],
        odds=numbers[at[7] : at[8]],
        possible=numbers[at[8] : at[9]],
        shift=numbers[at[9] : at[10]],
        inputs=numbers[at[10] : at[11]],
        hidden=numbers[at[11] : at[12]],
        state=numbers[at[12] : at[13]],
        logits=numbers[at[13] : at[14]],
        room=numbers[at[14] : at[15]],
        has_mass=numbers[at[15] : at[16]],
        mass=numbers[at[16] :],
    )


def note_one(tables: Tables, seen: Doubles, report: Report, only_check: bool) -> int:
    """The kind of news. With `only_check`, nothing is noted: it gives a row that comes too soon, or NONE."""
    if not only_check:
        return note(tables, sightings_in(tables, seen), report)
    derived = derived_row(tables, report)
    for row in (own_row(tables, report, derived), derived):
        if (
            row != NONE
            and report.verb != ABSENT
            and latest_order(tables, report, row) < tables.items[row].soonest
        ):
            return row
    return NONE


def collect_one(tables: Tables, seen: Doubles, numbers: Doubles) -> float:
    belief = belief_in(tables, numbers)
    return collect(tables, sightings_in(tables, seen), belief.given, belief.latest)


def forecast_one(tables: Tables, numbers: Doubles, tilt: Doubles) -> None:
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
    for at in range(len(questions)):
        numbers[at] = questions[at, case]
    return belief_in(tables, numbers)


def keep(tables: Tables, numbers: Doubles, answers: Doubles, case: int) -> None:
    """A batch's answers are a row for each case: its `earliest`, `latest`, `odds` and `possible`."""
    worked_out = numbers[tables.belief_layout[5] :]
    for at in range(answers.shape[1]):
        answers[case, at] = worked_out[at]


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
        allow(tables, belief.against, belief.earliest, belief.latest, belief.possible)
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
) -> None:
    """The inputs by case, and the direct inputs of some rows. Every fourth blank case is moved to frame 0,
    since that is where a matchup's prior is read."""
    for case in range(questions.shape[1]):
        if case % 4 == 0 and is_blank(tables, load(tables, numbers, questions, case)):
            questions[FRAME, case] = 0
        belief = load(tables, numbers, questions, case)
        tighten(tables, belief)
        allow(tables, belief.against, belief.earliest, belief.latest, belief.possible)
        describe(tables, belief, belief.frame)
        keep(tables, numbers, answers, case)
        for at in range(inputs.shape[1]):
            inputs[case, at] = belief.inputs[at]
        for place in range(len(rows)):
            describe_directly(tables, belief, int(rows[place]), belief.state)
            for at in range(direct.shape[2]):
                direct[case, place, at] = belief.state[at]
