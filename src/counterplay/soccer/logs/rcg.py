"""Any `.rcg`, told by its first bytes and never by its name."""

import re
import warnings

from counterplay.errors import CounterplayWarning, InputError
from counterplay.files import InputFile, StrPath, named
from counterplay.soccer.logs.binary import read_binary
from counterplay.soccer.logs.frames import Frames
from counterplay.soccer.logs.json_layouts import read_json
from counterplay.soccer.logs.rcl import COMMAND_LOG
from counterplay.soccer.logs.text import read_text
from counterplay.soccer.logs.unpacking import Log, quoted_start, unpack

_JSON = re.compile(rb"(ULG6|JSON)?\s*\[")
_HEADER = re.compile(rb"\s*ULG(\d)")
_HEAD_BYTES, _TAIL_BYTES = 1 << 18, 1 << 10


def read_frames(path: StrPath | InputFile) -> Frames:
    """Read a game log. One that is cut off or damaged gives its whole frames."""
    data, broken = unpack(path)
    with named(path):
        frames = _read(data)
        frames.cut_off |= broken
        if not frames.mode:
            early = frames.cut_off or frames.damaged
            cause = (
                "it is cut off before the first whole one" if early else "the server stopped before kick-off"
            )
            raise InputError(f"holds no frames: {cause}")
    frames.ends_in_order = frames.mode[-1] == "time_over" or b"(result " in data[-_TAIL_BYTES:]
    return frames


def read_team_names(path: StrPath | InputFile) -> tuple[str, str]:
    """The left and the right team, from the start of a game log alone. A name that is not there is empty."""
    return _read(unpack(path, _HEAD_BYTES)[0][:_HEAD_BYTES]).teams


def warn_of_faults(path: object, frames: Frames) -> None:
    if frames.cut_off:
        _warn(
            f"{path}: is cut off; using its {len(frames.mode):,} whole frames, up to cycle {frames.cycle[-1]}"
        )
    if frames.damaged:
        _warn(f"{path}: {frames.damaged:,} damaged frames are left out")


def _read(data: Log) -> Frames:
    if data.startswith((b"ULG\x02", b"ULG\x03")):
        return read_binary(data, data[3])
    if _JSON.match(data):
        frames = read_json(data)
        if not frames.mode and not frames.player_types and not frames.cut_off:
            raise InputError("is not a game log (.rcg): it is JSON, but holds none of the server's records")
        return frames
    if header := _HEADER.match(data):
        version = header[1].decode()
        if version not in "456":
            raise InputError(f"is a game log of version {version}; versions 2 to 6 and JSON can be read")
        return read_text(data, version)
    if COMMAND_LOG.match(data):
        raise InputError("is a command log (.rcl), which holds no positions: give the .rcg of the same match")
    raise InputError(f"is not a game log (.rcg) of version 2 or later{quoted_start(data)}")


def _warn(message: str) -> None:
    warnings.warn(message, CounterplayWarning, stacklevel=4)
