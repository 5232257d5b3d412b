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
