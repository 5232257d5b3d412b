"""Following a team's spells at the ball, scene by scene, and writing down what came of each.

A spell is an unbroken run of cycles in which one player has the ball in range. He kept it if he is also the
next to have it, and passed if a team-mate is. If an opponent or the referee gets there first, it counts as
what it was meant to be: a shot, or a ball for the player who would have reached it soonest.
"""

import math

from counterplay.compiled import inner_kernel, kernel
from counterplay.soccer.geometry import GOAL_HALF_WIDTH, GOAL_X, Floats
from counterplay.soccer.passing.scene import (
    ABSENT,
    ATTACK,
    BALL,
    BODY,
    CYCLE,
    END_CYCLE,
    EVERYBODY,
    FACES,
    FUTURE,
    GIVEN,
    HIGHEST,
    HOLDER,
    HORIZON,
    IS_LAST,
    KICK_X,
    KICK_Y,
    KICKED,
    LOWEST,
    MODE,
    NECK,
    NOBODY,
    OBSERVER,
    OUTCOME,
    PASSER,
    PAST_FACES,
    PENALTY,
    PER_FUTURE,
    PER_PLAYER,
    PLAY_ON,
    PLAYERS,
    REACH,
    SCENE_WIDTH,
    SCORED,
    SEEN,
    SHOT,
    SIGHT,
    SPELL,
    STOPPED,
    TAKER,
    TOUCHES,
    VX,
    VY,
    Counts,
    X,
    Y,
)
from counterplay.soccer.situation import TEAM_SIZE

BALL_DECAY = 0.94
SHOT_RANGE_M, SHOT_SPEED = 30.0, 1.8

# The counts. Pass cases are numbered as they come, and lie in a ring of `SLOTS`. Those from `SETTLED` on have
# no outcome yet, and those from `TRACED` on may get more of the ball's path. `INTENDED` is the option that
# the ball is on its way to, or `NOBODY` while the spell lasts. `online.py` keeps `LEARNED` and `REPLAYED`.
SLOTS, ADDED, SETTLED, TRACED, LEARNED, REPLAYED, INTENDED, COUNTS = range(8)

# What is kept of the cycles before: the last scene, and where each of the team has looked, latest first.
LOOKS = GIVEN
HISTORY_WIDTH = LOOKS + TEAM_SIZE * (PAST_FACES + 1)

MOST_OPEN_CASES = 120
"""Of a longer spell, the first cycles get no outcome. So a ring needs only this much room for open cases."""

_LONGEST_GAP = 4
"""A wide view comes every third cycle. After a longer gap, a touch may have been missed."""
_LONGEST_FLIGHT = 60
_LEAP_M = 4.0
"""No kick moves the ball this far in a cycle."""
_LEAST_KICK = 0.2
"""Above what the server's noise can add to the ball's velocity."""
_TRAPPED_SPEED = 0.8
_VISION_SLACK_M = 0.4


