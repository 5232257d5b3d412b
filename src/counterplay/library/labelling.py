"""What today's rules make of a replay: a row of `players` for each player, and his timeline.

When this module changes, or any that it imports, a library labels its games again.
"""

import sys
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

import pyarrow as pa

from counterplay.broodwar import CLOCK, bundled
from counterplay.broodwar.game import Game, Player, interpret
from counterplay.broodwar.notation import build_lines
from counterplay.broodwar.replay.reader import Replay
from counterplay.library.names import handle, map_key, map_name, tag
from counterplay.library.timelines import Course, Incursion, packed
from counterplay.strategy.game.catalog import Catalog
from counterplay.strategy.timeline import Timeline

LAST_LINE_FRAME = CLOCK.frames("7:00")
"""After this, games differ too much for a usual build."""
LAST_SCOUT_FRAME = CLOCK.frames("5:00")
"""Whatever first gets there after this is no scout."""
_MANY_GAMES = 32
GROUP_BYTES = 64 << 20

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
    "lost_if_saver": pa.bool_(),
    "won_if_rival_saved": pa.bool_(),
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


def in_groups(replays: Iterable[Replay]) -> Iterator[list[Replay]]:
    """As many at a time as may be held in memory. A small file can expand to 32 MiB of commands."""
    group, size = [], 0
    for replay in replays:
        group.append(replay)
        if (size := size + len(replay.stream or b"")) >= GROUP_BYTES:
            yield group
            group, size = [], 0
    yield group


def label_replays(replays: Sequence[Replay]) -> list[Labelled]:
    """Play each replay back, and name what its players did."""
    rulebook = bundled.rulebook()
    for faction in rulebook.catalog.factions.values() if len(replays) >= _MANY_GAMES else ():
        rulebook.runner(faction).expect(sys.maxsize)  # Numba is loaded anyway, so compiled rules pay at once.
    unplayed = list(map(interpret, replays))
    # A playback takes megabytes, so each game is let go as soon as it has been played back.
    games = [_sides(unplayed.pop(0)) for _ in replays]
    labels = rulebook.label([course.timeline for sides in games for _, course in sides])
    for (row, course), own in zip(chain.from_iterable(games), labels, strict=True):
        row |= own
        course.labels.update(own)
    return [
        Labelled([row for row, _ in sides], packed(course for row, course in sides if not row["no_forecast"]))
        for sides in games
    ]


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


def _sides(game: Game) -> list[tuple[dict[str, object], Course]]:
    return list(zip(_rows(game), map(_course, game.players), strict=True))


def _course(player: Player) -> Course:
    """Without its labels."""
    timeline, side = player.timeline, player.playback
    starts, rival_starts = (each and each.settled() for each in (timeline.starts, timeline.rival_starts))
    timeline = replace(timeline, starts=starts, rival_starts=rival_starts)
    course = Course(player.slot.number, player.matchup or "", timeline, {})
    if side is None or player.no_forecast:
        return course
    faction = bundled.rulebook().catalog.faction(player.race)
    lines = build_lines(faction, (starts or timeline).first, side, until=LAST_LINE_FRAME)
    course = course._replace(lines=tuple(lines))
    if not (player.start and side.has_sight):  # Then an empty list would pass for a game without an attack.
        return course
    scout = next(
        (Incursion(look.frame, {look.by: 1}) for look in side.looks if look.frame <= LAST_SCOUT_FRAME), None
    )
    attacks = (Incursion(each.frame, each.units, each.kind in ("cloak", "drop")) for each in side.attacks)
    return course._replace(scout=scout, attacks=tuple(attacks))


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
    is_open = not won and not game.no_forecast
    quitters = [is_open and bool(replace(game, saver=each).winners) for each in game.players]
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
            "lost_if_saver": quitters[place],
            "won_if_rival_saved": is_open and quitters[1 - place],
            "last_frame": player.timeline.end,
            "uncovered": sorted(uncovered),
            "first": first,
        }


def _searchable(timeline: Timeline, catalog: Catalog) -> tuple[dict[str, int], frozenset[str]]:
    """His first orders, with the playback's frames of what orders cannot show; and what neither can."""
    played = catalog.faction(timeline.faction).played
    first = {key: frame for key, frame in timeline.first.items() if key not in timeline.uncovered}
    if timeline.starts is None:
        return first, timeline.uncovered | played
    estimated = {key: frame for key, frame in timeline.starts.first.items() if key in played}
    return first | estimated, timeline.uncovered
