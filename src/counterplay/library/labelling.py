"""What today's rules make of a replay: a row of `players` for each player, and his timeline.

When this module changes, or any that it imports, a library labels its games again.
"""

import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import pyarrow as pa

from counterplay.broodwar import bundled
from counterplay.broodwar.game import Game, interpret
from counterplay.broodwar.replay.reader import Replay
from counterplay.library.names import handle, map_key, map_name, tag
from counterplay.library.records import LABELLINGS
from counterplay.library.timelines import Course, packed
from counterplay.strategy.game.catalog import Catalog
from counterplay.strategy.rulebook import Labels
from counterplay.strategy.timeline import Timeline

_TEXTS = (
    *("id", "file", "era", "map", "map_key", "map_title", "no_forecast"),
    *("name", "handle", "tag", "race", "matchup", "opponent", *LABELLINGS, *bundled.LABELLINGS),
)
_COLUMNS = dict.fromkeys(_TEXTS, pa.string()) | {
    "date": pa.timestamp("ms"),
    "frames": pa.int32(),
    "slot": pa.int32(),
    "computer": pa.bool_(),
    "won": pa.bool_(),
    "last_frame": pa.int32(),
    "uncovered": pa.list_(pa.string()),
    "timeline_start": pa.int64(),
    "timeline_size": pa.int32(),
    "timeline_checksum": pa.uint32(),
}


class Labelled(NamedTuple):
    """One game."""

    rows: list[dict[str, object]]
    timelines: bytes


def label_replays(replays: Sequence[Replay]) -> list[Labelled]:
    games = [interpret(replay) for replay in replays]
    labels = iter(bundled.rulebook().label([player.timeline for game in games for player in game.players]))
    return [_labelled(game, [next(labels) for _ in game.players]) for game in games]


def player_table(games: Mapping[str, Labelled], start: int) -> pa.Table:
    """The `players` table of these games, by id. In their file, their timelines follow on from `start`."""
    rows = []
    for game, (players, timelines) in games.items():
        place = {"timeline_start": start, "timeline_size": len(timelines)}
        shared = {"id": game, "timeline_checksum": zlib.crc32(timelines), **place}
        rows += [row | shared for row in players]
        start += len(timelines)
    table = pa.Table.from_pylist(rows, pa.schema(_COLUMNS))
    # A column for each item: DuckDB picks rows from these four times as fast as from one nested column.
    items = (key for faction in bundled.rulebook().catalog.factions.values() for key in faction.row)
    firsts = pa.array([row["first"] for row in rows], pa.struct(dict.fromkeys(items, pa.int32())))
    names = [*table.column_names, *(f"first_{field.name}" for field in firsts.type)]
    return pa.Table.from_arrays([*table.columns, *firsts.flatten()], names)


def _labelled(game: Game, labels: Sequence[Labels]) -> Labelled:
    courses = {
        player.slot.number: Course(player.matchup, replace(player.timeline), own)
        for player, own in zip(game.players, labels, strict=True)
        if player.matchup and not game.no_forecast
    }
    return Labelled([row | own for row, own in zip(_rows(game), labels, strict=True)], packed(courses))


def _rows(game: Game) -> Iterator[dict[str, object]]:

    name = map_name(game.map)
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
    won, catalog = [player.slot for player in game.winners], bundled.rulebook().catalog
    for place, player in enumerate(game.players):
        first, uncovered = _searchable(player.timeline, catalog)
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
            "uncovered": sorted(uncovered),
            "first": first,
        }


def _searchable(timeline: Timeline, catalog: Catalog) -> tuple[dict[str, int], frozenset[str]]:
    """His first orders, with the playback's frames of what orders cannot show; and what neither can."""
    reading, played = timeline.read_by(catalog), catalog.faction(timeline.faction).played
    first = {key: frame for key, frame in timeline.first.items() if key not in timeline.uncovered}
    return first | {key: reading.first[key] for key in played & reading.first.keys()}, reading.uncovered
