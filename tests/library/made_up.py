"""Made-up replays for the tests of the library and the dossier."""

import json
import shutil
from datetime import UTC, datetime, timedelta

import pyarrow as pa
import pyarrow.parquet as pq

import counterplay as cp
from counterplay.broodwar.replay.writer import Seat, build, replay_bytes

MUTA = (
    "0:01 drone, 0:54 overlord, 1:38 hatchery natural, 1:56 pool, 2:10 extractor, 2:55 lair, 4:05 spire, "
    "5:25 muta"
)
LURKER = (
    "0:01 drone, 0:52 pool, 1:05 extractor, 1:10 overlord, 3:20 lair, 3:50 den, 4:30 lurker_aspect, "
    "4:40 hydralisk, 5:50 lurker"
)
BIO = (
    "0:01 scv, 0:53 depot, 1:24 barracks, 2:22 command_center natural, 2:58 refinery, 3:24 academy, 4:18 stim"
)
QUIT, DROP = b"\x57\x01", b"\x57\x06"


def start_of(day):
    """Noon, so many days into 2024."""
    return datetime(2024, 1, 1, 12, tzinfo=UTC) + timedelta(days=day)


def duel(day, zerg="Fox", terran="Owl", plan=MUTA, frames=9000, zerg_adds=(), terran_adds=(), **options):
    plans = [*build(0, "Zerg", plan), *zerg_adds], [*build(1, "Terran", BIO), *terran_adds]
    played = [[command for command in commands if command[0] <= frames] for commands in plans]
    seats = [Seat(zerg, "Zerg", played[0]), Seat(terran, "Terran", played[1])]
    return replay_bytes(seats, frames, start_time=int(start_of(day).timestamp()), **options)


def save(folder, replays):
    """A dict gives the files' names. Others are numbered."""
    folder.mkdir(parents=True, exist_ok=True)
    named = replays if isinstance(replays, dict) else {f"{n:04}.rep": data for n, data in enumerate(replays)}
    for name, data in named.items():
        (folder / name).write_bytes(data)
    return folder


def contents(library):
    """Both tables' rows, as somebody without counterplay would read them, less where things lie on disk."""
    replays, players = (
        pa.concat_tables(map(pq.read_table, library.glob(f"{name}/*.parquet"))).sort_by("id")
        for name in ("replays", "players")
    )
    return [
        replays.drop_columns(["archive", "member"]).to_pylist(),
        players.drop_columns("timeline_start").to_pylist(),
    ]


def whole_games(library):
    """Each game with all of its commands, the oldest first."""
    games = sorted(cp.Library(library).games(), key=lambda game: game.date)
    return [(game, game.replay.stream) for game in games]


def as_format_1(library):
    """Make a library what releases 0.1.0 and 0.2.0 would have left."""
    for name in "archives", "maps", "timelines":
        shutil.rmtree(library / name)
    for table in library.glob("replays/*"):
        pq.write_table(pq.read_table(table).drop_columns(["archive", "member"]), table)
    marker = {"format": "counterplay library", "version": 1, "rules": "0123456789abcdef"}
    (library / "counterplay-library.json").write_text(json.dumps(marker))
