"""Feeds damaged replays to the reader. `test_fuzz.py` runs it with Numba's bounds checks on."""

import io
import json
import random
import sys
import time

from broodwar.support_replays import TERRAN, ZERG, duel, implode, seat

import counterplay as cp
from counterplay.broodwar.replay.pkware import explode
from counterplay.broodwar.replay.writer import Seat, build, map_bytes, replay_bytes

rng = random.Random(0)


def damaged(data):
    data = bytearray(data)
    for _ in range(rng.choice([1, 1, 2, 8])):
        at = rng.randrange(len(data) + 1)
        data[at : at + rng.choice([0, 1, 1, 4])] = rng.choice(
            [rng.randbytes(1), rng.randbytes(4), b"\xff" * 4, b""]
        )
    return bytes(data[: rng.randrange(len(data) + 1)] if rng.random() < 0.1 else data)


files = [duel(), duel(generation="1.18"), duel(generation="legacy", compress=implode)]
scenario = map_bytes(2)[-8 - 36 * 50 :]
chunk = implode(scenario)
commands = [
    *build(0, "Zerg", ZERG),
    (900, b"\x09\x01\x07\x00"),
    (901, b"\x13\x00\x01"),
    (902, b"\x63\x01\x07\0\0\0"),
]
terran = seat(1, "Terran", TERRAN)


def behind_the_checksums(**parts):
    """Damage inside a file whose checksums are right, so that it reaches the parsers."""
    parts = {"commands": commands, "scenario": scenario} | parts
    seats = [Seat("one", "Zerg", parts["commands"]), terran]
    return replay_bytes(seats, 12_000, generation="legacy", scenario=parts["scenario"])


read = slowest = 0
for _ in range(int(sys.argv[1])):
    explode(damaged(chunk), rng.choice([len(scenario), rng.randrange(8193)]))
    spoilt = [
        (frame, damaged(command)[:200] if rng.random() < 0.3 else command) for frame, command in commands
    ]
    for data in damaged(rng.choice(files)), behind_the_checksums(commands=spoilt, scenario=damaged(scenario)):
        start = time.process_time()
        try:
            game = cp.read_game(io.BytesIO(data))
            read += bool(json.dumps([game.to_dict(), [[*map(str, each.lines)] for each in game.players]]))
        except cp.InputError:
            pass
        slowest = max(slowest, time.process_time() - start) if read > 20 else 0
print(f"read {read}, slowest {slowest:.3f} s")
