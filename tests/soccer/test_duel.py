import shutil
import subprocess
import sys

import gymnasium
import numpy as np
import pytest
import safetensors.numpy
from gymnasium.utils.env_checker import check_env
from soccer.support import DATA, HELIOS, written

from counterplay.errors import InputError, UsageError
from counterplay.soccer import Mover, Player
from counterplay.soccer.duel import game, learning, results, storage
from counterplay.soccer.duel.defenders import MOVES, TACKLE_MOVE, decide, new_opponent
from counterplay.soccer.duel.dribblers import imitating, scripted
from counterplay.soccer.duel.environment import DuelEnv, DuelVectorEnv
from counterplay.soccer.duel.playing import play
from counterplay.soccer.physics.forward import IDLE, KICK, TACKLE, Command, Encounter, tackle_chance

STAND = next(number for number, move in enumerate(MOVES.tolist()) if move == [2, 0, 0])
TINY = learning.Budget(rounds=3, duels=20)


def face_to_face(gap):
    ball, dribbler = Mover(0.6, 0.0, 0.0, 0.0), Player(0.0, 0.0, 0.0, 0.0, 0.0, 0.0)
    return game.duel_from(
        Encounter(ball, dribbler, Player(0.6 + gap, 0.0, 0.0, 0.0, 180.0, 0.0)), 0, game.RULES.player_type
    )


def test_the_environment_passes_gymnasiums_checker():
    check_env(gymnasium.make("counterplay/Duel-v0").unwrapped)


def test_a_batch_of_one_is_the_single_environment():
    single, batch = DuelEnv(), gymnasium.make_vec("counterplay/Duel-v0", 1)
    assert (single.reset(seed=3)[0] == batch.reset(seed=3)[0][0]).all()
    for _ in range(5):
        assert (single.step(STAND)[0] == batch.step([STAND])[0][0]).all()


def test_a_batch_ends_its_duels_and_starts_them_anew():
    batch = DuelVectorEnv(64)
    batch.reset(seed=0)
    _, rewards, ended, _, info = batch.step(np.full(64, TACKLE_MOVE))
    assert ended.all()
    assert not rewards.any()
    assert (info["ending"] == game.MISSED).all()
    observations, _, ended, _, _ = batch.step(np.full(64, TACKLE_MOVE))
    assert not ended.any()
    assert observations in batch.observation_space
    for wrong in (np.full(64, len(MOVES)), np.zeros(63, int), np.full(64, 0.5)):
        with pytest.raises(UsageError):
            batch.step(wrong)


def test_a_tackle_wins_as_often_as_the_server_says():
    duel, rng = face_to_face(1.8), np.random.default_rng(0)
    endings = [game.advance(duel, IDLE, Command(TACKLE, 0.0, 0.0, 0.0), rng)[1] for _ in range(2000)]
    chance = tackle_chance(duel.scene.rival, duel.scene.ball, game.RULES.server)
    assert endings.count(game.WON) / 2000 == pytest.approx(chance, abs=0.04)


@pytest.mark.parametrize(
    "dribbler", [scripted, imitating, lambda: imitating(HELIOS)], ids=["script", "bundled", "log"]
)
def test_a_dribbler_gets_past_a_defender_who_stands_still(dribbler):
    batch, passed = DuelVectorEnv(100, dribbler()), np.zeros(100, int)
    batch.reset(seed=1)
    for _ in range(game.MOST_CYCLES):
        passed = np.where(passed == game.GOING, batch.step(np.full(100, STAND))[4]["ending"], passed)
    assert np.mean(passed == game.PASSED) > 0.6


def test_only_the_oracle_reads_the_true_action():
    trained, duel = storage.load_defenders(), face_to_face(2.6)
    kicks = [Command(KICK, 60.0, float(angle), 0.0) for angle in range(-135, 180, 45)]
    for model, (defender, *_) in trained.items():
        moves = {decide(duel, defender.value, new_opponent(model), kick) for kick in kicks}
        assert (len(moves) > 1) == (model == "oracle")


def test_a_defenders_case_base_holds_only_what_he_has_seen():
    opponent, starts = new_opponent("ours"), results.scoring_starts(0, 3)
    assert not opponent.keys.any()
    record = play(
        starts,
        imitating(),
        storage.load_defenders()["ours"][0].value,
        opponent,
        0.0,
        np.random.default_rng(0),
    )
    assert opponent.keys.any(axis=0).sum() == record.cycles.sum() - record.tackled.sum()


