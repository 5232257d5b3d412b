"""Any `.rcg`, told by its first bytes and never by its name."""

import re
import warnings

from counterplay.errors import CounterplayWarning, InputError
from counterplay.files import InputFile, StrPath
from counterplay.soccer.logs.binary import read_binary
from counterplay.soccer.logs.frames import Frames
from counterplay.soccer.logs.json_layouts import read_json
from counterplay.soccer.logs.rcl import COMMAND_LOG
from counterplay.soccer.logs.text import read_text
from counterplay.soccer.logs.unpacking import Log, opened_log

_JSON = re.compile(rb"(ULG6|JSON)?\s*\[")
_HEADER = re.compile(rb"\s*ULG(\d)")


def read_frames(path: StrPath | InputFile) -> Frames:
    """Read a game log. One that is cut off or damaged gives its whole frames."""
    with opened_log(path) as log:
        frames = _read(log)
        frames.cut_off |= log.is_broken
        frames.finish()
        if not frames.mode:
            raise InputError(f"holds no frames: {_why_none(frames)}")
    frames.ends_in_order = frames.mode[-1] == "time_over" or b"(result " in log.tail
    return frames


def read_team_names(path: StrPath | InputFile) -> tuple[str, str]:
    """The left and the right team, from the start of a game log alone. A name that is not there is empty."""
    with opened_log(path, only_start=True) as log:
        return _read(log).teams


def warn_of_faults(path: object, frames: Frames) -> None:
    if frames.cut_off:
        _warn(
            f"{path}: is cut off; using its {len(frames.mode):,} whole frames, up to cycle {frames.cycle[-1]}"
        )
    if frames.damaged:
        _warn(f"{path}: {frames.damaged:,} damaged frames are left out")


def _read(log: Log) -> Frames:
    if log.start.startswith((b"ULG\x02", b"ULG\x03")):
        return read_binary(log, log.start[3])
    if _JSON.match(log.start):
        frames = read_json(log)
        if not frames.mode and not (frames.player_types or frames.cut_off or frames.damaged):
            raise InputError("is not a game log (.rcg): it is JSON, but holds none of the server's records")
        return frames
    if header := _HEADER.match(log.start):
        version = header[1].decode()
        if version not in "456":
            raise InputError(f"is a game log of version {version}; versions 2 to 6 and JSON can be read")
        return read_text(log, version)
    if COMMAND_LOG.match(log.start):
        raise InputError("is a command log (.rcl), which holds no positions: give the .rcg of the same match")
    raise InputError(f"is not a game log (.rcg) of version 2 or later{log.quoted_start()}")


def _why_none(frames: Frames) -> str:
    if frames.damaged:
        return "none is as a server writes it"
    return (
        "it is cut off before the first whole one" if frames.cut_off else "the server stopped before kick-off"
    )


def _warn(message: str) -> None:
    warnings.warn(message, CounterplayWarning, stacklevel=4)
