"""A table of results in long form: one measured value a row, beside the published one."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from counterplay.files import StrPath
from counterplay.outputs import FileKind, csv_text, write_output

RESULTS = FileKind.starting(
    "a table of this reproduction",
    rb"(protocol,(matchup|frame|from_frame|observatory_frame)|learner,milliseconds),",
)

Row = dict[str, Any]
"""By column. None stands where there is no value, as where the paper prints none."""


@dataclass(frozen=True, slots=True)
class Table:
    """One table or figure of the paper, with a row for each measured value."""

    columns: tuple[str, ...]
    rows: list[Row]

    @classmethod
    def of(cls, columns: str, rows: Iterable[Iterable[object]]) -> "Table":
        """From the columns' names, with spaces between them, and rows of values in that order."""
        names = tuple(columns.split())
        return cls(names, [dict(zip(names, row, strict=True)) for row in rows])

    def __repr__(self) -> str:
        return f"Table({len(self.rows):,} rows of {', '.join(self.columns)})"

    def __getitem__(self, column: str) -> list[Any]:
        return [row[column] for row in self.rows]

    def where(self, **values: object) -> "Table":
        """The rows that have these values, by column."""
        return Table(self.columns, [row for row in self.rows if values.items() <= row.items()])

    def by(self, *columns: str) -> dict[tuple[Any, ...], "Table"]:
        """The rows that share each set of values in these columns, in the order of their first."""
        groups: dict[tuple[Any, ...], Table] = {}
        for row in self.rows:
            groups.setdefault(tuple(row[name] for name in columns), Table(self.columns, [])).rows.append(row)
        return groups

    def save(self, path: StrPath) -> None:
        """As CSV, whole or not at all. It replaces no file but another such table."""
        rows = ([round(x, 4) if isinstance(x, float) else x for x in row.values()] for row in self.rows)
        own = FileKind.table(RESULTS.name, self.columns)
        kind = FileKind(RESULTS.name, lambda head: own.recognises(head) or RESULTS.recognises(head))
        write_output(path, kind, csv_text([self.columns, *rows]))
