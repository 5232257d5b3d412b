"""`counterplay builds`."""

from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path

from counterplay.broodwar import CLOCK
from counterplay.broodwar.game import Game, Player, read_game
from counterplay.broodwar.naming import shown_labels
from counterplay.cli.terminal import Failures, complain, print_json, printable, show, table
from counterplay.errors import InputError, UsageError
from counterplay.files import find_files
from counterplay.outputs import check_output
from counterplay.papers import vectors2009

_PLAYERS_SIDE_BY_SIDE = 2
_NAMES_OFFERED = 8


def builds(*paths: Path, player: str | None = None, features: Path | None = None, json: bool = False) -> int:
    """Show each player's build by supply and time, what players call it, and who won.

    Parameters
    ----------
    paths
        Replays, folders or zips.
    player
        Show only this player's build, as text to paste. A part of his name is enough.
    features
        Write the 2009 paper's feature vectors to this .csv or .arff file, in place of the tables.
    json
        One line of JSON for each game.
    """
    if not paths:
        raise UsageError("give at least one replay, folder or zip")
    if features:
        check_output(features, vectors2009.kind_of(features), paths)
    failures, rows, is_found = Failures(), [], False
    others: dict[str, None] = {}
    for file in find_files(paths, [".rep"], failures):
        try:
            game = read_game(file)
        except InputError as error:
            failures(error)
            continue
        chosen = _named(game, player)
        if player is not None and not chosen:
            others |= dict.fromkeys(each.name for each in game.players)
            continue
        is_found = True
        if game.replay.terrain is None:
            complain(f"warning: {file}: its map is missing or damaged, so expansions and proxies are unknown")
        if features:
            rows += vectors2009.vectors(game, chosen)
        if json:
            print_json(game.to_dict(chosen))
        elif not features:
            _show(game, None if player is None else chosen)
    if others and not is_found:
        raise UsageError(f"nobody is called {player!r}: there are {', '.join([*others][:_NAMES_OFFERED])}")
    if features and not rows:
        raise InputError(f"{features}: was not written, as no replay had a player to write")
    if features:
        vectors2009.save(rows, features)
        complain(f"wrote {len(rows):,} feature vectors to {features}")
    return failures.status


def _named(game: Game, name: str | None) -> Sequence[Player]:
    """The players of that name in any letter case, or else those whose names contain it."""
    if name is None:
        return game.players
    same = [each for each in game.players if each.name.casefold() == name.casefold()]
    return same or [each for each in game.players if name.casefold() in each.name.casefold()]


def _title(game: Game) -> str:
    about = [game.map, CLOCK.text(game.frames)]
    about += [f"{game.date:%Y-%m-%d}"] if game.date else []
    about += [f"won by {game.winner}"] if game.winner else []
    return ", ".join(about)


def _show(game: Game, chosen: Sequence[Player] | None) -> None:
    if chosen is None:
        show_builds(game)
    for player in chosen or ():
        _show_player(game, player)


def show_builds(game: Game) -> None:
    """Print a game: its heading, and the builds side by side."""
    show(printable(f"{game.file}: {_title(game)}"), "")
    bases = [player for player in game.players if player.slot is player.crew[0]]
    for start in range(0, len(bases), _PLAYERS_SIDE_BY_SIDE):
        players = bases[start : start + _PLAYERS_SIDE_BY_SIDE]
        headings = [text for player in players for text in (">", ">", f"<{_who(player)}")]
        rows = zip_longest(*map(_rows, players), fillvalue=("", "", ""))
        show(table(headings, ([cell for part in row for cell in part] for row in rows)), "")
    _show_remarks(bases)


def _show_player(game: Game, player: Player) -> None:
    """Plain lines, which survive being pasted."""
    against = [each.name for each in game.players if each is not player] if player.matchup else []
    title = " against ".join([_who(player), *against])
    names = ", ".join(label for label in shown_labels(player.labels).values() if label)
    show(printable(f"{title}: {_title(game)}"), *([names] if names else []), "", *map(str, player.lines), "")
    _show_remarks([player])


def _who(player: Player) -> str:
    return f"{', '.join(slot.name for slot in player.crew)} ({player.race})"


def _rows(player: Player) -> list[tuple[str, str, str]]:
    if all(slot.computer for slot in player.crew):
        return [("", "", "a computer leaves no orders")]
    labels = [("", name, label or "not settled") for name, label in shown_labels(player.labels).items()]
    return labels + [(line.supply_text, CLOCK.text(line.frame), line.text) for line in player.lines]


def _show_remarks(players: Sequence[Player]) -> None:
    people = [player for player in players if player.playback and not player.slot.computer]
    remarks = [remark for player in people if player.playback for remark in player.playback.missing]
    if any(line.doubtful for player in people for line in player.lines):
        remarks.insert(0, "Supply is worked out from the orders. A count with ? may well be off.")
    if remarks:
        show(*dict.fromkeys(remarks), "")
