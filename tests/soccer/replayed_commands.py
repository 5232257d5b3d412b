"""A log's commands, played through our physics and compared with what the server made of them."""

import math

from counterplay.soccer.agreement import commanded_steps, is_contested
from counterplay.soccer.geometry import length, wrap
from counterplay.soccer.logs.frames import STATE, TACKLING
from counterplay.soccer.logs.rcl import SentCommand
from counterplay.soccer.match import Match, Step
from counterplay.soccer.physics.forward import (
    kick_scatter,
    outcome,
    turn_rate,
)
from counterplay.soccer.situation import Action, place, velocity

_ROUNDING = 3e-4

COLLIDED = 0x400 | 0x800 | 0x10000
"""The bits of a player's state for a collision with the ball, a player and a post."""


def replay(match: Match, commands: list[SentCommand]) -> list[bool]:
    """For each case without a collision or a rival at the ball: whether `physics.step`, given the command,
    ends within the server's noise of the next state."""
    collided = match.frames.players[:, :, STATE].astype(int) & (COLLIDED | TACKLING) != 0
    disturbed = set(match.frames.cycle[collided.any(axis=1)].tolist())
    return [
        _within_noise(step, action)
        for step, action in commanded_steps(match, commands, None)
        if action and step.situation.cycle + 1 not in disturbed and not is_contested(step.situation)
    ]


def _within_noise(step: Step, action: Action) -> bool:
    situation, server, player_type = step.situation, step.situation.server, step.situation.player_type
    ball, player, _ = outcome(situation, action)
    scatter = kick_scatter(action.power, situation.player, situation.ball, player_type, server) * (
        action.kind == "kick"
    )
    ball_bound = scatter + server.ball_rand * (length(place(ball) - place(situation.ball)) + scatter)
    player_bound = server.player_rand * length(place(player) - place(situation.player))
    rotation = {"turn": action.angle * turn_rate(situation.player, player_type)}.get(action.kind, action.spin)
    misses = (
        (place(ball) - place(step.next_ball), ball_bound),
        (velocity(ball) - velocity(step.next_ball), ball_bound * server.ball_decay),
        (place(player) - place(step.next_player), player_bound),
        (velocity(player) - velocity(step.next_player), player_bound * player_type.player_decay),
        (
            math.radians(wrap(player.body - step.next_player.body)),
            math.radians(abs(rotation)) * server.player_rand,
        ),
    )
    return all(abs(miss) <= bound + _ROUNDING for miss, bound in misses)
