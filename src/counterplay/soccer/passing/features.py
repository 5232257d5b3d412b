"""What the network is told: one row of features for each of the holder's options, and one for the whole case.

The pitch is turned so that the team attacks towards +x, and mirrored so that the ball is at y >= 0. An
option's features are then measured along and across the way that the ball would go.
"""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple, TypeVar, get_args, get_type_hints

import numpy as np
from numpy.typing import NDArray

from counterplay.compiled import inner_kernel
from counterplay.soccer.geometry import GOAL_X, TOUCH_LINE_Y, Floats
from counterplay.soccer.passing.scene import (
    ABSENT,
    ATTACK,
    BALL,
    BODY,
    EVERYBODY,
    FACES,
    FIRST_SET_PLAY,
    HOLDER,
    KICK_X,
    KICK_Y,
    MODE,
    NECK,
    NOBODY,
    OBSERVER,
    OPTIONS,
    OUT_OF_SIGHT,
    PASSER,
    PAST_FACES,
    PER_PLAYER,
    PLAYERS,
    REACH,
    SCORED,
    SEEN,
    SHOT,
    SIGHT,
    SPELL,
    TOUCHES,
    VX,
    VY,
    Counts,
    X,
    Y,
)
from counterplay.soccer.situation import TEAM_SIZE

Arrays = TypeVar("Arrays")
Singles = NDArray[np.float32]

# The vectors that are measured against an option's way. From `_SPOT` on, each option has its own.
(
    _FORWARD,
    _HIS_BODY,
    _HIS_FACE,
    _LAST_FACE,
    _FACE_BEFORE,
    _BALL_OFFSET,
    _BALL_VELOCITY,
    _HIS_KICK,
    _HIS_RUN,
) = range(0, 18, 2)
_CHASER, _SECOND_CHASER, _CHASER_RUN = range(18, 24, 2)
_SPOT, _MATE_RUN, _MATE_BODY, _MATE_FACE, _MARKER, _ONWARD, _PRESSURE = range(24, 38, 2)
VECTORS = 19

FIRST_SET_PLAY_FEATURE = 17
CASE_FEATURES = FIRST_SET_PLAY_FEATURE + SCORED - FIRST_SET_PLAY
SCALARS = 31
OPTION_FEATURES = SCALARS + 3 * VECTORS

_LEADS = np.array([0, 0, 3, 0, 0, 3, 0, -3, -3, 0, 5, 4, 5, -4, 9, 0, 13, 7, 13, -7, 19, 0], np.float64)
"""Where a pass may be aimed, as x and y from the receiver: at his feet, beside him, and through."""
_FAR_M = 30.0


class Description(NamedTuple):
    """A case, as the network takes it."""

    whole: Singles
    """`CASE_FEATURES` numbers."""
    options: Singles
    """`OPTION_FEATURES` numbers for each option."""
    ways: Floats
    """For each option, x and y of the direction that it is measured along."""
    is_open: Counts
    """For each option: whether he has it."""
    players: Floats
    """Scratch: the players' numbers on the turned pitch, with places from the ball."""
    vectors: Floats
    """Scratch."""


DESCRIPTION_SIZES = {
    "whole": CASE_FEATURES,
    "options": OPTIONS * OPTION_FEATURES,
    "ways": 2 * OPTIONS,
    "is_open": OPTIONS,
    "players": EVERYBODY * PER_PLAYER,
    "vectors": 2 * VECTORS,
}


def blank(arrays: type[Arrays], sizes: Mapping[str, int]) -> Arrays:
    """A NamedTuple of arrays, each of zeros."""
    types = get_type_hints(arrays)
    return arrays(**{name: np.zeros(size, _element(types[name])) for name, size in sizes.items()})


def _element(hint: Any) -> Any:
    """An `NDArray`'s scalar type, which NumPy 2.5 nests less deeply than earlier releases do."""
    return _element(inner[-1]) if (inner := get_args(hint)) else hint


@inner_kernel
def mirror_of(scene: Floats) -> float:
    """What y is multiplied by."""
    return -1.0 if scene[BALL + Y] < 0 else 1.0


