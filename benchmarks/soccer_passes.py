"""The receiver and the path, on teams that training left out, beside simple rules, a logit and LightGBM.

    python benchmarks/soccer_passes.py MATCHES

MATCHES has a folder for each recorded match, with `game.rcg.gz`. Those of `LEFT_OUT` are scored, and so is
the 2012 final; the peers learn from all the others. A folder's `ocl/` may hold what players received, as
librcsc's `--offline_logging` writes it.
"""

import sys
import warnings
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import lightgbm
import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax
from soccer_accuracy import FINAL

from counterplay import soccer
from counterplay.cli.terminal import show, table
from counterplay.soccer.live.perception import Playback
from counterplay.soccer.passing import scene as layout
from counterplay.soccer.passing.cases import PassCases
from counterplay.soccer.passing.online import PassPredictor
from counterplay.soccer.passing.plays import pass_cases
from counterplay.soccer.passing.scoring import future_of, is_completed_pass, rolled
from counterplay.soccer.situation import other_side
from counterplay.soccer.training.passing import examples_of

LEFT_OUT = "cyrus2014"
AHEAD = [4, 9]
OBSERVERS = (3, 6, 7)
MOMENTS = {
    "last kick": lambda cases: is_completed_pass(cases) & (cases[:, layout.IS_LAST] == 1),
    "first cycle": lambda cases: is_completed_pass(cases) & (cases[:, layout.SPELL] == 0),
}
TREES = {"verbose": -1, "num_threads": 1, "max_bin": 63, "feature_fraction": 0.3, "learning_rate": 0.07}


@dataclass
class Stream:
    """One team in one match."""

    match: soccer.Match
    side: str

    def __post_init__(self):
        self.scenes = np.array([*layout.scenes_of(self.match, self.side)])
        self.cases = pass_cases(self.match, self.side)

    def forecasts(self, earlier=()):
        """One for each case."""
        cases = PassCases()
        for stream in earlier:
            cases.extend(stream.cases)
        return [*filter(None, map(PassPredictor(cases).observe, self.scenes.copy()))]

    def without_learning(self):
        predictor = PassPredictor(PassCases(1))
        return [predictor.forecast(case) for case in self.cases]

    @cached_property
    def one_step_then_rolling(self):
        """By case; NaN where there is no action to predict."""
        predicted = soccer.predict_through(self.match.steps(self.side), soccer.ActionPredictor())
        balls = {(step.situation.cycle, step.situation.unum): complex(*made.ball) for step, made in predicted}
        ends = np.array([balls.get(key, np.nan) for key in keys_of(self.cases)])
        return rolled(ball_of(self.cases), ends - ball_of(self.cases))


def keys_of(cases):
    return [(cycle, holder + 1) for cycle, holder in cases[:, [layout.CYCLE, layout.HOLDER]].tolist()]


def ball_of(cases, part=layout.X):
    return cases[:, layout.BALL + part] + 1j * cases[:, layout.BALL + part + 1]


def chances_of(forecasts):
    """By case and option."""
    shirts = [[each.receivers.get(unum, 0) for unum in range(1, 12)] for each in forecasts]
    return np.column_stack([shirts, np.zeros((len(forecasts), 2))])


def paths_of(forecasts):
    return np.array([each.path for each in forecasts]) @ [1, 1j]


def calibration_error(chances, happened):
    """The mean gap between probability and frequency, in ten bins."""
    bins = np.minimum(10 * chances, 9).astype(int).ravel()
    return abs(np.bincount(bins, (chances - happened).ravel())).sum() / chances.size


def receiver_cells(cases, chances_at):
    """For each moment: how often the likeliest was right, and the calibration error of his probability."""
    for moment, chosen in MOMENTS.items():
        chances, real = chances_at(moment)[chosen(cases)], cases[chosen(cases), layout.OUTCOME]
        right = chances.argmax(axis=1) == real
        yield from (f"{right.mean():.1%}", f"{calibration_error(chances.max(axis=1), right):.3f}")


def path_cells(cases, paths, baseline):
    real, known = future_of(cases)
    known &= ~np.isnan(baseline)
    for ahead in AHEAD:
        ours, theirs = (abs(each - real)[known[:, ahead], ahead].mean() for each in (paths, baseline))
        yield from (f"{ours:.2f}", f"{ours / theirs:.3f}")


def described(cases):
    """The network's features, a row for each option. They do not depend on the outcome."""
    cases = cases.copy()
    cases[:, layout.OUTCOME] = cases[:, layout.HOLDER]
    examples = examples_of(cases)
    whole = np.repeat(examples.whole[:, None], layout.OPTIONS, axis=1)
    return np.concatenate([examples.options, whole], axis=2), examples.is_open & examples.is_pass, examples


