import random
import shutil
import struct
import subprocess

import numpy as np
import pytest
from soccer_live import twin
from soccer_live.recordings import FUZZ_INPUTS, match, views

from counterplay.errors import InputError
from counterplay.export.c_source import array, literal
from counterplay.soccer import ActionPredictor, read_match
from counterplay.soccer.predictor.casebase import read_case_base

pytestmark = pytest.mark.skipif(shutil.which("cc") is None, reason="there is no C compiler on the PATH")


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    sanitizers = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
    return twin.build(tmp_path_factory.mktemp("header"), *sanitizers)


@pytest.fixture(scope="module")
def fast_math_program(program, tmp_path_factory):
    return twin.build(tmp_path_factory.mktemp("fast"), "-O1", "-ffast-math")


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    predictor, path = ActionPredictor(), tmp_path_factory.mktemp("cases") / "python.cases"
    predictor.learn_match(match("right_side"), "r")
    predictor.save(path)
    return path


def assert_the_same(program, folder, seen, side, start):
    predictor = ActionPredictor(capacity=start) if isinstance(start, int) else ActionPredictor.load(start)
    expected = twin.in_python(predictor, seen, side)
    _, found = twin.in_c(
        program, twin.write_views(folder / "views", seen, side), side, start, folder / "c.cases"
    )
    assert len(expected) >= 5
    np.testing.assert_allclose(found[:, :2], expected[:, :2])
    # The pass network computes and learns in 32 bits, and C adds in another order.
    is_read_off_paths = expected[:, 3] == 0
    actions = (each[~is_read_off_paths, twin.ACTION] for each in (found, expected))
    np.testing.assert_allclose(*actions, atol=1e-6)
    np.testing.assert_allclose(found[:, twin.CHANCES], expected[:, twin.CHANCES], atol=0.05)
    np.testing.assert_allclose(found[:, twin.PATH], expected[:, twin.PATH], atol=0.5)
    assert np.median(abs(found - expected), axis=0).max() < 0.01
    assert np.isclose(found, expected, atol=0.1).all(axis=1).mean() > 0.95
    rows, capacity, passes = read_case_base(folder / "c.cases")
    np.testing.assert_allclose(passes, predictor.cases.passes.rows(), atol=1e-9)
    np.testing.assert_allclose(rows, predictor.cases.rows(), atol=1e-9)
    assert capacity == predictor.cases.capacity


@pytest.mark.parametrize("capacity", [1, 37, 1000])
def test_the_same_from_vision_while_old_cases_are_replaced(program, tmp_path, capacity):
    assert_the_same(program, tmp_path, twin.undisturbed(views("focus")), "l", capacity)


def test_the_same_for_a_coach_from_a_case_base_of_pythons(program, tmp_path, saved):
    assert_the_same(program, tmp_path, views("coach"), "l", saved)


@pytest.mark.parametrize(
    ("log", "side"), [("matches/helios_vs_helios", "r"), ("formats/shootout", "l"), ("formats/twolegs", "l")]
)
def test_the_same_on_whole_games(program, tmp_path, shared, log, side):
    seen = twin.exact_views(read_match(shared / "soccer" / log / "game.rcg.gz"))
    assert_the_same(program, tmp_path, seen, side, 10_000)


def test_the_same_on_states_that_are_rounded_or_only_said_to_be_exact(program, tmp_path):
    assert_the_same(program, tmp_path, twin.rounded(views("coach"), 2), "l", 100)
    (tmp_path / "c.cases").unlink()
    assert_the_same(program, tmp_path, twin.without_observer(views("focus")), "l", 100)


def test_the_same_with_fast_math(fast_math_program, tmp_path):
    assert_the_same(fast_math_program, tmp_path, twin.undisturbed(views("focus")), "l", 37)


@pytest.mark.parametrize("build", ["program", "fast_math_program"])
def test_numbers_that_no_match_holds_give_no_prediction(request, tmp_path, build):
    program = request.getfixturevalue(build)
    first, second, third = twin.exact_views(match("focus"))[20:23]
    second.players["r", 1] = second.players["r", 1]._replace(state=(float("nan"), 0, 0, 0, 0, 0))
    views_file = twin.write_views(tmp_path / "views", [first, second, third], "l")
    _, found = twin.in_c(program, views_file, "l", 10, tmp_path / "c.cases")
    assert found[:, 0].tolist() == [first.cycle, third.cycle]


