"""The StarCraft II example, on made-up tracker events."""

import csv
import json
import random
import shutil
import subprocess
import sys
from itertools import count
from pathlib import Path
from types import SimpleNamespace

import pytest
from sc2reader.events import tracker

import counterplay as cp
from counterplay import cli
from examples.starcraft2 import event_log

FOLDER = Path(event_log.__file__).parent
GAME = {"catalog": FOLDER / "catalog.toml", "rules": [FOLDER / "opening.toml", FOLDER / "plan.toml"]}
BUILD = 76052
HOME, NATURAL, FAR, THEIRS = (30, 30), (30, 57), (120, 110), (150, 150)
TAGS = count(1)


def born(frame, name, at=HOME, player=1, kind=tracker.UnitBornEvent):
    return kind(frame, [next(TAGS), 1, name.encode(), player, player, *at], BUILD)


def begun(frame, name, at=HOME, player=1):
    return born(frame, name, at, player, tracker.UnitInitEvent)


def became(frame, unit, name):
    return tracker.UnitTypeChangeEvent(frame, [unit.unit_id_index, 1, name.encode()], BUILD)


def died(frame, unit):
    return tracker.UnitDiedEvent(frame, [unit.unit_id_index, 1, None, *HOME, None, None], BUILD)


def researched(frame, name):
    return tracker.UpgradeCompleteEvent(frame, [1, name.encode(), 1], BUILD)


def duel(hall, *events, names=("Fox", "Badger")):
    players = [SimpleNamespace(pid=pid, name=name, is_human=True) for pid, name in enumerate(names, 1)]
    events = [hall, born(0, "Hatchery", THEIRS, 2), begun(1500, "SpawningPool", THEIRS, 2), *events]
    return SimpleNamespace(
        players=players, frames=12_000, tracker_events=sorted(events, key=lambda each: each.frame)
    )


def write(path, replays):
    with path.open("w", newline="") as file:
        rows = (row for game, replay in enumerate(replays) for row in event_log.rows(replay, game))
        csv.writer(file).writerows([event_log.HEADER, *rows])
    return path


@pytest.fixture
def read(tmp_path):
    def read(*events):
        games = cp.read_games(write(tmp_path / "log.csv", [duel(*events)]), **GAME)
        return games.timelines[0], games.rulebook.label(games.timelines)[0]

    return read


def test_a_zerg_is_timed_by_when_things_began(read):
    hall, trick, ling = born(0, "Hatchery"), begun(300, "Extractor"), born(3200, "Zergling")
    zerg, labels = read(
        hall,
        *(born(0, "Drone") for _ in range(12)),
        *(born(280 * number, "Drone") for number in range(1, 5)),
        *(trick, died(330, trick)),
        *(begun(1100, "Hatchery", NATURAL), begun(1500, "ExtractorRich"), begun(1650, "SpawningPool")),
        *(ling, became(3300, ling, "ZerglingBurrowed"), became(3400, ling, "Zergling")),
        *(born(3200, "Zergling") for _ in range(6)),
        *(became(5280, hall, "Lair"), researched(4560, "zerglingmovementspeed")),
    )
    assert zerg.first == {
        "drone": 8,
        "drone#16": 848,
        "hatchery#2": 1100,
        "expansion#1": 1100,
        "extractor": 1500,
        "spawning_pool": 1650,
        "metabolic_boost": 2800,
        "zergling": 2816,
        "lair": 4000,
    }
    assert (zerg.uncovered, zerg.places["hatchery#2"]) == (set(), "natural")
    assert (labels["opening"], zerg.rival) == ("hatch gas pool", {"spawning_pool": 1500})


def test_a_barracks_far_from_home_is_a_proxy_and_landing_it_makes_no_second(read):
    barracks = begun(900, "Barracks", FAR)
    flight = became(3000, barracks, "BarracksFlying"), became(3900, barracks, "Barracks")
    terran, labels = read(born(0, "CommandCenter"), begun(400, "SupplyDepot"), barracks, *flight)
    assert terran.first == {"supply_depot": 400, "barracks": 900, "proxy_barracks": 900}
    assert labels["opening"] == "proxy rax"


def test_a_hallucination_is_no_unit(read):
    protoss, _ = read(
        born(0, "Nexus"),
        begun(3000, "Stargate", (36, 30)),
        born(4500, "Phoenix", NATURAL),
        born(5370, "Phoenix", (37, 32)),
        begun(6000, "Zealot", FAR),
    )
    assert protoss.first == {"stargate": 3000, "phoenix": 5000, "air": 5000, "zealot": 6000}


