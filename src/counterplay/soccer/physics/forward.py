"""The server's physics: what each command does, and `step`, which plays one cycle.

Everything here is plain Python that kernels can call too. Stamina, wind and goal posts are left out.
"""

import math
from typing import NamedTuple

from numpy.random import Generator

from counterplay.compiled import inner_kernel
from counterplay.soccer.geometry import capped, clamp, dot, heading, length, polar, wrap
from counterplay.soccer.parameters import PlayerType, ServerParameters
from counterplay.soccer.situation import KINDS, Action, Mover, Player, Situation, place, velocity

DASH, KICK, TURN, TACKLE = range(4)
REBOUND = -0.1
"""What a collision multiplies a velocity by."""

_COLLISION_ROUNDS = 10
_CLEARANCE = 1e-9


class Command(NamedTuple):
    """An `Action`, or a tackle, in numbers alone."""

    kind: int
    power: float
    angle: float
    spin: float


class Encounter(NamedTuple):
    """The ball and the two players who may touch it."""

    ball: Mover
    player: Player
    rival: Player


class StepSettings(NamedTuple):
    server: ServerParameters
    player_type: PlayerType
    rival_type: PlayerType
    play_on: bool = True
    """In any other play mode, such as a shoot-out's, a collision with the ball moves only the player."""


IDLE = Command(TURN, 0.0, 0.0, 0.0)
UNKNOWN = Command(-1, 0.0, 0.0, 0.0)
"""In place of a command that is not known."""
NOBODY = Player(1e9, 1e9)
"""The rival of a player who is alone."""


def command_of(action: Action) -> Command:
    return Command(KINDS.index(action.kind), float(action.power), float(action.angle), float(action.spin))


def action_of(command: Command) -> Action:
    return Action(KINDS[command.kind], command.power, command.angle, command.spin)


def outcome(situation: Situation, action: Action) -> Encounter:
    """The next cycle, without noise, if the player does this and nobody else interferes."""
    player_type = situation.player_type
    settings = StepSettings(situation.server, player_type, player_type, play_on=not situation.penalty)
    return step(Encounter(situation.ball, situation.player, NOBODY), command_of(action), IDLE, settings, None)


@inner_kernel
def step(
    scene: Encounter, command: Command, rival_command: Command, settings: StepSettings, rng: Generator | None
) -> Encounter:
    """Play one cycle. Without `rng` there is no noise, and a tackle succeeds if it has any chance."""
    server = settings.server
    player, touch = _play(scene.player, command, scene.ball, settings.player_type, server, rng)
    rival, rival_touch = _play(scene.rival, rival_command, scene.ball, settings.rival_type, server, rng)
    move = _move(
        velocity(scene.ball),
        touch + rival_touch,
        server.ball_accel_max,
        server.ball_speed_max,
        server.ball_rand,
        rng,
    )
    at, left = place(scene.ball) + move, move * server.ball_decay
    return _collide(Encounter(Mover(at.real, at.imag, left.real, left.imag), player, rival), settings)


@inner_kernel
def run_alone(
    ball: Mover,
    player: Player,
    command: Command,
    player_type: PlayerType,
    server: ServerParameters,
    play_on: bool,
) -> tuple[complex, complex]:
    """Where `step` leaves the ball and the player, with no rival and no noise, at a fraction of its cost."""
    push = _stride(player, command, player_type, server) if command.kind == DASH else 0j
    kicks = command.kind == KICK and can_kick(player, ball, player_type, server)
    touch = _touch(player, command, ball, player_type, server) if kicks else 0j
    at = place(player) + _pushed(
        velocity(player), push, server.player_accel_max, player_type.player_speed_max
    )
    rolled = place(ball) + _pushed(velocity(ball), touch, server.ball_accel_max, server.ball_speed_max)
    parting, _ = _parting(rolled, at, server.ball_size + player_type.player_size)
    if play_on:
        return rolled + parting, at - parting
    return rolled, at - 2.0 * parting


@inner_kernel
def kick_range(player_type: PlayerType, server: ServerParameters) -> float:
    return player_type.player_size + server.ball_size + player_type.kickable_margin


@inner_kernel
def can_kick(player: Player, ball: Mover, player_type: PlayerType, server: ServerParameters) -> bool:
    return length(place(ball) - place(player)) <= kick_range(player_type, server)


@inner_kernel
def kick_rate(player: Player, ball: Mover, player_type: PlayerType, server: ServerParameters) -> float:
    """The ball's acceleration for each unit of power."""
    return player_type.kick_power_rate * (1.0 - _awkwardness(player, ball, player_type, server))


@inner_kernel
def kick_scatter(
    power: float, player: Player, ball: Mover, player_type: PlayerType, server: ServerParameters
) -> float:
    """The longest error that the server adds to a kick's acceleration."""
    difficulty = 0.5 + _awkwardness(player, ball, player_type, server) + _ball_haste(ball, server)
    return player_type.kick_rand * min(abs(power), server.maxpower) / server.maxpower * difficulty