@inner_kernel
def is_pass(scene: Floats, option: int) -> bool:
    return option != SHOT and option != int(scene[HOLDER])


@inner_kernel
def describe(scene: Floats, into: Description) -> None:
    players, vectors, whole = into.players, into.vectors, into.whole
    attack, mirror, holder = scene[ATTACK], mirror_of(scene), int(scene[HOLDER])
    ball_x, ball_y = attack * scene[BALL + X], mirror * scene[BALL + Y]
    missing = 0
    for player in range(EVERYBODY):
        given, at = scene[PLAYERS + player * PER_PLAYER :], player * PER_PLAYER
        for part in range(PER_PLAYER):
            players[at + part] = given[part]
        players[at + X], players[at + Y] = attack * given[X] - ball_x, mirror * given[Y] - ball_y
        players[at + VX], players[at + VY] = attack * given[VX], mirror * given[VY]
        missing += player < TEAM_SIZE and given[SIGHT] == ABSENT and scene[OBSERVER] != NOBODY

    own = players[holder * PER_PLAYER :]
    _put(vectors, _FORWARD, 1.0, 0.0)
    _put_heading(vectors, _HIS_BODY, own[BODY], attack, mirror)
    _put_heading(vectors, _HIS_FACE, own[BODY] + own[NECK], attack, mirror)
    _put_heading(vectors, _LAST_FACE, scene[FACES], attack, mirror)
    _put_heading(vectors, _FACE_BEFORE, scene[FACES + 1], attack, mirror)
    _put(vectors, _BALL_OFFSET, -own[X], -own[Y])
    _put(vectors, _BALL_VELOCITY, attack * scene[BALL + VX], mirror * scene[BALL + VY])
    _put(vectors, _HIS_KICK, attack * scene[KICK_X], mirror * scene[KICK_Y])
    _put(vectors, _HIS_RUN, 3 * own[VX], 3 * own[VY])
    chaser = _nearest_opponent(players, 0.0, 0.0, NOBODY, vectors[_CHASER:])
    _nearest_opponent(players, 0.0, 0.0, chaser, vectors[_SECOND_CHASER:])
    run = 3.0 * (chaser != NOBODY)
    at = max(chaser, 0) * PER_PLAYER
    _put(vectors, _CHASER_RUN, run * players[at + VX], run * players[at + VY])

    # The share of a full kick that he can give the ball where it lies.
    gap = math.hypot(own[X], own[Y])
    ahead = -(own[X] * vectors[_HIS_BODY] + own[Y] * vectors[_HIS_BODY + 1]) / (gap + 1e-6)
    gap = min(gap, 1.5)
    kick_rate = 1 - 0.25 * math.acos(ahead) / math.pi - 0.25 * (gap - 0.385) / 0.7
    next_gap = math.hypot(
        vectors[_BALL_VELOCITY] - own[X] - own[VX], vectors[_BALL_VELOCITY + 1] - own[Y] - own[VY]
    )
    whole[0], whole[1] = ball_x / 30, ball_y / 20
    whole[2] = math.exp(-math.hypot(GOAL_X - ball_x, ball_y) / 15) * 3
    whole[3], whole[4], whole[5] = (
        scene[SPELL] == 0,
        scene[SPELL] == 1,
        min(math.log(1 + scene[SPELL]) / 2, 3.0),
    )
    whole[6], whole[7] = scene[TOUCHES] > 0, min(math.log(1 + scene[TOUCHES]) / 2, 3.0)
    whole[8], whole[9], whole[10] = gap, 5 * kick_rate - 4, min(next_gap, 3.0)
    whole[11], whole[12] = next_gap < own[REACH], math.hypot(scene[BALL + VX], scene[BALL + VY])
    whole[13], whole[14] = holder == 0, math.hypot(scene[KICK_X], scene[KICK_Y])
    whole[15], whole[16] = scene[OBSERVER] != NOBODY, missing / 5
    for set_play in range(SCORED - FIRST_SET_PLAY):
        whole[FIRST_SET_PLAY_FEATURE + set_play] = scene[MODE] == FIRST_SET_PLAY + set_play

    for option in range(OPTIONS):
        if option == SHOT:
            is_open = ball_x > 10
        elif option == OUT_OF_SIGHT:
            is_open = missing > 0
        else:
            is_open = players[option * PER_PLAYER + SIGHT] != ABSENT
        into.is_open[option] = is_open
        if is_open:
            _describe_option(scene, option, 2.7 * kick_rate, into)


