"""How well the physics, forwards and inverted, agrees with the commands in a match's `.rcl`."""

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from counterplay.soccer.geometry import clamp, length, wrap
from counterplay.soccer.logs.frames import COLLIDED, STATE, TACKLING
from counterplay.soccer.logs.rcl import SentCommand
from counterplay.soccer.match import Match, Step
from counterplay.soccer.physics.forward import (
    can_kick,
    dash_direction,
    kick_scatter,
    outcome,
    turn_rate,
    two_legged_dash,
)
from counterplay.soccer.predictor.scoring import mean
from counterplay.soccer.situation import Action, Player, Side, Situation, place, velocity

_NOTHING = Action("turn")
_ROUNDING = 3e-4


class Agreement(NamedTuple):
    cases: int
    kind_right: float
    """A share of the cases. The errors below are means over those right, with one player at the ball."""
    dash_power: float
    kick_power: float
    kick_angle: float
    turn_moment: float

    def to_dict(self) -> dict[str, object]:
        return {name: None if math.isnan(value) else value for name, value in self._asdict().items()}


def agreement(matches: Iterable[tuple[Match, list[SentCommand]]], side: Side | None = None) -> Agreement:
    """Compare the recovered actions with the commands."""
    right: list[bool] = []
    errors: dict[str, list[float]] = {name: [] for name in Agreement._fields[2:]}
    for match, commands in matches:
        for (situation, found, *_), true in _commanded(match, commands, side):
            right.append(true is not None and true.kind == found.kind)
            if true is None or not right[-1] or true == _NOTHING or _contested(situation):
                continue
            if found.kind != "turn":
                errors[f"{found.kind}_power"].append(abs(found.power - true.power))
            if found.kind != "dash":
                name = "kick_angle" if found.kind == "kick" else "turn_moment"
                errors[name].append(abs(wrap(found.angle - true.angle)))
    return Agreement(len(right), mean(right), *map(mean, errors.values()))


def replay(match: Match, commands: list[SentCommand]) -> list[bool]:
    """For each case without a collision or a rival at the ball: whether `physics.step`, given the command,
    ends within the server's noise of the next state."""
    collided = match.frames.players[:, :, STATE].astype(int) & (COLLIDED | TACKLING) != 0
    disturbed = set(match.frames.cycle[collided.any(axis=1)].tolist())
    return [
        _within_noise(step, action)
        for step, action in _commanded(match, commands, None)
        if action and step.situation.cycle + 1 not in disturbed and not _contested(step.situation)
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


def _commanded(
    match: Match, commands: list[SentCommand], side: Side | None
) -> Iterator[tuple[Step, Action | None]]:
    """The steps that both logs cover, each with its command. One that did not run counts as none."""
    # Play resumes in the last step of a stopped cycle, so the last command is the one that counts.
    sent = {(command.cycle, command.team, command.unum): command for command in commands}
    if not {team for _, team, _ in sent} & set(match.frames.teams):
        return
    for step in match.steps(side):
        situation = step.situation
        if situation.cycle > commands[-1].cycle:
            return
        command = sent.get((situation.cycle, match.team(situation.side), situation.unum))
        ran = command is not None and step.executed in (None, command.name)
        yield step, _as_action(command, situation) if command and ran else _NOTHING


def _as_action(command: SentCommand, situation: Situation) -> Action | None:
    """A dash, kick or turn as the server runs it, within its limits. None for any other command."""
    server, (first, second, *_) = situation.server, (*command.arguments, 0.0, 0.0)
    if command.name == "dash" and command.legs:
        return two_legged_dash(command.legs.get("l"), command.legs.get("r"), situation.player_type, server)
    if command.name == "dash":
        return Action(
            "dash", clamp(first, server.min_dash_power, server.max_dash_power), dash_direction(second, server)
        )
    if command.name == "kick":
        power, angle = (
            clamp(first, -server.maxpower, server.maxpower),
            clamp(second, -server.maxmoment, server.maxmoment),
        )
        return Action("kick", abs(power), angle if power >= 0 else wrap(angle + 180))
    if command.name == "turn":
        return Action("turn", 0.0, clamp(first, -server.maxmoment, server.maxmoment))
    return None


def _contested(situation: Situation) -> bool:
    """The others' types are not part of a situation, so this takes the longest range that one can have."""
    longest = situation.player_type._replace(kickable_margin=0.8)
    others = situation.teammates + situation.opponents
    return any(can_kick(Player(*other), situation.ball, longest, situation.server) for other in others)
