"""From the command stream to orders that know their actors, by following selections and hotkeys."""

from collections.abc import MutableSequence, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from counterplay.broodwar.playback import verbs
from counterplay.broodwar.playback.kinds import TECH_IDS, UPGRADE_IDS, kinds
from counterplay.broodwar.playback.records import MOST_SELECTED, KindFacts, Order, Tag, layout, table
from counterplay.broodwar.playback.running import run
from counterplay.broodwar.replay.commands import PAYLOAD_BYTES, UNIT_BYTES
from counterplay.broodwar.replay.terrain import TILE_PIXELS

MOST_ORDERS, MOST_TAGS = 150_000, 4096
"""In a quarter of an hour, eight fast players give about 30,000 orders to 2,500 units."""
PLAYER_IDS = 16
_LARGE_STREAM = 1 << 20

_SELECT, _ADD, _REMOVE, _HOTKEY = range(20, 24)
_TYPES_BY_VERB = {
    _SELECT: "09 63", _ADD: "0A 64", _REMOVE: "0B 65", _HOTKEY: "13",
    verbs.BUILD: "0C", verbs.TRAIN: "1F", verbs.MORPH: "23", verbs.RESEARCH: "30 32 35", verbs.MERGE: "2A 5A",
    verbs.CANCEL: "18 19 31 33 34", verbs.UNQUEUE: "20", verbs.MOVE: "14 15 60 61", verbs.STOP: "1A 26 2B 2C",
    verbs.LIFT: "2F", verbs.UNLOAD: "28 29 62",
}  # fmt: skip
_VERBS = np.zeros(256, np.int32)
for _verb, _types in _TYPES_BY_VERB.items():
    _VERBS[list(bytes.fromhex(_types))] = _verb
_FIRST_IDS = np.zeros(256, np.int32)
_FIRST_IDS[[0x30, 0x32, 0x2A, 0x5A]] = TECH_IDS, UPGRADE_IDS, 68, 63  # A merge names no unit.
_TARGETED = (0x15, 0x61)  # These commands name one of the game's own orders, in their last byte but one.
_ASSIGN, _RECALL = 0, 1
_LAND_ORDER, _NYDUS_EXIT_ORDER, _UNLOAD_ORDER, _SCAN_ORDER = 71, 46, 112, 139
_SELECTED = 10  # A player's groups are his ten hotkeys, and then what is selected.
# A group's tags are followed by their number, and by a count of the times that it was chosen anew.
_SIZE, _SERIAL = MOST_SELECTED, MOST_SELECTED + 1
WIDEST_MAP = 256 * TILE_PIXELS


class Script(NamedTuple):
    """A game's orders and the tags that they name."""

    orders: Any
    tags: Any
    tag_rows: NDArray[np.int16]
    """The row of each tag, by its number."""
    is_senseless: bool = False
    """Whether the tags were found to be noise, and were taken out of the orders."""

    @property
    def is_large(self) -> bool:
        """Whether it is more than a duel between people."""
        return len(self.orders) > 12_000 or len(self.tags) > 1000


