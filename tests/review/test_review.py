"""`review`, on a made-up game: a Terran sees a Citadel, misses the Archives, and detects too late."""

import re
import shutil
import struct
import zipfile
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest

import counterplay as cp
from counterplay.broodwar import CLOCK
from counterplay.broodwar.game import interpret
from counterplay.broodwar.replay.script import seats
from counterplay.broodwar.replay.writer import Seat, build, replay_bytes
from counterplay.review.scouting import site

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples/zvt.rep"
TERRAN = """
    9 0:55 depot, 11 1:28 barracks, 12 1:40 refinery, 15 2:20 depot, 16 2:26 marine, 17 2:40 factory,
    2:55 scout, 20 3:32 machine_shop, 22 3:40 depot, 24 4:00 tank, 28 4:30 command_center natural,
    4:40 siege, 5:20 ebay, 6:10 turret, 6:50 marine
"""
PROTOSS = """
    8 0:48 pylon, 10 1:18 gateway, 1:25 scout, 12 1:38 assimilator, 13 2:00 cybernetics_core, 15 2:22 pylon,
    18 3:05 citadel, 20 3:30 pylon, 23 4:25 templar_archives, 5:10 dark_templar, 5:50 attack, 6:50 probe
"""
HOSTILE = '"><img src=x onerror=a>'


