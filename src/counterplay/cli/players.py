"""`counterplay players`."""

from pathlib import Path

from counterplay.cli.library_options import (
    NO_FILTERS,
    ROWS_ON_SCREEN,
    Filters,
    LibraryFolder,
    Limit,
    day,
    write_csv,
)
from counterplay.cli.terminal import print_json, show, table
from counterplay.library import Library
from counterplay.library.records import Person
from counterplay.outputs import FileKind, check_output

_HEADINGS = ("name", ">games", "races", ">won", ">lost", "?first", "last", "other names")
_COLUMNS = [heading.lstrip("?>") for heading in _HEADINGS]
_TABLE = FileKind.table("a table of players", _COLUMNS)


def players(
    *words: str,
    library: LibraryFolder = None,
    filters: Filters = NO_FILTERS,
    limit: Limit = None,
    csv: Path | None = None,
    json: bool = False,
) -> None:
    """List the players in the library, by their number of games that meet the conditions.

    Parameters
    ----------
    words
        A player's names, a build or a plan: fox '2 hatch muta'.
    limit
        At most this many players. By default the table has 50, and JSON and CSV have all.
    csv
        Write the list to this file.
    json
        One line of JSON for each player.
    """
    store = Library(library)
    check_output(csv, _TABLE, [store.path])
    on_screen = not (json or csv)
    most = ROWS_ON_SCREEN if on_screen and limit is None else limit
    found = store.players(limit=None if most is None else most + 1, **filters.of(words))
    shown = found[:most]
    if json:
        for each in shown:
            print_json(each.to_dict())
    if csv:
        write_csv(csv, _TABLE, [_COLUMNS, *map(_row, shown)])
    if on_screen:
        note = "Won and lost count only the games whose replay shows the result."
        more = " There are more players: --limit shows them." * (len(found) > len(shown))
        show(*([table(_HEADINGS, map(_row, shown)), "", note + more] if found else ["No players."]))


def _row(player: Person) -> list[object]:
    counts = ", ".join(f"{games:,} {race[0]}" for race, games in player.races.items())
    races = counts if len(player.races) > 1 else next(iter(player.races))
    dates = day(player.first), day(player.last)
    return [player.name, player.games, races, player.won, player.lost, *dates, ", ".join(player.names[1:])]
