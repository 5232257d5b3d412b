"""The engine's arrays. The batch is always the last axis, so one case and many run the same code."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Frames = Floats
"""Frames, one row for each item and one column for each case. Infinity is "no bound"."""

NEVER = np.float32(np.inf)