@inner_kernel
def _describe_option(scene: Floats, option: int, strongest_kick: float, into: Description) -> None:
    players, vectors, row = into.players, into.vectors, into.options[option * OPTION_FEATURES :]
    attack, mirror = scene[ATTACK], mirror_of(scene)
    ball_x, ball_y = attack * scene[BALL + X], mirror * scene[BALL + Y]
    mate, keeps = players[min(option, TEAM_SIZE) * PER_PLAYER :], option == scene[HOLDER]

    # Where the ball would go, from where it is. A team-mate out of sight is taken to be where he looks.
    x, y, is_seen = 15 * vectors[_HIS_FACE], 15 * vectors[_HIS_FACE + 1], False
    if option == SHOT:
        x, y = GOAL_X - ball_x, -ball_y
    elif keeps:
        x, y = 3 * vectors[_HIS_BODY], 3 * vectors[_HIS_BODY + 1]
    elif option < SHOT:
        x, y, is_seen = mate[X] + mate[VX], mate[Y] + mate[VY], mate[SIGHT] == SEEN
    distance = math.hypot(x, y)
    way_x, way_y = (x + 1e-6) / (distance + 1e-6), y / (distance + 1e-6)
    into.ways[2 * option], into.ways[2 * option + 1] = way_x, way_y

    _put(vectors, _MATE_RUN, 3 * is_seen * mate[VX], 3 * is_seen * mate[VY])
    _put_heading(vectors, _MATE_BODY, mate[BODY], is_seen * attack, is_seen * mirror)
    _put_heading(vectors, _MATE_FACE, mate[BODY] + mate[NECK], is_seen * attack, is_seen * mirror)
    _nearest_opponent(players, x, y, NOBODY, vectors[_MARKER:])

    _look_onward(players, option, x, y, vectors)

    _describe_lane(scene, option, x, distance, into)
    _describe_spots(option, ball_x, ball_y, x, y, into)
    _describe_looks(scene, math.atan2(mirror * way_y, attack * way_x), row)

    # The most speed that one kick can give the ball along the way.
    along = vectors[_BALL_VELOCITY] * way_x + vectors[_BALL_VELOCITY + 1] * way_y
    across = vectors[_BALL_VELOCITY + 1] * way_x - vectors[_BALL_VELOCITY] * way_y
    speed = min(along + math.sqrt(max(strongest_kick * strongest_kick - across * across, 0.0)), 3.0)

    row[30] = math.tanh(3 * (speed - min(1.6 + distance / 12, 2.7)))
    row[6], row[7], row[8] = keeps, option == SHOT, option == OUT_OF_SIGHT
    row[9], row[10], row[11] = option == 0, is_seen, option == scene[PASSER]
    row[12], row[13], row[14] = (
        min(distance, 60.0) / 20,
        math.log(1 + distance) - 2.5,
        math.exp(-distance / 4),
    )
    row[15], row[16], row[17] = x / 20, (ball_x + x) / 30, (ball_y + y) / 20
    row[18] = math.exp(-math.hypot(GOAL_X - ball_x - x, ball_y + y) / 15) * 3
    row[23], row[24] = speed - 2, math.tanh(speed - 1.2 - distance / 15)
    row[25], row[26] = math.hypot(vectors[_MARKER], vectors[_MARKER + 1]), abs(ball_y + y) / 20
    for vector in range(VECTORS):
        x, y = vectors[2 * vector], vectors[2 * vector + 1]
        along, size = x * way_x + y * way_y, math.sqrt(x * x + y * y)
        at = SCALARS + 3 * vector
        row[at], row[at + 1] = along, y * way_x - x * way_y
        # This one stands out only within about 20 degrees of the way.
        row[at + 2] = 2 * min(size, 1.5) * math.exp(15 * (along / (size + 1e-6) - 1))
    # An odd scene must not shake the network when it is learned.
    for n in range(OPTION_FEATURES):
        row[n] = min(max(row[n], -5.0), 5.0)


