"""PKWARE DCL "explode": the compression of replays up to patch 1.16.1."""

import numpy as np
from numpy import uint64
from numpy.typing import NDArray

from counterplay.compiled import kernel

LENGTH_CODE_BITS = (3, 2, 3, 3, 4, 4, 4, 5, 5, 5, 5, 6, 6, 6, 7, 7)
LENGTH_BASES = (2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 16, 24, 40, 72, 136, 264)
LENGTH_EXTRA_BITS = (0, 0, 0, 0, 0, 0, 0, 0, 1, 2, 3, 4, 5, 6, 7, 8)
DISTANCE_CODE_BITS = (2, *[4] * 2, *[5] * 4, *[6] * 15, *[7] * 26, *[8] * 16)
END_LENGTH = 519

# The kernel reads and writes whole words, so both of its buffers have room past their ends.
_SLACK = 32


def huffman_codes(code_bits: tuple[int, ...]) -> list[int]:
    """Each symbol's canonical code as the stream holds it: top bit first, and inverted."""
    codes = [0] * len(code_bits)
    left_aligned = 0
    for symbol in sorted(range(len(code_bits)), key=code_bits.__getitem__):
        bits = code_bits[symbol]
        codes[symbol] = int(f"{~left_aligned & 0xFF:08b}"[:bits][::-1], 2)
        left_aligned += 1 << (8 - bits)
    return codes


def _by_next_byte(code_bits: tuple[int, ...], *columns: tuple[int, ...]) -> NDArray[np.uint16]:
    """For each value of the next eight bits: the size of the code that they start with, and its columns."""
    table = np.empty((256, 1 + len(columns)), np.uint16)
    for code, row in zip(huffman_codes(code_bits), zip(code_bits, *columns, strict=True), strict=True):
        table[code :: 1 << row[0]] = row
    return table


_LENGTHS = _by_next_byte(LENGTH_CODE_BITS, LENGTH_BASES, LENGTH_EXTRA_BITS)
_DISTANCES = _by_next_byte(DISTANCE_CODE_BITS, tuple(range(64)))


def explode(chunk: bytes, size: int) -> bytes | None:
    """The `size` bytes that a chunk expands to, or None if it is damaged."""
    if len(chunk) < 2 or chunk[0] != 0 or not 4 <= chunk[1] <= 6:
        return None
    plain = bytearray(size + _SLACK)
    packed = bytearray(chunk + bytes(_SLACK))
    whole = _explode(_words(packed), len(chunk), chunk[1], _words(plain), size)
    return bytes(plain[:size]) if whole else None


def _words(buffer: bytearray) -> NDArray[np.uint64]:
    """A view whose n-th element is the eight bytes that start at byte n."""
    return np.ndarray(len(buffer) - 7, "<u8", buffer, strides=(1,))


@kernel
def _explode(
    packed: NDArray[np.uint64], packed_size: int, window_bits: int, plain: NDArray[np.uint64], size: int
) -> bool:
    # Everything is unsigned: Numba tests each signed index for being negative.
    one, two, byte, word = uint64(1), uint64(2), uint64(0xFF), uint64(8)
    bit, last_bit = uint64(16), uint64(8 * packed_size)
    done, wanted = uint64(0), uint64(size)
    while done < wanted and bit < last_bit:
        bits = packed[bit >> uint64(3)] >> (bit & uint64(7))
        if not bits & one:
            plain[done] = bits >> one  # Only its first byte stays.
            done += one
            bit += uint64(9)
            continue

        code = (bits >> one) & byte
        used = one + _LENGTHS[code, 0]
        length = _LENGTHS[code, 1] + ((bits >> used) & ((one << _LENGTHS[code, 2]) - one))
        used += _LENGTHS[code, 2]

        code = (bits >> used) & byte
        used += _DISTANCES[code, 0]
        low_bits = two if length == two else uint64(window_bits)
        distance = (
            (uint64(_DISTANCES[code, 1]) << low_bits) + ((bits >> used) & ((one << low_bits) - one)) + one
        )
        bit += used + low_bits

        end = done + length
        if length == uint64(END_LENGTH) or distance > done or end > wanted:
            return False
        # A copy may overlap its own output, and then only `distance` bytes of each word are right.
        step = min(distance, word)
        plain[done] = plain[done - distance]
        done += step
        plain[done] = plain[done - distance]
        done += step
        while done < end:
            plain[done] = plain[done - distance]
            done += step
        done = end
    return bool(done == wanted and bit <= last_bit)
