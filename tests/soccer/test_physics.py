import re

import numpy as np
import pytest
from soccer.replayed_commands import replay
from soccer.support import DATA, unzipped, written

from counterplay import soccer
from counterplay.soccer import Action, Mover, Player, PlayerType, ServerParameters, Situation
from counterplay.soccer.agreement import agreement
from counterplay.soccer.physics.forward import (
    IDLE,
    NOBODY,
    Encounter,
    StepSettings,
    command_of,
    dash_direction,
    outcome,
    run_alone,
    step,
    tackle_chance,
    two_legged_dash,
)
from counterplay.soccer.physics.inverse import Blur

AT_HIS_FEET = Situation(Mover(0.385, 0), Player(0, 0))
FAR_BALL = Situation(Mover(5, 5), Player(0, 0, body=90))


def logs(folder, name="game"):
    return soccer.read_match(folder / f"{name}.rcg.gz"), soccer.read_commands(folder / f"{name}.rcl.gz")


@pytest.mark.parametrize(("angle", "moved"), [(0, (0, 0.6)), (90, (-0.24, 0)), (180, (0, -0.42))])
def test_a_dash_is_weaker_sideways_and_backwards(angle, moved):
    player = outcome(FAR_BALL, Action("dash", 150, angle)).player
    assert player[:4] == pytest.approx((*moved, 0.4 * moved[0], 0.4 * moved[1]))


def test_a_kick_is_weaker_from_behind_and_afar_and_nothing_out_of_range():
    assert outcome(AT_HIS_FEET, Action("kick", 100, 0)).ball == pytest.approx((3.085, 0, 2.538, 0))
    behind = Situation(Mover(-1.08499999, 0), Player(0, 0))
    assert outcome(behind, Action("kick", 100, 90)).ball.y == pytest.approx(1.35)
    assert outcome(FAR_BALL, Action("kick", 100, 0)).ball == FAR_BALL.ball


def test_a_running_player_turns_less():
    running = Situation(Mover(5, 5), Player(0, 0, 0.4, 0, body=170))
    assert outcome(running, Action("turn", 0, 90)).player.body == pytest.approx(-160)


def test_a_collision_parts_the_pair_and_reverses_it():
    ball, player, _ = outcome(Situation(Mover(1, 0, -0.8, 0), Player(0, 0)), Action("turn"))
    assert (ball.x, player.x, ball.vx) == pytest.approx((0.2925, -0.0925, 0.0752))


def test_in_a_shoot_out_a_collision_moves_only_the_player():
    situation = Situation(Mover(1, 0, -0.8, 0), Player(0, 0), penalty=True)
    ball, player, _ = outcome(situation, Action("turn"))
    assert (ball.x, player.x, ball.vx) == pytest.approx((0.2, -0.185, 0.0752))
    assert soccer.IdlePredictor().predict_one(situation).ball == pytest.approx((0.2, 0))


@pytest.mark.parametrize(
    ("angle", "direction"), [(22.5, 0), (-22.5, 0), (67.5, 90), (-67.5, -90), (200, 180)]
)
def test_a_dash_halfway_between_two_directions_takes_the_even_one(angle, direction):
    assert dash_direction(angle, ServerParameters(dash_angle_step=45)) == direction


@pytest.mark.parametrize("make", [soccer.ActionPredictor, soccer.PaperPredictor])
@pytest.mark.parametrize(("ball_y", "spin"), [(0.3, 34.0), (-0.3, 34.0), (0.3, -34.0), (0.3, 0.0)])
def test_a_taught_spin_is_predicted(make, ball_y, spin):
    predictor, situation = make(), Situation(Mover(0.6, ball_y, 0.5, 0), Player(0, 0))
    for _ in range(3):
        predictor.learn_one(situation, Action("dash", 50, 0, spin))
    assert predictor.predict_one(situation).action.spin == spin


def test_unequal_legs_rotate_the_body():
    dash = two_legged_dash((70, 180), (70, 0), PlayerType(), ServerParameters())
    assert dash.spin == pytest.approx(-68.2, abs=0.1)
    assert two_legged_dash(None, (70, 0), PlayerType(), ServerParameters()).spin == 0


@pytest.mark.parametrize(("ball", "chance"), [((1, 0), 1 - 0.5**6), ((-0.1, 0), 0), ((1, 1.3), 0)])
def test_a_tackle_reaches_ahead_only(ball, chance):
    assert tackle_chance(Player(0, 0), Mover(*ball), ServerParameters()) == pytest.approx(chance)


