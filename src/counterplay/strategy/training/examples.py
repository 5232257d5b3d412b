"""Training examples without end: games cut at random times, seen through random fog, with their answers."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from counterplay.strategy.evidence import Evidence, no_bounds
from counterplay.strategy.game.catalog import Faction
from counterplay.strategy.inference.entries import FRAME, Floats, describe_many
from counterplay.strategy.inference.inputs import OWN_INPUTS, first_of_doubts, input_count
from counterplay.strategy.inference.network import Weights
from counterplay.strategy.inference.runner import Runner
from counterplay.strategy.inference.structs import NEVER, SCOUTED, Doubles
from counterplay.strategy.inference.tables import tables_of
from counterplay.strategy.real_fog import evidence_of
from counterplay.strategy.rulebook import Rulebook
from counterplay.strategy.scouting import Fog, NoFog, Scene
from counterplay.strategy.sides import Sides
from counterplay.strategy.timeline import Timeline
from counterplay.strategy.training import fogs
from counterplay.strategy.training.bins import bin_targets
from counterplay.strategy.training.descriptions import built_by, usual_times
from counterplay.strategy.training.remarks import Cases, Remarked, Remarks
from counterplay.strategy.training.targets import habits_of, label_targets

ITEMS_PER_STEP = 40
"""The timing heads are most of the network, so each step trains only some."""
MINOR_ODDS = 0.4
"""A minor item is among them this much less often. Common ones are more often, and the threats always."""
JITTER = 0.005
"""Each game is shifted by about this many horizons, so that its exact frames cannot be learned by heart."""
ATTACK_BLUR = 0.2
"""For the same reason, the wait for an attack is off by about this share."""
THREAT_WEIGHT = 5
"""A threat counts for so many items, as it is what players ask about most."""
BORROWED_SHARE = 0.12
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
EARLY_REMARKS_SHARE = 0.6
"""This share of typed remarks is made in the opening, when they can still change a plan."""
STALE_SHARE = 0.12
"""This share of scouts stopped looking some time before the question."""
OWN_BUILD_SHARE = 0.45
"""This share of scouts tells some of their own build."""
PLAYED_BACK_WEIGHT = 1.8
"""A game with real starts teaches more than first orders alone do, and is drawn this much more often."""
RARE_BELOW, MOST_RARITY = 0.15, 4
"""A game with a rarer label is drawn more often, up to so many times, and counts that much less each time."""


class _Pool(NamedTuple):
    """One fog, its share of the cases, and the games that it is drawn over."""

    share: float
    fog: Fog | None
    """None for typed remarks."""
    odds: Doubles


class Minibatch(NamedTuple):
    inputs: Floats
    doubts: Floats
    """The inputs that also count directly, kept apart from the noise that the others get."""
    label_choices: NDArray[np.bool_]
    label_answers: NDArray[np.bool_]
    """The labels that the whole game leaves possible: one, unless it was censored."""
    label_weights: NDArray[np.bool_]
    """By labelling and case."""
    tilt: Floats
    """What a made-up history of the player adds to each label's logit."""
    items: NDArray[np.intp]
    direct: Floats
    doubted_bins: Floats
    parts_allowed: NDArray[np.bool_]
    bin_answers: Floats
    """By item and case, in bins: where the order fell, or, if it is censored, where the game ended."""
    censored: NDArray[np.bool_]
    timing_weights: Floats
    case_weights: Floats
    is_typed: NDArray[np.bool_]


