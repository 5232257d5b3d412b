"""A game: its review from either side, and each player's timings against those of his own wins."""

from starlette.datastructures import QueryParams
from starlette.responses import Response

from counterplay.app.desk import Desk
from counterplay.app.pages import go_to, page
from counterplay.broodwar import CLOCK
from counterplay.companion.pace import FEWEST_WINS, pace
from counterplay.companion.viewpoint import seen_from
from counterplay.library.conditions import one_of
from counterplay.library.records import StoredGame
from counterplay.report.charts import Axis
from counterplay.report.review import review_values
from counterplay.review import Review

RANGE_FRAMES = CLOCK.frames("1:30")
"""How far to either side of his median a timing is drawn."""


def show(desk: Desk, fields: QueryParams) -> Response:
    game_id, me = fields.get("id"), desk.me
    if game_id is None:
        with desk.library.index() as index:
            lines, _ = index.games(one_of("name", me) if me else index.where({}), 1)
        return go_to("/game", id=StoredGame.from_json(lines[0]).id) if lines else go_to("/")
    reviews = _reviews(desk, game_id, fields.get("player"))
    player, compared = reviews[0].player, None
    if not player.no_forecast:
        with desk.library.index() as index:
            compared = pace(index, game_id, player, me if player.name in me else index.names([player.name]))
    around = Axis(low=-RANGE_FRAMES, high=RANGE_FRAMES)
    values = review_values(reviews)
    return page(
        desk,
        "game.html",
        base="review.html",
        game_id=game_id,
        pace=compared,
        around=around,
        fewest_wins=FEWEST_WINS,
        **values,
    )


def _reviews(desk: Desk, game_id: str, name: str | None) -> list[Review]:
    return desk.remembered(
        ("review", game_id, name), lambda: seen_from(desk.game(game_id), [name, *desk.me], desk.library)
    )
