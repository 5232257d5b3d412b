"""The 2009 learners: scikit-learn's contract, and each algorithm against a slow or a worked version."""

import numpy as np
import pytest
from scipy.stats import entropy
from sklearn.ensemble import GradientBoostingRegressor, VotingClassifier
from sklearn.linear_model import LinearRegression
from sklearn.metrics import mutual_info_score
from sklearn.tree import DecisionTreeRegressor
from sklearn.utils.estimator_checks import check_estimator

from counterplay import UsageError
from counterplay.papers import features2009
from counterplay.papers.learners import (
    AdditiveRegressor,
    AkaikeRegressor,
    C45Classifier,
    LogitBoostClassifier,
    M5Regressor,
    NNgeClassifier,
    RuleSetClassifier,
    StateLatticeClassifier,
)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def sparse_frames(rng, rows=200, columns=4):
    """Like the paper's rows: mostly zeros, with ties, and three noisy classes."""
    X = rng.integers(1, 40, (rows, columns)) * (rng.random((rows, columns)) < 0.6)
    return X.astype(float), np.digitize(X[:, 0] - X[:, 1] + rng.normal(0, 6, rows), [-8, 8])


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize(
    "estimator",
    [
        AdditiveRegressor(n_estimators=20),
        AkaikeRegressor(),
        C45Classifier(),
        LogitBoostClassifier(n_estimators=10),
        M5Regressor(),
        NNgeClassifier(),
        RuleSetClassifier(columns={"nexus#2": 0, "stargate": 1}),
        StateLatticeClassifier(),
    ],
    ids=lambda estimator: type(estimator).__name__,
)
def test_passes_scikit_learns_checks(estimator):
    assert sum(result["status"] == "passed" for result in check_estimator(estimator)) > 40


@pytest.mark.parametrize(
    "estimator",
    [
        C45Classifier(confidence=0.9),
        C45Classifier(min_samples_leaf=0),
        LogitBoostClassifier(learning_rate=0),
        NNgeClassifier(bins=0),
        M5Regressor(min_samples_leaf=0),
    ],
    ids=repr,
)
def test_refuses_a_senseless_setting(estimator):
    with pytest.raises(ValueError, match="must be"):
        estimator.fit([[0], [1]], [0, 1])


@pytest.mark.parametrize("learner", [C45Classifier, LogitBoostClassifier, NNgeClassifier])
def test_parts_neighbouring_floats(learner):
    low = np.nextafter(1, 2)
    X, y = np.repeat([low, np.nextafter(low, 2)], 10)[:, None], np.repeat([0, 1], 10)
    assert learner().fit(X, y).score(X, y) == 1


def test_c45_splits_by_gain_ratio_among_the_above_average_gains(rng):
    X, y = sparse_frames(rng)
    candidates = []
    for feature, values in enumerate(X.T):
        cuts = [cut for cut in np.unique(values) if 7 <= (values <= cut).sum() <= len(X) - 7]
        gain, cut = max((mutual_info_score(values <= cut, y), cut) for cut in cuts)
        gain -= np.log(len(cuts)) / len(X)
        if gain > 0:
            candidates.append((gain / entropy(np.bincount(values <= cut)), gain, feature, cut))
    average = np.mean([gain for _, gain, *_ in candidates])
    *_, feature, cut = max(each for each in candidates if each[1] >= average)

    tree = C45Classifier(confidence=0.5).fit(X, y).tree_
    assert (tree.feature[0], tree.threshold[0]) == (feature, cut)


def test_c45_prunes_more_at_a_lower_confidence(rng):
    X, y = sparse_frames(rng, 600)
    models = [C45Classifier(confidence=confidence).fit(X, y) for confidence in (0.5, 0.25, 0.001)]
    leaves = [len(set(model.tree_.leaves(X))) for model in models]
    assert leaves[0] > leaves[1] > leaves[2] > 1
    for model in models:  # Raising a subtree sends other rows to its leaves.
        reached = model.tree_.leaves(X)
        assert all(
            (model.counts_[leaf] == np.bincount(y[reached == leaf], minlength=3)).all()
            for leaf in set(reached)
        )


def test_logitboost_is_friedmans_algorithm(rng):
    X, y = sparse_frames(rng)
    truth, scores = np.eye(3)[y], np.zeros((len(X), 3))

    def probabilities():
        return np.exp(scores) / np.exp(scores).sum(axis=1, keepdims=True)

    for _ in range(8):
        p = probabilities()
        responses = np.clip((truth - p) / (p * (1 - p)), -3, 3)
        weights = (truth - p) / responses
        stumps = [DecisionTreeRegressor(max_depth=1).fit(X, responses[:, k], weights[:, k]) for k in range(3)]
        steps = np.array([stump.predict(X) for stump in stumps]).T
        scores += 0.5 * 2 / 3 * (steps - steps.mean(axis=1, keepdims=True))
    assert LogitBoostClassifier(n_estimators=8).fit(X, y).predict_proba(X) == pytest.approx(probabilities())


def test_logitboost_without_evidence_gives_the_class_shares():
    model = LogitBoostClassifier().fit(np.zeros((10, 2)), [0] * 7 + [1] * 3)
    assert model.predict_proba([[5, 5]])[0] == pytest.approx([0.7, 0.3])