@pytest.fixture(autouse=True)
def no_library(tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_data_path", lambda *_, **__: tmp_path / "data")


@pytest.fixture(scope="module")
def replay(tmp_path_factory):
    terran, protoss = seats(("Example Terran", "Terran", TERRAN), ("Example Protoss", "Protoss", PROTOSS))
    scout = next(command for frame, command in terran.commands if frame == CLOCK.frames("2:55"))
    among_the_buildings = struct.pack("<B4Hx", 0x14, 102 * 32, 113 * 32, 0, 0)
    detour = [(CLOCK.frames("3:42"), command) for command in (scout, among_the_buildings)]
    beaten = replace(terran, commands=[*terran.commands, *detour, (10_300, b"\x57\x01")])
    path = tmp_path_factory.mktemp("review") / "dark.rep"
    path.write_bytes(replay_bytes([beaten, protoss], 10_350))
    return path


@pytest.fixture(scope="module")
def terran(replay):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("platformdirs.user_data_path", lambda *_, **__: replay.parent / "data")
        return cp.review_game(replay, "example terran")[0]


def written(path, races=("Terran", "Terran"), name="a", **options):
    text = {"Terran": "0:01 scv, 0:53 depot, 1:24 barracks, 2:20 marine, 2:30 refinery, 3:10 factory"}
    seats = [Seat(f"{name}{seat}", race, build(seat, race, text[race])) for seat, race in enumerate(races)]
    path.write_bytes(replay_bytes(seats, 7000, **options))
    return path


def test_a_danger_is_told_from_its_sign_to_its_answer(terran):
    scout, danger = terran.moments
    assert scout.text.startswith("Your SCV reached his natural at 3:")
    assert re.fullmatch(
        r".* a Citadel of Adun.* Dark Templar .*\d\d%\..* reached your natural at 6:\d\d; "
        r"your first detection was ready at [67]:\d\d \(Missile Turret\)\.",
        danger.text,
    )


def test_what_stood_unseen_is_listed_and_is_not_in_the_forecast(terran):
    first = terran.missed[0]
    assert (first.item, first.place, first.seen) == ("templar_archives", "main", None)
    assert "templar_archives" not in {each.item for each in terran.saw}
    before, after = (
        [each for each in terran.reads if each.frame <= CLOCK.frames(time)][-1].dangers["dark_templar"]
        for time in ("3:00", "5:30")
    )
    assert before + 0.2 < after < 1


def test_never_is_said_only_of_a_game_that_was_reviewed_to_its_end(command, replay, tmp_path):
    terran, protoss = seats(("Example Terran", "Terran", TERRAN), ("Example Protoss", "Protoss", PROTOSS))
    (tmp_path / "long.rep").write_bytes(replay_bytes([terran, protoss], CLOCK.frames("20:00")))
    short, long = (command("review", file).out for file in (replay, tmp_path / "long.rep"))
    assert "never seen" in short and "15:00" not in short
    assert "never seen" not in long and "not seen by 15:00" in long and "none by 15:00" in long


def test_a_rush_that_was_cancelled_is_still_a_moment(shared):
    reviews = cp.review_game(shared / "broodwar/replays/fbe1bbe31a82.rep")
    [zerg] = [each for each in reviews if each.opponent.build == "bunker rush"]
    assert "Forward Bunker" in [each.title for each in zerg.moments]


def test_a_building_is_at_an_expansion_only_if_it_stands_near_one(terran):
    owner = SimpleNamespace(bases=((500, 500), (1500, 500), (3500, 500)), natural=(1500, 500))
    spots = (500, 1500), (1500, 1100), (3400, 600), (2500, 2500)
    steps = (terran.opponent.steps[0]._replace(at=at, place="natural") for at in spots)
    assert [site(step, owner) for step in steps] == ["main", "natural", "expansion", "proxy"]


def test_a_forecast_is_the_same_without_the_orders_after_it(terran):
    replay, cut, at = terran.game.replay, CLOCK.frames("4:30"), 0
    while struct.unpack_from("<I", replay.stream, at)[0] <= cut:
        at += 5 + replay.stream[at + 4]
    [early] = cp.review_game(interpret(replace(replay, stream=replay.stream[:at])), "Example Terran")
    reads = [[read for read in each.reads if read.frame <= cut] for each in (early, terran)]
    assert reads[0] == reads[1]
    assert any(read.news for read in reads[0])
    assert (early.attacked, len(terran.attacked)) == ((), 1)


def test_the_attack_is_forecast_until_it_comes(terran):
    came = terran.attacked[0].frame
    assert [read.attack is not None for read in terran.reads] == [read.frame < came for read in terran.reads]
    assert all(read.frame <= read.attack.median for read in terran.reads[:6])


def test_the_forecasts_start_from_the_librarys_earlier_games(replay, terran, tmp_path):
    for day in range(1, 7):
        players = seats((f"t{day}", "Terran", TERRAN), (f"p{day}", "Protoss", PROTOSS))
        start = 1_750_000_000 + (day if day > 3 else -day) * 86_400
        folder = tmp_path / ("later" if day > 3 else "earlier")
        folder.mkdir(exist_ok=True)
        (folder / f"{day}.rep").write_bytes(replay_bytes(players, 10_350, start_time=start))

    def chance(name):
        library = cp.Library(tmp_path / f"{name} library")
        library.ingest(tmp_path / name, jobs=1)
        [review] = cp.review_game(replay, "Example Terran", library=library)
        return review.reads[0].labels["plan"][review.truth["plan"]]

    alone = terran.reads[0].labels["plan"][terran.truth["plan"]]
    assert chance("earlier") > 1.1 * alone
    assert chance("later") == pytest.approx(alone)


def test_json_has_a_line_for_each_duellist(command, replay):
    terran, protoss = command("review", replay, "--json").records
    assert (terran["player"], terran["opponent"]) == (protoss["opponent"], protoss["player"])
    assert terran["winner"] == "Example Protoss"
    citadel = next(each for each in terran["saw"] if each["item"] == "citadel_of_adun")
    assert CLOCK.frames("3:25") < citadel["frame"] < CLOCK.frames("4:05")
    assert (terran["attacks"], terran["attacked"]) == ([], protoss["attacks"])
    assert protoss["attacks"][0]["units"] == {"dark_templar": 1}


def test_of_several_games_those_without_the_player_are_passed_over(command, replay, tmp_path):
    written(tmp_path / "other.rep")
    (tmp_path / "bad.rep").write_bytes(b"junk")
    with zipfile.ZipFile(tmp_path / "pack.zip", "w") as archive:
        archive.write(replay, "in/game.rep")
    done = command("review", tmp_path, "--player", "Example Protoss", "--json")
    assert (done.status, [each["player"] for each in done.records]) == (1, ["Example Protoss"])
    assert "bad.rep" in done.err


def test_a_game_whose_file_is_gone_comes_from_the_library(command, replay, tmp_path):
    file = Path(shutil.copy(replay, tmp_path / "gone.rep"))
    cp.Library().ingest(file)
    expected = command("review", file, "--json").records
    file.unlink()
    for name in file, "gone.rep", cp.Library().path:
        assert command("review", name, "--json").records == expected
    done = command("review", "gon.rep")
    assert (done.status, "gone.rep" in done.err) == (1, True)


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        ([], 2, "give at least one replay"),
        (["nowhere.rep"], 1, "no such file"),
        ([EXAMPLE, "--player", "Exmple Terran"], 2, "Did you mean 'Example Terran'"),
        ([EXAMPLE, "--html", EXAMPLE], 2, "one of the inputs"),
        ([EXAMPLE, "--model", ROOT / "tests/stored/model-1.safetensors", "--json"], 2, "not a matchup of"),
        ([EXAMPLE, EXAMPLE, "--html", "page.html"], 2, "one game"),
    ],
)
def test_what_is_refused(command, arguments, status, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    done = command("review", *arguments)
    assert (done.status, done.out, cause in done.err) == (status, "", True)
    assert not Path("page.html").exists()


@pytest.mark.parametrize(
    ("options", "missing"),
    [
        ({"races": ["Terran"] * 4}, "team game"),
        ({"minerals": 50_000}, "money map"),
        ({"scenario": b"damaged"}, "map is damaged"),
        ({}, "scouting is unknown"),
    ],
)
def test_an_odd_game_gives_its_builds_and_says_what_is_missing(command, tmp_path, options, missing):
    file = written(tmp_path / "odd.rep", **options)
    done = command("review", file)
    assert (done.status, missing in done.out, "Factory" in done.out) == (0, True, True)
    assert "you had not seen" not in done.out
    assert command("review", file, "--html", tmp_path / "page.html").status == 0
    assert missing in (tmp_path / "page.html").read_text("utf-8")


def test_a_game_kept_without_its_commands_says_so(terran):
    review, _ = cp.review_game(interpret(replace(terran.game.replay, stream=None)))
    assert ("Ingest its file again" in review.missing[0], review.moments) == (True, ())


def test_the_page_shows_either_side_at_any_time(command, replay, browse, tmp_path):
    assert (
        command("review", replay, "--player", "Example Protoss", "--html", tmp_path / "page.html").status == 0
    )
    page = browse(tmp_path / "page.html", width=360)
    assert "PvT, won" in page.inner_text(".story:visible")
    assert "Nothing yet" not in page.inner_text(".now:visible")
    page.click("label:has-text('Example Terran')")
    citadel = page.locator("#map [data-tip^=Citadel]")
    page.fill("[name=at]", "30")
    assert (page.inner_text("#time"), citadel.is_visible()) == ("2:30", False)
    page.fill("[name=at]", "40")
    assert (citadel.is_visible(), citadel.get_attribute("class")) == (True, "unseen")
    assert page.locator(".scouts").first.get_attribute("d").startswith("M")
    page.locator(".moments:visible a").last.click()
    page.wait_for_selector(".chips:not(.unseen) span:visible:has-text('Citadel')")
    page.reload()
    assert "unseen" not in (citadel.get_attribute("class") or "")
    assert "Dark Templar" in page.inner_text(".now:visible")
    assert "are estimates" in page.inner_text("main")
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_names_stay_text_on_the_page(command, browse, tmp_path):
    command(
        "review",
        written(tmp_path / "a.rep", name=HOSTILE, map_name=HOSTILE),
        "--html",
        tmp_path / "page.html",
    )
    page = browse(tmp_path / "page.html")
    assert (page.inner_text("h1").startswith(HOSTILE), page.locator("img").count()) == (True, 0)
