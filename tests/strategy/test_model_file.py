import json
import subprocess
import sys
from pathlib import Path

import pytest
import safetensors.numpy
from broodwar.support_replays import EXAMPLE

import counterplay as cp
from counterplay.broodwar.forecasting import BUNDLED_MODEL

STORED = Path(__file__).parents[1] / "stored" / "model-1.safetensors"
BESIEGER = cp.History({"Settlers v Nomads": {"strategy": {"siege": 5}}})


def test_a_model_of_format_1_still_gives_its_answers():
    settlers = cp.Opponent("Settlers v Nomads", model=cp.load_model(STORED))
    settlers.observe("farm by 1:30", "barracks 50%@2:45", "no market@2:45")
    forecast = settlers.forecast("2:45")
    assert forecast.strategy == pytest.approx({"siege": 0.9125, "boom": 0.0507, "rush": 0.0368}, abs=1e-3)
    assert forecast.timing("workshop").median == 220


def test_a_model_of_format_1_keeps_its_timings_under_a_history_and_is_saved_whole(tmp_path):
    cp.load_model(STORED).save(tmp_path / "again")
    general, personal = (
        cp.Opponent("Settlers v Nomads", model=cp.load_model(path), history=history).forecast("1:00")
        for path, history in ((STORED, None), (tmp_path / "again", BESIEGER))
    )
    assert personal.strategy["siege"] > general.strategy["siege"] + 0.2
    assert personal.timings == general.timings


def test_a_model_of_format_2_still_gives_its_answers():
    model = cp.load_model(STORED.with_stem("model-2"))
    settlers = cp.Opponent("Settlers v Nomads", model=model, history=BESIEGER)
    settlers.observe("farm by 1:30", "no market@2:45")
    assert settlers.forecast("2:45").strategy["siege"] == pytest.approx(0.7892, abs=1e-3)
    assert settlers.forecast("2:45").timing("workshop").probability == pytest.approx(0.8532, abs=1e-3)
    replayed = cp.forecast(
        cp.Timeline("Settlers", {"farm": 62}, "Nomads", rival={"stable": 80}), 100, model=model
    )
    assert replayed.strategy["boom"] == pytest.approx(0.5256, abs=1e-3)


@pytest.mark.parametrize(
    ("version", "odds", "median"),
    [
        (3, {"boom": 0.6836, "siege": 0.2998, "rush": 0.0166}, 217),
        (4, {"boom": 0.7126, "siege": 0.2629, "rush": 0.0245}, 228),
    ],
)
def test_a_model_of_a_later_format_still_gives_its_answers(version, odds, median):
    settlers = cp.Opponent("Settlers v Nomads", model=cp.load_model(STORED.with_stem(f"model-{version}")))
    settlers.observe("farm by 1:30", "no market@2:00", "no barracks?@2:00")
    forecast = settlers.forecast("2:00")
    assert forecast.strategy == pytest.approx(odds, abs=1e-3)
    assert forecast.timing("market").median == median


def test_saving_changes_no_forecast(tmp_path):
    cp.load_model().save(tmp_path / "copy")
    player = cp.read_game(EXAMPLE).players[0]
    old, new = (cp.forecast(player, "4:00", model=each) for each in (None, cp.load_model(tmp_path / "copy")))
    assert (old.labels, old.timings) == (new.labels, new.timings)


def test_the_bundled_model_is_under_2_mb_a_race():
    assert BUNDLED_MODEL.stat().st_size < 2e6 * len(cp.load_model().weights)


def newer():
    about = {"counterplay": json.dumps({"format": "counterplay model", "version": 5})}
    return safetensors.numpy.save({}, about)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda: b"", "not a counterplay model"),
        (lambda: STORED.read_bytes()[:-100], "damaged"),
        (lambda: STORED.read_bytes()[:-100] + bytes(100), "checksum is wrong"),
        (lambda: STORED.read_bytes().replace(b"workshop", b"worksh0p"), "checksum is wrong"),
        (lambda: safetensors.numpy.save({}), "not a counterplay model"),
        (newer, "format 5, and this counterplay reads up to format 4"),
    ],
)
def test_a_file_that_is_no_sound_model_is_refused_by_name(tmp_path, content, cause):
    (tmp_path / "mine.model").write_bytes(content())
    with pytest.raises(cp.InputError, match=f"mine.model: .*{cause}"):
        cp.load_model(tmp_path / "mine.model")


def test_a_writer_that_dies_midway_leaves_the_old_model(tmp_path):
    (file := tmp_path / "mine.model").write_bytes(STORED.read_bytes())
    code = """
import os, pathlib, sys, counterplay
write = pathlib.Path.write_bytes
pathlib.Path.write_bytes = lambda path, data: (write(path, data[:999]), os._exit(9))
counterplay.load_model().save(sys.argv[1])
"""
    assert subprocess.run([sys.executable, "-c", code, file]).returncode == 9
    assert file.read_bytes() == STORED.read_bytes()
