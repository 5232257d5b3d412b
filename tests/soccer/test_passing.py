"""Keep, pass or shot; the receiver; the path; and where to run."""

import math
from dataclasses import replace
from functools import cache
from itertools import pairwise

import numpy as np
import pytest
from soccer.support import DATA

from counterplay import soccer
from counterplay.errors import InputError
from counterplay.soccer import Mover, Player
from counterplay.soccer.live.view import KnownBall, KnownPlayer, PitchView
from counterplay.soccer.live.watcher import Watcher
from counterplay.soccer.passing import scene as layout
from counterplay.soccer.passing.plays import cases_among
from counterplay.soccer.predictor.casebase import read_case_base

COACHED = DATA.parents[1] / "soccer_live/data/coach.rcg.gz"
PLACES = {("l", 7): 0j, ("l", 9): 8 + 9j, ("l", 10): 8 - 9j, ("r", 2): 25 + 0j, ("r", 3): 22 + 15j}
TO_9, TO_10 = (2 * way / abs(way) for way in (PLACES["l", 9] - 0.5, PLACES["l", 10] - 0.5))


@cache
def match():
    return soccer.read_match(COACHED)


def a_kick(move, places=PLACES, *, first_cycle=1, cycles=14, modes=(), observer=None):
    """Views of number 7, who has the ball for two cycles. It then rolls until it comes near to somebody."""
    ball, velocity, views = places["l", 7] + 0.5, 0j, []
    for n in range(cycles):
        players = {
            shirt: KnownPlayer(Player(at.real, at.imag), kicked=n == 2 and shirt == ("l", 7))
            for shirt, at in places.items()
        }
        state = Mover(ball.real, ball.imag, velocity.real, velocity.imag)
        mode = dict(modes).get(n, "play_on")
        views.append(PitchView(first_cycle + n, KnownBall(state), players, observer, mode))
        is_trapped = n > 1 and any(abs(at - ball) < 1 for shirt, at in places.items() if shirt != ("l", 7))
        step = move if n == 1 else 0j if is_trapped else velocity
        ball, velocity = ball + step, 0.94 * step
    return views


def first_case(views):
    case = cases_among([layout.scene_of(view, "l") for view in views], len(views))[0]
    return int(case[layout.OUTCOME]), int(case[layout.TAKER])


def forecast(view, predictor=None):
    return (
        Watcher(soccer.ActionPredictor() if predictor is None else predictor, "l")
        .take(view)
        .prediction.passing
    )


def test_a_pass_goes_to_the_next_team_mate_at_the_ball():
    assert first_case(a_kick(TO_9)) == (8, 8)
    assert first_case(a_kick(TO_10)) == (9, 9)


def test_a_pass_that_is_cut_off_counts_for_the_one_it_was_meant_for():
    assert first_case(a_kick(TO_9, PLACES | {("r", 2): 0.5 + 2.82 * TO_9})) == (8, 12)


def test_a_shot_that_the_referee_stops_is_a_shot():
    near_goal = {("l", 7): 35 + 0j, ("l", 9): 30 + 9j}
    assert first_case(a_kick(2.8, near_goal, modes={6: "free_kick_r"})) == (layout.SHOT, layout.NOBODY)


def test_a_gap_in_the_views_leaves_the_outcome_unknown():
    views = a_kick(TO_9, cycles=20)
    assert first_case(views[:3] + views[10:]) == (layout.NOBODY, layout.NOBODY)


def test_plays_follow_each_other_in_a_real_match():
    plays = soccer.plays_in(match(), "l")
    assert (plays[0].set_play, plays[0].kind) == ("kick_off", "pass")
    followed = [(a, b) for a, b in pairwise(plays) if a.result == "completed"]
    assert len(followed) > 5
    for play, following in followed:
        assert (following.unum, following.first_cycle) == (play.receiver or play.unum, play.end_cycle)


def test_every_prediction_of_a_match_has_a_receiver_and_a_path():
    predicted = list(soccer.predict_match(match(), "l", soccer.ActionPredictor()))
    assert predicted[0][1].passing.set_play == "kick_off"
    for step, prediction in predicted:
        passing = prediction.passing
        assert passing.receivers.keys() == set(range(1, 12)) - {step.situation.unum}
        assert sum(passing.receivers.values()) == pytest.approx(1) == sum(passing.plays.values())
        assert len(passing.path) == len(passing.path_radii_m) == 10
        chances = [each.probability for each in passing.likely_paths]
        assert chances == sorted(chances, reverse=True)
        assert 0.5 < sum(chances) <= 1 + 1e-9


def test_the_action_is_the_same_as_without_the_passes():
    alone = soccer.predict_through(match().steps("l"), soccer.ActionPredictor())
    together = soccer.predict_match(match(), "l", soccer.ActionPredictor())
    assert [pair for pair in together if not pair[1].passing.set_play] == list(alone)


def test_no_forecast_knows_of_a_later_frame():
    whole, frames = match(), match().frames
    parts = {name: getattr(frames, name)[:150] for name in ("cycle", "ball", "players", "mode")}
    records = [
        [made.to_dict() for _, made in soccer.predict_match(each, "l", soccer.ActionPredictor())]
        for each in (replace(whole, frames=replace(frames, **parts)), whole)
    ]
    assert len(records[0]) > 10
    assert records[0] == records[1][: len(records[0])]


