"""Log loss before a game starts, with a library's earlier games against the model alone.

The model has seen only games of the classic era. The ladder's settings were chosen on the early era, and
Remastered games are scored. Give more folders of games, to train on, as arguments.
"""

import argparse
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

import counterplay as cp
from counterplay.cli.terminal import Failures, show, table
from counterplay.library.names import handle

REPLAYS = Path(__file__).resolve().parents[2] / "shared" / "broodwar" / "replays"
EFFORT, RESAMPLES = 0.3, 2000
LABELLINGS = ("opening", "build", "strategy", "plan")
STARTS = ("the model", "the ladder", "his history", "both")


def classic_model(paths: list[Path]) -> cp.Model:
    games = cp.read_games([REPLAYS, *paths], on_error=Failures())
    return cp.train(
        replace(games, timelines=[each for each in games.timelines if each.era == "classic"]), effort=EFFORT
    )


def losses(library: cp.Library, model: cp.Model) -> dict[str, list[list[float]]]:
    """By labelling and side: the number of earlier sides in its matchup, and its loss from each start."""
    duels = [
        each for each in library.games() if each.era == "remastered" and each.date and not each.no_forecast
    ]
    sides = [player for game in sorted(duels, key=lambda game: game.date) for player in game.players]
    found = {name: [] for name in LABELLINGS}
    for player in sides:
        earlier = [
            each
            for each in sides
            if each.matchup == player.matchup and each.timeline.date < player.timeline.date
        ]
        his = [each for each in earlier if handle(each.name) == handle(player.name)]
        starts = None, cp.ladder(library, before=player), his, cp.ladder(library, before=player, history=his)
        odds = [cp.Opponent(player.matchup, model=model, history=each).forecast(0).labels for each in starts]
        for name in LABELLINGS:
            if label := player.labels[name]:
                found[name].append([len(earlier), *(-np.log(each[name][label]) for each in odds)])
    return found


def row(name: str, sides: np.ndarray) -> list[object]:
    drawn = sides[np.random.default_rng(0).integers(len(sides), size=(RESAMPLES, len(sides)))].sum(axis=1)
    low, high = np.quantile(1 - drawn[:, 1] / drawn[:, 0], [0.025, 0.975])
    means = sides.mean(axis=0)
    gain = f"{1 - means[1] / means[0]:.1%} ({low:.1%} to {high:.1%})"
    return [name, len(sides), *(f"{each:.3f}" for each in means), gain]


def main(model: cp.Model) -> None:
    with tempfile.TemporaryDirectory() as folder:
        library = cp.Library(folder)
        library.ingest(REPLAYS, jobs=1)
        found = {name: np.array(each) for name, each in losses(library, model).items()}
    for fewest in (0, 10):
        headings = [
            f"after {fewest} games or more",
            ">sides",
            *(f">{each}" for each in STARTS),
            "ladder: lower by",
        ]
        show(table(headings, (row(name, each[each[:, 0] >= fewest, 1:]) for name, each in found.items())), "")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path)
    parser.add_argument(
        "--model", type=Path, help="one that has seen no Remastered game, in place of training one"
    )
    options = parser.parse_args()
    main(cp.load_model(options.model) if options.model else classic_model(options.paths))
