import numpy as np
import pytest

from counterplay.strategy.training import scores


def test_a_share_of_independent_cases_gets_wilsons_interval():
    share = scores.mean(np.arange(10) < 8, np.arange(10))
    assert (share.value, share.low, share.high) == pytest.approx((0.8, 0.490, 0.943), abs=1e-3)


def test_many_games_of_few_players_count_as_few():
    right, players = np.repeat(np.arange(10) < 8, 50), np.repeat(np.arange(10), 50)
    assert scores.mean(right, players).low == pytest.approx(0.490, abs=1e-3)


def test_calibration_error_is_the_weighted_gap_of_the_bins():
    confidence, right = np.repeat([0.95, 0.55], [10, 30]), np.arange(40) % 10 < 7
    error = scores.calibration_error(confidence, right, np.arange(40))
    assert error.value == pytest.approx(0.25 * 0.25 + 0.75 * 0.15)


def test_no_base_rate_depends_on_the_answers_of_its_own_fold():
    rng = np.random.default_rng(0)
    answers, groups, folds = rng.random((200, 3)) < 0.3, rng.integers(40, size=200), np.arange(200) % 10
    changed = answers ^ (folds == 4)[:, None]
    before, after = (scores.base_rates(each, folds, groups) for each in (answers, changed))
    assert np.array_equal(before[folds == 4], after[folds == 4])
    assert not np.allclose(before[folds != 4], after[folds != 4])


def test_base_rates_learn_a_large_groups_share_and_know_nothing_of_a_lone_case():
    groups = np.arange(4000) // 2000
    answers = np.random.default_rng(0).random(4000) < np.where(groups, 0.8, 0.1)
    rates = scores.base_rates(answers[:, None], np.arange(4000) % 10, groups)
    assert rates[[0, -1], 0] == pytest.approx([0.1, 0.8], abs=0.03)
    assert scores.base_rates(np.array([[True]]), np.array([0]), np.array([0])).item() == 0.5
