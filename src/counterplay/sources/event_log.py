"""Event logs in CSV or Parquet: one row for each order, of any game."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, repeat
from statistics import median_low
from typing import IO, Any
from unicodedata import normalize

from counterplay.errors import InputError
from counterplay.files import named
from counterplay.sources.events import LogFacts, LoggedOrder, LoggedPlayer
from counterplay.sources.spool import Column, Rows, Spool
from counterplay.sources.tables import read_table
from counterplay.sources.times import UNITS_BY_WORD, read_times, unit_ms
from counterplay.strategy.game.catalog import folded, words_in
from counterplay.strategy.game.clock import TimeUnit
from counterplay.strategy.game.item import PLACES, Place
from counterplay.text import printable

REQUIRED = ("game", "player", "faction", "item", "time")
_NAMES = {
    "game": "game gameid match matchid",
    "player": "player playerid playername",
    "faction": "faction race civilization civ",
    "item": "item",
    "time": "time gametime",
    "end": "end gameend endtime duration",
    "label": "label strategy",
    "where": "where",
}
_IDS = ("game", "player", "faction")
"""Their cells are never empty, so NA is a name."""
_COLUMN_BY_NAME = {name: column for column, names in _NAMES.items() for name in names.split()}
_NO_VALUE = ("NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "\\N")
"""How R, pandas, spreadsheets and databases write an empty cell."""
_ROUNDED_ID = re.compile(r"\d[.,](\d+)E\+(\d\d)")
_HOUR_MS = 3_600_000


def logged_games(source: IO[bytes], file: str, time_unit: TimeUnit | None) -> Iterator[list[LoggedPlayer]]:
    """A log's players, some whole games at a time. `file` is what errors call it."""
    with named(file), Spool() as table:
        read_table(source, file, lambda heading: _meaning(heading)[0], REQUIRED, table)
        if not table.length:
            raise InputError("has a header, but no rows")
        named_so = {name: [x for x in table.columns if _meaning(x.heading)[0] == name] for name in _NAMES}
        columns = {name: _chosen(name, own, time_unit) for name, own in named_so.items() if own}
        _refuse_rounded_ids(columns["game"])
        meanings, length = _meanings(columns, table.delimiter, time_unit)
        items, has_places = frozenset(meanings["item"]), any(meanings.get("where", ()))
        games: dict[str, int] = {}
        groups = [games.setdefault(game.casefold(), len(games)) for game in meanings["game"]]
        for rows in table.batches(columns["game"], groups):
            _check_identities(columns, named_so, rows)
            cells = [
                map(meanings[name].__getitem__, rows[columns[name].place].tolist())
                if name in columns
                else repeat(None)
                for name in _NAMES
            ]
            records = _records(
                LogFacts(file, length, items, has_places), zip(rows[0].tolist(), *cells, strict=False)
            )
            _refuse_times_of_day(records, columns["time"])
            yield records


def _meanings(
    columns: dict[str, Column], delimiter: str, time_unit: TimeUnit | None
) -> tuple[dict[str, list[Any]], float | None]:
    """By column, what each of its distinct cells says; and the length of the unit that all times are in."""
    meanings: dict[str, list[Any]] = {
        name: [_words(cell, name) for cell in column.first_lines]
        for name, column in columns.items()
        if name not in ("time", "end")
    }
    if "where" in columns:
        meanings["where"] = _places(meanings["where"], columns["where"])
    stated = _meaning(columns["time"].heading)[1] or time_unit
    if stated and time_unit and unit_ms(stated) != unit_ms(time_unit):
        raise InputError(f"its heading says that times are in {stated}, but the call says {time_unit}")
    meanings["time"], length = _times(columns["time"], stated, delimiter)
    if "end" in columns:
        ends, end_length = _times(columns["end"], _meaning(columns["end"].heading)[1] or stated, delimiter)
        if any(ends) and (end_length is None) != (length is None):
            raise InputError("one of its times and its ends is in frames, and the other in real time")
        meanings["end"] = [end and end * (end_length or 1) / (length or 1) for end in ends]
    return meanings, length


def _times(
    column: Column, stated: TimeUnit | None, delimiter: str
) -> tuple[list[float | None], float | None]:
    lines = {cell: line for cell, line in column.first_lines.items() if not _is_empty(cell)}
    times, length = read_times(lines, stated, delimiter)
    return [*map(times.get, column.first_lines)], length


def _places(words: Sequence[str], column: Column) -> list[Place | None]:
    """A column of that name without any of our places is about something else."""
    by_word: dict[str, Place] = {place: place for place in PLACES}
    places = [by_word.get(word.casefold()) for word in words]
    for word, place, line in zip(words, places, column.first_lines.values(), strict=True):
        if word and not place and any(places):
            raise InputError(f"line {line}: {word!r:.60} is not a place: the places are {', '.join(PLACES)}")
    return places


def _chosen(name: str, columns: Sequence[Column], time_unit: TimeUnit | None) -> Column:
    """Of the columns that could be the one called `name`, the one that plainly is."""
    units = [_meaning(each.heading)[1] for each in columns]
    if all(each.repeats(columns[0]) for each in columns) and len(set(units)) == 1:
        return columns[0]
    if name == "time":
        # Beside `game_time`, a bare `time` is the wall clock. `minute` beside `second` is half of a time.
        in_game = [each for each in columns if folded(each.heading).startswith("gametime")]
        asked = [each for each, unit in zip(columns, units, strict=True) if time_unit and unit == time_unit]
        plain = (asked if "minutes" not in units else []) or in_game
    else:
        plain = [each for each in columns if folded(each.heading) == name]
        if name in ("game", "player"):  # An id beside a name. They are checked against each other.
            plain = (plain or list(columns))[:1]
    if len(plain) != 1:
        headings = " and ".join(repr(each.heading) for each in columns)
        advice = ", or choose with --time-unit" if len({*units} - {None, "minutes"}) > 1 else ""
        raise InputError(f"the columns {headings} could each be the {name}: rename all but one{advice}")
    return plain[0]


