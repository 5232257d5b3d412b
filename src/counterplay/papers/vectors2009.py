"""Replays as Weber and Mateas's feature vectors, in CSV or ARFF.

These follow their data set, not our build orders: a landing counts as a building, and an order is a repeat
only if it comes soon after the last one of its type. That keeps them comparable with the published rows.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from counterplay.broodwar import bundled
from counterplay.broodwar.build_order import purchases
from counterplay.broodwar.game import Game, Player
from counterplay.errors import UsageError
from counterplay.files import StrPath
from counterplay.outputs import FileKind, csv_text, write_output
from counterplay.papers import features2009

REPEAT_FRAMES = 200
LABEL_COLUMN = "midBuild"


@dataclass(frozen=True, slots=True)
class Vector:
    file: str
    player: str
    race: str
    matchup: str | None
    frames: dict[str, int]
    """By the data set's column, for the items that were ordered."""
    label: str


def vectors(game: Game, players: Sequence[Player] | None = None) -> list[Vector]:
    """One for each human player, of all or of these."""
    return [_vector(game, player) for player in players or game.players if not player.slot.computer]


def kind_of(path: StrPath) -> FileKind:
    """What `save` would write there. Weber and Mateas's own files differ: they have no matchup column."""
    if Path(path).suffix.lower() not in (".csv", ".arff"):
        raise UsageError(f"feature vectors go to a .csv or an .arff file, not to {Path(path).name!r}")
    start = rb"file,player,matchup,(Protoss|Terran|Zerg)|@relation Starcraft\s+@attribute matchup "
    return FileKind.starting("a file of feature vectors that counterplay wrote", start)


def save(rows: Sequence[Vector], path: StrPath) -> None:
    """Write CSV or ARFF, as the suffix says."""
    write_output(path, kind_of(path), (as_csv if Path(path).suffix.lower() == ".csv" else as_arff)(rows))


def as_csv(rows: Sequence[Vector]) -> str:
    """As in the paper, 0 is "never". The columns of another race are empty."""
    table: list[list[object]] = [["file", "player", "matchup", *_columns(rows), LABEL_COLUMN]]
    for row, cells in zip(rows, _cells(rows, never="0", foreign=""), strict=True):
        table.append([row.file, row.player, row.matchup, *cells, row.label])
    return csv_text(table)


def as_arff(rows: Sequence[Vector]) -> str:
    """As in their files, -1 is "never". The columns of another race are missing values."""
    rulebook = bundled.rulebook()
    races = [
        faction for faction in rulebook.catalog.factions.values() if any(r.race == faction.name for r in rows)
    ]
    labels = [
        label
        for race in races
        for label in rulebook.rules(race).labels[rulebook.rules(race).spans["weber2009"]]
    ]
    matchups = [f"{own.code}v{other.code}" for own in races for other in rulebook.catalog.factions.values()]
    lines = [
        "@relation Starcraft",
        "",
        f"@attribute matchup {{{','.join(matchups)}}}",
        *(f"@attribute {name} numeric" for name in _columns(rows)),
        f"@attribute {LABEL_COLUMN} {{{','.join(dict.fromkeys(labels))}}}",
        "",
        "@data",
    ]
    for row, cells in zip(rows, _cells(rows, never="-1", foreign="?"), strict=True):
        lines.append(",".join([row.matchup or "?", *cells, row.label]))
    return "\n".join(lines) + "\n"


def _vector(game: Game, player: Player) -> Vector:
    first = dict(player.timeline.first)
    orders: dict[str, list[int]] = {}
    for purchase in purchases(game.replay.orders, player.slot.id):
        if purchase.product.faction.name == player.race and purchase.product.tiles:
            copies = purchase.product.copies
            frames = orders.setdefault(copies[0].type, [])
            if not frames or purchase.frame - frames[-1] > REPEAT_FRAMES:
                frames.append(purchase.frame)
                if len(frames) <= len(copies):
                    first[copies[len(frames) - 1].key] = purchase.frame
            for copy in copies[len(frames) :]:
                first.pop(copy.key, None)
    columns = features2009.columns()[player.race]
    timeline = features2009.timeline(
        player.race, None, [*columns], [first.get(key, 0) for key in columns.values()]
    )
    label = bundled.rulebook().label([timeline])[0]["weber2009"] or "Unknown"
    ordered = {name: first[key] for name, key in columns.items() if key in first}
    return Vector(game.file, player.name, player.race, player.matchup, ordered, label)


def _columns(rows: Sequence[Vector]) -> dict[str, str]:
    """The columns of the races that occur, each with its race."""
    races = {row.race for row in rows}
    return {name: race for race, names in features2009.columns().items() if race in races for name in names}


def _cells(rows: Sequence[Vector], never: str, foreign: str) -> list[list[str]]:
    columns = _columns(rows).items()
    return [
        [str(row.frames.get(name, never if race == row.race else foreign)) for name, race in columns]
        for row in rows
    ]