@inner_kernel
def dash_rate(angle: float, player_type: PlayerType, server: ServerParameters) -> float:
    """The player's acceleration for each unit of power, at this angle from his body."""
    quarters = abs(angle) / 90.0
    side = server.side_dash_rate
    share = side + ((1.0 - side) if quarters <= 1.0 else (server.back_dash_rate - side)) * abs(1.0 - quarters)
    return player_type.effort * player_type.dash_power_rate * min(share, 1.0)


@inner_kernel
def full_dash(player_type: PlayerType, server: ServerParameters) -> float:
    """The acceleration of a dash straight ahead at full power."""
    return server.max_dash_power * dash_rate(0.0, player_type, server)


@inner_kernel
def dash_direction(angle: float, server: ServerParameters) -> float:
    """The nearest direction in which the server lets a player dash. Halfway, it takes the even notch."""
    notch, angle = server.dash_angle_step, clamp(angle, -180.0, 180.0)
    return notch * round(angle / notch) if notch > 1e-9 else angle


@inner_kernel
def dash_push(power: float, angle: float, player_type: PlayerType, server: ServerParameters) -> complex:
    """A dash's acceleration, in the body's frame."""
    angle = dash_direction(angle, server)
    power = clamp(power, server.min_dash_power, server.max_dash_power)
    return polar(power * dash_rate(angle, player_type, server), angle)


def two_legged_dash(
    left: tuple[float, float] | None,
    right: tuple[float, float] | None,
    player_type: PlayerType,
    server: ServerParameters,
) -> Action:
    """The one dash that does what these legs do, each given as (power, direction) or left out."""
    left_push, right_push = (dash_push(*leg, player_type, server) if leg else 0j for leg in (left, right))
    push = (left_push + right_push) / 2
    # Server 19 rotates the body only if the left leg has a command.
    spin = math.degrees((left_push.real - right_push.real) / (2 * player_type.player_size)) if left else 0.0
    return Action("dash", length(push) / dash_rate(heading(push), player_type, server), heading(push), spin)


@inner_kernel
def turn_rate(player: Player, player_type: PlayerType) -> float:
    """The degrees that the body rotates for each unit of moment."""
    return 1.0 / (1.0 + player_type.inertia_moment * length(velocity(player)))


@inner_kernel
def tackle_chance(player: Player, ball: Mover, server: ServerParameters) -> float:
    offset = (place(ball) - place(player)) * polar(1.0, -player.body)
    ahead, aside = abs(offset.real), abs(offset.imag)
    reach = server.tackle_dist if offset.real > 0 else server.tackle_back_dist
    if ahead >= reach or aside >= server.tackle_width:
        return 0.0
    exponent = server.tackle_exponent
    return max(1.0 - math.pow(ahead / reach, exponent) - math.pow(aside / server.tackle_width, exponent), 0.0)


@inner_kernel
def tackle_push(
    angle: float,
    player: Player,
    ball: Mover,
    player_type: PlayerType,
    server: ServerParameters,
    rng: Generator | None,
) -> complex:
    """The ball's acceleration, in the field frame."""
    chance = tackle_chance(player, ball, server)
    if _luck(rng, 0.0) >= chance:
        return 0j
    weakest = server.max_back_tackle_power
    power = weakest + (server.max_tackle_power - weakest) * (1.0 - abs(angle) / 180.0)
    push = polar(power * server.tackle_power_rate * (1.0 - 0.5 * _bearing(player, ball)), player.body + angle)
    difficulty = 0.5 + 0.5 * chance + _ball_haste(ball, server)
    return push + _scatter(player_type.kick_rand * server.tackle_rand_factor * difficulty, rng)


@inner_kernel
def _bearing(player: Player, ball: Mover) -> float:
    """How far the ball lies off the body's direction: 0 ahead, 1 behind."""
    return abs(wrap(heading(place(ball) - place(player)) - player.body)) / 180.0


@inner_kernel
def _awkwardness(player: Player, ball: Mover, player_type: PlayerType, server: ServerParameters) -> float:
    gap = length(place(ball) - place(player)) - player_type.player_size - server.ball_size
    # A noisy view can put the holder's ball a little out of his range.
    return 0.25 * (_bearing(player, ball) + min(gap / player_type.kickable_margin, 1.0))


@inner_kernel
def _ball_haste(ball: Mover, server: ServerParameters) -> float:
    return 0.5 + 0.5 * length(velocity(ball)) / (server.ball_speed_max * server.ball_decay)


@inner_kernel
def _scatter(most: float, rng: Generator | None) -> complex:
    if rng is None:
        return 0j
    return polar(most * rng.random(), 360.0 * rng.random())


