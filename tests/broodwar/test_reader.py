import io
import struct
import subprocess
import sys
from datetime import UTC, datetime

import pytest
from broodwar.support_replays import EXAMPLE, TERRAN, ZERG, duel, implode, read, seat

import counterplay as cp
from counterplay.broodwar import CLOCK, bundled
from counterplay.broodwar.build_order import MOST_REPEATS, purchases
from counterplay.broodwar.replay.container import checksum
from counterplay.broodwar.replay.writer import Seat, build, map_bytes, order, replay_bytes

PROTOSS = "0:01 probe, 0:50 pylon, 1:20 gateway"


@pytest.mark.parametrize(
    ("generation", "compress", "era"),
    [
        ("legacy", implode, "classic"),
        ("legacy", None, "classic"),
        ("1.18", None, "remastered"),
        ("1.21", None, "remastered"),
    ],
)
def test_every_generation_gives_the_same_game(generation, compress, era):
    game = read(duel(generation=generation, compress=compress, start_time=1_230_768_000))
    assert (game.frames, game.map, game.era) == (12_000, "Made-up Valley", era)
    assert game.date == datetime(2009, 1, 1, tzinfo=UTC)
    assert [(each.name, each.race, each.matchup) for each in game.players] == [
        ("player 0", "Zerg", "ZvT"),
        ("player 1", "Terran", "TvZ"),
    ]
    first = game.players[0].timeline.first
    assert (first["hatchery#2"], first["expansion#1"], first["lair"], first["air"]) == (
        2333,
        2333,
        5095,
        8595,
    )


@pytest.mark.parametrize(
    ("name", "map_name", "encoding", "generation"),
    [
        ("홍길동", "Made-up Valley 1.3", "cp949", "legacy"),
        ("plain", "\x07가상의 \x04계곡", "cp949", "legacy"),
        ("Søren Müller", "Vallée", "cp1252", "legacy"),
        ("아주아주긴이름을가진선수입니다", "계곡", "utf-8", "1.21"),
    ],
)
def test_names_come_out_as_they_were_typed(name, map_name, encoding, generation):
    seats = [seat(0, "Zerg", ZERG, name), seat(1, "Terran", TERRAN)]
    game = read(replay_bytes(seats, 9000, map_name=map_name, encoding=encoding, generation=generation))
    assert (game.players[0].name, game.map) == (name, map_name.replace("\x07", "").replace("\x04", ""))


def test_a_title_cut_inside_a_character_loses_only_that_one():
    assert read(duel(map_name="가" * 11)).map == "가" * 10


def test_trailing_junk_is_ignored():
    assert read(duel() + b"\r\n<html>").players == read(duel()).players


def test_observers_are_not_players_even_if_they_train_a_worker():
    seats = [seat(0, "Zerg", ZERG), seat(1, "Protoss", "0:02 probe", "watcher"), seat(2, "Terran", TERRAN)]
    game = read(replay_bytes([*seats, Seat("triggers", "Zerg", computer=True)], 9000, game_type=10))
    assert [each.matchup for each in game.players] == ["ZvT", "TvZ"]
    assert (game.observers, game.no_forecast) == (("watcher",), None)


def test_a_duel_ends_when_a_player_leaves():
    loser = Seat("loser", "Terran", [*build(1, "Terran", TERRAN), (7000, b"\x57\x01")])
    game = read(replay_bytes([seat(0, "Zerg", ZERG), loser], 12_000))
    assert [each.timeline.end for each in game.players] == [7000, 7000]
    assert "mutalisk" not in game.players[0].timeline.first


def test_the_race_is_the_one_that_is_built():
    shared_control = Seat("one", "Terran", build(0, "Zerg", ZERG))
    assert read(replay_bytes([shared_control, seat(1, "Terran", TERRAN)], 9000)).players[0].race == "Zerg"


def test_an_unknown_command_costs_only_its_group():
    commands = [(1000, b"\xee\x01\x02"), *build(0, "Zerg", ZERG), (1500, b"\x09\x02\x01\x00\x02\x00")]
    game = read(replay_bytes([Seat("one", "Zerg", commands), seat(1, "Terran", TERRAN)], 12_000))
    assert game.players[0].timeline.first == read(duel()).players[0].timeline.first


