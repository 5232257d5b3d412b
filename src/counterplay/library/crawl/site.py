"""One web site, asked politely: by its robots.txt, at a limited rate, and never beyond its host."""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from email.message import Message

from counterplay.errors import CounterplayError, InputError, UsageError, needs_extra

with needs_extra("crawl"):
    import httpx
    from protego import Protego

AGENT = "counterplay"
MOST_REDIRECTS = 10
ROBOTS_LIMIT_BYTES = 512 << 10
PAGE_LIMIT_BYTES = 8 << 20
SILENCE_SECONDS, TRANSFER_SECONDS = 30, 600
LONGEST_DELAY_SECONDS = 3600
LONGEST_PAUSE_SECONDS, PAUSES = 120, 2
"""A site that asks for a longer pause, or for more of them in a row, is left for another day."""

_PAGES = ("text/html", "application/xhtml+xml")
_MEDIA = ("image/", "video/", "audio/", "font/")
_EXPLOSIVE = re.compile(",|br|zstd")
_BUSY, _MISSING = (429, 503), (404, 410)
_FAULTS = (httpx.HTTPError, httpx.InvalidURL, UnicodeError)


class OutOfBoundsError(InputError):
    """The address is one that robots.txt forbids, or leads to another host."""


@dataclass(frozen=True, slots=True)
class Response:
    url: httpx.URL
    """Where the redirects ended."""
    body: bytes
    is_page: bool
    charset: str | None
    filename: str
    """As the site proposes it: not to be trusted."""


def start_url(text: str) -> httpx.URL:
    try:
        url = httpx.URL(text.strip())
        if url.scheme in ("http", "https") and url.host:
            return url.copy_with(fragment=None, raw_path=url.raw_path)
    except _FAULTS:
        pass
    raise UsageError(f"{text!r} is not a web address: write it like https://example.org/replays/")


@contextmanager
def visiting(home: httpx.URL, delay_seconds: float) -> Iterator["Site"]:
    # Replays are compressed already, and without a second layer the limits count what really arrives.
    headers = {"User-Agent": AGENT, "Accept-Encoding": "identity"}
    try:
        client = httpx.Client(headers=headers, timeout=SILENCE_SECONDS)
    except (ImportError, ValueError, httpx.InvalidURL) as error:
        raise CounterplayError(
            f"the proxy in ALL_PROXY, HTTP_PROXY or HTTPS_PROXY cannot be used ({error}). Mend it or unset it"
        ) from error
    with client:
        yield Site(client, home, delay_seconds)


class Site:
    def __init__(self, client: httpx.Client, home: httpx.URL, delay_seconds: float) -> None:
        self._client, self._home, self._delay_seconds = client, home, delay_seconds
        self._last_request = -float("inf")
        self._robots: dict[str, Protego] = {}
        self.received_bytes = 0

    def holds(self, url: httpx.URL) -> bool:
        """The same host and port. The usual ports of HTTP and HTTPS count as one."""
        return url.scheme in ("http", "https") and (url.raw_host, url.port) == (
            self._home.raw_host,
            self._home.port,
        )

    def fetch(self, url: httpx.URL, limit_bytes: int) -> Response:
        with self._followed(url, obeying=True) as response:
            if not response.is_success:
                raise InputError(f"{url}: the site answers {response.status_code} {response.reason_phrase}")
            about = Message()
            for header in "Content-Type", "Content-Disposition":
                about[header] = response.headers.get(header, "")
            kind, offered = about.get_content_type(), about.get_filename()
            is_page = kind in _PAGES
            limit = min(limit_bytes, PAGE_LIMIT_BYTES) if is_page and not offered else limit_bytes
            size = response.headers.get("Content-Length", "")
            body = b""
            if not kind.startswith(_MEDIA):
                is_too_big = size.isdecimal() and int(size) > limit
                if is_too_big or len(body := self._body(response, limit)) > limit:
                    raise InputError(f"{url}: is past the limit of {limit / 2**20:,.4g} MiB")
            return Response(response.url, body, is_page, response.encoding, offered or response.url.path)

    def _body(self, response: httpx.Response, limit_bytes: int) -> bytes:
        """Reading stops as soon as it is past the limit."""
        # httpx expands each piece whole. One layer of gzip makes that 64 MiB at most, and others any size.
        if _EXPLOSIVE.search(layers := response.headers.get("Content-Encoding", "").lower()):
            raise httpx.DecodingError(f"it comes packed as {layers!r}, which was not asked for")
        body, deadline = bytearray(), time.monotonic() + TRANSFER_SECONDS
        for chunk in response.iter_bytes():
            body += chunk
            self.received_bytes += len(chunk)
            if len(body) > limit_bytes:
                break
            if time.monotonic() > deadline:
                raise httpx.ReadTimeout(f"it took more than {TRANSFER_SECONDS} s")
        return bytes(body)

    @contextmanager
    def _followed(self, first: httpx.URL, *, obeying: bool) -> Iterator[httpx.Response]:
        """The response at the end of the redirects. Each step is checked before it is taken."""
        url = first
        try:
            for _ in range(MOST_REDIRECTS):
                if not self.holds(url):
                    raise OutOfBoundsError(f"{first}: leads to {url}, which is another site")
                if obeying and not self._rules(url).can_fetch(str(url), AGENT):
                    raise OutOfBoundsError(f"{url}: the site's robots.txt forbids it")
                with self._requested(url) as response:
                    if response.next_request is None:
                        yield response
                        return
                    url = response.next_request.url
        except _FAULTS as error:
            raise InputError(f"{first}: cannot be fetched ({error or type(error).__name__})") from error
        raise InputError(f"{first}: redirects more than {MOST_REDIRECTS} times")

    @contextmanager
    def _requested(self, url: httpx.URL) -> Iterator[httpx.Response]:
        pause = self._delay_seconds
        for _ in range(1 + PAUSES):
            time.sleep(max(self._last_request + pause - time.monotonic(), 0))
            try:
                with self._client.stream("GET", url) as response:
                    if response.status_code not in _BUSY:
                        yield response
                        return
            finally:
                self._last_request = time.monotonic()
            asked = response.headers.get("Retry-After", "0")
            if not asked.isdecimal() or float(asked) > LONGEST_PAUSE_SECONDS:
                break
            pause = max(2 * pause, float(asked))
        raise CounterplayError(f"{url}: the site is busy ({response.status_code}): run this later to go on")

    def _rules(self, url: httpx.URL) -> Protego:
        """A missing robots.txt allows all. One that is refused, or cannot be read, forbids all."""
        if url.scheme not in self._robots:
            address = url.join("/robots.txt")
            try:
                with self._followed(address, obeying=False) as response:
                    if not (response.is_success or response.status_code in _MISSING):
                        raise InputError(f"{address}: the site answers {response.status_code}")
                    text = self._body(response, ROBOTS_LIMIT_BYTES) if response.is_success else b""
            except InputError as error:
                raise CounterplayError(f"{error}. Without its robots.txt, a site is not crawled") from error
            rules = self._robots[url.scheme] = Protego.parse(text.decode("utf-8-sig", "replace"))
            rate = rules.request_rate(AGENT)
            between = rate.seconds / rate.requests if rate and rate.requests else 0
            if (between := max(between, rules.crawl_delay(AGENT) or 0)) > LONGEST_DELAY_SECONDS:
                raise CounterplayError(
                    f"{address}: asks for {between:,.0f} s between requests: too slow to crawl"
                )
            self._delay_seconds = max(self._delay_seconds, between)
        return self._robots[url.scheme]
