"""One team's ball holders and goalkeeper, predicted through a log and scored beside the baselines."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

from counterplay.errors import UsageError, did_you_mean
from counterplay.files import StrPath
from counterplay.soccer.geometry import GOAL_HALF_WIDTH
from counterplay.soccer.match import Match, Step
from counterplay.soccer.predictor.baselines import IdlePredictor, MajorityPredictor
from counterplay.soccer.predictor.casebase import DEFAULT_CAPACITY
from counterplay.soccer.predictor.online import (
    ActionPredictor,
    CaseBasedPredictor,
    KeeperPredictor,
    Predictor,
)
from counterplay.soccer.predictor.paper_method import PaperPredictor
from counterplay.soccer.predictor.prediction import Prediction
from counterplay.soccer.predictor.scoring import DRILL_WARM_UP, MATCH_WARM_UP, Score, predict_through
from counterplay.soccer.situation import SIDES, Side, attacked_goal_x

Predicted = list[tuple[Step, Prediction]]

METHODS: dict[str, type[CaseBasedPredictor]] = {"ours": ActionPredictor, "paper": PaperPredictor}
_BASELINES: dict[str, Callable[[], Predictor]] = {"majority": MajorityPredictor, "idle": IdlePredictor}
_SHOT_RANGE_M, _SHOT_SPEED = 30.0, 1.8


@dataclass(frozen=True)
class TeamAnalysis:
    """Each part is worked out when it is first asked for. `load` and `capacity` apply to the case bases."""

    match: Match
    side: Side
    load: StrPath | None = None
    capacity: int | None = None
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
            baseline = _BASELINES.get(method)
            predictor = baseline() if baseline else new_predictor(method, self.load, self.capacity)
            self._runs[method] = list(predict_through(self.steps, predictor))
        return self._runs[method]

    @cached_property
    def keeper(self) -> Predicted:
        """A keeper's cases. They are few, so he is also learned from while a loose ball is in his third."""
        cycles, predicted = self.match.cycles_under_attack(self.side), []
        steps = list(self.match.keeper_steps(self.side, loose_ball=True)) if cycles else []
        if steps:
            predictor = KeeperPredictor()
            for step in steps:
                if step.situation.cycle in cycles:
                    predicted.append((step, predictor.predict_one(step.situation)))
                predictor.learn_one(step.situation, step.action)
        return predicted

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
    ahead = attacked_goal_x(situation.side == "l", situation.penalty, situation.ball.x) - ball.x
    if step.action.kind != "kick" or ahead * ball.vx <= 0 or abs(complex(ahead, ball.y)) > _SHOT_RANGE_M:
        return False
    on_target = abs(ball.y + ahead * ball.vy / ball.vx) <= GOAL_HALF_WIDTH + 1
    return on_target and abs(complex(ball.vx, ball.vy)) >= _SHOT_SPEED


def find_side(match: Match, team: str) -> Side:
    """The side that a team's name, or l or r, stands for."""
    names: dict[str, Side] = {match.team(side): side for side in SIDES} | {side: side for side in SIDES}
    by_folded = {name.casefold(): side for name, side in names.items()}
    if side := names.get(team) or by_folded.get(team.casefold()):
        return side
    raise UsageError(
        f"{match.file}: has no team {team!r}, only {match.team('l')!r} (l) and {match.team('r')!r} (r)."
        + did_you_mean(team, names)
    )