def _refuse_rounded_ids(games: Column) -> None:
    for cell, line in games.first_lines.items():
        if (number := _ROUNDED_ID.fullmatch(str(cell))) and len(number[1]) < int(number[2]):
            raise InputError(
                f"line {line}: a spreadsheet has rounded the game's id to {cell}: save it as text"
            )


def _refuse_times_of_day(records: Sequence[LoggedPlayer], times: Column) -> None:
    starts = [min(each.orders).time * (each.log.unit_ms or 0) for each in records if each.orders]
    if median_low(starts or [0]) >= _HOUR_MS and any(":" in str(x) for x in islice(times.first_lines, 100)):
        raise InputError(
            f"the column {times.heading!r} seems to hold the time of day, as most first "
            "orders come after 1:00:00. Times count from the start of each game"
        )


def _check_identities(columns: dict[str, Column], named_so: dict[str, list[Column]], rows: Rows) -> None:
    """Refuse a log in which different games, or different players of one, would be taken for the same."""
    for name, keys in ("game", ["game"]), ("player", ["game", "player"]):
        for other in (each for each in named_so[name] if each is not columns[name]):
            blanks = [number for number, cell in enumerate(other.first_lines) if cell in (None, "")]
            seen: dict[tuple[int, ...], int] = {}
            for line, cell, *key in rows[[0, other.place, *(columns[key].place for key in keys)]].T.tolist():
                if cell not in blanks and seen.setdefault(tuple(key), cell) != cell:
                    raise InputError(
                        f"line {line}: the columns {columns[name].heading!r} and {other.heading!r} disagree "
                        f"on which {name} this is: rename one of them"
                    )


def _records(log: LogFacts, rows: Iterable[tuple[Any, ...]]) -> list[LoggedPlayer]:
    records: dict[tuple[str, str], LoggedPlayer] = {}
    for line, game, player, faction, item, time, end, label, place in rows:
        # A row without an order may still give a player's end or label.
        is_order = bool(item) or time is not None
        has = (
            game,
            player,
            faction,
            not is_order or folded(item.partition("#")[0]),
            not item or time is not None,
        )
        if not all(has):
            raise InputError(f"line {line}: has no {REQUIRED[[*map(bool, has)].index(False)]}")
        if "#" in item and not item.partition("#")[2].isdecimal():
            raise InputError(f"line {line}: in the item {item!r}, only a copy's number may follow the #")
        key = game.casefold(), player.casefold()
        if key not in records:
            records[key] = LoggedPlayer(log, game, player, faction)
        record = records[key]
        for name, old, new in ("faction", record.faction, faction), ("label", record.label, label):
            if old and new and old != new and folded(old) != folded(new):
                raise InputError(
                    f"line {line}: gives {player!r} in game {game!r} the {name} {new!r}, after {old!r}"
                )
        record.label = record.label or label or None
        if end is not None:
            record.end = max(end, record.end or 0)
        if item:
            record.orders.append(LoggedOrder(time, item, place or ""))

    games = defaultdict(list)
    for (game, _), record in records.items():
        games[game].append(record)
        if record.end is not None and record.orders and max(record.orders).time > record.end:
            raise InputError(f"{record.player!r} in game {record.game!r} has an order after the game's end")
    for sides in games.values():
        if len(sides) == 2:
            sides[0].opponent, sides[1].opponent = sides[1].faction, sides[0].faction
        elif len(sides) > 2:
            _refuse_two_spellings(sides)
    return list(records.values())


def _refuse_two_spellings(sides: Sequence[LoggedPlayer]) -> None:
    """A slip in one row's name would make a third player, and take that order from the real one."""
    names: dict[tuple[str, ...], str] = {}
    for side in sides:
        if words := words_in(normalize("NFKC", side.player)):
            other = names.setdefault((folded(side.faction), *words), side.player)
            if other != side.player:
                raise InputError(
                    f"{other!r} and {side.player!r} in game {side.game!r} may be one player: "
                    "spell them alike, or rename one"
                )


def _is_empty(cell: object) -> bool:
    return cell is None or str(cell).strip() in _NO_VALUE


def _words(cell: object, column: str) -> str:
    if cell is None or (column not in _IDS and _is_empty(cell)):
        return ""
    # The game's own words are matched in any width of letters. A name keeps its ™ or its ².
    text = normalize("NFC" if column in ("game", "player") else "NFKC", str(cell))
    return printable(" ".join(text.replace("\u200b", "").split()))


def _meaning(heading: str) -> tuple[str | None, TimeUnit | None]:
    """The column that a heading names, and any unit in it: `time_s`, `Time (seconds)`, or `frame` alone."""
    *words, last = re.findall(r"[^\W_]+", heading.casefold()) or [""]
    if name := _COLUMN_BY_NAME.get("".join([*words, last])):
        return name, None
    name = _COLUMN_BY_NAME.get("".join(word for word in words if word != "in") or "time")
    return (name, UNITS_BY_WORD[last]) if name in ("time", "end") and last in UNITS_BY_WORD else (None, None)
