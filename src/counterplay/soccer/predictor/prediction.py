"""A predictor's answer."""

from dataclasses import dataclass, field
from typing import NamedTuple

from counterplay.soccer.geometry import Floats
from counterplay.soccer.passing.forecast import PassForecast
from counterplay.soccer.physics.forward import action_of, command_of, run_alone
from counterplay.soccer.physics.inverse import kick_for
from counterplay.soccer.rows import from_row
from counterplay.soccer.situation import KINDS, Action, Kind, Situation


class Precedent(NamedTuple):
    """A past case behind a prediction."""

    situation: Situation
    action: Action
    weight: float

    def to_dict(self) -> dict[str, object]:
        """As JSON has it: `cycle`, `unum`, the action's keys, and `weight`."""
        past = self.situation
        return {
            "cycle": past.cycle,
            "unum": past.unum,
            **self.action.to_dict(),
            "weight": round(self.weight, 3),
        }


@dataclass(frozen=True, slots=True)
class Prediction:
    """What a player is expected to do in this cycle, and what comes of it."""

    action: Action
    """The likeliest action."""
    probabilities: dict[Kind, float]
    actions: dict[Kind, Action]
    """For each kind that is thought possible: its parameters, should it come."""
    ball: tuple[float, float]
    """The ball's position in the next cycle."""
    ball_radius_m: float | None
    """How far from there the ball is expected to be. None from a method that cannot tell."""
    player: tuple[float, float]
    """The player's position in the next cycle."""
    cases: tuple[tuple[Floats, float], ...] = field(default=(), repr=False, compare=False)
    """The rows and weights that `precedents` is made from on request."""
    passing: PassForecast | None = field(default=None, compare=False)
    """The receiver and the path. `predict_one` gives None, since they rest on the cycles before as well."""

    def precedents(self, most: int | None = None) -> list[Precedent]:
        """The past cases that speak for this prediction, weightiest first."""
        weightiest = sorted(self.cases, key=lambda case: -case[1])[:most]
        return [Precedent(*from_row(row), weight) for row, weight in weightiest if weight > 0]

    def to_dict(self) -> dict[str, object]:
        """As `soccer predict`, `watch` and `stream` print it."""
        one_cycle = self.action.to_dict() | {
            "probabilities": {kind: round(chance, 4) for kind, chance in self.probabilities.items()},
            "ball": [round(metres, 4) for metres in self.ball],
            "ball_radius": None if self.ball_radius_m is None else round(self.ball_radius_m, 4),
            "player": [round(metres, 4) for metres in self.player],
        }
        return one_cycle | (self.passing.to_dict() if self.passing else {})

    @classmethod
    def of_passing(cls, situation: Situation, passing: PassForecast) -> "Prediction":
        """Where no action can be learned, in a set play or from afar: a kick or none, by the paths."""
        (chance, move), player = passing.kick, situation.player
        kick = action_of(kick_for(move, player, situation.ball, situation.player_type, situation.server))
        return cls(
            kick if chance > 0.5 else Action("turn"),
            {"dash": 0.0, "kick": chance, "turn": 1 - chance},
            {"kick": kick, "turn": Action("turn")},
            passing.path[0],
            passing.path_radii_m[0],
            (player.x + player.vx, player.y + player.vy),
            passing=passing,
        )

    @classmethod
    def of_action(
        cls,
        situation: Situation,
        action: Action,
        probabilities: dict[Kind, float] | None = None,
        cases: tuple[tuple[Floats, float], ...] = (),
    ) -> "Prediction":
        """The prediction that this one action comes, and what the physics makes of it."""
        ball, player = run_alone(
            situation.ball,
            situation.player,
            command_of(action),
            situation.player_type,
            situation.server,
            not situation.penalty,
        )
        probabilities = probabilities or {kind: float(kind == action.kind) for kind in KINDS}
        places = (ball.real, ball.imag), None, (player.real, player.imag)
        return cls(action, probabilities, {action.kind: action}, *places, cases)
