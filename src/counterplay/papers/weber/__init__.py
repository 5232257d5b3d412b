"""Weber and Mateas 2009, "A Data Mining Approach to Strategy Prediction": its tables, from its own data.

The paper leaves some of its method out. This is the evidence for how it is read here:

- On a minute of 1,000 frames, the ZeroR column of Table VI and the rule set's curves come out, and neither
  depends on a learner's details.
- At minute 0 of Figure 4 its lattice scores 0.245. That is the sum of the squared class shares, as from a
  random draw, and not the largest share.
- In Figure 6 the lattice, which ignores times, is unharmed until just after one minute of noise. Only noise
  of either sign, and of at most that size, first pushes a Pylon below zero there.

Its files write "never" as -1. That becomes 0, like every order after the cut-off, because a learner that can
tell "never" from "not yet" sees the future.
"""

from counterplay.errors import needs_extra

with needs_extra("papers"):
    from counterplay.papers.weber.data import SOURCE, Vectors, download, read_vectors
    from counterplay.papers.weber.reproduction import TABLE_NAMES, reproduce
    from counterplay.papers.weber.table import RESULTS, Table
    from counterplay.papers.weber.tables import overall

__all__ = [
    "RESULTS",
    "SOURCE",
    "TABLE_NAMES",
    "Table",
    "Vectors",
    "download",
    "overall",
    "read_vectors",
    "reproduce",
]
