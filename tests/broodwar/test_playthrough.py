"""From the playback to timelines and written builds."""

import pickle
import struct
from dataclasses import replace

import pytest
from broodwar.support_replays import EXAMPLE, player, read, scripted

import counterplay as cp
from counterplay.broodwar.game import interpret
from counterplay.broodwar.notation import plural
from counterplay.broodwar.replay.writer import Seat, build, geyser, order, replay_bytes, tile

CANCEL = b"\x19"


def select(tag):
    return struct.pack("<BBH", 0x09, 1, tag)


def cut(replay, frame):
    """The replay as it would be if the game had been different after a frame: silent."""
    stream, at = replay.stream, 0
    while at < len(stream) and int.from_bytes(stream[at : at + 4], "little") <= frame:
        at += 5 + stream[at + 4]
    return replace(replay, stream=stream[:at], orders=replay.orders[replay.orders["frame"] <= frame])


def test_first_orders_and_the_winner_do_not_wait_for_the_playback(monkeypatch):
    monkeypatch.delattr("counterplay.broodwar.playthrough.play_back")
    game = cp.read_game(EXAMPLE)
    assert (game.players[0].timeline.until(6000).first["lair"], game.winner) == (5095, "Example Zerg")


def test_a_gas_trick_is_written_and_is_not_his_gas():
    gas = order("Zerg", "extractor", geyser(0, "main"))
    commands = [*build(0, "Zerg", "0:01 drone, 1:58 pool"), (1286, gas), (1405, CANCEL), (3095, gas)]
    zerg = player("Zerg", commands)
    assert [line.text for line in zerg.lines] == ["Extractor (gas trick)", "Spawning Pool", "Extractor"]
    assert zerg.timeline.first["extractor"] == 1286
    assert zerg.timeline.starts.first["extractor"] == pytest.approx(3095, abs=24)


def test_a_drone_that_is_sent_elsewhere_builds_nothing():
    pool, hatchery = order("Zerg", "pool", (16, 10)), order("Zerg", "hatchery", tile(0, "natural"))
    commands = [(2119, select(3600)), (2143, pool), (2190, hatchery), (2738, select(3601)), (2762, pool)]
    zerg = player("Zerg", [*build(0, "Zerg", "0:01 drone, 0:54 overlord"), *commands])
    assert (zerg.opening, zerg.timeline.first["spawning_pool"]) == ("hatch first", 2143)


def test_what_is_cancelled_later_is_there_until_then():
    den = [(3990, select(3600)), (4000, order("Zerg", "den", (16, 20))), (4400, CANCEL)]
    zerg = player("Zerg", [*build(0, "Zerg", "0:01 drone, 1:10 pool, 1:30 gas"), *den])
    starts = zerg.timeline.starts
    assert ["hydralisk_den" in starts.known_at(frame) for frame in (3900, 4300, 4500)] == [False, True, False]
    assert "hydralisk_den" not in starts.first
    assert zerg.labels["weber2009"] == "HydraRush"


def test_nothing_after_a_frame_reaches_what_is_known_at_it(shared):
    games = [cp.read_game(file) for file in sorted((shared / "broodwar" / "replays").glob("1*.rep"))]
    duels = [game for game in games if not game.no_forecast]
    assert len(duels) > 20
    for game in duels:
        for frame in 4400, 7000, 11_000:
            silent = interpret(cut(game.replay, frame))
            if frame < game.players[0].timeline.end and len(silent.players) == 2:
                for whole, part in zip(game.players, silent.players, strict=True):
                    assert whole.timeline.starts.known_at(frame) == part.timeline.starts.known_at(frame)


def test_a_timeline_survives_a_trip_to_another_process():
    timeline = cp.read_game(EXAMPLE).players[0].timeline
    copy = pickle.loads(pickle.dumps(timeline))
    assert copy.starts.known_at(5000) == timeline.starts.known_at(5000) != timeline.starts.first
    assert copy.rival_starts.first["barracks"] == timeline.rival_starts.first["barracks"]


def test_after_the_playbacks_end_the_orders_go_on():
    zerg = player("Zerg", "0:01 drone, 1:10 pool, 1:30 gas, 16:00 lair", frames=30_000)
    assert zerg.timeline.starts.first["lair"] == zerg.lines[-1].frame == 22_857


def test_an_order_whose_worker_was_still_walking_at_the_end_names_the_build(shared):
    protoss = cp.read_game(shared / "broodwar" / "replays" / "fbe3b8064d2b.rep").players[1]
    assert protoss.build == "gate forge cannon"


def test_a_build_is_written_by_supply():
    zerg = scripted("Zerg", "9 0:54 overlord, 12 1:38 hatch natural, 11 1:56 pool, 14 2:52 6 ling").players[0]
    assert [(line.supply, line.text) for line in zerg.lines] == [
        (9, "Overlord"),
        (12, "Hatchery (2nd base)"),
        (11, "Spawning Pool"),
        (14, "6 Zerglings"),
    ]


def test_a_game_without_its_commands_has_a_build_without_supply():
    zerg = interpret(replace(cp.read_game(EXAMPLE).replay, stream=None)).players[0]
    assert (zerg.playback, zerg.steps, zerg.opening) == (None, (), "hatch first")
    assert [str(line).strip() for line in zerg.lines[:2]] == ["0:54  Overlord", "1:38  Hatchery (2nd base)"]


def test_a_computer_has_no_build():
    seats = [
        Seat("one", "Zerg", build(0, "Zerg", "0:01 drone, 1:10 pool")),
        Seat("AI", "Terran", computer=True),
    ]
    computer = read(replay_bytes(seats, 9000)).players[1]
    assert (computer.lines, set(computer.labels.values())) == ([], {None})


def test_plurals():
    names = ["Gateway", "Factory", "Nexus", "Barracks", "Dark Templar"]
    assert [*map(plural, names)] == ["Gateways", "Factories", "Nexuses", "Barracks", "Dark Templar"]
