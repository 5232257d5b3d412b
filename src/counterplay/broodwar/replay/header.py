"""A replay's header: who played, on what, when, and for how long."""

import math
import re
import struct
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from counterplay.broodwar.replay.container import Generation

HEADER_BYTES = 633
LONG_NAME_BYTES = 96
SLOT_COUNT = 12
RACES = ("Zerg", "Terran", "Protoss")
COMPUTER, HUMAN = 1, 2

FIELDS = struct.Struct("<xI3xI12x24s4xHH4xH10x25s32s32x")
"""Frames, start time, title, map width and height, game type, host, map name. The slots follow."""
SLOT = struct.Struct("<H2xB3xBBB25s")
"""Slot number, player id, kind, race, team, name."""

_GAME_TYPES = {
    2: "melee", 3: "free for all", 4: "one on one", 5: "capture the flag", 6: "greed", 7: "slaughter",
    8: "sudden death", 9: "ladder", 10: "use map settings", 11: "team melee", 12: "team free for all",
    13: "team capture the flag", 15: "top vs bottom",
}  # fmt: skip
_COLOUR_CODES = re.compile(rb"[\x00-\x1f\x7f]")
_NOT_ASCII = bytes(range(0x80, 0x100))
_FULL_FIELD_BYTES = 23  # The title's, which is the narrowest.
_FIRST_REPLAYS = datetime(2001, 5, 1, tzinfo=UTC)  # Patch 1.08 brought them.
_CLOCKS_APART = timedelta(days=1)  # A game that was just played may be dated by a clock in another time zone.


@dataclass(frozen=True, slots=True)
class Slot:
    """A seat in the lobby. Observers usually have one too."""

    number: int
    id: int
    """What this player's commands carry."""
    name: str
    race: str | None
    team: int
    computer: bool


@dataclass(frozen=True, slots=True)
class Header:
    """Who played, on what, when and for how long, as `read_header` gives it."""

    generation: Generation
    frames: int
    seed: int
    """The same in every replay of one game. The game sets it to the Unix time of the start."""
    title: str
    host: str
    map: str
    map_tiles: tuple[int, int]
    game_type: str
    slots: tuple[Slot, ...]

    @property
    def shares_control(self) -> bool:
        """Whether each team plays one base together, as in Team Melee."""
        return self.game_type.startswith("team ")

    @property
    def date(self) -> datetime | None:
        """When the game started, by the host's clock; None if that cannot be right."""
        start = datetime.fromtimestamp(self.seed, UTC)
        latest = datetime.now(UTC) + _CLOCKS_APART
        believable = self.host != "openbw game" and _FIRST_REPLAYS <= start <= latest
        return start if believable else None


def parse_header(plain: bytes, generation: Generation, long_names: bytes = b"") -> Header:
    frames, seed, title, width, height, game_type, host, map_name = FIELDS.unpack_from(plain)
    seats = list(SLOT.iter_unpack(plain[FIELDS.size :][: SLOT_COUNT * SLOT.size]))
    names = [
        long_names[place * LONG_NAME_BYTES :][:LONG_NAME_BYTES].partition(b"\0")[0] or seat[-1]
        for place, seat in enumerate(seats)
    ]
    title, host, map_name, *texts = _decode([title, host, map_name, *names], generation)
    slots = tuple(
        Slot(number, player, name, RACES[race] if race < len(RACES) else None, team, kind == COMPUTER)
        for (number, player, kind, race, team, stored), name in zip(seats, texts, strict=True)
        if stored[0]
    )
    kind = _GAME_TYPES.get(game_type, "unknown")
    return Header(generation, frames, seed, title, host, map_name.strip(), (width, height), kind, slots)


def _decode(fields: list[bytes], generation: Generation) -> list[str]:
    """Old replays are in their saver's code page. One name is too short to tell it by, so all go together."""
    strings = [field.partition(b"\0")[0] for field in fields]
    encoding = "utf-8"
    if generation == "legacy" and (sample := _sample(map(_whole_characters, strings)) or _sample(strings)):
        from charset_normalizer import from_bytes  # Slow to import, and most replays are plain ASCII.

        match = from_bytes(sample, cp_isolation=["utf_8", "cp949", "cp1252"], threshold=math.inf).best()
        encoding = match.encoding if match else "cp949"
    return [_COLOUR_CODES.sub(b"", string).decode(encoding, "ignore") for string in strings]


def _sample(strings: Iterable[bytes]) -> bytes:
    """ASCII strings say nothing about the code page, and would drown a Korean word."""
    return _COLOUR_CODES.sub(b"", b" ".join(string for string in strings if not string.isascii()))


def _whole_characters(string: bytes) -> bytes:
    """A string that fills its field may be cut inside a character, which would rule out its own code page.

    A character takes two bytes or three, so six bytes are whole characters either way.
    """
    if len(string) < _FULL_FIELD_BYTES:
        return string
    trailing = len(string) - len(string.rstrip(_NOT_ASCII))
    return string[: len(string) - trailing % 6]
