"""Made-up ladder games of a made-up Terran, for a look at the app before there are real ones."""

import random
import tomllib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from counterplay.broodwar import CLOCK
from counterplay.broodwar.replay.script import seats
from counterplay.broodwar.replay.writer import Seat, replay_bytes
from counterplay.library import Library
from counterplay.library.roster import Roster

GAMES = 60
_QUIT = b"\x57\x01"
_FIRST_DAY = 1_735_754_400
_STEADY_UNTIL = CLOCK.frames("2:00")
"""Openings are played alike. After them, each game has a pace of its own."""


def made_up_replays(count: int = GAMES) -> Iterator[bytes]:
    """Always the same games, the oldest first."""
    cast, rng = _cast(), random.Random(5)
    for number in range(count):
        [rival] = rng.choices(cast["rivals"], [each["games"] for each in cast["rivals"]])
        [build] = rng.choices([*rival["builds"]], rival["builds"].values())
        theirs, own = cast["builds"][build], cast["builds"][cast["answers"][rival["race"]]]
        both = seats((cast["me"], "Terran", own["script"]), (rival["name"], rival["race"], theirs["script"]))
        paces = rng.gauss(1.02, 0.05), rng.gauss(1, 0.03)
        mine, other = map(_paced, both, paces)
        frames = CLOCK.frames("9:30") + rng.randrange(CLOCK.frames("0:30"))
        mine, other = _playing_until(mine, frames - 80), _playing_until(other, frames - 50)
        # He saves the replays, so only his wins show anybody leaving. A slow game is lost more often.
        if rng.random() > theirs["wins"] + 5 * (paces[0] - 1.02):
            other = replace(other, commands=[*other.commands, (frames - 10, _QUIT)])
        start = _FIRST_DAY + number // 4 * 86_400 + number % 4 * 900
        yield replay_bytes([mine, other], frames, map_name=rng.choice(cast["maps"]), start_time=start)


def fill(library: Library) -> None:
    """Put them into a library, which should be one of their own."""
    with Roster.changing(library.path) as roster:  # First, so that no crash leaves games that are nobody's.
        roster.me, roster.is_confirmed = [_cast()["me"]], True
    with TemporaryDirectory(prefix="counterplay-") as folder:
        for number, replay in enumerate(made_up_replays(), 1):
            Path(folder, f"made-up-{number:02}.rep").write_bytes(replay)
        library.ingest(folder)


def _cast() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))


def _paced(seat: Seat, pace: float) -> Seat:
    commands = [(at + round(max(at - _STEADY_UNTIL, 0) * (pace - 1)), order) for at, order in seat.commands]
    return replace(seat, commands=commands)


def _playing_until(seat: Seat, frame: int) -> Seat:
    """Who falls silent before the end may have been wiped out, and then nobody is known to have won."""
    commands = [each for each in seat.commands if each[0] < frame]
    return replace(seat, commands=[*commands, (frame, commands[-1][1])])
