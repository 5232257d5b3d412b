import gzip
import json
import re
import tracemalloc
import warnings

import numpy as np
import pytest
from soccer.support import DATA, unzipped, written

from counterplay import soccer
from counterplay.errors import CounterplayWarning, InputError
from counterplay.soccer.logs import frames as log
from counterplay.soccer.logs import unpacking
from counterplay.soccer.logs.binary import shoot_out_score
from counterplay.soccer.logs.numbers import read_number

FORMATS = ["v2", "v3", "v4", "v5", "v6", "json"]


def read_frames(path):
    return soccer.read_match(path).frames


def assert_same(first, second):
    for name in ("cycle", "ball", "players"):
        np.testing.assert_array_equal(getattr(first, name), getattr(second, name))
    for name in ("mode", "teams", "score", "server", "player_types"):
        assert getattr(first, name) == getattr(second, name)


def json_records():
    return json.loads(unzipped("json.rcg.gz"))


@pytest.mark.parametrize("name", ["v4", "v5", "v6", "shootout", "twolegs"])
def test_text_frames_equal_a_plain_reading(name):
    frames = read_frames(DATA / f"{name}.rcg.gz")
    shows = [line for line in unzipped(f"{name}.rcg.gz").decode().splitlines() if line.startswith("(show")]
    assert len(shows) == len(frames.cycle)
    for frame, line in enumerate(shows):
        assert frames.ball[frame].tolist() == list(map(float, re.search(r"\(b\) (.*?)\)", line)[1].split()))
        players = re.findall(r"\(\([lr] \d+\) (.*?) \(v .*?\(s (.*?)\).*?\(c (.*?)\)", line)
        for row, (state, stamina, counters) in zip(frames.players[frame], players, strict=True):
            kind, bits, *motion = state.split()
            counts = counters.split()
            plain = [kind, int(bits, 16), *motion[:6], *stamina.split()[:2], *counts[:5], counts[8]]
            assert row.tolist() == list(map(float, plain))


def test_json_frames_equal_a_plain_reading():
    frames = read_frames(DATA / "json.rcg.gz")
    shows = [record["show"] for record in json_records() if "show" in record]
    assert frames.cycle.tolist() == [show["time"] for show in shows]
    assert frames.ball.tolist() == [list(show["ball"].values()) for show in shows]
    plain = [[[player[name] for name in log.COLUMNS] for player in show["players"]] for show in shows]
    assert frames.players.tolist() == plain


@pytest.mark.parametrize("header", ["ULG6", "JSON"])
def test_the_json_of_servers_17_and_18_gives_the_same_match(header, tmp_path):
    lines = []
    for record in json_records():
        ((name, body),) = record.items()
        if name in ("server_param", "player_param", "player_type"):
            body = {"id": body.pop("id", 0), "params": body}
        elif name == "team":
            body = {"time": body["time"], "teams": [{"side": side, **body[side]} for side in "lr"]}
        elif name == "show":
            for player in body["players"]:
                player["count"] = {counter: player.pop(counter) for counter in (*log.COUNTERS, "turn_neck")}
        elif name != "playmode":
            name, body = "header", {name: body}
        lines.append(json.dumps({"type": name, **body}, separators=(",", ":")))
    old = written(tmp_path, (f"{header}\n[\n" + ",\n".join(lines) + "\n]\n").encode())
    assert_same(read_frames(old), read_frames(DATA / "json.rcg.gz"))


@pytest.mark.parametrize("style", [{"indent": 2, "sort_keys": True}, {"separators": (",", ":")}])
def test_reformatted_json_gives_the_same_match(style, tmp_path):
    path = written(tmp_path, json.dumps(json_records(), **style).encode())
    assert_same(read_frames(path), read_frames(DATA / "json.rcg.gz"))


def test_binary_version_3_has_degrees_and_the_logs_own_types():
    frames = read_frames(DATA / "v3.rcg.gz")
    assert frames.teams == ("HELIOS_base", "HELIOS_base_B")
    assert frames.players[-1, -1, :8] == pytest.approx(
        [8, 1, -1.745, 2.251, -0.211, 0.15, 146.909, -20], abs=1e-3
    )
    assert frames.player_types[1] == pytest.approx(read_frames(DATA / "v6.rcg.gz").player_types[1], abs=1e-4)


def test_a_message_that_is_not_json_does_not_spoil_the_log(tmp_path):
    odd = b'{"msg":{"time":1,"board":1,"message":"a tab\t, and \xff"}},\n{"show"'
    path = written(tmp_path, unzipped("json.rcg.gz").replace(b'{"show"', odd, 1))
    assert_same(read_frames(path), read_frames(DATA / "json.rcg.gz"))


