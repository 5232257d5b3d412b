"""Views into cases: who has the ball, and a cycle later what he did with it."""

from collections.abc import Mapping

from counterplay.soccer.geometry import length
from counterplay.soccer.live.view import KnownPlayer, PitchView, Shirt
from counterplay.soccer.match import Step
from counterplay.soccer.parameters import PlayerType, ServerParameters
from counterplay.soccer.physics.forward import DASH, REBOUND, UNKNOWN, Command, action_of, can_kick
from counterplay.soccer.physics.inverse import (
    LEAP_M,
    LOG_ROUNDING_M,
    Blur,
    kick_flag,
    moved_freely,
    recover_blurred,
    recover_exact,
    was_moved,
)
from counterplay.soccer.situation import Mover, Player, Side, Situation, Spell, place, velocity

SIGHT_RANGE_M = 12.0
"""From farther away, the rounding of a velocity can hide a full dash, so an action cannot be told."""

_SPEED_BLUR = 0.007
"""How far off a seen velocity may be, for each metre between the observer and the thing."""
_BODY_BLUR_DEGREES = 1.5
_STOPPED_SPEED = 0.05
_LEAP_SHARE = 0.15
"""A seen thing was moved if it is `LEAP_M`, and this share of its distance, from where its velocity leads."""
_UNNAMED_OBSERVER_M = 4.0
"""How far away an observer is taken to be, where views name none and yet are plainly not exact."""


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
    states = situation.ball, situation.player, ball.state, holder.state
    settings, distance_m = (situation.player_type, situation.server), _distance_m(view, holder.state)
    command = witnessed(*states, *settings, kick_flag(holder.kicked), view.observer is None, distance_m)
    if command == UNKNOWN:
        return None
    return Step(situation, action_of(command), ball.state, holder.state, executed=None)


def witnessed(
    ball: Mover,
    player: Player,
    next_ball: Mover,
    next_player: Player,
    player_type: PlayerType,
    server: ServerParameters,
    kicked: int,
    is_said_exact: bool,
    distance_m: float,
) -> Command:
    """What a holder did, as two views show it that are exact, or from `distance_m` away. Or `UNKNOWN`."""
    ball_decay, decay = server.ball_decay, player_type.player_decay
    ball_shift, shift = place(next_ball) - place(ball), place(next_player) - place(player)
    ball_velocity, own_velocity = velocity(next_ball), velocity(next_player)
    if is_said_exact:
        rounding_m = min(_rounding_of(place(next_ball)), _rounding_of(place(next_player)))
        rounding_m = min(rounding_m, _rounding_of(ball_velocity), _rounding_of(own_velocity))
        # In exact states, an object either moves just as its velocity says or has collided.
        is_free = moved_freely(ball_shift, ball_velocity, ball_decay, rounding_m)
        is_free = is_free or moved_freely(shift, own_velocity, decay, rounding_m)
        gap_m = length(place(next_ball) - place(next_player)) - server.ball_size - player_type.player_size
        has_rebounded = _has_rebounded(ball_shift, ball_velocity, ball_decay) and _has_rebounded(
            shift, own_velocity, decay
        )
        if is_free or has_rebounded or abs(gap_m) <= 3 * rounding_m:
            if was_moved(ball_shift, ball_velocity, ball_decay, rounding_m) or was_moved(
                shift, own_velocity, decay, rounding_m
            ):
                return UNKNOWN
            return recover_exact(
                ball, player, next_ball, next_player, player_type, server, kicked, rounding_m
            )
        distance_m = _UNNAMED_OBSERVER_M

    leap_m = max(length(ball_shift - ball_velocity / ball_decay), length(shift - own_velocity / decay))
    if leap_m > LEAP_M + _LEAP_SHARE * distance_m:
        return UNKNOWN
    speed_blur = _SPEED_BLUR * distance_m
    blur = Blur(speed_blur * (1 + 1 / ball_decay), speed_blur * (1 + 1 / decay), _BODY_BLUR_DEGREES)
    command = recover_blurred(ball, player, next_ball, next_player, player_type, server, kicked, blur)
    # A collision stops a player dead, which his velocity alone cannot tell from a dash backwards.
    has_stopped = length(own_velocity) < speed_blur + _STOPPED_SPEED
    return UNKNOWN if command.kind == DASH and has_stopped and abs(command.angle) > 90 else command


def _rounding_of(vector: complex) -> float:
    """0.01 or 0.001 if it has no more decimals than that, as a team may print it; else the server's own."""
    hundredths = 100.0 * vector
    if _has_no_fraction(hundredths):
        return 0.01
    return 0.001 if _has_no_fraction(10.0 * hundredths) else LOG_ROUNDING_M


def _has_no_fraction(vector: complex) -> bool:
    return abs(vector.real - round(vector.real)) + abs(vector.imag - round(vector.imag)) < 1e-6


def _has_rebounded(shift: complex, end_velocity: complex, decay: float) -> bool:
    """Whether a collision explains an object's velocity better than a free move does."""
    return length(shift - end_velocity / (REBOUND * decay)) < length(shift - end_velocity / decay)
