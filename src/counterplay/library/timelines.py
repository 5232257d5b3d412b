"""The `timelines` files: how each duellist's game went, so that history and dossiers need no playback."""

import zlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import msgspec

from counterplay.broodwar.notation import BuildLine
from counterplay.strategy.starts import EstimatedStarts, Spotted, Starts
from counterplay.strategy.timeline import Timeline


class Incursion(NamedTuple):
    """Units of his at the opponent's natural or main: an attack, or a scout."""

    frame: int
    units: dict[str, int]
    is_sneaky: bool = False
    """Whether they were cloaked or dropped."""


class Course(NamedTuple):
    """How one player's game went."""

    slot: int
    matchup: str
    timeline: Timeline
    labels: dict[str, str | None]
    lines: tuple[BuildLine, ...] = ()
    """The first minutes of his build."""
    scout: Incursion | None = None
    attacks: tuple[Incursion, ...] | None = None
    """His attacks. None if the game could not be played back."""


def packed(courses: Iterable[Course]) -> bytes:
    """One game's."""
    return zlib.compress(msgspec.msgpack.encode({each.slot: each for each in courses}), level=1)


def unpacked(game: bytes, slot: int) -> Course:
    sides = msgspec.msgpack.decode(zlib.decompress(game), type=dict[int, msgspec.Raw])
    return msgspec.msgpack.decode(sides[slot], type=Course)


def replayable(stored: Timeline, from_the_replay: Callable[[], Timeline]) -> Timeline:
    """A stored timeline that forecasts as its file's does.

    Its starts were corrected by later orders, which a forecast must not know of. So for a forecast, and only
    then, the game is played back again as far as that moment.
    """
    starts = {
        name: EstimatedStarts(
            whole.ordered,
            partial(_starts, whole, from_the_replay, name),
            partial(_spotted, from_the_replay, name),
        )
        for name in ("starts", "rival_starts")
        if (whole := getattr(stored, name))
    }
    return replace(stored, starts=starts.get("starts"), rival_starts=starts.get("rival_starts"))


def _starts(whole: Starts, from_the_replay: Callable[[], Timeline], name: str, frame: int | None) -> Starts:
    return whole if frame is None else (getattr(from_the_replay(), name) or whole).until(frame)


def _spotted(
    from_the_replay: Callable[[], Timeline], name: str, frame: int | None
) -> Sequence[Spotted] | None:
    starts: Starts | None = getattr(from_the_replay(), name)
    return starts.spotted(frame) if starts else None
