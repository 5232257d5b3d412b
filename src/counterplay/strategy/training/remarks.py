"""The fog of a player who types a few true things: `hatch natural@2:00`, `no lair@3:10`, `6 lings here@2:20`.

He remarks on what surprises him, whatever else is true, so the network learns nearly the plain share of the
games of which such remarks hold.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from counterplay.strategy.evidence import Evidence
from counterplay.strategy.game.catalog import Faction
from counterplay.strategy.inference.entries import Floats
from counterplay.strategy.inference.reports import ABSENT, GLANCED, ORDERED, SEEN, Report
from counterplay.strategy.inference.rosters import ATTACKERS
from counterplay.strategy.inference.structs import ANYWHERE, MAIN, NATURAL, NONE, PROXY, Doubles, Tables
from counterplay.strategy.real_fog import evidence_of
from counterplay.strategy.scouting import Scene

MISS_RATE = 0.005
"""A proper look misses this share of what is there."""
GLANCE_SHARE, GLANCE_MISS_RATE = 0.15, 0.025
"""This share of true absences is only a glance, and this share of what is there is missed at one."""
DULL = 0.04
"""How readily he remarks on what is no surprise at all."""
RARITY_POWER, MOST_WEIGHT = 0.4, 12
"""Remarks that are seldom true count more. That rests on the remarks alone, so it bends no odds."""
_TRIES = 24
_INTEREST = {"building": 3.0, "unit": 1.2, "sign": 1.2, "upgrade": 0.5}
_WHEN, _ASKS, _WHERE, _FORM, _DETAIL, _DRAWS = range(6)


@dataclass(frozen=True, slots=True)
class Remarks:
    ordered_by: Doubles
    """As `fogs.ordered_by` gives it."""

    def __call__(self, scene: Scene, frames: Floats, rng: np.random.Generator) -> Evidence:
        return self.weighed(scene, frames, rng)[0]

    def weighed(self, scene: Scene, frames: Floats, rng: np.random.Generator) -> tuple[Evidence, Doubles]:
        """The evidence, and how much each case should count."""
        cases, interest = len(frames), self._interest(scene.faction)
        rows = rng.choice(len(interest), (cases, _TRIES), p=interest / interest.sum())
        wanted, luck = 1 + rng.poisson(2.2, cases), rng.random((cases, _TRIES, _DRAWS))
        # Minus infinity marks what the source does not cover.
        first = np.ascontiguousarray(np.where(scene.sides.covered, scene.sides.first, -np.inf).T, np.float64)
        places = np.ascontiguousarray(scene.places.T + MAIN, np.int64)
        reports = np.full((cases, _TRIES + 1, len(Report._fields)), float(NONE))
        questions, chances = np.array([frames, scene.sides.opponent, wanted], np.float64), np.ones(cases)
        scene.run(_remark_many, first, places, questions, self.ordered_by, rows, luck, reports, chances)
        made, weights = reports[:, :, 0] != NONE, np.minimum(chances**-RARITY_POWER / 2, MOST_WEIGHT)
        return evidence_of(scene, reports[made], made.nonzero()[0]), weights / weights.mean()

    def _interest(self, faction: Faction) -> Doubles:
        kinds = [
            _INTEREST.get(item.kind, 0) * (0.3 if item.minor and not item.members else 1)
            for item in faction.items
        ]
        return np.multiply(kinds, np.sqrt(self.ordered_by[-1, :, self.ordered_by.shape[2] // 5] + 0.01))


def _remark_many(
    tables: Tables,
    first: Doubles,
    places: NDArray[np.int64],
    questions: Doubles,
    ordered_by: Doubles,
    rows: NDArray[np.int64],
    luck: Doubles,
    reports: Doubles,
    chances: Doubles,
) -> None:
    """`questions` has each case's frame, opponent and number of remarks; `chances` how often they hold."""
    moments = ordered_by.shape[2]
    for case in range(len(chances)):
        now, opponent, wanted = questions[0, case], int(questions[1, case]), questions[2, case]
        for attempt in range(_TRIES):
            row, draws = rows[case, attempt], luck[case, attempt]
            frame = int(now - max(draws[_WHEN] - 0.4, 0.0) * min(now, 0.4 * tables.horizon))
            share = ordered_by[opponent, row, min(int(frame / (2 * tables.horizon) * moments), moments - 1)]
            # Where a source cannot show proxies, it cannot say what a scout would have found.
            proxy = tables.items[row].as_proxy
            if wanted > 0 and first[case, row] >= 0 and (proxy == NONE or first[case, proxy] >= 0):
                remark = _remark(tables, first[case], places[case], row, frame, draws)
                surprise = share if remark.verb >= ABSENT else 1 - share
                if remark.verb != NONE and draws[_ASKS] < DULL + surprise:
                    wanted -= 1
                    chances[case] *= max(1 - surprise, 0.01)
                    _write(remark, reports[case, attempt])
        if (
            tables.attack != NONE
            and 0 <= now - first[case, tables.attack] < luck[case, 0, _DETAIL] * 0.2 * tables.horizon
        ):
            _write(_attackers(tables, first[case]), reports[case, _TRIES])


