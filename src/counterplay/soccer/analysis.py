"""One team's ball holders and goalkeeper, predicted through a log and scored beside the baselines."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

from counterplay.files import StrPath
from counterplay.soccer.match import Match, Step
from counterplay.soccer.passing.plays import pass_cases
from counterplay.soccer.passing.scene import scenes_of
from counterplay.soccer.passing.scoring import PassScore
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


@dataclass(frozen=True)
class TeamAnalysis:
    """Each part is worked out when it is first asked for, and `predictors` then learn from this match."""

    match: Match
    side: Side
    predictors: TeamPredictors = field(default_factory=TeamPredictors)
    _runs: dict[str, Predicted] = field(default_factory=dict, init=False, repr=False)

    @property
    def team(self) -> str:
        return self.match.team(self.side)

    @property
    def warm_up(self) -> int:
        """How many of the first cases are not scored."""
        return DRILL_WARM_UP if self.match.resets else MATCH_WARM_UP

    @cached_property
    def steps(self) -> list[Step]:
        return list(self.match.steps(self.side))

    def predicted(self, method: str) -> Predicted:
        """Every case with its prediction by ours, paper, majority or idle."""
        if method not in self._runs:
            predictor = self.predictors[method]
            if isinstance(predictor, ActionPredictor):
                self._runs[method], self._runs["set plays"] = [], []
                for step, prediction in predict_match(self.match, self.side, predictor):
                    is_set_play = prediction.passing is not None and prediction.passing.set_play is not None
                    self._runs["set plays" if is_set_play else method].append((step, prediction))
            else:
                self._runs[method] = list(predict_through(self.steps, predictor))
        return self._runs[method]

    @property
    def set_plays(self) -> Predicted:
        """The cycles in which a player is at the ball to take a set play, with our prediction."""
        self.predicted("ours")
        return self._runs["set plays"]

    def pass_score(self) -> PassScore:
        """Of our receivers and paths."""
        forecasts = {
            (step.situation.cycle, step.situation.unum): prediction.passing
            for step, prediction in self.predicted("ours") + self.set_plays
            if prediction.passing is not None
        }
        return PassScore.of(pass_cases(scenes_of(self.match, self.side)), forecasts)

    @cached_property
    def keeper(self) -> Predicted:
        """A keeper's cases. They are few, so he is also learned from while a loose ball is in his third."""
        cycles, predicted = self.match.cycles_under_attack(self.side), []
        steps = list(self.match.keeper_steps(self.side, loose_ball=True)) if cycles else []
        if steps:
            predictor = self.predictors["keeper"]
            for step in steps:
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

    def scores(self) -> dict[str, dict[str, Score]]:
        """By the cases' subset ("all" and, where there are any, "shots" and "penalty kicks") and method."""
        subsets: dict[str, Callable[[Step], bool]] = {
            "all": lambda step: True,
            "shots": is_shot,
            "penalty kicks": lambda step: step.situation.penalty,
        }
        scores = {}
        for subset, belongs in subsets.items():
            if numbers := [n for n, step in enumerate(self.steps) if n >= self.warm_up and belongs(step)]:
                runs = {method: self.predicted(method) for method in METHODS | _BASELINES}
                scores[subset] = {method: Score.of(run[n] for n in numbers) for method, run in runs.items()}
        return scores


def new_predictor(
    method: str, load: StrPath | None = None, capacity: int | None = None
) -> CaseBasedPredictor:
    """Empty, or started from a saved case base. Without `capacity`, the default bound or the saved one."""
    if load is not None:
        return METHODS[method].load(load, capacity=capacity)
    return METHODS[method](capacity=DEFAULT_CAPACITY if capacity is None else capacity)


def is_shot(step: Step) -> bool:
    """Whether the case is a hard kick, from within 30 m, that heads between the posts or just past one."""
    situation, ball = step.situation, step.next_ball
    goal_x = attacked_goal_x(situation.side == "l", situation.penalty, situation.ball.x)
    return step.action.kind == "kick" and is_shot_at(goal_x, *ball)
