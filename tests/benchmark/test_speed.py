"""`python -m benchmarks` still runs, and judges targets rightly. No time is asserted."""

import sys
from math import isnan, nan
from pkgutil import resolve_name

import pytest
from cyclopts import App

from benchmarks.speed import harness
from benchmarks.speed.results import Cost, Row, Target, markdown
from counterplay import cli

TARGETS = {(name,): target for name, (target, _) in cli._COMMANDS.items()} | {
    (group, name): target for (group, _), own in cli._GROUPS.items() for name, (target, _) in own.items()
}


@pytest.mark.parametrize("area", harness.AREAS)
def test_an_area_runs_on_small_inputs(area, shared, tmp_path, monkeypatch, command):
    def in_this_process(arguments, cores):
        """Commands have tests of their own, so most are only parsed. Two write what later rows need."""
        program, *words = arguments
        if program == str(harness.COUNTERPLAY[0]):
            [name] = [name for name in TARGETS if tuple(words[: len(name)]) == name]
            parser = App(default_command=resolve_name(f"counterplay.cli.{TARGETS[name]}"))
            parser.parse_args(words[len(name) :], exit_on_error=False)
            if name[-1] in ("ingest", "export"):
                assert command(*words).status == 0
        return 1.0, 1.0, 1.0

    monkeypatch.setattr(harness, "execute", in_this_process)
    results = harness.run_area(area, harness.Bench(shared, tmp_path, quick=True))
    assert any(each.seconds[0] > 0 for each in results if isinstance(each, Row))


def test_a_commands_memory_is_its_own(tmp_path):
    ballast = b"x" * (300 << 20)
    bench = harness.Bench(tmp_path, tmp_path)
    assert 100 < bench.command("-c", "b'x' * (100 << 20)", program=[sys.executable])().megabytes < 200
    assert 99 < bench.python(lambda size: ballast[:size], [100 << 20])().megabytes < 110
    with pytest.raises(RuntimeError, match="refused"):
        bench.command("-c", "exit('refused')", program=[sys.executable])()


@pytest.mark.parametrize(
    ("target", "result"),
    [
        (Target("", 1.99, 2, 4), "**missed**"),
        (Target("", 2, 2, 4), "floor met, aim missed"),
        (Target("", 4, 2, 4), "aim met"),
        (Target("", 1.5, 2, 1, at_most=True), "floor met, aim missed"),
        (Target("", 3, 2, at_most=True), "**missed**"),
        (Target("", 3, 2), "met"),
        (Target("", nan, 2, 4), "not measured"),
    ],
)
def test_a_target_is_judged_by_its_figure(target, result):
    assert target.cells()[-1] == result


def test_a_row_gives_growth_and_gain():
    row = Row("read", "5 files", "gzip", [Cost(0.002, 7), Cost(0.03, 70)], [Cost(0.008), Cost()], 4)
    assert isnan(row.gains[1])
    assert markdown([row]).endswith("| read | 5 files | 2 ms | 30 ms | 15 | 7, 70 | 4.0 s | gzip, 8 ms | 4 |")
