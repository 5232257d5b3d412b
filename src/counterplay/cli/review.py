"""`counterplay review`."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path

from counterplay.broodwar.forecasting import load_model
from counterplay.broodwar.game import Game, Player, read_game
from counterplay.cli.builds import show_builds
from counterplay.cli.terminal import Failures, complain, print_json, printable, show, table
from counterplay.errors import InputError, UsageError
from counterplay.files import expanded, find_files
from counterplay.library import Library, is_library
from counterplay.outputs import PAGE, check_output, write_output
from counterplay.review import Review, review_game
from counterplay.review import wording as say
from counterplay.review.assembly import people_in
from counterplay.review.result import Read
from counterplay.text import percent

MOST_ROWS = 12


def review(
    *replays: str,
    player: str | None = None,
    library: Path | None = None,
    model: Path | None = None,
    html: Path | None = None,
    json: bool = False,
) -> int:
    """Go through a game from one player's side: what he saw, what that pointed to, and what came.

    Parameters
    ----------
    replays
        Replays, folders, zips or a library. A game of your library may be named by its id or its file's name,
        also when the file is gone.
    player
        Only this player's side. Of several games, those without him are passed over.
    library
        The library in which to look a game up, and from whose earlier games the forecasts start. By default,
        the one in your data folder.
    model
        A model from `train`, in place of the bundled one.
    html
        Write one game's page, with the map under a time slider, in place of the text.
    json
        One line of JSON for each player.
    """
    if not replays:
        raise UsageError("give at least one replay, folder or zip, or a game of your library")
    stored = Library(library)
    check_output(html, PAGE, [*replays, model, stored.path])
    reviews_of = partial(review_game, model=load_model(model), library=stored if library else None)
    failures = Failures()
    games = _games(replays, stored, library is not None, failures)
    if html and (found := [*islice(games, 2)]):
        if len(found) > 1:
            raise UsageError("--html shows one game, and these are several: name one replay")
        first = None if player is None else people_in(found[0], player)[0]
        _write_page(html, reviews_of(found[0]), first)
        games = iter(found if json else ())

    unmatched, has_shown = None, False
    for game in games:
        try:
            people_in(game, player)
        except UsageError as error:
            unmatched = error
        except InputError as error:
            failures(error)
        else:
            has_shown = True
            _print(reviews_of(game, player), json)
    if unmatched and not has_shown:
        raise unmatched
    return failures.status


def _games(names: Sequence[str], library: Library, is_chosen: bool, failures: Failures) -> Iterator[Game]:
    """A name is a library, or a path to replays, or else a game of `library` if there is one to ask."""
    can_look_up = is_chosen or is_library(library.path)
    for name in names:
        try:
            if is_library(Path(name)):
                yield from Library(name).games()
            elif can_look_up and not any(path.exists() for path in expanded(name)):
                yield library.game(name)
            else:
                yield from _read(name, failures)
        except UsageError as error:
            failures(InputError(f"{name}: no such file, and {error}"))
        except InputError as error:
            failures(error)


def _read(path: str, failures: Failures) -> Iterator[Game]:
    for file in find_files([path], [".rep"], failures):
        try:
            yield read_game(file)
        except InputError as error:
            failures(error)


def _write_page(path: Path, reviews: Sequence[Review], first: Player | None) -> None:
    from counterplay.report.review import review_page

    write_output(path, PAGE, review_page(reviews, first))
    complain(f"wrote {path}")


def _print(reviews: Sequence[Review], json: bool) -> None:
    if json:
        for each in reviews:
            print_json(each.to_dict())
        return
    game = reviews[0].game
    show_builds(game)
    for each in reviews:
        if each.reads:
            _show_side(each)
    told = {note for each in game.players if each.playback for note in each.playback.missing}
    notes = dict.fromkeys(note for each in reviews for note in each.missing if note not in told)
    show(*notes, say.ESTIMATES, "")


def _show_side(review: Review) -> None:
    heading = f"From the side of {review.player.name} ({review.player.matchup}, {say.result(review)})"
    show(printable(heading), "")
    moments = [[say.clock(each.frame), each.text] for each in review.moments]
    _show_table([">time", "what mattered"], moments)
    looks = [
        [say.clock(each.frame), say.clock(each.until), say.scout(each), each.place, percent(each.share)]
        for each in review.looks[: MOST_ROWS // 2]
    ]
    _show_table([">from", ">to", "your first scouts", "in his", ">in sight"], looks)
    if reads := [each for each in review.reads if each.is_scouted][:MOST_ROWS]:
        _show_scouting(review, reads)
    missed = [
        [
            say.clock(each.frame),
            f"his {say.name(each.item, each.copy)}",
            say.PLACES[each.place],
            say.fate(review, each),
        ]
        for each in review.missed[:MOST_ROWS]
    ]
    _show_table([">begun", "where you did not look", "", ""], missed)


def _show_scouting(review: Review, reads: Sequence[Read]) -> None:
    """A row for each read, and a last one for what really happened."""
    columns = {
        ">time": [say.clock(each.frame) for each in reads] + [""],
        "you saw": [say.sights(each.news, each.absent) for each in reads] + ["in fact" * bool(review.truth)],
    }
    for name, played in review.truth.items():
        guesses = [say.likeliest(each, name) for each in reads]
        columns[f"pointing to the {name}"] = [*guesses, played or "not settled"]
    if any(each.attack for each in reads):
        due = [say.clock(each.attack.median) if each.attack else "" for each in reads]
        none = "none" if review.is_whole else f"none by {say.clock(review.until)}"
        columns[">attack due"] = [*due, say.clock(review.attacked[0].frame) if review.attacked else none]
    _show_table([*columns], [*zip(*columns.values(), strict=True)])


def _show_table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    if rows:
        show(table(headings, rows), "")
