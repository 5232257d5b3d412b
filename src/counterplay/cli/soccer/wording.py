"""How the soccer commands put figures."""

import math


def figure(value: float, decimals: int) -> str:
    return "-" if math.isnan(value) else f"{value:.{decimals}f}"


def share(value: float) -> str:
    return "-" if math.isnan(value) else f"{value:.1%}"
