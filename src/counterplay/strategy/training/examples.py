"""Training examples without end: games cut at random times, seen through random fog, with their answers."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from counterplay.strategy.evidence import NOT_IN_MAIN, SURELY_NOT_IN_MAIN, Evidence, no_bounds
from counterplay.strategy.game.catalog import Faction
from counterplay.strategy.game.item import ATTACK
from counterplay.strategy.inference.bounds import WALK
from counterplay.strategy.inference.entries import FRAME, Floats, describe_many
from counterplay.strategy.inference.inputs import OWN_INPUTS, input_count
from counterplay.strategy.inference.runner import Runner
from counterplay.strategy.inference.structs import NEVER, SCOUTED
from counterplay.strategy.inference.tables import tables_of
from counterplay.strategy.real_fog import RealFog
from counterplay.strategy.rulebook import Rulebook
from counterplay.strategy.scouting import Fog, Glimpses, NoFog, Scene, Visits
from counterplay.strategy.sides import Sides
from counterplay.strategy.timeline import Timeline
from counterplay.strategy.training.bins import bin_targets
from counterplay.strategy.training.remarks import Remarks
from counterplay.strategy.training.targets import habits_of, label_targets

ITEMS_PER_STEP = 32
"""The timing heads are most of the network, so each step trains only some, the common ones more often."""
ATTACK_WEIGHT = 5
"""The attack is what players ask about most. Every step trains it, with this many times an item's weight."""
MINOR_WEIGHT = 0.4
JITTER = 0.005
"""Each game is shifted by about this many horizons, so that its exact frames cannot be learned by heart."""
BORROWED_SHARE = 0.05
"""This share of an era's games also stands in for the era that borrows from it."""
MISLABELLED_SHARE = 0.3
"""What gave a build away in one era is less sure to in the next, so some stand-ins take another's labels."""
UNKNOWN_ERA_SHARE, UNKNOWN_OPPONENT_SHARE = 0.04, 0.03
NARROWED_SHARE = 0.4
"""This share of games hides the items that another game's source lacks, so that sources teach each other."""
ONE_SIDED_SHARE = 0.25
"""This share of replays hides the other player, as many sources do."""
HISTORY_SHARE = 0.3
"""This share of players comes with a history, from which the timings learn what a label means for them."""
THOROUGH_SHARE = 0.12
"""This share of scouts, like a bot, reports every absence."""
STALE_SHARE = 0.15
"""This share of scouts stopped looking some time before the question."""
OWN_BUILD_SHARE = 0.35
"""This share of scouts tells some of their own build."""
BELIEVED_ERRORS = 0.1
PLAYED_BACK_WEIGHT = 2.5
"""A game with real starts teaches more than first orders alone do, and is drawn this much more often."""
RARE_BELOW, MOST_RARITY = 0.15, 4
"""A game with a rarer label is drawn more often, up to so many times, and counts that much less each time."""
_MOMENTS = 120
_SOFT, _SURE = slice(NOT_IN_MAIN, NOT_IN_MAIN + 2), slice(SURELY_NOT_IN_MAIN, SURELY_NOT_IN_MAIN + 2)

SIMULATED_FOGS: tuple[tuple[float, Fog], ...] = (
    (0.22, NoFog()),
    (0.11, Glimpses(hidden=(-0.05, 0.7))),
    (0.03, Glimpses(hidden=(0.7, 0.98))),
    (0.09, Glimpses(longest_delay=(0.05, 0.33))),
    (0.01, Glimpses(hidden=(0, 0.7), longest_delay=(0.03, 0.33))),
    (0.09, Visits(looking_now=0.3)),
    (0.04, Visits(sight=(0.8, 1), noted=(0.05, 0.6), absences_noted=(0.5, 1.3), visits=1, looking_now=0.85)),
    (0.01, Glimpses(hidden=(1, 1))),
)
_FOGS_WITH_STAND_INS = 5
"""Only under the first few are stand-ins mislabelled: what a scout makes plain stays plain in any era."""
REMARKS_SHARE, REAL_SHARE = 0.23, 0.17
"""Each fog's share of the training cases. The network is not told which fog it is looking through."""
_REAL_FOG = RealFog(looks=0.65, progress=0.65, places=0.8, unit_numbers=0.75)


