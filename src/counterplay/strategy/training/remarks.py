"""The fog of a player who types a few true things: `hatch natural@2:00`, `no lair@3:10`, `6 lings here@2:20`.

He remarks on what surprises him, given what he has said so far. If the game stayed the one that he looked at,
the network would learn his taste with the odds. So the remarks are drawn first, and the game is then drawn
anew, from all of which they are true. The network learns the plain share of those, however rare they are.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from counterplay.strategy.game.catalog import Faction
from counterplay.strategy.inference.entries import Floats
from counterplay.strategy.inference.reports import ABSENT, GLANCED, ORDERED, SEEN, Report
from counterplay.strategy.inference.rosters import ATTACKERS
from counterplay.strategy.inference.runner import Runner
from counterplay.strategy.inference.structs import ANYWHERE, MAIN, NATURAL, NONE, PROXY, Doubles, Tables
from counterplay.strategy.scouting import Scene

Cases = NDArray[np.intp]

MISS_RATE, GLANCE_MISS_RATE = 0.005, 0.17
"""How readily a proper look, and a glance, call absent what is there, against what is not."""
GLANCE_SHARE = 0.15
DULL = 0.04
"""How readily he remarks on what is no surprise at all."""
FEWEST_GAMES = 4
"""Remarks that are true of fewer games would only teach those by heart."""
RARITY_POWER = 0.15
"""Remarks that are seldom true count more. That rests on the remarks alone, so it bends no odds."""
MEAN_REMARKS = 2.2

_TRIES, _SAMPLE, _MANY = 32, 8, 1000
_INTEREST = {"building": 3.0, "unit": 1.2, "sign": 1.2, "upgrade": 0.5}
_WHEN, _ASKS, _WHERE, _FINDS, _FORM, _MISSES, _TELLS, _DETAIL, _DRAWS = range(9)


class _Games(NamedTuple):
    """The last axis is the game."""

    first: Floats
    """Minus infinity for what its source does not cover."""
    places: NDArray[np.int8]
    opponent: Cases
    cut_off: Floats
    odds: Doubles


class _Remark(NamedTuple):
    """That from `fewest` to `most` of a row's type are at a place, at a frame."""

    row: int
    frame: int
    place: int
    finds_proxies: bool
    fewest: int
    most: int
    verb: int


class Remarked(NamedTuple):
    games: Cases
    weights: Doubles
    """How much each case counts."""
    reports: Doubles
    cases: Cases
    """Whose each report is."""


class Remarks:
    def __init__(self, scene: Scene, odds: Doubles, run: Runner) -> None:
        """`odds` says how often each of the scene's games is to be drawn."""
        sides, self._run = scene.sides, run
        first = np.where(sides.covered, sides.first, np.float32(-np.inf))
        arrays = first, scene.places + np.int8(MAIN), sides.opponent, sides.cut_off, odds
        self._games = _Games(*map(np.ascontiguousarray, arrays))
        early = (sides.first < 0.4 * scene.horizon).sum(axis=1) / np.maximum(sides.covered.sum(axis=1), 1)
        self._interest, self._commonness = _interest(scene.faction), np.sqrt(early + 0.01)

    def __call__(
        self, games: Cases, frames: Floats, last_looks: Floats, rng: np.random.Generator
    ) -> Remarked:
        """Remarks on some games, made by `last_looks`. Each gets a game that fits and lasts to `frames`."""
        size, games = len(games), games.copy()
        rows = self._subjects(games, last_looks, rng)
        questions = np.array([frames, last_looks, 1 + rng.poisson(MEAN_REMARKS, size)], np.float64)
        luck, room = rng.random((size, _TRIES + 1, _DRAWS)), np.empty((2, len(self._games.odds)), np.intp)
        reports, fitting = np.full((size, _TRIES + 1, len(Report._fields)), float(NONE)), np.ones(size)
        self._run(_remark_many, self._games, games, questions, rows, luck, room, reports, fitting)
        made, weights = reports[:, :, 0] != NONE, fitting**-RARITY_POWER
        return Remarked(games, weights / weights.mean(), reports[made], made.nonzero()[0])

    def _subjects(self, games: Cases, last_looks: Floats, rng: np.random.Generator) -> Cases:
        """The rows that he thinks of: the rarer of what is there, and the commoner of what is not."""
        first = self._games.first.T[games]
        is_there = (first >= 0) & (first <= last_looks[:, None])
        odds = self._interest * np.where(is_there, self._commonness**-0.5, self._commonness)
        shares = odds.cumsum(axis=1)
        luck = rng.random((len(games), _TRIES, 1)) * shares[:, None, -1:]
        return np.asarray((shares[:, None, :-1] <= luck).sum(axis=2))


