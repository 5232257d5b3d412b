"""Plays back wild command streams. `test_playback.py` runs it with Numba's bounds checks on.

Arguments: how many streams, and then any replays to damage besides the example.
"""

import random
import struct
import sys
import time
from dataclasses import replace

import numpy as np
from broodwar.support_replays import EXAMPLE

from counterplay.broodwar import bundled
from counterplay.broodwar.playback import Entrant, play_back, running
from counterplay.broodwar.replay import writer
from counterplay.broodwar.replay.header import RACES
from counterplay.broodwar.replay.reader import read_replay
from counterplay.broodwar.replay.terrain import Terrain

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
        struct.pack("<B2H", 0x2F, *point()),
        bytes([0x13, rng.randrange(4), rng.randrange(256)]),
        bytes([0x20, rng.choice([0, 1, 254]), 0]),
        bytes([rng.choice([0x18, 0x19, 0x2A, 0x31, 0x33, 0x34, 0x5A])]),
        bytes([rng.choice([0x1A, 0x26, 0x28]), 0]),
        bytes([rng.choice([0x0C, 0x1F, 0x23, 0x35]), *rng.randbytes(rng.choice([2, 7]))]),
    ]
    return rng.choice([selection] * 4 + [making] * 3 + others)


def invented(races):
    """Sound commands in no sensible order. A long one fills the playback's tables."""
    tags = [
        rng.choice([2048, 2048, 4096, 60_000]) + rng.randrange(2048) for _ in range(rng.choice([3, 40, 6000]))
    ]
    count = rng.choice([0, 50, 500, 500, 2000, 2000]) if rng.random() < 0.98 else 40_000
    groups = []
    for frame in sorted(rng.randrange(22_000) for _ in range(count)):
        player = rng.randrange(len(races))
        body = bytes([player]) + command(races[player], tags)
        groups.append(
            struct.pack("<IB", frame if rng.random() < 0.99 else rng.randrange(1 << 32), len(body)) + body
        )
    return b"".join(groups)


def damaged(stream):
    data = bytearray(stream)
    for _ in range(rng.choice([1, 20, len(data) // 20])):
        data[rng.randrange(len(data))] = rng.randrange(256)
    return bytes(data[: rng.choice([len(data), rng.randrange(len(data))])])


steps = slowest = 0
for number in range(int(sys.argv[1])):
    replay = rng.choice(replays)
    slots = [slot for slot in replay.header.slots if slot.race][:8]
    if number % 2:
        ids, races = range(8), rng.choices(RACES, k=rng.choice([1, 2, 2, 2, 2, 8]))
        replay = replace(replay, stream=invented(races))
    else:
        ids, races = [slot.id for slot in slots], [slot.race for slot in slots]
        replay = replace(replay, stream=damaged(replay.stream or b"\0"))
    if rng.random() < 0.3:
        fields = np.array([[*point(), rng.choice([0, 1500])] for _ in range(rng.choice([1, 60]))]).T
        replay = replace(replay, terrain=rng.choice([None, Terrain({0: point()}, fields)]))
    starts = [*(replay.terrain.starts.values() if replay.terrain else ()), point(), *[None] * 8]
    end = rng.choice([0, 3000, 30_000, 30_000])
    entrants = [Entrant((ids[n],), race, starts[n], end) for n, race in enumerate(races)]
    # Every eighth as plain Python, which has its own ways to fail.
    running.patience().games, running.patience().seconds = -1 if number % 16 > 1 else 1, 5
    start = time.process_time()
    for side in play_back(replay, entrants, from_start=rng.random() < 0.9):
        steps += len(side.steps)
        assert all(0 <= step.ordered <= step.frame <= side.until for step in side.steps + side.cancelled)
        assert all(0 <= sighting.frame <= side.until for sighting in side.saw)
        assert all(step.supply is None or step.supply >= 0 for step in side.steps)
        repr((side.looks, side.attacks, len(side.tracks), side.missing, len(side.steps_at(2000))))
    slowest = max(slowest, time.process_time() - start) if number > 30 else 0
print(f"{steps} steps, slowest {slowest:.3f} s")