@inner_kernel
def _luck(rng: Generator | None, otherwise: float) -> float:
    if rng is None:
        return otherwise
    return rng.random()


@inner_kernel
def _stride(player: Player, dash: Command, player_type: PlayerType, server: ServerParameters) -> complex:
    """A dash's acceleration, in the field frame."""
    return dash_push(dash.power, dash.angle, player_type, server) * polar(1.0, player.body)


@inner_kernel
def _touch(
    player: Player, kick: Command, ball: Mover, player_type: PlayerType, server: ServerParameters
) -> complex:
    """A kick's acceleration, in the field frame and without noise."""
    power = clamp(kick.power, -server.maxpower, server.maxpower)
    angle = player.body + clamp(kick.angle, -server.maxmoment, server.maxmoment)
    return polar(power * kick_rate(player, ball, player_type, server), angle)


@inner_kernel
def _pushed(speed: complex, push: complex, push_max: float, speed_max: float) -> complex:
    """The server caps a speed only when something pushes."""
    return capped(speed + capped(push, push_max), speed_max) if dot(push, push) > 0 else speed


@inner_kernel
def _move(
    speed: complex, push: complex, push_max: float, speed_max: float, noise: float, rng: Generator | None
) -> complex:
    speed = _pushed(speed, push, push_max, speed_max)
    return speed + _scatter(noise * length(speed), rng)


@inner_kernel
def _play(
    player: Player,
    command: Command,
    ball: Mover,
    player_type: PlayerType,
    server: ServerParameters,
    rng: Generator | None,
) -> tuple[Player, complex]:
    """The player after his command and his move, and the push that he gave the ball."""
    push, touch, rotation = 0j, 0j, 0.0
    angle = clamp(command.angle, -server.maxmoment, server.maxmoment)
    if command.kind == DASH:
        push, rotation = _stride(player, command, player_type, server), command.spin
    elif command.kind == TURN:
        rotation = angle * turn_rate(player, player_type)
    elif command.kind == TACKLE:
        touch = tackle_push(angle, player, ball, player_type, server, rng)
    elif can_kick(player, ball, player_type, server):
        most_error = kick_scatter(command.power, player, ball, player_type, server)
        touch = _touch(player, command, ball, player_type, server) + _scatter(most_error, rng)
    rotation *= 1.0 + server.player_rand * (2.0 * _luck(rng, 0.5) - 1.0)
    move = _move(
        velocity(player), push, server.player_accel_max, player_type.player_speed_max, server.player_rand, rng
    )
    at, left = place(player) + move, move * player_type.player_decay
    return Player(at.real, at.imag, left.real, left.imag, wrap(player.body + rotation), player.neck), touch


@inner_kernel
def _parting(first: complex, second: complex, contact: float) -> tuple[complex, int]:
    """How far `first` must move, and `second` the other way, until they only touch; and 1 if they overlap."""
    gap = length(first - second)
    if gap >= contact:
        return 0j, 0
    direction = (first - second) * (1.0 / gap) if gap > 0 else complex(1.0, 0.0)
    return direction * ((contact - gap) / 2 + _CLEARANCE), 1


@inner_kernel
def _rebounded(player: Player, at: complex, hits: int) -> Player:
    left = velocity(player) * (REBOUND if hits else 1.0)
    return Player(at.real, at.imag, left.real, left.imag, player.body, player.neck)


@inner_kernel
def _collide(scene: Encounter, settings: StepSettings) -> Encounter:
    ball, player, rival = place(scene.ball), place(scene.player), place(scene.rival)
    ball_size, size, rival_size = (
        settings.server.ball_size,
        settings.player_type.player_size,
        settings.rival_type.player_size,
    )
    balls_part, players_part = (1.0, 1.0) if settings.play_on else (0.0, 2.0)
    ball_hits = player_hits = rival_hits = 0
    for _ in range(_COLLISION_ROUNDS):
        off_player, on_player = _parting(ball, player, ball_size + size)
        off_rival, on_rival = _parting(ball, rival, ball_size + rival_size)
        apart, on_each_other = _parting(player, rival, size + rival_size)
        if on_player + on_rival + on_each_other == 0:
            break
        # An object in two collisions goes to the mean of the two places that they ask for.
        ball += balls_part * (off_player + off_rival) / max(on_player + on_rival, 1)
        player += (apart - players_part * off_player) / max(on_player + on_each_other, 1)
        rival -= (apart + players_part * off_rival) / max(on_rival + on_each_other, 1)
        ball_hits += on_player + on_rival
        player_hits += on_player + on_each_other
        rival_hits += on_rival + on_each_other
    left = velocity(scene.ball) * (REBOUND if ball_hits else 1.0)
    return Encounter(
        Mover(ball.real, ball.imag, left.real, left.imag),
        _rebounded(scene.player, player, player_hits),
        _rebounded(scene.rival, rival, rival_hits),
    )
