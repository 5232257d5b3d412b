import math
import os
import subprocess
import sys
from contextlib import nullcontext
from dataclasses import replace

import numba
import numpy as np
import pytest
from soccer.support import DATA, HELIOS, WRIGHTEAGLE, steps_of, taught, unzipped, written

from counterplay import soccer
from counterplay.errors import InputError, UsageError
from counterplay.soccer import Action, Mover, Player, Score, Situation, rows, warm_up
from counterplay.soccer.analysis import TeamAnalysis, is_shot
from counterplay.soccer.predictor import casebase, features, network, trend
from counterplay.soccer.predictor.keeper_features import cycles_until_taken
from counterplay.soccer.predictor.neighbours import (
    NEIGHBOURS,
    NUGGET,
    gather_keys,
    kriging_weights,
    median,
    nearest,
)

METHODS = [soccer.ActionPredictor, soccer.PaperPredictor]
PLAIN = Situation(Mover(0.5, 0.2), Player(0, 0))


def scored(steps, predictor, first=100):
    return Score.of(list(soccer.predict_through(steps, predictor))[first:])


@pytest.mark.parametrize(
    "method", [*METHODS, soccer.KeeperPredictor, soccer.MajorityPredictor, soccer.IdlePredictor]
)
def test_predicting_works_before_learning_and_changes_nothing(method):
    predictor = method()
    for step in steps_of(HELIOS)[:30]:
        prediction = predictor.predict_one(step.situation)
        assert prediction == predictor.predict_one(step.situation)
        assert sum(prediction.probabilities.values()) == pytest.approx(1)
        assert all(map(math.isfinite, (*prediction.ball, *prediction.player, *prediction.action[1:])))
        predictor.learn_one(step.situation, step.action)


@pytest.mark.parametrize(
    ("log", "type_error", "ball_error"),
    [(HELIOS, 0.138, 0.119), (WRIGHTEAGLE, 0.171, 0.059)],
    ids=["helios", "wrighteagle"],
)
def test_the_papers_method_gives_its_known_figures_and_ours_beats_them(log, type_error, ball_error):
    paper, ours = (scored(steps_of(log), method()) for method in reversed(METHODS))
    assert (paper.type_error, paper.ball_error_m) == pytest.approx((type_error, ball_error), abs=0.002)
    assert ours.type_error < 0.72 * paper.type_error
    assert ours.ball_error_m < 0.8 * paper.ball_error_m


def test_the_papers_vote_and_its_plain_mean_of_angles():
    def at(x):
        return Situation(Mover(x, 0), Player(0, 0))

    predictor = soccer.PaperPredictor()
    for x, action in [
        (0.5, Action("dash", 100)),
        (0.6, Action("kick", 20, 170)),
        (0.7, Action("turn", 0, 9)),
    ]:
        predictor.learn_one(at(x), action)
    assert predictor.predict_one(at(0.69)).action.kind == "turn"
    predictor.learn_one(at(0.58), Action("kick", 40, -170))
    assert predictor.predict_one(at(0.5)).action == Action("kick", 30, 0)


def test_probabilities_and_the_radius_are_calibrated():
    predicted = list(soccer.predict_through(steps_of(HELIOS), soccer.ActionPredictor()))
    score = Score.of(predicted)
    confidence = np.mean([max(prediction.probabilities.values()) for _, prediction in predicted])
    assert confidence == pytest.approx(1 - score.type_error, abs=0.04)
    radii = np.array([prediction.ball_radius_m for _, prediction in predicted])
    assert radii.mean() == pytest.approx(score.ball_error_m, rel=0.25)
    assert np.corrcoef(radii, score.ball_m)[0, 1] > 0.4


@pytest.mark.parametrize("method", METHODS)
def test_a_prediction_is_the_same_when_the_log_is_cut_after_its_cycle(method, tmp_path):
    text = unzipped("shootout.rcg.gz")
    whole = list(soccer.predict_through(soccer.read_match(DATA / "shootout.rcg.gz").steps("r"), method()))
    assert len(whole) > 20
    for step, prediction in whole:
        cut = soccer.read_match(
            written(tmp_path, text[: text.index(b"(show %d " % (step.situation.cycle + 1))])
        )
        (situation,) = (each for each in cut.latest_situations() if each.side == "r")
        assert taught(method(), cut.steps("r")).predict_one(situation) == prediction


def test_cases_of_one_cycle_do_not_see_each_other():
    step = steps_of(HELIOS)[0]
    predicted = list(soccer.predict_through([step, step], soccer.PaperPredictor()))
    assert [prediction.precedents() for _, prediction in predicted] == [[], []]


