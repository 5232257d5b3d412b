"""What today's rules make of a replay: a row of `players` for each player, and his timeline.

When this module changes, or any that it imports, a library labels its games again.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import pyarrow as pa

from counterplay.broodwar import bundled
from counterplay.broodwar.game import Game, interpret
from counterplay.broodwar.replay.reader import Replay
from counterplay.library.names import handle, map_key, map_name, tag
from counterplay.library.result import winners
from counterplay.library.timelines import Course, packed

_TEXTS = (
    *("id", "file", "era", "map", "map_key", "map_title", "no_forecast"),
    *("name", "handle", "tag", "race", "matchup", "opponent", *bundled.LABELLINGS),
)
_COLUMNS = dict.fromkeys(_TEXTS, pa.string()) | {
    "date": pa.timestamp("ms"),
    "frames": pa.int32(),
    "slot": pa.int32(),
    "computer": pa.bool_(),
    "won": pa.bool_(),
    "last_frame": pa.int32(),
    "uncovered": pa.list_(pa.string()),
}


class Labelled(NamedTuple):
    """One game."""

    rows: list[dict[str, object]]
    timelines: bytes


def label_replays(replays: Sequence[Replay]) -> list[Labelled]:
    games = [interpret(replay) for replay in replays]
    timelines = list(map(_timelines, games))
    labels = iter(bundled.rulebook().label([player.timeline for game in games for player in game.players]))
    return list(map(Labelled, ([row | next(labels) for row in _rows(game)] for game in games), timelines))


def player_table(games: Mapping[str, Labelled]) -> pa.Table:
    """The `players` table of these games, which are given by id."""
    rows = [row | {"id": game} for game, labelled in games.items() for row in labelled.rows]
    table = pa.Table.from_pylist(rows, pa.schema(_COLUMNS))
    # A column for each item: DuckDB picks rows from these four times as fast as from one nested column.
    items = (key for faction in bundled.rulebook().catalog.factions.values() for key in faction.row)
    firsts = pa.array([row["first"] for row in rows], pa.struct(dict.fromkeys(items, pa.int32())))
    names = [*table.column_names, *(f"first_{field.name}" for field in firsts.type)]
    return pa.Table.from_arrays([*table.columns, *firsts.flatten()], names)


def _timelines(game: Game) -> bytes:
    duellists = () if game.no_forecast else game.players
    return packed({player.slot.number: Course(player.timeline) for player in duellists})


def _rows(game: Game) -> Iterator[dict[str, object]]:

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
