"""How an observer keeps the ball holder near, in sight and in focus. He never touches the ball."""

from counterplay.soccer.geometry import clamp, heading, length, polar, wrap
from counterplay.soccer.live.client import PlayerClient
from counterplay.soccer.live.view import KnownPlayer, PitchView, Shirt
from counterplay.soccer.physics.forward import action_of, outcome
from counterplay.soccer.physics.inverse import dash_for, turn_for
from counterplay.soccer.situation import Action, Mover, Situation, place, velocity

DISTANCE_M = 3.0
"""Nearer is more exact, until the ball and its holder no longer fit into the 60 degrees of a narrow view."""

_NEAR_BALL_M = 2.0
_SEARCH_DEGREES = 55.0
_MOST_NECK_DEGREES = 90.0
_TIRED, _FRESH = 2700.0, 7500.0
"""Just above the stamina at which a player's effort and recovery suffer for good, and just below full."""
_JOG_POWER, _STROLL_POWER = 35.0, 15.0
_CHASE_M = 25.0


def follow(client: PlayerClient, view: PitchView, next_ball: complex | None = None) -> None:
    """Send this cycle's commands. `next_ball` is a forecast of the ball, if there is one."""
    if view.observer is None or client.perception.body is None:
        return
    me = view.players[view.observer]
    if view.play_mode == "before_kick_off" and abs(me.state.y) > 35:
        client.act("(move -12 3)")  # He is still on the bench. A player's own move is in his team's frame.
    elif view.ball is None:
        client.act(action_of(turn_for(_SEARCH_DEGREES, me.state, me.player_type, view.server)), face=0.0)
    else:
        target = point_of_interest(view, view.ball.state, next_ball)
        most_power = _most_power(view, view.observer, target, client.perception.body.stamina)
        act_looking_at(client, view, _pursue(me, target, view, most_power), target)


def act_looking_at(client: PlayerClient, view: PitchView, action: Action, target: complex) -> None:
    """Send `action`, and turn the neck and the focus to where `target` will be seen from after it."""
    if view.observer is None:
        return
    me = view.players[view.observer]
    ball = view.ball.state if view.ball else Mover(1e3, 1e3)
    after = outcome(Situation(ball, me.state, player_type=me.player_type, server=view.server), action).player
    sight = target - place(after)
    face = clamp(wrap(heading(sight) - after.body), -_MOST_NECK_DEGREES, _MOST_NECK_DEGREES)
    client.act(action, face=face, focus_m=length(sight))


def point_of_interest(view: PitchView, ball: Mover, next_ball: complex | None = None) -> complex:
    """Where to look in the next cycle: between the ball and the player at it, or else at the ball."""
    if next_ball is None:
        next_ball = place(ball) + velocity(ball)
    nearest = _nearest(view, place(ball))
    if nearest is None or length(place(holder := view.players[nearest].state) - place(ball)) > _NEAR_BALL_M:
        return next_ball
    return (next_ball + place(holder) + 2 * velocity(holder)) / 2  # He is likely to keep running.


def _nearest(view: PitchView, spot: complex) -> Shirt | None:
    others = (shirt for shirt in view.players if shirt != view.observer)
    return min(others, key=lambda shirt: length(place(view.players[shirt].state) - spot), default=None)


def _most_power(view: PitchView, observer: Shirt, target: complex, stamina: float) -> float:
    """Nobody can chase the ball through a whole match, so he saves his stamina for the opponents' spells."""
    nearest = _nearest(view, target)
    theirs = nearest is not None and nearest[0] != observer[0] and view.play_mode == "play_on"
    near = length(target - place(view.players[observer].state)) < _CHASE_M
    if stamina > _FRESH or (theirs and near and stamina > _TIRED):
        return view.server.max_dash_power
    return _JOG_POWER if theirs else _STROLL_POWER


def _pursue(me: KnownPlayer, target: complex, view: PitchView, most_power: float) -> Action:
    sight = target - place(me.state) - velocity(me.state)
    rotation = wrap(heading(sight) - me.state.body)
    behind_m = length(sight) - DISTANCE_M
    if abs(rotation) > (20.0 if behind_m > 0.5 else 45.0):
        return action_of(turn_for(rotation, me.state, me.player_type, view.server))
    dash = action_of(dash_for(polar(0.7 * behind_m, rotation), me.player_type, view.server))
    return dash._replace(power=min(dash.power, most_power))
