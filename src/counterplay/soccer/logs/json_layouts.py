"""The JSON `.rcg` of servers 17 to 19: an array with one record a line, which a killed server leaves open.

Servers 17 and 18 write `{"type": "show", ...}`, and server 19 `{"show": {...}}`.
"""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from counterplay.compiled import kernel
from counterplay.errors import InputError
from counterplay.soccer.geometry import Flags, Floats
from counterplay.soccer.logs.frames import COLUMNS, VY, Frames, Shows, X, line_spans
from counterplay.soccer.logs.numbers import Bytes, read_number, starts_number
from counterplay.soccer.logs.unpacking import Log
from counterplay.soccer.parameters import PlayerType, ServerParameters
from counterplay.soccer.situation import TEAM_SIZE

_SHOW = re.compile(rb'\{"(type": ?")?show"')
# The server does not escape control codes in the messages and logos, which are thus not always JSON.
_WANTED = re.compile(rb'\{"(type": ?")?(server_param|player_type|team|playmode)"')
_RECORD_A_LINE = re.compile(rb'\[\s*[\r\n]\{"|\[\s*$')
LIMIT_REFORMATTED_BYTES = 256 << 20
"""Such a log has to be read whole."""
_RECORDS_A_BLOCK = 100
_FAULTS = (
    msgspec.DecodeError,
    ValueError,
    TypeError,
    LookupError,
    AttributeError,
    OverflowError,
    RecursionError,
)

_QUOTE, _OPEN, _CLOSE, _COLON, _SPACE, _R = b'"{}: r'
_KEYS = (*COLUMNS, "unum", "time", "side", "ball")
_UNUM, _TIME, _SIDE, _BALL = range(len(COLUMNS), len(_KEYS))

# A key is known by its last seven bytes as one number. This modulus gives each of ours a slot of its own.
_KEY_MASK = (1 << 56) - 1
_CODES = np.array([int.from_bytes(key.encode()) for key in _KEYS])
_SLOTS = next(size for size in range(len(_KEYS), 1000) if len(set(_CODES % size)) == len(_KEYS))
_KEY_IN_SLOT = np.zeros(_SLOTS, np.int64)
_KEY_IN_SLOT[_CODES % _SLOTS] = range(len(_KEYS))


def read_json(log: Log) -> Frames:
    frames, mode = Frames("json"), "before_kick_off"
    is_as_written = _RECORD_A_LINE.match(log.start, log.start.index(b"["))
    for at, data in log.line_blocks() if is_as_written else _one_record_a_line(log):
        spans, modes = [], []
        for start, end in line_spans(data):
            frames.count_record()
            if _SHOW.match(data, start):
                spans.append((start, end))
                modes.append(mode)
            elif _WANTED.match(data, start):
                try:
                    mode = _take(json.loads(data[start:end].rstrip(b",\r ")), frames) or mode
                except _FAULTS as error:
                    if end < len(data):
                        raise InputError(
                            f"has a record at byte {at + start:,} that no server writes"
                        ) from error
        shows, text = Shows.blank(len(modes)), np.frombuffer(data, np.uint8)
        frames.add(shows, modes, _read_shows(text, np.array(spans, np.int64).reshape(-1, 2), *shows))
    frames.cut_off = not log.tail.rstrip().endswith(b"]")
    return frames


def _one_record_a_line(log: Log) -> Iterator[tuple[int, bytes]]:
    """Undo what a JSON formatter did. Gives blocks as `Log.line_blocks` does."""
    data = bytearray()
    for block in log.blocks():
        data += block
        if len(data) > LIMIT_REFORMATTED_BYTES:
            raise InputError(
                f"is reformatted JSON, past the limit of {LIMIT_REFORMATTED_BYTES >> 20} MiB for that"
            )
    del data[: data.index(b"[")]
    try:
        # Each record is decoded on its own, since all of them as objects would take ten times the memory.
        records, at = iter(msgspec.json.decode(data, type=list[msgspec.Raw])), 0
        while some := [json.loads(bytes(record)) for record in islice(records, _RECORDS_A_BLOCK)]:
            typed_first = ({"type": each["type"]} | each if "type" in each else each for each in some)
            block = "".join(f"{json.dumps(record)}\n" for record in typed_first).encode()
            yield at, block
            at += len(block)
    except _FAULTS as error:
        raise InputError(
            "is not a game log (.rcg): it starts like a JSON array, but is not one of records"
        ) from error


def _take(record: dict[str, Any], frames: Frames) -> str | None:
    """Note a record other than a frame. Gives the play mode, if it sets one."""
    if "type" in record:
        name, body = record["type"], record | record.get("params", {})
    else:
        name, body = next(iter(record.items()))
    if name == "server_param":
        frames.server = ServerParameters.from_settings(body)
    elif name == "player_type":
        frames.player_types[int(body["id"])] = PlayerType.from_settings(body)
    elif name == "team":
        left, right = body["teams"] if "teams" in body else (body["l"], body["r"])
        names = (str(team["name"] or "").encode(errors="replace").decode() for team in (left, right))
        frames.name_teams(next(names), next(names), (int(left["score"]), int(right["score"])))
        if any(team.get("pen_score") or team.get("pen_miss") for team in (left, right)):
            frames.shoot_out = int(left.get("pen_score", 0)), int(right.get("pen_score", 0))
    return str(body["mode"]) if name == "playmode" else None


@kernel
def _read_shows(
    text: Bytes, spans: NDArray[np.int64], cycle: NDArray[np.int64], ball: Floats, players: Floats
) -> Flags:
    """Fill the arrays from the keys that we know, however they are nested. Says which frames are whole."""
    whole = np.zeros(len(spans), np.bool_)
    values = np.zeros(len(_KEYS))
    for frame in range(len(spans)):
        at, end = spans[frame]
        values[:] = 0.0
        # `check` collects any NaN. `owner` is the depth of the ball's or player's object that is being read.
        time, check, depth, owner, has_ball = np.nan, 0.0, 0, -1, False
        while at < end:
            byte = text[np.uint64(at)]
            at += 1
            if byte == _QUOTE:
                code = 0
                while at < end and text[np.uint64(at)] != _QUOTE:
                    code = (code << 8 | text[np.uint64(at)]) & _KEY_MASK
                    at += 1
                at += 1
                key = _KEY_IN_SLOT[np.uint64(code) % np.uint64(_SLOTS)]
                if _CODES[key] != code or at + 3 >= end or text[at] != _COLON:
                    continue
                at += 2 if text[at + 1] == _SPACE else 1
                if key == _BALL:
                    values[_BALL], owner = 1.0, depth + 1
                elif key == _SIDE:
                    values[_SIDE], owner = text[at + 1] == _R, depth
                elif starts_number(text[at]):
                    values[key], at = read_number(text, at, end)
                    check += values[key]
                    time = values[key] if key == _TIME else time
            elif byte == _OPEN:
                depth += 1
            elif byte == _CLOSE:
                if depth == owner:
                    if values[_BALL]:
                        has_ball = True
                        for column in range(X, VY + 1):
                            ball[frame, column - X] = values[column]
                    elif 1 <= values[_UNUM] <= TEAM_SIZE:
                        player = int(values[_UNUM] - 1 + TEAM_SIZE * values[_SIDE])
                        for column in range(len(COLUMNS)):
                            players[frame, player, column] = values[column]
                    values[:], owner = 0.0, -1
                depth -= 1
        if has_ball and depth == 0 and not np.isnan(check + time):
            whole[frame], cycle[frame] = True, int(time)
    return whole
