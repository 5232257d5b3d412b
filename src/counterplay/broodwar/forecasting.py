"""The engine's entry points, with the bundled Brood War model as their default."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, overload

from counterplay.errors import InputError
from counterplay.strategy import opponent
from counterplay.strategy.history import History
from counterplay.strategy.model import Model, read_model
from counterplay.strategy.timeline import Timeline

if TYPE_CHECKING:
    from counterplay.broodwar.game import Player
    from counterplay.files import StrPath
    from counterplay.strategy.forecast import Forecast
    from counterplay.strategy.game.clock import Time

BUNDLED_MODEL = Path(__file__).with_name("data") / "model.safetensors"


def load_model(path: StrPath | None = None) -> Model:
    """A model that `train` wrote; without a path, the bundled one."""
    return _bundled_model() if path is None else read_model(path)


@cache
def _bundled_model() -> Model:
    return read_model(BUNDLED_MODEL)


@overload
def forecast(
    player: Player | Timeline, at: Time, *, model: Model | None = None, history: Earlier | None = None
) -> Forecast: ...
@overload
def forecast(
    player: Sequence[Player | Timeline],
    at: Time | Sequence[Time],
    *,
    model: Model | None = None,
    history: Earlier | None = None,
) -> list[Forecast]: ...
def forecast(
    player: Player | Timeline | Sequence[Player | Timeline],
    at: Time | Sequence[Time],
    *,
    model: Model | None = None,
    history: Earlier | None = None,
) -> Forecast | list[Forecast]:
    """What a player will do, from all that he had ordered at a time. A list of players gives a list.

    `history` is that player's earlier games, which make his own habits the starting point.
    """
    model = model or load_model()
    if isinstance(player, Sequence):
        return model.forecast([_timeline(each) for each in player], at, _history(history, model))
    return model.forecast([_timeline(player)], at, _history(history, model))[0]


class Opponent(opponent.Opponent):
    """An opponent under fog of war. Tell it what was seen, and ask for a forecast."""

    def __init__(
        self,
        matchup: str,
        *,
        era: str | None = None,
        model: Model | None = None,
        history: Earlier | None = None,
        strict: bool = True,
    ) -> None:
        model = model or load_model()
        super().__init__(matchup, model=model, era=era, history=_history(history, model), strict=strict)


if TYPE_CHECKING:
    Earlier = History | Iterable[Player | Timeline]


def _timeline(player: Player | Timeline) -> Timeline:
    if isinstance(player, Timeline):
        return player
    if player.no_forecast:
        raise InputError(f"{player.timeline.file}: is not forecast, as {player.no_forecast}")
    return player.timeline


def _history(games: Earlier | None, model: Model) -> History | None:
    if games is None or isinstance(games, History):
        return games
    timelines = [each if isinstance(each, Timeline) else each.timeline for each in games]
    return History.of(timelines, model.rulebook)
