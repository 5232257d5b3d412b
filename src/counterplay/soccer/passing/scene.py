"""A scene is one cycle as one row of numbers, around the team whose passes are asked for.

Positions are in the field frame. Players 0 to 10 are that team's, by shirt, and 11 to 21 its opponents.
A scene in which one of the team has the ball is a pass case, once it also says what came of it.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from counterplay.soccer.geometry import Floats
from counterplay.soccer.live.view import PitchView
from counterplay.soccer.logs import frames as log
from counterplay.soccer.match import Match
from counterplay.soccer.physics.forward import kick_range
from counterplay.soccer.situation import SIDES, TEAM_SIZE, Side

Counts = NDArray[np.int32]

HORIZON = 10
"""How many cycles of the ball's path are forecast."""
EVERYBODY = 2 * TEAM_SIZE
NOBODY = -1

# What the holder may do. Below SHOT, an option is the team-mate who gets the ball, or himself if he keeps it.
SHOT, OUT_OF_SIGHT, OPTIONS = 11, 12, 13

# The play modes, as far as they matter to the team. A set play of its opponents is a stoppage.
SET_PLAYS = ("kick_off", "kick_in", "free_kick", "corner_kick", "goal_kick", "indirect_free_kick")
STOPPED, PLAY_ON, PENALTY, FIRST_SET_PLAY = range(4)
SCORED = FIRST_SET_PLAY + len(SET_PLAYS)

# How well the ball or a player is known. `SEEN` is in this cycle, with the velocity and the body.
ABSENT, ESTIMATED, SEEN = range(3)

# A player's numbers. `REACH` is his kick range, or 0 while he is frozen. `KICKED` is -1 if it is not known.
SIGHT, X, Y, VX, VY, BODY, NECK, REACH, KICKED, PER_PLAYER = range(10)

# The scene's numbers. `ATTACK` is 1 if the team plays towards +x, else -1. The ball's are `SIGHT` to `VY`.
CYCLE, MODE, ATTACK, OBSERVER, BALL = range(5)
PLAYERS = BALL + VY + 1
GIVEN = PLAYERS + EVERYBODY * PER_PLAYER

# What the cycles before tell: the holder's cycles at the ball, his spells in a row before this one, who gave
# him the ball, what his last kick added to its velocity, and where he has looked, latest first.
HOLDER, SPELL, TOUCHES, PASSER, KICK_X, KICK_Y, FACES = range(GIVEN, GIVEN + 7)
PAST_FACES = 8
OUTCOME = FACES + PAST_FACES

# What the cycles after tell: the option that he took, who had the ball next and when, whether this cycle was
# the last of his spell, and the ball's path.
TAKER, END_CYCLE, IS_LAST, FUTURE = range(OUTCOME + 1, OUTCOME + 5)
PER_FUTURE = Y + 1
"""`SIGHT`, `X` and `Y` of the ball, in each of the next cycles."""
SCENE_WIDTH = FUTURE + HORIZON * PER_FUTURE

_SCENES_A_BLOCK = 500


def _limits() -> Floats:
    place, speed, angle = (-200, 200), (-10, 10), (-1e6, 1e6)
    sight, whom = (ABSENT, SEEN), (NOBODY, EVERYBODY - 1)
    cycles, flag = (0, 1e9), (0, 1)
    ball = [sight, place, place, speed, speed]
    given = [
        cycles,
        (STOPPED, SCORED),
        (-1, 1),
        whom,
        *ball,
        *[*ball, angle, angle, (0, 1e6), (-1, 1)] * EVERYBODY,
    ]
    before = [(0, TEAM_SIZE - 1), cycles, cycles, whom, (-25, 25), (-25, 25), *[(-2e6, 2e6)] * PAST_FACES]
    after = [(NOBODY, SHOT), whom, cycles, flag, *[sight, place, place] * HORIZON]
    return np.array(given + before + after, np.float64).T.copy()


LOWEST, HIGHEST = _limits()
"""By column. No match has a scene outside these, and learning from one could spoil the network."""


