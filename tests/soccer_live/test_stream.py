import io
import json
import random
import subprocess
import sys

import pytest
from soccer_live.recordings import FUZZ_INPUTS, mutated, views
from soccer_live.twin import undisturbed

from counterplay.soccer import ActionPredictor
from counterplay.soccer.live.watcher import Watcher

HOLDER = {"side": "l", "unum": 10, "x": 0, "y": 0, "vx": 0, "vy": 0, "body": 0}
LINE = {"cycle": 1, "side": "l", "ball": {"x": 0.6, "y": 0.3, "vx": 0.5, "vy": 0}, "players": [HOLDER]}


@pytest.fixture
def stream(command, monkeypatch):
    def run(lines, *options):
        data = b"\n".join(line if isinstance(line, bytes) else json.dumps(line).encode() for line in lines)
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        return command("soccer", "stream", *options)

    return run


def line_of(view):
    players = [
        {"side": side, "unum": unum, **known.state._asdict(), "type": known.player_type._asdict()}
        | {"seen": known.seen, "kicked": known.kicked, "frozen": known.frozen}
        for (side, unum), known in view.players.items()
    ]
    return {
        "cycle": view.cycle,
        "ball": view.ball.state._asdict() | {"seen": view.ball.seen},
        "players": players,
        "observer": dict(zip(("side", "unum"), view.observer, strict=True)),
        "play_mode": view.play_mode,
    }


def test_it_answers_every_line_as_the_library_does(stream, tmp_path):
    seen, watcher = undisturbed(views("focus")), Watcher(ActionPredictor(), "l")
    result = stream(map(line_of, seen), "--save", tmp_path / "a.cases")
    for answer, forecast in zip(result.records, map(watcher.take, seen), strict=True):
        assert answer["action"] == (forecast and forecast.prediction.action.kind)
        assert forecast is None or answer["ball"] == pytest.approx(forecast.prediction.ball, abs=1e-4)
    assert result.status == 0
    assert result.records[-1]["cases"] == len(watcher.predictor) > 200
    assert stream([LINE], "--load", tmp_path / "a.cases").records[0]["cases"] == len(watcher.predictor)


def test_flags_may_be_numbers_and_whole_numbers_may_have_a_point(stream):
    loose = LINE | {"cycle": 1.0, "players": [HOLDER | {"unum": 10.0, "seen": 1, "kicked": 0, "type": {}}]}
    assert stream([loose]).records == stream([LINE]).records


def test_a_holder_without_a_velocity_is_not_guessed_at(stream):
    assert stream([LINE | {"players": [HOLDER | {"vx": None}]}]).records[0]["action"] is None


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b"{", "is not JSON"),
        (b"[" * 50_000, "is not JSON"),
        (b"\xff\xfe\xfd", "is not JSON"),
        (b" " * 200_000 + b"{}", "longer than the limit"),
        ([], "must be an object"),
        (LINE | {"player": []}, "Did you mean 'players'"),
        (LINE | {"side": None}, "needs a side"),
        (LINE | {"cycle": 1.5}, "cycle must be a whole number, not 1.5"),
        (LINE | {"ball": LINE["ball"] | {"x": 1e9}}, "ball.x must be a number of at most"),
        (LINE | {"ball": {"x": 0, "y": 0}}, "ball lacks vx"),
        (LINE | {"players": [HOLDER, HOLDER]}, "the same side and unum"),
        (LINE | {"players": [HOLDER | {"unum": 12}]}, "unum must be a whole number of at most 11"),
        (LINE | {"observer": {"side": "r", "unum": 1}}, "one of the players"),
        (LINE | {"server": {"ball_decay": 0}}, "ball_decay"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_line_is_answered_and_the_stream_goes_on(stream, line, cause):
    result = stream([b"\xef\xbb\xbf" + json.dumps(LINE).encode() + b"\r", b"", line, LINE])
    first, error, last = result.records
    assert result.status == 1
    assert error["error"].startswith("line 3: ")
    assert cause in error["error"]
    assert first == last


def test_fuzzed_lines_each_get_one_answer(stream):
    rng, lines = random.Random(0), [json.dumps(line_of(view)) for view in undisturbed(views("focus"))]
    fuzzed = [mutated(lines[n % len(lines)], rng).encode() for n in range(FUZZ_INPUTS)]
    answers = stream(fuzzed).records
    assert len(answers) == sum(bool(line.strip()) for line in fuzzed)
    assert any(answer.get("action") for answer in answers)


def test_an_answer_comes_before_the_input_ends():
    arguments = [sys.executable, "-m", "counterplay", "soccer", "stream"]
    with subprocess.Popen(arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        print(json.dumps(LINE), file=process.stdin, flush=True)
        assert json.loads(process.stdout.readline())["unum"] == 10
    assert process.returncode == 0


def test_the_receivers_the_path_and_where_to_run(stream):
    others = [{"side": "l", "unum": 9, "x": 9, "y": 8}, {"side": "r", "unum": 4, "x": 6, "y": 1}]
    line = LINE | {"players": [HOLDER, *others]}
    exact, running = stream([line, line | {"runner": {"side": "r", "unum": 4}}]).records
    assert (exact["receivers"], len(exact["path"]), "run_to" in exact) == ({"9": 1.0}, 10, False)
    assert running["run_to"].keys() == {"spot", "cycles", "chance"}
    assert "one of the players" in stream([line | {"runner": {"side": "r", "unum": 5}}]).records[0]["error"]
