"""The games in an ARFF file: one row for each player's game, a numeric column for each first order."""

import math
from dataclasses import replace
from pathlib import Path

from counterplay.errors import InputError
from counterplay.papers import features2009
from counterplay.papers.arff_format import parse_arff
from counterplay.sources.events import LoggedPlayer
from counterplay.sources.times import unit_ms
from counterplay.strategy.game.catalog import folded
from counterplay.strategy.game.clock import LAST_FRAME, TimeUnit
from counterplay.strategy.timeline import Timeline


def arff_games(file: str, data: bytes, time_unit: TimeUnit | None) -> list[Timeline] | list[LoggedPlayer]:
    """Weber and Mateas's columns are Brood War, in frames. Any others are one faction of some other game."""
    table = parse_arff(file, data)
    rows = list(enumerate(table.values.tolist(), 1))
    if (table.values > LAST_FRAME).any():
        raise InputError(f"{file}: has a time past the limit of {LAST_FRAME:,}")
    if features2009.are_columns(table.names):
        timelines = []
        for (number, row), matchup in zip(rows, table.matchups, strict=True):
            known = {
                name: frame for name, frame in zip(table.names, row, strict=True) if not math.isnan(frame)
            }
            if race := features2009.race_of([*known]):
                opponent = features2009.opponent_in(matchup or f"{table.relation} {Path(file).name}", race)
                timeline = features2009.timeline(race, opponent, [*known], [*known.values()])
                timelines.append(replace(timeline, file=file, game=f"row {number}"))
            elif known:
                raise InputError(f"{file}: row {number} has times for more than one race")
        return timelines
    if time_unit is None:
        raise InputError(f"{file}: does not say what its times count: give --time-unit")
    if not folded(table.relation):
        raise InputError(f"{file}: has no @relation to name its faction")
    if unnamed := [name for name in table.names if not folded(name.partition("#")[0])]:
        raise InputError(f"{file}: the column {unnamed[0]!r} names no item")
    return [
        LoggedPlayer(
            file,
            game=f"row {number}",
            player="",
            faction=table.relation,
            unit_ms=unit_ms(time_unit),
            orders=[(time, name) for name, time in zip(table.names, row, strict=True) if time > 0],
            label=label,
            covers=table.names,
        )
        for (number, row), label in zip(rows, table.labels, strict=True)
    ]
