"""The C header and the Java class against Python, and against whatever a bot may pass them."""

import random

import pytest
from bots.support_comparison import agree
from bots.support_games import VERBS
from bots.support_header import Header, JavaClass, fuzz_inputs, untrained

from counterplay import bots

INT_MIN, INT_MAX = -(2**31), 2**31 - 1
BY_ID = ["unit", "upgrade", "tech", "research", "gone", "my_unit"]


def test_it_gives_pythons_answers(exported):
    agree(exported, fuzz_inputs(200))


@pytest.mark.parametrize("which", ["awkward_header", "awkward_java"])
def test_a_game_of_turns_with_awkward_names_gives_pythons_answers(request, which):
    agree(request.getfixturevalue(which), 200)


@pytest.mark.parametrize("language", [lambda *both: Header(*both, ["-O0"]), JavaClass], ids=["c", "java"])
def test_a_model_without_labels_gives_timings(tmp_path, language):
    catalog = {"horizon": 100, "frame_ms": 1000, "factions": {"all": {"units": {"a": {}, "b": {}, "c": {}}}}}
    agree(language(untrained(catalog, {}), tmp_path), 30)


@pytest.mark.parametrize("which", ["awkward_header", "awkward_java"])
def test_a_faction_that_was_never_trained_orders_nothing(request, which):
    *_, timing, chances = request.getfixturevalue(which).run(
        ["start 1 0 -1", "forecast 9", "timing 1", "within 1 9"]
    )
    assert (timing, chances) == ([0, 0, 0, -1, -1, -1, -1], [0] * 5)


def test_three_workers_at_my_base_are_a_worker_rush_until_a_fighter_comes(exported):
    probes = [line for unit in range(3) for line in (f"unit 64 {unit} 1500 0 1 3", "forecast 1500", "rushes")]
    answers = exported.run(["start 2 1 -1", *probes, "unit 65 9 4000 0 1 3", "forecast 4000", "rushes"])
    assert [each[2] for each in answers[3::3]] == [0, 0, 1, 0]


def test_a_frame_that_goes_backwards_counts_as_the_last(exported):
    def spire_after_a_lair(frame):
        return exported.run(
            ["start 0 1 -1", "unit 132 1 6000 0 1 1", f"unit 141 2 {frame} 0 1 1", "forecast 0"]
        )[-1]

    assert spire_after_a_lair(100) == spire_after_a_lair(6000) != spire_after_a_lair(9000)
    assert spire_after_a_lair(100)[0] == 6000


def test_what_is_ignored_changes_nothing(exported):
    nonsense = ["unit 999 1 50 0 1 1", "unit -1 1 50 0 1 1", "unit 65 1 9000 0 1 1", "unit 142 1 -5 0 1 1"]
    nonsense += [f"unit 142 1 {INT_MAX} 0 1 1", "upgrade 27 0 9000", "tech 77 9000", "looked 3 9000"]
    _, *taken, after = exported.run(["start 0 1 -1", *nonsense, "forecast 2000"])
    assert taken == [[0]] * len(nonsense)
    assert after == exported.run(["start 0 1 -1", "forecast 2000"])[-1]


def test_any_numbers_at_all_leave_sound_probabilities(exported):
    rng, lines = random.Random(1), []

    def numbers():
        pools = [(INT_MIN, -1, INT_MAX, 2**24 - 1, 2**24), range(4), range(4), range(240), range(20_000)]
        share = rng.choice(["nan", "inf", "-inf", "0.5", "1e300", "0", "1"])
        return " ".join(str(rng.choice(rng.choice(pools))) for _ in range(6)) + f" |{share}"

    for _ in range(fuzz_inputs(6000) // 30):
        verbs = rng.choices([*VERBS, *BY_ID, "unit", "looked", "glanced", "mine"], k=24)
        lines += [
            f"{verb} {numbers()}"
            for verb in (
                "start",
                *verbs,
                "forecast",
                "timing",
                "ready",
                "quantile",
                "within",
                "army",
                "rushes",
            )
        ]
    for line, answer in zip(lines, exported.run(lines), strict=True):
        if line.startswith("forecast"):
            assert sum(answer[2:]) == pytest.approx(len(exported.model.rulebook.labellings), abs=1e-4)
        elif line.startswith(("timing", "ready", "within", "rushes")):
            assert all(0 <= probability <= 1 for probability in answer[:2]), line


def test_a_predicate_holds_as_in_python(exported):
    probabilities = [0.5, 0.61, 0.5, 0.41, 0.39, 0.59, 0.7]
    predicate = bots.Predicate(float, on=0.6, off=0.4)
    expected = [[predicate(each)] for each in probabilities]
    assert (
        exported.run(f"holds |{each}" for each in probabilities)
        == expected
        == [[0], [1], [1], [1], [0], [0], [1]]
    )
