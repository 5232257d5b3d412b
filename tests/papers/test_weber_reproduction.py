"""`reproduce strategy`: its protocols and files on invented games, and its figures on the real ones."""

import csv
import os
import re
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from papers.invented_games import ROWS, write_data_set

import counterplay
from counterplay.papers import learners, weber
from counterplay.papers.weber import crossvalidation, data, own_model, reproduction
from counterplay.papers.weber.published import printed
from counterplay.papers.weber.questions import StrategyQuestion, TimingQuestion

QUICK_LEARNERS = {"NNge", "J48", "kNN", "LogitBoost", "Lattice", "RuleSet"}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """Invented games, with two folds and two rounds of boosting so that a whole run takes seconds."""
    monkeypatch.setattr(data, "FOLDS", 2)
    monkeypatch.setattr(reproduction, "FOLDS", 2)
    boosted, additive = learners.LogitBoostClassifier, learners.AdditiveRegressor
    monkeypatch.setitem(crossvalidation.CLASSIFIERS, "LogitBoost", lambda race: boosted(n_estimators=2))
    monkeypatch.setitem(crossvalidation.REGRESSORS, "Additive", partial(additive, n_estimators=2))
    return write_data_set(tmp_path / "data", monkeypatch)


@pytest.fixture
def reproduce(command, folder, tmp_path):
    return partial(command, "reproduce", "strategy", "--data", folder, "--out", tmp_path / "out", "--jobs", 1)


@pytest.fixture(scope="module")
def real(shared):
    return weber.read_vectors(shared / "broodwar/weber")


@pytest.fixture(scope="module")
def weka(shared):
    return {
        tuple(row.values())[1:5]: float(row["value"]) for row in rows_of(shared / "papers/weka-results.csv")
    }


