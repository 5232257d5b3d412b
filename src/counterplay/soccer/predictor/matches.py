"""A predictor taken through a log, frame by frame: each ball holder's action, receiver and path."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from counterplay.soccer.geometry import Floats
from counterplay.soccer.logs import frames as log
from counterplay.soccer.match import Match, Step
from counterplay.soccer.parameters import PlayerType
from counterplay.soccer.passing import scene as layout
from counterplay.soccer.physics.inverse import anything_moved, recover_action
from counterplay.soccer.predictor.online import ActionPredictor
from counterplay.soccer.predictor.prediction import Prediction
from counterplay.soccer.predictor.scoring import predict_through
from counterplay.soccer.situation import SIDES, TEAM_SIZE, Action, Mover, Player, Side, Situation


def predict_match(match: Match, side: Side, predictor: ActionPredictor) -> Iterator[tuple[Step, Prediction]]:
    """Each cycle in which a player of `side` has the ball, set plays too, with the prediction made for it.

    `predictor` learns as it goes, and no prediction knows anything of a later frame.
    """
    steps = list(match.steps(side))
    by_cycle: defaultdict[int, list[Step]] = defaultdict(list)
    for step in steps:
        by_cycle[step.situation.cycle].append(step)
    scenes, cycles, passes = layout.scenes_of(match, side), match.frames.cycle.tolist(), predictor.passes
    passes.catch_up()
    for frame, scene in enumerate(scenes):
        forecast = passes.observe(scene)
        if frame + 1 == len(cycles) or cycles[frame + 1] != cycles[frame] + 1:
            continue
        if forecast is not None and forecast.set_play is not None:
            step = _set_play_step(match, side, frame, scene)
            yield step, Prediction.of_passing(step.situation, forecast)
        for step, prediction in predict_through(by_cycle.pop(cycles[frame], ()), predictor):
            unum = step.situation.unum
            own = forecast if forecast is None or forecast.unum == unum else passes.forecast_for(scene, unum)
            yield step, replace(prediction, passing=own)


def _set_play_step(match: Match, side: Side, frame: int, scene: Floats) -> Step:
    frames, holder = match.frames, int(scene[layout.HOLDER])
    now, then = frames.players[frame : frame + 2, holder + TEAM_SIZE * SIDES.index(side)].tolist()
    teams: tuple[list[Mover], list[Mover]] = [], []
    for other, known in enumerate(
        scene[layout.PLAYERS : layout.GIVEN].reshape(-1, layout.PER_PLAYER).tolist()
    ):
        if known[layout.SIGHT] != layout.ABSENT and other != holder:
            teams[other // TEAM_SIZE].append(Mover(*known[layout.X : layout.BODY]))
    situation = Situation(
        Mover(*frames.ball[frame].tolist()),
        Player(*now[log.X : log.NECK + 1]),
        side,
        holder + 1,
        int(frames.cycle[frame]),
        tuple(teams[0]),
        tuple(teams[1]),
        player_type=frames.player_types.get(int(now[log.TYPE]), PlayerType()),
        server=frames.server,
    )
    ball, player = Mover(*frames.ball[frame + 1].tolist()), Player(*then[log.X : log.NECK + 1])
    action = (
        Action("turn") if anything_moved(situation, ball, player) else recover_action(situation, ball, player)
    )
    return Step(situation, action, ball, player, executed=None)
