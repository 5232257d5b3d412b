"""The server's settings that the physics depends on, under the server's names and with its defaults."""

from collections.abc import Mapping
from typing import NamedTuple

from counterplay.errors import InputError

# The physics divides by these.
_POSITIVE = frozenset({
    "ball_decay", "ball_speed_max", "side_dash_rate", "back_dash_rate", "max_dash_power", "maxpower",
    "tackle_width", "player_size", "player_decay", "dash_power_rate", "effort", "kickable_margin",
    "kick_power_rate",
})  # fmt: skip
_SMALLEST, _LARGEST = 1e-6, 1e6


class ServerParameters(NamedTuple):
    """What holds for every player. The defaults are those of rcssserver 19."""

    ball_size: float = 0.085
    ball_decay: float = 0.94
    ball_rand: float = 0.05
    ball_speed_max: float = 3.0
    ball_accel_max: float = 2.7
    player_rand: float = 0.1
    player_accel_max: float = 1.0
    side_dash_rate: float = 0.4
    back_dash_rate: float = 0.7
    dash_angle_step: float = 1.0
    min_dash_power: float = 0.0
    max_dash_power: float = 100.0
    maxpower: float = 100.0
    maxmoment: float = 180.0
    tackle_dist: float = 2.0
    tackle_back_dist: float = 0.0
    tackle_width: float = 1.25
    tackle_exponent: float = 6.0
    tackle_power_rate: float = 0.027
    tackle_rand_factor: float = 2.0
    max_tackle_power: float = 100.0
    max_back_tackle_power: float = 0.0
    tackle_cycles: float = 10.0

    @classmethod
    def from_settings(cls, settings: Mapping[str, object]) -> "ServerParameters":
        """From the pairs of a `server_param` message. Values may be numbers or their text."""
        # Before server 13, a dash had the same least power as a kick.
        return cls(**_numbers({"min_dash_power": settings.get("minpower", 0.0), **settings}, cls._fields))


class PlayerType(NamedTuple):
    """One player's abilities. The defaults are those of type 0."""

    player_size: float = 0.3
    player_decay: float = 0.4
    player_speed_max: float = 1.05
    inertia_moment: float = 5.0
    dash_power_rate: float = 0.006
    effort: float = 1.0
    """The type's `effort_max`, or less where a log shows that the player is tired."""
    kickable_margin: float = 0.7
    kick_power_rate: float = 0.027
    kick_rand: float = 0.1

    @classmethod
    def from_settings(cls, settings: Mapping[str, object]) -> "PlayerType":
        """From the pairs of a `player_type` message. Values may be numbers or their text."""
        return cls(**_numbers({"effort": settings.get("effort_max", 1.0), **settings}, cls._fields))


def limits(name: str) -> tuple[float, float]:
    """The least and the most that a setting may be."""
    if name == "min_dash_power":
        return -_LARGEST, _LARGEST
    return _SMALLEST if name in _POSITIVE else 0.0, _LARGEST


def _numbers(settings: Mapping[str, object], names: tuple[str, ...]) -> dict[str, float]:
    numbers = {}
    for name in settings.keys() & names:
        low, high = limits(name)
        try:
            numbers[name] = float(str(settings[name]))
            usable = low <= numbers[name] <= high
        except ValueError:
            usable = False
        if not usable:
            raise InputError(f"the setting {name} is {settings[name]!r:.40}, not from {low:g} to {high:g}")
    return numbers