def test_our_predictor_beats_the_idle_model_beyond_the_intervals():
    trained = storage.load_defenders()
    idle, ours = results.score({model: trained[model] for model in ("idle", "ours")}, imitating(), 400)
    assert ours.duels == 2000
    assert ours.interval[0] > idle.interval[1]


def test_playing_the_duels_in_batches_changes_none(monkeypatch):
    trained = {"ours": storage.load_defenders(seeds=1)["ours"]}
    (whole,) = results.score(trained, scripted(), 50)
    monkeypatch.setattr(results, "_DUELS_AT_ONCE", 13)
    (batched,) = results.score(trained, scripted(), 50)
    assert batched.endings.tolist() == whole.endings.tolist()
    assert len(batched.episodes) == results.EPISODES_KEPT


def test_wilsons_interval():
    result = results.Result("ours", np.array([[game.WON] * 81 + [game.PASSED] * 182]), [])
    assert result.interval == pytest.approx((0.2553, 0.3662), abs=1e-4)


def test_training_improves_on_its_first_values(tmp_path):
    *_, defender = learning.train("oracle", 0, scripted(), learning.Budget(6, 200), tmp_path / "checkpoint")
    assert defender.curve[-1] > defender.curve[0] + 0.1


def test_an_interrupted_training_keeps_its_checkpoint_and_the_old_defenders(tmp_path):
    old = shutil.copy(storage.file_of(storage.BUNDLED, "idle", 0), tmp_path)

    def interrupt(done, total):
        raise InterruptedError

    with pytest.raises(InterruptedError):
        learning.train_all(tmp_path, scripted(), 1, TINY, interrupt)
    assert len(storage.Defender.load(old).curve) == learning.Budget().rounds
    kept = sum(len(storage.Defender.load(file).curve) for file in tmp_path.glob("*.checkpoint"))
    assert kept >= 1
    rounds = []
    learning.train_all(tmp_path, scripted(), 1, TINY, lambda done, total: rounds.append(done))
    assert len(rounds) <= 4 * TINY.rounds - kept
    assert [len(each[0].curve) for each in storage.load_defenders(tmp_path).values()] == [0, 3, 3, 3, 3]


def test_defender_files_the_stored_example_a_newer_one_and_a_foreign_one(tmp_path):
    assert len(storage.Defender.load(DATA / "format1.safetensors").curve) == 30
    tensors = safetensors.numpy.load_file(DATA / "format1.safetensors")
    for content, cause in [
        (safetensors.numpy.save(tensors | {"format_version": np.array(2)}), "format 2"),
        (safetensors.numpy.save(tensors | {"second": tensors["first"]}), "damaged"),
        (b"shopping list", "not a defender"),
    ]:
        with pytest.raises(InputError, match=cause):
            storage.Defender.load(written(tmp_path, content))


def test_a_writer_killed_midway_leaves_the_old_defender(tmp_path):
    path = shutil.copy(DATA / "format1.safetensors", tmp_path)
    script = (
        "import os, sys; from counterplay.soccer.duel.storage import INTERCEPTOR;"
        "os.fsync = lambda _: os._exit(9); INTERCEPTOR.save(sys.argv[1])"
    )
    assert subprocess.run([sys.executable, "-c", script, path], check=False).returncode == 9
    assert len(storage.Defender.load(path).curve) == 30


def test_the_command_scores_every_model_and_its_page_plays_a_duel(command, browse, tmp_path):
    records = command("soccer", "duel", "--duels", 50, "--json", "--html", tmp_path / "duel.html").records
    assert [(record["opponent_model"], record["duels"]) for record in records] == [
        (model, 50) for model in ("none", "idle", "paper", "ours", "oracle")
    ]
    assert all(record["won"] + sum(record["failures"].values()) == 50 for record in records)
    page = browse(tmp_path / "duel.html")
    page.click("#forward")
    assert page.inner_text("#time").startswith("1 of")


@pytest.mark.parametrize(
    ("dribbler", "cause"),
    [
        ("v6.rcg.gz", "imitating it takes 200"),
        ("format1.cases", "has 3 cases"),
        ("v6.rcl.gz", ".rcl"),
        ("none", "no such"),
    ],
)
def test_an_unusable_dribbler_is_named_before_training_starts(dribbler, cause, command, tmp_path):
    outcome = command(
        "soccer", "duel", "--train", "--dribbler", DATA / dribbler, "--defenders", tmp_path / "new"
    )
    assert outcome.status == 1
    assert cause in outcome.err
    assert not (tmp_path / "new").exists()
