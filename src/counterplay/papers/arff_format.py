"""Weka's ARFF format. SciPy's reader refuses many files that Weka writes: quoted or accented labels, string
columns, sparse rows."""

import io
import math
import re
from array import array
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from counterplay.errors import InputError
from counterplay.files import named
from counterplay.text import decoded

CELL_LIMIT = 50_000_000

_TOKEN = re.compile(r"""'(?:\\.|[^\\'])*+'|"(?:\\.|[^\\"])*+"|[{}]|%.*|[^\s,{}%]+""")
_NUMERIC = ("numeric", "real", "integer")


@dataclass(frozen=True, slots=True)
class Arff:
    relation: str
    names: tuple[str, ...]
    """The numeric columns."""
    values: NDArray[np.float64]
    """By row and numeric column, as the file has them. A `?` is NaN."""
    labels: tuple[str | None, ...]
    """The last nominal column, if there is one."""
    matchups: tuple[str | None, ...]
    """A nominal column called `matchup`, which a file of several matchups has."""


@dataclass(frozen=True, slots=True)
class _Attribute:
    place: int
    is_numeric: bool
    choices: dict[str, str]
    """The values that a nominal column declares."""


def parse_arff(file: str, data: bytes) -> Arff:
    """A file's table, from its bytes. `file` is what errors call it."""
    with named(file):
        text = decoded(data, file)
        lines = _lines(text)
        relation, columns = _header(lines)
        if text.count("\n") * len(columns) > CELL_LIMIT:
            raise InputError(f"has more than the limit of {CELL_LIMIT:,} cells")
        numeric = {name: column.place for name, column in columns.items() if column.is_numeric}
        if not numeric:
            raise InputError("has no numeric column, so it times nothing")
        nominal: dict[str, list[str | None]] = {name: [] for name in columns if columns[name].choices}
        omitted = [next(iter(column.choices), "0") for column in columns.values()]
        values = array("d")
        for number, tokens in lines:
            try:
                row = _row(tokens, omitted)
                values.extend([math.nan if row[at] == "?" else float(row[at]) for at in numeric.values()])
                for name, words in nominal.items():
                    word = row[columns[name].place]
                    words.append(None if word == "?" else columns[name].choices[word])
            except KeyError as error:
                raise InputError(f"line {number}: its column does not declare the value {error}") from error
            except ValueError as error:
                raise InputError(f"line {number}: {error}") from error
    table = np.array(values).reshape(-1, len(numeric))
    unstated = [None] * len(table)
    matchups = nominal.pop("matchup", unstated)
    labels = next(reversed(nominal.values()), unstated)
    return Arff(relation, tuple(numeric), table, tuple(labels), tuple(matchups))


def _lines(text: str) -> Iterator[tuple[int, list[str]]]:
    """The number and the words of each line that has any, without quotes and comments."""
    for number, line in enumerate(io.StringIO(text), 1):
        if any(mark in line for mark in "'\"{%"):
            tokens = [_unquoted(token) for token in _TOKEN.findall(line) if token[0] != "%"]
        else:
            tokens = line.replace(",", " ").split()
        if tokens:
            yield number, tokens


def _unquoted(token: str) -> str:
    return re.sub(r"\\(.)", r"\1", token[1:-1]) if token[0] == token[-1] in "'\"" else token


def _header(lines: Iterator[tuple[int, list[str]]]) -> tuple[str, dict[str, _Attribute]]:
    relation = ""
    columns: dict[str, _Attribute] = {}
    for number, (keyword, *words) in lines:
        match keyword.lower(), words:
            case "@data", _:
                return relation, columns
            case "@relation", _:
                relation = " ".join(words)
            case "@attribute", [name, *_] if name in columns:
                raise InputError(f"line {number}: declares {name!r} a second time")
            case "@attribute", [name, "{", *choices, "}"]:
                columns[name] = _Attribute(len(columns), False, {choice: choice for choice in choices})
            case "@attribute", [name, kind, *_] if kind.lower() in (*_NUMERIC, "string", "date"):
                columns[name] = _Attribute(len(columns), kind.lower() in _NUMERIC, {})
            case "@attribute", _:
                raise InputError(f"line {number}: a column is numeric, a string, a date or {{a,list}}")
    raise InputError("is not a readable ARFF file: it has no @data line")


def _row(tokens: list[str], omitted: list[str]) -> list[str]:
    if len(tokens) > 3 and (tokens[-3], tokens[-1]) == ("{", "}"):  # The row's weight.
        tokens = tokens[:-3]
    if (tokens[0], tokens[-1]) != ("{", "}"):
        if len(tokens) != len(omitted):
            raise ValueError(f"has {len(tokens):,} values for {len(omitted):,} columns")
        return tokens
    row, places = omitted.copy(), tokens[1:-1:2]
    if len(tokens) % 2 or not all(place.isdecimal() and int(place) < len(row) for place in places):
        raise ValueError("a sparse row is pairs of a column's number and its value")
    for place, value in zip(places, tokens[2:-1:2], strict=True):
        row[int(place)] = value
    return row