def read_script(stream: bytes, seats: NDArray[np.int32], until: int, *, is_one_of_many: bool) -> Script:
    """The orders up to a frame. `seats` has the seat of each player id, or 0."""
    # Most of these rows are never used, so each is cleared only when it is taken.
    orders, tags = np.empty(min(len(stream) // 2 + 3, MOST_ORDERS), layout(Order)), table(Tag, MOST_TAGS)
    orders[:2] = table(Order, 1)
    tag_rows = np.zeros(1 << 16, np.int16)
    groups = np.zeros((PLAYER_IDS, _SELECTED + 1, _SERIAL + 1), np.int16)
    padded = np.frombuffer(stream + bytes(16), np.uint8)
    known = kinds()
    count = run(
        _read,
        padded,
        len(stream),
        seats,
        until,
        known.by_id,
        known.table,
        groups,
        orders,
        tags,
        tag_rows,
        is_large=is_one_of_many or len(stream) > _LARGE_STREAM,
    )
    return Script(orders[:count], tags[: tags["number"][0] + 1], tag_rows)


def _word(stream: NDArray[np.uint8], at: int | np.int64) -> int:
    return int(stream[at]) + 256 * int(stream[at + 1])


def _tag(tags: Sequence[Tag], tag_rows: NDArray[np.int16], number: int, frame: int) -> int:
    """The row of a tag, which is added when it is first named. Row 0 keeps the count."""
    if number and not tag_rows[number] and tags[0].number < MOST_TAGS - 1:
        tags[0].number += 1
        tag_rows[number] = tags[0].number
        tag = tags[tags[0].number]
        tag.number, tag.named = number, frame
    tags[tag_rows[number]].last_named = frame
    return int(tag_rows[number])


def _regroup(group: NDArray[np.int16], tag: int, keep: bool) -> None:
    """Put a tag in a group, or take it out."""
    size = group[_SIZE]
    for place in range(size):
        if group[place] == tag:
            if not keep:
                group[place], group[_SIZE] = group[size - 1], size - 1
            return
    if keep and tag and size < MOST_SELECTED:
        group[size], group[_SIZE] = tag, size + 1


def _read(
    stream: NDArray[np.uint8],
    size: int,
    seats: NDArray[np.int32],
    until: int,
    by_id: NDArray[np.int32],
    kinds: Sequence[KindFacts],
    groups: NDArray[np.int16],
    orders: MutableSequence[Order],
    tags: Sequence[Tag],
    tag_rows: NDArray[np.int16],
) -> int:
    """Fill `orders` from row 1 on, and give the number of the first row that is left empty.

    `stream` is padded past `size`, so that a field can be read before it is known to exist.
    """
    count, end, frame = 1, 0, 0
    while end + 5 <= size:
        stated = _word(stream, end) + 65536 * _word(stream, end + 2)
        after = end + 5
        end = min(after + stream[end + 4], size)
        if stated > until:
            continue
        frame = max(frame, stated)
        while after + 2 <= end and count + 1 < len(orders):
            player, command, at = stream[after], stream[after + 1], after + 2
            first, verb, unit_bytes = stream[at], _VERBS[command], np.int64(UNIT_BYTES[command])
            after = at + np.int64(PAYLOAD_BYTES[command]) + unit_bytes * first
            if after > end or not verb or player >= PLAYER_IDS or not seats[player]:
                continue
            selected, order = groups[player, _SELECTED], orders[count]
            if verb == _HOTKEY:
                key = groups[player, stream[at + 1] % _SELECTED]
                source, group = (key, selected) if first == _RECALL else (selected, key)
                if first == _ASSIGN or (first == _RECALL and key[_SIZE]):
                    group[_SIZE] = 0
                for place in range(source[_SIZE]):
                    _regroup(group, source[place], True)
                continue
            if verb >= _SELECT:
                if verb == _SELECT:
                    selected[_SIZE] = 0
                selected[_SERIAL] = (selected[_SERIAL] + 1) % 30_000
                for place in range(first):
                    row = _tag(tags, tag_rows, _word(stream, at + 1 + place * unit_bytes), frame)
                    _regroup(selected, row, verb != _REMOVE)
                    if first > 1:
                        tags[row].grouped, tags[row].owner = frame, seats[player]
                if selected[_SIZE] != 1 or tags[selected[0]].owner == seats[player]:
                    continue
                verb, order.target = verbs.CLICK, selected[0]
            elif verb == verbs.MOVE:
                order.x, order.y = _word(stream, at) % WIDEST_MAP, _word(stream, at + 2) % WIDEST_MAP
                order.target = _tag(tags, tag_rows, _word(stream, at + 4), frame)
                order.queued = stream[after - 1]
                if command in _TARGETED and stream[after - 2] == _SCAN_ORDER:
                    verb = verbs.SCAN
                elif command in _TARGETED and stream[after - 2] == _UNLOAD_ORDER:
                    verb = verbs.UNLOAD
            elif verb == verbs.LIFT:
                order.x, order.y = _word(stream, at) % WIDEST_MAP, _word(stream, at + 2) % WIDEST_MAP
            elif verb == verbs.UNQUEUE:
                order.x = first
            elif verb <= verbs.MERGE:
                game_id = _word(stream, after - 2) if after - at > 1 else np.int64(first) * (after - at)
                if game_id > 255 or (verb == verbs.BUILD and first == _NYDUS_EXIT_ORDER):
                    continue
                order.kind = by_id[_FIRST_IDS[command] + game_id]
                if verb == verbs.BUILD:
                    order.x = _word(stream, at + 1) % 256 * TILE_PIXELS + kinds[order.kind].half_width
                    order.y = _word(stream, at + 3) % 256 * TILE_PIXELS + kinds[order.kind].half_height
                    verb = verbs.LAND if first == _LAND_ORDER else verbs.BUILD
            order.frame, order.seat, order.verb = frame, seats[player], verb
            order.selection, order.count = selected[_SERIAL], selected[_SIZE]
            for place in range(order.count):
                order.actors[place] = selected[place]
                if verb != verbs.CLICK:
                    tags[selected[place]].owner = order.seat
            count += 1
            orders[count] = orders[0]
    return count
