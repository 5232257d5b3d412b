"""How well the recovered actions agree with the commands in a match's `.rcl`."""

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from counterplay.soccer.geometry import clamp, wrap
from counterplay.soccer.logs.rcl import SentCommand
from counterplay.soccer.match import Match, Step
from counterplay.soccer.physics.forward import can_kick, dash_direction, two_legged_dash
from counterplay.soccer.predictor.scoring import mean
from counterplay.soccer.situation import Action, Player, Side, Situation

_NOTHING = Action("turn")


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
        for (situation, found, *_), true in commanded_steps(match, commands, side):
            right.append(true is not None and true.kind == found.kind)
            if true is None or not right[-1] or true == _NOTHING or is_contested(situation):
                continue
            if found.kind != "turn":
                errors[f"{found.kind}_power"].append(abs(found.power - true.power))
            if found.kind != "dash":
                name = "kick_angle" if found.kind == "kick" else "turn_moment"
                errors[name].append(abs(wrap(found.angle - true.angle)))
    return Agreement(len(right), mean(right), *map(mean, errors.values()))


def commanded_steps(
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
        power = clamp(first, -server.maxpower, server.maxpower)
        angle = clamp(second, -server.maxmoment, server.maxmoment)
        return Action("kick", abs(power), angle if power >= 0 else wrap(angle + 180))
    if command.name == "turn":
        return Action("turn", 0.0, clamp(first, -server.maxmoment, server.maxmoment))
    return None


def is_contested(situation: Situation) -> bool:
    """Whether anybody else may have the ball in range. Their types are not known, so it takes the longest."""
    longest = situation.player_type._replace(kickable_margin=0.8)
    others = situation.teammates + situation.opponents
    return any(can_kick(Player(*other), situation.ball, longest, situation.server) for other in others)
