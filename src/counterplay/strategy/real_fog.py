"""Real fog: what each player's opponent really saw of him, where a source can tell."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from counterplay.strategy.evidence import LAYERS, Evidence
from counterplay.strategy.game.catalog import Faction
from counterplay.strategy.inference.entries import Floats, note_many
from counterplay.strategy.inference.reports import ABSENT, GLANCED, SEEN, Report
from counterplay.strategy.inference.structs import ANYWHERE, NEVER, NONE, SCOUTED, Doubles
from counterplay.strategy.inference.tables import PLACE_NUMBERS, item_numbers
from counterplay.strategy.starts import Spotted

if TYPE_CHECKING:
    from counterplay.strategy.scouting import Scene

_ITEM, _FRAME, _PROGRESS, _PLACE, _ID = map(
    Report._fields.index, ("item", "frame", "progress", "place", "unit_id")
)
_BUILDINGS_LOST = 0.3


@dataclass(frozen=True, slots=True)
class RealFog:
    """Each setting is the share of cases that are told that much. By default all are, as by a bot."""

    looks: float = 1
    progress: float = 1
    places: float = 1
    unit_numbers: float = 1
    most_lost: float = 0
    """Half of the cases lose some of their sightings of units, up to this share, and fewer of the others."""

    def __call__(self, scene: "Scene", frames: Floats, rng: np.random.Generator) -> Evidence:
        own = [*map(scene.reports, range(len(frames)))]
        reports, cases = (
            np.concatenate([np.empty((0, len(Report._fields))), *own]),
            np.arange(len(own)).repeat([*map(len, own)]),
        )
        reports[:, _FRAME] = np.maximum(reports[:, _FRAME] + scene.delays[cases], 0)
        shares = np.array([[self.looks], [self.progress], [self.places], [self.unit_numbers]])
        looks, progress, places, numbers = (rng.random((len(shares), len(own))) < shares)[:, cases]
        is_look = reports[:, _ITEM] == NONE
        is_unit = (reports[:, _ITEM] >= scene.faction.building_count) & (
            reports[:, _ITEM] < len(scene.faction.items)
        )
        reports[~progress, _PROGRESS] = NONE
        reports[~places & ~is_look, _PLACE] = ANYWHERE
        reports[~numbers & is_unit, _ID] = NONE
        told = (reports[:, _FRAME] <= frames[cases]) & (looks | ~is_look)
        if self.most_lost:
            lost = rng.uniform(-self.most_lost, self.most_lost, len(own))[cases]
            told &= is_look | (rng.random(len(cases)) > lost * np.where(is_unit, 1, _BUILDINGS_LOST))
        return evidence_of(scene, reports[told], cases[told])


def reports_of(spotted: Sequence[Spotted], faction: Faction) -> Doubles:
    """As rows of numbers, in the order of a `Report`. A look at a whole place has no item."""
    numbers = item_numbers(faction)
    rows = [
        Report(
            SEEN if each.item else GLANCED if each.is_glance else ABSENT,
            numbers[each.item] if each.item else NONE,
            each.frame,
            1,
            NONE if each.progress is None else each.progress,
            PLACE_NUMBERS[each.place],
            each.unit_id,
            0,
        )
        for each in spotted
        if each.item is None or each.item in numbers
    ]
    return np.array(rows, np.float64).reshape(-1, len(Report._fields))


def evidence_of(scene: "Scene", reports: Doubles, cases: NDArray[np.intp]) -> Evidence:
    """What an `Opponent` would make of some reports. `cases` says whose each is, and must not fall."""
    sides, run = scene.sides, scene.run
    bounds = np.empty((LAYERS * run.tables.rows, len(sides)), np.float32)
    run.expect(len(sides))
    run(
        note_many,
        run.new_belief(),
        run.new_sightings(),
        reports,
        np.searchsorted(cases, np.arange(len(sides) + 1)),
        bounds,
    )
    layers = bounds.reshape(LAYERS, run.tables.rows, len(sides))
    return Evidence(
        layers, sides.opponent, sides.era, np.full(len(sides), SCOUTED), np.full_like(sides.rival, -NEVER)
    )
