import io
import json
import random
import subprocess
import sys
from pathlib import Path

import pytest
from bots.support_header import awkward_model, fuzz_inputs

import counterplay as cp
from counterplay.bots.stream import LINE_LIMIT_BYTES, Stream
from counterplay.sources.past import ladder

SPIRE = {"type": 141, "unit_id": 7, "hit_points": 331, "completed": False, "where": "main"}


@pytest.fixture
def ask(tmp_path):
    stream = Stream(cp.load_model(), read=tmp_path / "read", write=tmp_path / "write")
    return lambda **request: json.loads(stream.answer_line(json.dumps(request).encode()))


@pytest.fixture
def piped(command, monkeypatch):
    def run(content, *arguments):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
        return command("stream", *arguments)

    return run


def test_it_answers_as_python_does_and_gives_timings_only_when_asked(ask):
    zerg = cp.Opponent("ZvT")
    zerg.observe("hatch natural@2:00", "spire main 50%@6000f", "no den@6000f")
    expected = zerg.forecast(6000)
    ask(matchup="ZvT", observe=["hatch natural@2:00"])
    answer = ask(id="a", at=6000, seen=[SPIRE], absent=[{"item": "den"}])
    assert answer == {
        "id": "a",
        "matchup": "ZvT",
        "frame": 6000,
        "settled": list(expected.settled),
        "build": expected.build,
        "plan": expected.plan,
        "strategy": expected.strategy,
        "opening": expected.opening,
    }
    answer = ask(timings=["muta", "air"], labels=True)
    assert answer["labels"] == expected.labels
    assert answer["timing"]["muta"]["median"] == expected.timing("muta").median
    assert answer["timing"]["air"]["ready"]["median"] == expected.timing("air").ready.median
    assert ask(timings=True)["timing"].keys() == expected.timings.keys()
    assert ask(forecast=False) == {}


def test_without_a_time_it_forecasts_at_the_last_observation(ask):
    assert ask(matchup="ZvT", observe=["lair@5000f"])["frame"] == 5000
    assert ask(seen=[{"item": "spire", "at": 6500.0, "progress": None}])["frame"] == 6500


def test_a_predicate_keeps_its_state_until_a_new_game(ask):
    asked = {"lair": {"ask": "going", "item": "lair", "within": "1:00", "on": 0.9, "off": 0}}
    assert not ask(matchup="RvT", predicates=asked)["predicates"]["lair"]["holds"]
    assert ask(observe=["lair@5000f"])["predicates"] == {"lair": {"holds": True, "probability": 1}}
    assert ask(at=100, predicates=asked)["predicates"]["lair"] == {"holds": True, "probability": 0}
    assert not ask(matchup="ZvT")["predicates"]["lair"]["holds"]


def test_a_named_opponent_is_remembered_once(ask, tmp_path):
    first = ask(matchup="ZvT", opponent="rusher")["opening"]["4 or 5 pool"]
    assert "error" not in ask(observe=["pool by 1:15"], end=True)
    assert "no game" in ask(end=True)["error"]
    assert ask(matchup="ZvT", opponent="rusher")["opening"]["4 or 5 pool"] > first + 0.1
    [stored] = (tmp_path / "write").iterdir()
    stored.write_text("oops")
    answer = ask(matchup="ZvT", opponent="rusher")
    assert "damaged" in answer["warnings"][0]
    assert answer["opening"]["4 or 5 pool"] == first


def test_an_older_model_says_once_what_it_ignores():
    model = cp.load_model(Path(__file__).parents[1] / "stored" / "model-2.safetensors")
    faction, stream = model.factions[0], Stream(model)
    unit = next(item.key for item in faction.items if item.kind == "unit")
    request = json.dumps({"at": model.catalog.horizon, "seen": [{"item": unit, "count": 5}]}).encode()
    stream.start(faction.name)
    assert "ignores numbers of units" in stream.answer(request)["warnings"][0]
    assert "warnings" not in stream.answer(request)


def test_each_game_starts_from_the_librarys_ladder(piped, command, tmp_path):
    command("ingest", Path(__file__).parents[2] / "examples" / "zvt.rep", "--library", tmp_path / "library")
    answer = json.loads(piped(b'{"matchup": "ZvT"}', "--library", tmp_path / "library").out)
    expected = cp.Opponent("ZvT", history=ladder(cp.Library(tmp_path / "library"))).forecast(0).build
    assert answer["build"] == expected != cp.Opponent("ZvT").forecast(0).build


