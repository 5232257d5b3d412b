"""An opponent: his dossier, and the games behind each of its figures."""

from functools import partial

from starlette.datastructures import QueryParams
from starlette.responses import Response

from counterplay.app.desk import Desk
from counterplay.app.pages import go_to, page, url
from counterplay.app.screens.search import conditions_in, names_in, number_in
from counterplay.dossier.assembly import scout
from counterplay.dossier.behind import behind
from counterplay.errors import InputError
from counterplay.library.conditions import Conditions
from counterplay.report.dossier import dossier_values, limits_note

MOST_ROWS = 25
"""Fewer than offline, as a link leads to the rest."""


def show(desk: Desk, fields: QueryParams) -> Response:
    names, scope = names_in(fields), conditions_in(fields)
    if not names:
        return go_to("/players")
    try:
        dossier = desk.remembered(("dossier", str(fields)), lambda: scout(names, desk.library, **scope))
    except InputError as error:
        return page(desk, "no_dossier.html", names=names, reason=str(error))
    values = dossier_values(dossier, limits_note(scope), partial(_link, names, scope))
    values["most_rows"] = MOST_ROWS
    return page(desk, "opponent.html", base="dossier.html", names=names, scope=scope, **values)


def games(desk: Desk, fields: QueryParams) -> Response:
    names, scope = names_in(fields), conditions_in(fields)
    if not names:
        return go_to("/players")
    found = behind(names, desk.library, fields.get("figure", ""), **scope)
    if "at" in fields:
        found = [each for each in found if each.frame == number_in(fields, "at")]
        if len(found) == 1:
            return go_to("/game", id=found[0].game.id, player=found[0].game.name)
    return page(desk, "behind.html", names=names, scope=scope, found=found)


def _link(names: list[str], scope: Conditions, **wanted: object) -> str:
    """Where a figure of the dossier leads. `report.dossier.Link` says what may be wanted."""
    if "id" in wanted:
        return url("/game", **wanted)
    if "name" in wanted:
        return url("/opponent", **wanted)
    if "figure" in wanted:
        return url("/opponent/games", **{"name": names, **scope, **wanted})
    is_his = not wanted.pop("everybody", False)
    return url("/search", **{"player": names, **scope, **wanted} if is_his else wanted)
