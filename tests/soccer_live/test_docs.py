"""The examples in the two pages of the manual."""

import io
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from soccer_live.recordings import DATA, traffic

from counterplay.soccer import ActionPredictor

DOCS = Path(__file__).resolve().parents[2] / "docs"
PAGES = "".join((DOCS / f"soccer-{page}.md").read_text(encoding="utf-8") for page in ("live", "teams"))


def example(language):
    return re.search(rf"```{language}\n(.*?)```", PAGES, re.DOTALL)[1]


def documented(start):
    return shlex.split(re.search(rf"^counterplay ({start}.*)", PAGES, re.MULTILINE)[1], comments=True)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("drill").mkdir()
    shutil.copy(traffic("right_side"), "drill/observer.log.gz")


def test_playback_from_the_shell_and_from_python(command, capsys):
    records = command(*documented("soccer watch --playback")).records
    exec(example("python"), {})
    printed = capsys.readouterr().out.splitlines()
    assert [int(line.split()[0]) for line in printed] == [record["cycle"] for record in records] != []


def test_the_json_lines(command, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(example("json").encode())))
    records = command("soccer", "stream", "--save", "a.cases").records
    assert [record["cases"] for record in records] == [0, 1]
    assert [action.kind for _, action in ActionPredictor.load("a.cases").cases] == ["dash"]


@pytest.mark.skipif(shutil.which("cc") is None, reason="there is no C compiler on the PATH")
def test_the_c_program_takes_up_a_case_base_from_a_log(command):
    shutil.copy(DATA / "focus.rcg.gz", "earlier.rcg.gz")
    command(*[word.replace("THEM", "l") for word in documented("soccer predict")])
    before = Path("them.cases").read_bytes()
    command(*documented("soccer export"))
    Path("main.c").write_text(example("c"))
    subprocess.run(["cc", "-Wall", "-Werror", "main.c", "-o", "main", "-lm"], check=True)
    assert re.fullmatch(
        r"kick 0\.\d\d, ball to 11\.\d\d 0\.\d\d\n", subprocess.check_output("./main", text=True)
    )
    assert Path("them.cases").read_bytes() == before


@pytest.mark.skipif(shutil.which("librcsc-config") is None, reason="librcsc-config is not on the PATH")
def test_the_lines_for_librcsc_compile(command):
    command(*documented("soccer export"))
    Path("player.cpp").write_text(example("cpp"))
    flags = subprocess.check_output(["librcsc-config", "--cflags"], text=True).split()
    subprocess.run(["c++", "-std=c++17", "-fsyntax-only", *flags, "player.cpp"], check=True)