def _write(report: Report, numbers: Doubles) -> None:
    numbers[0], numbers[1], numbers[2], numbers[3] = report.verb, report.item, report.frame, report.number
    numbers[4], numbers[5], numbers[6], numbers[7] = (
        report.progress,
        report.place,
        report.unit_id,
        report.supply,
    )


def _remark(
    tables: Tables, first: Doubles, places: NDArray[np.int64], row: int, frame: int, draws: Doubles
) -> Report:
    """A true answer to the question whether a row is there at a frame. Its verb is NONE if it has none."""
    item = tables.items[row]
    verb, number, progress, place, supply = SEEN, item.copy, float(NONE), item.place, 0
    is_there = first[row] <= frame
    if item.is_counted and (item.copy > 1 or item.starts_with > 1):
        number = _units_by(tables, first, item.plain, frame - item.build_frames)
        is_there = number > 1
        verb = SEEN if is_there else NONE
    elif item.is_building and place == ANYWHERE:
        place = (
            MAIN
            if draws[_WHERE] < 0.3
            else NATURAL
            if draws[_WHERE] < 0.36 and item.at_natural == NONE
            else ANYWHERE
        )
        # A scout who looks over the main and the natural mostly misses a proxy.
        is_there = (
            _buildings_by(tables, first, places, item.plain, frame, place, draws[_DETAIL] < 0.15) >= number
        )
    if verb == NONE or not is_there:
        verb = NONE if verb == NONE else GLANCED if draws[_FORM] < GLANCE_SHARE else ABSENT
    elif draws[_FORM] < MISS_RATE + GLANCE_MISS_RATE and not item.is_counted:
        verb = ABSENT if draws[_FORM] < MISS_RATE else GLANCED
    elif draws[_FORM] < 0.1 and place == ANYWHERE and number == item.copy:
        verb, frame = ORDERED, int(first[row])
    elif draws[_FORM] < 0.4 and place != MAIN and number == item.copy:
        progress = min((frame - first[row]) / max(item.build_frames, 1), 1.0)
        progress = progress if item.is_building or progress == 1 else float(NONE)
    elif draws[_FORM] < 0.55 and item.is_building and place == ANYWHERE and number == item.starts_with + 1:
        supply = _supply_at(tables, first, first[row])
        if supply > 0:
            number, frame = 1, min(frame, int(first[row] + draws[_DETAIL] * 0.05 * tables.horizon))
    return Report(
        verb,
        item.plain,
        frame,
        number if item.plain != row or item.is_counted else 1,
        progress,
        place,
        float(NONE),
        supply,
    )


def _units_by(tables: Tables, first: Doubles, row: int, frame: float) -> int:
    number = 0
    while row != NONE and 0 <= first[row] <= frame:
        number, row = tables.items[row].copy, tables.items[row].next_copy
    return number


def _buildings_by(
    tables: Tables,
    first: Doubles,
    places: NDArray[np.int64],
    kind: int,
    frame: int,
    place: int,
    finds_proxies: bool,
) -> int:
    number = 0
    while kind != NONE:
        site = places[kind] if kind < tables.rows else MAIN
        is_found = site == place or (place == ANYWHERE and (finds_proxies or site != PROXY))
        number += int(is_found and (kind >= tables.rows or 0 <= first[kind] <= frame))
        kind = tables.items[kind].next_copy
    return number


def _supply_at(tables: Tables, first: Doubles, frame: float) -> int:
    """0 if the source does not tell, or if it is past the opening. Beyond what is counted, any will do."""
    row = tables.supply
    if frame > 0.25 * tables.horizon or (row != NONE and first[row] < 0):
        return 0
    return 1 if row == NONE else max(_units_by(tables, first, row, frame), tables.items[row].copy - 1)


def _attackers(tables: Tables, first: Doubles) -> Report:
    """The most numerous fighters that can have come with the attack."""
    frame, kind, most = first[tables.attack], 0, 0
    for row in range(tables.rows):
        item = tables.items[row]
        can_come = (
            item.walk > 0
            and item.starts_with == 0
            and 0 <= first[row] <= frame - item.build_frames - item.walk
        )
        if can_come and item.copy > most and (item.copy >= ATTACKERS or item.attacks_alone):
            kind, most = item.plain, item.copy
    return Report(SEEN if most > 0 else NONE, kind, int(frame), most, float(NONE), PROXY, float(NONE), 0)