def rows_of(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def test_a_question_shows_nothing_from_after_its_moment(folder):
    games = weber.read_vectors(folder)["ZvT"]
    clear = StrategyQuestion("ZvT", 5000).shown(games)
    assert np.array_equal(clear > 0, (games.frames > 0) & (games.frames <= 5000))
    noise = StrategyQuestion("ZvT", 5000, noise_frames=300).shown(games) - clear
    assert -300 <= noise.min() < -200 < 200 < noise.max() <= 300
    assert not noise[clear == 0].any()
    assert 0.3 < StrategyQuestion("ZvT", 5000, missing=0.5).shown(games)[clear > 0].astype(bool).mean() < 0.7

    lair = TimingQuestion("ZvT", "lair")
    asked = lair.asked(games)
    inputs = lair.inputs(asked, "clean")
    assert inputs.shape == (ROWS - 1, len(games.columns))
    assert (inputs <= asked.of("lair")[:, None]).all()
    assert not inputs[:, games.items.index("lair")].any()
    assert lair.inputs(asked, "paper").shape[1] == len(games.columns) + len(set(asked.labels))


def test_quick_writes_table_5_alone_and_deletes_nothing(reproduce, tmp_path):
    out = tmp_path / "out"
    out.mkdir()
    (out / "table6.csv").write_text("from another run")
    outcome = reproduce("--quick")
    assert outcome.status == 0
    assert "100% done" in outcome.err
    assert re.search(r"NNge +\(0\.69\) [01]\.\d{3}", outcome.out)
    assert sorted(file.name for file in out.iterdir()) == ["table5.csv", "table6.csv"]
    assert (out / "table6.csv").read_text() == "from another run"
    rows = rows_of(out / "table5.csv")
    assert [*rows[0]][:6] == ["protocol", "frame", "learner", "matchup", "accuracy", "published"]
    assert {row["learner"] for row in rows} == QUICK_LEARNERS
    assert len(rows) == 2 * 2 * len(QUICK_LEARNERS) * 9


def test_an_interrupted_write_leaves_the_old_table(tmp_path, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    weber.Table.of("learner accuracy", [("J48", 2 / 3)]).save(tmp_path / "table.csv")
    monkeypatch.setattr(os, "fsync", interrupt)
    with pytest.raises(KeyboardInterrupt):
        weber.Table.of("learner accuracy", [("J48", 1.0)]).save(tmp_path / "table.csv")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["learner,accuracy\nJ48,0.6667\n"]


def test_refuses_an_unusable_out_before_the_run(reproduce, tmp_path):
    (tmp_path / "out").write_text("a file")
    outcome = reproduce()
    assert outcome.status == 1 and "table1.csv: cannot be written (not a directory)" in outcome.err


def test_the_whole_run_gives_every_table_and_a_page(reproduce, tmp_path, monkeypatch, browse):
    monkeypatch.setattr(own_model, "train", lambda *_, **__: counterplay.load_model())
    outcome = reproduce("--json")
    assert outcome.status == 0
    names = {f"table{n}" for n in (1, 4, 5, "5_overall", 6, 7, 8)} | {
        f"figure{n}" for n in (1, 2, *range(4, 10))
    }
    assert (
        {file.stem for file in (tmp_path / "out").glob("*.csv")}
        == names | {"foresight"}
        == {*weber.TABLE_NAMES}
    )
    for file in (tmp_path / "out").glob("*.csv"):  # A second run may replace them.
        assert weber.RESULTS.recognises(file.read_bytes())
    with_model = {row["table"] for row in outcome.records if row.get("learner") == "counterplay"}
    assert with_model == {"foresight", *names} - {"table1", "table4", "figure1", "figure2", "figure9"}

    foresight = rows_of(tmp_path / "out/foresight.csv")[0]
    assert (foresight["learner"], float(foresight["published"])) == ("NNge", pytest.approx(3.13, abs=0.01))
    page = browse(tmp_path / "out/index.html", width=400)
    assert page.locator(".chart:has([data-tip])").count() == 15
    assert "(4:02)" in page.locator("tr", has_text="metabolic_boost").first.inner_text()
    assert page.evaluate("document.documentElement.scrollWidth") == 400


def test_our_model_is_trained_on_none_of_its_test_rows(folder, monkeypatch):
    models = []

    def train_briefly(games, effort):
        models.append(counterplay.train(games, effort=effort / 25))
        return models[-1]

    monkeypatch.setattr(own_model, "train", train_briefly)
    zerg = [games.cleaned() for games in weber.read_vectors(folder).values() if games.race == "Zerg"]
    question = StrategyQuestion("ZvT", 100_000)
    scores = own_model.score_fold("clean", zerg, 1, [question])
    assert scores["clean", "counterplay", question].tolist() == [1] * 15
    for games in zerg:
        assert [*map(models[0].was_trained_on, games.timelines(games.frames))] == [True] * 15 + [False] * 15


def test_the_rules_give_every_label_of_the_data_set(real):
    for games in real.values():
        rules = learners.RuleSetClassifier(games.race).fit(games.frames, games.labels)
        assert rules.score(games.frames, games.labels) == 1


def test_classifiers_agree_with_weka_and_the_lattice_with_the_paper(real, weka):
    question = StrategyQuestion("PvT", 10_000)
    scores = crossvalidation.recognise("paper", real["PvT"], [*QUICK_LEARNERS], [question])
    for name in "NNge", "J48", "kNN", "LogitBoost":
        expected = weka["paper", "10000", name, "PvT"]
        assert scores["paper", name, question].mean() == pytest.approx(expected, abs=0.015)
    lattice = printed("table5", "Lattice 10000", "PvT")
    assert scores["paper", "Lattice", question].mean() == pytest.approx(lattice, abs=0.02)


def test_regressors_agree_with_weka(real, weka):
    question = TimingQuestion("ZvT", "consume")
    for (_, name, _), errors in crossvalidation.time_item("paper", real["ZvT"], question).items():
        expected = weka["paper", "ZergConsume", name, "ZvT"]
        assert errors.mean() == pytest.approx(expected, abs=0.5 if name == "ZeroR" else 0.15 * expected)


def test_nearest_neighbour_bears_noise_best_and_the_lattice_collapses(real):
    noisy, missing = (
        StrategyQuestion("PvT", 7500, noise_frames=3000),
        StrategyQuestion("PvT", 7500, missing=0.3),
    )
    names = ["kNN", "NNge", "LogitBoost", "Lattice"]
    scores = crossvalidation.recognise("paper", real["PvT"], names, [noisy, missing])
    assert sorted(names, key=lambda name: -scores["paper", name, noisy].mean()) == names
    assert [scores["paper", name, missing].mean() > 0.5 for name in names] == [True, True, True, False]


def test_the_manuals_example_runs(folder, tmp_path, monkeypatch):
    manual = (Path(__file__).parents[2] / "docs/for-researchers.md").read_text("utf-8")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(weber, "download", lambda: folder)
    names = {}
    for example in re.findall(r"```python\n(.*?)```", manual, re.DOTALL):
        exec(example, names)
    assert len(names["accuracies"]) == 5
