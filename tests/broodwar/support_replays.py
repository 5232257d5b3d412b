"""Made-up replays, and a plain PKWARE compressor to pack the legacy ones."""

import io
from pathlib import Path

import counterplay as cp
from counterplay.broodwar.replay import pkware
from counterplay.broodwar.replay.script import seats
from counterplay.broodwar.replay.writer import Seat, build, replay_bytes

EXAMPLE = Path(__file__).parents[2] / "examples" / "zvt.rep"

ZERG = (
    "0:01 drone, 0:54 overlord, 1:38 hatchery natural, 1:56 pool, 2:34 hatchery, 2:46 extractor, 3:34 lair, "
    "4:41 spire, 6:01 mutalisk"
)
TERRAN = "0:01 scv, 0:53 depot, 1:24 rax, 2:17 marine, 2:22 cc natural, 2:58 gas, 3:24 academy, 4:18 stim"


def seat(number, race, text, name=None):
    return Seat(name or f"player {number}", race, build(number, race, text))


def duel(frames=12_000, **options):
    return replay_bytes([seat(0, "Zerg", ZERG), seat(1, "Terran", TERRAN)], frames, **options)


def read(data):
    return cp.read_game(io.BytesIO(data))


def player(race, commands, frames=20_000):
    """The first player of a duel, from a build or from raw commands."""
    commands = build(0, race, commands) if isinstance(commands, str) else commands
    return read(replay_bytes([Seat("one", race, commands), seat(1, "Terran", TERRAN)], frames)).players[0]


def scripted(race, script, frames=9000):
    """A duel with workers and selections, against a Terran who does little."""
    players = ("one", race, script), ("two", "Terran", "9 0:55 depot, 11 1:26 rax")
    return read(replay_bytes(seats(*players), frames))


def implode(plain, window_bits=4):
    lengths = pkware.huffman_codes(pkware.LENGTH_CODE_BITS)
    distances = pkware.huffman_codes(pkware.DISTANCE_CODE_BITS)
    fields = [(0, 8), (window_bits, 8)]

    def put_length(length):
        symbol = max(each for each, base in enumerate(pkware.LENGTH_BASES) if base <= length)
        fields.append((1, 1))
        fields.append((lengths[symbol], pkware.LENGTH_CODE_BITS[symbol]))
        fields.append((length - pkware.LENGTH_BASES[symbol], pkware.LENGTH_EXTRA_BITS[symbol]))

    at = 0
    while at < len(plain):
        source = plain.rfind(plain[at : at + 2], max(at - (64 << window_bits), 0), at + 1)
        length = 0
        while source >= 0 and length < 518 and at + length < len(plain) and source < at:
            if plain[source + length] != plain[at + length]:
                break
            length += 1
        low_bits = 2 if length == 2 else window_bits
        symbol, low = divmod(at - source - 1, 1 << low_bits)
        if length < 2 or symbol > 63:
            fields.append((plain[at] << 1, 9))
            at += 1
        else:
            put_length(length)
            fields += [(distances[symbol], pkware.DISTANCE_CODE_BITS[symbol]), (low, low_bits)]
            at += length
    put_length(pkware.END_LENGTH)
    bits = "".join(f"{value:0{size}b}"[::-1] for value, size in fields if size)
    return int(bits[::-1], 2).to_bytes(-(-len(bits) // 8), "little")
