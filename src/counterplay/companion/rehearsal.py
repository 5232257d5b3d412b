"""Doing once, on a made-up game, all that is slow only the first time: importing, and loading the kernels."""

from dataclasses import replace
from importlib import import_module
from io import BytesIO

from counterplay.broodwar.forecasting import forecast, load_model
from counterplay.broodwar.game import read_game
from counterplay.companion.made_up import made_up_replays
from counterplay.library.labelling import label_replays
from counterplay.review import review_game


def rehearse() -> None:
    import_module("counterplay.library.merging")
    game = read_game(BytesIO(next(made_up_replays())))
    label_replays([game.replay])
    model = load_model()
    for faction in model.factions:
        model.forecaster(faction).compile()
    _ = forecast(game.players[0], "3:00").expected  # As the overlay asks.
    review_game(replace(game, date=None), game.players[0].name)  # Undated, it asks no library.
