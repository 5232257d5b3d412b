"""StarCraft II timings on held-out players, beside LightGBM trained on the same games and evidence.

Run it as `python -m benchmarks.starcraft2 LOG`, with the log that `examples/starcraft2/event_log.py` makes of
the tournament games in ZephyrBlu/sc2-replay-analysis. People fall into four folds by a hash of their names.
Settings were chosen on fold 1, for both learners, without folds 0 and 1. Figures are of fold 0.

The questions are those of `counterplay evaluate`: at each minute to 8:00, will he have begun an item two
minutes later? They are asked of every item that is not minor, is not known to be begun and that the tech tree
allows by then, in games that last that long.
"""

import argparse
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import lightgbm
import numpy as np

import counterplay as cp
from counterplay.cli.terminal import show, table
from counterplay.strategy.game.catalog import Faction
from counterplay.strategy.scouting import FOGS, Scene
from counterplay.strategy.timeline import distinct
from counterplay.strategy.training.evaluation import TIMES

EXAMPLE = Path(__file__).resolve().parents[1] / "examples" / "starcraft2"
FOLDS = 4
TAUGHT_TIMES = np.arange(0.05, 0.9, 0.05)
"""In horizons. One set of trees for all times does better than one for each, as it has more rows."""
TREES = {
    "objective": "binary",
    "num_iterations": 200,
    "learning_rate": 0.04,
    "num_leaves": 6,
    "min_data_in_leaf": 60,
    "feature_fraction": 0.25,
    "lambda_l2": 10,
    "max_bin": 63,
    "force_col_wise": True,  # Left to choose by a timing, it has crashed on a subset.
    "num_threads": 1,
    "verbose": -1,
}


class Questions(NamedTuple):
    """Some games at some times. The first axis is the case, and the second the item or the input."""

    inputs: np.ndarray
    is_asked: np.ndarray
    answers: np.ndarray
    ours: np.ndarray
    setting: np.ndarray
    """A number for each time and opponent."""


def people(names: Iterable[str]) -> dict[str, str]:
    """Whom each name stands for, with or without a team's tag. Bar codes, which hide that, are left out."""
    known = sorted(
        {name for name in names if len(name) > 2 and name.strip("il (12)")}, key=lambda x: (len(x), x)
    )
    person: dict[str, str] = {}
    for name in known:
        person[name] = next((person[x] for x in person if name.startswith(x) or name.endswith(x)), name)
    return person


def questions(
    model: cp.Model, games: list[cp.Timeline], fog: str, times: Iterable[float], is_scored: bool
) -> Questions:
    catalog, scene, parts = model.catalog, Scene.of(games, model.rulebook), []
    sides, notable = scene.sides, np.array([[not item.minor] for item in scene.faction.items])
    for number, share in enumerate(times):
        frame = round(share * catalog.horizon)
        frames, until = np.full(len(games), frame, np.float32), frame + catalog.window
        evidence = FOGS[fog](scene, frames, np.random.default_rng(number))
        batch = model.batch(scene.faction, evidence, frames)
        # All that the model is told, both as times and as ages, and what the tech tree makes of it.
        moments = np.vstack([batch.latest, evidence.rival])
        bounds = evidence.bounds.reshape(-1, len(games)) if fog != "none" else moments[:0]
        inputs = np.vstack([moments, frame - moments, frame - bounds, frames, sides.opponent])
        is_open = (batch.latest == np.inf) & (batch.earliest <= until) & (sides.cut_off >= until)
        ours = batch.ordered_by(until) if is_scored else np.zeros(is_open.shape)
        parts.append(
            (inputs.T, (notable & is_open).T, (sides.first <= until).T, ours.T, number * 4 + sides.opponent)
        )
    inputs, *others = map(np.concatenate, zip(*parts, strict=True))
    return Questions(np.nan_to_num(inputs, posinf=1e5, neginf=-1e5).astype(np.float32), *others)


def peer_odds(taught: Questions, asked: Questions) -> np.ndarray:
    odds, binned = np.zeros(asked.answers.shape), lightgbm.Dataset(taught.inputs, params=TREES).construct()
    for item in np.flatnonzero(asked.is_asked.any(axis=0)):
        rows = np.flatnonzero(taught.is_asked[:, item])
        cases = binned.subset(rows).construct().set_label(taught.answers[rows, item])
        odds[:, item] = lightgbm.train(TREES, cases).predict(asked.inputs, num_threads=1)
    return odds


