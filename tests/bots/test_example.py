"""The BWAPI example, played against a stand-in."""

import subprocess
from pathlib import Path

import pytest
from bots.support_header import build

from counterplay import bots

EXAMPLE = Path(__file__).parents[2] / "examples" / "bwapi" / "ForecastingBot.cpp"
STAND_IN = Path(__file__).with_name("stand_in")
FLAGS = ["-std=c++17", "-I", STAND_IN]

HATCHERY, LAIR, SPIRE, POOL, NEXUS, ARCHIVES, PROBE = 131, 132, 141, 142, 154, 165, 64


@pytest.fixture(scope="module")
def play(header):
    build("g++", *FLAGS, EXAMPLE, STAND_IN / "game.cpp", "-o", "bot", folder=header.folder)

    def game(folder, *sightings):
        (folder / "bwapi-data" / "write").mkdir(parents=True, exist_ok=True)
        script = "\n".join(" ".join(map(str, each)) for each in sightings)
        said = subprocess.check_output(header.folder / "bot", input=script, text=True, cwd=folder)
        return {what: int(frame) for frame, what in (line.split(" ", 1) for line in said.splitlines())}

    return game


def test_it_sees_mutalisks_coming_and_remembers_the_game(play, tmp_path):
    said = play(
        tmp_path,
        (3000, 1, HATCHERY, 1250, 1, 10, 10),
        (3000, 2, HATCHERY, 400, 0, 10, 32),
        (6200, 1, LAIR, 1800, 1, 10, 10),
        (6200, 3, SPIRE, 200, 0, 16, 12),
    )
    assert 6200 <= said["now: prepare for mutalisks"] < 6250
    assert "now: defend a rush" not in said
    [game] = bots.Memory("../Some Bot", write=tmp_path / "bwapi-data" / "write").games()
    latest = {item: frames[1] for item, frames in game.bounds}
    assert (game.faction, game.against) == ("Zerg", "Terran")
    assert latest["expansion#1"] == latest["hatchery#2"] == 3000 - 438
    assert latest.get("hatchery#3") is None


def test_it_starts_detection_against_an_archives(play, tmp_path):
    said = play(tmp_path, (6000, 1, NEXUS, 750, 1, 10, 10), (6000, 2, ARCHIVES, 400, 0, 16, 12))
    assert 6000 <= said["now: start detection"] < 6050
    assert "now: prepare for mutalisks" not in said


def test_it_sees_a_rush_in_an_early_pool(play, tmp_path):
    said = play(tmp_path, (1900, 1, HATCHERY, 1250, 1, 10, 10), (1900, 2, POOL, 750, 1, 16, 12))
    assert 1900 <= said["now: defend a rush"] < 1950


def test_it_tells_of_units_at_its_base(play, tmp_path):
    said = play(tmp_path, *((1500, unit, PROBE, 20, 1, 108, 108) for unit in range(3)))
    assert 1500 <= said["now: fight with the workers"] < 1550
    assert 1500 <= said["now: brace for his attack"] < 1550


def test_it_tells_of_a_building_that_was_cancelled(play, tmp_path):
    play(tmp_path, (7000, 3, SPIRE, 200, 0, 16, 12), (7100, 3, SPIRE, 0, 0, 16, 12))
    [game] = bots.Memory("../Some Bot", write=tmp_path / "bwapi-data" / "write").games()
    assert dict(game.bounds)["spire"][1:3] == (None, 7100)


def test_it_compiles_for_32_bit_windows_with_the_weights_elsewhere(header):
    build("i686-w64-mingw32-g++", *FLAGS, "-DCP_SHARED", "-c", EXAMPLE, folder=header.folder)
