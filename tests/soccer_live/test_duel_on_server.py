import json
import sys
from pathlib import Path

import numpy as np
import pytest
from soccer_live.duel_server import DuelServer
from soccer_live.real_server import run_isolated, what_is_missing

from counterplay.soccer import Mover, Player, PlayerType
from counterplay.soccer.duel import game, results, storage
from counterplay.soccer.duel.on_server import duel_on_server
from counterplay.soccer.physics.forward import Encounter


def test_every_model_but_the_oracle_duels_from_the_same_starts_and_tackles_count_as_they_fell():
    with DuelServer() as server:
        found = duel_on_server(storage.load_defenders(), 8, exact=True, port=server.port)
    assert [result.model for result in found] == ["none", "idle", "paper", "ours"]
    for result in found:
        firsts = [episode[0] for episode in result.episodes]
        assert np.allclose(firsts, results.scoring_starts(0, 8)[:, : game.SCENE_WIDTH], atol=0.06)
    assert sum(result.count(game.MISSED) for result in found) == server.tackles.count(False) > 0
    assert sum(result.won for result in found) >= server.tackles.count(True) > 5


def test_a_dribbler_who_was_substituted_before_we_joined_is_judged_by_his_own_reach(monkeypatch):
    def standing(scene, clock, dribbler_type):
        judged.append(dribbler_type)
        return judge(scene, clock, dribbler_type)

    judged, judge, long_legged = [], game.standing, PlayerType(kickable_margin=0.8, player_decay=0.45)
    with DuelServer(dribbler_type=long_legged) as server:
        monkeypatch.setattr(game, "standing", standing)
        duel_on_server({"none": [storage.INTERCEPTOR]}, 3, exact=True, port=server.port)
    assert set(judged[5:]) == {long_legged}
    between = Encounter(Mover(1.15, 0), Player(0, 0), Player(2, 0))
    assert (judge(between, 1, long_legged), judge(between, 1, PlayerType())) == (game.GOING, game.WON)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [({"side": "l"}, "must play on the left"), ({"dribbler_leaves": True}, "left the server")],
)
def test_a_missing_dribbler_is_named(command, settings, cause):
    with DuelServer(**settings) as server:
        outcome = command("soccer", "duel", "--server", "--exact", "--port", server.port)
    assert outcome.status == 1
    assert cause in outcome.err


def test_on_the_real_server_a_defender_wins_the_ball_by_his_own_vision(tmp_path):
    if missing := what_is_missing():
        pytest.skip(missing)
    script, options = Path(__file__).with_name("against_a_dribbler.py"), ["--server", "--duels", 5, "--json"]
    run = run_isolated(sys.executable, script, tmp_path, "duel", *options, capture_output=True, timeout=180)
    assert [json.loads(line)["won"] >= 3 for line in run.stdout.splitlines()] == [True] * 4
