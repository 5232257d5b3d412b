"""A chart's axis in frames, labelled with the game's clock."""

from typing import Any

from counterplay.strategy.game.clock import Clock

_ROUND_STEPS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600)
_MOST_TICKS = 9


def time_axis(last_frame: float, clock: Clock) -> dict[str, Any]:
    second = 1000 / clock.frame_ms if clock.frame_ms else 1
    steps = [each * second for each in _ROUND_STEPS]
    step = next((each for each in steps if last_frame <= _MOST_TICKS * each), last_frame / _MOST_TICKS)
    ticks = [round(count * step) for count in range(int(last_frame / step) + 2)]
    return {"tickvals": ticks, "ticktext": [*map(clock.text, ticks)], "range": [0, 1.01 * max(last_frame, 1)]}