def usual_odds(taught: Questions, asked: Questions) -> np.ndarray:
    """Each item's share of yes, at that time and in that matchup. Both are of the same times."""
    alike = (asked.setting[:, None] == np.arange(asked.setting.max() + 1)).astype(float)
    taught_alike = (taught.setting == np.arange(alike.shape[1])[:, None]).astype(float)
    return alike @ (
        (taught_alike @ (taught.answers & taught.is_asked) + 0.5) / (taught_alike @ taught.is_asked + 1)
    )


def errors(
    model: cp.Model, faction: Faction, train: list[cp.Timeline], test: list[cp.Timeline], fog: str
) -> Iterator[tuple[str, np.ndarray]]:
    """For each side, his name, and his number of questions with the squared errors of each forecaster."""
    train, test = ([each for each in games if each.faction == faction.name] for games in (train, test))
    asked = questions(model, test, fog, TIMES, is_scored=True)
    peer = peer_odds(questions(model, train, fog, TAUGHT_TIMES, is_scored=False), asked)
    usual = usual_odds(questions(model, train, fog, TIMES, is_scored=False), asked)
    squares = [np.ones(peer.shape), *((odds - asked.answers) ** 2 for odds in (asked.ours, peer, usual))]
    sums = (np.array(squares) * asked.is_asked).reshape(4, len(TIMES), len(test), -1).sum(axis=(1, 3))
    return zip((each.player.casefold() for each in test), sums.T, strict=True)


def row(by_person: dict[str, np.ndarray]) -> list[str]:
    """The interval of the gain is from drawing people anew."""
    sums = np.array([*by_person.values()])
    count, *totals = sums.sum(axis=0)
    drawn = sums[np.random.default_rng(0).integers(len(sums), size=(2000, len(sums)))].sum(axis=1)
    low, high = np.quantile(1 - drawn[:, 1] / drawn[:, 2], [0.025, 0.975])
    gain = f"{1 - totals[0] / totals[1]:.1%} ({low:.1%} to {high:.1%})"
    return [str(len(sums)), f"{count:,.0f}", *(f"{total / count:.4f}" for total in totals), gain]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("log", type=Path)
    parser.add_argument("--tuning", action="store_true", help="score fold 1, and train without 0 and 1")
    parser.add_argument("--fog", nargs="+", default=["none", "scouted"], choices=FOGS)
    parser.add_argument("--effort", type=float, default=3)
    parser.add_argument("--keep", type=Path, help="a file in which the model is kept for the next run")
    options = parser.parse_args()
    rules = [EXAMPLE / "opening.toml", EXAMPLE / "plan.toml"]
    games = cp.read_games(options.log, catalog=EXAMPLE / "catalog.toml", rules=rules)
    sides = distinct(games.timelines, games.rulebook.catalog).values()
    person = people(each.player.casefold() for each in sides)
    folds = {name: zlib.crc32(who.encode()) % FOLDS for name, who in person.items()}
    train = [each for each in sides if folds.get(each.player.casefold(), -1) > options.tuning]
    test = [each for each in sides if folds.get(each.player.casefold()) == options.tuning]
    if options.keep and options.keep.exists():
        model = cp.load_model(options.keep)
    else:
        model = cp.train(cp.Games(games.rulebook, train), effort=options.effort)
        if options.keep:
            model.save(options.keep)
    if any(map(model.was_trained_on, test)):
        parser.error(f"{options.keep} was trained on games that are to be scored")

    rows = []
    for fog in options.fog:
        tallies: dict[str, dict[str, np.ndarray]] = {}
        for faction in model.factions:
            for name, sums in errors(model, faction, train, test, fog):
                for group in faction.name, "all":
                    own = tallies.setdefault(group, {})
                    own[person[name]] = own.get(person[name], 0) + sums
        rows += [[fog, group, *row(tallies[group])] for group in sorted(tallies)]
    headings = [">people", ">questions", ">our Brier score", ">LightGBM's", ">the matchup's rate", "our gain"]
    show(f"Trained on {len(train):,} sides, scored on {len(test):,}.", table(["fog", "of", *headings], rows))


if __name__ == "__main__":
    main()