def _interest(faction: Faction) -> Doubles:
    is_minor = [item.minor and not item.members for item in faction.items]
    return np.where(is_minor, 0.3, 1) * [_INTEREST.get(item.kind, 0) for item in faction.items]


def _remark_many(
    tables: Tables,
    games: _Games,
    chosen: Cases,
    questions: Doubles,
    rows: Cases,
    luck: Doubles,
    room: Cases,
    reports: Doubles,
    fitting: Doubles,
) -> None:
    """`chosen` has the games that he looks at, and gets those that are drawn from the `fitting` many."""
    for case in range(len(chosen)):
        now, last_look, wanted = questions[0, case], questions[1, case], questions[2, case]
        left, spare, count = room[0], room[1], 0
        for game in range(len(left)):
            left[count] = game
            count += games.opponent[game] == games.opponent[chosen[case]] and games.cut_off[game] >= now
        if count == 0:
            continue
        for attempt in range(_TRIES):
            draws = luck[case, attempt]
            remark = _remark(tables, games, chosen[case], rows[case, attempt], last_look, draws)
            if wanted == 0 or remark.verb == NONE:
                continue
            if draws[_ASKS] < DULL + _surprise(tables, games, remark, left[:count]) ** 2:
                kept = _keep(tables, games, remark, left[:count], spare, draws[_MISSES])
                if kept >= FEWEST_GAMES:
                    left, spare, count, wanted = spare, left, kept, wanted - 1
                    reports[case, attempt, 0] = remark.verb
        last = luck[case, _TRIES]
        game, fitting[case] = _draw(games, left[:count], last[_FINDS]), count
        for attempt in range(_TRIES):
            if reports[case, attempt, 0] != NONE:
                draws = luck[case, attempt]
                remark = _remark(tables, games, chosen[case], rows[case, attempt], last_look, draws)
                _write(_in_detail(tables, games, game, remark, draws), reports[case, attempt])
        since_attack = last_look - games.first[tables.attack, game] if tables.attack != NONE else -1.0
        if 0 <= since_attack < last[_DETAIL] * 0.2 * tables.horizon:
            _write(_attackers(tables, games, game), reports[case, _TRIES])
        chosen[case] = game


def _remark(tables: Tables, games: _Games, game: int, row: int, last_look: float, draws: Doubles) -> _Remark:
    """What he would say of a row. Its verb is NONE if he has nothing to say."""
    item = tables.items[row]
    frame = int(last_look - max(draws[_WHEN] - 0.45, 0.0) * min(last_look, 0.4 * tables.horizon))
    place = item.place
    if item.is_building and place == ANYWHERE and draws[_WHERE] < 0.4:
        place = MAIN if draws[_WHERE] < 0.3 else NATURAL if item.at_natural == NONE else ANYWHERE
    # A scout who looks over the main and the natural mostly misses a proxy.
    finds_proxies = draws[_FINDS] < 0.15
    there = _count(tables, games, game, _Remark(row, frame, place, finds_proxies, 0, 0, NONE))
    is_worker = item.is_counted and item.starts_with > 1
    fewest, most, verb = item.copy, _MANY, SEEN
    if is_worker or (item.is_counted and 1 < item.copy <= there and draws[_FORM] < 0.5):
        fewest, most = there, there
    elif there < item.copy:
        fewest, most, verb = 0, item.copy - 1, GLANCED if draws[_FORM] < GLANCE_SHARE else ABSENT
    is_silent = there == NONE or (verb != SEEN and item.is_counted and item.copy > 1)
    return _Remark(row, frame, place, finds_proxies, fewest, most, NONE if is_silent else verb)


def _count(tables: Tables, games: _Games, game: int, remark: _Remark) -> int:
    """How many a game has of what a remark is about; NONE if its source cannot tell."""
    item, first = tables.items[remark.row], games.first
    # Where a source cannot show proxies, it cannot say what a scout would have found.
    if first[remark.row, game] < 0 or (item.as_proxy != NONE and first[item.as_proxy, game] < 0):
        return NONE
    if item.is_counted and (item.copy > 1 or item.starts_with > 1):
        return _units_by(tables, games, game, item.plain, remark.frame - item.build_frames)
    if not item.is_building or item.place != ANYWHERE:
        return item.copy if first[remark.row, game] <= remark.frame else 0
    kind, number = item.plain, 0
    while kind != NONE and (kind >= tables.rows or 0 <= first[kind, game] <= remark.frame):
        site = games.places[kind, game] if kind < tables.rows else MAIN
        is_found = remark.finds_proxies or site != PROXY
        number += site == remark.place or (remark.place == ANYWHERE and is_found)
        kind = tables.items[kind].next_copy
    return number


