"""Made-up replays for the tests of the library and the dossier."""

import json
import shutil
from datetime import UTC, datetime, timedelta

import pyarrow as pa
import pyarrow.parquet as pq

import counterplay as cp
from counterplay.broodwar.replay.script import seats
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
TWELVE_HATCH = "9 0:54 overlord, 12 1:38 hatchery natural, 11 1:56 pool, "
HYDRA_BUST = TWELVE_HATCH + (
    "13 2:36 hatchery third, 12 2:50 extractor, 3:30 overlord, 3:45 den, 4:14 muscular_augments, "
    "4:20 overlord, 4:30 4 hydralisk, 5:00 6 hydralisk, 5:40 attack, 6:30 lair, 7:40 aspect, 8:58 lurker"
)
TWO_HATCH_MUTA = (
    TWELVE_HATCH + "10 2:10 extractor, 3:00 lair, 3:30 overlord, 4:08 spire, 5:28 6 muta, 6:10 attack"
)
RUSH = "5 0:40 pool, 1:34 6 zergling, 1:56 attack"
FORGE_EXPAND = "8 0:48 pylon, 11 1:25 forge, 14 2:10 nexus natural, 15 2:40 gateway, 3:00 scout"
TWO_GATE = (
    "8 0:48 pylon, 10 1:15 gateway, 12 1:40 gateway, 2:05 zealot, 2:20 pylon, "
    "2:44 zealot, 2:54 zealot, 3:24 attack"
)
QUIT, DROP = b"\x57\x01", b"\x57\x06"


def start_of(day):
    """Noon, so many days into 2024."""
    return datetime(2024, 1, 1, 12, tzinfo=UTC) + timedelta(days=day)


def duel(day, zerg="Fox", terran="Owl", plan=MUTA, frames=9000, zerg_adds=(), terran_adds=(), **options):
    plans = [*build(0, "Zerg", plan), *zerg_adds], [*build(1, "Terran", BIO), *terran_adds]
    kept = [[command for command in commands if command[0] <= frames] for commands in plans]
    both = [Seat(zerg, "Zerg", kept[0]), Seat(terran, "Terran", kept[1])]
    return replay_bytes(both, frames, start_time=int(start_of(day).timestamp()), **options)


def played(day, zerg, script, protoss=("Owl", FORGE_EXPAND)):
    """A duel whose players have supply, and scout and attack."""
    both = seats((zerg, "Zerg", script), (protoss[0], "Protoss", protoss[1]))
    return replay_bytes(both, 15_000, start_time=int(start_of(day).timestamp()))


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
