"""Scoring a model on games that it was not trained on, at several times and under some fog."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from counterplay.errors import InputError, UsageError, did_you_mean
from counterplay.strategy.forecaster import Batch
from counterplay.strategy.game.catalog import ITEM_LIMIT, Catalog
from counterplay.strategy.game.clock import Time
from counterplay.strategy.model import Model
from counterplay.strategy.rulebook import Games
from counterplay.strategy.scouting import FOGS, Fog, Scene
from counterplay.strategy.sides import Sides, stack
from counterplay.strategy.timeline import distinct
from counterplay.strategy.training import scores
from counterplay.strategy.training.scores import CalibrationBin, Estimate, mean

TIMES = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8)
"""In horizons: in Brood War, each minute to 8:00."""
SMALLEST_PROBABILITY = 1e-6

Columns = dict[str, NDArray[Any]]


@dataclass(frozen=True, slots=True)
class LabelScores:
    """One labelling at one time, over the games that are running then and that get a label in the end."""

    labelling: str
    frame: int
    games: str
    """`all`, or `unsettled`: those whose label the evidence does not yet prove."""
    accuracy: Estimate
    confidence: float
    majority: Estimate
    """The accuracy of the matchup's commonest label. Baselines learn from the other folds' games."""
    rules: Estimate
    """The accuracy of the commonest label that the rules still allow."""
    log_loss: Estimate
    brier: Estimate
    calibration_error: Estimate
    calibration: list[CalibrationBin]


@dataclass(frozen=True, slots=True)
class TimingScores:
    """At one time, over the items that are not known to be ordered."""

    frame: int
    brier: Estimate | None
    """Of "ordered within the window", in games that outlast it."""
    base_rate_brier: Estimate | None
    """The same for each item's share of yes in the matchup, among the other folds' games."""
    error_frames: Estimate | None
    """The mean distance of the median from the real order, where that came by the horizon."""
    coverage: Estimate | None
    """The share of those orders inside the 10% to 90% range."""


@dataclass(frozen=True, slots=True)
class Evaluation:
    """A model's scores under one fog, beside those of the baselines."""

    fog: str
    window: int
    scored: int
    """Counted in sides: one player's game."""
    trained_on: int
    """Sides left out because the model was trained on them."""
    repeated: int
    """Sides left out as empty, or as repeats of others."""
    labels: list[LabelScores]
    timings: list[TimingScores]

    def to_dict(self) -> dict[str, Any]:
        """As JSON holds it: the counts, and the rows of `labels` and `timings`."""
        return asdict(self)


