"""The examples in the manual."""

import re
import subprocess
from pathlib import Path

from bots.support_header import JAVA, build, javac

import counterplay as cp
from counterplay import bots
from counterplay.bots.stream import Stream

DOCS = Path(__file__).parents[2] / "docs"


def block(page, language):
    return re.search(f"```{language}\n(.*?)```", (DOCS / page).read_text("utf-8"), re.S)[1]


def test_c_and_python_say_the_same(header, tmp_path, monkeypatch, capsys):
    (header.folder / "manual.c").write_text(block("bots.md", "c"))
    build("gcc", "-std=c99", "manual.c", "-o", "manual", folder=header.folder)
    strategy, mutalisks = subprocess.check_output(header.folder / "manual", text=True).splitlines()

    monkeypatch.chdir(tmp_path)
    exec(block("bots.md", "python"), names := {})
    forecast = names["forecast"]
    assert "Timing(mutalisk" in capsys.readouterr().out
    assert strategy.startswith(next(iter(forecast.strategy)))
    assert abs(int(mutalisks.split()[-1]) - forecast.timing("mutalisk").ready.median) <= 1
    assert len(names["memory"].games()) == 1


def test_java_says_what_python_says(java):
    main = (
        f"public class Manual {{ public static void main(String[] none) {{ {block('bots.md', 'java')} }} }}"
    )
    (java.folder / "Manual.java").write_text(main)
    javac("Manual.java", folder=java.folder)
    plan, mutalisks = subprocess.check_output([*JAVA, "Manual"], cwd=java.folder, text=True).splitlines()

    zerg = cp.Opponent("ZvT", era="classic")
    bots.see_unit(zerg, 131, 3100, unit_id=12, hit_points=700, completed=False, where="natural")
    bots.see_unit(zerg, 141, 6200, unit_id=31, hit_points=200, completed=False, where="main")
    zerg.looked("main", 6200)
    assert plan == next(iter(zerg.forecast(6200).plan))
    assert abs(int(mutalisks.split()[-1]) - zerg.forecast(6200).timing("mutalisk").ready.median) <= 1


def test_the_stream_takes_its_example(tmp_path):
    stream = Stream(cp.load_model(), read=tmp_path, write=tmp_path)
    answers = [stream.answer(line.encode()) for line in block("stream.md", "jsonl").splitlines()]
    assert [each.get("matchup") for each in answers] == ["RvT", "ZvT", "ZvT", None]
    assert answers[2]["timing"]["air"]["ready"]["median"] > answers[2]["frame"]
    assert answers[3] == {}


def test_the_format_is_shown_by_the_stored_example():
    [stored] = Path(__file__).with_name("stored").glob("format-2/counterplay-*.txt")
    assert block("memory.md", "text") == stored.read_text()