def test_it_learns_whom_this_team_passes_to_and_a_case_base_keeps_that(tmp_path):
    for move, receiver in ((TO_9, 9), (TO_10, 10)):
        predictor = soccer.ActionPredictor()
        watcher = Watcher(predictor, "l")
        for round_ in range(25):
            for view in a_kick(
                move, first_cycle=40 * round_, cycles=30, modes=dict.fromkeys(range(7, 30), "kick_in_r")
            ):
                watcher.take(view)
        predictor.save(tmp_path / "them.cases")
        for knowing in (predictor, soccer.ActionPredictor.load(tmp_path / "them.cases")):
            passing = forecast(a_kick(move)[0], knowing)
            assert passing.receivers[receiver] > 0.85
            assert passing.likely_paths[0][:2] == ("pass", receiver)
            assert math.dist(passing.path[4], a_kick(move)[5].ball.state[:2]) < 2


def test_the_right_side_gets_the_same_forecast_turned_round():
    view = a_kick(TO_9, {shirt: at + 3j for shirt, at in PLACES.items()})[0]
    players = {
        ("r" if side == "l" else "l", unum): known._replace(
            state=Player(-known.state.x, -known.state.y, body=180)
        )
        for (side, unum), known in view.players.items()
    }
    turned = PitchView(1, KnownBall(Mover(-0.5, -3)), players)
    left, right = forecast(view), Watcher(soccer.ActionPredictor(), "r").take(turned).prediction.passing
    assert right.receivers == pytest.approx(left.receivers, abs=1e-4)
    np.testing.assert_allclose(right.path, -np.array(left.path), atol=1e-3)


def test_players_out_of_sight_get_no_probability():
    seen, exact = forecast(a_kick(TO_9, observer=("r", 2))[0]), forecast(a_kick(TO_9)[0])
    assert seen.receivers.keys() == exact.receivers.keys() == {9, 10}
    assert seen.out_of_sight > 0.02
    assert sum(seen.receivers.values()) + seen.out_of_sight == pytest.approx(1)
    assert exact.out_of_sight == 0
    assert forecast(a_kick(1, {("l", 7): 0j})[0]).receivers == {}


def test_only_the_teams_own_set_play_is_forecast():
    assert forecast(a_kick(TO_9, modes={0: "kick_in_l"})[0]).set_play == "kick_in"
    assert Watcher(soccer.ActionPredictor(), "l").take(a_kick(TO_9, modes={0: "kick_in_r"})[0]) is None


def test_a_tired_players_dash_at_a_set_play_is_recovered_as_he_sent_it(shared):
    folder = shared / "soccer/matches/helios_vs_helios"
    match = soccer.read_match(folder / "game.rcg.gz")
    frame = int(np.searchsorted(match.frames.cycle, 5748))
    step = match.set_play_step(frame, "r", 10)
    assert (step.action.kind, step.action.power) == ("dash", pytest.approx(55, abs=5))  # The .rcl has 55.


def test_a_runner_is_sent_to_a_path_and_has_the_better_chance_the_nearer_he_is():
    passing = forecast(a_kick(TO_9)[0])
    near, far = (passing.where_to_run(Player(x, 2, body=180)) for x in (5, 40))
    assert near.chance > 0.3 > 0.01 > far.chance
    assert 1 <= near.cycles <= 10
    assert math.dist(near.spot, (5, 2)) <= near.cycles + 1.1


def test_a_small_case_base_keeps_its_newest_pass_cases():
    small, large = soccer.ActionPredictor(capacity=5), soccer.ActionPredictor()
    for _ in range(8):  # More than the ring has room for.
        for predictor in (small, large):
            predictor.learn_match(match(), "l")
    kept = small.cases.passes.rows()
    assert large.cases.passes.counts[1] > len(small.cases.passes.ring) // layout.SCENE_WIDTH
    assert 0 < len(kept) <= 5
    np.testing.assert_array_equal(kept, large.cases.passes.rows()[-len(kept) :])


def test_pass_cases_survive_another_method_and_are_not_added_twice(tmp_path):
    predictor, path = soccer.ActionPredictor(), tmp_path / "them.cases"
    predictor.learn_match(match(), "l")
    predictor.cases.add_to(path)
    soccer.PaperPredictor.load(path).save(path)
    predictor.cases.add_to(path)
    assert len(predictor.cases.passes.rows()) > 20
    np.testing.assert_array_equal(read_case_base(path).passes, predictor.cases.passes.rows())

    path.write_bytes(path.read_bytes()[:-8] + np.float64("inf").tobytes())
    with pytest.raises(InputError, match="damaged case base: a pass case"):
        soccer.ActionPredictor.load(path)


def test_a_case_base_of_format_1_opens_whole_and_gains_pass_cases(command, tmp_path):
    path = tmp_path / "old.cases"
    path.write_bytes((DATA / "format1.cases").read_bytes())
    old = read_case_base(path)
    assert command("soccer", "predict", COACHED, "--team", "l", "--save", path).status == 0
    new = read_case_base(path)
    np.testing.assert_array_equal(new.actions[: len(old.actions)], old.actions)
    assert len(old.passes) == 0 < len(new.passes)
