"""The beliefs about the ball and about each player, and the ways in which either may move."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from counterplay.soccer.geometry import Floats, wrap
from counterplay.soccer.live.messages import Who
from counterplay.soccer.live.motion import Move, advance
from counterplay.soccer.live.view import KnownBall, KnownPlayer
from counterplay.soccer.parameters import PlayerType, ServerParameters
from counterplay.soccer.physics.forward import REBOUND, dash_push
from counterplay.soccer.situation import Mover, Player

NO_SIGHTING = np.empty((0, 7))

# Either table of moves ends with a collision, and with a jump to anywhere, which is also how a track starts.
_JUMP = Move(decay=1.0, noise=0.0, spread_ahead=1.5, spread_aside=1.5, scatter=50.0)
_COLLIDED, _JUMPED = -2, -1

# The chances of: coasting, a full dash ahead, a weaker one, a dash in any direction; a collision, a jump.
_PLAYER_CHANCES = {
    "straight": np.array([0.15, 0.75, 0.05, 0.04, 0.01, 1e-3]),
    "rotated": np.array([1.0, 0.0, 0.0, 0.02, 0.01, 1e-3]),
    "kicked": np.array([1.0, 0.0, 0.0, 0.0, 0.03, 1e-3]),
    "unseen": np.array([0.4, 0.3, 0.0, 0.3, 0.0, 0.0]),
}
_ROTATION_DEGREES = 1.5
_TYPE_RANGE_M = 10.0
"""From farther away, a player's movements are too blurred to tell his type."""


class OwnMove(NamedTuple):
    """How far the observer has moved since the last view, and the variance of that on each axis."""

    stride: complex
    variance: float


class MotionTrack:
    """A Gaussian over a position relative to the observer, and a velocity."""

    def __init__(self) -> None:
        self.mean = np.zeros(4)
        self.covariance = np.diag([1e4, 1e4, 1.0, 1.0])
        self.age = 0
        """Cycles since it was last in sight."""
        self.seen = False
        self.disturbed = True
        self.collision_chance = 0.0

    @property
    def offset(self) -> complex:
        return complex(self.mean[0], self.mean[1])

    def _mover(self, origin: complex) -> Mover:
        x, y, vx, vy = self.mean.tolist()
        return Mover(x + origin.real, y + origin.imag, vx, vy)

    def _advance(self, moves: Floats, chances: Floats, body: float, own: OwnMove, sighting: Floats) -> Floats:
        """`moves` and `chances` have a row for each player type. Gives each row's share of the evidence."""
        after = advance(
            self.mean,
            self.covariance,
            moves.reshape(-1, len(Move._fields)),
            chances.ravel(),
            math.radians(body),
            own.stride,
            own.variance,
            sighting,
        ).reshape(chances.shape)
        by_move = after.sum(axis=0).tolist()
        explained = any(by_move)
        self.age = 0 if len(sighting) and explained else self.age + 1
        self.seen = len(sighting) == 4 and explained
        self.collision_chance = by_move[_COLLIDED]
        self.disturbed = by_move[_COLLIDED] + by_move[_JUMPED] > 0.5
        shares: Floats = after.sum(axis=1)
        return shares


class BallTrack(MotionTrack):
    def follow(
        self, own: OwnMove, sighting: Floats, server: ServerParameters, kicked: bool, collision_chance: float
    ) -> None:
        """`kicked` and `collision_chance` are what has been seen of the players near the ball."""
        if len(sighting):
            touch = [0.05, 0.7, 0.3] if kicked else [1.0, 0.005, 0.005]
            chances = [*touch, 0.002 + collision_chance, 1e-3]
        else:
            chances = [0.0, 0.7, 0.3, 0.0, 0.0] if kicked else [1.0, 0.02, 0.02, 0.0, 0.0]
        self._advance(_ball_moves(server), np.array([chances]), 0.0, own, sighting)

    def known(self, origin: complex) -> KnownBall:
        return KnownBall(self._mover(origin), self.seen, self.disturbed)


class PlayerTrack(MotionTrack):
    def __init__(self, types: tuple[PlayerType, ...]) -> None:
        super().__init__()
        self.types = types
        self._type_chances = np.full(len(types), 1 / len(types))
        self._body = self._neck = 0.0
        self._who: Who | None = None

    def follow(
        self,
        own: OwnMove,
        sighting: Floats,
        server: ServerParameters,
        who: Who | None = None,
        body: float = math.nan,
        face: float = math.nan,
    ) -> None:
        """`body` and `face` are on the field's axes, and NaN where they were not seen."""
        if who is None:
            chances = _PLAYER_CHANCES["unseen"]
        elif who.kicked or who.frozen:
            chances = _PLAYER_CHANCES["kicked"]
        elif self.seen and abs(math.remainder(body - self._body, 360)) > _ROTATION_DEGREES:
            chances = _PLAYER_CHANCES["rotated"]
        else:
            chances = _PLAYER_CHANCES["straight"]
        if not math.isnan(body):
            self._body, self._neck = wrap(body), wrap(face - body)
        self._who = who
        moves = _player_moves(self.types, server)
        if len(self.types) > 1 and len(sighting) == 4 and abs(self.offset) < _TYPE_RANGE_M:
            shares = self._advance(moves, np.outer(self._type_chances, chances), self._body, own, sighting)
            if self.seen:
                # The floor lets a type come back that a few odd steps have ruled out.
                self._type_chances = np.maximum(shares, 1e-6)
        else:
            self._advance(moves[self._type_chances.argmax()], chances[None], self._body, own, sighting)

    def known(self, origin: complex) -> KnownPlayer:
        who = self._who
        return KnownPlayer(
            Player(*self._mover(origin), self._body, self._neck),
            self.seen,
            self.disturbed,
            kicked=who.kicked if who is not None and who.team else None,
            frozen=who is not None and who.frozen,
            player_type=self.types[self._type_chances.argmax()],
        )


@lru_cache(maxsize=4)
def _ball_moves(server: ServerParameters) -> Floats:
    """Rolling, a touch, a hard kick; a collision, a jump."""
    rolling = Move(server.ball_decay, server.ball_rand)
    kicks = [rolling._replace(spread_ahead=spread, spread_aside=spread) for spread in (0.5, 1.5)]
    collision = kicks[0]._replace(decay=REBOUND * server.ball_decay, scatter=0.15)
    return np.array([rolling, *kicks, collision, _JUMP])


@lru_cache(maxsize=64)
def _player_moves(types: tuple[PlayerType, ...], server: ServerParameters) -> Floats:
    tables = []
    for player_type in types:
        full = dash_push(server.max_dash_power, 0.0, player_type, server).real
        coasting = Move(player_type.player_decay, server.player_rand)
        decay, noise = coasting[:2]
        tables.append([
            coasting,
            Move(decay, noise, full, 0.01, 0.005),
            Move(decay, noise, full / 2, full / 3, 0.005),
            Move(decay, noise, 0.0, full / 2, full / 3),
            Move(REBOUND * decay, noise, full / 2, full / 2, full / 6, scatter=0.15),
            _JUMP,
        ])  # fmt: skip
    return np.array(tables)
