"""Which address is which screen. A GET only shows, and whatever changes something is a POST."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from concurrent.futures import Executor
from pkgutil import resolve_name
from typing import Any

from starlette.applications import Starlette
from starlette.datastructures import QueryParams
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

from counterplay.app.desk import Desk
from counterplay.app.guard import Guard
from counterplay.app.pages import page, status_of
from counterplay.errors import CounterplayError, UsageError

SCREENS = {
    "GET /": "my_games:show",
    "POST /folders": "my_games:change_folders",
    "POST /me": "my_games:change_names",
    "POST /made-up": "my_games:change_made_up",
    "POST /quit": "my_games:quit_app",
    "GET /search": "search:games",
    "GET /players": "search:players",
    "POST /aliases": "search:change_aliases",
    "GET /opponent": "opponent:show",
    "GET /opponent/games": "opponent:games",
    "GET /game": "game:show",
    "GET /pad": "pad:show",
    "GET /drill": "drill:show",
    "POST /drill": "drill:change",
    "GET /caster": "overlay:controls",
    "POST /caster": "overlay:change",
    "GET /overlay": "overlay:show",
}
"""A screen takes the desk and the request's fields. Its module is imported when it is first needed."""
MOST_FORM_BYTES = 1 << 16
MOST_FIELDS, LONGEST_FIELD = 300, 1000
"""One thread serves all screens, so no request may keep it for long."""
_IDLE_SECONDS = 0.5
_MOST_GAMES_IN_MEMORY = 30_000

Screen = Callable[[Desk, QueryParams], Response]


def site(desk: Desk, port: int, worker: Executor) -> Starlette:
    """`worker` has one thread, so that no screen needs a lock."""
    preparing: asyncio.TimerHandle | None = None

    def endpoint(screen: str) -> Callable[[Request], Awaitable[Response]]:
        async def answer(request: Request) -> Response:
            nonlocal preparing
            if preparing:
                preparing.cancel()
            fields = await _form(request) if request.method == "POST" else request.query_params
            response = await asyncio.wrap_future(worker.submit(_answer, desk, screen, fields))
            preparing = asyncio.get_running_loop().call_later(_IDLE_SECONDS, worker.submit, _prepare, desk)
            return response

        return answer

    def not_found(*_: object) -> Response:
        return _apology(desk, "The app has no such page.", 404)

    def gone(*_: object) -> Response:
        return Response(status_code=400)

    def unusable(_: Request, error: Exception) -> Response:
        """Not even an apology can be framed, as when a later release has upgraded the library meanwhile."""
        return PlainTextResponse(str(error).encode(errors="replace"), 409)

    routes = [Route("/status", lambda _: JSONResponse(status_of(desk)))]
    for request, screen in SCREENS.items():
        method, path = request.split()
        routes.append(Route(path, endpoint(screen), methods=[method]))
    handlers: dict[Any, Any] = {404: not_found, ClientDisconnect: gone, CounterplayError: unusable}
    return Starlette(routes=routes, middleware=[Middleware(Guard, port)], exception_handlers=handlers)


def screen_called(name: str) -> Screen:
    screen: Screen = resolve_name(f"counterplay.app.screens.{name}")
    return screen


async def _form(request: Request) -> QueryParams:
    body = b""
    async for piece in request.stream():
        if len(body := body + piece) > MOST_FORM_BYTES:
            raise HTTPException(413)
    return QueryParams(body)


def _answer(desk: Desk, screen: str, fields: QueryParams) -> Response:
    try:
        given = fields.multi_items()
        if len(given) > MOST_FIELDS or any(len(value) > LONGEST_FIELD for _, value in given):
            raise UsageError(f"a page takes up to {MOST_FIELDS} fields, of {LONGEST_FIELD:,} characters each")
        if desk.own.is_stale and screen != SCREENS["POST /quit"]:
            return page(desk, "waiting.html", 503)
        return screen_called(screen)(desk, fields)
    except CounterplayError as error:
        return _apology(desk, str(error), 400 if isinstance(error, UsageError) else 409)
    except Exception as error:
        logging.getLogger("counterplay").exception("counterplay: %s failed", screen)
        return _apology(desk, f"This is a fault in counterplay: {error!r}. Your games are safe.", 500)


def _prepare(desk: Desk) -> None:
    """While he reads. A fault here is met again, and shown, when he opens the screen."""
    expected, desk.expected = desk.expected, []
    if 0 < desk.library.size <= _MOST_GAMES_IN_MEMORY and not desk.library.is_stale:
        with desk.library.index() as index:
            index.keep_in_memory()
    for address in expected:
        path, _, query = address.partition("?")
        _answer(desk, SCREENS[f"GET {path}"], QueryParams(query))


def _apology(desk: Desk, message: str, status: int) -> Response:
    return page(desk, "apology.html", status, message=message)
