"""The links of a page that may lead to replays."""

from contextlib import suppress
from html.parser import HTMLParser
from pathlib import PurePosixPath

from counterplay.errors import needs_extra
from counterplay.library.crawl.site import Response

with needs_extra("crawl"):
    import httpx

LONGEST_URL = 2000

_TARGETS = {"a": "href", "area": "href", "frame": "src", "iframe": "src"}
_OF_NO_USE = {
    *(".avi", ".css", ".exe", ".flv", ".gif", ".ico", ".jpeg", ".jpg", ".js", ".mkv", ".mp3", ".mp4"),
    *(".pdf", ".png", ".rar", ".scm", ".scx", ".svg", ".webm", ".webp", ".wmv", ".7z"),
}


def suffix_in(url: httpx.URL) -> str:
    return PurePosixPath(url.path).suffix.lower()


def links(page: Response) -> list[httpx.URL]:
    """Each once, in the page's order. None, if the page asks robots not to follow them."""
    reader = _Reader(page.url)
    # A charset that is none, or a declaration that the parser refuses, leaves the links before it.
    with suppress(LookupError, UnicodeError, AssertionError):
        reader.feed(page.body.decode(page.charset or "utf-8", "replace"))
    return list(dict.fromkeys(reader.found)) if reader.may_follow else []


class _Reader(HTMLParser):
    def __init__(self, base: httpx.URL) -> None:
        super().__init__()
        self.base, self.may_follow = base, True
        self.found: list[httpx.URL] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        values = {name: (value or "").strip() for name, value in attrs}
        if tag == "meta" and values.get("name", "").lower() == "robots":
            self.may_follow &= not any(
                word in values.get("content", "").lower() for word in ("nofollow", "none")
            )
        with suppress(httpx.InvalidURL, ValueError):
            if tag == "base":
                self.base = self.base.join(values.get("href", ""))
            elif target := values.get(_TARGETS.get(tag, "")):
                url = self.base.join(target).copy_with(fragment=None)
                if suffix_in(url) not in _OF_NO_USE and len(str(url)) <= LONGEST_URL:
                    self.found.append(url)
