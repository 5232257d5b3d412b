"""Event logs in CSV or Parquet: one row for each order, of any game."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import median_low
from typing import Any
from unicodedata import normalize

from counterplay.errors import InputError
from counterplay.files import named
from counterplay.sources.events import LoggedPlayer
from counterplay.sources.tables import Column, read_table
from counterplay.sources.times import UNITS_BY_WORD, read_times, unit_ms
from counterplay.strategy.game.catalog import folded
from counterplay.strategy.game.clock import TimeUnit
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
}
_COLUMN_BY_NAME = {name: column for column, names in _NAMES.items() for name in names.split()}
_NO_VALUE = ("NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "\\N")
"""How R, pandas, spreadsheets and databases write an empty cell."""
_ROUNDED_ID = re.compile(r"\d[.,](\d+)E\+(\d\d)")
_HOUR_MS = 3_600_000


def parse_event_log(file: str, data: bytes, time_unit: TimeUnit | None) -> list[LoggedPlayer]:
    with named(file):
        found, lines, delimiter = read_table(data, file, lambda heading: _meaning(heading)[0], REQUIRED)
        if not lines:
            raise InputError("has a header, but no rows")
        named_so = {name: [each for each in found if _meaning(each.heading)[0] == name] for name in _NAMES}
        absent = Column("", [None] * len(lines))
        columns = {name: _chosen(name, own or [absent], time_unit) for name, own in named_so.items()}
        _check_identities(columns, named_so, lines)

        stated = _meaning(columns["time"].heading)[1] or time_unit
        if stated and time_unit and unit_ms(stated) != unit_ms(time_unit):
            raise InputError(f"its heading says that times are in {stated}, but the call says {time_unit}")
        times, length = read_times(_optional(columns["time"]), lines, stated, delimiter)
        end_unit = _meaning(columns["end"].heading)[1] or stated
        ends, end_length = read_times(_optional(columns["end"]), lines, end_unit, delimiter)
        if any(ends) and (end_length is None) != (length is None):
            raise InputError("one of its times and its ends is in frames, and the other in real time")
        ends = [end and end * (end_length or 1) / (length or 1) for end in ends]

        names = [columns[name].cells for name in ("game", "player", "faction")]
        words = map(_words, [*names, _optional(columns["item"]), _optional(columns["label"])])
        records = _records(file, length, zip(lines, times, ends, *words, strict=True))
        starts = [min(record.orders)[0] * (length or 0) for record in records if record.orders]
        if median_low(starts or [0]) >= _HOUR_MS and any(":" in str(x) for x in columns["time"].cells[:100]):
            raise InputError(
                f"the column {columns['time'].heading!r} seems to hold the time of day, as most first "
                "orders come after 1:00:00. Times count from the start of each game"
            )
        return records


def _chosen(name: str, columns: Sequence[Column], time_unit: TimeUnit | None) -> Column:
    """Of the columns that could be the one called `name`, the one that plainly is."""
    units = [_meaning(each.heading)[1] for each in columns]
    if all(each.cells == columns[0].cells for each in columns) and len(set(units)) == 1:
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


def _check_identities(
    columns: dict[str, Column], named_so: dict[str, list[Column]], lines: Sequence[int]
) -> None:
    """Refuse a log in which different games, or different players of one, would be taken for the same."""
    games, players = columns["game"], columns["player"]
    for cell in dict.fromkeys(games.cells):
        if (number := _ROUNDED_ID.fullmatch(str(cell))) and len(number[1]) < int(number[2]):
            line = lines[games.cells.index(cell)]
            raise InputError(
                f"line {line}: a spreadsheet has rounded the game's id to {cell}: save it as text"
            )
    for name, keys in ("game", games.cells), ("player", zip(games.cells, players.cells, strict=True)):
        others = [each for each in named_so[name] if each is not columns[name]]
        seen: dict[tuple[object, str], object] = {}
        for row, key in enumerate(keys if others else ()):
            for heading, cells in others:
                if cells[row] not in (None, "") and seen.setdefault((key, heading), cells[row]) != cells[row]:
                    raise InputError(
                        f"line {lines[row]}: the columns {columns[name].heading!r} and {heading!r} disagree "
                        f"on which {name} this is: rename one of them"
                    )


def _records(file: str, length: float | None, rows: Iterable[tuple[Any, ...]]) -> list[LoggedPlayer]:
    records: dict[tuple[str, str], LoggedPlayer] = {}
    for line, time, end, game, player, faction, item, label in rows:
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
            records[key] = LoggedPlayer(file, game, player, faction, length)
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
            record.orders.append((time, item))

    games = defaultdict(list)
    for (game, _), record in records.items():
        games[game].append(record)
        if record.end is not None and record.orders and max(record.orders)[0] > record.end:
            raise InputError(f"{record.player!r} in game {record.game!r} has an order after the game's end")
    for sides in games.values():
        if len(sides) == 2:
            sides[0].opponent, sides[1].opponent = sides[1].faction, sides[0].faction
    return list(records.values())


def _optional(column: Column) -> list[object]:
    """A column whose cells may be empty, with None for those."""
    cells = column.cells
    empty = {cell for cell in set(cells) if str(cell).strip() in _NO_VALUE}
    return [None if cell in empty else cell for cell in cells]


def _words(cells: Sequence[object]) -> list[str]:
    texts = {cell: normalize("NFKC", str(cell)).replace("\u200b", "") for cell in set(cells)}
    words = {cell: printable(" ".join(text.split())) for cell, text in texts.items()} | {None: ""}
    return [words[cell] for cell in cells]


def _meaning(heading: str) -> tuple[str | None, TimeUnit | None]:
    """The column that a heading names, and any unit in it: `time_s`, `Time (seconds)`, or `frame` alone."""
    *words, last = re.findall(r"[^\W_]+", heading.casefold()) or [""]
    if name := _COLUMN_BY_NAME.get("".join([*words, last])):
        return name, None
    name = _COLUMN_BY_NAME.get("".join(word for word in words if word != "in") or "time")
    return (name, UNITS_BY_WORD[last]) if name in ("time", "end") and last in UNITS_BY_WORD else (None, None)
