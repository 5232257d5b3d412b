"""Search: the games, or the players, that meet the conditions of the commands. And players' aliases."""

from collections.abc import Sequence
from typing import cast

from starlette.datastructures import QueryParams
from starlette.responses import Response

from counterplay.app.desk import Desk
from counterplay.app.pages import go_to, page
from counterplay.broodwar import bundled
from counterplay.errors import UsageError
from counterplay.library.conditions import Clause, Conditions, all_of, one_of, several
from counterplay.library.index import Index
from counterplay.library.labels import labels_by_labelling
from counterplay.library.records import StoredGame
from counterplay.library.roster import Roster

PAGE_ROWS = 50
_NAMES, _LISTS = ("player", "against"), ("words", "item")


def conditions_in(fields: QueryParams) -> Conditions:
    """A name may hold a comma, so aliases are fields of their own. Words and items are parted by commas."""
    given: dict[str, object] = {}
    for key in Conditions.__annotations__:
        texts = [text for text in fields.getlist(key) if text.strip()]
        if key in _LISTS:
            given[key] = [part.strip() for text in texts for part in text.split(",") if part.strip()]
        elif texts:
            given[key] = texts if key in _NAMES else True if key == "exact" else texts[-1].strip()
    return cast("Conditions", {key: value for key, value in given.items() if value})


def names_in(fields: QueryParams) -> list[str]:
    """One player's aliases."""
    return [name for name in fields.getlist("name") if name.strip()]


def number_in(fields: QueryParams, key: str, default: int = 0) -> int:
    text = fields.get(key) or str(default)
    if not (text.isascii() and text.isdigit() and len(text) < 10):
        raise UsageError(f"{key} is a whole number, and {text!r:.40} is not")
    return int(text)


def games(desk: Desk, fields: QueryParams) -> Response:
    return _search(desk, fields, "search.html")


def players(desk: Desk, fields: QueryParams) -> Response:
    return _search(desk, fields, "players.html")


def change_aliases(desk: Desk, fields: QueryParams) -> Response:
    names = names_in(fields)
    if "remove" in fields:
        with Roster.changing(desk.library.path) as roster:
            roster.part(fields["remove"])
    else:
        if len(names) < 2:
            raise UsageError("tick or type at least two names, to save them as one player's")
        with desk.library.index() as index:
            stored = index.names(names)
        with Roster.changing(desk.library.path) as roster:
            roster.join(stored)
    return go_to("/opponent", name=names[0]) if names and "dossier" in fields else go_to("/players")


def _search(desk: Desk, fields: QueryParams, template: str) -> Response:
    conditions, skipped = conditions_in(fields), number_in(fields, "skip")
    most = min(number_in(fields, "limit", PAGE_ROWS), 20 * PAGE_ROWS) or PAGE_ROWS
    found: Sequence[object] = []
    total, fault, matched = 0, "", {}
    try:
        if desk.library.size:
            with desk.library.index() as index:
                where = _where(index, conditions)
                if template == "players.html":
                    people = index.people(where, skipped + most + 1)
                    found, total = people[skipped : skipped + most], len(people)
                else:
                    lines, total = index.games(where, skipped + most)
                    found = listed = [*map(StoredGame.from_json, lines[skipped:])]
                    if conditions:
                        shown = one_of("id", (each.id for each in listed))
                        matched = index.counts(["id", "name"], all_of([where, shown]))
    except UsageError as error:
        fault = str(error)
    return page(
        desk,
        template,
        400 if fault else 200,
        conditions=conditions,
        found=found,
        total=total,
        skipped=skipped,
        most=most,
        fault=fault,
        matched=matched,
        labels=labels_by_labelling(),
        catalog=bundled.rulebook().catalog,
        roster=Roster.read(desk.library.path),
    )


def _where(index: Index, conditions: Conditions) -> Clause:
    """The search box has no quotes. A phrase may be one name with spaces, or several words."""
    words = []
    for phrase in several(conditions.get("words")):
        try:
            index.where({"words": phrase, "exact": conditions.get("exact", False)})
            words.append(phrase)
        except UsageError:
            words += phrase.split()
    return index.where(conditions | {"words": words})