@kernel
def follow(scene: Floats, history: Floats, cases: Floats, counts: Counts) -> bool:
    """Take in the next scene. If one of the team is seen at the ball, add it as an open case, and say so."""
    for column in range(GIVEN):
        if not LOWEST[column] <= scene[column] <= HIGHEST[column]:
            return False
    cycle, mode, exact = scene[CYCLE], scene[MODE], scene[OBSERVER] == NOBODY
    gap = cycle - history[CYCLE]
    ball_x, ball_y = scene[BALL + X], scene[BALL + Y]
    kick_x = scene[BALL + VX] / BALL_DECAY - history[BALL + VX]
    kick_y = scene[BALL + VY] / BALL_DECAY - history[BALL + VY]
    deflected = gap == 1 and math.hypot(kick_x, kick_y) > _LEAST_KICK
    stopped = mode != PLAY_ON and mode != PENALTY and (mode != history[MODE] or mode == STOPPED)
    moved = math.hypot(ball_x - history[BALL + X], ball_y - history[BALL + Y]) > _LEAP_M * max(gap, 1.0)
    lost_track = gap < 0 or gap > _LONGEST_GAP or scene[BALL + SIGHT] == ABSENT or (exact and moved)
    lost_track = lost_track or scene[ATTACK] != history[ATTACK]
    mate = _nearest(scene, ball_x, ball_y, 0, 0.0 if exact else _VISION_SLACK_M)

    if stopped or lost_track:
        counts[TRACED] = counts[ADDED]
    _trace_paths(scene, cases, counts)

    last = cases[max(counts[ADDED] - 1, 0) % counts[SLOTS] * SCENE_WIDTH :]
    holder, is_open = int(last[HOLDER]), counts[SETTLED] < counts[ADDED]
    goes_on = is_open and counts[INTENDED] == NOBODY and mate == holder and not (stopped or lost_track)
    if is_open and not goes_on:
        if counts[INTENDED] == NOBODY:
            flag = scene[PLAYERS + holder * PER_PLAYER + KICKED]
            sent = not stopped and (flag > 0 or not exact or (flag < 0 and deflected))
            counts[INTENDED], last[IS_LAST] = _meant_for(scene) if sent else holder, 1.0
        was_touched = deflected and cycle > last[CYCLE] + 1
        rival = _rival_at_ball(scene, history, was_touched)
        if stopped:
            _settle(cases, counts, SHOT if mode == SCORED else counts[INTENDED], NOBODY, cycle)
        elif lost_track or cycle > last[CYCLE] + _LONGEST_FLIGHT:
            _settle(cases, counts, NOBODY, NOBODY, cycle)
        elif rival != NOBODY and (mate == NOBODY or was_touched):
            _settle(cases, counts, counts[INTENDED], rival, cycle)
        elif mate != NOBODY:
            _settle(cases, counts, mate, mate, cycle)

    _note_looks(scene, history, gap)
    holds = mode != STOPPED and mode != SCORED and scene[BALL + SIGHT] == SEEN and mate != NOBODY
    own = scene[PLAYERS + max(mate, 0) * PER_PLAYER :]
    holds = holds and own[SIGHT] == SEEN and mate != scene[OBSERVER]
    holds = holds and math.hypot(own[X] - ball_x, own[Y] - ball_y) <= own[REACH]
    if holds:
        received = counts[ADDED] > 0 and last[TAKER] == mate and 0 <= cycle - last[END_CYCLE] <= _LONGEST_GAP
        scene[HOLDER], scene[SPELL], scene[TOUCHES], scene[PASSER] = mate, 0, 0, NOBODY
        if goes_on or (received and mate == holder):
            scene[SPELL] = last[SPELL] + cycle - last[CYCLE] if goes_on else 0.0
            scene[TOUCHES], scene[PASSER] = last[TOUCHES] + (not goes_on), last[PASSER]
        elif received:
            scene[PASSER] = holder
        kicked = goes_on and deflected and own[KICKED] != 0
        scene[KICK_X], scene[KICK_Y] = kick_x * kicked, kick_y * kicked
        for back in range(PAST_FACES):
            scene[FACES + back] = history[LOOKS + mate * (PAST_FACES + 1) + back + 1]
        _add_case(scene, cases, counts)

    for column in range(GIVEN):
        history[column] = scene[column]
    return holds


@inner_kernel
def _trace_paths(scene: Floats, cases: Floats, counts: Counts) -> None:
    """Write the ball's place into the cases of the last cycles."""
    for number in range(counts[TRACED], counts[ADDED]):
        earlier = cases[number % counts[SLOTS] * SCENE_WIDTH :]
        ahead = int(scene[CYCLE] - earlier[CYCLE])
        if 1 <= ahead <= HORIZON:
            for part in range(PER_FUTURE):
                earlier[FUTURE + (ahead - 1) * PER_FUTURE + part] = scene[BALL + part]
        if ahead >= HORIZON or counts[ADDED] - number >= MOST_OPEN_CASES:
            counts[TRACED] = number + 1


