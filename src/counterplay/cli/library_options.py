"""What the library's commands share: their options, and how they write CSV."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from datetime import datetime
from pathlib import Path
from typing import Annotated, cast

from cyclopts import Parameter, validators

from counterplay.cli.terminal import complain
from counterplay.library.conditions import Conditions
from counterplay.outputs import FileKind, csv_text, write_output

ROWS_ON_SCREEN = 50

Limit = Annotated[int | None, Parameter(validator=validators.Number(gte=0))]
LibraryFolder = Annotated[
    Path | None, Parameter(help="The library's folder. By default, the one in your data folder.")
]


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class Scope:
    """Which of a player's games count."""

    matchup: str | None = None
    """His race first: ZvT if he is a Zerg who faces a Terran, or Z alone."""
    map: str | None = None
    """Any version of this map."""
    since: str | None = None
    """From this year, month or day on: 2024, 2024-03 or 2024-03-17."""
    until: str | None = None
    """To the end of this year, month or day."""
    era: str | None = None
    """remastered, classic (2006 to 2016) or early."""
    exact: bool = False
    """Take the names letter for letter."""

    def conditions(self) -> Conditions:
        return cast("Conditions", asdict(self))


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class Filters(Scope):
    """What one player of a game must meet."""

    player: tuple[str, ...] = ()
    """A name, in any letter case, with or without its clan tag. Give the option once for each alias."""
    against: tuple[str, ...] = ()
    """His opponent's name."""
    build: str | None = None
    """How he opens, in players' words: '12 hatch', '8 rax', 'forge expand'."""
    plan: str | None = None
    """What he goes into: '2 hatch muta', '5 fact', 'DT', or 'muta' for every plan with that word."""
    opening: str | None = None
    """A coarser name than the build, such as 'hatch first'."""
    strategy: str | None = None
    """His first tech choice, such as '3 hatch spire'."""
    item: tuple[str, ...] = ()
    """'lair before 3:00', '3rd base after 8:00', 'no pool before 2:00', or 'carrier' at any time. Give the
    option once for each."""

    def of(self, words: Sequence[str]) -> Conditions:
        """With the words that were given without an option."""
        return self.conditions() | {"words": words}


ALL_GAMES, NO_FILTERS = Scope(), Filters()


def day(moment: datetime | None) -> str:
    return f"{moment:%Y-%m-%d}" if moment else ""


def write_csv(path: Path, kind: FileKind, rows: Iterable[Sequence[object]]) -> None:
    write_output(path, kind, csv_text(rows).encode("utf-8-sig"))  # The mark by which Excel knows UTF-8.
    complain(f"wrote {path}")
