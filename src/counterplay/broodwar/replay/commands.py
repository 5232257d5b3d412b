"""The command stream of a replay as records: the orders that make something, and who left."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from counterplay.compiled import kernel


class Kind(IntEnum):
    """What an order asks for. The values are the stream's own type bytes, but for `LAND`."""

    BUILD = 0x0C
    TRAIN = 0x1F
    MORPH = 0x23
    BUILDING_MORPH = 0x35
    TECH = 0x30
    UPGRADE = 0x32
    ARCHON = 0x2A
    DARK_ARCHON = 0x5A
    LEAVE = 0x57
    LAND = 0x47
    """In the stream, a `BUILD` with this order byte."""


ORDER = np.dtype(
    {
        "names": ["frame", "player", "kind", "id", "x", "y", "actor"],
        "formats": ["<u4", "u1", "u1", "<u2", "<u2", "<u2", "<u2"],
    }
)
"""`id` is the game's unit, tech or upgrade id, or a reason to leave. `x` and `y` are a building's top-left
tile. `actor` is the tag of the unit that was told, if it was selected alone, and otherwise 0.
Of an `ALLIANCE`, `x` has two bits for each slot, which are 0 for an enemy."""
Orders = NDArray[np.void]

VISION, ALLIANCE, CHAT = 0x0D, 0x0E, 0x5C

_TYPES_BY_PAYLOAD_BYTES = {
    0: "05 08 10 11 18 19 1B 1C 1D 27 2A 2E 31 33 34 36 38 39 3C 54 5A 5B",
    1: "0F 1A 1E 21 22 25 26 28 2B 2C 2D 30 32 3A 3B 3D 42 43 55 57 09 0A 0B 63 64 65",
    2: "0D 13 1F 20 23 29 35 41 44 45",
    4: "0E 12 2F 58 62",
    5: "3E",
    6: "37",
    7: "0C 3F",
    9: "14 56",
    10: "15",
    11: "60",
    12: "48 61",
    17: "40",
    81: "5C",
}
# A selection's first byte counts the units that follow it.
_TYPES_BY_UNIT_BYTES = {2: "09 0A 0B", 4: "63 64 65"}


def _by_type(types_by_value: dict[int, str], otherwise: int) -> NDArray[np.uint16]:
    table = np.full(256, otherwise, np.uint16)
    for value, types in types_by_value.items():
        table[list(bytes.fromhex(types))] = value
    return table


# An unknown type has no length. It counts as longer than any group, which skips the rest of its group.
PAYLOAD_BYTES = _by_type(_TYPES_BY_PAYLOAD_BYTES, otherwise=256)
UNIT_BYTES = _by_type(_TYPES_BY_UNIT_BYTES, otherwise=0)
_SELECT, _SELECT_1_21, _HOTKEY = 0x09, 0x63, 0x13
_HOTKEY_ASSIGN, _HOTKEY_RECALL = 0, 1
_IS_ORDER = np.isin(np.arange(256), list(Kind))


class Conduct(NamedTuple):
    """What the other commands say about how a game ended."""

    talk: Orders
    """The chat lines and alliances."""
    last_actions: NDArray[np.int64]
    """By player id, the frame of his last command that takes a unit."""


def scan_commands(stream: bytes) -> tuple[Orders, Conduct]:
    """The orders in a command stream, as `ORDER` records in the order of the game; and the rest."""
    # No order is shorter than 2 bytes, and no talk than 6. Pages that are never touched cost nothing.
    orders, talk = np.empty(len(stream) // 2, ORDER), np.empty(len(stream) // 6, ORDER)
    last_actions = np.zeros(256, np.int64)
    counts = _scan(np.frombuffer(stream + b"\0", np.uint8), orders, talk, last_actions)
    for records, count in zip((orders, talk), counts, strict=True):
        records.resize(count, refcheck=False)  # In place: NumPy copies records a field at a time.
    return orders, Conduct(talk, last_actions)


@kernel
def _u16(stream: NDArray[np.uint8], at: int) -> int:
    return int(stream[at]) | int(stream[at + 1]) << 8


@kernel
def _scan(
    stream: NDArray[np.uint8], orders: Orders, talk: Orders, last_actions: NDArray[np.int64]
) -> tuple[int, int]:
    """`stream` has one spare byte, so that the byte after a type can be read before it is known to exist."""
    selected = np.zeros(256, np.uint16)
    hotkeys = np.zeros((256, 16), np.uint16)
    size = len(stream) - 1
    count = talked = group = 0
    while group + 5 <= size:
        frame, at = _u16(stream, group) | _u16(stream, group + 2) << 16, group + 5
        end = min(at + stream[group + 4], size)
        while at + 2 <= end:
            player, kind, payload, first = stream[at], stream[at + 1], at + 2, stream[at + 2]
            at = payload + PAYLOAD_BYTES[kind] + np.int64(UNIT_BYTES[kind]) * first
            if at > end:
                break
            if kind == _HOTKEY:
                key = stream[payload + 1] % 16
                if first == _HOTKEY_RECALL:
                    selected[player] = hotkeys[player, key]
                else:
                    hotkeys[player, key] = selected[player] if first == _HOTKEY_ASSIGN else 0
            elif UNIT_BYTES[kind]:
                alone = first == 1 and kind in (_SELECT, _SELECT_1_21)
                selected[player] = _u16(stream, payload + 1) if alone else 0
            else:
                is_talk = kind in (ALLIANCE, CHAT)
                if not is_talk and kind not in (VISION, Kind.LEAVE.value):
                    last_actions[player] = max(last_actions[player], frame)
                if not (is_talk or _IS_ORDER[kind]):
                    continue
                order = talk[talked] if is_talk else orders[count]
                count, talked = count + (not is_talk), talked + is_talk
                order["frame"] = frame
                order["player"], order["kind"], order["actor"] = player, kind, selected[player]
                order["id"] = _u16(stream, at - 2) if at - payload > 1 else first * (at - payload)
                order["x"] = order["y"] = 0
                if kind == Kind.BUILD.value:
                    order["x"], order["y"] = _u16(stream, payload + 1), _u16(stream, payload + 3)
                    if first == Kind.LAND.value:
                        order["kind"] = first
                elif kind == ALLIANCE:
                    order["x"] = _u16(stream, payload)
        group = end
    return count, talked