@pytest.mark.parametrize(
    ("seats", "minerals", "reason"),
    [
        ([seat(0, "Zerg", ZERG), seat(1, "Terran", TERRAN), seat(2, "Protoss", PROTOSS)], 1500, "team game"),
        ([seat(0, "Zerg", ZERG), Seat("Computer", "Terran", computer=True)], 1500, "against the computer"),
        ([seat(0, "Zerg", ZERG), seat(1, "Terran", TERRAN)], 10_000, "money map"),
    ],
)
def test_other_games_give_build_orders_but_no_forecast(seats, minerals, reason):
    zerg = read(replay_bytes(seats, 12_000, minerals=minerals)).players[0]
    assert zerg.strategy == "3 hatch spire"
    with pytest.raises(cp.InputError, match=reason):
        cp.forecast(zerg, at="3:00")


def test_a_protected_map_still_gives_its_bases():
    junk = b"JUNK" + struct.pack("<I", 3) + b"abc" + b"UNIT" + struct.pack("<I", 5) + bytes(5)
    jump_back_for_ever = b"LOOP" + struct.pack("<i", -8)
    assert (
        "expansion#1"
        in read(duel(scenario=junk + map_bytes(2) + jump_back_for_ever)).players[0].timeline.first
    )


@pytest.mark.parametrize(
    "damage", [lambda: duel(scenario=b"\xff" * 999), lambda: duel()[:-120], lambda: duel(scenario=b"")]
)
def test_a_damaged_map_costs_only_the_places(damage):
    zerg, terran = read(damage()).players
    assert zerg.timeline.first["hatchery#2"] == 2333
    assert "expansion#1" in zerg.timeline.uncovered - zerg.timeline.first.keys()
    assert (zerg.opening, zerg.strategy, terran.strategy) == ("hatch first", "3 hatch spire", "2 base bio")
    assert sum(cp.forecast(zerg, at="3:00").strategy.values()) == pytest.approx(1)


def flipped(data, at):
    return data[:at] + bytes([data[at] ^ 0x10]) + data[at + 1 :]


def declaring_commands(size):
    data = duel(generation="legacy")
    at, declared = 16 + 12 + 633, struct.pack("<I", size)
    return data[:at] + struct.pack("<III", checksum(declared), 1, 4) + declared + data[at + 16 :]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is empty"),
        (b"\n <!DOCTYPE html><html>", "web page"),
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"),
        (b"MPQ\x1b" + bytes(100), "StarCraft II"),
        (b"just some text that is long enough", "not a Brood War replay"),
        (duel()[:60], "cut short: it ends in its header"),
        (duel(generation="legacy")[:750], "cut short: it ends in its commands"),
        (flipped(duel(generation="legacy"), 750), "checksum of its commands"),
        (flipped(duel(), 40), "damaged"),
        (declaring_commands(2**31), "2,048 MiB of commands, past the limit of 32 MiB"),
        (replay_bytes([Seat("one", "Zerg", [(2**31, b"\x57\x01")])], 2**31), "past the limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, data, cause):
    (file := tmp_path / "bad.rep").write_bytes(data)
    with pytest.raises(cp.InputError, match=cause) as caught:
        cp.read_game(file)
    assert str(caught.value).startswith(str(file))


def test_a_huge_file_is_refused_unread(tmp_path):
    with (tmp_path / "huge.rep").open("wb") as file:
        file.truncate(1 << 31)
    with pytest.raises(cp.InputError, match="past the limit of 32 MiB"):
        cp.read_game(tmp_path / "huge.rep")


def test_the_header_alone_needs_neither_sound_commands_nor_numba():
    assert cp.read_header(io.BytesIO(flipped(duel(generation="legacy"), 750))).frames == 12_000
    code = (
        f"import sys, counterplay as cp; cp.read_header({str(EXAMPLE)!r}); sys.exit('numba' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_flood_of_orders_is_cut_short_and_past_the_limit_refused(monkeypatch):
    halls = [(100, order("Zerg", "hatchery", (5 * number, 0))) for number in range(MOST_REPEATS + 1)]
    data = replay_bytes([Seat("one", "Zerg", halls)], 9000)
    assert len(purchases(cp.read_replay(io.BytesIO(data)).orders, 0)) == MOST_REPEATS
    monkeypatch.setattr("counterplay.broodwar.replay.reader.ORDER_LIMIT", MOST_REPEATS)
    with pytest.raises(cp.InputError, match="2,001 production orders, past the limit of 2,000"):
        cp.read_replay(io.BytesIO(data))


def test_the_clock_is_the_catalogs():
    assert bundled.rulebook().catalog.clock == CLOCK


@pytest.mark.parametrize(("hours_ahead", "is_dated"), [(9, True), (48, False)])
def test_a_game_is_dated_although_its_host_lives_further_east(hours_ahead, is_dated):
    start = int(datetime.now(UTC).timestamp()) + 3600 * hours_ahead
    assert (read(duel(start_time=start)).date is not None) == is_dated
