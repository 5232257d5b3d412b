import gzip
import signal
import subprocess
import sys
import time

import pytest
from soccer_live.recordings import received, traffic, true_steps
from soccer_live.small_server import SmallServer, udp_socket

from counterplay.soccer import ActionPredictor
from counterplay.soccer.live import connection
from counterplay.soccer.live.perception import Playback
from counterplay.soccer.predictor import autosave
from counterplay.soccer.predictor.casebase import read_case_base

GAME = received("focus")[:400]
TIME_OVER = "(hear 250 referee time_over)"


@pytest.fixture(autouse=True)
def impatient(monkeypatch, tmp_path):
    monkeypatch.setattr(connection, "SILENCE_SECONDS", 0.6)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def expected(command):
    return command("soccer", "watch", "--playback", traffic("focus"), "--json").records


def test_playback_predicts_better_than_idle_and_saves(command, tmp_path):
    result = command("soccer", "watch", "--playback", traffic("focus"), "--json", "--save", "a.cases")
    truth = true_steps("focus", "l")
    pairs = [(line, truth[line["cycle"]]) for line in result.records if line["cycle"] in truth]
    assert result.status == 0
    assert len(pairs) > 0.9 * len(truth)
    assert {(line["side"], line["unum"], line["team"]) for line, _ in pairs} == {("l", 10, "HELIOS_base")}
    assert sum(line["action"] == step.action.kind for line, step in pairs) > 0.8 * len(pairs)
    ours = sum(abs(complex(*line["ball"]) - complex(*step.next_ball[:2])) for line, step in pairs)
    rolled = [
        (complex(*step.situation.ball[:2]) + complex(*step.situation.ball[2:]), step) for _, step in pairs
    ]
    assert ours < sum(abs(ball - complex(*step.next_ball[:2])) for ball, step in rolled)
    assert f"HELIOS_base: {len(ActionPredictor.load(tmp_path / 'a.cases'))} cases" in result.err


def test_the_running_score_is_shown(command):
    lines = command("soccer", "watch", "--playback", traffic("focus"), "--method", "paper").out.splitlines()
    assert "100 cases, type error" in lines[1]
    assert lines[-1] == "250 cycles seen, 0 missed"


def test_playback_takes_plain_text_from_windows_and_bare_messages(command, expected, tmp_path):
    text = gzip.decompress(traffic("focus").read_bytes()).decode()
    (tmp_path / "windows.log").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    (tmp_path / "bare.log").write_text("\n".join(received("focus")))
    for name in ("windows.log", "bare.log"):
        assert command("soccer", "watch", "--playback", name, "--json").records == expected


def test_playback_of_a_cut_off_file_warns(command, expected, tmp_path):
    (tmp_path / "cut.gz").write_bytes(traffic("focus").read_bytes()[:20_000])
    result = command("soccer", "watch", "--playback", "cut.gz", "--json")
    assert "cut off" in result.err
    assert result.records
    assert result.records == expected[: len(result.records)]


def test_playback_of_a_game_log_names_the_cause(command):
    result = command("soccer", "watch", "--playback", traffic("focus").with_name("focus.rcg.gz"))
    assert result.status == 1
    assert "is not a client's recorded traffic" in result.err


def test_a_live_player_answers_every_think_and_predicts_as_playback_does(command, expected, tmp_path):
    with SmallServer([*GAME, TIME_OVER]) as server:
        result = command("soccer", "watch", "--port", server.port, "--json", "--messages", "live.log.gz")
    assert result.status == 0
    assert len(result.records) > 50
    assert result.records == expected[: len(result.records)]
    assert server.heard[0] == b"(init Observer (version 19))\0"
    assert server.heard.count(b"(done)\0") == GAME.count("(think)")
    assert b"(turn_neck " in server.heard[-2]
    assert len(list(tmp_path.glob("watch-*.cases"))) == 1
    assert command("soccer", "watch", "--playback", "live.log.gz", "--json").records == result.records


def test_a_live_coach_opens_his_eye(command):
    with SmallServer([*received("coach"), TIME_OVER]) as server:
        result = command(
            "soccer", "watch", "--coach", "--team", "HELIOS_base_B", "--port", server.port - 2, "--json"
        )
    assert b"(eye on)\0" in server.heard
    assert {line["cycle"] for line in result.records} >= true_steps("coach", "l").keys() != set()


def test_a_player_who_sees_no_flag_turns_round(command):
    body = next(text for text in GAME if text.startswith("(sense_body"))
    with SmallServer([GAME[0], body, "(see 1)", "(think)", TIME_OVER]) as server:
        command("soccer", "watch", "--port", server.port)
    assert server.heard[-2:] == [b"(turn 90)\0", b"(done)\0"]


