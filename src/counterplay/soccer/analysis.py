"""One team's ball holders and goalkeeper, predicted through a log and scored beside the baselines."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import tee
from typing import NamedTuple

from counterplay.files import StrPath
from counterplay.soccer.match import Match, Step
from counterplay.soccer.passing.plays import pass_cases
from counterplay.soccer.passing.scoring import Guess, PassScore
from counterplay.soccer.passing.spells import is_shot_at
from counterplay.soccer.predictor.baselines import IdlePredictor, MajorityPredictor
from counterplay.soccer.predictor.casebase import DEFAULT_CAPACITY, CaseBase
from counterplay.soccer.predictor.matches import predict_match
from counterplay.soccer.predictor.online import (
    ActionPredictor,
    CaseBasedPredictor,
    KeeperPredictor,
    Predictor,
)
from counterplay.soccer.predictor.paper_method import PaperPredictor
from counterplay.soccer.predictor.prediction import Prediction
from counterplay.soccer.predictor.scoring import DRILL_WARM_UP, MATCH_WARM_UP, Score, predict_through
from counterplay.soccer.situation import Side, attacked_goal_x

Predicted = list[tuple[Step, Prediction]]

METHODS: dict[str, type[CaseBasedPredictor]] = {"ours": ActionPredictor, "paper": PaperPredictor}
_BASELINES: dict[str, Callable[[], Predictor]] = {"majority": MajorityPredictor, "idle": IdlePredictor}
PRECEDENTS_SHOWN = 5


def is_shot(step: Step) -> bool:
    """Whether the case is a hard kick, from within 30 m, that heads between the posts or just past one."""
    situation, ball = step.situation, step.next_ball
    goal_x = attacked_goal_x(situation.side == "l", situation.penalty, situation.ball.x)
    return step.action.kind == "kick" and is_shot_at(goal_x, *ball)


_SCORED_METHODS = (*METHODS, *_BASELINES)
_SUBSETS: dict[str, Callable[[Step], bool]] = {
    "all": lambda step: True,
    "shots": is_shot,
    "penalty kicks": lambda step: step.situation.penalty,
}


class TeamPredictors(dict[str, Predictor]):
    """One team's predictors by method, each made on first use. They carry what they learn from log to log.

    `load` and `capacity` apply to those with a case base of the ball holder.
    """

    def __init__(self, load: StrPath | None = None, capacity: int | None = None) -> None:
        self._load, self._capacity = load, capacity

    def __missing__(self, method: str) -> Predictor:
        make = KeeperPredictor if method == "keeper" else _BASELINES.get(method)
        self[method] = make() if make else new_predictor(method, self._load, self._capacity)
        return self[method]

    def cases(self, method: str) -> CaseBase:
        predictor = self[method]
        assert isinstance(predictor, CaseBasedPredictor)
        return predictor.cases


class _Scoring(NamedTuple):
    cases: int
    scores: dict[str, dict[str, Score]]
    passes: PassScore


@dataclass(frozen=True)
class TeamAnalysis:
    """Each part is worked out when it is first asked for, and `predictors` then learn from this match."""

    match: Match
    side: Side
    predictors: TeamPredictors = field(default_factory=TeamPredictors)
    keeps_predictions: bool = True
    """They take 15 kB a case. Without them, ask for either the scores or each method's `run`, and once."""
    _runs: dict[str, Predicted] = field(default_factory=dict, init=False, repr=False)

    @property
    def team(self) -> str:
        return self.match.team(self.side)

    @property
    def warm_up(self) -> int:
        """How many of the first cases are not scored."""
        return DRILL_WARM_UP if self.match.resets else MATCH_WARM_UP

    @property
    def has_cases(self) -> bool:
        return next(self.match.steps(self.side), None) is not None

    def run(self, method: str) -> Iterable[tuple[Step, Prediction]]:
        """Each prediction by ours, paper, majority or idle. Ours has the set plays too."""
        return self._run(method, self.match.steps(self.side))

    def learn(self, method: str) -> None:
        """Have a method's predictor learn the match now, and not only when its results are asked for."""
        if self.keeps_predictions:
            self.run(method)
        else:
            self.scores()

    def predicted(self, method: str) -> Predicted:
        """Every case with its prediction by ours, paper, majority or idle."""
        return [pair for pair in self.run(method) if not _is_set_play(pair[1])]

    @property
    def set_plays(self) -> Predicted:
        """The cycles in which a player is at the ball to take a set play, with our prediction."""
        return [pair for pair in self.run("ours") if _is_set_play(pair[1])]

    @property
    def case_count(self) -> int:
        return self._scoring.cases

    def scores(self) -> dict[str, dict[str, Score]]:
        """By the cases' subset ("all" and, where there are any, "shots" and "penalty kicks") and method."""
        return self._scoring.scores

    def pass_score(self) -> PassScore:
        """Of our receivers and paths."""
        return self._scoring.passes

    @cached_property
    def keeper(self) -> Predicted:
        """A keeper's cases. They are few, so he is also learned from while a loose ball is in his third."""
        cycles, predicted = self.match.cycles_under_attack(self.side), []
        for step in self.match.keeper_steps(self.side, loose_ball=True) if cycles else ():
            predictor = self.predictors["keeper"]
            if step.situation.cycle in cycles:
                predicted.append((step, predictor.predict_one(step.situation)))
            predictor.learn_one(step.situation, step.action)
        return predicted

    def case_to_dict(self, step: Step, prediction: Prediction) -> dict[str, object]:
        """One line of `soccer predict --json`."""
        precedents = [each.to_dict() for each in prediction.precedents(PRECEDENTS_SHOWN)]
        return (
            step.situation.to_dict()
            | {"team": self.team, "file": self.match.file}
            | prediction.to_dict()
            | {"real": step.to_dict(), "precedents": precedents}
        )

    def _run(self, method: str, steps: Iterable[Step]) -> Iterable[tuple[Step, Prediction]]:
        if method in self._runs:
            return self._runs[method]
        predictor = self.predictors[method]
        if isinstance(predictor, ActionPredictor):
            pairs = predict_match(self.match, self.side, predictor)
        else:
            pairs = predict_through(steps, predictor)
        return self._runs.setdefault(method, list(pairs)) if self.keeps_predictions else pairs

    @cached_property
    def _scoring(self) -> _Scoring:
        """All methods go through the match side by side, so that no prediction has to be kept."""
        guesses: dict[tuple[int, int], Guess] = {}

        def our_cases() -> Iterator[tuple[Step, Prediction]]:
            for step, prediction in self.run("ours"):
                if prediction.passing is not None:
                    guesses[step.situation.cycle, step.situation.unum] = Guess.of(prediction.passing)
                if not _is_set_play(prediction):
                    yield step, prediction

        ours, *copies = tee(our_cases(), len(_SCORED_METHODS))
        others = (
            self._run(method, (step for step, _ in copy))
            for method, copy in zip(_SCORED_METHODS[1:], copies, strict=True)
        )
        scores, count = {subset: {method: Score() for method in _SCORED_METHODS} for subset in _SUBSETS}, 0
        for count, pairs in enumerate(zip(ours, *others, strict=True), 1):
            for subset, belongs in _SUBSETS.items():
                if count > self.warm_up and belongs(pairs[0][0]):
                    for score, pair in zip(scores[subset].values(), pairs, strict=True):
                        score.add(*pair)
        found = {subset: by_method for subset, by_method in scores.items() if by_method["ours"]}
        return _Scoring(count, found, PassScore.of(pass_cases(self.match, self.side), guesses))


def new_predictor(
    method: str, load: StrPath | None = None, capacity: int | None = None
) -> CaseBasedPredictor:
    """Empty, or started from a saved case base. Without `capacity`, the default bound or the saved one."""
    if load is not None:
        return METHODS[method].load(load, capacity=capacity)
    return METHODS[method](capacity=DEFAULT_CAPACITY if capacity is None else capacity)


def _is_set_play(prediction: Prediction) -> bool:
    return prediction.passing is not None and prediction.passing.set_play is not None
