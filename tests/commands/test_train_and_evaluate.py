import random
import re
import subprocess
import sys
from pathlib import Path

import pytest
from broodwar.support_replays import TERRAN, seat
from sources.support_skirmish import log

import counterplay as cp
from counterplay import cli
from counterplay.broodwar.forecasting import BUNDLED_MODEL
from counterplay.broodwar.replay.writer import Seat, build, replay_bytes
from counterplay.sources.game_files import read_catalog
from counterplay.strategy.rulebook import Rulebook


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("skirmish")
    (folder / "old.csv").write_text(log(100, 1))
    (folder / "new.csv").write_text(log(60, 2))
    assert cli.run(["train", str(folder / "old.csv"), "--out", str(folder / "model")]) == 0
    return folder


def test_a_model_learns_another_game(command, folder):
    counts, *rows = command("evaluate", folder, "--model", folder / "model", "--at", "3:20", "--json").records
    assert (counts["scored"], counts["trained_on"]) == (120, 200)
    labels, timing = rows[0], rows[-1]
    assert labels["accuracy"]["low"] > 0.9 > 0.7 > labels["majority"]["high"]
    assert timing["brier"]["high"] < timing["base_rate_brier"]["low"] / 2
    assert 0.7 < timing["coverage"]["value"] < 0.98


@pytest.mark.parametrize("faction", ["Settlers", "Nomads"])
def test_no_evidence_gives_how_often_each_strategy_was_played(folder, faction):
    model = cp.load_model(folder / "model")
    timelines = cp.read_games(folder / "old.csv").timelines
    played = [
        each.labels["strategy"] for each in timelines if (each.faction, each.opponent) == (faction, "Nomads")
    ]
    prior = cp.Opponent(f"{faction} v Nomads", model=model).forecast("3:00").strategy
    assert prior == pytest.approx({label: played.count(label) / len(played) for label in prior}, abs=0.08)


def test_a_players_habits_reach_his_timings(folder):
    def early_spearman(**games):
        history = cp.History({"Settlers v Nomads": {"strategy": games}})
        settlers = cp.Opponent("Settlers v Nomads", model=cp.load_model(folder / "model"), history=history)
        return settlers.forecast("0:30").within("spearman", "2:30")

    assert early_spearman(boom=20) + 0.05 < early_spearman() < early_spearman(rush=20) - 0.15


def test_a_model_of_format_1_can_be_adapted(folder):
    old = cp.load_model(Path(__file__).parents[1] / "stored" / "model-1.safetensors")
    games = cp.read_games(folder / "new.csv", model=old)
    herders = [each for each in games.timelines if each.labels["strategy"] == "herd"]
    new = cp.train(cp.Games(games.rulebook, herders), start=old)
    before, after = (cp.Opponent("Nomads", model=each).forecast(0).strategy["herd"] for each in (old, new))
    assert after > before + 0.2


def test_a_player_is_forecast_from_what_he_reacts_to(tmp_path):
    """Green builds a wall in the games in which Red raids, and nothing of his own gives that away."""
    (tmp_path / "game.toml").write_text(
        'horizon = 40\nwatched = ["raid"]\n[factions.red.units]\nraid = {}\nmine = {}\n'
        "[factions.green.buildings]\nfarm = {}\nwall = {}"
    )
    rows = ["game,player,faction,item,turn"]
    for game in range(80):
        rows += [f"{game},g,green,farm,3", f"{game},r,red,{'raid' if game % 2 else 'mine'},5"]
        rows += [f"{game},g,green,wall,20"] * (game % 2)
    (tmp_path / "log.csv").write_text("\n".join(rows))
    games = cp.read_games(tmp_path / "log.csv", catalog=tmp_path / "game.toml")
    greens = [each for each in games.timelines if each.faction == "green"]
    model = cp.train(cp.Games(games.rulebook, greens), effort=2)

    def wall(rival, at=10):
        green = cp.Timeline("green", {"farm": 3}, "red", rival=rival)
        return cp.forecast(green, at, model=model).timing("wall").probability

    assert wall({"mine": 5}) < 0.2 < wall(None) < 0.8 < wall({"raid": 5})
    assert wall({"raid": 5}, at=4) == wall({}, at=4)


def test_what_the_data_never_showed_is_unlikely_but_not_impossible(folder):
    nomads = cp.Opponent("nomads", model=cp.load_model(folder / "model"))
    nomads.ordered("shrine", at="0:10")
    assert min(nomads.forecast("0:20").strategy.values()) > 0
    assert (
        0
        < cp.Opponent("nomads", model=cp.load_model(folder / "model")).forecast(0).within("rider", "0:30")
        < 0.05
    )


def test_a_spreadsheets_copy_in_another_order_gives_the_same_model(command, folder, tmp_path):
    header, *rows = log(100, 1).replace(",", ";").replace(".", ",").splitlines()
    (tmp_path / "old.csv").write_text("\r\n".join(["Season 1;;", header.upper(), *rows[::-1]]), "utf-8-sig")
    command("train", tmp_path / "old.csv", "--out", tmp_path / "model")
    assert (tmp_path / "model").read_bytes() == (folder / "model").read_bytes()
    command("train", tmp_path / "old.csv", "--out", tmp_path / "model", "--seed", 1)
    assert (tmp_path / "model").read_bytes() != (folder / "model").read_bytes()