def test_a_stranger_and_garbage_change_nothing(command, expected):
    def stranger(server):
        with udp_socket() as other:
            other.sendto(TIME_OVER.encode(), server.client)

    garbage = [b"", b"\xff\xfe((", "(error illegal_command_form)", "(init l 3 time_over)", "(" * 8000]
    script = [stranger, GAME[0], stranger, *GAME[1:200], stranger, *garbage, *GAME[200:], TIME_OVER]
    with SmallServer(script) as server:
        records = command("soccer", "watch", "--port", server.port, "--json").records
    assert len(records) > 50
    assert records == expected[: len(records)]


def test_a_lost_greeting_is_repeated_and_a_late_welcome_awaited(command, expected):
    with SmallServer([*GAME[1:5], GAME[0], *GAME[5:], TIME_OVER], deaf_to=1) as server:
        records = command("soccer", "watch", "--port", server.port, "--json").records
    assert len(records) > 50
    assert records == expected[: len(records)]


def test_no_server_leaves_the_old_case_base(command, tmp_path):
    ActionPredictor(capacity=7).save("old.cases")
    with udp_socket() as deaf:
        result = command("soccer", "watch", "--port", deaf.getsockname()[1], "--save", "old.cases")
    assert result.status == 1
    assert "no server answered at 127.0.0.1" in result.err
    assert ActionPredictor.load("old.cases").cases.capacity == 7


def test_cases_are_on_disk_before_the_run_ends(command, monkeypatch):
    def look(_):
        time.sleep(0.3)
        sizes.append(len(read_case_base("a.cases")[0]))

    sizes = []
    monkeypatch.setattr(autosave, "PERIOD_SECONDS", 0.02)
    with SmallServer([*GAME[:300], look, *GAME[300:], TIME_OVER]) as server:
        command("soccer", "watch", "--port", server.port, "--save", "a.cases", "--capacity", 80)
    assert 20 < sizes[0] < len(ActionPredictor.load("a.cases")) == 80


def test_a_name_with_marks_is_taken_as_the_server_takes_it(command, expected):
    script = [text.replace("HELIOS_base", "Cyrus_v1.2").replace("Observer", "A+B=[c]") for text in GAME]
    with SmallServer([*script, TIME_OVER]) as server:
        live = command(
            "soccer", "watch", "--port", server.port, "--team", "A+B=[c]", "--json", "--messages", "m"
        )
    assert live.records == [line | {"team": "Cyrus_v1.2"} for line in expected[: len(live.records)]] != []
    assert Playback("m").perception.briefing.team == "A+B=[c]"


def test_a_full_team(command):
    with SmallServer(["(error no_more_player_or_goalie_or_illegal_client_version)"]) as server:
        result = command("soccer", "watch", "--port", server.port)
    assert result.status == 1
    assert "the team is full" in result.err


def test_a_server_that_goes_away(command, tmp_path):
    with SmallServer(GAME) as server:
        result = command("soccer", "watch", "--port", server.port, "--save", "a.cases")
    assert result.status == 1
    assert "has gone" in result.err
    assert len(ActionPredictor.load(tmp_path / "a.cases")) > 50


@pytest.mark.parametrize(
    ("options", "status", "cause"),
    [
        (["--team", "a) (bye"], 2, "a team's name"),
        (["--port", "70000"], 2, "a port is"),
        (["--save", "."], 1, "is a folder"),
        (["--load", "none.cases"], 1, "no such file"),
    ],
)
def test_a_wrong_call_is_refused_before_it_joins(command, options, status, cause):
    with udp_socket() as door:
        port = [] if "--port" in options else ["--port", door.getsockname()[1]]
        result = command("soccer", "watch", *port, *options)
        door.setblocking(False)
        with pytest.raises(BlockingIOError):
            door.recv(100)
    assert result.status == status
    assert cause in result.err


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("stop", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_ctrl_c_termination_and_a_closed_terminal_save(stop, tmp_path):
    def interrupt(_):
        watch.send_signal(signal.Signals[stop])
        time.sleep(0.1)

    with SmallServer([*GAME, interrupt]) as server:
        arguments = ["soccer", "watch", "--port", str(server.port), "--save", "a.cases"]
        watch = subprocess.Popen(
            [sys.executable, "-m", "counterplay", *arguments], stderr=subprocess.PIPE, text=True
        )
        complaints = watch.communicate(timeout=120)[1]
    assert watch.returncode == 130
    assert "Traceback" not in complaints
    assert len(ActionPredictor.load(tmp_path / "a.cases")) > 50