def test_a_mirrored_or_turned_pitch_gives_the_mirrored_or_turned_forecast():
    steps = list(soccer.read_match(DATA / "v5.rcg.gz").steps())
    predictor, situation = (
        taught(soccer.ActionPredictor(), steps),
        replace(steps[-1].situation, spell=soccer.Spell()),
    )
    x, y = predictor.predict_one(situation).ball
    for sx, sy in ((1, -1), (-1, -1)):

        def moved(thing, sx=sx, sy=sy):
            return Mover(sx * thing.x, sy * thing.y, sx * thing.vx, sy * thing.vy)

        body, neck = situation.player[4:]
        image = replace(
            situation,
            ball=moved(situation.ball),
            player=Player(*moved(situation.player), *((-body, -neck) if sx > 0 else (body + 180, neck))),
            side=situation.side if sx > 0 else {"l": "r", "r": "l"}[situation.side],
            teammates=tuple(map(moved, situation.teammates))[::-1],
            opponents=tuple(map(moved, situation.opponents))[::-1],
        )
        assert predictor.predict_one(image).ball == pytest.approx((sx * x, sy * y), abs=1e-6)


def test_a_strange_habit_is_learned_in_a_few_cases_and_shown_as_precedents():
    predictor = soccer.ActionPredictor()
    for cycle in range(5):
        predictor.learn_one(replace(PLAIN, cycle=cycle), Action("dash", 60, -120))
    prediction = predictor.predict_one(PLAIN)
    assert prediction.action == ("dash", pytest.approx(60, abs=1), pytest.approx(-120, abs=1), 0)
    assert sorted(past.cycle for past, _, _ in prediction.precedents()) == [0, 1, 2, 3, 4]


def test_a_warm_start_beats_a_cold_one(tmp_path):
    steps = steps_of(WRIGHTEAGLE)
    taught(soccer.ActionPredictor(), steps[:1200]).save(tmp_path / "team.cases")
    warm = scored(steps[1200:1300], soccer.ActionPredictor.load(tmp_path / "team.cases"), 0)
    assert warm.ball_error_m < scored(steps[1200:1300], soccer.ActionPredictor(), 0).ball_error_m


def test_a_bounded_case_base_recovers_faster_from_a_change():
    bounded, unbounded = (
        scored(
            steps_of(WRIGHTEAGLE)[:600], taught(soccer.ActionPredictor(capacity=bound), steps_of(HELIOS)), 0
        )
        for bound in (300, None)
    )
    assert bounded.type_error < unbounded.type_error
    assert bounded.ball_error_m < unbounded.ball_error_m


def test_penalty_kicks_shots_and_the_keeper_are_cases():
    match = soccer.read_match(DATA / "shootout.rcg.gz")
    steps = list(match.steps("r"))
    assert all(step.situation.penalty for step in steps)
    assert [step.situation.cycle for step in steps if is_shot(step)] == [steps[-1].situation.cycle]
    keeper = TeamAnalysis(match, "l").keeper
    assert [step for step, _ in keeper] == list(match.keeper_steps("l"))
    assert {step.situation.unum for step, _ in keeper} == {1}


def test_a_trainers_move_makes_no_case_even_without_the_list_of_resets(tmp_path):
    listed = soccer.read_match(HELIOS)
    unlisted = {
        step.situation.cycle for step in soccer.read_match(written(tmp_path, HELIOS.read_bytes())).steps()
    }
    restarts = [line.split() for line in HELIOS.with_name("resets.tsv").read_text().splitlines()]
    assert not {int(cycle) for cycle, what, _ in restarts if what == "all"} & unlisted
    assert not listed.resets & {step.situation.cycle for step in steps_of(HELIOS)}


@pytest.mark.parametrize("method", METHODS)
def test_a_saved_case_base_predicts_as_before(method, tmp_path):
    steps = steps_of(HELIOS)
    predictor = taught(method(capacity=100), steps[:250])
    predictor.save(tmp_path / "team.cases")
    loaded = method.load(tmp_path / "team.cases")
    assert list(loaded.cases) == [(step.situation, step.action) for step in steps[150:250]]
    assert list(soccer.predict_through(steps[250:400], loaded)) == list(
        soccer.predict_through(steps[250:400], predictor)
    )
    assert len(loaded) == 100
    assert len(method.load(tmp_path / "team.cases", capacity=7)) == 7


