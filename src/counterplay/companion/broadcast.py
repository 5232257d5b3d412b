"""What a caster's overlay shows: a game as it stood at the time on his clock, and nothing later."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from counterplay.broodwar import CLOCK, bundled
from counterplay.broodwar.forecasting import forecast
from counterplay.broodwar.game import Game, Player
from counterplay.broodwar.naming import shown_labellings
from counterplay.broodwar.notation import BuildLine, build_lines
from counterplay.errors import UsageError
from counterplay.strategy.game.clock import LAST_FRAME
from counterplay.strategy.history import History

SPEEDS = (1, 2, 4, 8, 16)
"""Those of the game's replay viewer."""
_FRAMES_A_SECOND = 1000 / (CLOCK.frame_ms or 1)


@dataclass(frozen=True, slots=True)
class Standing:
    """One player at one time. It holds nothing that a viewer of the replay could not know by then."""

    name: str
    race: str
    lines: tuple[BuildLine, ...]
    labels: Mapping[str, Mapping[str, float]]
    """The forecast by labelling, the likeliest first. Empty in a game that the model does not hold for."""
    coming: tuple[tuple[str, int], ...]
    """The names of what he is expected to begin next, each with its likeliest frame."""


class Broadcast:
    """A game on the air, under a clock that the caster runs by hand."""

    def __init__(self, seconds: Callable[[], float] = time.monotonic) -> None:
        self._seconds = seconds
        self.put_on(None)

    def put_on(self, game: Game | None, history: History | None = None) -> None:
        """Its clock is paused, at 0:00. `history` is what its forecasts start from."""
        self._history = history
        self.game, self.is_running, self.speed, self.is_swapped = game, False, 1, False
        self._shown: tuple[int, list[Standing]] | None = None
        self.set(0)

    @property
    def frame(self) -> int:
        passed = (self._seconds() - self._set_at) * self.is_running * self.speed
        return min(self._set_to + int(passed * _FRAMES_A_SECOND), LAST_FRAME)

    def set(self, frame: int) -> None:
        self._set_to, self._set_at = max(frame, 0), self._seconds()

    def run(self, is_running: bool, speed: int = 1) -> None:
        if speed not in SPEEDS:
            raise UsageError(f"the speeds are {', '.join(map(str, SPEEDS))}, and {speed} is none of them")
        self.set(self.frame)
        self.is_running, self.speed = is_running, speed

    def standings(self, frame: int) -> list[Standing]:
        """Each player's build and forecast, from the orders up to the start of that second alone."""
        second = min(frame, CLOCK.frames(CLOCK.text(frame)))
        if self.game and not (self._shown and self._shown[0] == second):
            self._shown = second, [_standing(each, second, self._history) for each in self.game.players]
        return self._shown[1][:: -1 if self.is_swapped else 1] if self._shown else []


def _standing(player: Player, frame: int, history: History | None) -> Standing:
    timeline, faction = player.timeline, bundled.rulebook().catalog.factions[player.race]
    # Past the end all stays as it last stood: that a game is over would settle its labels.
    frame = min(frame, max(timeline.last_frame - 1, 0))
    first = timeline.starts.known_at(frame) if timeline.starts else timeline.first
    lines = build_lines(faction, first, player.playback and player.playback.up_to(frame))
    so_far = tuple(line for line in lines if line.frame <= frame)
    if player.no_forecast:
        return Standing(player.name, player.race, so_far, {}, ())
    now = forecast(player, frame, history=history)
    labels = {name: now.labels[name] for name in shown_labellings(now.labels)}
    coming = tuple((each.item.name, each.median) for each in now.expected if each.median)
    return Standing(player.name, player.race, so_far, labels, coming)
