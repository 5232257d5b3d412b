"""Event logs in CSV or Parquet: one row for each order, of any game."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any
from unicodedata import normalize

from counterplay.errors import InputError
from counterplay.files import named
from counterplay.sources.events import Record
from counterplay.sources.tables import Table, read_table
from counterplay.sources.times import UNITS_BY_WORD, read_times, unit_ms
from counterplay.strategy.game.catalog import folded
from counterplay.strategy.game.clock import TimeUnit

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
_NAMES_AN_ITEM = re.compile(r"[^#]*?[^\W_]")


def parse_event_log(file: str, data: bytes, time_unit: TimeUnit | None) -> list[Record]:
    with named(file):
        table = read_table(data, _places, REQUIRED)
        if not table.lines:
            raise InputError("has a header, but no rows")
        stated = _meaning(table.headings["time"])[1] or time_unit
        if stated and time_unit and unit_ms(stated) != unit_ms(time_unit):
            raise InputError(f"its heading says that times are in {stated}, but the call says {time_unit}")
        times, length = read_times(_optional(table, "time"), table.lines, stated)
        end_unit = _meaning(table.headings.get("end", ""))[1] or stated
        ends, end_length = read_times(_optional(table, "end"), table.lines, end_unit)
        if any(ends) and (end_length is None) != (length is None):
            raise InputError("one of its times and its ends is in frames, and the other in real time")
        ends = [end and end * (end_length or 1) / (length or 1) for end in ends]
        names = [table.columns[name] for name in ("game", "player", "faction")]
        words = map(_words, [*names, _optional(table, "item"), _optional(table, "label")])
        return _records(file, length, zip(table.lines, times, ends, *words, strict=True))


def _records(file: str, length: float | None, rows: Iterable[tuple[Any, ...]]) -> list[Record]:
    records: dict[tuple[str, str], Record] = {}
    for line, time, end, game, player, faction, item, label in rows:
        # A row without an order may still give a player's end or label.
        is_order = bool(item) or time is not None
        has = game, player, faction, not is_order or _NAMES_AN_ITEM.match(item), not item or time is not None
        if not all(has):
            raise InputError(f"line {line}: has no {REQUIRED[[*map(bool, has)].index(False)]}")
        key = game.casefold(), player.casefold()
        if key not in records:
            records[key] = Record(file, game, player, faction, length)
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


def _optional(table: Table, name: str) -> list[object]:
    """A column whose cells may be empty, with None for those."""
    cells = table.columns.get(name, [None] * len(table.lines))
    empty = {cell for cell in set(cells) if str(cell).strip() in _NO_VALUE}
    return [None if cell in empty else cell for cell in cells]


def _words(cells: Sequence[object]) -> list[str]:
    words = {cell: " ".join(normalize("NFKC", str(cell)).split()) for cell in set(cells)} | {None: ""}
    return [words[cell] for cell in cells]


def _places(header: Sequence[str]) -> dict[str, int]:
    places: dict[str, int] = {}
    for place, heading in enumerate(header):
        name = _meaning(heading)[0]
        if name and (name not in places or folded(heading) == name):
            places[name] = place
    return places


def _meaning(heading: str) -> tuple[str | None, TimeUnit | None]:
    """The column that a heading names, and any unit in it: `time_s`, `Time (seconds)`, or `frame` alone."""
    *words, last = re.findall(r"[^\W_]+", heading.casefold()) or [""]
    if name := _COLUMN_BY_NAME.get("".join([*words, last])):
        return name, None
    name = _COLUMN_BY_NAME.get("".join(word for word in words if word != "in") or "time")
    return (name, UNITS_BY_WORD[last]) if name in ("time", "end") and last in UNITS_BY_WORD else (None, None)