def _units_by(tables: Tables, games: _Games, game: int, row: int, frame: float) -> int:
    number = 0
    while row != NONE and 0 <= games.first[row, game] <= frame:
        number, row = tables.items[row].copy, tables.items[row].next_copy
    return number


def _surprise(tables: Tables, games: _Games, remark: _Remark, left: Cases) -> float:
    """The share of some of the games that are left of which a remark is false."""
    known, false = 0, 0
    for sample in range(_SAMPLE):
        game = left[(sample * len(left) // _SAMPLE + remark.frame) % len(left)]
        there = _count(tables, games, game, remark)
        known += there != NONE
        false += there != NONE and not remark.fewest <= there <= remark.most
    return false / max(known, 1)


def _keep(tables: Tables, games: _Games, remark: _Remark, left: Cases, kept: Cases, misses: float) -> int:
    """The games of which he could have said it. Others add to `misses`, and a whole miss is kept."""
    count, miss_rate = 0, MISS_RATE if remark.verb == ABSENT else GLANCE_MISS_RATE * (remark.verb == GLANCED)
    for game in left:
        there = _count(tables, games, game, remark)
        misses += miss_rate * (there > remark.most)
        if remark.fewest <= there <= remark.most or misses >= 1:
            kept[count], count, misses = game, count + 1, misses % 1
    return count


def _draw(games: _Games, left: Cases, luck: float) -> int:
    total = 0.0
    for game in left:
        total += games.odds[game]
    total *= luck
    for game in left:
        total -= games.odds[game]
        if total < 0:
            break
    return int(game)


def _in_detail(tables: Tables, games: _Games, game: int, remark: _Remark, draws: Doubles) -> Report:
    """A remark as a report. Now and then he also tells when it began, how far it is, or at what supply."""
    item, began, frame = tables.items[remark.row], games.first[remark.row, game], remark.frame
    verb, number, progress, supply, tells = remark.verb, item.copy, float(NONE), 0, draws[_TELLS]
    if verb == SEEN and remark.fewest == remark.most:
        number = max(remark.most, item.starts_with + 1)
    elif verb == SEEN and began <= frame and not (item.is_counted and item.copy > 1):
        if tells < 0.07 and remark.place == ANYWHERE:
            verb, frame = ORDERED, int(began)
        elif 0.07 <= tells < 0.37 and remark.place != MAIN:
            progress = min((frame - began) / max(item.build_frames, 1), 1.0)
            progress = progress if item.is_building or progress == 1 else float(NONE)
        elif 0.37 <= tells < 0.52 and item.is_building and item.place == remark.place:
            is_first = item.copy == item.starts_with + 1 and item.place != PROXY
            supply = _supply_at(tables, games, game, began) if is_first else 0
            if supply > 0:
                number, frame = 1, min(frame, int(began + draws[_DETAIL] * 0.05 * tables.horizon))
    number = number if item.plain != remark.row or item.is_counted else 1
    return Report(verb, item.plain, frame, number, progress, remark.place, float(NONE), supply)


def _supply_at(tables: Tables, games: _Games, game: int, frame: float) -> int:
    """0 if the source does not tell, or if it is past the opening. Beyond what is counted, any will do."""
    row = tables.supply
    if frame > 0.25 * tables.horizon or (row != NONE and games.first[row, game] < 0):
        return 0
    return 1 if row == NONE else max(_units_by(tables, games, game, row, frame), tables.items[row].copy - 1)


def _attackers(tables: Tables, games: _Games, game: int) -> Report:
    """The most numerous fighters that can have come with the attack."""
    frame, kind, most = games.first[tables.attack, game], 0, 0
    for row in range(tables.rows):
        item = tables.items[row]
        is_fighter = item.walk > 0 and item.starts_with == 0
        can_come = is_fighter and 0 <= games.first[row, game] <= frame - item.build_frames - item.walk
        if can_come and item.copy > most and (item.copy >= ATTACKERS or item.attacks_alone):
            kind, most = item.plain, item.copy
    return Report(SEEN if most > 0 else NONE, kind, int(frame), most, float(NONE), PROXY, float(NONE), 0)


def _write(report: Report, numbers: Doubles) -> None:
    numbers[0], numbers[1], numbers[2] = report.verb, report.item, report.frame
    numbers[3], numbers[4], numbers[5] = report.number, report.progress, report.place
    numbers[6], numbers[7] = report.unit_id, report.supply
