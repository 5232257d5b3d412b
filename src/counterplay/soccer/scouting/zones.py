"""The pitch in zones. Here, as everywhere in a scouting report, the team attacks towards +x."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from counterplay.soccer.geometry import GOAL_X, TOUCH_LINE_Y

DEPTHS = ("near own goal", "own half", "midfield", "opponents' half", "near opponents' goal")
LANES = ("left", "centre", "right")
ZONES = tuple(f"{depth}, {lane}" for depth in DEPTHS for lane in LANES)
LENGTH_M, WIDTH_M = 2 * GOAL_X / len(DEPTHS), 2 * TOUCH_LINE_Y / len(LANES)


def zone_of(x: ArrayLike, y: ArrayLike) -> NDArray[np.int64]:
    """An index into `ZONES` for each place. One off the pitch is in the nearest zone."""
    depth = np.clip(np.add(x, GOAL_X) // LENGTH_M, 0, len(DEPTHS) - 1)
    lane = np.clip(np.add(y, TOUCH_LINE_Y) // WIDTH_M, 0, len(LANES) - 1)
    return np.asarray(depth * len(LANES) + lane, np.int64)


def corner_of(zone: int) -> tuple[float, float]:
    """The zone's least x and y."""
    depth, lane = divmod(zone, len(LANES))
    return depth * LENGTH_M - GOAL_X, lane * WIDTH_M - TOUCH_LINE_Y