class Minibatch(NamedTuple):
    inputs: Floats
    label_choices: NDArray[np.bool_]
    label_answers: NDArray[np.bool_]
    """The labels that the whole game leaves possible: one, unless it was censored."""
    label_weights: NDArray[np.bool_]
    """By labelling and case."""
    tilt: Floats
    """What a made-up history of the player adds to each label's logit."""
    items: NDArray[np.intp]
    direct: Floats
    parts_allowed: NDArray[np.bool_]
    bin_answers: Floats
    """By item and case, in bins: where the order fell, or, if it is censored, where the game ended."""
    censored: NDArray[np.bool_]
    timing_weights: Floats
    case_weights: Floats


def usual_times(sides: Sides, horizon: int) -> Floats:
    """The middle and the spread of each item's order times."""
    usual = np.tile(np.array([horizon, horizon / 4], np.float32), (len(sides.first), 1))
    for row, frames in enumerate(sides.first):
        if len(ordered := frames[frames < 1.5 * horizon]) >= 5:
            low, middle, high = np.quantile(ordered, [0.2, 0.4, 0.6])
            usual[row] = middle, max(2 * (high - low), horizon / 50)
    return usual


class Examples:
    def __init__(
        self, rulebook: Rulebook, faction: Faction, timelines: Sequence[Timeline], usual: Floats | None = None
    ) -> None:
        catalog = self._catalog = rulebook.catalog
        self._faction, self.rules = faction, rulebook.rules(faction)
        self._scene = Scene.of(timelines, rulebook)
        self.sides = self._scene.sides
        self.usual = usual_times(self.sides, catalog.horizon) if usual is None else usual
        self._run = Runner(tables_of(catalog, faction, self.rules, {"usual": self.usual}), plain_cases=-1)
        self._answers, self._unshowable = label_targets(rulebook, faction, timelines, self.sides)
        self._habits = habits_of(self._answers, self.rules.spans.values())

        self._borrower = np.arange(len(catalog.eras) + 1)
        for era, about in catalog.eras.items():
            if "borrows" in about:
                self._borrower[catalog.era_number(about["borrows"])] = catalog.era_number(era)

        moments = np.linspace(0, 2 * catalog.horizon, _MOMENTS + 1)[1:]
        counts = [np.searchsorted(np.sort(frames), moments, "right") for frames in self.sides.first]
        self._ordered_by = np.array(counts) / np.maximum(self.sides.covered.sum(axis=1, keepdims=True), 1)

        self.timed = np.asarray(self.sides.covered.any(axis=1))
        commonness = np.sqrt((self.sides.first < 1.5 * catalog.horizon).mean(axis=1) + 0.01) * self.timed
        commonness *= [1e6 if item.key == ATTACK else MINOR_WEIGHT if item.minor else 1 for item in faction.items]
        self._item_odds = commonness / commonness.sum()

        self._rarity = np.sqrt(self._habits.max(axis=0, initial=0) * RARE_BELOW).clip(1, MOST_RARITY)
        odds = self._rarity * [PLAYED_BACK_WEIGHT if each.starts else 1 for each in timelines]
        self._mix = [
            (share, fog, odds) for share, fog in (*SIMULATED_FOGS, (REMARKS_SHARE, Remarks(self._ordered_by)))
        ]
        if (
            were_watched := np.array([len(self._scene.reports(case)) > 0 for case in range(len(timelines))])
        ).any():
            self._mix.append((REAL_SHARE, _REAL_FOG, odds * were_watched))
        self._mix = [(share, fog, np.cumsum(odds / odds.sum())[:-1]) for share, fog, odds in self._mix]
        self._played_until = np.array(
            [[catalog.played_until if item.played else NEVER] for item in faction.items], np.float32
        )

    def batch(self, size: int, rng: np.random.Generator) -> Minibatch:
        shares = np.cumsum([0, *(share for share, _, _ in self._mix)])
        edges = np.round(shares / shares[-1] * size).astype(int)
        drawn = (
            np.searchsorted(odds, rng.random(count))
            for (_, _, odds), count in zip(self._mix, np.diff(edges), strict=True)
        )
        games, horizon = np.concatenate([*drawn]), self._catalog.horizon
        shift = np.round(rng.standard_normal(size, np.float32) * (JITTER * horizon))
        sides = self._varied(self.sides[games], shift, rng)
        # Most questions are about the opening. The rest reach into the late game, as far as it goes.
        reach = np.where(rng.random(size) < 0.8, 0.85 * horizon, np.minimum(sides.end, 3 * horizon))
        frames = np.floor(rng.random(size) * reach).astype(np.float32)
        questions = self._seen(sides, games, shift, edges, frames, rng).asked_at(frames)
        count, tables = min(ITEMS_PER_STEP, int(self.timed.sum())), self._run.tables
        items = rng.choice(len(self.timed), count, replace=False, p=self._item_odds)
        worked_out = np.empty((size, 2 * (tables.rows + tables.labels)))
        inputs = np.empty((size, input_count(tables)), np.float32)
        direct = np.empty((size, count, 2 * tables.depth + OWN_INPUTS), np.float32)
        self._run(describe_many, self._run.new_belief(), questions, items, worked_out, inputs, direct)
        earliest, latest, frames = worked_out.T[items], worked_out.T[tables.rows + items], questions[FRAME]

        running = frames <= sides.cut_off
        choices = (worked_out.T[2 * tables.rows + tables.labels :] > 0) & ~self._unshowable[:, games]
        answers = (
            self._answers[:, self._labelled_as(games, sides.era, edges[_FOGS_WITH_STAND_INS], rng)] & choices
        )
        weights = [
            answers[span].any(axis=0) & (running | (name in self.rules.closed))
            for name, span in self.rules.spans.items()
        ]

        ends = np.minimum(sides.cut_off, self._played_until[items])
        bins = bin_targets(sides.first[items], ends, earliest, latest, frames, horizon, rng)
        is_taught = bins.are_allowed & (frames <= ends) & sides.covered[items] & (earliest < latest)
        return Minibatch(
            inputs.T,
            choices,
            answers,
            np.array(weights, bool).reshape(-1, size),
            self._tilt(games, rng),
            items,
            direct.transpose(1, 2, 0),
            bins.parts_allowed,
            bins.positions,
            bins.censored,
            np.where(items == tables.attack, ATTACK_WEIGHT, 1).astype(np.float32)[:, None] * is_taught,
            (self._rarity.mean() / self._rarity[games]).astype(np.float32),
        )

    def _labelled_as(
        self, games: NDArray[np.intp], eras: NDArray[np.intp], until: int, rng: np.random.Generator
    ) -> NDArray[np.intp]:
        """The game from which each case takes its labels: its own, but for some stand-ins before `until`."""
        own, sources, opponents = self.sides.era[games], games.copy(), self.sides.opponent
        stands_in = (eras != own) & (eras == self._borrower[own]) & (np.arange(len(games)) < until)
        for case in np.flatnonzero(stands_in & (rng.random(len(games)) < MISLABELLED_SHARE)):
            sources[case] = rng.choice(np.flatnonzero(opponents == opponents[games[case]]))
        return sources

    def _tilt(self, games: NDArray[np.intp], rng: np.random.Generator) -> Floats:
        """Bayes' rule, for a player whose last game is by some chance this very one, and else anybody's."""
        size = len(games)
        chance = rng.random(size, np.float32) * 0.9 * (rng.random(size) < HISTORY_SHARE)
        last = np.where(rng.random(size) < chance, games, rng.integers(len(self.sides), size=size))
        tilt: Floats = np.log1p(self._habits[:, last] * (chance / (1 - chance)))
        return tilt

    def _varied(self, sides: Sides, shift: Floats, rng: np.random.Generator) -> Sides:
        size = len(sides)
        other = self.sides.covered[:, rng.integers(len(self.sides), size=size)]
        covered = sides.covered & (other | (rng.random(size) > NARROWED_SHARE))
        first = np.where(covered, np.maximum(sides.first + shift, 0), NEVER)
        luck = rng.random(size)
        era = np.where(luck < BORROWED_SHARE, self._borrower[sides.era], sides.era)
        era[luck > 1 - UNKNOWN_ERA_SHARE] = len(self._catalog.eras)
        known = rng.random(size) > UNKNOWN_OPPONENT_SHARE
        opponent = np.where(known, sides.opponent, len(self._catalog.factions))
        rival = np.where(rng.random(size) < ONE_SIDED_SHARE, -NEVER, sides.rival + shift)
        return Sides(first, covered, sides.end, sides.cut_off + shift, sides.over, opponent, era, rival)

    def _seen(
        self,
        sides: Sides,
        games: NDArray[np.intp],
        shift: Floats,
        edges: NDArray[np.intp],
        frames: Floats,
        rng: np.random.Generator,
    ) -> Evidence:
        bounds, view, rival = (
            no_bounds(*sides.first.shape),
            np.empty_like(sides.era),
            np.empty_like(sides.rival),
        )
        last_looks = np.floor(frames * np.minimum(rng.random(len(frames), np.float32) / STALE_SHARE, 1))
        for (_, fog, _), cases in zip(self._mix, map(slice, edges, edges[1:]), strict=False):
            own = games[cases]
            scene = replace(
                self._scene,
                sides=sides[cases],
                places=self._scene.places[:, own],
                run=self._run,
                delays=shift[cases],
            )
            scene = replace(scene, reports=lambda case, own=own: self._scene.reports(int(own[case])))  # type: ignore[misc]
            part = fog(scene, (frames if isinstance(fog, NoFog) else last_looks)[cases], rng)
            if isinstance(fog, Visits):
                self._drop_idle_absences(part.bounds[_SOFT], rng)
                is_proper = rng.random(len(own)) < 0.5
                part.bounds[_SURE, :, is_proper] = part.bounds[_SOFT, :, is_proper]
            if isinstance(fog, Visits | RealFog):
                _doubt_wrong_absences(part.bounds, scene, rng)
            bounds[: len(part.bounds), :, cases], view[cases], rival[:, cases] = (
                part.bounds,
                part.view,
                part.rival,
            )
        told = rng.random(rival.shape) < rng.uniform(0.2, 1.5, len(view)) * (
            rng.random(len(view)) < OWN_BUILD_SHARE
        )
        np.copyto(rival, sides.rival, where=told & (view == SCOUTED) & (sides.rival <= frames))
        return Evidence(bounds, sides.opponent, sides.era, view, rival)

    def _drop_idle_absences(self, absent: Floats, rng: np.random.Generator) -> None:
        """People note what they expected and missed. Among dozens of idle absences, those go unlearned."""
        last = absent.max(axis=0)
        rows, cases = np.nonzero((last > 0) & (rng.random(last.shape[1]) > THOROUGH_SHARE))
        moments = np.minimum(last[rows, cases] * (_MOMENTS / (2 * self._catalog.horizon)), _MOMENTS - 1)
        is_idle = rng.random(len(rows)) > 5 * self._ordered_by[rows, moments.astype(np.intp)]
        absent[:, rows[is_idle], cases[is_idle]] = -NEVER


def _doubt_wrong_absences(bounds: Floats, scene: Scene, rng: np.random.Generator) -> None:
    """These scouts err more often than a proper look does, so most of their errors count as glances."""
    for place, absent in enumerate(bounds[_SURE]):
        is_wrong = (scene.sides.first + WALK * scene.horizon <= absent) & (scene.places == place)
        absent[is_wrong & (rng.random(absent.shape) > BELIEVED_ERRORS)] = -NEVER
