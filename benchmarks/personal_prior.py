"""Losses with the player's earlier games against the general model alone.

Players are split in two by a hash of their names. The prior's two constants were tuned on one half, and the
other is scored. Run it as `python -m benchmarks.personal_prior MODEL MORE_REPLAYS`.
"""

import argparse
import tempfile
import zlib
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

import counterplay as cp
from benchmarks.strategy_2009 import TIMED, TIMING_FRAMES, WINDOW
from counterplay.cli.terminal import show, table
from counterplay.library.names import handle

REPLAYS = Path(__file__).resolve().parents[2] / "shared" / "broodwar" / "replays"
RESAMPLES = 2000
Asking = Callable[[int], cp.Forecast]


def surprise(game: cp.Player, forecast: Asking, labelling: str) -> float | None:
    """The log loss of a label, before the game starts."""
    label = game.labels[labelling]
    return label and -np.log(forecast(0).labels[labelling][label])


def timing_brier(game: cp.Player, forecast: Asking) -> float | None:
    """Of the timing questions at 3:00, in a game that outlasts them."""
    frame, timeline = TIMING_FRAMES[0], game.timeline
    orders = {key: timeline.first.get(key, np.inf) for key in TIMED[timeline.faction]}
    if timeline.last_frame < frame + WINDOW:
        return None
    now = forecast(frame)
    return np.mean(
        [
            (now.within(key, WINDOW) - (first <= frame + WINDOW)) ** 2
            for key, first in orders.items()
            if first > frame
        ]
    )


def losses(games: list[cp.Player], model: cp.Model, loss: Callable) -> list[tuple[int, float, float]]:
    """For each of one player's games: how many of the matchup came before it, and both losses."""
    found = []
    for place, game in enumerate(games):
        earlier = [each.timeline for each in games[:place] if each.matchup == game.matchup]
        if earlier and not model.was_trained_on(game.timeline):
            pair = [
                loss(game, partial(cp.forecast, game.timeline, model=model, history=each))
                for each in (None, earlier)
            ]
            if None not in pair:
                found.append((len(earlier), *pair))
    return found


def row(players: list[list[tuple[int, float, float]]], fewest: int) -> list[object]:
    """The interval comes from drawing players, as one player's games are not independent."""
    kept = [games for each in players if (games := [(1, *pair) for count, *pair in each if count >= fewest])]
    sums = np.array([np.sum(games, axis=0) for games in kept])
    drawn = sums[np.random.default_rng(0).integers(len(sums), size=(RESAMPLES, len(sums)))].sum(axis=1)
    low, high = np.quantile(1 - drawn[:, 2] / drawn[:, 1], [0.025, 0.975])
    games, general, personal = sums.sum(axis=0)
    gain = f"{1 - personal / general:.1%} ({low:.1%} to {high:.1%})"
    return [
        f"{fewest} or more",
        len(sums),
        int(games),
        f"{general / games:.3f}",
        f"{personal / games:.3f}",
        gain,
    ]


def main(model: cp.Model, paths: list[Path], tuning: bool) -> None:
    players = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        library = cp.Library(folder)
        library.ingest([REPLAYS, *paths], jobs=1)
        duels = [game for game in library.games() if game.date and not game.no_forecast]
    for game in sorted(duels, key=lambda game: game.date):
        for player in game.players:
            if zlib.crc32(handle(player.name).encode()) % 2 != tuning:
                players[handle(player.name)].append(player)
    measures = {name: partial(surprise, labelling=name) for name in ("opening", "strategy")}
    for name, loss in (measures | {"timing": timing_brier}).items():
        scored = [losses(games, model, loss) for games in players.values()]
        headings = [f"{name}: earlier games", ">players", ">games", ">general", ">personal", "lower by"]
        show(table(headings, (row(scored, fewest) for fewest in (1, 3, 5))), "")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "model",
        type=cp.load_model,
        help="as `strategy_replays --keep` wrote it; games that it saw are not scored",
    )
    parser.add_argument("paths", nargs="*", type=Path)
    parser.add_argument("--tuning", action="store_true", help="score the other half of the players")
    options = parser.parse_args()
    main(options.model, options.paths, options.tuning)
