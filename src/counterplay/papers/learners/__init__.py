"""The learners of Weber and Mateas 2009 that scikit-learn lacks, as scikit-learn estimators."""

from counterplay.errors import needs_extra

with needs_extra("papers"):
    from counterplay.papers.learners.additive import AdditiveRegressor
    from counterplay.papers.learners.c45 import C45Classifier
    from counterplay.papers.learners.lattice import StateLatticeClassifier
    from counterplay.papers.learners.linear import AkaikeRegressor
    from counterplay.papers.learners.logitboost import LogitBoostClassifier
    from counterplay.papers.learners.m5 import M5Regressor
    from counterplay.papers.learners.nnge import NNgeClassifier
    from counterplay.papers.learners.ruleset import RuleSetClassifier

__all__ = [
    "AdditiveRegressor",
    "AkaikeRegressor",
    "C45Classifier",
    "LogitBoostClassifier",
    "M5Regressor",
    "NNgeClassifier",
    "RuleSetClassifier",
    "StateLatticeClassifier",
]
