import random

import pytest
from broodwar.support_replays import implode

from counterplay.broodwar.replay.pkware import explode


def test_the_example_in_the_format_description():
    assert explode(bytes.fromhex("00048224258f807f"), 13) == b"AIAIAIAIAIAIA"


@pytest.mark.parametrize("window_bits", [4, 5, 6])
def test_copies_of_every_length_and_overlap_come_back(window_bits):
    rng = random.Random(window_bits)
    pieces = [
        rng.randbytes(period) * (length // period + 1) for period in range(1, 12) for length in (2, 9, 530)
    ]
    plain = b"".join(rng.choices(pieces, k=40))[:8192]
    packed = implode(plain, window_bits)
    assert len(packed) < len(plain) / 2
    assert explode(packed, len(plain)) == plain


@pytest.mark.parametrize(
    ("packed", "size"),
    [
        (b"", 5),
        (bytes.fromhex("01048224258f807f"), 13),  # Coded literals, which no replay has.
        (bytes.fromhex("00098224258f807f"), 13),
        (bytes.fromhex("00048224"), 13),
        (bytes.fromhex("00048224258f807f"), 14),
        (bytes.fromhex("00048224258f807f"), 5),
        (bytes.fromhex("0004ffffffff"), 13),  # A copy from before the start.
    ],
)
def test_a_damaged_chunk_is_refused(packed, size):
    assert explode(packed, size) is None
