"""Gabel and Godehardt 2015, Figures 2 to 4: dash or kick, by the size of the case base.

The paper's recordings are not public. The two drills that ship here have its set-up, but their dribblers are
the public base teams of HELIOS and WrightEagle, modified to keep the ball in range: not the paper's binaries.
"""

import math
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from counterplay.errors import CounterplayWarning, InputError
from counterplay.files import StrPath
from counterplay.outputs import csv_text
from counterplay.soccer import (
    ActionPredictor,
    MajorityPredictor,
    PaperPredictor,
    Prediction,
    Predictor,
    Score,
    Step,
    predict_through,
    read_match,
)
from counterplay.soccer.live.cases import CaseFinder
from counterplay.soccer.live.perception import Playback
from counterplay.soccer.predictor.scoring import DRILL_WARM_UP, mean, true_kind
from counterplay.soccer.situation import SIDES, Kind

BUNDLED_DRILLS = Path(__file__).with_name("gabel_drills")
BUNDLED_NOTE = (
    "The dribblers are the public base teams of HELIOS and WrightEagle, modified to keep the ball in range. "
    "They are not the competition binaries that the paper used, so its figures are a guide and no target."
)
SIZES = (10, 25, 50, 100, 250, 500, 1000, 1500)
FIGURE_4_SIZES = (10, 100, 1500)
PUBLISHED = {
    ("dash_power", 10): 8.3, ("dash_power", 100): 3.7, ("dash_power", 1500): 2.9,
    ("kick_power", 10): 12.3, ("kick_power", 100): 9.0, ("kick_power", 1500): 6.3,
    ("kick_angle", 1500): 19.7,
}  # fmt: skip
PUBLISHED_KICK_RECALL = "over 65% for each team"
METHODS: dict[str, Callable[[], Predictor]] = {
    "paper": PaperPredictor,
    "ours": ActionPredictor,
    "majority": MajorityPredictor,
}
FROM_VISION = "paper from vision"
"""The paper's method as the paper measured it: on what an observer saw, and the actions that he recovered."""

_KINDS: tuple[Kind, Kind] = ("dash", "kick")
_STARTS, _TESTED, _FEWEST_TESTED = 5, 400, 50


class Errors(NamedTuple):
    """Means. Powers and angles cover the cases whose type was right."""

    type_error: float
    dash_recall: float
    kick_recall: float
    dash_power: float
    kick_power: float
    kick_angle: float

    @classmethod
    def of(cls, score: Score) -> "Errors":
        parameters = score.power["dash"], score.power["kick"], score.angle["kick"]
        return cls(score.type_error, *map(score.recall, _KINDS), *map(mean, parameters))


class Study(NamedTuple):
    """One method on one drill."""

    whole_run: Errors
    """Predicting and then learning each case, scored from case 101."""
    by_size: dict[int, Errors]
    """With a case base held at each size, on the cases that follow it."""


@dataclass(frozen=True, slots=True)
class Reproduction:
    studies: dict[str, dict[str, Study]]
    """By drill and method."""
    bundled: bool

    def figure_4(self) -> list[dict[str, object]]:
        """The parameters' errors, averaged over the drills, beside the published ones."""
        methods = dict.fromkeys(method for _, method, _ in self._each() if method != "majority")
        return [
            {"error": error, "cases": size, "published": PUBLISHED.get((error, size), math.nan)}
            | {method: self._mean(method, size, error) for method in methods}
            for error in ("dash_power", "kick_power", "kick_angle")
            for size in FIGURE_4_SIZES
        ]

    def tables(self) -> dict[str, list[dict[str, object]]]:
        """Every figure's numbers, by the name of its file."""
        curves: list[dict[str, object]] = [
            {"drill": drill, "method": method, "cases": size, **errors._asdict()}
            for drill, method, study in self._each()
            for size, errors in study.by_size.items()
        ]

        def columns(*names: str) -> list[dict[str, object]]:
            return [
                {name: row[name] for name in ("drill", "method", "cases", "type_error", *names)}
                for row in curves
            ]

        return {
            "figure2": columns("dash_power", "kick_power", "kick_angle"),
            "figure3": columns("dash_recall", "kick_recall"),
            "figure4": self.figure_4(),
            "whole_run": [
                {"drill": drill, "method": method, **study.whole_run._asdict()}
                for drill, method, study in self._each()
            ],
        }

    def _each(self) -> Iterator[tuple[str, str, Study]]:
        return ((drill, method, study) for drill, by in self.studies.items() for method, study in by.items())

    def _mean(self, method: str, size: int, error: str) -> float:
        studies = [study for _, name, study in self._each() if name == method and size in study.by_size]
        values = [getattr(study.by_size[size], error) for study in studies]
        return mean([value for value in values if not math.isnan(value)])


