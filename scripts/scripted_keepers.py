"""Made-up goalkeepers for `train_soccer.py`, who play against the ball of a recorded match.

Only two teams' keepers can be recorded. Trained on those alone, the network knows too little of what all
keepers share, and too much of where these two stand.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from counterplay.soccer import Mover, Spell
from counterplay.soccer.geometry import GOAL_X, clamp, heading, polar, wrap
from counterplay.soccer.physics.forward import IDLE, NOBODY, Encounter, StepSettings, action_of, step
from counterplay.soccer.physics.inverse import dash_for, turn_for
from counterplay.soccer.predictor.keeper_features import cycles_until_taken
from counterplay.soccer.rows import from_row, to_row
from counterplay.soccer.situation import place, velocity


@dataclass(frozen=True)
class Keeper:
    """He stands on the line from the ball to a point behind the goal."""

    behind_m: float
    depth_m: float
    width_m: float
    shape: str
    """Of all the places where he stands: an arc, a line or a box."""
    advance: float
    """How much farther out he comes for each metre of the ball's distance."""
    lead_cycles: float
    """How far ahead he looks, if no attacker takes the ball sooner."""
    slack_m: float
    laxness: float
    """The slack is at least this share of the ball's distance."""
    aim_degrees: float
    side_step_m: float
    runs_backwards: bool
    faces_ball: bool
    power: float
    glance_cycles: int
    blur: float

    @classmethod
    def drawn(cls, rng):
        return cls(
            behind_m=rng.uniform(0, 8) * (rng.random() < 0.6),
            depth_m=rng.uniform(1.5, 6.5),
            width_m=rng.uniform(5.5, 9.5),
            shape=rng.choice(["arc", "line", "box"]),
            advance=rng.uniform(0, 0.2) * (rng.random() < 0.4),
            lead_cycles=rng.uniform(0, 8) * (rng.random() < 0.85),
            slack_m=rng.uniform(0.25, 1.1),
            laxness=rng.uniform(0, 0.1) * (rng.random() < 0.5),
            aim_degrees=rng.uniform(10, 25),
            side_step_m=rng.choice([0, 1.5, 4]),
            runs_backwards=rng.random() < 0.5,
            faces_ball=rng.random() < 0.5,
            power=rng.choice([60, 100, 100, 100]),
            glance_cycles=rng.integers(1, 4),
            blur=rng.uniform(0.005, 0.03),
        )

    def play(self, recorded, rng):
        """His cases, in the place of a recorded keeper's."""
        cases, cycle = [], -2
        for row in recorded:
            at, _ = from_row(row)
            goal_x, restart, cycle = math.copysign(GOAL_X, at.player.x), at.cycle != cycle + 1, at.cycle
            if restart or cycle % self.glance_cycles == 0:
                error = self.blur * abs(place(at.ball) - goal_x) * complex(*rng.normal(size=2))
                ball, roll = place(at.ball) + error, velocity(at.ball)
            else:
                ball += roll
            spot = self._spot(ball + min(self.lead_cycles, cycles_until_taken(row)) * roll, goal_x)
            if restart:
                me, spell = at.player._replace(x=spot.real, y=spot.imag + rng.normal(), vx=0, vy=0), Spell()
            look = heading(ball - place(me))
            me = me._replace(neck=clamp(wrap(look - me.body) + rng.uniform(-40, 40), -90, 90))
            command = self._command(me, spot, ball, at.player_type, at.server)
            command = command._replace(power=clamp(command.power, -self.power, self.power))
            cases.append(to_row(replace(at, player=me, spell=spell), action_of(command)))
            rules = StepSettings(at.server, at.player_type, at.player_type)
            me = step(Encounter(Mover(0, 0), me, NOBODY), command, IDLE, rules, rng).player
            spell = spell.after(action_of(command))
        return np.array(cases)

    def _spot(self, ball, goal_x):
        inward = -goal_x / GOAL_X
        way = complex(max((ball.real - goal_x) * inward, 0.3) + self.behind_m, ball.imag)
        depth = self.depth_m + self.behind_m + self.advance * (abs(way) - 15)
        box = min(depth / way.real, self.width_m / (abs(way.imag) + 1e-6))
        way *= {"arc": depth / abs(way), "line": depth / way.real, "box": box}[self.shape]
        x = goal_x + inward * max(way.real - self.behind_m, 0.7)
        return complex(x, clamp(way.imag, -self.width_m, self.width_m))

    def _command(self, me, spot, ball, *abilities):
        way = (spot - place(me) - velocity(me) / (1 - abilities[0].player_decay)) * polar(1, -me.body)
        off, look = heading(way), heading(ball - place(me))
        slack = max(self.slack_m, self.laxness * abs(ball - place(me)))
        if abs(way) < slack:
            facing = look if self.faces_ball else math.copysign(90, me.body if self.runs_backwards else look)
            rotation = wrap(facing - me.body)
            return turn_for(rotation if abs(rotation) > self.aim_degrees / 2 else 0, me, *abilities)
        if abs(off) < self.aim_degrees or (way.real > 0 and abs(way.imag) < 0.7 * slack):
            return dash_for(0.8 * complex(way.real), *abilities)
        if abs(way) < self.side_step_m:
            return dash_for(0.8 * way, *abilities)
        if self.runs_backwards and abs(off) > 180 - self.aim_degrees:
            return dash_for(0.8 * complex(way.real), *abilities)
        return turn_for(wrap(off + 180) if self.runs_backwards and abs(off) > 110 else off, me, *abilities)
