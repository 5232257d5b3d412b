"""`.rcg` versions 2 and 3: tagged big-endian C structs."""

import math
import struct
from collections.abc import Iterator
from itertools import groupby, pairwise

import numpy as np

from counterplay.errors import InputError
from counterplay.soccer.logs.frames import COLUMNS, PLAYERS, Frames, Shows
from counterplay.soccer.logs.unpacking import Log
from counterplay.soccer.parameters import PlayerType, ServerParameters

_SHOW, _MESSAGE, _DRAW, _BLANK, _MODE, _TEAMS, _PLAYER_TYPE, _SERVER, _PLAYER_PARAMETERS = range(1, 10)
_SCALE = 65536.0
_COARSE_SCALE = 16.0
_SHOWS_A_BLOCK = 500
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


def read_binary(log: Log, version: int) -> Frames:
    frames, mode = Frames(str(version)), "before_kick_off"
    shows: list[bytes] = []
    modes: list[str] = []
    for tag, body in _records(log, _BODY_BYTES | {_SHOW: _SHOWS[version].itemsize}, frames):
        if tag == _MODE or (tag == _SHOW and version == 2):
            mode = PLAY_MODES.get(body[0], "unknown")
        if tag == _TEAMS or (tag == _SHOW and version == 2):
            left, left_goals, right, right_goals = _TEAMS_LAYOUT.unpack_from(body, 0 if tag == _TEAMS else 2)
            frames.name_teams(_name(left), _name(right), (left_goals, right_goals))
        if tag == _SHOW:
            shows.append(body)
            modes.append(mode)
        elif tag == _SERVER:
            frames.server = _server(_settings(body, _SERVER_WORDS))
        elif tag == _PLAYER_TYPE:
            settings = _settings(body, _TYPE_WORDS)
            frames.player_types[int.from_bytes(body[:2])] = PlayerType.from_settings(settings)
        if len(shows) == _SHOWS_A_BLOCK:
            _add(frames, shows, modes, version)
            shows, modes = [], []
    _add(frames, shows, modes, version)
    frames.shoot_out = shoot_out_score(frames.mode)
    return frames


def shoot_out_score(modes: list[str]) -> tuple[int, int] | None:
    """By the referee's calls, since a binary log holds no such score. None if no kick was taken."""
    calls = [mode for mode, _ in groupby(modes)]
    # If the right team wins early, the match ends in the very cycle of the last kick, and so hides its call.
    ends_early = any(
        then == "time_over" and now.startswith(("penalty_taken", "penalty_ready")) and now.endswith("_r")
        for now, then in pairwise(calls)
    )
    if not any(call.startswith(("penalty_score", "penalty_miss")) for call in calls):
        return None
    return calls.count("penalty_score_l"), calls.count("penalty_score_r") + ends_early


def _records(log: Log, sizes: dict[int, int], frames: Frames) -> Iterator[tuple[int, bytes]]:
    """Each whole record's tag and body."""
    data, at, bytes_before = b"", len(b"ULG") + 1, 0
    for block in log.blocks():
        data += block
        while at + 2 <= len(data):
            tag = int.from_bytes(data[at : at + 2])
            size = 4 + int.from_bytes(data[at + 4 : at + 6]) if tag == _MESSAGE else sizes.get(tag)
            if size is None:
                raise InputError(f"has a record of the unknown kind {tag} at byte {bytes_before + at:,}")
            if at + 2 + size > len(data):
                break
            frames.count_record()
            yield tag, data[at + 2 : at + 2 + size]
            at += 2 + size
        data, at, bytes_before = data[at:], 0, bytes_before + at
    frames.cut_off = bool(data)


def _add(frames: Frames, bodies: list[bytes], modes: list[str], version: int) -> None:
    stored, shows = np.frombuffer(b"".join(bodies), _SHOWS[version]), Shows.blank(len(modes))
    shows.cycle[:] = stored["time"]
    if version == 2:
        shows.ball[:, 0], shows.ball[:, 1] = (stored["ball"][axis] / _COARSE_SCALE for axis in "xy")
        shows.ball[:, 2:] = shows.players[:] = np.nan
        units = dict.fromkeys("xy", 1 / _COARSE_SCALE)
    else:
        shows.ball[:] = stored["ball"] / _SCALE
        units = dict.fromkeys(("x", "y", "vx", "vy", "stamina", "effort"), 1 / _SCALE)
        units |= dict.fromkeys(("body", "neck"), math.degrees(1 / _SCALE))
    for column, name in enumerate(COLUMNS):
        if name in (stored["players"].dtype.names or ()):
            shows.players[:, :, column] = stored["players"][name] * units.get(name, 1.0)
    frames.add(shows, modes, np.ones(len(modes), np.bool_))


def _name(field: bytes) -> str:
    return field.partition(b"\0")[0].decode(errors="replace")


def _server(settings: dict[str, float]) -> ServerParameters:
    """Server 12 raised the ball's top speed from 2.7. Those before it had negative dashes, and drew the noise
    for each axis alone, so that it reached the corners of a square."""
    server = ServerParameters.from_settings(settings)
    if not math.isclose(server.ball_speed_max, 2.7, abs_tol=1e-4):
        return server
    noise = {name: math.sqrt(2) * settings[name] for name in ("ball_rand", "player_rand")}
    return ServerParameters.from_settings(settings | noise | {"minpower": -server.maxpower})


def _settings(body: bytes, words: dict[str, int]) -> dict[str, float]:
    """Older servers leave the fields that they do not have at 0."""
    values = np.frombuffer(body, ">i4")
    return {
        name: values[word] / _SCALE for name, word in words.items() if values[word] or name.endswith("_rand")
    }