def evaluate(
    games: Games,
    model: Model,
    *,
    at: Sequence[Time] = (),
    fog: str | Fog = "none",
    seed: int = 0,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Evaluation:
    """Score a model at several times and under some fog, leaving out the games that it was trained on.

    `at` is each tenth of the horizon up to eight, by default. `fog` is what the model is shown, by the names
    of `evaluate --fog`, and `seed` draws it. `progress` is told the batches done and their total.
    """
    view = fog_named(fog) if isinstance(fog, str) else fog
    unique = distinct(games.timelines, model.catalog).values()
    timelines = [timeline for timeline in unique if not model.was_trained_on(timeline)]
    if not timelines:
        cause = f"the model was trained on all {len(unique):,} of these" if unique else "there is no game"
        raise InputError(f"nothing to evaluate on: {cause}")
    if fog == "real":
        timelines = [each for each in timelines if each.starts and each.starts.spotted() is not None]
        if not timelines:
            raise InputError(
                "none of these games shows what its players saw: real fog needs replays of duels"
            )
    frames, window = scored_frames(model.catalog, at), model.catalog.window

    answers: dict[tuple[str | None, int], list[Columns]] = defaultdict(list)
    players: dict[str | int, int] = {}
    batches = list(model.batches(timelines))
    for number, (faction, places) in enumerate(batches):
        own = [timelines[place] for place in places]
        sides = stack(own, model.catalog, faction)
        outcomes = model.rulebook.outcomes(own, faction)
        who = {
            "player": np.array([players.setdefault(x.player or id(x), len(players)) for x in own], np.int32),
            # They are in the order of their fingerprints: at random.
            "fold": (np.array(places) % scores.FOLDS).astype(np.int8),
            "faction": np.full(len(own), [*model.catalog.factions].index(faction.name), np.int32),
        }
        for frame in frames:
            moments = np.full(len(own), frame, np.float32)
            scene = Scene.of(own, model.rulebook, frame)
            batch = model.batch(faction, view(scene, moments, np.random.default_rng([seed, number])), moments)
            for labelling, columns in _label_answers(batch, outcomes, sides.cut_off >= frame, who):
                answers[labelling, frame].append(columns)
            answers[None, frame].append(_timing_answers(batch, sides, frame, window, who))
        progress(number + 1, len(batches))

    def joined(labelling: str | None, frame: int) -> Columns:
        parts = answers.pop((labelling, frame))
        return {name: np.concatenate([each[name] for each in parts]) for name in parts[0]}

    return Evaluation(
        fog if isinstance(fog, str) else "custom",
        window,
        len(timelines),
        sum(map(model.was_trained_on, unique)),
        len(games.timelines) - len(unique),
        [
            each
            for labelling in model.rulebook.labellings
            for frame in frames
            if (labelling, frame) in answers
            for each in _label_scores(labelling, frame, joined(labelling, frame))
        ],
        [_timing_scores(frame, joined(None, frame)) for frame in frames],
    )


def fog_named(name: str) -> Fog:
    if name not in FOGS:
        raise UsageError(f"{name!r} is not a fog.{did_you_mean(name, FOGS)} There are {', '.join(FOGS)}")
    return FOGS[name]


def scored_frames(catalog: Catalog, at: Sequence[Time]) -> list[int]:
    return sorted({*map(catalog.clock.frames, at)} or {round(share * catalog.horizon) for share in TIMES})


def _label_answers(
    batch: Batch, outcomes: NDArray[np.bool_], running: NDArray[np.bool_], who: Columns
) -> Iterator[tuple[str, Columns]]:
    for labelling, span in batch.forecaster.rules.spans.items():
        odds, truth = batch.labels(labelling), outcomes[span]
        possible = np.fromiter(batch.possible(labelling).T, object)  # Factions differ in length.
        columns = {
            **who,
            "matchup": _matchups(batch),
            "truth": truth.argmax(axis=0),
            "right": odds.argmax(axis=0) == truth.argmax(axis=0),
            "confidence": odds.max(axis=0),
            "surprise": -np.log(np.maximum((odds * truth).sum(axis=0), SMALLEST_PROBABILITY)),
            "brier": ((odds - truth) ** 2).sum(axis=0),
            "possible": possible,
            "unsettled": batch.possible(labelling).sum(axis=0) > 1,
        }
        yield labelling, _where(running & (truth.sum(axis=0) == 1), columns)


def _label_scores(labelling: str, frame: int, every: Columns) -> Iterator[LabelScores]:
    for games, cases in ("all", every), ("unsettled", _where(every["unsettled"], every)):
        who, truth, right, confidence = (cases[name] for name in ("player", "truth", "right", "confidence"))
        if len(who) == 0:
            continue
        majority, by_rules = np.zeros_like(truth), np.zeros_like(truth)
        for faction in np.unique(cases["faction"]):
            own = cases["faction"] == faction
            possible = np.stack(cases["possible"][own].tolist())
            answers = truth[own, None] == np.arange(possible.shape[1])
            shares = scores.base_rates(answers, cases["fold"][own], cases["matchup"][own])
            majority[own], by_rules[own] = shares.argmax(axis=1), (possible * shares).argmax(axis=1)
        yield LabelScores(
            labelling,
            frame,
            games,
            accuracy=mean(right, who),
            confidence=float(confidence.mean()),
            majority=mean(majority == truth, who),
            rules=mean(by_rules == truth, who),
            log_loss=mean(cases["surprise"], who),
            brier=mean(cases["brier"], who),
            calibration_error=scores.calibration_error(confidence, right, who),
            calibration=scores.calibration(confidence, right),
        )


def _timing_answers(batch: Batch, sides: Sides, frame: int, window: int, who: Columns) -> Columns:
    forecaster, first = batch.forecaster, sides.first
    items = forecaster.faction.items
    notable = np.array([[item.key in forecaster.timed and not item.minor] for item in items])
    asked = notable & sides.covered & (batch.latest == np.inf) & (sides.cut_off >= frame)
    low, median, high = batch.ranges()
    came = (first <= frame + forecaster.catalog.horizon) & (median >= 0)
    columns = {
        **who,
        "matchup": _matchups(batch),
        "item": np.arange(len(items), dtype=np.int16)[:, None],
        # What the tech tree rules out is no question, and would only flatter the score.
        "answered": (sides.cut_off >= frame + window) & (batch.earliest <= frame + window),
        "probability": batch.ordered_by(frame + window).astype(np.float32),
        "yes": first <= frame + window,
        "came": came,
        "error": np.abs(np.where(came, first - median, 0)).astype(np.float32),
        "inside": (low <= first) & (first <= high),
    }
    return _where(asked, {name: np.broadcast_to(column, asked.shape) for name, column in columns.items()})


def _timing_scores(frame: int, every: Columns) -> TimingScores:
    brier = base_rate = error = coverage = None
    asked, came = _where(every["answered"], every), _where(every["came"], every)
    if every["answered"].any():
        yes = asked["yes"]
        groups = (asked[whose] * ITEM_LIMIT + asked["item"] for whose in ("faction", "matchup"))
        rates = scores.base_rates(yes[:, None], asked["fold"], *groups)[:, 0]
        brier, base_rate = (
            mean((odds - yes) ** 2, asked["player"]) for odds in (asked["probability"], rates)
        )
    if every["came"].any():
        error, coverage = mean(came["error"], came["player"]), mean(came["inside"], came["player"])
    return TimingScores(frame, brier, base_rate, error, coverage)


def _matchups(batch: Batch) -> NDArray[np.int32]:
    """A number for each case's matchup."""
    factions = [*batch.forecaster.catalog.factions]
    own = factions.index(batch.forecaster.faction.name)
    return (own * (len(factions) + 1) + batch.evidence.opponent).astype(np.int32)


def _where(chosen: NDArray[np.bool_], columns: Columns) -> Columns:
    return {name: column[chosen] for name, column in columns.items()}
