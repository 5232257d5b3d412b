"""My games: his record and his latest games, whose names are his, and which folders are followed."""

from starlette.datastructures import QueryParams
from starlette.responses import Response

from counterplay.app.desk import Desk
from counterplay.app.pages import go_to, page, url
from counterplay.companion import following, made_up, owner
from counterplay.errors import UsageError
from counterplay.library.conditions import all_of, one_of
from counterplay.library.records import StoredGame
from counterplay.library.roster import Roster

LATEST_GAMES = 12


def show(desk: Desk, fields: QueryParams, faults: dict[str, str] | None = None) -> Response:
    matchup, roster = fields.get("matchup") or None, Roster.read(desk.library.path)
    games, total, record = [], 0, None
    if desk.library.size:
        with desk.library.index() as index:
            his = [one_of("name", roster.me)] if roster.me else []
            lines, total = index.games(all_of([*his, index.where({"matchup": matchup})]), LATEST_GAMES)
            games = [*map(StoredGame.from_json, lines)]
            record = owner.record(index, roster.me, matchup) if roster.me else None
    for game in games[:1]:
        rivals = [each.name for each in game.players if each.matchup and each.name not in roster.me]
        desk.expected = [url("/game", id=game.id), *(url("/opponent", name=name) for name in rivals[:1])]
    return page(
        desk,
        "my_games.html",
        400 if faults else 200,
        roster=roster,
        matchup=matchup,
        games=games,
        total=total,
        record=record,
        folders=following.followed_folders(desk.own),
        faults=faults or {},
        fields=fields,
    )


def change_folders(desk: Desk, fields: QueryParams) -> Response:
    try:
        if "remove" in fields:
            following.unfollow(desk.own, fields["remove"])
        else:
            following.follow(desk.own, [fields.get("folder", "")])
    except UsageError as error:
        return show(desk, fields, {"folder": str(error)})
    return go_to("/")


def change_names(desk: Desk, fields: QueryParams) -> Response:
    try:
        owner.confirm_names(desk.library, [*filter(None, [*fields.getlist("name"), fields.get("other")])])
    except UsageError as error:
        return show(desk, fields, {"other": str(error)})
    return go_to("/")


def change_made_up(desk: Desk, fields: QueryParams) -> Response:
    if "remove" in fields:
        desk.drop_made_up()
    else:
        made_up.fill(desk.made_up)
    return go_to("/")


def quit_app(desk: Desk, fields: QueryParams) -> Response:
    desk.quit()
    return page(desk, "closed.html")
