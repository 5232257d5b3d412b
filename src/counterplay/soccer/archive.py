"""Many logs, read one at a time, and one team's side in each of them."""

import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from counterplay.errors import InputError, UsageError, did_you_mean
from counterplay.files import InputFile, OnError, StrPath, find_files, stop
from counterplay.soccer.logs.rcg import read_frames, read_team_names, warn_of_faults
from counterplay.soccer.match import Match
from counterplay.soccer.situation import SIDES, Side

SUFFIXES = (".rcg", ".rcg.gz")

# What teams add to their name from round to round: 2024, 24b, _2, -v3, _v1.2, _r2, _day3, _final.
_VERSION = re.compile(
    r"(?:[-_.]*+(?:v\d++|\d{2,}+)(?:[a-z]\Z)?|[-_.]++(?:(?:r|round|day)?\d++[a-z]?|final|new))++\Z"
)
_NAMES_SHOWN = 30


class OtherTeamsError(InputError):
    """A sound log, in which the team does not play."""


def find_logs(paths: Iterable[StrPath], on_error: OnError = stop) -> list[InputFile]:
    """Each file in `paths`, and the `.rcg` and `.rcg.gz` files in its folders and zips."""
    return list(dict.fromkeys(find_files(paths, SUFFIXES, on_error)))


def read_matches(logs: Sequence[InputFile], on_error: OnError = stop) -> Iterator[Match]:
    """Each log's match. One that is unreadable, cut off or a copy of another goes to `on_error` instead.

    A log that comes alone is used as far as it goes, with a warning.
    """
    return _read_each(logs, on_error, alone=len(logs) == 1)


def team_matches(
    logs: Sequence[InputFile], names: Sequence[str], on_error: OnError = stop
) -> Iterator[tuple[Match, Side]]:
    """Each match of one team, with its side in it. Logs are read as by `read_matches`.

    `names` are what the team has been called, in any case, or l or r for that side of every log. A name that
    differs only by a version or a year is the same team, unless the two have played each other.
    The logs of other teams go to `on_error` as an `OtherTeamsError`. A team that is in none is refused.
    """
    pairings = {}
    for log in logs:
        with suppress(InputError):  # Reading all of it will say what is wrong.
            if all(teams := read_team_names(log)):
                pairings[log] = teams
    team = _Team(names, pairings.values())
    others = {log: teams for log, teams in pairings.items() if team.side_in(teams) is None}
    present = [name for teams in pairings.values() for name in teams]
    if len(others) == len(logs) > 0:
        raise _unknown(logs, names, present)

    def skip(log: object, teams: Sequence[str]) -> None:
        on_error(OtherTeamsError(f"{log}: is a match of other teams, {teams[0]} and {teams[1]}"))

    for log, teams in others.items():
        skip(log, teams)
    is_found = len(others) < len(pairings)
    for match in _read_each([log for log in logs if log not in others], on_error, alone=len(logs) == 1):
        teams = match.team("l"), match.team("r")
        present += teams
        if side := team.side_in(teams):
            is_found = True
            yield match, side
        elif len(logs) > 1:
            skip(match.file, teams)
        del match  # Or it would stay in memory while the next one is read.
    if present and not is_found:
        raise _unknown(logs, names, present)


def find_side(match: Match, team: str) -> Side:
    """The side that a team's name, or l or r, stands for in one match."""
    teams = match.team("l"), match.team("r")
    if side := _Team([team], [teams]).side_in(teams):
        return side
    raise _unknown([match.file], [team], teams)


class _Team:
    def __init__(self, names: Sequence[str], pairings: Iterable[Sequence[str]]) -> None:
        self._names = names
        self._folded = {name.casefold() for name in names}
        self._stems = set(map(_stem, names))
        self._opponents = {
            teams[side == "l"] for teams in pairings if (side := self._side_by_name(teams)) is not None
        }

    def side_in(self, teams: Sequence[str]) -> Side | None:
        if side := self._side_by_name(teams):
            return side
        alike = [
            side
            for side, team in zip(SIDES, teams, strict=True)
            if _stem(team) in self._stems and team not in self._opponents
        ]
        return alike[0] if len(alike) == 1 else None

    def _side_by_name(self, teams: Sequence[str]) -> Side | None:
        sides = list(zip(SIDES, teams, strict=True))
        found = [side for side, team in sides if team in self._names]
        found += [side for side, team in sides if team.casefold() in self._folded]
        found += [side for side in SIDES if side in self._folded]
        return found[0] if found else None


def _stem(name: str) -> str:
    """A team's name without its version."""
    return _VERSION.sub("", name.casefold()[:64]) or name


def _unknown(logs: Sequence[object], names: Sequence[str], present: Sequence[str]) -> UsageError:
    wanted = " or ".join(map(repr, names))
    if len(logs) == 1:
        message = f"{logs[0]}: has no team {wanted}, only {present[0]!r} (l) and {present[1]!r} (r)."
    else:
        known = sorted(set(present), key=lambda name: (-present.count(name), name))
        more = f" and {len(known) - _NAMES_SHOWN} more" if len(known) > _NAMES_SHOWN else ""
        message = (
            f"no log has the team {wanted}. They have {', '.join(map(repr, known[:_NAMES_SHOWN]))}{more}."
        )
    return UsageError(message + did_you_mean(names[0], present))


def _read_each(logs: Sequence[InputFile], on_error: OnError, alone: bool) -> Iterator[Match]:
    first_with: dict[tuple[object, ...], InputFile] = {}
    for log in logs:
        try:
            yield _read_one(log, first_with, alone)
        except InputError as error:
            on_error(error)


def _read_one(log: InputFile, first_with: dict[tuple[object, ...], InputFile], alone: bool) -> Match:
    frames = read_frames(log)
    match = Match.of_log(log, frames)
    match.require_velocities()
    # A drill's log that `soccer record` wrote has no end mark, but it has its resets.
    if not alone and (frames.cut_off or not (frames.ends_in_order or match.resets)):
        raise InputError(f"{log}: is cut off at cycle {frames.cycle[-1]}")
    if (first := first_with.setdefault((frames.teams, zlib.crc32(frames.ball.data)), log)) != log:
        raise InputError(f"{log}: is the same match as {first}")
    warn_of_faults(log, frames)
    return match
