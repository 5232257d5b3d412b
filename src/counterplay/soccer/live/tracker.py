"""A player's `see` and `sense_body` into views."""

import math
from typing import NamedTuple

from counterplay.soccer.geometry import Floats, polar, wrap
from counterplay.soccer.live.briefing import Briefing
from counterplay.soccer.live.landmarks import STRIDE_VARIANCE, Fix, flag_positions, locate
from counterplay.soccer.live.messages import Body, See, SeenObject, Who
from counterplay.soccer.live.motion import intervals
from counterplay.soccer.live.tracks import NO_SIGHTING, BallTrack, OwnMove, PlayerTrack
from counterplay.soccer.live.view import KnownPlayer, PitchView, Shirt
from counterplay.soccer.parameters import ServerParameters
from counterplay.soccer.situation import Player

MEMORY_CYCLES = 10
"""How long the ball or a player stays in the views after leaving the sight."""

_TOUCH_RANGE_M = 2.5
_STILL = OwnMove(0j, 0.0)


class _Eye(NamedTuple):
    """What turns a sighting into intervals on the field's axes."""

    face: float
    focus: complex
    velocity: complex
    step: float

    def intervals(self, sighting: SeenObject | None) -> Floats:
        if sighting is None:
            return NO_SIGHTING
        distance, angle, distance_change, angle_change = sighting[:4]
        bearing = math.radians(self.face + angle)
        return intervals(
            distance, bearing, distance_change, angle_change, self.focus, self.velocity, self.step
        )


class VisionTracker:
    def __init__(self, briefing: Briefing, shirt: Shirt) -> None:
        self._briefing, self._shirt = briefing, shirt
        self._flags = flag_positions(briefing.settings["goal_width"])
        self._fix: Fix | None = None
        self._cycle = 0
        self._ball: BallTrack | None = None
        self._players: dict[Shirt, PlayerTrack] = {}

    def forget(self, shirt: Shirt) -> None:
        """Somebody else wears this shirt now."""
        self._players.pop(shirt, None)

    def look(self, body: Body, see: See, play_mode: str) -> PitchView | None:
        """Take in one cycle. None if the player cannot tell where he is."""
        briefing = self._briefing
        own_type = briefing.possible_types(self._shirt)[0]
        # The server cuts the angles of `sense_body` towards zero.
        velocity = polar(body.speed, _uncut(body.speed_angle))
        missed = max(see.cycle - self._cycle - 1, 0)
        located = self._locate(see, None if missed or body.collided else velocity / own_type.player_decay)
        if located is None:
            return None
        fix, own = located
        self._fix, self._cycle = fix, see.cycle
        face = fix.face
        eye = _Eye(
            face,
            polar(body.focus_distance, face + body.focus_angle),
            velocity * polar(1.0, face),
            max(briefing.settings["quantize_step"], 1e-3),
        )
        for _ in range(min(missed, MEMORY_CYCLES)):
            self._follow(_STILL, eye, None, [])
        self._follow(own, eye, see.ball, see.players)

        at, neck = fix.position, _uncut(body.neck)
        players = {
            shirt: track.known(at) for shirt, track in self._players.items() if track.age < MEMORY_CYCLES
        }
        players[self._shirt] = KnownPlayer(
            Player(at.real, at.imag, eye.velocity.real, eye.velocity.imag, wrap(face - neck), neck),
            disturbed=not fix.as_expected,
            frozen=body.frozen,
            player_type=own_type._replace(effort=body.effort),
        )
        ball = None if self._ball is None else self._ball.known(at)
        return PitchView(see.cycle, ball, players, self._shirt, play_mode, briefing.server)

    def _locate(self, see: See, stride: complex | None) -> tuple[Fix, OwnMove] | None:
        step, last = self._briefing.settings["quantize_step_l"], self._fix
        fix = locate(see, self._flags, step, last, stride)
        if fix is None or last is None:
            return None if fix is None else (fix, _STILL)
        if fix.as_expected and stride is not None:
            return fix, OwnMove(stride * polar(1.0, fix.face), STRIDE_VARIANCE)
        return fix, OwnMove(fix.position - last.position, fix.variance + last.variance)

    def _follow(
        self, own: OwnMove, eye: _Eye, ball: SeenObject | None, players: list[tuple[Who, SeenObject]]
    ) -> None:
        server = self._briefing.server
        sightings = self._identify(players, eye.face, own.stride)
        kicked, collision_chance = False, 0.0
        for shirt, track in self._players.items():
            if shirt not in sightings:
                if track.age < MEMORY_CYCLES:
                    track.follow(own, NO_SIGHTING, server)
                continue
            who, sighting = sightings[shirt]
            near_ball = self._ball is not None and abs(track.offset - self._ball.offset) < _TOUCH_RANGE_M
            angles = eye.face + sighting.body, eye.face + sighting.face
            track.follow(own, eye.intervals(sighting), server, who, *angles)
            if near_ball:
                kicked = kicked or who.kicked or who.frozen
                collision_chance = max(collision_chance, track.collision_chance)
        if self._ball is None and ball is not None:
            self._ball = BallTrack()
        if self._ball is not None:
            self._ball.follow(own, eye.intervals(ball), server, kicked, collision_chance)
            if self._ball.age >= MEMORY_CYCLES:
                self._ball = None

    def _identify(
        self, players: list[tuple[Who, SeenObject]], face: float, stride: complex
    ) -> dict[Shirt, tuple[Who, SeenObject]]:
        """By shirt. One whose number does not show is the nearest one lately seen, if any is near."""
        briefing, found = self._briefing, {}
        for who, sighting in players:
            if who.team and who.unum and (shirt := (briefing.side_of(who.team), who.unum)) != self._shirt:
                found[shirt] = who, sighting
                if shirt not in self._players:
                    self._players[shirt] = PlayerTrack(briefing.possible_types(shirt))
        for who, sighting in players:
            if who.unum is not None:
                continue
            before = polar(sighting.distance, face + sighting.angle) + stride
            gaps = [
                (abs(track.offset - before), shirt)
                for shirt, track in self._players.items()
                if shirt not in found
                and track.age < MEMORY_CYCLES
                and (who.team is None or shirt[0] == briefing.side_of(who.team))
            ]
            if gaps and min(gaps)[0] < 1.5 + 0.1 * sighting.distance:
                found[min(gaps)[1]] = who, sighting
        return found


def compile_tracker() -> None:
    """Have the kernels ready, which takes seconds the first time: a server would not wait for that."""
    locate(See(0, [("f c", 1.0, 0.0)] * 2, [], None, []), flag_positions(0.0), 0.01, None, None)
    BallTrack().follow(
        _STILL, _Eye(0.0, 0j, 0j, 0.1).intervals(SeenObject(1.0, 0.0)), ServerParameters(), False, 0.0
    )


def _uncut(degrees: float) -> float:
    return degrees + math.copysign(0.5, degrees) if degrees else 0.0
