"""The `players` table: a row for each player of each game, derived from the replays by today's rules."""

from __future__ import annotations

import warnings
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from counterplay.broodwar import bundled
from counterplay.errors import CounterplayWarning
from counterplay.files import replacing
from counterplay.library.folder import Folder
from counterplay.library.names import handle, map_key, map_name, tag
from counterplay.workers import spread, workers_for

if TYPE_CHECKING:  # Workers need no Arrow, and the process that writes needs no Numba.
    import pyarrow as pa

    from counterplay.broodwar.game import Game
    from counterplay.broodwar.replay.reader import Replay

Rows = list[dict[str, object]]
"""One game's players."""


def derive(replays: Sequence[Replay]) -> list[Rows]:
    from counterplay.broodwar.game import interpret

    games = [interpret(replay) for replay in replays]
    labels = iter(bundled.rulebook().label([player.timeline for game in games for player in game.players]))
    return [[row | next(labels) for row in _rows(game)] for game in games]


def to_table(games: Mapping[str, Rows]) -> pa.Table:
    import pyarrow as pa

    items = (key for faction in bundled.rulebook().catalog.factions.values() for key in faction.row)
    texts = (
        *("id", "file", "era", "map", "map_key", "map_title", "no_forecast"),
        *("name", "handle", "tag", "race", "matchup", "opponent", *bundled.LABELLINGS),
    )
    others = {
        "date": pa.timestamp("ms"),
        "frames": pa.int32(),
        "slot": pa.int32(),
        "computer": pa.bool_(),
        "won": pa.bool_(),
        "last_frame": pa.int32(),
        "uncovered": pa.list_(pa.string()),
    }
    rows = [row | {"id": game} for game, players in games.items() for row in players]
    table = pa.Table.from_pylist(rows, pa.schema(dict.fromkeys(texts, pa.string()) | others))
    # A column for each item: DuckDB picks rows from these four times as fast as from one nested column.
    firsts = pa.array([row["first"] for row in rows], pa.struct(dict.fromkeys(items, pa.int32())))
    names = [*table.column_names, *(f"first_{field.name}" for field in firsts.type)]
    return pa.Table.from_arrays([*table.columns, *firsts.flatten()], names)


def derive_again(folder: Folder, parts: Sequence[str]) -> None:
    """Write these parts' tables from the stored replays."""
    from counterplay.library import parquet

    if len(parts) > 1:
        message = (
            f"{folder.path}: is being labelled again by this version's rules, about 1,000 games a second"
        )
        warnings.warn(message, CounterplayWarning, stacklevel=2)
    tables = spread(_derived, [(folder, part) for part in parts], jobs=workers_for(len(parts)))
    for part, table in zip(parts, tables, strict=True):
        with replacing(folder.players(part)) as draft:
            parquet.write(table, draft)


def _derived(folder: Folder, part: str) -> pa.Table:
    from counterplay.library.replay_table import stored

    games: dict[str, Rows] = {}
    for replays in stored(folder.replays(part)):
        games |= zip(replays, derive(list(replays.values())), strict=True)
    return to_table(games)


def _rows(game: Game) -> Iterator[dict[str, object]]:
    from counterplay.library.result import winners

    won, name = [player.slot for player in winners(game)], map_name(game.map)
    about = {
        "file": game.file,
        "date": game.date and game.date.replace(tzinfo=None),
        "era": game.era,
        "map": name,
        "map_key": map_key(name),
        "map_title": game.map,
        "frames": game.frames,
        "no_forecast": game.no_forecast,
    }
    for place, player in enumerate(game.players):
        yield about | {
            "slot": player.slot.number,
            "name": player.name,
            "handle": handle(player.name),
            "tag": tag(player.name),
            "race": player.race,
            "computer": player.slot.computer,
            "matchup": player.matchup,
            "opponent": game.players[1 - place].name if player.matchup else None,
            "won": player.slot in won if won else None,
            "last_frame": player.timeline.end,
            "uncovered": sorted(player.timeline.uncovered),
            "first": player.timeline.first,
        }
