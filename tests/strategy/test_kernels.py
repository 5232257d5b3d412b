"""The engine as plain Python and compiled, and the network beside its twin for training."""

import subprocess
import sys

import numpy as np
import pytest
from broodwar.support_replays import EXAMPLE

import counterplay as cp
from counterplay.broodwar.forecasting import BUNDLED_MODEL
from counterplay.strategy.inference.entries import belief_in
from counterplay.strategy.inference.inputs import first_of_doubts
from counterplay.strategy.training import network

TYPED = "12 hatch@1:50", "no gas main@2:20", "6 lings here@3:10", "lair 40%@3:50", "my 2 rax@2:00"


def answers(compiled):
    model = cp.load_model(BUNDLED_MODEL)
    zerg = cp.Opponent(
        "ZvT", model=model, compiled=compiled, history=cp.History({"ZvT": {"plan": {"lurker": 3}}})
    )
    zerg.observe(*TYPED)
    replayed = cp.forecast(cp.read_game(EXAMPLE).players[0], "4:00", model=model)
    return zerg.forecast("4:00").to_dict(), replayed.to_dict()


def test_compiling_changes_no_bit_of_a_forecast():
    assert answers(compiled=False) == answers(compiled=True)


def test_the_kernels_run_the_network_that_training_fits():
    zerg = cp.Opponent("ZvT")
    zerg.observe(*TYPED)
    forecaster = zerg.log.forecaster
    belief = belief_in(forecaster.tables, zerg.log.infer(6000).belief)
    weights = {name: array.astype(np.float32) for name, array in zerg.model.weights["Zerg"].items()}
    inputs = belief.inputs[:, None]
    doubts = inputs[-len(weights["labels"]) :]
    logits = network.label_logits(weights, network.hidden(weights, inputs, 1), doubts)[:, 0]
    assert np.allclose(belief.logits[: len(logits)], logits, atol=1e-4)


@pytest.mark.parametrize(
    ("typed", "low", "high"),
    [
        (["no nexus natural@1:00"], 0, 0.01),
        (["no nexus natural@2:30"], 0.4, 1),
        (["no nexus natural?@2:30"], 0, 0),
        (["nexus natural@2:00", "no nexus natural@2:30"], 0, 0),
    ],
)
def test_a_label_is_doubted_as_far_as_its_games_have_what_a_look_missed(typed, low, high):
    protoss = cp.Opponent("PvT")
    protoss.observe(*typed)
    forecaster = protoss.log.forecaster
    inputs = belief_in(forecaster.tables, protoss.log.infer(4000).belief).inputs
    doubts = inputs[first_of_doubts(forecaster.tables) :]
    assert low <= doubts[forecaster.rules.labels.index("nexus first")] <= high


def test_an_opponent_loads_nothing_after_it_has_started():
    code = f"""
import counterplay as cp
from counterplay import bots, compiled
zerg = cp.Opponent("RvT", strict=False)
compiled.compiled_for = None
zerg.observe(*{TYPED!r}, "killed lair@4:00", "ordered:den@4:00")
zerg.looked("main", "4:10")
forecast = zerg.forecast("4:30")
forecast.to_dict(), forecast.army(), bots.needs_detection()(forecast), zerg.forecast("1:00").timings
"""
    subprocess.run([sys.executable, "-c", code], check=True)
