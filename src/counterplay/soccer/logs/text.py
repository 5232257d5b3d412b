"""`.rcg` versions 4 to 6: one S-expression a line."""

import re

import numpy as np
from numpy.typing import NDArray

from counterplay.compiled import inner_kernel, kernel
from counterplay.soccer.geometry import Flags, Floats
from counterplay.soccer.logs.frames import (
    EFFORT,
    FIRST_COUNTER,
    NECK,
    STAMINA,
    STATE,
    TYPE,
    Frames,
    Shows,
    X,
    line_spans,
)
from counterplay.soccer.logs.numbers import Bytes, read_number
from counterplay.soccer.logs.unpacking import Log
from counterplay.soccer.parameters import PlayerType, ServerParameters
from counterplay.soccer.situation import TEAM_SIZE

_SETTING = re.compile(r"\((\w{1,64}) ([^\s()]{1,64})\)")
_MODE = re.compile(r"\(playmode \d+ (\w+)\)")
_TEAMS = re.compile(r"\(team \d+ (\S+) (\S+) (\d{1,9}) (\d{1,9})(?: (\d{1,9}) \d+ (\d{1,9}) \d+)?[ )]")

_OPEN, _CLOSE, _SPACE, _ZERO, _NINE, _A, _F, _B, _C, _L, _R, _S, _X = b"() 09afbclrsx"
_TACKLES_PLACE = 8
"""Among a player's counters. The five others that are kept come first."""


def read_settings(message: str) -> dict[str, str]:
    """The `(name value)` pairs of a `server_param` or `player_type` message."""
    return dict(_SETTING.findall(message))


def read_text(log: Log, version: str) -> Frames:
    frames, mode = Frames(version), "before_kick_off"
    for _, block in log.line_blocks():
        mode = read_lines(block, frames, mode)
    return frames


def read_lines(data: bytes, frames: Frames, mode: str) -> str:
    """Add some lines to `frames`. Takes the play mode before them, and gives the one after."""
    spans, modes = [], []
    for start, end in line_spans(data):
        frames.count_record()
        if data.startswith(b"(show ", start):
            spans.append((start + len(b"(show "), end))
            modes.append(mode)
            continue
        line = data[start:end].decode(errors="replace").strip()
        if line.startswith("(") and not line.endswith(")") and end == len(data):
            frames.cut_off = True
        elif found := _MODE.match(line):
            mode = found[1]
        elif found := _TEAMS.match(line):
            frames.name_teams(found[1], found[2], (int(found[3]), int(found[4])))
            frames.shoot_out = (int(found[5]), int(found[6])) if found[5] else None
        elif line.startswith("(server_param "):
            frames.server = ServerParameters.from_settings(read_settings(line))
        elif line.startswith("(player_type "):
            settings = read_settings(line)
            if settings.get("id", "").isdecimal():
                frames.player_types[int(settings["id"])] = PlayerType.from_settings(settings)
    shows, text = Shows.blank(len(modes)), np.frombuffer(data, np.uint8)
    frames.add(shows, modes, _read_shows(text, np.array(spans, np.int64).reshape(-1, 2), *shows))
    return mode


@kernel
def _read_shows(
    text: Bytes, spans: NDArray[np.int64], cycle: NDArray[np.int64], ball: Floats, players: Floats
) -> Flags:
    """Fill the arrays from `T ((b) x y vx vy) ((side unum) ...) ...)`. Says which frames are whole."""
    whole = np.zeros(len(spans), np.bool_)
    for frame in range(len(spans)):
        at, end = spans[frame]
        time, at = read_number(text, at, end)
        # A NaN anywhere in the frame ends up here.
        check = time
        has_ball = False
        while at + 6 < end and text[at + 1] == _OPEN and text[at + 2] == _OPEN:
            name = text[at + 3]
            if name == _B:
                at, has_ball = at + 5, True
                for column in range(4):
                    ball[frame, column], at = read_number(text, at + 1, end)
                    check += ball[frame, column]
            else:
                unum, at = read_number(text, at + 5, end)
                if not (1 <= unum <= TEAM_SIZE and (name == _L or name == _R)):  # noqa: SIM109
                    check = np.nan
                    break
                row = players[frame, int(unum) - 1 + (TEAM_SIZE if name == _R else 0)]
                at = _read_player(text, at + 2, end, row)
                for value in row:
                    check += value
            at += 1
        if has_ball and at < end and text[at] == _CLOSE and not np.isnan(check):
            whole[frame], cycle[frame] = True, int(time)
    return whole


@inner_kernel
def _read_player(text: Bytes, at: int, end: int, row: Floats) -> int:
    """Fill `row` from `type state x y vx vy body neck ... (s ...) ... (c ...))`. Gives the last `)`."""
    row[TYPE], at = read_number(text, at, end)
    state, at = 0, at + 1
    while at < end and text[at] != _SPACE:
        byte = text[at]
        if _ZERO <= byte <= _NINE or _A <= byte <= _F:
            state = (state * 16 + byte - (_ZERO if byte <= _NINE else _A - 10)) & 0xFFFFFFFF
        elif byte != _X:
            return end
        at += 1
    row[STATE] = state
    for column in range(X, NECK + 1):
        row[column], at = read_number(text, at + 1, end)
    while at + 2 < end and text[np.uint64(at)] != _CLOSE:
        if text[np.uint64(at)] == _OPEN:
            if text[at + 1] == _S:
                row[STAMINA], at = read_number(text, at + 3, end)
                row[EFFORT], at = read_number(text, at + 1, end)
            elif text[at + 1] == _C:
                at += 2
                for counter in range(_TACKLES_PLACE + 1):
                    if at < end and text[at] == _SPACE:
                        # The counters that are not kept pass through the tackles' column.
                        row[FIRST_COUNTER + min(counter, 5)], at = read_number(text, at + 1, end)
            while at < end and text[np.uint64(at)] != _CLOSE:
                at += 1
        at += 1
    return at
