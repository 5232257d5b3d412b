"""A game: its review from either side, and each player's timings against those of his own wins."""

from starlette.datastructures import QueryParams
from starlette.responses import Response

from counterplay.app.desk import Desk
from counterplay.app.pages import go_to, page
from counterplay.broodwar import CLOCK
from counterplay.companion.pace import FEWEST_WINS, pace
from counterplay.library.conditions import one_of
from counterplay.library.records import StoredGame
from counterplay.report.charts import Axis
from counterplay.report.review import review_values
from counterplay.review import review_game

RANGE_FRAMES = CLOCK.frames("1:30")
"""How far to either side of his median a timing is drawn."""


def show(desk: Desk, fields: QueryParams) -> Response:
    game_id, me = fields.get("id"), desk.me
    if game_id is None:
        with desk.library.index() as index:
            lines, _ = index.games(one_of("name", me) if me else index.where({}), 1)
        return go_to("/game", id=StoredGame.from_json(lines[0]).id) if lines else go_to("/")
    reviews = desk.remembered(("review", game_id), lambda: review_game(desk.game(game_id)))
    players = [each.player for each in reviews]
    first = next(
        (each for name in (fields.get("player"), *me) for each in players if each.name == name), None
    )
    with desk.library.index() as index:
        paces = [
            pace(index, game_id, each, me if each.name in me else index.names([each.name]))
            for each in players
            if not each.no_forecast
        ]
    around = Axis(low=-RANGE_FRAMES, high=RANGE_FRAMES)
    values = review_values(reviews, first)
    return page(
        desk,
        "game.html",
        base="review.html",
        game_id=game_id,
        paces=paces,
        around=around,
        fewest_wins=FEWEST_WINS,
        **values,
    )
