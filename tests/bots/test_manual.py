"""The manual's examples for bots that are not Python."""

import subprocess
from pathlib import Path

import pytest
from bots.support_header import JAVA, build, javac
from manual.pages import blocks

import counterplay as cp
from counterplay import bots
from counterplay.bots.stream import Stream


@pytest.fixture
def mutalisks():
    """The frame at which Python expects them, from what the examples report."""
    zerg = cp.Opponent("ZvT", era="classic", compiled=False)
    bots.see_unit(zerg, 141, 6200, unit_id=31, hit_points=200, completed=False, where="main")
    zerg.looked("main", 6200)
    return pytest.approx(zerg.forecast(6200).timing("mutalisk").ready.median, abs=1)


def test_c_says_what_python_says(header, mutalisks):
    (header.folder / "manual.c").write_text(*blocks("bots.md", "c"))
    build("gcc", "-std=c99", "manual.c", "-o", "manual", folder=header.folder)
    assert int(subprocess.check_output(header.folder / "manual")) == mutalisks


def test_java_says_what_python_says(java, mutalisks):
    [lines] = blocks("bots.md", "java")
    main = f"public class Manual {{ public static void main(String[] none) {{ {lines} }} }}"
    (java.folder / "Manual.java").write_text(main)
    javac("Manual.java", folder=java.folder)
    assert int(subprocess.check_output([*JAVA, "Manual"], cwd=java.folder)) == mutalisks


def test_the_stream_takes_its_example(tmp_path):
    stream, [requests] = Stream(cp.load_model(), read=tmp_path, write=tmp_path), blocks("stream.md", "jsonl")
    answers = [stream.answer(line.encode()) for line in requests.splitlines()]
    assert [each.get("matchup") for each in answers] == ["RvT", "ZvT", "ZvT", None]
    assert answers[2]["timing"]["air"]["ready"]["median"] > answers[2]["frame"]
    assert answers[3] == {}


def test_the_memorys_format_is_shown_by_the_stored_example():
    [stored] = Path(__file__).with_name("stored").glob("format-2/counterplay-*.txt")
    assert stored.read_text() in blocks("formats.md", "text")
