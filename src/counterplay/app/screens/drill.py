"""The drill: a question, his guess, and then the game and the score."""

from starlette.datastructures import QueryParams
from starlette.responses import Response

from counterplay.app.desk import Desk
from counterplay.app.pages import go_to, page
from counterplay.app.screens.search import number_in
from counterplay.companion import drill
from counterplay.errors import UsageError
from counterplay.review import wording


def show(desk: Desk, fields: QueryParams) -> Response:
    matchup, card, asked = fields.get("matchup") or None, drill.Scorecard.read(desk.library.path), None
    if "id" in fields:
        asked = _question(desk, fields)
    elif desk.library.size and (drawn := drill.draw(desk.library, matchup)):
        desk.remembered(("question", drawn.id, drawn.seat), lambda: drawn)
        return go_to("/drill", id=drawn.id, seat=str(drawn.seat), matchup=matchup)
    attempt = asked and card.attempt(asked.id, asked.seat)
    return page(desk, "drill.html", matchup=matchup, card=card, asked=asked, attempt=attempt, say=wording)


def change(desk: Desk, fields: QueryParams) -> Response:
    if "start_over" in fields:
        drill.start_over(desk.library)
        return go_to("/drill", matchup=fields.get("matchup"))
    asked = _question(desk, fields)
    drill.answer(desk.library, asked, fields.get("guess", ""))
    return go_to("/drill", id=asked.id, seat=str(asked.seat), matchup=fields.get("matchup"))


def _question(desk: Desk, fields: QueryParams) -> drill.Question:
    game, seat = fields.get("id", ""), number_in(fields, "seat")
    asked = desk.remembered(
        ("question", game, seat), lambda: drill.question(desk.library, game, desk.game(game), seat)
    )
    if asked is None:
        raise UsageError("that game makes no question: nothing was scouted in it before the plan was plain")
    return asked
