"""Training a model on timelines, from nothing or from another model."""

import warnings
from collections.abc import Callable, Container
from itertools import count

import numpy as np

from counterplay.errors import CounterplayWarning, InputError
from counterplay.strategy.game.catalog import Faction
from counterplay.strategy.model import Model
from counterplay.strategy.rulebook import Games, Rulebook
from counterplay.strategy.timeline import Timeline, distinct
from counterplay.strategy.training.examples import Examples

FEWEST_SIDES, FEWEST_SIDES_TO_ADAPT = 30, 10
"""A faction needs this many distinct games."""


def train(
    games: Games,
    *,
    start: Model | None = None,
    seed: int = 0,
    effort: float = 1,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Model:
    """Learn one network for each faction; or, from `start`, adapt its networks to these games.

    The same games, in any order, and the same seed give the same model. `effort` scales the training time.
    """
    rulebook = start.rulebook if start else games.rulebook
    weights = dict(start.weights) if start else {}
    fingerprints = set(start.fingerprints.tolist()) if start else set()
    by_faction = _enough(games, rulebook, weights)

    from counterplay.strategy.training.fitting import fit, steps_for  # Late, as JAX takes seconds to import.

    steps = [
        max(round(effort * steps_for(len(own), each.name in weights)), 1) for each, own in by_faction.items()
    ]
    done = count(1)
    for (faction, own), own_steps in zip(by_faction.items(), steps, strict=True):
        old = weights.get(faction.name, {})
        examples = Examples(rulebook, faction, own, old, effort)
        kept = examples.descriptions | {"timed": examples.timed | (old.get("timed", 0) > 0)}
        network = {name: old[name].astype(np.float32) for name in old.keys() - {*kept, "soft_only"}}
        rng = np.random.default_rng(seed)
        learned = fit(examples, own_steps, effort, rng, network, lambda: progress(next(done), sum(steps)))
        weights[faction.name] = learned | kept
        fingerprints |= {timeline.fingerprint(faction) for timeline in own}
    return Model(rulebook, weights, np.array(sorted(fingerprints), np.uint64))


def _enough(games: Games, rulebook: Rulebook, trained: Container[str]) -> dict[Faction, list[Timeline]]:
    """The distinct games of each faction that has enough of them."""
    timelines = list(distinct(games.timelines, rulebook.catalog).values())
    places = rulebook.by_faction(timelines)
    enough, short = {}, []
    for faction in filter(places.__contains__, rulebook.catalog.factions.values()):
        fewest = FEWEST_SIDES_TO_ADAPT if faction.name in trained else FEWEST_SIDES
        if len(places[faction]) >= fewest:
            enough[faction] = [timelines[place] for place in places[faction]]
        else:
            short.append(
                f"{faction.name} has {len(places[faction])} of the {fewest} distinct games that it needs"
            )
    if not enough:
        raise InputError(f"too little data to train on: {'; '.join(short) or 'no game has an order in it'}")
    if short:
        warnings.warn(f"not trained: {'; '.join(short)}", CounterplayWarning, stacklevel=3)
    return enough