def test_old_servers_have_negative_dashes_and_before_12_more_noise(tmp_path):
    text = unzipped("v4.rcg.gz").replace(b"(min_dash_power 0)", b"")
    assert read_frames(written(tmp_path, text)).server.min_dash_power == -100
    data = bytearray(unzipped("v3.rcg.gz"))
    assert data[4:6] == b"\0\x08"  # The server's settings come first.
    data[6 + 4 * 30 : 6 + 4 * 31] = round(2.7 * 65536).to_bytes(4)
    server = read_frames(written(tmp_path, data)).server
    assert (server.min_dash_power, server.ball_rand) == pytest.approx((-100, 0.0707), abs=1e-4)


def test_version_2_reads_and_says_that_it_is_too_coarse():
    match = soccer.read_match(DATA / "v2.rcg.gz")
    assert match.frames.ball[-1, :2].tolist() == [6.25, 20.875]
    with pytest.raises(InputError, match="too coarse"):
        list(match.cases())


def test_the_logs_own_settings_are_used(tmp_path):
    text = unzipped("v6.rcg.gz").replace(b"(ball_decay 0.94)", b"(ball_decay 0.9)")
    assert read_frames(written(tmp_path, text)).server.ball_decay == 0.9
    with pytest.raises(InputError, match="ball_decay"):
        read_frames(written(tmp_path, text.replace(b"(ball_decay 0.9)", b"(ball_decay 0)")))