def test_actions_are_recovered_through_noise_and_collisions_for_any_player_type():
    rng = np.random.default_rng(0)
    for _ in range(600):
        kind = PlayerType(player_decay=rng.uniform(0.3, 0.5), dash_power_rate=rng.uniform(0.005, 0.0068))
        ball = Mover(*rng.uniform(-0.7, 0.7, 2), *rng.uniform(-0.4, 0.4, 2))
        situation = Situation(
            ball, Player(0, 0, *rng.uniform(-0.2, 0.2, 2), rng.uniform(-180, 180)), player_type=kind
        )
        action = Action(str(rng.choice(["dash", "kick", "turn"])), rng.uniform(50, 80), rng.uniform(10, 160))
        scene, rules = Encounter(ball, situation.player, NOBODY), StepSettings(situation.server, kind, kind)
        after = step(scene, command_of(action), IDLE, rules, rng)
        found = soccer.recover_action(situation, after.ball, after.player)
        assert found.kind == action.kind
        assert found.angle == pytest.approx(action.angle, abs=25)


@pytest.mark.parametrize("penalty", [False, True])
def test_running_alone_ends_where_the_whole_step_does(penalty):
    rng = np.random.default_rng(0)
    for _ in range(300):
        at = Situation(
            Mover(*rng.uniform(-0.9, 0.9, 4)), Player(0, 0, *rng.uniform(-0.4, 0.4, 2), 30), penalty=penalty
        )
        action = Action(str(rng.choice(["dash", "kick", "turn"])), *rng.uniform(-200, 200, 2))
        places = [complex(thing.x, thing.y) for thing in outcome(at, action)[:2]]
        assert run_alone(
            at.ball, at.player, command_of(action), at.player_type, at.server, not penalty
        ) == pytest.approx(places)


@pytest.mark.parametrize(("ball_y", "kind"), [(0.0, "turn"), (1.5, "kick")])
def test_a_fouled_holder_kicked_only_if_the_tackle_does_not_explain_the_ball(ball_y, kind, tmp_path):
    show = "(show {} ((b) {}) ((l 1) 0 {} 0 0.5 0 0 0 0 (s 1 1)) ((r 1) 0 {} -1.5 0 0 0 0 0 (s 1 1)))\n"
    ball = f"2 {ball_y} 2.35 {0.94 * ball_y}"
    text = "ULG5\n(playmode 1 play_on)\n" + show.format(1, "-0.5 0 0 0", "0x1", "0x1")
    text += show.format(2, ball, "0x20001", "0x1001")
    ((_, action),) = soccer.read_match(written(tmp_path, text.encode())).cases("l")
    assert action.kind == kind


def test_an_old_servers_backward_dash_has_a_negative_power():
    situation = Situation(Mover(5, 5), Player(0, 0), server=ServerParameters(min_dash_power=-100.0))
    after = outcome(situation, Action("dash", -90, 0))
    assert soccer.recover_action(situation, after.ball, after.player)[1:] == pytest.approx((-90, 0, 0))


def test_a_rivals_kick_is_not_his():
    after = outcome(AT_HIS_FEET, Action("dash", 100, 90))
    kicked_ball = outcome(AT_HIS_FEET, Action("kick", 50, 0)).ball
    assert soccer.recover_action(AT_HIS_FEET, kicked_ball, after.player).kind == "dash"
    assert soccer.recover_action(AT_HIS_FEET, kicked_ball, Player(0, 0), kicked=False).kind == "turn"


def test_blur_keeps_a_seen_error_from_becoming_a_dash():
    seen = Player(0.1, 0, 0.02, 0, body=1)
    found = soccer.recover_action(AT_HIS_FEET, AT_HIS_FEET.ball, seen, blur=Blur(0.05, 0.1, 1.5))
    assert found == Action("turn")


def test_two_legged_dashes_of_the_real_server_are_dashes():
    match, commands = logs(DATA, "twolegs")
    assert agreement([(match, commands)]).kind_right > 0.93  # The rest are dashes that move nothing.
    assert sum(action.kind == "dash" and action.spin != 0 for _, action in match.cases()) > 30
    assert np.mean(replay(match, commands)) >= 0.99


def test_recovery_reads_no_counter(tmp_path):
    blank = re.sub(rb"\(c [\d ]+\)", b"(c 0 0 0 0 0 0 0 0 0 0 0 0)", unzipped("v6.rcg.gz"))
    assert list(soccer.read_match(written(tmp_path, blank)).cases()) == list(
        soccer.read_match(DATA / "v6.rcg.gz").cases()
    )


def test_replaying_notices_wrong_physics(tmp_path):
    wrong = unzipped("twolegs.rcg.gz").replace(b"(dash_power_rate 0.006)", b"(dash_power_rate 0.005)")
    assert np.mean(replay(soccer.read_match(written(tmp_path, wrong)), logs(DATA, "twolegs")[1])) < 0.8


def test_a_whole_match_agrees_with_its_commands(shared):
    found = agreement([logs(shared / "soccer/matches/helios_vs_helios")])
    assert found.cases == 1635
    assert found.kind_right > 0.99
    assert found.kick_power < 2.2
    assert found.kick_angle < 3.5


def test_a_recorded_duel_replays_within_the_noise(shared):
    assert np.mean(replay(*logs(shared / "soccer/drills/helios_keep-duel"))) >= 0.99
