"""`counterplay search`."""

import re
import sys
from collections.abc import Iterable, Iterator
from itertools import chain
from json import dumps
from operator import itemgetter
from pathlib import Path

import msgspec

from counterplay.broodwar import CLOCK
from counterplay.cli.library_options import (
    NO_FILTERS,
    ROWS_ON_SCREEN,
    Filters,
    LibraryFolder,
    Limit,
    day,
    write_csv,
)
from counterplay.cli.terminal import show, table
from counterplay.library import Library
from counterplay.library.records import Participant, StoredGame, file_name, shown
from counterplay.outputs import FileKind, check_output

_NOT_ASCII = re.compile(r"[^\0-\x7f]+")
_OF_A_GAME = ("id", "file", "date", "era", "map", "map_title", "frames")
_OF_A_PLAYER = ("name", "race", "matchup", "opening", "strategy", "won", "build", "plan")
_TABLE = FileKind.table("a table of games", (*_OF_A_GAME, *_OF_A_PLAYER))


def search(
    *words: str,
    library: LibraryFolder = None,
    filters: Filters = NO_FILTERS,
    limit: Limit = None,
    csv: Path | None = None,
    json: bool = False,
) -> None:
    """Find the games in which one player meets all the conditions. The newest come first.

    Parameters
    ----------
    words
        A player's names, a build or a plan: fox '2 hatch muta'.
    limit
        At most this many games. By default the table has 50, and JSON and CSV have all.
    csv
        Write a row for each player of each game to this file.
    json
        One line of JSON for each game.
    """
    store = Library(library)
    check_output(csv, _TABLE, [store.path])
    on_screen = not (json or csv)
    limit = ROWS_ON_SCREEN if on_screen and limit is None else limit
    with store.index() as index:
        lines, total = index.games(index.where(filters.of(words)), limit)
    if json:  # In ASCII, as all our JSON is, so that no console's code page can spoil a name.
        sys.stdout.writelines(f"{_escaped(line)}\n" for line in lines)
    if csv:
        write_csv(csv, _TABLE, chain([_OF_A_GAME + _OF_A_PLAYER], _csv_rows(lines)))
    if on_screen:
        if lines:
            headings = ["date", "map", ">length", "player", "?race", "build", "plan", "result", "?file"]
            show(table(headings, (row for line in lines for row in _rows(StoredGame.from_json(line)))), "")
        rest = f", of which these are the newest {len(lines):,}: --limit shows more" * (len(lines) < total)
        show(f"{total:,} game{'s' * (total != 1)}{rest}.")


def _escaped(line: str) -> str:
    return line if line.isascii() else _NOT_ASCII.sub(lambda run: dumps(run[0])[1:-1], line)


def _csv_rows(lines: Iterable[str]) -> Iterator[tuple[object, ...]]:
    of_a_game, of_a_player = itemgetter(*_OF_A_GAME), itemgetter(*_OF_A_PLAYER)
    for game in map(msgspec.json.decode, lines):
        yield from (of_a_game(game) + of_a_player(player) for player in game["players"])


def _rows(game: StoredGame) -> Iterator[list[str]]:
    first, *others = map(_cells, game.players)
    yield [day(game.date), game.map, CLOCK.text(game.frames), *first, file_name(game.file)]
    yield from (["", "", "", *cells, ""] for cells in others)


def _cells(player: Participant) -> list[str]:
    return [player.name, player.race, *shown(player), "won" * bool(player.won)]
