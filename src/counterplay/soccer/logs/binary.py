"""`.rcg` versions 2 and 3: tagged big-endian C structs."""

import math
import struct

import numpy as np

from counterplay.errors import InputError
from counterplay.soccer.logs.frames import COLUMNS, PLAYERS, Frames, refuse_past_limit
from counterplay.soccer.logs.unpacking import Log
from counterplay.soccer.parameters import PlayerType, ServerParameters

_SHOW, _MESSAGE, _DRAW, _BLANK, _MODE, _TEAMS, _PLAYER_TYPE, _SERVER, _PLAYER_PARAMETERS = range(1, 10)
_SCALE = 65536.0
_COARSE_SCALE = 16.0
_TEAMS_LAYOUT = struct.Struct(">16sh16sh")

_PLAYER = np.dtype(
    [(name, ">u2") for name in ("state", "type")]
    + [
        (name, ">i4")
        for name in ("x", "y", "vx", "vy", "body", "neck", "view", "quality", "stamina", "effort", "recovery")
    ]
    + [(name, ">u2") for name in ("kick", "dash", "turn", "say", "turn_neck", "catch", "move", "change_view")]
)
_COARSE_OBJECT = np.dtype([("state", ">u2"), *((name, ">i2") for name in ("side", "unum", "body", "x", "y"))])
_SHOWS = {
    2: np.dtype(
        [("heading", "V38"), ("ball", _COARSE_OBJECT), ("players", _COARSE_OBJECT, PLAYERS), ("time", ">u2")]
    ),
    3: np.dtype([("ball", ">i4", 4), ("players", _PLAYER, PLAYERS), ("time", ">u2"), ("padding", "V2")]),
}
_BODY_BYTES = {
    _DRAW: 74,
    _BLANK: 0,
    _MODE: 1,
    _TEAMS: 36,
    _PLAYER_TYPE: 88,
    _SERVER: 396,
    _PLAYER_PARAMETERS: 132,
}

# Where each setting lies in its struct, counted in 32-bit words.
_TYPE_WORDS = {
    "player_speed_max": 1, "player_decay": 3, "inertia_moment": 4, "dash_power_rate": 5, "player_size": 6,
    "kickable_margin": 7, "kick_rand": 8, "effort_max": 10, "kick_power_rate": 12,
}  # fmt: skip
_SERVER_WORDS = {
    "player_rand": 4, "player_accel_max": 7, "ball_size": 26, "ball_decay": 27, "ball_rand": 28,
    "ball_speed_max": 30, "ball_accel_max": 31, "maxpower": 37, "maxmoment": 39,
}  # fmt: skip


def _both_sides(*names: str) -> list[str]:
    return [f"{name}_{side}" for name in names for side in "lr"]


PLAY_MODES = dict(enumerate([
    "before_kick_off", "time_over", "play_on",
    *_both_sides("kick_off", "kick_in", "free_kick", "corner_kick", "goal_kick", "goal"), "drop_ball",
    *_both_sides("offside", "penalty_kick"), "first_half_over", "pause", "human_judge",
    *_both_sides("foul_charge", "foul_push", "foul_multiple_attack", "foul_ballout", "back_pass"),
    *_both_sides("free_kick_fault", "catch_fault", "indirect_free_kick", "penalty_setup", "penalty_ready"),
    *_both_sides("penalty_taken", "penalty_miss", "penalty_score", "illegal_defense"),
], start=1))  # fmt: skip


def read_binary(data: Log, version: int) -> Frames:
    frames, shows, mode = Frames(str(version)), [], "before_kick_off"
    sizes = _BODY_BYTES | {_SHOW: _SHOWS[version].itemsize}
    at, records = len(b"ULG") + 1, 0
    while at + 2 <= len(data):
        tag = int.from_bytes(data[at : at + 2])
        size = 4 + int.from_bytes(data[at + 4 : at + 6]) if tag == _MESSAGE else sizes.get(tag)
        if size is None:
            raise InputError(f"has a record of the unknown kind {tag} at byte {at:,}")
        body = data[at + 2 : at + 2 + size]
        if len(body) < size:
            break
        at, records = at + 2 + size, records + 1
        refuse_past_limit(records)
        if tag == _MODE or (tag == _SHOW and version == 2):
            mode = PLAY_MODES.get(body[0], "unknown")
        if tag == _TEAMS or (tag == _SHOW and version == 2):
            left, left_goals, right, right_goals = _TEAMS_LAYOUT.unpack_from(body, 0 if tag == _TEAMS else 2)
            frames.name_teams(_name(left), _name(right), (left_goals, right_goals))
        if tag == _SHOW:
            shows.append(body)
            frames.mode.append(mode)
        elif tag == _SERVER:
            frames.server = _server(_settings(body, _SERVER_WORDS))
        elif tag == _PLAYER_TYPE:
            frames.player_types[int.from_bytes(body[:2])] = PlayerType.from_settings(
                _settings(body, _TYPE_WORDS)
            )
    frames.cut_off = at < len(data)
    _fill(frames, np.frombuffer(b"".join(shows), _SHOWS[version]), version)
    return frames


def _fill(frames: Frames, shows: np.ndarray, version: int) -> None:
    frames.allocate()
    frames.cycle[:] = shows["time"]
    if version == 2:
        frames.ball[:, 0], frames.ball[:, 1] = (shows["ball"][axis] / _COARSE_SCALE for axis in "xy")
        frames.ball[:, 2:] = frames.players[:] = np.nan
        units = dict.fromkeys("xy", 1 / _COARSE_SCALE)
    else:
        frames.ball[:] = shows["ball"] / _SCALE
        units = dict.fromkeys(("x", "y", "vx", "vy", "stamina", "effort"), 1 / _SCALE)
        units |= dict.fromkeys(("body", "neck"), math.degrees(1 / _SCALE))
    for column, name in enumerate(COLUMNS):
        if name in (shows["players"].dtype.names or ()):
            frames.players[:, :, column] = shows["players"][name] * units.get(name, 1.0)


def _name(field: Log) -> str:
    return field.partition(b"\0")[0].decode(errors="replace")


def _server(settings: dict[str, float]) -> ServerParameters:
    """Server 12 raised the ball's top speed from 2.7. Those before it had negative dashes, and drew the noise
    for each axis alone, so that it reached the corners of a square."""
    server = ServerParameters.from_settings(settings)
    if not math.isclose(server.ball_speed_max, 2.7, abs_tol=1e-4):
        return server
    noise = {name: math.sqrt(2) * settings[name] for name in ("ball_rand", "player_rand")}
    return ServerParameters.from_settings(settings | noise | {"minpower": -server.maxpower})


def _settings(body: Log, words: dict[str, int]) -> dict[str, float]:
    """Older servers leave the fields that they do not have at 0."""
    values = np.frombuffer(body, ">i4")
    return {
        name: values[word] / _SCALE for name, word in words.items() if values[word] or name.endswith("_rand")
    }
