"""Anything that yields timelines: replays, a library, event logs and ARFF."""

import warnings
from collections.abc import Iterable, Iterator
from os import PathLike
from typing import TYPE_CHECKING, NamedTuple

from counterplay.broodwar import bundled
from counterplay.errors import CounterplayWarning, InputError
from counterplay.files import InputFile, OnError, StrPath, find_files, stop
from counterplay.library import Library, is_library
from counterplay.sources import events
from counterplay.sources.arff import arff_games
from counterplay.sources.events import LacksColumnsError, LoggedPlayer
from counterplay.sources.game_files import read_catalog, with_rules
from counterplay.strategy.game.clock import TimeUnit
from counterplay.strategy.model import Model
from counterplay.strategy.rulebook import Games, Rulebook
from counterplay.strategy.timeline import Timeline

if TYPE_CHECKING:
    from counterplay.broodwar.game import Game

FILE_LIMIT_BYTES = 256 << 20
LOG_SUFFIXES = (".csv", ".tsv", ".parquet")
SUFFIXES = (".rep", ".arff", *LOG_SUFFIXES)
_MOST_DEFERRED = 200
"""Until its starts are first read, a timeline holds its whole replay in memory."""


def read_games(
    paths: StrPath | Iterable[StrPath],
    *,
    model: Model | None = None,
    catalog: StrPath | None = None,
    rules: Iterable[StrPath] = (),
    time_unit: TimeUnit | None = None,
    on_error: OnError = stop,
) -> Games:
    """Every player's game in some files, folders, zips and libraries.

    Names are those of `model`, or else of `catalog` and `rules`. With neither, replays and the 2009 data set
    are Brood War, and any other table describes its own game. `time_unit` is what a table's bare numbers
    count. `on_error` is given each file that cannot be used, and by default raises.
    """
    ready: list[Timeline] = []
    records: list[LoggedPlayer] = []
    skipped: dict[str, str] = {}
    for file, may_be_notes in _files([paths] if isinstance(paths, str | PathLike) else paths, on_error):
        try:
            for each in _read(file, time_unit):
                if isinstance(each, Timeline):
                    ready.append(each)
                    if each.starts and len(ready) > _MOST_DEFERRED:
                        _ = each.starts.first
                elif isinstance(each, LoggedPlayer):
                    records.append(each)
                else:
                    skipped[each.file] = each.reason
        except InputError as error:
            if may_be_notes and isinstance(error.__cause__, LacksColumnsError):
                warnings.warn(f"left out, as it is no event log: {error}", CounterplayWarning, stacklevel=2)
            else:
                on_error(error)

    if model:
        rulebook = model.rulebook
    elif catalog:
        rulebook = Rulebook(read_catalog(catalog), {})
    else:
        rulebook = (
            Rulebook(events.inferred_catalog(records), {}) if records and not ready else bundled.rulebook()
        )
    if not model:
        rulebook = events.with_given_labels(with_rules(rulebook, rules), records)
    for timeline in ready:
        if timeline.faction not in rulebook.catalog.factions:
            raise InputError(
                f"{timeline.file}: is Brood War, but the model or catalog is of {rulebook.catalog.name}"
            )
    return Games(rulebook, ready + events.timelines(records, rulebook), skipped)


class _Skipped(NamedTuple):
    """A replay that is not to be learned from."""

    file: str
    reason: str


def _files(paths: Iterable[StrPath], on_error: OnError) -> Iterator[tuple[InputFile | Library, bool]]:
    """Each file, and whether it lies among replays or ARFF files, where a table may be notes on them."""
    for path in paths:
        if is_library(path):
            yield Library(path), False
        else:
            found = list(find_files([path], SUFFIXES, on_error))
            is_mixed = any(file.suffix not in LOG_SUFFIXES for file in found)
            yield from ((file, is_mixed) for file in found)


def _read(
    file: InputFile | Library, time_unit: TimeUnit | None
) -> Iterable[Timeline | LoggedPlayer | _Skipped]:
    """Each reader is imported when it is needed: Numba, or DuckDB with Arrow, would double a short run."""
    if isinstance(file, Library):
        return (each for game in file.games() for each in _sides(game))
    if file.suffix == ".arff":
        return arff_games(str(file), file.read(FILE_LIMIT_BYTES), time_unit)
    if file.suffix in (*LOG_SUFFIXES, ".txt"):
        from counterplay.sources.event_log import parse_event_log

        return parse_event_log(str(file), file.read(FILE_LIMIT_BYTES), time_unit)
    from counterplay.broodwar.game import read_game

    return _sides(read_game(file))


def _sides(game: "Game") -> Iterable[Timeline | _Skipped]:
    if game.no_forecast:
        return [_Skipped(game.file, game.no_forecast)]
    return [player.timeline for player in game.players]
