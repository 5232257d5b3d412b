"""The app's pages: the offline pages' templates, inside a frame of its own."""

from functools import cache, lru_cache, partial
from urllib.parse import quote_plus

import jinja2
from starlette.responses import HTMLResponse, RedirectResponse

from counterplay.app.desk import Desk
from counterplay.broodwar import CLOCK
from counterplay.library.records import shown
from counterplay.report.page import templates

_OFFLINE = "dossier.html", "review.html", "parts.html"
# A dossier has thousands of links, made of a few names.
_quoted = lru_cache(1024)(partial(quote_plus, safe=":@", errors="replace"))


def page(desk: Desk, template: str, status: int = 200, /, **values: object) -> HTMLResponse:
    """A value `base` names the offline template that this one adds to."""
    frame = {"base": "page.html", "desk": desk, "status": status_of(desk)}
    text = _templates().get_template(f"app/{template}").render(frame | values)
    return HTMLResponse(text.encode(errors="replace"), status)  # A file's name may be no valid text.


def go_to(path: str, **query: object) -> RedirectResponse:
    return RedirectResponse(url(path, **query), 303)


def url(path: str, **query: object) -> str:
    """Values that say nothing are left out, and a list is given once for each of its values."""
    given = "&".join(
        f"{key}={_quoted(str(each))}"
        for key, value in query.items()
        if value
        for each in (value if isinstance(value, list | tuple) else [value])
    )
    return f"{path}?{given}" if given else path


def status_of(desk: Desk) -> dict[str, object]:
    """What an open page asks for again and again. `state` changes when it may be out of date."""
    follower, library = desk.follower, desk.library
    marks = library.state, follower.has_looked, follower.trouble, follower.refused, follower.missing
    return {
        "state": f"{hash(marks):x}",
        "games": desk.own.size,
        "progress": follower.progress,
        "is_made_up": library is desk.made_up,
    }


def load_templates() -> None:
    """Ahead of their first use."""
    for name in [*_templates().list_templates(filter_func=lambda name: name.startswith("app/")), *_OFFLINE]:
        _templates().get_template(name)


@cache
def _templates() -> jinja2.Environment:
    shared = templates()
    own = jinja2.PrefixLoader({"app": jinja2.PackageLoader("counterplay.app")})
    both = shared.overlay(loader=jinja2.ChoiceLoader([own, *filter(None, [shared.loader])]))
    both.globals = shared.globals | {"url": url, "clock": CLOCK.text, "labels_of": shown}
    return both
