"""The two papers that counterplay grew from, each reproduced from data with one call.

`weber` and `gabel2015` each have a `reproduce`, and `learners` has the 2009 learners for scikit-learn.
Import them by name: `weber` and `learners` need the extra `papers`. Brood War in the 2009 paper's layout,
which needs no extra, is in `features2009` (reading) and `vectors2009` (writing).
"""