@inner_kernel
def _describe_lane(scene: Floats, option: int, x: float, distance: float, into: Description) -> None:
    """Who stands nearest to the option's way, by angle; and the offside line."""
    players, row, ball_x = (
        into.players,
        into.options[option * OPTION_FEATURES :],
        scene[ATTACK] * scene[BALL + X],
    )
    way_x, way_y = into.ways[2 * option], into.ways[2 * option + 1]
    opponents_in_lane, mates_in_lane, last, offside_line = -1.0, -1.0, -GOAL_X, -GOAL_X
    for player in range(EVERYBODY):
        other = players[player * PER_PLAYER :]
        if other[SIGHT] != ABSENT and player != option and player != scene[HOLDER]:
            away = math.sqrt(other[X] * other[X] + other[Y] * other[Y]) + 1e-6
            in_lane = (other[X] * way_x + other[Y] * way_y) / away if away < distance + 2 else -1.0
            if player < TEAM_SIZE:
                mates_in_lane = max(mates_in_lane, in_lane)
            else:
                opponents_in_lane = max(opponents_in_lane, in_lane)
                offside_line = max(offside_line, min(last, other[X]))
                last = max(last, other[X])
    offside_m = x - max(offside_line, 0.0, -ball_x)
    row[19], row[20] = math.tanh(offside_m / 5), math.tanh(offside_m)
    row[21] = min(math.acos(min(opponents_in_lane, 1.0)), 1.0) * 2
    row[22] = min(math.acos(min(mates_in_lane, 1.0)), 1.0) * 2


@inner_kernel
def _describe_spots(option: int, ball_x: float, ball_y: float, x: float, y: float, into: Description) -> None:
    """Around the receiver: how safe each spot is, and how near to the goal the best safe one is."""
    players, vectors, row = into.players, into.vectors, into.options[option * OPTION_FEATURES :]
    safe_spots, best, safest, looked_at = 0.0, -100.0, -5.0, 0.0
    for lead in range(0, len(_LEADS), 2):
        spot_x = min(x + _LEADS[lead], GOAL_X - ball_x)
        spot_y = min(y + _LEADS[lead + 1], TOUCH_LINE_Y - 1 - ball_y)
        length = math.sqrt(spot_x * spot_x + spot_y * spot_y) + 1e-6
        run_cycles = 0.0 if option == SHOT else 1.1 * math.hypot(_LEADS[lead], _LEADS[lead + 1])
        margin = _lane_margin(
            players,
            0.0,
            0.0,
            spot_x,
            spot_y,
            length,
            max(run_cycles, length / 2.4 + length * length / 150, 2.0),
        )
        safety = 1 / (1 + math.exp(-1.5 * margin))
        to_goal = math.hypot(GOAL_X - ball_x - spot_x, ball_y + spot_y)
        worth = spot_x + max(40 - to_goal, 0.0) - 60 * (1 - safety)
        facing = (spot_x * vectors[_HIS_FACE] + spot_y * vectors[_HIS_FACE + 1]) / length
        safe_spots += safety
        safest, looked_at = max(safest, margin), max(looked_at, safety * math.exp(20 * (facing - 1)))
        if lead == 0:
            row[0], row[1] = margin / 3, safety
        if worth > best:
            best = worth
            _put(vectors, _SPOT, (spot_x - x) / 8, (spot_y - y) / 8)
    row[2], row[3], row[4], row[5] = safe_spots / 4, best / 30, safest / 3, 2 * looked_at


