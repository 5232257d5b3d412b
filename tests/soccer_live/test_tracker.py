import random

import numpy as np
import pytest
from scipy import stats
from soccer_live.recordings import found_steps, match, received, true_steps, views

from counterplay.soccer.geometry import wrap
from counterplay.soccer.live.landmarks import flag_positions, locate
from counterplay.soccer.live.messages import See, parse
from counterplay.soccer.live.motion import cut, distance_bounds, reported_distance
from counterplay.soccer.situation import place

FLAGS = flag_positions(14.02)


def test_a_cut_has_the_moments_of_a_truncated_normal():
    mean, covariance = np.array([1.0, 0, 0, 0]), np.diag([4.0, 1, 1, 1])
    mass = cut(mean, covariance, np.array([1.0, 0, 0, 0, 2, 3.5, 0]))
    expected = stats.truncnorm(0.5, 1.25, loc=1, scale=2)
    assert mass == pytest.approx(stats.norm.cdf(1.25) - stats.norm.cdf(0.5))
    assert (mean[0], covariance[0, 0]) == pytest.approx((expected.mean(), expected.var()))


@pytest.mark.parametrize(("focused", "widest_m"), [(False, 0.45), (True, 0.25)])
def test_the_bounds_hold_the_true_distance_and_a_focus_narrows_them(focused, widest_m):
    rng, widths = random.Random(0), []
    for _ in range(300):
        distance = rng.uniform(2, 6)
        focus = distance + complex(rng.uniform(-0.5, 0.5), rng.uniform(-0.5, 0.5)) if focused else 0j
        low, high = distance_bounds(reported_distance(distance, abs(distance - focus), 0.1), focus, 0.1)
        assert low - 0.02 <= distance <= high + 0.02
        widths.append(high - low)
    assert widest_m / 2 < np.mean(widths) < widest_m


def test_each_flag_is_where_the_server_shows_it():
    frames, checked = match("focus").frames, set()
    states = dict(zip(frames.cycle.tolist(), frames.players[:, 11], strict=True))
    for see in map(parse, received("focus")):
        if isinstance(see, See):
            for name, distance, _ in see.flags:
                assert abs(FLAGS[name] - complex(*states[see.cycle][2:4])) == pytest.approx(
                    distance, rel=0.01, abs=0.1
                )
                checked.add(name)
    assert len(FLAGS) == 55
    assert len(checked) > 25


def test_one_flag_and_a_line_are_enough_and_nothing_is_not():
    fix = locate(See(1, [("f r 0", 10.0, -30.0)], [("l r", 5.8, 60.0)], None, []), FLAGS, 0.01, None, None)
    assert (fix.position, fix.face) == pytest.approx((47.5, 30), abs=0.01)
    assert locate(See(1, [], [], None, []), FLAGS, 0.01, None, None) is None


def test_flags_that_no_position_explains_give_no_fix():
    flags = [("f c", 10.0, 0.0), ("g r", 10.0, 5.0), ("g l", 10.0, -5.0)]
    assert locate(See(1, flags, [], None, []), FLAGS, 0.01, None, None) is None


@pytest.mark.parametrize(("name", "side", "error_m"), [("focus", "l", 0.06), ("right_side", "r", 0.1)])
def test_either_side_tracks_in_the_field_frame(name, side, error_m):
    truth, errors = true_steps(name, side), []
    for step in found_steps(name, side):
        if (true := truth.get(step.situation.cycle)) is not None:
            seen, real = step.situation, true.situation
            assert abs(place(seen.player) - place(real.player)) < 0.4
            assert abs(place(seen.opponents[0]) - place(real.opponents[0])) < 0.3
            assert abs(wrap(seen.player.body - real.player.body)) < 1.5
            assert abs(wrap(seen.player.neck - real.player.neck)) < 1.5
            assert step.action.kind == true.action.kind
            errors.append(abs(place(seen.ball) - place(seen.player) - place(real.ball) + place(real.player)))
    assert len(errors) > 0.7 * len(truth)
    assert np.mean(errors) < error_m


def test_a_reset_makes_no_case():
    cycles = {step.situation.cycle for step in found_steps("focus", "l")}
    assert not cycles & {80, 153, 159, 242}
    assert cycles >= {79, 152, 241}


def test_a_view_does_not_depend_on_what_comes_after():
    early = views("focus", received("focus")[:400])
    assert len(early) > 50
    assert early == views("focus")[: len(early)]


def test_a_coach_finds_the_secret_types_and_the_logs_own_cases():
    truth, steps = true_steps("coach", "l"), found_steps("coach", "l")
    assert [step.situation.cycle for step in steps] == list(truth)
    for step in steps:
        assert step.action[:3] == pytest.approx(truth[step.situation.cycle].action[:3], abs=1.5)
    frames, last = match("coach").frames, views("coach")[-1]
    real = [frames.player_types[int(row[0])] for row in frames.players[-1, 1:11]]
    assert len(set(real)) == 10
    assert [last.players["l", unum].player_type for unum in range(2, 12)] == real


def test_vision_tells_a_secret_type_from_the_others():
    messages = list(received("focus"))
    messages.insert(25, "(change_player_type 10)")
    found = views("focus", messages)[-1].players["l", 10].player_type
    assert found == match("focus").frames.player_types[0]
