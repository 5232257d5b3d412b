"""The paper's rule set as a classifier: the `weber2009` labelling, applied as if the game ended here."""

from collections.abc import Mapping

import numpy as np
from sklearn.utils import Tags

from counterplay.broodwar import bundled
from counterplay.errors import UsageError
from counterplay.papers import features2009
from counterplay.papers.learners.estimator import Classifier, Floats, Indices
from counterplay.strategy.evidence import LATEST, Evidence, no_bounds
from counterplay.strategy.inference.structs import NEVER, REPLAY

LABELLING = "weber2009"


class RuleSetClassifier(Classifier):
    """The label that a race's rules give to the frames of first orders, with zero for "not ordered".

    `columns` gives the position of each item in a row; without it, rows are laid out as in the paper's data.
    Fitting only names the answers: a label of the rules that is not among the classes, as when those are
    numbered, stands for the commonest class of the training rows that get it.
    """

    def __init__(self, race: str = "Protoss", *, columns: Mapping[str, int] | None = None) -> None:
        self.race = race
        self.columns = columns

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # On anything but Brood War.
        return tags

    def _fit(self, X: Floats, labels: Indices) -> None:
        rulebook = bundled.rulebook()
        faction = rulebook.catalog.faction(self.race)
        columns = self.columns or {
            item: place for place, item in enumerate(features2009.columns()[faction.name].values())
        }
        needed = max(columns.values()) + 1
        if X.shape[1] < needed or (X.shape[1] > needed and not self.columns):
            raise UsageError(f"X has {X.shape[1]} feature(s), but the {faction.name} columns are {needed}")
        self.item_rows_ = [faction.row[rulebook.catalog.item(faction, item).key] for item in columns]
        self.positions_ = list(columns.values())

        rules = rulebook.rules(faction)
        names, classes = rules.labels[rules.spans[LABELLING]], self.classes_.tolist()
        counts = np.zeros((len(names), len(classes)))
        np.add.at(counts, (self._verdicts(X), labels), 1)
        commonest = np.where(counts.any(axis=1), counts.argmax(axis=1), np.bincount(labels).argmax())
        self.labels_: Indices = np.array(
            [classes.index(name) if name in classes else commonest[place] for place, name in enumerate(names)]
        )

    def _predict(self, X: Floats) -> Indices:
        return self.labels_[self._verdicts(X)]

    def _verdicts(self, X: Floats) -> Indices:
        rulebook = bundled.rulebook()
        faction = rulebook.catalog.faction(self.race)
        bounds, frames = no_bounds(len(faction.items), len(X)), X.T[self.positions_]
        bounds[: LATEST + 1] = NEVER
        bounds[: LATEST + 1, self.item_rows_] = np.where(frames > 0, np.ceil(frames), NEVER)
        anybody = np.zeros(len(X), np.intp)
        evidence = Evidence(
            bounds,
            anybody,
            anybody,
            anybody + REPLAY,
            np.zeros((len(rulebook.catalog.watched), len(X)), np.float32),
        )
        verdicts: Indices = rulebook.possible(faction, evidence)[
            rulebook.rules(faction).spans[LABELLING]
        ].argmax(axis=0)
        return verdicts
