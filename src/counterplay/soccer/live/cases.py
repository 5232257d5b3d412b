"""Views into cases: who has the ball, and a cycle later what he did with it."""

from collections.abc import Mapping

from counterplay.soccer.geometry import length
from counterplay.soccer.live.view import KnownPlayer, PitchView, Shirt
from counterplay.soccer.match import Step
from counterplay.soccer.physics.forward import can_kick
from counterplay.soccer.physics.inverse import LEAP_M, Blur, anything_moved, recover_action
from counterplay.soccer.situation import Action, Mover, Player, Side, Situation, Spell, place, velocity

SIGHT_RANGE_M = 12.0
"""From farther away, the rounding of a velocity can hide a full dash, so an action cannot be told."""

SPEED_BLUR = 0.007
"""How far off a seen velocity may be, for each metre between the observer and the thing."""
BODY_BLUR_DEGREES = 1.5
STOPPED_SPEED = 0.05
LEAP_SHARE = 0.15
"""A seen thing was moved if it is `LEAP_M`, and this share of its distance, from where its velocity leads."""


class CaseFinder:
    """Follows one side's ball holder. If two of its players have the ball in range, it is the nearer one."""

    def __init__(self, side: Side) -> None:
        self.side = side
        self._open: Situation | None = None

    def take(self, view: PitchView) -> tuple[Step | None, Situation | None]:
        """The last cycle's case, if this view shows how it ended; and this cycle's situation, if any."""
        step = None if self._open is None else _outcome(self._open, view)
        self._open = self._situation(view, step)
        return step, self._open

    def _situation(self, view: PitchView, last: Step | None) -> Situation | None:
        if view.ball is None or not view.ball.seen or not _in_play(view):
            return None
        ball = view.ball.state
        holders = [
            (length(place(known.state) - place(ball)), shirt)
            for shirt, known in view.players.items()
            if shirt[0] == self.side
            and _watchable(view, shirt, known)
            and can_kick(known.state, ball, known.player_type, view.server)
        ]
        if not holders:
            return None
        shirt = min(holders)[1]
        same = last is not None and (last.situation.side, last.situation.unum) == shirt
        return situation_of(
            view, shirt, last.situation.spell.after(last.action) if last and same else Spell()
        )


def situation_of(view: PitchView, holder: Shirt, spell: Spell) -> Situation:
    """A view that has the ball, around one of its players."""
    assert view.ball is not None
    return Situation(
        ball=view.ball.state,
        player=view.players[holder].state,
        side=holder[0],
        unum=holder[1],
        cycle=view.cycle,
        teammates=_others(view.players, holder, teammates=True),
        opponents=_others(view.players, holder, teammates=False),
        spell=spell,
        penalty=view.play_mode.startswith("penalty_taken"),
        player_type=view.players[holder].player_type,
        server=view.server,
    )


def _in_play(view: PitchView) -> bool:
    return view.play_mode in ("play_on", "penalty_taken_l", "penalty_taken_r")


def _distance_m(view: PitchView, thing: Mover | Player) -> float:
    """From the observer; 0 for an exact view."""
    return 0.0 if view.observer is None else length(place(thing) - place(view.players[view.observer].state))


def _watchable(view: PitchView, shirt: Shirt, known: KnownPlayer) -> bool:
    near = _distance_m(view, known.state) <= SIGHT_RANGE_M
    return shirt != view.observer and known.seen and not known.frozen and near


def _others(players: Mapping[Shirt, KnownPlayer], holder: Shirt, teammates: bool) -> tuple[Mover, ...]:
    return tuple(
        Mover(*players[shirt].state[:4])
        for shirt in sorted(players)
        if shirt != holder and (shirt[0] == holder[0]) == teammates
    )


def _outcome(situation: Situation, view: PitchView) -> Step | None:
    shirt = situation.side, situation.unum
    ball, holder = view.ball, view.players.get(shirt)
    if view.cycle != situation.cycle + 1 or not _in_play(view) or ball is None or holder is None:
        return None
    if not (ball.seen and _watchable(view, shirt, holder)) or ball.disturbed or holder.disturbed:
        return None
    if view.observer is not None:
        action = _seen_action(situation, ball.state, holder, _distance_m(view, holder.state))
    elif anything_moved(situation, ball.state, holder.state):
        return None
    else:
        action = recover_action(situation, ball.state, holder.state, kicked=holder.kicked)
    return None if action is None else Step(situation, action, ball.state, holder.state, executed=None)


def _seen_action(situation: Situation, ball: Mover, holder: KnownPlayer, distance_m: float) -> Action | None:
    blurs = []
    for before, after, decay in (
        (situation.ball, ball, situation.server.ball_decay),
        (situation.player, holder.state, situation.player_type.player_decay),
    ):
        if length(place(after) - place(before) - velocity(after) / decay) > LEAP_M + LEAP_SHARE * distance_m:
            return None
        blurs.append(SPEED_BLUR * distance_m * (1 + 1 / decay))
    blur = Blur(blurs[0], blurs[1], BODY_BLUR_DEGREES)
    action = recover_action(situation, ball, holder.state, kicked=holder.kicked, blur=blur)
    # A collision stops a player dead, which his velocity alone cannot tell from a dash backwards.
    stopped = length(velocity(holder.state)) < SPEED_BLUR * distance_m + STOPPED_SPEED
    return None if action.kind == "dash" and stopped and abs(action.angle) > 90 else action