def test_only_duels_between_people_are_logged_and_namesakes_stay_apart():
    assert event_log.rows(duel(born(0, "Nexus"), names=["Fox", "Badger", "Owl"]), "game") is None
    twins = duel(born(0, "Nexus"), begun(400, "Pylon"), names=["IIII", "IIII"])
    assert [row[1] for row in event_log.rows(twins, "game")] == ["IIII (1)", "IIII (2)"]


def test_a_damaged_replay_is_named_and_an_earlier_log_stays(tmp_path):
    (tmp_path / "broken.SC2Replay").write_bytes(b"MPQ\x1b")
    (log := tmp_path / "log.csv").write_text("earlier")
    done = subprocess.run([sys.executable, event_log.__file__, tmp_path, log], capture_output=True, text=True)
    assert "broken.SC2Replay: sc2reader cannot read it" in done.stderr
    assert (done.returncode, log.read_text()) == (1, "earlier")


def test_a_patch_that_builds_faster_than_the_catalog_is_noticed(tmp_path):
    game = duel(born(0, "Nexus"), begun(900, "Gateway"), begun(1900, "CyberneticsCore"))
    with pytest.warns(cp.CounterplayWarning, match="cybernetics_core comes up to 40 frames before gateway"):
        cp.read_games(write(tmp_path / "log.csv", [game] * 3), **GAME)


def protoss_game(rng):
    """An Oracle, or else Blink with many Stalkers."""
    late = rng.randrange(100)
    events = [begun(400 + rng.randrange(40), "Pylon"), begun(900, "Gateway"), begun(1100, "Assimilator")]
    events += begun(1950 + late, "Nexus", NATURAL), begun(2100 + late, "CyberneticsCore")
    if rng.random() < 0.5:
        events += begun(3100 + late, "Stargate"), born(4900 + late, "Oracle"), born(3700, "Stalker")
    else:
        events += begun(3100 + late, "TwilightCouncil"), researched(6300 + late, "BlinkTech")
        events += [born(3700 + 700 * number, "Stalker") for number in range(4)]
    return duel(born(0, "Nexus"), *events)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("starcraft2"), random.Random(0)
    log = write(folder / "log.csv", [protoss_game(rng) for _ in range(60)])
    options = ["--catalog", GAME["catalog"], *(word for path in GAME["rules"] for word in ("--rules", path))]
    assert cli.run([*map(str, ["train", log, *options, "--out", folder / "model"])]) == 0
    return folder / "model"


def test_typed_evidence_forecasts_plans_and_counts(command, model):
    def typed(*seen):
        return command("predict", "--model", model, "--matchup", "PvZ", *seen, "--json").records[0]

    oracle, blink = typed("16 gate@0:45", "stargate 50%@2:45"), typed("twilight@2:45")
    assert min(oracle["plan"]["oracle"], blink["plan"]["blink"]) > 0.8
    assert (
        oracle["timing"]["stalker#3"]["probability"] < 0.3 < 0.7 < blink["timing"]["stalker#3"]["probability"]
    )


@pytest.mark.skipif(not shutil.which("gcc"), reason="gcc is not on the PATH")
def test_the_stream_and_the_header_agree(command, model, tmp_path):
    request = {"matchup": "PvZ", "at": 3700, "seen": [{"item": "stargate"}]}
    stream = [sys.executable, "-m", "counterplay", "stream", "--model", model]
    answer = json.loads(subprocess.check_output(stream, input=json.dumps(request), text=True))
    assert command("export", "--model", model, "--out", tmp_path / "model.h").status == 0
    (tmp_path / "bot.c").write_text(
        """#include "model.h"
        static cp_opponent enemy;
        static cp_forecast forecast;
        int main(void) {
            cp_start(&enemy, CP_FACTION_PROTOSS, CP_FACTION_ZERG, CP_DEFAULT_ERA);
            cp_seen(&enemy, CP_ITEM_STARGATE, -1, 3700, -1, CP_ANYWHERE);
            cp_forecast_at(&enemy, 3700, &forecast);
            printf("%f", forecast.labels[CP_LABEL_PLAN_ORACLE]);
        }"""
    )
    subprocess.run(["gcc", "bot.c", "-o", "bot", "-lm"], cwd=tmp_path, check=True)
    assert float(subprocess.check_output(tmp_path / "bot")) == pytest.approx(
        answer["plan"]["oracle"], abs=1e-3
    )
