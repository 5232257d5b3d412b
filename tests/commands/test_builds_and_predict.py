import csv
import zipfile

import pytest
from broodwar.support_replays import EXAMPLE, TERRAN, ZERG, duel, seat

import counterplay as cp
from counterplay.broodwar.replay.writer import replay_bytes

HOSTILE = "=1+1\x9b[red]<img src=x onerror=alert(1)>"


@pytest.fixture
def hostile(tmp_path):
    seats = [seat(0, "Zerg", ZERG, f"{HOSTILE}\x1b"), seat(1, "Terran", TERRAN)]
    (tmp_path / "game.rep").write_bytes(replay_bytes(seats, 9000, map_name="</script><b>map"))
    return tmp_path / "game.rep"


def test_builds_as_json(command):
    (game,) = command("builds", EXAMPLE, "--json").records
    zerg = game["players"][0]
    assert (game["file"], game["frames"], game["map"]) == (str(EXAMPLE), 15_715, "Made-up Valley")
    assert (zerg["race"], zerg["opening"], zerg["strategy"]) == ("Zerg", "hatch first", "3 hatch spire")
    assert zerg["first"]["hatchery#3"] == 3667


def test_bad_files_get_a_line_each_and_the_others_go_through(command, tmp_path):
    (tmp_path / "a.rep").write_bytes(b"<html>")
    (tmp_path / "B.REP").write_bytes(duel())
    (tmp_path / "broken.zip").write_bytes(b"PK")
    with zipfile.ZipFile(tmp_path / "pack.zip", "w") as archive:
        archive.writestr("in/c.rep", duel())
        archive.writestr("__MACOSX/in/._c.rep", b"attributes")
    for arguments, lines in (["builds"], 2), (["predict", "--at", "3:00"], 4):
        done = command(*arguments, tmp_path, tmp_path / "missing.rep", "--json")
        assert (done.status, len(done.records)) == (1, lines)
        assert sorted(
            line.split(": ")[1].removeprefix(str(tmp_path))[1:] for line in done.err.splitlines()
        ) == [
            "a.rep",
            "broken.zip",
            "missing.rep",
        ]


def test_names_stay_text_in_the_terminal_and_in_csv(command, hostile, tmp_path):
    for arguments in ["builds"], ["predict"], ["predict", "--at", "3:00"]:
        out = command(*arguments, hostile).out
        assert HOSTILE.replace("\x9b", "") in out
        assert not {"\x1b", "\x9b"} & set(out)
    command("builds", hostile, "--features", tmp_path / "out.csv")
    assert next(csv.DictReader((tmp_path / "out.csv").read_text("utf-8").splitlines()))[
        "player"
    ] == "'" + HOSTILE.replace("\x9b", "")


def test_feature_vectors(command, tmp_path):
    assert command("builds", EXAMPLE, "--features", tmp_path / "out.csv").status == 0
    zerg, terran = csv.DictReader((tmp_path / "out.csv").read_text().splitlines())
    assert (zerg["ZergLair"], zerg["ZergQueen"], zerg["TerranDepot"]) == ("5095", "0", "")
    assert (zerg["midBuild"], terran["midBuild"], terran["matchup"]) == ("ThreeHatchMuta", "Bio", "TvZ")
    command("builds", EXAMPLE, "--features", tmp_path / "out.arff")
    zerg, terran = cp.read_games(tmp_path / "out.arff").timelines
    assert (zerg.faction, zerg.opponent, zerg.first["lair"], terran.first["academy"]) == (
        "Zerg",
        "Terran",
        5095,
        4857,
    )