class Examples:
    def __init__(
        self,
        rulebook: Rulebook,
        faction: Faction,
        timelines: Sequence[Timeline],
        start: Weights,
        effort: float,
    ) -> None:
        catalog = self._catalog = rulebook.catalog
        self._faction, self.rules = faction, rulebook.rules(faction)
        self._scene = Scene.of(timelines, rulebook)
        self.sides = self._scene.sides
        self._answers, self._unshowable = label_targets(rulebook, faction, timelines, self.sides)
        spans = self.rules.spans.values()
        self._habits = habits_of(self._answers, spans)
        has_places = np.array([bool(each.starts or each.places) for each in timelines])
        self._is_sketch = ~has_places & has_places.any()
        self.descriptions = {
            "usual": start["usual"] if "usual" in start else usual_times(self.sides, catalog.horizon),
            "built_by": (
                start["built_by"]
                if "built_by" in start
                else built_by(self._scene, self._answers, spans, has_places)
            ),
        }
        """A network that is adapted keeps its own, as it has learned what they mean."""
        self._run = Runner(tables_of(catalog, faction, self.rules, self.descriptions), plain_cases=-1)

        self._borrower = np.arange(len(catalog.eras) + 1)
        for era, about in catalog.eras.items():
            if "borrows" in about:
                self._borrower[catalog.era_number(about["borrows"])] = catalog.era_number(era)

        self.timed = np.asarray(self.sides.covered.any(axis=1))
        commonness = np.sqrt((self.sides.first < 1.5 * catalog.horizon).mean(axis=1) + 0.01)
        facts = self._run.tables.items
        threats = [facts[faction.row[each.key]].timed_as for each in faction.threats]
        # A proxy is rare, but it decides the game.
        item_odds = np.where(
            [bool(item.place) for item in faction.items],
            1,
            commonness * [MINOR_ODDS if item.minor else 1 for item in faction.items],
        )
        item_odds[threats] = 1e6
        item_odds *= self.timed & [facts[row].timed_as == row for row in faction.row.values()]
        self._item_odds = item_odds / item_odds.sum()
        self._item_weights = np.ones(len(item_odds), np.float32)
        self._item_weights[threats] = THREAT_WEIGHT
        self._played_until = np.array(
            [[catalog.played_until if item.played else NEVER] for item in faction.items], np.float32
        )

        self._rarity = np.sqrt(self._habits.max(axis=0, initial=0) * RARE_BELOW).clip(1, MOST_RARITY)
        played_back = np.array([PLAYED_BACK_WEIGHT if each.starts else 1 for each in timelines])
        were_watched = np.array([len(self._scene.reports(case)) > 0 for case in range(len(timelines))])
        odds, shares = (
            self._rarity * played_back,
            fogs.ordered_by(self.sides, catalog.horizon, len(catalog.factions)),
        )
        self._pools = [
            *(_Pool(share, fog, odds) for share, fog in fogs.PLAIN_FOGS),
            _Pool(fogs.VISITS_SHARE, fogs.TrainingVisits(shares), odds),
            *[_Pool(fogs.REAL_SHARE, fogs.training_real_fog, odds * were_watched)] * bool(were_watched.any()),
            _Pool(fogs.remarks_share(effort), None, odds * played_back),
        ]
        self._remarks = Remarks(self._scene, self._pools[-1].odds, self._run)

    def batch(self, size: int, rng: np.random.Generator) -> Minibatch:
        shares, horizon = np.cumsum([0, *(pool.share for pool in self._pools)]), self._catalog.horizon
        edges = np.round(shares / shares[-1] * size).astype(int)
        drawn = zip(self._pools, np.diff(edges), strict=True)
        games = np.concatenate(
            [rng.choice(len(pool.odds), count, p=pool.odds / pool.odds.sum()) for pool, count in drawn]
        )
        is_typed = np.arange(size) >= edges[-2]
        # Most questions are about the opening. The rest reach into the late game, as far as it goes.
        late = np.minimum(self.sides.end[games], 3 * horizon)
        reach = np.where(rng.random(size) < 0.8, 0.85 * horizon, late)
        is_early = is_typed & (rng.random(size) < EARLY_REMARKS_SHARE)
        frames = np.where(is_early, rng.triangular(0.08, 0.22, 0.6, size) * horizon, rng.random(size) * reach)
        frames = np.floor(frames, dtype=np.float32)
        last_looks = np.floor(frames * np.minimum(rng.random(size, np.float32) / STALE_SHARE, 1))
        remarked = self._remarks(games[is_typed], frames[is_typed], last_looks[is_typed], rng)
        case_weights = np.ones(size)
        games[is_typed], case_weights[is_typed] = remarked.games, remarked.weights

        shift = np.round(rng.standard_normal(size, np.float32) * (JITTER * horizon))
        shift[is_typed] = 0
        # What a scout makes plain stays plain in any era, and no source narrows it.
        is_plain = np.arange(size) < edges[len(fogs.PLAIN_FOGS)]
        sides = self._varied(self.sides[games], shift, is_plain, rng)
        # Beside whole games, bare first orders are another population, which no scout can tell apart.
        sides.era[self._is_sketch[games] & ~is_plain] = len(self._catalog.eras)
        evidence = self._seen(sides, games, shift, edges, frames, last_looks, remarked, rng)

        trained = min(ITEMS_PER_STEP, int(np.count_nonzero(self._item_odds)))
        items = rng.choice(len(self.timed), trained, replace=False, p=self._item_odds)
        tables, questions = self._run.tables, evidence.asked_at(frames)
        worked_out = np.empty((size, 2 * (tables.rows + tables.labels)))
        inputs = np.empty((size, input_count(tables)), np.float32)
        direct = np.empty((size, len(items), 2 * tables.depth + OWN_INPUTS), np.float32)
        doubted_bins = np.empty((len(items), size), np.float32)
        belief = self._run.new_belief()
        self._run(describe_many, belief, questions, items, worked_out, inputs, direct, doubted_bins)
        earliest, latest, frames = worked_out.T[items], worked_out.T[tables.rows + items], questions[FRAME]

        running = frames <= sides.cut_off
        choices = (worked_out.T[2 * tables.rows + tables.labels :] > 0) & ~self._unshowable[:, games]
        answers = self._answers[:, self._labelled_as(games, sides.era, is_plain, rng)] & choices
        weights = [
            answers[span].any(axis=0) & (running | (name in self.rules.closed))
            for name, span in self.rules.spans.items()
        ]

        first, ends = sides.first[items], np.minimum(sides.cut_off, self._played_until[items])
        for attack in first[items == tables.attack]:
            wait = np.maximum(attack - frames, 0) * rng.lognormal(0, ATTACK_BLUR, size)
            first[items == tables.attack] = np.minimum(attack, frames) + np.ceil(wait)
        bins = bin_targets(first, ends, earliest, latest, frames, horizon, rng)
        is_taught = bins.are_allowed & (frames <= ends) & sides.covered[items] & (earliest < latest)
        return Minibatch(
            inputs.T,
            inputs.T[first_of_doubts(tables) :].copy(),
            choices,
            answers,
            np.array(weights, bool).reshape(-1, size),
            self._tilt(games, rng),
            items,
            direct.transpose(1, 2, 0),
            doubted_bins,
            bins.parts_allowed,
            bins.positions,
            bins.censored,
            is_taught * self._item_weights[items, None],
            (case_weights * self._rarity.mean() / self._rarity[games]).astype(np.float32),
            is_typed,
        )

    def _labelled_as(
        self, games: Cases, eras: Cases, may_differ: NDArray[np.bool_], rng: np.random.Generator
    ) -> Cases:
        """The game from which each case takes its labels: its own, but for some stand-ins."""
        own, sources, opponents = self.sides.era[games], games.copy(), self.sides.opponent
        stands_in = may_differ & (eras != own) & (eras == self._borrower[own])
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

    def _varied(
        self, sides: Sides, shift: Floats, may_narrow: NDArray[np.bool_], rng: np.random.Generator
    ) -> Sides:
        size = len(sides)
        other = self.sides.covered[:, rng.integers(len(self.sides), size=size)]
        covered = sides.covered & (other | ~may_narrow | (rng.random(size) > NARROWED_SHARE))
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
        games: Cases,
        shift: Floats,
        edges: Cases,
        frames: Floats,
        last_looks: Floats,
        remarked: Remarked,
        rng: np.random.Generator,
    ) -> Evidence:
        """Each pool's cases under its fog."""
        bounds, view, rival = (
            no_bounds(*sides.first.shape),
            np.empty_like(sides.era),
            np.empty_like(sides.rival),
        )
        for (_, fog, _), cases in zip(self._pools, map(slice, edges, edges[1:]), strict=False):
            places, reports = self._scene.places[:, games[cases]], partial(self._reports, games[cases])
            scene = replace(
                self._scene,
                sides=sides[cases],
                places=places,
                run=self._run,
                reports=reports,
                delays=shift[cases],
            )
            if fog is None:
                part = evidence_of(scene, remarked.reports, remarked.cases)
            else:
                part = fog(scene, (frames if isinstance(fog, NoFog) else last_looks)[cases], rng)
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

    def _reports(self, games: Cases, case: int) -> Doubles:
        return self._scene.reports(int(games[case]))