def test_a_bad_observation_does_not_cost_the_others(ask):
    answer = ask(id=3, matchup="ZvT", at=6000, seen=[{"item": "spirre"}, {"type": 999}, SPIRE])
    assert answer.keys() == {"id", "error"}
    assert "Did you mean 'spire'" in answer["error"]
    assert ask(timings=["spire"])["timing"]["spire"]["known"]


def test_a_game_that_fails_to_start_does_not_leave_the_last_one_running(ask):
    ask(matchup="ZvT")
    assert "not a matchup" in ask(matchup="XvT")["error"]
    assert "no game" in ask(at=5)["error"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (b"hello", "not JSON"),
        (b"\xff\xfe\xfd", "not JSON"),
        (b"[" * 100_000, "not JSON"),
        (b"[1]", "the request must be an object"),
        (b'{"timing": true}', "Did you mean 'timings'"),
        (b'{"at": 0.5}', "at must be a whole number or text"),
        (b'{"at": "210"}', "has no unit"),
        (b'{"seen": [{"at": 5}]}', "an object with type or"),
        (b'{"predicates": {"a": {"ask": "going"}}}', "lacks item"),
        (b" " * LINE_LIMIT_BYTES + b"{}", "longer than the limit"),
        (b"x" * (3 * LINE_LIMIT_BYTES), "longer than the limit"),
    ],
    ids=range(11),
)
def test_an_error_is_an_answer_and_the_stream_goes_on(piped, line, message):
    outcome = piped(b'\xef\xbb\xbf{"at": 1}\r\n\r\n' + line + b'\n{"at": 2}', "--matchup", "PvZ")
    before, error, after = outcome.records
    assert message in error["error"]
    assert (outcome.status, before["frame"], after["frame"]) == (0, 1, 2)


def test_another_games_labels_come_unasked(piped, tmp_path):
    awkward_model().save(tmp_path / "model")
    [answer] = piped(b'{"matchup": "red", "at": 3}', "--model", tmp_path / "model").records
    assert sum(answer["labels"]['odd "*/'].values()) == pytest.approx(1)


def test_each_answer_comes_before_the_next_request():
    command = [sys.executable, "-m", "counterplay", "stream", "--matchup", "TvZ"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as stream:
        for frame in 1, 2:
            stream.stdin.write(b'{"at": %d}\n' % frame)
            assert json.loads(stream.stdout.readline())["frame"] == frame
    assert stream.returncode == 0


def test_no_request_gives_anything_but_an_answer(tmp_path):
    rng, stream = random.Random(5), Stream(cp.load_model(), read=tmp_path, write=tmp_path)
    odd = [
        None,
        True,
        -1,
        0,
        1,
        0.5,
        2**24 - 1,
        10**40,
        1e308,
        float("nan"),
        "",
        "#",
        "\ud800",
        "lair#²",
        "9" * 150,
    ]
    odd += [
        [],
        {},
        [[]],
        [{}],
        "cloak",
        "hatchery",
        "proxy",
        "3:30",
        "ZvR",
        "RvR",
        "plays",
        "hatch#" + "9" * 99,
    ]
    requests = [
        {"matchup": "RvT", "era": "classic", "opponent": "x", "id": 1},
        {"at": 7000, "seen": [SPIRE, {"upgrade": 27, "level": 1}, {"tech": 11, "at": 9}], "looked": ["main"]},
        {
            "seen": [
                {
                    "item": "hatch",
                    "count": 3,
                    "progress": 0.5,
                    "unit_id": 2,
                    "where": "natural",
                    "finished": False,
                }
            ]
        },
        {
            "ordered": [{"item": "gas", "at": "2:00"}],
            "absent": [{"item": "den", "count": 1}],
            "observe": ["muta@1f"],
        },
        {
            "predicates": {
                "a": {"ask": "plays", "labels": ["lurker"], "labelling": "strategy", "on": 0.5, "off": 0.1}
            }
        },
        {"predicates": {"b": {"ask": "ready", "item": "air", "within": 5}}, "timings": ["cloak"]},
        {"predicates": {}, "end": False, "forecast": True, "labels": True},
    ]

    def mutated(value):
        if rng.random() < 0.08:
            return rng.choice(odd)
        if isinstance(value, dict):
            return {key: mutated(each) for key, each in value.items() if rng.random() < 0.95}
        return [*map(mutated, value)] if isinstance(value, list) else value

    errors = 0
    for _ in range(count := fuzz_inputs(800)):
        line = bytearray(json.dumps(mutated(rng.choice(requests))).encode())
        if rng.random() < 0.1:
            line[rng.randrange(len(line))] = rng.randrange(256)
        errors += "error" in json.loads(stream.answer_line(bytes(line)))
    assert 0.2 * count < errors < 0.9 * count