class Peers:
    """They get a model of their own for each moment, and so know which moment it is. Ours does not."""

    def __init__(self, cases):
        self.logits, self.trees = {}, {}
        for moment, chosen in MOMENTS.items():
            rows, is_mate, _ = described(cases[chosen(cases)])
            received = cases[chosen(cases), layout.OUTCOME, None] == np.arange(layout.OPTIONS)
            self.logits[moment] = self._fit_logit(rows, is_mate, received)
            data = lightgbm.Dataset(rows[is_mate], received[is_mate])
            self.trees[moment] = lightgbm.train(TREES | {"objective": "binary"}, data, 150)
        cases = cases[(cases[:, layout.MODE] == layout.PLAY_ON) & future_of(cases)[1][:, -1]]
        rows, frames = self._path_inputs(cases)
        moves = self._turned((future_of(cases)[0][:, AHEAD] - ball_of(cases)[:, None]), cases) / frames
        self.path_trees = [
            lightgbm.train(TREES | {"objective": "l1"}, lightgbm.Dataset(rows, target), 120)
            for target in (*moves.real.T, *moves.imag.T)
        ]

    @staticmethod
    def _fit_logit(rows, is_mate, received):
        def loss(weights):
            chances = softmax(np.where(is_mate, rows @ np.float32(weights), -50), axis=1)
            slopes = np.tensordot(np.float32(chances - received), rows, 2)
            return -np.log(chances[received]).sum() + weights @ weights, slopes + 2 * weights

        return minimize(loss, np.zeros(rows.shape[2]), jac=True, method="L-BFGS-B", options={"maxiter": 80}).x

    def logit(self, cases, moment):
        rows, is_mate, _ = described(cases)
        return softmax(np.where(is_mate, rows @ self.logits[moment], -50), axis=1)

    def lightgbm(self, cases, moment):
        rows, is_mate, _ = described(cases)
        chances = np.zeros(is_mate.shape)
        chances[is_mate] = self.trees[moment].predict(rows[is_mate])
        return chances / chances.sum(axis=1, keepdims=True)

    def _path_inputs(self, cases):
        """The features of keeping and of the likeliest receiver, and the way to him as the frame."""
        (rows, _, examples), every = described(cases), np.arange(len(cases))
        mate = self.lightgbm(cases, "first cycle").argmax(axis=1)
        both = np.column_stack(
            [rows[every, mate], examples.options[every, cases[:, layout.HOLDER].astype(int)]]
        )
        at = layout.PLAYERS + mate * layout.PER_PLAYER
        way = cases[every, at + layout.X] + 1j * cases[every, at + layout.Y] - ball_of(cases)
        return both, self._turned((way / abs(way))[:, None], cases)

    @staticmethod
    def _turned(vectors, cases):
        """From the field to the features' pitch, or back."""
        mirror = np.where(cases[:, layout.BALL + layout.Y] < 0, -1, 1)
        return vectors.real * cases[:, layout.ATTACK, None] + 1j * vectors.imag * mirror[:, None]

    def paths(self, cases):
        rows, frames = self._path_inputs(cases)
        along, across = np.split(
            np.column_stack([trees.predict(rows) for trees in self.path_trees]), 2, axis=1
        )
        paths = np.zeros((len(cases), layout.HORIZON), complex)
        paths[:, AHEAD] = ball_of(cases)[:, None] + self._turned((along + 1j * across) * frames, cases)
        return paths


def nearest_mate(cases):
    players = cases[:, layout.PLAYERS : layout.GIVEN].reshape(len(cases), -1, layout.PER_PLAYER)[:, :11]
    gaps = abs(players[:, :, layout.X] + 1j * players[:, :, layout.Y] - ball_of(cases)[:, None])
    gaps[np.arange(len(cases)), cases[:, layout.HOLDER].astype(int)] = np.inf
    return np.eye(layout.OPTIONS)[gaps.argmin(axis=1)]


HEADINGS = (
    *("method", ">receiver, last kick", ">calibration", ">first cycle", ">calibration"),
    *(">ball in 5, m", ">ratio", ">in 10, m", ">ratio"),
)


def our_row(name, cases, forecasts, baseline):
    chances = chances_of(forecasts)
    return name, *receiver_cells(cases, lambda _: chances), *path_cells(cases, paths_of(forecasts), baseline)