def test_predict_gives_what_the_library_gives(command):
    (line,) = command("predict", EXAMPLE, "--at", "4:00", "--player", "example zerg", "--json").records
    forecast = cp.forecast(cp.read_game(EXAMPLE).players[0], at="4:00")
    assert (line["player"], line["matchup"], line["frame"], line["settled"]) == (
        "Example Zerg",
        "ZvT",
        5714,
        ["opening", "build"],
    )
    assert line["strategy"] == forecast.strategy
    spire = forecast.timing("spire")
    assert [line["timing"]["spire"][key] for key in ("probability", "low", "median", "high")] == [
        spire.probability,
        spire.quantile(0.1),
        spire.median,
        spire.quantile(0.9),
    ]


def test_predict_follows_a_game_while_it_runs(command):
    lines = command("predict", EXAMPLE, "--player", "Example Terran", "--json").records
    assert [line["frame"] for line in lines][::5] == [0, 7143, 14_286]
    late = command("predict", EXAMPLE, "--at", "20:00")
    assert (late.status, late.out, "the game had ended, at 11:00" in late.err) == (1, "", True)


def test_predict_says_why_it_skips_a_game(command, tmp_path):
    (tmp_path / "rich.rep").write_bytes(duel(minerals=20_000))
    done = command("predict", tmp_path, EXAMPLE, "--at", "2:00", "--json")
    assert (done.status, len(done.records)) == (1, 2)
    assert "rich.rep: is not forecast, as it is on a money map" in done.err


def test_scouting_says_what_mattered_and_where_to_look(command):
    typed = "hatch natural@2:30", "lair 40%@3:30", "overlord@1:00"
    (line,) = command("predict", "--matchup", "ZvT", *typed, "--json").records
    assert (line["frame"], line["influences"][0]["observation"]) == (5000, "lair 40%@3:30")
    assert line["influences"][-1]["with"] == pytest.approx(line["influences"][-1]["without"], abs=1e-5)
    assert line["scout_next"]
    assert all(each["shift"] or each["if_present"][0] != each["if_absent"][0] for each in line["scout_next"])
    assert "zergling" in line["unseen"]


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["predict", EXAMPLE, "--at", "300"], "'300' has no unit"),
        (["predict", EXAMPLE, "--player", "Exampel Zerg"], "Did you mean 'Example Zerg'"),
        (["predict", "lair@3:40"], "--matchup"),
        (["predict", "--matchup", "ZvQ"], "'ZvQ' is not a matchup"),
        (["predict", "--matchup", "ZvT", "--era", "new"], "it has early, classic, remastered"),
        (["builds", EXAMPLE, "--features", "out.xlsx"], ".csv or an .arff"),
        (["builds"], "at least one replay"),
        (["builds", "--fast"], "--fast"),
    ],
)
def test_a_wrong_call_has_status_2(command, arguments, advice):
    done = command(*arguments)
    assert (done.status, done.out) == (2, "")
    assert advice in done.err


def test_the_page_shows_forecasts_against_what_happened(command, browse, hostile, tmp_path):
    assert command("predict", hostile, "--html", tmp_path / "game.html").status == 0
    page = browse(tmp_path / "game.html", width=390)
    assert page.inner_text("h1").startswith(HOSTILE)
    assert page.locator(".plot").count() >= 6
    page.fill("[name=at]", "24")
    assert page.inner_text("#time") == "4:00"
    assert page.locator(".expected tr:visible", has_text="Spire").first.inner_text().split()[-1] == "4:41"
    assert "His plan is likeliest to be" in page.inner_text(".expected")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert page.locator(".expected").first.evaluate("box => box.scrollWidth <= box.clientWidth")


@pytest.mark.parametrize("typed", ["lair@3:00", "lair by 5:00"])
def test_a_forgotten_matchup_option_is_pointed_out(command, typed):
    done = command("predict", "ZvT", typed)
    assert (done.status, "--matchup ZvT" in done.err) == (2, True)


def test_a_wrong_option_gets_one_line(command):
    done = command("predict", "--matchpu", "ZvT")
    assert (done.status, len(done.err.splitlines()), "--matchup" in done.err) == (2, 1, True)
