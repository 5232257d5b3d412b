"""Plays back wild command streams. `test_fuzz.py` runs it with Numba's bounds checks on.

Arguments: how many streams, and then any replays to damage besides the example.
"""

import json
import random
import struct
import sys
import time
from dataclasses import replace
from functools import cache

import numpy as np
from broodwar.support_replays import EXAMPLE

from counterplay.broodwar import bundled
from counterplay.broodwar.game import interpret
from counterplay.broodwar.playback import Entrant, play_back, running
from counterplay.broodwar.replay import writer
from counterplay.broodwar.replay.commands import scan_commands
from counterplay.broodwar.replay.header import RACES
from counterplay.broodwar.replay.reader import read_replay
from counterplay.broodwar.replay.terrain import Terrain
from counterplay.library.labelling import label_replays

running._is_on_disk = lambda _: False
rng = random.Random(0)
replays = [read_replay(file) for file in [EXAMPLE, *sys.argv[2:]]]
NAMES = {race: [key for key in bundled.table("units")[race] if "archon" not in key] for race in RACES}


def point():
    return tuple(rng.choice([0, 65535, 8191, rng.randrange(4096), 300, 3760]) for _ in range(2))


def command(race, tags):
    chosen = rng.choices(tags, k=rng.choice([0, 1, 1, 1, 1, 2, 12, 30]))
    selection = struct.pack(f"<BB{len(chosen)}H", rng.choice([9, 9, 9, 10, 11]), len(chosen), *chosen)
    making = writer.order(race, rng.choice(NAMES[race]), tuple(each // 32 for each in point()))
    others = [
        struct.pack("<B4HB", 0x14, *point(), rng.choice([0, *tags[:3]]), 0, rng.randrange(2)),
        struct.pack("<B4HBB", 0x15, *point(), 0, 0, rng.choice([14, 112, 139]), rng.randrange(2)),
        struct.pack("<BB3H", 0x0C, 71, *(each // 32 for each in point()), rng.choice([106, 111])),
        struct.pack("<B2H", 0x2F, *point()),
        bytes([0x13, rng.randrange(4), rng.randrange(256)]),
        bytes([0x20, rng.choice([0, 1, 254]), 0]),
        bytes([rng.choice([0x18, 0x19, 0x2A, 0x31, 0x33, 0x34, 0x5A])]),
        bytes([rng.choice([0x1A, 0x26, 0x28]), 0]),
        bytes([rng.choice([0x0C, 0x1F, 0x23, 0x35]), *rng.randbytes(rng.choice([2, 7]))]),
    ]
    return rng.choice([selection] * 4 + [making] * 3 + others)


@cache
def commands_of(race, units):
    """Making a command takes far longer than playing it back, so streams draw theirs from these."""
    tags = [rng.choice([2048, 2048, 4096, 60_000]) + rng.randrange(2048) for _ in range(units)]
    return [command(race, tags) for _ in range(3000)]


def invented(ids, races, count):
    """Sound commands in no sensible order."""
    units, last, groups = rng.choice([3, 40, 6000]), rng.choice([1500, 7000, 22_000]), []
    for frame in sorted(rng.choices(range(last), k=count)):
        player = rng.randrange(len(races))
        body = bytes([ids[player]]) + rng.choice(commands_of(races[player], units))
        stated = frame if rng.random() < 0.99 else rng.randrange(1 << 32)
        groups.append(struct.pack("<IB", stated, len(body)) + body)
    return b"".join(groups)


def damaged(stream):
    data = bytearray(stream[: rng.choice([2000, 8000, 20_000])])
    for _ in range(rng.choice([1, 20, len(data) // 40])):
        data[rng.randrange(len(data))] = rng.randrange(256)
    return bytes(data[: rng.choice([len(data), rng.randrange(len(data))])])


def checked(side):
    assert all(0 <= step.ordered <= step.frame <= side.until for step in side.steps + side.cancelled)
    assert all(0 <= sighting.frame <= side.until for sighting in side.saw)
    assert all(step.supply is None or step.supply >= 0 for step in side.steps)
    assert all(0 <= visit.frame <= visit.until <= side.until for visit in side.looks + side.attacks)
    assert all(track.points == tuple(sorted(track.points)) for track in side.tracks)
    assert all(step.frame <= 2000 for step in side.steps_at(2000))
    assert all(note.endswith(".") for note in side.missing)
    return len(side.steps)


def as_a_game(replay):
    """All that `builds` and `ingest` make of it."""
    orders, conduct = scan_commands(replay.stream)
    game = interpret(replay := replace(replay, orders=orders, conduct=conduct))
    json.dumps([game.to_dict(), [str(line) for player in game.players for line in player.lines]])
    assert len(label_replays([replay])[0].rows) == len(game.players)
    return sum(len(player.steps) for player in game.players)


def one_stream(number):
    replay = rng.choice(replays)
    slots = [slot for slot in replay.header.slots if slot.race][:8]
    ids, races = [slot.id for slot in slots], [slot.race for slot in slots]
    is_a_game = rng.random() < 0.15
    if number % 2:
        replay = replace(replay, stream=damaged(replay.stream or b"\0"))
    else:
        if not is_a_game:
            ids, races = range(8), rng.choices(RACES, k=rng.choice([1, 2, 2, 2, 2, 2, 2, 8]))
        count = 40_000 if number % 1000 == 40 else rng.choice([0, 20, 100, 100, 400])  # To fill its tables.
        replay = replace(replay, stream=invented(ids, races, count))
    if rng.random() < 0.3:
        fields = np.array([[*point(), rng.choice([0, 1500])] for _ in range(rng.choice([1, 20]))]).T
        replay = replace(replay, terrain=rng.choice([None, Terrain({0: point()}, fields)]))
    # A few as plain Python, which has its own ways to fail.
    running.patience().games, running.patience().seconds = -1 if number % 101 > 1 else 2, 5
    if is_a_game:
        return as_a_game(replay)
    starts = [*(replay.terrain.starts.values() if replay.terrain else ()), point(), *[None] * 8]
    end = rng.choice([0, 3000, 8000, 30_000])
    entrants = [Entrant((ids[n],), race, starts[n], end) for n, race in enumerate(races)]
    return sum(map(checked, play_back(replay, entrants, from_start=rng.random() < 0.9)))


steps = slowest = 0
for number in range(int(sys.argv[1])):
    start = time.process_time()
    try:
        steps += one_stream(number)
    except Exception as error:
        error.add_note(f"in stream {number}")
        raise
    slowest = max(slowest, time.process_time() - start) if number > 100 else 0
print(f"{steps} steps, slowest {slowest:.3f} s")
