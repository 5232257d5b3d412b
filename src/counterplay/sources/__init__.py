"""Anything that yields timelines: replays, a library, event logs and ARFF."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from io import BytesIO
from itertools import chain
from os import PathLike
from typing import IO, TYPE_CHECKING, NamedTuple

from counterplay.broodwar import bundled
from counterplay.errors import CounterplayWarning, InputError
from counterplay.files import InputFile, OnError, StrPath, find_files, named, stop
from counterplay.library import Library, is_library
from counterplay.sources import events
from counterplay.sources.arff import arff_games
from counterplay.sources.events import LacksColumnsError, LoggedPlayer
from counterplay.sources.game_files import read_catalog, warn_of_contradictions, with_rules
from counterplay.sources.logged_timelines import timelines
from counterplay.sources.recording import Recording
from counterplay.strategy.game.clock import TimeUnit
from counterplay.strategy.model import Model
from counterplay.strategy.rulebook import Games, Rulebook
from counterplay.strategy.timeline import Timeline

if TYPE_CHECKING:
    from counterplay.broodwar.game import Game

FILE_LIMIT_BYTES = 256 << 20
LOG_LIMIT_BYTES = 1 << 30
"""For a log that is a file of its own, and so need not be held in memory."""
LOG_SUFFIXES = (".csv", ".tsv", ".parquet")
SUFFIXES = (".rep", ".arff", *LOG_SUFFIXES)
_ADVICE_BY_SUFFIX = {
    **dict.fromkeys((".xlsx", ".xls", ".ods", ".json", ".jsonl"), "save this table as CSV or Parquet first"),
    **dict.fromkeys((".gz", ".bz2", ".xz", ".7z", ".rar"), "unpack it first, as only zips are opened"),
    ".sc2replay": "turn StarCraft II replays into an event log first, as docs/starcraft2.md shows",
}
BATCH_SIDES = 200
"""Of tables. Replays come one at a time, as each takes megabytes once it is played back."""


def read_games(
    paths: StrPath | Iterable[StrPath],
    *,
    model: Model | None = None,
    catalog: StrPath | None = None,
    rules: Iterable[StrPath] = (),
    time_unit: TimeUnit | None = None,
    on_error: OnError = stop,
    keep: Recording | None = None,
) -> Games:
    """Every player's game in some files, folders, zips and libraries.

    Names are those of `model`, or else of `catalog` and `rules`. With neither, replays and the 2009 data set
    are Brood War, and any other table describes its own game. `time_unit` is what a table's bare numbers
    count. `on_error` is given each file that cannot be used, and by default raises. With `keep`, each
    replay is let go as soon as that much has been noted of it, which saves most of the memory.
    """
    entries: list[_Entry] = []
    for file, may_be_notes in _files(paths, on_error):
        with _reported(on_error, may_be_notes):
            # In one step, so that a table with a fault gives nothing.
            entries += [*chain.from_iterable(_read(file, time_unit, keep))]
    if model:
        return _games(entries, model.rulebook)

    records = [each for each in entries if isinstance(each, LoggedPlayer)]
    if catalog:
        rulebook = Rulebook(read_catalog(catalog), {})
    elif records and not any(isinstance(each, Timeline) for each in entries):
        rulebook = Rulebook(events.inferred_catalog(records), {})
    else:
        rulebook = bundled.rulebook()
    games = _games(entries, events.with_given_labels(with_rules(rulebook, rules), records))
    if catalog:
        warn_of_contradictions(
            catalog, rulebook.catalog, games.timelines[len(games.timelines) - len(records) :]
        )
    return games


def games_in_batches(
    paths: StrPath | Iterable[StrPath],
    model: Model,
    *,
    time_unit: TimeUnit | None = None,
    on_error: OnError = stop,
) -> Iterator[Games]:
    """The games of `read_games`, a few at a time, so that any number of them takes the same memory.

    No game is split. A long table's first games may have been given when a fault is found further on.
    """
    entries: list[_Entry] = []
    for file, may_be_notes in _files(paths, on_error):
        for part in _read_or_report(file, time_unit, on_error, may_be_notes):
            entries += part
            if len(entries) >= BATCH_SIDES or any(getattr(each, "starts", None) for each in part):
                yield _games(entries, model.rulebook)
                entries = []
    if entries:
        yield _games(entries, model.rulebook)


class _Skipped(NamedTuple):
    """A replay that is not to be learned from."""

    file: str
    reason: str


_Entry = Timeline | LoggedPlayer | _Skipped


def _games(entries: Sequence[_Entry], rulebook: Rulebook) -> Games:
    ready = [each for each in entries if isinstance(each, Timeline)]
    for timeline in ready:
        if timeline.faction not in rulebook.catalog.factions:
            raise InputError(
                f"{timeline.file}: is Brood War, but the model or catalog is of {rulebook.catalog.name}"
            )
    logged = timelines([each for each in entries if isinstance(each, LoggedPlayer)], rulebook)
    skipped = {each.file: each.reason for each in entries if isinstance(each, _Skipped)}
    return Games(rulebook, ready + logged, skipped)


def _files(
    paths: StrPath | Iterable[StrPath], on_error: OnError
) -> Iterator[tuple[InputFile | Library, bool]]:
    """Each file, and whether it lies among replays or ARFF files, where a table may be notes on them."""
    for path in [paths] if isinstance(paths, str | PathLike) else paths:
        if is_library(path):
            yield Library(path), False
        else:
            found = list(find_files([path], SUFFIXES, on_error))
            is_mixed = any(file.suffix not in LOG_SUFFIXES for file in found)
            yield from ((file, is_mixed) for file in found)


@contextmanager
def _reported(on_error: OnError, may_be_notes: bool) -> Iterator[None]:
    """A block that reads one file, whose fault goes to `on_error`."""
    try:
        yield
    except InputError as error:
        if may_be_notes and isinstance(error.__cause__, LacksColumnsError):
            warnings.warn(f"left out, as it is no event log: {error}", CounterplayWarning, stacklevel=4)
        else:
            on_error(error)


def _read_or_report(
    file: InputFile | Library, time_unit: TimeUnit | None, on_error: OnError, may_be_notes: bool
) -> Iterator[Sequence[_Entry]]:
    with _reported(on_error, may_be_notes):
        yield from _read(file, time_unit)


def _read(
    file: InputFile | Library, time_unit: TimeUnit | None, keep: Recording | None = None
) -> Iterator[Sequence[_Entry]]:
    """A file's sides, some whole games at a time.

    Each reader is imported when it is needed: Numba, or DuckDB with Arrow, would double a short run.
    """
    if isinstance(file, Library):
        yield from (_sides(game, keep) for game in file.games())
    elif file.suffix == ".arff":
        yield from ([each] for each in arff_games(str(file), file.read(FILE_LIMIT_BYTES), time_unit))
    elif file.suffix in (*LOG_SUFFIXES, ".txt"):
        from counterplay.sources.event_log import logged_games

        with _opened(file) as source:
            yield from logged_games(source, str(file), time_unit)
    elif file.suffix in _ADVICE_BY_SUFFIX:
        raise InputError(f"{file}: cannot be read as it is: {_ADVICE_BY_SUFFIX[file.suffix]}")
    else:
        from counterplay.broodwar.game import read_game

        yield _sides(read_game(file), keep)


def _opened(file: InputFile) -> IO[bytes]:
    """A zip's member or a pipe is read whole, as a table is gone through more than once."""
    with named(file):
        if file.member is None and file.path.is_file():
            if file.path.stat().st_size > LOG_LIMIT_BYTES:
                raise InputError(f"is past the limit of {LOG_LIMIT_BYTES >> 20:,} MiB")
            return file.path.open("rb")
    return BytesIO(file.read(FILE_LIMIT_BYTES))


def _sides(game: "Game", keep: Recording | None) -> Sequence[Timeline | _Skipped]:
    if game.no_forecast:
        return [_Skipped(game.file, game.no_forecast)]
    sides = [player.timeline for player in game.players]
    return keep.of(sides) if keep else sides