@inner_kernel
def _describe_looks(scene: Floats, bearing: float, row: Singles) -> None:
    """Players pass to those whom they have just seen. A narrow view is 60 degrees wide, a normal one 120."""
    in_narrow, in_normal, nearest_look = 0.0, 0.0, -1.0
    for back in range(PAST_FACES):
        facing, recency = math.cos(scene[FACES + back] * math.pi / 180 - bearing), 1 - back / PAST_FACES
        in_narrow = max(in_narrow, recency * min(max(10 * (facing - 0.8), 0.0), 1.0))
        in_normal = max(in_normal, recency * min(max(5 * (facing - 0.4), 0.0), 1.0))
        nearest_look = max(nearest_look, facing)
    row[27], row[28], row[29] = 2 * in_narrow, 2 * in_normal, math.exp(30 * (nearest_look - 1)) * 2


@inner_kernel
def _look_onward(players: Floats, option: int, x: float, y: float, vectors: Floats) -> None:
    """From a spot: the mean way to the team-mates who invite the next pass, and to the near opponents."""
    onward_x, onward_y, invitations, pressure_x, pressure_y = 0.0, 0.0, 0.05, 0.0, 0.0
    for player in range(EVERYBODY):
        other = players[player * PER_PLAYER :]
        dx, dy = other[X] - x, other[Y] - y
        away = math.sqrt(dx * dx + dy * dy) + 1e-6
        if other[SIGHT] == ABSENT or player == option or away > 25:
            continue
        if player < TEAM_SIZE:
            margin = _lane_margin(players, x, y, dx, dy, away, away / 2.2)
            invitation = math.exp(dx / 8 - away / 8) / (1 + math.exp(-1.5 * margin))
            onward_x += invitation * dx / away
            onward_y += invitation * dy / away
            invitations += invitation
        else:
            pressure_x += math.exp(-away / 5) * dx / away
            pressure_y += math.exp(-away / 5) * dy / away
    _put(vectors, _ONWARD, 1.5 * onward_x / invitations, 1.5 * onward_y / invitations)
    _put(vectors, _PRESSURE, 2 * pressure_x, 2 * pressure_y)


@inner_kernel
def _lane_margin(
    players: Floats, from_x: float, from_y: float, x: float, y: float, length: float, cycles: float
) -> float:
    """By how many metres the best-placed opponent misses a ball that takes `cycles` to go `x`, `y`."""
    margin = 5.0
    for at in range(TEAM_SIZE * PER_PLAYER, EVERYBODY * PER_PLAYER, PER_PLAYER):
        if players[at + SIGHT] != ABSENT:
            dx, dy = players[at + X] - from_x, players[at + Y] - from_y
            along, across = (dx * x + dy * y) / length, abs(dy * x - dx * y) / length
            # He does best to cut it off a little further on than where it passes him.
            met = min(max(along + 0.6 * across, 1.5), length)
            run = math.sqrt((met - along) * (met - along) + across * across)
            margin = min(margin, run - players[at + REACH] - 0.9 * max(cycles * met / length - 1.5, 0.0))
    return max(margin, -5.0)


@inner_kernel
def _nearest_opponent(players: Floats, x: float, y: float, but: int, vector: Floats) -> int:
    """Who is nearest to a spot. `vector` points at him, and is the longer the nearer he is."""
    nearest, least = NOBODY, _FAR_M
    vector[0], vector[1] = 0.0, 0.0
    for player in range(TEAM_SIZE, EVERYBODY):
        dx, dy = players[player * PER_PLAYER + X] - x, players[player * PER_PLAYER + Y] - y
        gap = math.sqrt(dx * dx + dy * dy) + 1e-6
        if players[player * PER_PLAYER + SIGHT] != ABSENT and player != but and gap < least:
            nearest, least = player, gap
            vector[0], vector[1] = dx / gap * 6 / (2 + gap), dy / gap * 6 / (2 + gap)
    return nearest


@inner_kernel
def _put(vectors: Floats, at: int, x: float, y: float) -> None:
    vectors[at], vectors[at + 1] = x, y


@inner_kernel
def _put_heading(vectors: Floats, at: int, degrees: float, x_factor: float, y_factor: float) -> None:
    angle = degrees * math.pi / 180
    vectors[at], vectors[at + 1] = x_factor * math.cos(angle), y_factor * math.sin(angle)
