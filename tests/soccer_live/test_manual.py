"""The manual's examples for teams that are not Python."""

import io
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from manual.pages import ROOT, blocks

from counterplay.soccer import ActionPredictor


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_json_lines(command, monkeypatch):
    [lines] = blocks("stream.md", "json")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(lines.encode())))
    records = command("soccer", "stream", "--save", "a.cases").records
    assert [record["cases"] for record in records] == [0, 1]
    assert [action.kind for _, action in ActionPredictor.load("a.cases").cases] == ["dash"]


@pytest.mark.skipif(shutil.which("cc") is None, reason="there is no C compiler on the PATH")
def test_the_c_program_takes_up_a_case_base_from_a_log(command):
    command("soccer", "scout", ROOT / "examples/match.rcg.gz", "--team=Example", "--save=them.cases")
    command("soccer", "export", "--out=predictor.h")
    Path("main.c").write_text(*blocks("for-robocup-teams.md", "c"))
    subprocess.run(["cc", "-Wall", "-Werror", "main.c", "-o", "main", "-lm"], check=True)
    assert subprocess.check_output("./main", text=True) == "A pass goes to 9.\n"


@pytest.mark.skipif(shutil.which("librcsc-config") is None, reason="librcsc-config is not on the PATH")
def test_the_lines_for_librcsc_compile(command):
    command("soccer", "export", "--out=predictor.h")
    flags = subprocess.check_output(["librcsc-config", "--cflags"], text=True).split()
    source = ROOT / "examples/librcsc/predict_opponent.cpp"
    subprocess.run(["c++", "-std=c++17", "-fsyntax-only", "-I.", *flags, source], check=True)
