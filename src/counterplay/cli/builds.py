"""`counterplay builds`."""

from itertools import zip_longest
from pathlib import Path

from counterplay.broodwar import CLOCK, bundled
from counterplay.broodwar.game import Game, Player, read_game
from counterplay.cli.terminal import Failures, complain, print_json, printable, show, table
from counterplay.errors import InputError, UsageError
from counterplay.files import find_files
from counterplay.outputs import check_output
from counterplay.papers import vectors2009

_PLAYERS_SIDE_BY_SIDE = 2


def builds(*paths: Path, features: Path | None = None, json: bool = False) -> int:
    """Show each player's build order, opening and strategy.

    Parameters
    ----------
    paths
        Replays, folders or zips.
    features
        Write the 2009 paper's feature vectors to this .csv or .arff file, in place of the tables.
    json
        One line of JSON for each game.
    """
    if not paths:
        raise UsageError("give at least one replay, folder or zip")
    if features:
        check_output(features, vectors2009.kind_of(features), paths)
    failures, rows = Failures(), []
    for file in find_files(paths, [".rep"], failures):
        try:
            game = read_game(file)
        except InputError as error:
            failures(error)
            continue
        if game.replay.terrain is None:
            complain(f"warning: {file}: its map is missing or damaged, so expansions and proxies are unknown")
        if features:
            rows += vectors2009.vectors(game)
        if json:
            print_json(_record(game))
        elif not features:
            _show(game)
    if features and not rows:
        raise InputError(f"{features}: was not written, as no replay had a player to write")
    if features:
        vectors2009.save(rows, features)
        complain(f"wrote {len(rows):,} feature vectors to {features}")
    return failures.status


def _record(game: Game) -> dict[str, object]:
    players = [
        {
            "name": player.name,
            "race": player.race,
            "matchup": player.matchup,
            "computer": player.slot.computer,
            **player.labels,
            "first": player.timeline.first,
        }
        for player in game.players
    ]
    date = game.date.isoformat() if game.date else None
    return {"file": game.file, "frames": game.frames, "map": game.map, "date": date, "players": players}


def _show(game: Game) -> None:
    about = [game.map, CLOCK.text(game.frames), *([f"{game.date:%Y-%m-%d}"] if game.date else [])]
    show(printable(f"{game.file}: {', '.join(about)}"), "")
    for start in range(0, len(game.players), _PLAYERS_SIDE_BY_SIDE):
        players = game.players[start : start + _PLAYERS_SIDE_BY_SIDE]
        headings = [text for player in players for text in (">", f"<{player.name} ({player.race})")]
        lines = zip_longest(*map(_lines, players), fillvalue=("", ""))
        show(table(headings, ([cell for pair in line for cell in pair] for line in lines)), "")


def _lines(player: Player) -> list[tuple[str, str]]:
    if player.slot.computer:
        return [("", "a computer leaves no orders")]
    items = bundled.rulebook().catalog.factions[player.race].by_key
    first = player.timeline.first
    lines = [
        (name, player.labels[name] or "not settled when the game ended") for name in ("opening", "strategy")
    ]
    # An expansion or a proxy is a remark on the building that was ordered with it.
    remarks = {(items[key].of, frame): items[key] for key, frame in first.items() if items[key].of}
    for key, frame in first.items():
        item = items[key]
        if item.members or (item.kind == "unit" and item.starts_with > 1):
            continue
        if item.of is None:
            remark = remarks.pop((item.type, frame), None)
            note = "" if remark is None else " (proxy)" if remark.place == "proxy" else f" ({remark.name})"
            lines.append((CLOCK.text(frame), item.name + note))
        elif (item.of, frame) in remarks:  # It was floated there.
            lines.append((CLOCK.text(frame), item.name))
    return lines
