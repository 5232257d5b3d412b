"""A column of times as people and spreadsheets write them. The unit is never guessed."""

import re
from collections.abc import Mapping
from datetime import time, timedelta
from unicodedata import normalize

from counterplay.errors import InputError
from counterplay.strategy.game.clock import TimeUnit

_UNIT_MS: dict[TimeUnit, float | None] = {
    "frames": None, "turns": None, "milliseconds": 1, "seconds": 1000, "minutes": 60_000,
}  # fmt: skip
_WORDS: dict[TimeUnit, str] = {
    "frames": "f frame frames tick ticks",
    "turns": "turn turns",
    "milliseconds": "ms millis millisecond milliseconds",
    "seconds": "s sec secs second seconds",
    "minutes": "m min mins minute minutes",
}
UNITS_BY_WORD = {word: unit for unit, words in _WORDS.items() for word in words.split()}

_ON_THE_CLOCK = re.compile(r"(?:(\d+):)?(\d+):([0-5]\d(?:[.,]\d+)?)", re.ASCII)
_NUMBER = re.compile(r"\+?([.,]?\d[\d.,]*(?:e[-+]?\d{1,2})?)([a-z]*)", re.ASCII)
_LAST_MARK = re.compile(r"(?<!\d)(\d*+)([.,])(\d++)\D*+$")
_SPACING = re.compile(r"[\s'\u2019](?=\d{3}(?!\d))|(?<!\d)\s|\s(?!\d)")
"""Spaces and apostrophes that group thousands, and spaces that part no digits. `1'30` is not 130."""


def unit_ms(unit: TimeUnit) -> float | None:
    return _UNIT_MS[unit]


def read_times(
    lines: Mapping[object, int], stated: TimeUnit | None, delimiter: str
) -> tuple[dict[object, float], float | None]:
    """The time of each cell that is not empty, and the length of their unit.

    `lines` has each distinct cell's first line. `stated` is the unit of bare numbers.
    """
    texts = {cell: _plain(cell) if isinstance(cell, str) else cell for cell in lines}
    written = {text for text in texts.values() if isinstance(text, str) and text}

    def fault(text: object, what: object) -> InputError:
        cell = next(cell for cell in texts if texts[cell] == text)
        return InputError(f"line {lines[cell]}: the time {cell!r:.60} {what}")

    if clock := _taken_for_hours(written):
        raise fault(
            clock,
            "may be minutes and seconds that a spreadsheet took for hours and minutes: "
            "save the column as text, or as a number of seconds",
        )
    is_whole = stated is not None and _UNIT_MS[stated] in (None, 1)
    decimal_mark, doubtful = _decimal_mark(written, is_whole, delimiter)
    if doubtful:
        raise fault(
            doubtful,
            "has a mark that may be a decimal mark or may group thousands: "
            "save the column without grouping, and with fewer or more than three decimals",
        )

    parsed: dict[object, tuple[float, float | None]] = {}
    for cell, text in texts.items():
        if text not in (None, ""):
            try:
                parsed[cell] = _parse(text, decimal_mark, stated)
            except ValueError as error:
                raise fault(text, error) from error
    lengths = {length for _, length in parsed.values()}
    if None in lengths and len(lengths) > 1:
        raise InputError("some of its times are in frames or turns, and others in real time")
    shortest = min(filter(None, lengths), default=None)
    values = {cell: amount * (length or 1) / (shortest or 1) for cell, (amount, length) in parsed.items()}
    return values, shortest


def _plain(cell: str) -> str:
    return _SPACING.sub("", normalize("NFKC", cell)).lower()


def _taken_for_hours(texts: set[str]) -> str | None:
    """A spreadsheet reads a typed 3:30 as hours. It saves 3:30 or 03:30:00, and always 25:10:00 for 25:10."""
    hours = {text: float(match[1]) for text in texts if (match := re.fullmatch(r"([0-9]+):\d\d:00", text))}
    latest = max(sorted(hours), key=hours.__getitem__, default=None)
    are_all_so = len(hours) == len(texts) and len(hours) > (1 if any(hours.values()) else 5)
    return latest if latest and (are_all_so or hours[latest] >= 24) else None


def _parse(cell: object, decimal_mark: str, stated: TimeUnit | None) -> tuple[float, float | None]:
    if isinstance(cell, timedelta) and cell.days >= 0:
        return cell.total_seconds(), _UNIT_MS["seconds"]
    if isinstance(cell, time):
        cell = str(cell)
    if isinstance(cell, str) and (clock := _ON_THE_CLOCK.fullmatch(cell)):
        hours, minutes, seconds = (float(part.replace(",", ".")) for part in clock.groups("0"))
        return (hours * 60 + minutes) * 60 + seconds, _UNIT_MS["seconds"]
    number = _NUMBER.fullmatch(str(cell))
    if number is None or number[2] not in (*UNITS_BY_WORD, ""):
        raise ValueError("is not a time from the start of the game: write it like 210, 210s or 3:30")
    unit = UNITS_BY_WORD.get(number[2], stated)
    if unit is None:
        raise ValueError(
            "has no unit: give --time-unit (frames, turns, milliseconds, seconds or minutes), "
            "or name the column like time_seconds"
        )
    digits = number[1]
    if isinstance(cell, str):
        digits = digits.replace("." if decimal_mark == "," else ",", "").replace(",", ".")
    if digits.count(".") > 1:
        raise ValueError("is not a number")
    return float(digits), _UNIT_MS[unit]


def _decimal_mark(texts: set[str], is_whole: bool, delimiter: str) -> tuple[str, str | None]:
    """The column's decimal mark, and a time that leaves it in doubt, as in 1.250 it may group thousands."""
    decimal: set[str] = set()
    doubtful: dict[str, str] = {}
    for text in texts:
        if ":" not in text and (last := _LAST_MARK.search(text)):
            before, mark, after = last.groups()
            other = "." if mark == "," else ","
            if text.count(mark) > 1:
                decimal.add(other)
            elif len(after) != 3 or len(before) > 3 or before in ("", "0") or other in text:
                decimal.add(mark)
            else:
                doubtful[mark] = min(text, doubtful.get(mark, text))
    if len(decimal) > 1:
        raise InputError("some of its times have a decimal comma and others a decimal point")
    if decimal:
        return decimal.pop(), None
    if is_whole:  # Frames have no fractions.
        return "," if "." in doubtful else ".", None
    # A program that writes three decimals writes them every time. Semicolons go with a decimal comma.
    wholes = [match[1] for text in texts if (match := re.fullmatch(r"\+?([1-9]\d*)[a-z]*", text))]
    if any(len(digits) > 3 for digits in wholes):  # Thousands are not grouped here.
        return max(doubtful, default="."), None
    may_be_grouped = wholes or (delimiter == ";" and not any(re.match(r"\d{3}\.", text) for text in texts))
    return ".", doubtful.get(",") or (doubtful.get(".") if may_be_grouped else None)