def compare(title, streams, peers):
    cases = np.concatenate([each.cases for each in streams])
    baseline = np.concatenate([each.one_step_then_rolling for each in streams])
    rolling, ours = (
        rolled(ball_of(cases), ball_of(cases, layout.VX)),
        [f for s in streams for f in s.forecasts()],
    )
    rows = [
        (
            "nearest; rolling on",
            *receiver_cells(cases, lambda _: nearest_mate(cases)),
            *path_cells(cases, rolling, baseline),
        ),
        (
            "logit; one step, then rolling",
            *receiver_cells(cases, lambda at: peers.logit(cases, at)),
            *path_cells(cases, baseline, baseline),
        ),
        (
            "LightGBM",
            *receiver_cells(cases, lambda at: peers.lightgbm(cases, at)),
            *path_cells(cases, peers.paths(cases), baseline),
        ),
        our_row(
            "ours, the prior alone", cases, [f for each in streams for f in each.without_learning()], baseline
        ),
        our_row("ours", cases, ours, baseline),
    ]
    show(f"{title}: {MOMENTS['last kick'](cases).sum():,} passes", table(HEADINGS, rows))

    passes, (real, known) = is_completed_pass(cases), future_of(cases)
    received = cases[passes, layout.OUTCOME, None] == np.arange(11)
    known &= ~np.isnan(baseline)
    misses, radii = abs(paths_of(ours) - real), np.array([each.path_radii_m for each in ours])
    is_open_play = (cases[:, layout.MODE] == layout.PLAY_ON) & (cases[:, layout.OUTCOME] != layout.NOBODY)
    kinds = np.select(
        [cases[:, layout.OUTCOME] == cases[:, layout.HOLDER], cases[:, layout.OUTCOME] == layout.SHOT],
        [0, 2],
        1,
    )
    right = np.array([[*each.plays.values()] for each in ours]).argmax(axis=1) == kinds
    show(
        "Calibration error over all team-mates and cycles: "
        f"{calibration_error(chances_of(ours)[passes, :11], received):.3f}.",
        f"Keep, pass or shot right: {right[is_open_play].mean():.1%}; "
        f"the commonest is {np.bincount(kinds[is_open_play]).max() / is_open_play.sum():.1%}.",
        f"Expected over real distance: {radii[known].mean() / misses[known].mean():.2f}. "
        f"Next cycle: {misses[known[:, 0], 0].mean():.3f} m, "
        f"by the action {abs(baseline - real)[known[:, 0], 0].mean():.3f} m.\n",
    )


def with_earlier_matches(streams):
    """Each stream that has three others from other logs."""
    others = [[each for each in streams if each.match is not stream.match][:3] for stream in streams]
    scored = [(stream, earlier) for stream, earlier in zip(streams, others, strict=True) if len(earlier) == 3]
    cases = np.concatenate([stream.cases for stream, _ in scored])
    baseline = np.concatenate([stream.one_step_then_rolling for stream, _ in scored])
    rows = [
        our_row(
            name,
            cases,
            [f for stream, earlier in scored for f in stream.forecasts(earlier[:count])],
            baseline,
        )
        for name, count in (("none", 0), ("three", 3))
    ]
    show(f"With earlier matches: {MOMENTS['last kick'](cases).sum():,} passes", table(HEADINGS, rows), "")


def from_vision(streams):
    """Opposing players' own messages, against the log; and exact states in the same cycles."""
    cases, seen, exact, baseline, at_the_ball = [], [], [], [], 0
    for stream in streams:
        team, known = stream.match.team(other_side(stream.side)), stream.forecasts()
        numbers, one_step = (
            {key: n for n, key in enumerate(keys_of(stream.cases))},
            stream.one_step_then_rolling,
        )
        for unum in OBSERVERS:
            traffic = Path(stream.match.file).with_name("ocl") / f"{team}-{unum}.ocl.gz"
            if team.startswith(LEFT_OUT) or not traffic.exists():
                continue
            predictor, at_the_ball = (
                PassPredictor(PassCases()),
                at_the_ball + MOMENTS["last kick"](stream.cases).sum(),
            )
            for view in Playback(traffic, team).views():
                forecast = predictor.observe(layout.scene_of(view, stream.side))
                if forecast and (n := numbers.get((view.cycle, forecast.unum))) is not None:
                    for found, one in zip(
                        (cases, seen, exact, baseline),
                        (stream.cases[n], forecast, known[n], one_step[n]),
                        strict=True,
                    ):
                        found.append(one)
    cases, baseline = np.array(cases), np.array(baseline)
    rows = [our_row("own vision", cases, seen, baseline), our_row("exact states", cases, exact, baseline)]
    last = MOMENTS["last kick"](cases)
    unknown = np.mean(
        [
            int(case[layout.OUTCOME]) + 1 not in each.receivers
            for case, each, kicks in zip(cases, seen, last, strict=True)
            if kicks
        ]
    )
    said = np.mean([each.out_of_sight for each, kicks in zip(seen, last, strict=True) if kicks])
    show(f"From a player's vision: {last.sum():,} of {at_the_ball:,} last kicks seen", table(HEADINGS, rows))
    show(f"The receiver was out of sight in {unknown:.1%} of them; the forecasts said {said:.1%}.")


def held_out(folder):
    """The left-out team's streams, and the 2012 final's."""
    matches = [soccer.read_match(log) for log in sorted(folder.glob(f"*{LEFT_OUT}*/game.rcg.gz"))]
    left_out = [
        Stream(match, side) for match in matches for side in "lr" if match.team(side).startswith(LEFT_OUT)
    ]
    final = soccer.read_match(FINAL)
    return left_out, [Stream(final, side) for side in "lr"]


def main(folder):
    logs = [log for log in sorted(folder.glob("*/game.rcg.gz")) if LEFT_OUT not in log.parent.name]
    logs += sorted(FINAL.parents[1].glob("matches/*/game.rcg.gz"))
    peers = Peers(
        np.concatenate([Stream(match, side).cases for match in map(soccer.read_match, logs) for side in "lr"])
    )
    left_out, final = held_out(folder)
    compare(LEFT_OUT, left_out, peers)
    compare("The 2012 final", final, peers)
    with_earlier_matches(left_out)
    from_vision(left_out)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    main(Path(sys.argv[1]))