def test_c_and_python_agree_on_which_damaged_files_to_load(program, tmp_path, saved):
    rng, whole = random.Random(0), saved.read_bytes()
    stored = read_case_base(saved)
    small = whole[:16] + struct.pack("<II", 2, 5) + stored.actions[:2].tobytes()
    small += struct.pack("<II", stored.passes.shape[1], 1) + stored.passes[0].tobytes()
    for _ in range(max(FUZZ_INPUTS // 5000, 1)):
        paths, expected = [tmp_path / str(n) for n in range(200)], []
        for path in paths:
            at = rng.randrange(rng.choice([24, len(small)]))
            path.write_bytes(small[:at] + rng.randbytes(1) + small[at + rng.choice([1, 1, 1, 0, 9999]) :])
            try:
                expected.append(str(len(ActionPredictor.load(path))))
            except InputError:
                expected.append(None)
        answers = subprocess.run([program, *paths], capture_output=True, text=True, check=True).stdout
        assert [answer if answer.isdecimal() else None for answer in answers.splitlines()] == expected
        assert {"2", None} <= set(expected)


def test_a_newer_format_is_named(program, tmp_path, saved):
    (tmp_path / "newer").write_bytes(saved.read_bytes()[:8] + b"\x63" + saved.read_bytes()[9:])
    assert "newer format" in subprocess.check_output([program, tmp_path / "newer"], text=True)


def saving(program, folder, seen, side, start, path):
    return [
        program,
        twin.write_views(folder / f"{side}.views", seen, side),
        str("lr".index(side)),
        str(start),
        path,
    ]


def test_a_save_that_is_killed_midway_leaves_the_old_file_and_the_next_one_tidies_up(
    program, tmp_path, saved
):
    small_disk = ["sh", "-c", 'ulimit -f 20 && exec "$@"', "sh"]
    old = tmp_path / "old.cases"
    old.write_bytes(saved.read_bytes())
    arguments = saving(program, tmp_path, [], "l", saved, old)
    assert subprocess.run([*small_disk, *arguments]).returncode < 0
    assert old.read_bytes() == saved.read_bytes()
    subprocess.run(arguments, check=True)
    assert old.read_bytes() == saved.read_bytes()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["l.views", "old.cases"]


@pytest.mark.parametrize(
    ("content", "cause"), [(b"notes", "not a case base"), (b"CPCASES\0" + bytes(99), "damaged")]
)
def test_a_file_that_cannot_be_loaded_is_not_saved_over(program, tmp_path, content, cause):
    (tmp_path / "mine").write_bytes(content)
    ran = subprocess.run(
        saving(program, tmp_path, [], "l", 10, tmp_path / "mine"), capture_output=True, text=True
    )
    assert (ran.returncode, (tmp_path / "mine").read_bytes()) == (1, content)
    assert cause in ran.stderr


def test_players_who_save_to_one_file_at_once_keep_each_others_cases(program, tmp_path, saved):
    seen, shared_file, expected = (
        twin.undisturbed(views("focus")),
        tmp_path / "them.cases",
        tmp_path / "python.cases",
    )
    parts, calls = [seen[start : start + 15] for start in range(10, 70, 15)], []
    for path in (shared_file, expected):
        path.write_bytes(saved.read_bytes())
    for number, part in enumerate(parts):
        (tmp_path / str(number)).mkdir()
        calls.append(saving(program, tmp_path / str(number), part, "l", 12, shared_file))
        twin.in_python(predictor := ActionPredictor(capacity=12), part, "l")
        predictor.cases.add_to(expected)
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    assert [player.wait() for player in [subprocess.Popen(call, **quiet) for call in calls * 2]] == [0] * 8
    found, wanted = read_case_base(shared_file), read_case_base(expected)
    assert len(found.actions) > len(read_case_base(saved).actions) + 30
    assert (len(found.passes), found.capacity) == (len(wanted.passes), wanted.capacity)
    np.testing.assert_allclose(np.sort(found.actions, axis=0), np.sort(wanted.actions, axis=0), atol=1e-9)


def test_loaded_cases_that_were_replaced_leave_the_file(program, tmp_path):
    small, path = ActionPredictor(capacity=5), tmp_path / "them.cases"
    small.learn_match(match("right_side"), "r")
    small.save(path)
    seen = twin.undisturbed(views("focus"))
    subprocess.run(saving(program, tmp_path, seen, "l", path, path), check=True, capture_output=True)
    assert [situation.side for situation, _ in ActionPredictor.load(path).cases] == ["l"] * 5


@pytest.mark.parametrize(
    "compiler", [["c++", "-x", "c++", "-std=c++11"], ["i686-w64-mingw32-gcc", "-x", "c"]]
)
def test_it_compiles_without_a_warning(command, tmp_path, compiler):
    if shutil.which(compiler[0]) is None:
        pytest.skip(f"{compiler[0]} is not on the PATH")
    assert command("soccer", "export", "--out", tmp_path / "predictor.h").status == 0
    (tmp_path / "user").write_text('#include "predictor.h"\n#include "predictor.h"\n')
    subprocess.run([*compiler, *twin.WARNINGS, "-fsyntax-only", tmp_path / "user"], check=True)


def test_literals_read_back_in_c(tmp_path):
    text = 'é1 "a" \\ ??/ */ \n%s'
    source = f"""#include <stdio.h>
        int main(void) {{
            const char *words[] = {array([text] * 12)};
            float table[2][2] = {array(np.array([[0.1, 1e-20], [3, 1e20]], np.float32))};
            int same = table[0][0] == 0.1f && table[1][1] == 1e20f && {literal(1 / 3)} == 1. / 3;
            printf("%s %d", words[11], same);
        }}"""
    subprocess.run(
        ["cc", "-std=c99", "-x", "c", "-", "-o", tmp_path / "a"], input=source.encode(), check=True
    )
    assert subprocess.check_output([tmp_path / "a"]).decode() == f"{text} 1"