def scene_of(view: PitchView, side: Side) -> Floats:
    """What a client knows in one cycle, around `side`."""
    mode, ball = mode_of(view.play_mode, side), view.ball
    scene, at_ball = np.zeros(SCENE_WIDTH), ball.state if ball else (0.0, 0.0, 0.0, 0.0)
    towards_plus_x = at_ball[0] > 0 if mode == PENALTY else side == "l"
    numbers: list[float] = [view.cycle, mode, 1 if towards_plus_x else -1, NOBODY]
    numbers += [ABSENT if ball is None else SEEN if ball.seen else ESTIMATED, *at_ball]
    numbers += [0.0] * (GIVEN - PLAYERS)
    for shirt, known in view.players.items():
        if 1 <= shirt[1] <= TEAM_SIZE:
            player = shirt[1] - 1 + TEAM_SIZE * (shirt[0] != side)
            numbers[PLAYERS + player * PER_PLAYER : PLAYERS + (player + 1) * PER_PLAYER] = (
                SEEN if known.seen else ESTIMATED,
                *known.state,
                0.0 if known.frozen else kick_range(known.player_type, view.server),
                -1 if known.kicked is None else known.kicked,
            )
            if shirt == view.observer:
                numbers[OBSERVER] = player
    scene[:GIVEN] = numbers
    return scene


def scenes_of(match: Match, side: Side) -> Iterator[Floats]:
    """Every frame of a log, around `side`."""
    for start in range(0, len(match.frames.cycle), _SCENES_A_BLOCK):
        yield from _scenes(match, side, slice(start, start + _SCENES_A_BLOCK))


def _scenes(match: Match, side: Side, part: slice) -> Floats:
    frames = match.frames
    cycle, ball, mode_names = frames.cycle[part], frames.ball[part], frames.mode[part]
    modes = {name: mode_of(name, side) for name in set(mode_names)}
    scenes = np.zeros((len(cycle), SCENE_WIDTH))
    scenes[:, CYCLE], scenes[:, MODE] = cycle, [modes[name] for name in mode_names]
    scenes[np.isin(cycle, list(match.resets)), MODE] = STOPPED
    towards_plus_x = np.where(scenes[:, MODE] == PENALTY, ball[:, 0] > 0, side == "l")
    scenes[:, ATTACK], scenes[:, OBSERVER] = np.where(towards_plus_x, 1, -1), NOBODY
    scenes[:, BALL + SIGHT], scenes[:, BALL + X : PLAYERS] = SEEN, ball

    players = np.empty((len(scenes), EVERYBODY, PER_PLAYER))
    players[:, :, SIGHT] = np.where(match.on_the_pitch[part], SEEN, ABSENT)
    players[:, :, X : NECK + 1] = frames.players[part, :, log.X : log.NECK + 1]
    players[:, :, REACH] = np.where(match.states[part] & log.FROZEN, 0.0, match.kick_ranges[part])
    players[:, :, KICKED] = match.kicked[part]
    own_first = np.roll(players, TEAM_SIZE * SIDES.index(side), axis=1)
    scenes[:, PLAYERS:GIVEN] = own_first.reshape(-1, GIVEN - PLAYERS)
    return scenes


def set_play_of(scene: Floats) -> str | None:
    """The set play's name, such as "kick_in"; None in open play."""
    return SET_PLAYS[int(scene[MODE]) - FIRST_SET_PLAY] if FIRST_SET_PLAY <= scene[MODE] < SCORED else None


def mode_of(play_mode: str, side: Side) -> int:
    if play_mode == "play_on":
        return PLAY_ON
    if play_mode.startswith("penalty_taken"):
        return PENALTY
    if play_mode.startswith((f"goal_{side}", f"penalty_score_{side}")):
        return SCORED
    name = play_mode.removesuffix(f"_{side}")
    return FIRST_SET_PLAY + SET_PLAYS.index(name) if name in SET_PLAYS else STOPPED
