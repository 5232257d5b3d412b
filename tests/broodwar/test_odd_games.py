"""Replays that are sound, yet no plain duel from start to finish."""

import io
import struct
from dataclasses import replace

import pytest
from broodwar.support_replays import TERRAN, ZERG, duel, read, seat

import counterplay as cp
from counterplay.broodwar.game import interpret
from counterplay.broodwar.replay.writer import Seat, build, replay_bytes

QUIT, DROPPED = b"\x57\x01", b"\x57\x06"
MOVE = b"\x14" + bytes(9)


def playing(number, *more, until=8700, team=0):
    race, text = ("Terran", TERRAN) if number % 2 else ("Zerg", ZERG)
    commands = [each for each in build(number, race, text) if each[0] < until]
    return Seat(f"player {number}", race, [*commands, (until, MOVE), *more], team=team)


def ally(*slots):
    return 120, struct.pack("<BI", 0x0E, sum(2 << 2 * slot for slot in slots))


@pytest.mark.parametrize("declared", [3_825_205_348, 1_000_000, 0])
def test_a_false_length_gives_way_to_the_last_command(declared):
    data = replay_bytes([playing(0), playing(1, (8800, QUIT))], declared)
    assert read(data).frames == cp.read_header(io.BytesIO(data)).frames == 8800


def test_a_game_has_one_length():
    game = read(replay_bytes([playing(0), playing(1, (8800, QUIT))], 12_000))
    assert [(each.timeline.length, each.timeline.end) for each in game.players] == [(game.frames, 8800)] * 2


@pytest.mark.parametrize("text", ["12:00 depot, 12:30 scv", "0:02 scv, 6:00 depot"])
def test_an_observer_who_begins_to_build_late_is_no_player(text):
    game = read(replay_bytes([playing(0), playing(1), seat(2, "Terran", text, "watcher")], 24_000))
    assert ([each.matchup for each in game.players], game.observers) == (["ZvT", "TvZ"], ("watcher",))


def test_a_team_that_shares_control_has_one_build():
    commands = build(0, "Zerg", ZERG)
    team = [Seat("one", "Zerg", commands[::2], team=1), Seat("two", "Protoss", commands[1::2], team=1)]
    others = [playing(3, team=2), Seat("fighter", "Terran", team=2)]
    game = read(replay_bytes([*team, *others], 12_000, game_type=11))
    one, two, three, four = (each.timeline.first for each in game.players)
    assert one == two == read(duel()).players[0].timeline.first
    assert three == four != {}
    assert "team game" in game.no_forecast


def test_a_loaded_game_has_no_labels_and_no_forecast():
    seats = [seat(0, "Zerg", "0:02 mutalisk, 0:50 pool"), seat(1, "Terran", "0:05 scv, 1:10 cc natural")]
    game = read(replay_bytes(seats, 9000))
    assert {label for each in game.players for label in each.labels.values()} == {None}
    with pytest.raises(cp.InputError, match="saved game"):
        cp.forecast(game.players[1], at="2:00")


@pytest.mark.parametrize(
    ("seats", "winner"),
    [
        ([playing(0), playing(1, (8800, QUIT))], "player 0"),
        ([playing(0), playing(1, (8800, DROPPED))], None),
        ([playing(0), playing(1)], None),
        ([playing(0, (8750, b"\x5c" + bytes(81))), playing(1)], "player 1"),
        ([playing(0, (8800, QUIT)), playing(1, until=7000)], None),
        ([playing(0, until=500), playing(1, (600, QUIT), until=500)], None),
        ([playing(0), playing(1, (8800, QUIT)), playing(2)], None),
        ([playing(0), playing(1, (8800, QUIT)), playing(2, (8900, QUIT))], "player 0"),
        ([playing(0, ally(0, 1)), playing(1, ally(0, 1)), playing(2, (8800, QUIT))], "player 0, player 1"),
        ([playing(0, ally(0, 1)), playing(1), playing(2, (8800, QUIT))], None),
    ],
    ids=[
        *("quit", "dropped", "no sign", "the saver left", "the victor left", "restart"),
        *("two play on", "last one standing", "allies", "an offer of alliance"),
    ],
)
def test_who_won(seats, winner):
    assert read(replay_bytes(seats, 9000)).winner == winner


def test_the_orders_alone_still_give_the_winner():
    replay = read(replay_bytes([playing(0), playing(1, (8800, QUIT))], 9000)).replay
    assert interpret(replace(replay, stream=None, conduct=None)).winner == "player 0"


@pytest.mark.parametrize("encoding", ["cp949", "utf-8"])
def test_a_field_cut_inside_a_character_garbles_no_other(encoding):
    seats = [seat(0, "Zerg", ZERG, "가나다"), seat(1, "Terran", TERRAN, "라마바")]
    game = read(replay_bytes(seats, 9000, map_name="1" + "계곡" * 9, encoding=encoding, generation="legacy"))
    assert [each.name for each in game.players] == ["가나다", "라마바"]
    assert game.map.startswith("1계곡계곡")