def test_nnge_boxes_hold_their_examples_and_never_meet(rng):
    X, y = sparse_frames(rng)
    model = NNgeClassifier().fit(X, y)
    low, high = model.low_.T, model.high_.T
    meet = ((low[:, None] <= high) & (high[:, None] >= low)).all(axis=2)
    assert meet.sum() == len(low) < len(X) / 2
    latest = {tuple(row): label for row, label in zip(X, y, strict=True)}
    assert model.predict([*latest]).tolist() == [*latest.values()]


def test_nnge_weighs_features_by_mutual_information(rng):
    X, y = sparse_frames(rng)
    spans = np.ptp(X, axis=0)
    intervals = np.minimum((X - X.min(axis=0)) / spans * 5, 4).astype(int)
    information = [mutual_info_score(column, y) for column in intervals.T]
    assert NNgeClassifier().fit(X, y).scales_ * spans == pytest.approx(information)


def test_nnge_splits_a_box_that_another_class_falls_in():
    model = NNgeClassifier().fit([[1], [2], [8], [9], [5]], [*"aaaab"])
    assert sorted(zip(model.low_[0], model.high_[0], strict=True)) == [(1, 2), (5, 5), (8, 9)]


def test_lattice_knows_sets_of_items_and_what_comes_next():
    X = [[1, 2, 0], [2, 1, 0], [5, 9, 0], [1, 0, 2], [0, 0, 0]]
    model = StateLatticeClassifier().fit(X, ["rush", "rush", "tech", "tech", "Unknown"])
    assert model.predict([[70, 30, 0], [3, 0, 3], [1, 1, 1]]).tolist() == ["rush", "tech", "Unknown"]
    assert model.predict_proba([[1, 1, 0]])[0] == pytest.approx([0, 2 / 3, 1 / 3])
    assert model.predict_next([[0, 0, 0], [4, 0, 0], [0, 4, 0], [1, 1, 0]]).tolist() == [0, 1, 0, -1]


def protoss(**frames):
    return [frames.get(item, 0) for item in features2009.columns()["Protoss"].values()]


def test_rule_set_follows_figure_3_even_with_numbered_classes():
    X = [
        protoss(citadel_of_adun=5000, templar_archives=6000, stargate=5500),
        protoss(citadel_of_adun=5000, stargate=4000),
        protoss(robotics_facility=5000),
    ]
    y = ["FastDT", "Carrier", "Unknown"]
    assert RuleSetClassifier().fit(X, y[::-1]).predict(X).tolist() == y
    assert VotingClassifier([("rules", RuleSetClassifier())]).fit(X, y).predict(X).tolist() == y


def test_rule_set_refuses_another_races_columns():
    with pytest.raises(UsageError, match=r"56 feature.*Zerg columns are 48"):
        RuleSetClassifier("Zerg").fit([protoss()], ["Unknown"])


def test_akaike_is_backward_selection_by_refitting(rng):
    X = rng.normal(size=(60, 8)) * np.arange(1, 9) + 1e4
    y = X[:, :3] @ [3, -2, 0.1] + rng.normal(size=60)

    def refit(kept):
        model = LinearRegression().fit(X[:, kept], y)
        return model, ((model.predict(X[:, kept]) - y) ** 2).sum()

    kept = list(range(8))
    model, error = refit(kept)
    variance = error / (60 - 9)
    while True:
        fewer = np.delete(kept, abs(model.coef_ * X[:, kept].std(axis=0)).argmin())
        if refit(fewer)[1] - error > 2 * variance:
            break
        kept, (model, error) = fewer, refit(fewer)

    ours = AkaikeRegressor().fit(X, y)
    assert 2 <= len(kept) < 8
    assert np.flatnonzero(ours.coef_).tolist() == list(kept)
    assert ours.predict(X) == pytest.approx(model.predict(X[:, kept]))


def test_akaike_does_not_extrapolate_from_near_twins(rng):
    x, y = rng.normal(size=(2, 50))
    X = np.column_stack([x, x, x + 1e-3 * y, np.full(50, 0.1)])
    assert abs(AkaikeRegressor().fit(X, x + y).predict([[1, 1, 0, 7]])) < 3


def test_m5_finds_the_lines_of_a_broken_line(rng):
    x = rng.uniform(-1, 1, (400, 1))
    y = np.where(x > 0, 10 + 3 * x, -5 * x)[:, 0] + rng.normal(0, 0.01, 400)
    sharp = M5Regressor(smoothing=0).fit(x, y)
    assert len(set(sharp.tree_.leaves(x))) == 2
    assert sharp.predict([[-2], [2]]) == pytest.approx([10, 16], abs=0.02)


def test_m5_smooths_toward_the_parent():
    X, y = np.repeat([0, 1, 2], 5)[:, None], np.repeat([0.0, 9.0, 0.0], 5)
    model = M5Regressor().fit(X, y)
    # The first five rows are a leaf under the root, whose best line is flat at 3.
    assert model.predict([[0]]) == pytest.approx((5 * 0 + 15 * 3) / (5 + 15))


def test_additive_regression_answers_as_scikit_learn_does(rng):
    X, y = sparse_frames(rng)
    theirs = GradientBoostingRegressor(max_depth=1, learning_rate=0.5, random_state=0).fit(X, y)
    assert AdditiveRegressor().fit(X, y).predict(X + 0.25) == pytest.approx(theirs.predict(X + 0.25))
