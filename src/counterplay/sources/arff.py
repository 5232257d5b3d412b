"""The games in an ARFF file: one row for each player's game, a numeric column for each first order."""

import math
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from counterplay.errors import InputError
from counterplay.papers import features2009
from counterplay.papers.arff_format import Arff, parse_arff
from counterplay.sources.events import LogFacts, LoggedOrder, LoggedPlayer
from counterplay.sources.times import unit_ms
from counterplay.strategy.game.catalog import folded
from counterplay.strategy.game.clock import LAST_FRAME, TimeUnit
from counterplay.strategy.timeline import Timeline


def arff_games(file: str, data: bytes, time_unit: TimeUnit | None) -> Iterator[Timeline | LoggedPlayer]:
    """Weber and Mateas's columns are Brood War, in frames. Any others are one faction of some other game."""
    table = parse_arff(file, data)
    if (table.values > LAST_FRAME).any():
        raise InputError(f"{file}: has a time past the limit of {LAST_FRAME:,}")
    if features2009.are_columns(table.names):
        return _brood_war(file, table)
    if time_unit is None:
        raise InputError(f"{file}: does not say what its times count: give --time-unit")
    if not folded(table.relation):
        raise InputError(f"{file}: has no @relation to name its faction")
    if unnamed := [name for name in table.names if not folded(name.partition("#")[0])]:
        raise InputError(f"{file}: the column {unnamed[0]!r} names no item")
    log = LogFacts(file, unit_ms(time_unit), frozenset(table.names), has_other_items=False)
    return (
        LoggedPlayer(
            log,
            game=f"row {number}",
            player="",
            faction=table.relation,
            orders=[LoggedOrder(time, name) for name, time in _times(table, number).items() if time > 0],
            label=label,
        )
        for number, label in enumerate(table.labels, 1)
    )


def _brood_war(file: str, table: Arff) -> Iterator[Timeline]:
    for number, matchup in enumerate(table.matchups, 1):
        known = _times(table, number)
        if race := features2009.race_of([*known]):
            opponent = features2009.opponent_in(matchup or f"{table.relation} {Path(file).name}", race)
            timeline = features2009.timeline(race, opponent, [*known], [*known.values()])
            yield replace(timeline, file=file, game=f"row {number}")
        elif known:
            raise InputError(f"{file}: row {number} has times for more than one race")


def _times(table: Arff, number: int) -> dict[str, float]:
    """A row's cells by column, without those that are not known."""
    cells = zip(table.names, table.values[number - 1].tolist(), strict=True)
    return {name: time for name, time in cells if not math.isnan(time)}
