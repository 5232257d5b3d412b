"""counterplay tells you what an opponent will do next.

Names are imported when they are first used, so that a forecast from scouting loads little more than NumPy.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from counterplay.errors import CounterplayError, CounterplayWarning, InputError, UsageError

if TYPE_CHECKING:
    from counterplay.broodwar.advising import advise
    from counterplay.broodwar.forecasting import Opponent, forecast, load_model
    from counterplay.broodwar.game import Game, Player, read_game
    from counterplay.broodwar.notation import BuildLine
    from counterplay.broodwar.replay.reader import read_header, read_replay
    from counterplay.dossier.assembly import Dossier, scout
    from counterplay.library import Library
    from counterplay.library.conditions import Conditions
    from counterplay.library.ingestion import Ingested
    from counterplay.library.records import Person, StoredGame
    from counterplay.review import Review, review_game
    from counterplay.sources import read_games
    from counterplay.sources.past import ladder
    from counterplay.strategy.advice import Advice
    from counterplay.strategy.answers import Answer, Preparation
    from counterplay.strategy.forecast import Count, Forecast, Timing
    from counterplay.strategy.history import History
    from counterplay.strategy.model import Model
    from counterplay.strategy.rulebook import Games
    from counterplay.strategy.timeline import Timeline
    from counterplay.strategy.training.evaluation import Evaluation, evaluate
    from counterplay.strategy.training.trainer import train

__version__ = "0.3.0"

__all__ = [
    "Advice",
    "Answer",
    "BuildLine",
    "Conditions",
    "Count",
    "CounterplayError",
    "CounterplayWarning",
    "Dossier",
    "Evaluation",
    "Forecast",
    "Game",
    "Games",
    "History",
    "Ingested",
    "InputError",
    "Library",
    "Model",
    "Opponent",
    "Person",
    "Player",
    "Preparation",
    "Review",
    "StoredGame",
    "Timeline",
    "Timing",
    "UsageError",
    "advise",
    "evaluate",
    "forecast",
    "ladder",
    "load_model",
    "read_game",
    "read_games",
    "read_header",
    "read_replay",
    "review_game",
    "scout",
    "train",
]

_HOMES = {
    "broodwar.advising": ("advise",),
    "broodwar.forecasting": ("Opponent", "forecast", "load_model"),
    "broodwar.game": ("Game", "Player", "read_game"),
    "broodwar.notation": ("BuildLine",),
    "broodwar.replay.reader": ("read_header", "read_replay"),
    "dossier.assembly": ("Dossier", "scout"),
    "library": ("Library",),
    "library.conditions": ("Conditions",),
    "library.ingestion": ("Ingested",),
    "library.records": ("Person", "StoredGame"),
    "review": ("Review", "review_game"),
    "sources": ("read_games",),
    "sources.past": ("ladder",),
    "strategy.advice": ("Advice",),
    "strategy.answers": ("Answer", "Preparation"),
    "strategy.forecast": ("Count", "Forecast", "Timing"),
    "strategy.history": ("History",),
    "strategy.model": ("Model",),
    "strategy.rulebook": ("Games",),
    "strategy.timeline": ("Timeline",),
    "strategy.training.evaluation": ("Evaluation", "evaluate"),
    "strategy.training.trainer": ("train",),
}


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            globals()[name] = value = getattr(import_module(f"counterplay.{module}"), name)
            return value
    raise AttributeError(f"module 'counterplay' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