@pytest.mark.parametrize("name", ["v6", "json"])
@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text,
        lambda text: b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n"),
        lambda text: text.replace(b"\n", b"\r"),
        lambda text: text.rstrip(),
        lambda text: gzip.compress(text[:9999], 1) + gzip.compress(text[9999:], 1) + bytes(9),
    ],
    ids=["plain text named gz", "windows", "returns alone", "no last newline", "two gzip members"],
)
def test_a_log_as_people_save_it(name, saved, tmp_path):
    path = written(tmp_path, saved(unzipped(f"{name}.rcg.gz")), "game.rcg.gz")
    with warnings.catch_warnings(action="error"):
        assert_same(read_frames(path), read_frames(DATA / f"{name}.rcg.gz"))


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize("zipped", [False, True])
def test_a_cut_log_gives_its_whole_frames_and_a_warning(name, zipped, tmp_path):
    whole = read_frames(DATA / f"{name}.rcg.gz")
    data = (DATA / f"{name}.rcg.gz").read_bytes() if zipped else unzipped(f"{name}.rcg.gz")
    with pytest.warns(CounterplayWarning, match="cut off"):
        frames = read_frames(written(tmp_path, data[: len(data) * 4 // 5]))
    assert 0 < len(frames.cycle) < len(whole.cycle)
    np.testing.assert_array_equal(frames.players, whole.players[: len(frames.cycle)])


def test_no_cut_inside_a_line_makes_a_frame(tmp_path):
    text = unzipped("v5.rcg.gz").rstrip()
    for cut in range(1, 400, 3):
        with pytest.warns(CounterplayWarning, match="29 whole frames"):
            read_frames(written(tmp_path, text[:-cut]))


def test_a_damaged_frame_is_left_out_and_makes_no_case(tmp_path):
    text = unzipped("twolegs.rcg.gz").replace(b"(show 50 ((b) ", b"(show 50 ((b) oops ")
    with pytest.warns(CounterplayWarning, match="1 damaged"):
        cycles = {situation.cycle for situation, _ in soccer.read_match(written(tmp_path, text)).cases()}
    assert set(range(1, 200)) - cycles == {49, 50}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (gzip.compress(b"\n"), "is empty"),
        (b"ULG5\n(playmode 0 before_kick_off)\n", "no frames"),
        (unzipped("v6.rcl.gz"), "command log"),
        (b"\x89PNG\r\n", "not a game log"),
        (b'[{"name": "shopping"}]', "not a game log"),
        (b"[1, 2]", "not a game log"),
        (b"ULG7\n", "version 7"),
        (b"\x1f\x8b" + bytes(20), "damaged gzip"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unusable_log_is_named_with_its_cause(content, cause, tmp_path):
    with pytest.raises(InputError, match=rf"game\.rcg: .*{cause}"):
        soccer.read_match(written(tmp_path, content))


@pytest.mark.parametrize(
    ("line", "count", "cause"), [(b"\n", 400_001, "400,000 records"), (b"(", 2 << 20, "limit of 1 MiB")]
)
def test_too_many_lines_and_too_long_a_line_are_refused(line, count, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        read_frames(written(tmp_path, b"ULG5\n" + line * count))


def test_resets_as_a_spreadsheet_saves_them(tmp_path):
    game = written(tmp_path, unzipped("v6.rcg.gz"))
    written(tmp_path, b'\xef\xbb\xbfMy drill\r\nWhat; Cycle\r\n"all";5.0\r\n ; \r\nall;17', "resets.tsv")
    assert soccer.read_match(game).resets == {5, 17}
    for table, cause in ((b"cycle\twhat\n\tall\n", "line 2"), (b"5\n", "no column")):
        written(tmp_path, table, "resets.tsv")
        with pytest.raises(InputError, match=cause):
            soccer.read_match(game)


def test_a_bomb_stops_at_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(unpacking, "LIMIT_BYTES", 1 << 20)
    with pytest.raises(InputError, match="limit of 1 MiB"):
        read_frames(written(tmp_path, gzip.compress(b"ULG5\n" + bytes(2 << 20))))


@pytest.mark.parametrize("name", FORMATS)
def test_where_the_blocks_end_changes_nothing(name, tmp_path, monkeypatch):
    whole = read_frames(DATA / f"{name}.rcg.gz")
    monkeypatch.setattr(unpacking, "_BLOCK_BYTES", 701)
    assert_same(read_frames(DATA / f"{name}.rcg.gz"), whole)


def test_the_text_of_a_log_is_never_held_whole(tmp_path):
    chatter = b'(msg 1 1 "' + b"x" * 8000 + b'")\n'
    path = written(tmp_path, gzip.compress(unzipped("v6.rcg.gz") + chatter * 4000, 1))
    read_frames(DATA / "v6.rcg.gz")  # This loads the kernel.
    tracemalloc.start()
    read_frames(path)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 4 << 20


def test_a_binary_logs_shoot_out_is_scored_by_the_referees_calls(shared):
    frames = read_frames(shared / "soccer/formats/shootout/game.rcg.gz")
    assert shoot_out_score(frames.mode) == frames.shoot_out == (0, 2)
    # The server hides the call of a goal that wins early for the right team.
    kicks = ["penalty_taken_l", "penalty_miss_l", "penalty_taken_r", "penalty_score_r"] * 2
    assert shoot_out_score([*kicks[:-1], "time_over"]) == (0, 2)
    assert shoot_out_score(["play_on", "time_over"]) is None


def test_a_long_log_is_read_to_its_end(tmp_path):
    show = (
        "(show {} ((b) 1 2 0 0) ((l 1) 0 0x1 9 9 0 0 0 0 (v h 90) (s 8000 1 1) (c 0 0 0 0 0 0 0 0 0 0 0)))\n"
    )
    text = "ULG5\n" + "".join(map(show.format, range(1, 50_001)))
    assert read_frames(written(tmp_path, text.encode())).cycle[-1] == 50_000


@pytest.mark.parametrize("word", ["0", "-0", "12.5", "-0.0001", "1e-05", "-1.63914e-40", "1.5e+06", "130600"])
def test_numbers(word):
    text = np.frombuffer(f"{word} ".encode(), np.uint8)
    assert read_number(text, 0, len(text)) == (pytest.approx(float(word), rel=1e-14), len(word))


def test_commands_with_their_traps(tmp_path):
    text = (
        b'7,0\tRecv Team_2027_1_10: (turn_neck 5)(say "(kick 1 2)(")(dash 100)(turn 3)\r\n'
        b"7,0\tRecv Team_2027_1_10: (kick 9 9)\n"
        b"7,0\tRecv Team_2027_1_Coach: (move 1 1)\n"
        b"7,0\t(referee goal_l_1)\n"
        b"7,2\tRecv B_1: (dash (r 80 -10) (l 20 5))\n"
        b"8\tRecv B_1: (dash (r 70 0))\n"
        b"9,0\tRecv B_1: (tackle 30 on)\n"
    )
    assert soccer.read_commands(written(tmp_path, text)) == [
        (7, 0, "Team_2027_1", 10, "dash", (100,), {}),
        (7, 2, "B", 1, "dash", (), {"l": (20, 5), "r": (80, -10)}),
        (8, 0, "B", 1, "dash", (), {"r": (70, 0)}),
        (9, 0, "B", 1, "tackle", (30,), {}),
    ]
    with pytest.raises(InputError, match="not a command log"):
        soccer.read_commands(DATA / "v6.rcg.gz")


@pytest.mark.filterwarnings("ignore::counterplay.errors.CounterplayWarning")
def test_every_public_log_is_ordinary(shared):
    for path in sorted((shared / "soccer/public").glob("*.gz")):
        if ".rcl" in path.name:
            assert isinstance(soccer.read_commands(path), list)
        elif path.name.startswith(("201811101842", "20190822")):
            with pytest.raises(InputError, match="stopped before kick-off"):
                soccer.read_match(path)
        else:
            assert list(soccer.read_match(path).cases())
