"""The engine's entry points, with the bundled Brood War model as their default."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, overload

from counterplay.errors import InputError, UsageError
from counterplay.strategy.history import History
from counterplay.strategy.model import Model, read_model
from counterplay.strategy.opponent import ScoutedOpponent
from counterplay.strategy.timeline import Timeline

if TYPE_CHECKING:
    from counterplay.broodwar.game import Player
    from counterplay.files import StrPath
    from counterplay.strategy.forecast import Forecast
    from counterplay.strategy.game.clock import Time
    from counterplay.strategy.rulebook import Rulebook

    Earlier = History | Iterable[Player | Timeline]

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

    `at` is a frame, or text such as "3:30"; for a list, also one time for each player. `model` takes the
    place of the bundled one. `history` is his earlier games, which make his own habits the starting point.
    """
    model = _model(model)
    if isinstance(player, Sequence) and not isinstance(player, str | bytes):
        timelines = [each if isinstance(each, Timeline) else _forecastable(each) for each in player]
        return model.forecast(timelines, at, history_of(history, model.rulebook))
    return model.forecast([_forecastable(player)], at, history_of(history, model.rulebook))[0]


class Opponent(ScoutedOpponent):
    """An opponent under fog of war. Tell it what was seen, and ask for a forecast."""

    def __init__(
        self,
        matchup: str,
        *,
        era: str | None = None,
        model: Model | None = None,
        history: Earlier | None = None,
        strict: bool = True,
        compiled: bool = True,
    ) -> None:
        """`matchup` names him first: `ZvT` is a Zerg who faces a Terran, and `RvT` a Random.

        `era` is remastered, classic or early. `model` and `history` are as for `forecast`. With `strict`, an
        observation that the game cannot produce is refused; without, it is moved to the nearest time that
        the game can, as a bot has nobody to correct it. With `compiled`, the engine is compiled or loaded
        now, so that no call waits in the middle of a game; without, only once the forecasts are many.
        """
        model = _model(model)
        if not isinstance(matchup, str):
            raise UsageError(f"a matchup is text such as 'ZvT', not {_described(matchup)}")
        super().__init__(
            matchup,
            model=model,
            era=era,
            history=history_of(history, model.rulebook),
            strict=strict,
            compiled=compiled,
        )


def _model(model: object) -> Model:
    if model is None or isinstance(model, Model):
        return model or load_model()
    raise UsageError(f"model= takes a Model, not {_described(model)}: read a file with load_model(path)")


def _timeline(player: object) -> Timeline:
    timeline = player if isinstance(player, Timeline) else getattr(player, "timeline", None)
    if not isinstance(timeline, Timeline):
        raise UsageError(
            f"this takes a Player or a Timeline, not {_described(player)}: "
            "a replay's are in read_game(path).players, and a table's in read_games([path]).timelines"
        )
    return timeline


def _forecastable(player: object) -> Timeline:
    timeline = _timeline(player)
    if reason := getattr(player, "no_forecast", None):
        raise InputError(f"{timeline.file}: is not forecast, as {reason}")
    return timeline


def history_of(games: Earlier | None, rulebook: Rulebook) -> History | None:
    """From whatever `history=` takes."""
    if games is None or isinstance(games, History):
        return games
    if isinstance(games, str) or not isinstance(games, Iterable):
        raise UsageError(f"history= takes a list of his earlier games, not {_described(games)}")
    return History.of([*map(_timeline, games)], rulebook)


def _described(wrong: object) -> str:
    return f"the text {wrong!r:.60}" if isinstance(wrong, str) else f"a {type(wrong).__name__}"
