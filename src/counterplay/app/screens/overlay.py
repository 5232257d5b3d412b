"""A caster's overlay, and the window from which he runs its clock. Neither tells how the game ends."""

from functools import partial
from typing import cast

from starlette.datastructures import QueryParams
from starlette.responses import Response

from counterplay.app.desk import Desk
from counterplay.app.pages import go_to, page
from counterplay.app.screens.search import number_in
from counterplay.broodwar import CLOCK
from counterplay.companion.broadcast import SPEEDS
from counterplay.errors import UsageError
from counterplay.library import Library
from counterplay.library.conditions import Conditions, all_of
from counterplay.library.index import DUELS
from counterplay.library.records import StoredGame
from counterplay.sources.past import ladder

LISTED_GAMES = 10


def show(desk: Desk, fields: QueryParams) -> Response:
    frame = desk.broadcast.frame
    return page(desk, "overlay.html", frame=frame, standings=desk.broadcast.standings(frame))


def controls(desk: Desk, fields: QueryParams, fault: str = "") -> Response:
    games, wanted = [], {key: fields.get(key, "").strip() for key in ("player", "against", "map")}
    try:
        if desk.library.size:
            games = desk.remembered(("to cast", *wanted.values()), partial(_duels, desk.library, wanted))
    except UsageError as error:
        fault = str(error)
    return page(
        desk, "caster.html", broadcast=desk.broadcast, games=games, wanted=wanted, fault=fault, speeds=SPEEDS
    )


def change(desk: Desk, fields: QueryParams) -> Response:
    broadcast = desk.broadcast
    try:
        if game_id := fields.get("id"):
            game = desk.game(game_id)
            broadcast.put_on(game, ladder(desk.library, before=game))
        elif "swap" in fields:
            broadcast.is_swapped = not broadcast.is_swapped
        elif "run" in fields or "speed" in fields:
            is_running = fields["run"] == "start" if "run" in fields else broadcast.is_running
            broadcast.run(is_running, number_in(fields, "speed", broadcast.speed))
        elif "back" in fields or "on" in fields:
            broadcast.set(
                broadcast.frame + CLOCK.frames(fields.get("on", 0)) - CLOCK.frames(fields.get("back", 0))
            )
        else:
            broadcast.set(CLOCK.frames(fields.get("at", "")))
    except UsageError as error:
        return controls(desk, fields, str(error))
    return go_to("/caster")


def _duels(library: Library, wanted: dict[str, str]) -> list[StoredGame]:
    conditions = cast("Conditions", {key: text or None for key, text in wanted.items()})
    with library.index() as index:
        lines, _ = index.games(all_of([DUELS, index.where(conditions)]), LISTED_GAMES)
    return [*map(StoredGame.from_json, lines)]
