"""The fogs that training looks through. The network is not told which one a case is under."""

from dataclasses import dataclass

import numpy as np

from counterplay.strategy.evidence import NOT_IN_MAIN, SURELY_NOT_IN_MAIN, Evidence
from counterplay.strategy.inference.bounds import WALK
from counterplay.strategy.inference.entries import Floats
from counterplay.strategy.inference.structs import NEVER, Doubles
from counterplay.strategy.real_fog import RealFog
from counterplay.strategy.scouting import Fog, Glimpses, NoFog, Scene, Visits
from counterplay.strategy.sides import Sides

PLAIN_FOGS: tuple[tuple[float, Fog], ...] = (
    (0.2, NoFog()),
    (0.1, Glimpses(hidden=(-0.05, 0.7))),
    (0.02, Glimpses(hidden=(0.7, 0.98))),
    (0.07, Glimpses(longest_delay=(0.05, 0.33))),
    (0.01, Glimpses(hidden=(1, 1))),
)
"""Each with its share of the cases."""
VISITS_SHARE, REAL_SHARE = 0.17, 0.08

MOST_LOST = 0.7
"""Recovered scouting is thinned at random, or each game would always be seen alike, and learned by heart."""
THOROUGH_SHARE = 0.12
"""This share of simulated scouts, like a bot, reports every absence."""
BELIEVED_ERRORS = 0.1
"""Simulated and recovered scouts err more often than a proper look does. Only this share of their errors is
believed, and the rest are glances."""

_MOMENTS = 120
_SOFT, _SURE = slice(NOT_IN_MAIN, NOT_IN_MAIN + 2), slice(SURELY_NOT_IN_MAIN, SURELY_NOT_IN_MAIN + 2)


def remarks_share(effort: float) -> float:
    """Remarks give no game away, so what a long training adds goes mostly to them."""
    return max(effort / 6, 0.5)


def ordered_by(sides: Sides, horizon: int, factions: int) -> Doubles:
    """By opponent, row and moment to twice the horizon: the share of games in which it has been ordered."""
    moments, shares = np.linspace(0, 2 * horizon, _MOMENTS + 1)[1:], []
    for opponent in range(factions + 1):
        own = sides[sides.opponent == opponent] if (sides.opponent == opponent).sum() >= 30 else sides
        counts = [np.searchsorted(np.sort(frames), moments, "right") for frames in own.first]
        shares.append(np.array(counts) / np.maximum(own.covered.sum(axis=1, keepdims=True), 1))
    return np.array(shares)


@dataclass(frozen=True, slots=True)
class TrainingVisits:
    """A simulated scout who notes what he expected and missed. Half of them look properly."""

    ordered_by: Doubles

    def __call__(self, scene: Scene, frames: Floats, rng: np.random.Generator) -> Evidence:
        evidence = Visits(looking_now=0.3)(scene, frames, rng)
        bounds, last = evidence.bounds, evidence.bounds[_SOFT].max(axis=0)
        rows, cases = np.nonzero((last > 0) & (rng.random(len(frames)) > THOROUGH_SHARE))
        moments = np.minimum(last[rows, cases] * (_MOMENTS / (2 * scene.horizon)), _MOMENTS - 1).astype(
            np.intp
        )
        is_idle = rng.random(len(rows)) > 5 * self.ordered_by[scene.sides.opponent[cases], rows, moments]
        bounds[_SOFT, rows[is_idle], cases[is_idle]] = -NEVER
        # Without places, a proxy would seem to stand at home.
        is_proper = (rng.random(len(frames)) < 0.5) & scene.sides.covered[: scene.faction.building_count].all(
            axis=0
        )
        bounds[_SURE, :, is_proper] = bounds[_SOFT, :, is_proper]
        return _with_few_believed_errors(evidence, scene, rng)


def training_real_fog(scene: Scene, frames: Floats, rng: np.random.Generator) -> Evidence:
    """Recovered scouting, of which a bot or a player passes on more or less."""
    fog = RealFog(looks=0.65, progress=0.65, places=0.8, unit_numbers=0.75, most_lost=MOST_LOST)
    return _with_few_believed_errors(fog(scene, frames, rng), scene, rng)


def _with_few_believed_errors(evidence: Evidence, scene: Scene, rng: np.random.Generator) -> Evidence:
    for place, absent in enumerate(evidence.bounds[_SURE]):
        is_wrong = (scene.sides.first + WALK * scene.horizon <= absent) & (scene.places == place)
        absent[is_wrong & (rng.random(absent.shape) > BELIEVED_ERRORS)] = -NEVER
    return evidence