def test_without_labels_it_forecasts_timings_only(command, tmp_path):
    rows = [
        f"{game},a,f,{item},{turn + game % 2}"
        for game in range(60)
        for item, turn in (("mine", 2), ("fort", 9))
    ]
    (tmp_path / "turns.csv").write_text("\n".join(["game,player,faction,item,turn", *rows]))
    assert command("train", tmp_path / "turns.csv", "--out", tmp_path / "model", "--effort", 3).status == 0
    arguments = "--model", tmp_path / "model", "--matchup", "f", "ordered:mine@3f"
    (line,) = command("predict", *arguments, "--json").records
    assert (line["strategy"], line["timing"]["fort"]["median"]) == ({}, 10)
    assert "10f" in command("predict", *arguments).out


def test_the_bundled_model_adapts_to_new_habits(command, tmp_path):
    rng = random.Random(0)
    for game in range(25):
        text = "0:01 drone, 1:05 pool, 1:15 gas, 1:25 overlord, 2:10 lair, 2:40 den, 3:20 aspect, 4:40 lurker"
        commands = [(frame + rng.randrange(50), order) for frame, order in build(0, "Zerg", text)]
        (tmp_path / f"{game}.rep").write_bytes(
            replay_bytes([Seat("z", "Zerg", commands), seat(1, "Terran", TERRAN)], 9000)
        )
    done = command("train", tmp_path, "--from", "bundled", "--out", tmp_path / "mine.model")
    assert "Terran has 1 of the 10 distinct games" in done.err
    mine = cp.load_model(tmp_path / "mine.model")
    before, after = (cp.Opponent("ZvT", model=each).forecast(0).strategy["lurker"] for each in (None, mine))
    assert after > before + 0.2
    assert cp.Opponent("PvT", model=mine).forecast(0).labels == cp.Opponent("PvT").forecast(0).labels


def test_too_little_data_is_said_plainly_and_the_old_model_stays(command, tmp_path):
    (tmp_path / "few.csv").write_text(log(5, 1))
    (tmp_path / "model").write_bytes(old := BUNDLED_MODEL.read_bytes())
    done = command("train", tmp_path / "few.csv", "--out", tmp_path / "model")
    assert (done.status, (tmp_path / "model").read_bytes() == old) == (1, True)
    assert "too little data to train on: Nomads has" in done.err


def test_a_model_is_not_scored_on_its_own_games(command, folder):
    done = command("evaluate", folder / "old.csv", "--model", folder / "model")
    assert (done.status, "the model was trained on all 200" in done.err) == (1, True)


def test_the_page_states_its_result_over_curves_and_tables(command, browse, folder):
    done = command(
        "evaluate",
        folder / "new.csv",
        "--model",
        folder / "model",
        "--fog",
        "scouted",
        "--html",
        folder / "page.html",
    )
    assert "strategy, unsettled games" in done.out
    page = browse(folder / "page.html")
    assert page.locator(".chart").count() == page.locator(".chart:has([data-tip])").count() == 4
    time, accuracy = re.search(
        r"At (\S+) the model names the strategy of (\d+%)", page.inner_text(".lead")
    ).groups()
    assert page.locator("details[open] tr", has_text=time).inner_text().split()[2] == accuracy


def test_the_page_is_written_even_if_nobody_reads_the_tables(folder, tmp_path):
    arguments = (
        "evaluate",
        folder / "new.csv",
        "--model",
        folder / "model",
        "--json",
        "--html",
        tmp_path / "page",
    )
    with subprocess.Popen([sys.executable, "-m", "counterplay", *arguments], stdout=subprocess.PIPE) as run:
        run.stdout.close()
    assert (run.returncode, (tmp_path / "page").exists()) == (141, True)


def test_typed_remarks_give_the_share_of_the_games_of_which_they_are_true(tmp_path):
    """A forge is rare, and so is no farm. Either means a fort in half of the games, and both in all."""
    catalog = tmp_path / "game.toml"
    catalog.write_text("horizon = 100\n[factions.red.buildings]\nfarm = {}\nforge = {}\nfort = {}")
    kinds = 150 * ["farm"] + 10 * ["farm forge", "", "forge fort"]
    turns = {"farm": 8, "forge": 12, "fort": 60}
    timelines = [
        cp.Timeline("red", {item: turns[item] + game % 5 for item in kind.split()}, end=200, game=str(game))
        for game, kind in enumerate(kinds)
    ]
    model = cp.train(cp.Games(Rulebook(read_catalog(catalog), {}), timelines), effort=2)

    def fort(*typed):
        red = cp.Opponent("red", model=model, compiled=False)
        red.observe(*typed)
        return red.forecast(30).timing("fort").probability

    assert fort("farm@30f") < 0.1
    assert fort("forge@30f") == pytest.approx(0.5, abs=0.2)
    assert fort("forge@30f", "no farm@30f") > 0.8
