"""Inputs of any size, made from the real ones."""

import gzip
import re
import struct
import zlib
from dataclasses import replace
from functools import cache
from itertools import count
from pathlib import Path

import counterplay as cp
from benchmarks.speed.harness import Bench
from counterplay.broodwar.replay.container import Container, checksum
from counterplay.broodwar.replay.header import HEADER_BYTES

FRAME = 7200
FINAL = "soccer/public/201206231222-HELIOS2012_4-vs-WrightEagle_1.rcg.gz"
_SEED_AT = 8


def replays(bench: Bench, files: int) -> Path:
    """A folder of the real replays. Past their number they repeat with other start times, as other games."""
    real, folder = sorted(bench.data.glob("broodwar/replays/*.rep")), bench.scratch / f"replays-{files}"
    if not folder.exists():
        folder.mkdir()
        for number in range(files):
            copy, place = divmod(number, len(real))
            data = real[place].read_bytes()
            (folder / f"{number}.rep").write_bytes(_started_later(data, copy) if copy else data)
    return folder


@cache
def duels(data: Path) -> list[cp.Game]:
    """The real games that can be forecast at `FRAME`."""
    games = map(cp.read_game, sorted(data.glob("broodwar/replays/*.rep")))
    return [game for game in games if not game.no_forecast and game.players[0].timeline.last_frame > FRAME]


def timelines(bench: Bench, number: int) -> list[cp.Timeline]:
    """New objects, of games that have been played back."""
    real = [player.timeline for game in duels(bench.data) for player in game.players]
    return [replace(real[place % len(real)]) for place in range(number)]


def _started_later(data: bytes, seconds: int) -> bytes:
    container = Container(data)
    start = 20 if container.generation == "1.21" else 16
    block = container.block("header", HEADER_BYTES)
    end = start + 12 + len(block.chunks[0])
    plain = bytearray(block.expand())
    struct.pack_into("<I", plain, _SEED_AT, (struct.unpack_from("<I", plain, _SEED_AT)[0] + seconds) % 2**32)
    chunk = plain if container.generation == "legacy" else zlib.compress(plain)
    return data[:start] + struct.pack("<3I", checksum(bytes(plain)), 1, len(chunk)) + chunk + data[end:]


def lasting(bench: Bench, name: str, real_cycles: int, cycles: int) -> Path:
    """A soccer log or a client's traffic that ends sooner, or that plays on again and again."""
    real, made = bench.data / name, bench.scratch / f"{cycles}-{Path(name).name}"
    if cycles == real_cycles:
        return real
    if not made.exists():
        lines = gzip.decompress(real.read_bytes()).splitlines(keepends=True)
        dated = re.compile(rb"(.*?\((?:show|playmode|team|msg|see|sense_body|hear) )(\d+)")
        with gzip.open(made, "wb", compresslevel=1) as out:
            for past in count(0, real_cycles):
                for line in lines:
                    if not (found := dated.match(line, 0, 50)):
                        out.write(b"" if past and not line.endswith((b"(think)\n", b"(done)\n")) else line)
                    elif (cycle := past + int(found[2])) > cycles:
                        return made
                    elif b"time_over" not in line[:60] and (not past or 0 < int(found[2]) <= real_cycles):
                        out.write(b"%s%d%s" % (found[1], cycle, line[found.end() :]))
    return made