def reproduce(
    data: StrPath | None = None, progress: Callable[[int, int], None] = lambda done, total: None
) -> Reproduction:
    """Study each drill in `data`: a folder that `soccer record` wrote, or a folder of those."""
    logs = find_drills(BUNDLED_DRILLS if data is None else Path(data))
    studies = {}
    for done, (name, log) in enumerate(logs.items()):
        progress(done, len(logs))
        steps = dribblers_steps(log)
        studies[name] = {method: study(steps, make) for method, make in METHODS.items()}
        if seen := observers_steps(log):
            studies[name][FROM_VISION] = study(seen, PaperPredictor)
    return Reproduction(studies, bundled=data is None)


def find_drills(folder: Path) -> dict[str, Path]:
    """Each drill's game log, by the drill's name."""
    if not folder.is_dir():
        raise InputError(f"{folder}: is not a folder")
    logs = sorted(log for log in folder.rglob("game.rcg*") if log.is_file())
    if not logs:
        raise InputError(f"{folder}: holds no drill (a game.rcg or game.rcg.gz); `soccer record` makes one")
    return {"/".join(log.parent.relative_to(folder).parts) or folder.resolve().name: log for log in logs}


def dribblers_steps(log: Path) -> list[Step]:
    """The dashes and kicks of the side that has the most."""
    match = read_match(log)
    steps = max((dashes_and_kicks(list(match.steps(side))) for side in SIDES), key=len)
    if len(steps) < DRILL_WARM_UP + _FEWEST_TESTED:
        needed = DRILL_WARM_UP + _FEWEST_TESTED
        raise InputError(
            f"{log}: has {len(steps)} dashes and kicks with the ball, and the figures need {needed}"
        )
    return steps


def observers_steps(log: Path) -> list[Step]:
    """The dashes and kicks that the observer saw, if he is recorded. The log only tells the true types."""
    messages = min(log.parent.glob("observer.log*"), default=None)
    if messages is None:
        return []
    playback = Playback(messages)
    side = playback.perception.briefing.opponents
    finder = CaseFinder(side)
    executed = {step.situation.cycle: step.executed for step in read_match(log).steps(side)}
    seen = filter(None, (finder.take(view)[0] for view in playback.views()))
    steps = dashes_and_kicks([step._replace(executed=executed.get(step.situation.cycle)) for step in seen])
    if len(steps) < DRILL_WARM_UP + _FEWEST_TESTED:
        warnings.warn(
            f"{messages}: shows only {len(steps)} dashes and kicks; left out",
            CounterplayWarning,
            stacklevel=2,
        )
        return []
    return steps


def dashes_and_kicks(steps: Sequence[Step]) -> list[Step]:
    """The paper leaves turns aside."""
    return [step for step in steps if step.action.kind in _KINDS and true_kind(step) in _KINDS]


def study(steps: Sequence[Step], make: Callable[[], Predictor]) -> Study:
    predicted = list(predict_through(steps, make()))[DRILL_WARM_UP:]
    whole_run = Score.of((step, _dash_or_kick(prediction)) for step, prediction in predicted)
    by_size = {}
    for size in (size for size in SIZES if size + _FEWEST_TESTED <= len(steps)):
        # Ten cases are a small draw, so each size is tried from several places in the run.
        score, room = Score(), max(len(steps) - size - _TESTED, 0)
        for start in sorted({room * n // (_STARTS - 1) for n in range(_STARTS)}):
            predictor = make()
            for step in steps[start : start + size]:
                predictor.learn_one(step.situation, step.action)
            for step in steps[start + size :][:_TESTED]:
                score.add(step, _dash_or_kick(predictor.predict_one(step.situation)))
        by_size[size] = Errors.of(score)
    return Study(Errors.of(whole_run), by_size)


def as_csv(rows: Sequence[dict[str, object]]) -> str:
    def cell(value: object) -> object:
        if isinstance(value, float):
            return "" if math.isnan(value) else round(value, 4)
        return value

    return csv_text([rows[0], *(map(cell, row.values()) for row in rows)])


def _dash_or_kick(prediction: Prediction) -> Prediction:
    """Our predictor knows turns too; here it has the paper's two classes to choose from."""
    if prediction.action.kind in _KINDS:
        return prediction
    kind = max(_KINDS, key=prediction.probabilities.__getitem__)
    return replace(prediction, action=prediction.actions.get(kind, prediction.action))