@inner_kernel
def _rival_at_ball(scene: Floats, history: Floats, was_touched: bool) -> int:
    """The opponent who has the ball. A quick one may pass through his range, and is his only by a touch."""
    if scene[OBSERVER] != NOBODY:
        return _nearest(scene, scene[BALL + X], scene[BALL + Y], TEAM_SIZE, _VISION_SLACK_M)
    if was_touched:
        return _nearest(history, history[BALL + X], history[BALL + Y], TEAM_SIZE, _LEAP_M)
    if math.hypot(scene[BALL + VX], scene[BALL + VY]) > _TRAPPED_SPEED:
        return NOBODY
    return _nearest(scene, scene[BALL + X], scene[BALL + Y], TEAM_SIZE, 0.0)


@inner_kernel
def _note_looks(scene: Floats, history: Floats, gap: float) -> None:
    """In the cycles of a gap, each player is taken to have looked where he looks now."""
    for player in range(TEAM_SIZE):
        at, looks = PLAYERS + player * PER_PLAYER, history[LOOKS + player * (PAST_FACES + 1) :]
        face = scene[at + BODY] + scene[at + NECK]
        is_new = history[at + SIGHT] == ABSENT or not 0 <= gap <= _LONGEST_GAP
        for back in range(PAST_FACES, -1, -1):
            looks[back] = face if is_new or back < gap else looks[back - int(gap)]


@inner_kernel
def _add_case(scene: Floats, cases: Floats, counts: Counts) -> None:
    scene[OUTCOME], scene[TAKER] = NOBODY, NOBODY
    added = cases[counts[ADDED] % counts[SLOTS] * SCENE_WIDTH :]
    for column in range(SCENE_WIDTH):
        added[column] = scene[column] if column <= TAKER else 0.0
    counts[ADDED] += 1
    counts[SETTLED] = max(counts[SETTLED], counts[ADDED] - MOST_OPEN_CASES)
    counts[INTENDED] = NOBODY


@inner_kernel
def _nearest(scene: Floats, x: float, y: float, first: int, slack: float) -> int:
    """Of the team that starts at player `first`: who is nearest to a spot, and has it in range, or nearly."""
    nearest, least = NOBODY, math.inf
    for player in range(first, min(first + TEAM_SIZE, EVERYBODY)):
        at = PLAYERS + player * PER_PLAYER
        dx, dy = scene[at + X] - x, scene[at + Y] - y
        gap = math.sqrt(dx * dx + dy * dy)
        if scene[at + SIGHT] != ABSENT and gap < least and gap <= scene[at + REACH] + slack:
            nearest, least = player, gap
    return nearest


@inner_kernel
def is_shot_at(goal_x: float, x: float, y: float, vx: float, vy: float) -> bool:
    """Whether a ball is fast, within 30 m of a goal, and heads between its posts or just past one."""
    ahead = goal_x - x
    on_target = ahead * vx > 0 and abs(y + ahead * vy / vx) <= GOAL_HALF_WIDTH + 1
    return on_target and math.hypot(ahead, y) <= SHOT_RANGE_M and math.hypot(vx, vy) >= SHOT_SPEED


@inner_kernel
def _meant_for(scene: Floats) -> int:
    """The option that a ball which has just been kicked is on its way to."""
    x, y, vx, vy = scene[BALL + X], scene[BALL + Y], scene[BALL + VX], scene[BALL + VY]
    if is_shot_at(scene[ATTACK] * GOAL_X, x, y, vx, vy):
        return SHOT
    # Everybody runs a metre a cycle, so his range grows by that.
    for cycle in range(_LONGEST_FLIGHT):
        mate = _nearest(scene, x, y, 0, float(cycle))
        if mate != NOBODY:
            return mate
        x += vx
        y += vy
        vx *= BALL_DECAY
        vy *= BALL_DECAY
    return 0


@inner_kernel
def _settle(cases: Floats, counts: Counts, outcome: int, taker: int, cycle: float) -> None:
    for number in range(counts[SETTLED], counts[ADDED]):
        at = number % counts[SLOTS] * SCENE_WIDTH
        cases[at + OUTCOME], cases[at + TAKER], cases[at + END_CYCLE] = outcome, taker, cycle
    counts[SETTLED] = counts[ADDED]