def test_the_stored_example_of_format_1_opens():
    cases = list(soccer.ActionPredictor.load(DATA / "format1.cases").cases)
    expected = list(soccer.read_match(DATA / "v5.rcg.gz").cases())[:3]
    assert [situation.ball for situation, _ in cases] == [situation.ball for situation, _ in expected]
    assert [(len(at.teammates), len(at.opponents), action.kind) for at, action in cases] == [
        (10, 11, action.kind) for _, action in expected
    ]


def test_the_stored_example_of_format_2_opens_with_its_passes():
    stored, expected = soccer.ActionPredictor.load(DATA / "format2.cases").cases, casebase.CaseBase(3)
    expected.add_match(soccer.read_match(DATA / "v5.rcg.gz"), "l")
    assert (len(stored), len(stored.passes.rows()), stored.capacity) == (3, 3, 3)
    np.testing.assert_allclose(stored.rows(), expected.rows(), atol=1e-9)
    np.testing.assert_allclose(stored.passes.rows(), expected.passes.rows(), atol=1e-9)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda data: b"", "not a case base"),
        (lambda data: data[:-8], "damaged"),
        (lambda data: data[:8] + b"\3" + data[9:], "format 3"),
        (lambda data: data[:-8] + np.float64("nan").tobytes(), "other_20_vy is nan"),
        (lambda data: data[:24] + np.float64(-1).tobytes() + data[32:], "no action"),
    ],
)
def test_an_unusable_case_base_is_named(change, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        soccer.ActionPredictor.load(written(tmp_path, change((DATA / "format1.cases").read_bytes())))


def test_fuzzed_case_bases_load_and_predict_or_are_refused(tmp_path):
    rng, data = np.random.default_rng(0), (DATA / "format1.cases").read_bytes()
    for _ in range(int(os.environ.get("COUNTERPLAY_FUZZ_INPUTS", 400))):
        changed = np.frombuffer(data, np.uint8).copy()
        changed[rng.integers(len(data), size=3)] = rng.integers(256, size=3)
        numbers = changed[casebase.HEADER.size :].view("<f8")
        numbers[rng.integers(len(numbers))] = rng.choice([0, 1e-6, 1, 11, 1e6, -1e9, 1e9])
        try:
            predictor = soccer.ActionPredictor.load(written(tmp_path, changed.tobytes()))
        except InputError:
            continue
        for situation, _ in predictor.cases:
            assert np.isfinite(predictor.predict_one(situation).ball).all()


def test_a_writer_killed_midway_leaves_the_old_case_base(tmp_path):
    path = written(tmp_path, (DATA / "format1.cases").read_bytes(), "team.cases")
    script = (
        "import os, sys; from counterplay.soccer.predictor.casebase import CaseBase;"
        "os.fsync = lambda _: os._exit(9); CaseBase().save(sys.argv[1])"
    )
    assert subprocess.run([sys.executable, "-c", script, path], check=False).returncode == 9
    assert len(soccer.ActionPredictor.load(path)) == 3


@pytest.mark.parametrize(
    "fault",
    [
        {"ball": Mover(math.nan, 0)},
        {"side": "left"},
        {"unum": 12},
        {"teammates": (Mover(0, 0),) * 11},
        {"ball": (1, 2)},
    ],
)
def test_an_impossible_situation_is_refused_and_not_learned(fault):
    predictor = soccer.ActionPredictor()
    with pytest.raises(InputError):
        predictor.learn_one(replace(PLAIN, **fault), Action("turn"))
    assert len(predictor) == 0
    with pytest.raises(UsageError):
        soccer.ActionPredictor(capacity=0)


def test_the_search_and_the_weights_equal_the_obvious_ones():
    rng = np.random.default_rng(0)
    keys, key, slots = rng.random((network.KEY, 200)), rng.random(network.KEY), np.empty(12, int)
    squares, weights, gathered = np.empty(12), np.empty(12), np.empty((network.KEY, NEIGHBOURS))
    assert nearest(keys, 150, 40, key, 12, slots, squares) == 12
    assert slots.tolist() == np.argsort(((keys[:, :150].T - key) ** 2).sum(axis=1))[:12].tolist()
    near = keys[:, slots].T
    covariance = np.exp(-np.linalg.norm(near[:, None] - near, axis=-1)) + NUGGET * np.eye(12)
    expected = np.linalg.solve(covariance, np.exp(-np.sqrt(squares)))
    gather_keys(keys, slots, 12, gathered)
    variance = kriging_weights(gathered, squares, 12, weights)
    assert weights == pytest.approx(expected)
    assert variance == pytest.approx(1 - expected @ np.exp(-np.sqrt(squares)))
    assert slots[: nearest(np.zeros((5, 9)), 9, 4, key, 3, slots, squares)].tolist() == [3, 2, 1]
    assert median(np.array([0, 1, 1j, 50]), np.array([0.7, 0.1, 0.1, 0.1]), 4) == pytest.approx(0, abs=0.01)


def test_the_trend_is_the_ridge_regression_of_the_cases_that_are_left():
    rng, fitted = np.random.default_rng(0), trend.blank_trend()
    traits, kinds = rng.normal(size=(60, trend.TRAITS)), rng.integers(3, size=60)
    for sign, count in ((1.0, 60), (-1.0, 25)):
        for case, kind in zip(traits[:count], kinds, strict=False):
            trend.refit(fitted, case, kind, sign)
    left = np.c_[traits, np.ones(60)][25:]
    misses = np.eye(3)[kinds[25:]] - left[:, -4:-1] / trend.PRIOR_SCALE
    expected = np.linalg.solve(left.T @ left + np.eye(trend.TRAITS + 1) / trend.FREEDOM, left.T @ misses)
    found = [trend.departure(fitted, traits[0], kind) for kind in range(3)]
    assert found == pytest.approx(np.append(traits[0], 1) @ expected, abs=1e-5)


def test_an_absurd_case_leaves_no_trace_once_it_is_replaced():
    steps, spoiled = steps_of(HELIOS)[:51], soccer.ActionPredictor(capacity=50)
    spoiled.learn_one(Situation(Mover(1e9, -1e9, 1e9), Player(-1e9, 1e9, 1e9)), Action("kick", 100))
    clean, spoiled = taught(soccer.ActionPredictor(), steps[:50]), taught(spoiled, steps[:50])
    assert spoiled.predict_one(steps[50].situation) == clean.predict_one(steps[50].situation)


def test_hard_kicks_in_all_directions_are_predicted_as_a_hard_kick():
    predictor = soccer.ActionPredictor()
    for angle in range(-180, 180, 20):
        predictor.learn_one(PLAIN, Action("kick", 90, angle))
    assert predictor.predict_one(PLAIN).action.power == pytest.approx(90, abs=5)


def test_a_keeper_whom_the_network_was_trained_on_is_placed_better_than_by_idle(shared):
    match = soccer.read_match(shared / "soccer/matches/wrighteagle_vs_helios/game.rcg.gz")
    score = Score.of(TeamAnalysis(match, "l").keeper)
    assert sum(score.player_m) < 0.9 * sum(score.idle_player_m)


@pytest.mark.parametrize(("attacker_x", "cycles"), [(-30.5, 0), (-38.0, 3), (0.0, 10)])
def test_a_keeper_looks_ahead_until_an_attacker_can_take_the_ball(attacker_x, cycles):
    ball, keeper = soccer.Mover(-30.0, 0.0, -2.0, 0.0), soccer.Player(-50.0, 0.0)
    defender, attacker = soccer.Mover(-32.0, 0.0), soccer.Mover(attacker_x, 0.0)
    situation = soccer.Situation(ball, keeper, teammates=(defender,), opponents=(attacker,))
    assert cycles_until_taken(rows.to_row(situation)) == cycles


def test_training_runs_the_network_that_predicts():
    import jax

    from counterplay.soccer.training.fitting import forward

    row = rows.to_row(next(soccer.read_match(DATA / "v5.rcg.gz").cases())[0])
    weights, (reading, targets) = network.bundled_network("holder"), network.blank_inputs()
    count = features.describe(row, reading, targets)
    inputs = reading[None, : features.FEATURES], targets[None, :count], np.ones((1, count), bool)
    trained = np.concatenate([np.ravel(part) for part in jax.jit(forward)(weights._asdict(), *inputs)])
    network.read(weights, targets, count, reading)
    assert trained == pytest.approx(reading[network.KEY_AT :][: len(trained)], abs=1e-4)


def test_a_first_run_hands_parts_of_the_compiling_to_other_processes(monkeypatch):
    started, own = [], []
    monkeypatch.setattr(warm_up, "_run_recall", lambda: numba.njit(lambda: 1)())
    monkeypatch.setattr(warm_up, "_compile", own.extend)
    monkeypatch.setattr(warm_up.os, "sched_getaffinity", lambda _: {0, 1}, raising=False)
    monkeypatch.setattr(subprocess, "Popen", lambda call, **_: nullcontext(started.append(call)))
    warm_up.warm_up("holder", "keeper", "paper", "logs")
    monkeypatch.undo()
    (call,) = started
    assert sorted(call[4:] + own) == ["holder", "keeper", "logs", "paper"]
    assert subprocess.run([*call[:4], "logs"], check=False).returncode == 0
