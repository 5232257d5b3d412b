"""The 2009 paper's crawler: it collects the replays, and the zips of replays, of one web site."""

import io
import re
import zipfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from hashlib import blake2b
from pathlib import Path, PureWindowsPath

from filelock import FileLock, Timeout

from counterplay.broodwar.replay.container import Container, generation_of
from counterplay.broodwar.replay.header import HEADER_BYTES, LONG_NAME_BYTES, SLOT_COUNT
from counterplay.errors import CounterplayError, InputError
from counterplay.files import OnError, StrPath, named, write_atomically
from counterplay.library.crawl.journal import Journal
from counterplay.library.crawl.links import links, suffix_in
from counterplay.library.crawl.site import OutOfBoundsError, Response, Site, start_url, visiting

MOST_ADDRESSES = 100_000
"""A round remembers no more than this: a calendar or a search form has links without end."""
LONGEST_STEM = 60

_WANTED = (".rep", ".zip")
_DEVICES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)", re.I)


@dataclass(frozen=True, slots=True)
class Limits:
    """How far and how fast a crawl may go."""

    delay_seconds: float = 1.0
    """Between requests. A longer one in robots.txt takes its place."""
    depth: int = 3
    """The most links between the start and a page. The replays on the deepest pages are still fetched."""
    requests: int = 2000
    file_bytes: int = 128 << 20
    total_bytes: int = 2 << 30
    """Requests and total bytes count for one run."""


@dataclass(frozen=True, slots=True)
class Crawled:
    """What one run of the crawler did."""

    saved: tuple[Path, ...]
    requests: int
    out_of_bounds: int
    """Addresses that robots.txt forbids, or that redirect to another site."""
    waiting: int
    """Addresses that a limit left for the next run."""
    errors: tuple[InputError, ...]

    def to_dict(self) -> dict[str, object]:
        """As `crawl --json` prints it."""
        counts = {"requests": self.requests, "out_of_bounds": self.out_of_bounds, "waiting": self.waiting}
        return {"saved": list(map(str, self.saved)), "errors": list(map(str, self.errors)), **counts}


def crawl(
    url: str,
    out: StrPath,
    limits: Limits | None = None,
    *,
    on_error: OnError | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Crawled:
    """Go on with an unfinished round; or begin one, which fetches the pages again but only new files.

    The replays of the site at `url` go into the folder `out`. `on_error` is given each address that fails, at
    once, and `progress` the addresses done and known.
    """
    home, folder, limits = start_url(url), Path(out), limits or Limits()
    with named(folder):
        folder.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(folder / ".lock", timeout=0).acquire()
        except Timeout:
            raise InputError("another crawl is writing to it") from None
    with lock, visiting(home, limits.delay_seconds) as site:
        journal = Journal.read(folder)
        if not journal.waiting or (journal.start, journal.depth) != (str(home), limits.depth):
            journal = Journal(journal.saved, str(home), limits.depth, {str(home): 0})
        return _Round(site, folder, journal, limits).run(on_error, progress)


class _Round:
    def __init__(self, site: Site, folder: Path, journal: Journal, limits: Limits) -> None:
        self._site, self._folder, self._journal, self._limits = site, folder, journal, limits
        self._known = {*journal.done, *journal.waiting}
        self._saved: list[Path] = []

    def run(self, on_error: OnError | None, progress: Callable[[int, int], None] | None) -> Crawled:
        journal, limits = self._journal, self._limits
        errors, requests, out_of_bounds = [], 0, 0
        while (
            journal.waiting and requests < limits.requests and self._site.received_bytes < limits.total_bytes
        ):
            address, depth = next(iter(journal.waiting.items()))
            requests += 1
            try:
                answer = self._site.fetch(start_url(address), limits.file_bytes)
                suffix = _suffix_of(answer)
            except InputError as error:
                if address == journal.start:
                    raise CounterplayError(str(error)) from error
                if isinstance(error, OutOfBoundsError):
                    out_of_bounds += 1
                else:
                    errors.append(error)
                    if on_error:
                        on_error(error)
            else:
                if suffix:
                    journal.saved[address] = self._save(answer, suffix)
                elif answer.is_page and depth <= limits.depth:
                    self._follow(answer, depth + 1)
            del journal.waiting[address]
            journal.done.append(address)
            journal.write(self._folder)
            if progress:
                progress(len(journal.done), len(journal.done) + len(journal.waiting))
        return Crawled(tuple(self._saved), requests, out_of_bounds, len(journal.waiting), tuple(errors))

    def _follow(self, page: Response, depth: int) -> None:
        self._known.add(str(page.url))
        for url in filter(self._site.holds, links(page)):
            address = str(url)
            is_new = address not in self._known and not self._has(address)
            is_near = depth <= self._limits.depth or suffix_in(url) in _WANTED
            if is_new and is_near and len(self._known) < MOST_ADDRESSES:
                self._known.add(address)
                self._journal.waiting[address] = depth

    def _has(self, address: str) -> bool:
        """Whether its file is still there, and whole."""
        with suppress(KeyError, OSError, InputError):
            path = self._folder / self._journal.saved[address]
            if path.suffix == ".rep":
                _check_whole(path.read_bytes())
            return path.exists()
        return False

    def _save(self, answer: Response, suffix: str) -> str:
        """Under the site's name for it, made harmless. It replaces no file but its own cut copy."""
        stem = re.sub(r"[^\w()\[\] +-]+", "_", PureWindowsPath(answer.filename).stem)
        stem = stem[:LONGEST_STEM].strip("_ -")
        marked = f"{stem or 'replay'}-{blake2b(answer.body, digest_size=8).hexdigest()}"
        name = stem if stem and not _DEVICES.fullmatch(stem) else marked
        for path in self._folder / f"{name}{suffix}", self._folder / f"{marked}{suffix}":
            with named(path):
                if path.is_symlink() or path.is_dir():
                    continue
                there = path.read_bytes() if path.exists() else b""
            if answer.body.startswith(there):
                if there != answer.body:
                    write_atomically(path, answer.body)
                    self._saved.append(path)
                break
        return path.name


def _suffix_of(answer: Response) -> str | None:
    """`.rep` or `.zip`, by its bytes: download scripts have any name, and servers give any type."""
    with suppress(zipfile.BadZipFile, ValueError, NotImplementedError):
        if answer.body.startswith(b"PK"):
            names = zipfile.ZipFile(io.BytesIO(answer.body)).namelist()
            return ".zip" if any(name.lower().endswith(".rep") for name in names) else None
    try:
        generation_of(answer.body)
    except InputError as error:
        if answer.filename.lower().endswith(_WANTED) or answer.body.startswith(b"PK\3\4"):
            cause = "is not a readable zip" if answer.body.startswith(b"PK") else error
            raise InputError(f"{answer.url}: {cause}") from error
        return None
    with named(answer.url):
        _check_whole(answer.body)
    return ".rep"


def _check_whole(replay: bytes) -> None:
    """A server that states no length can end a transfer anywhere, and only the replay's own layout tells."""
    container = Container(replay)
    try:
        container.block("header", HEADER_BYTES)
        container.section("commands")
        container.section("map")
        if container.offset < len(replay) and container.generation != "legacy":
            container.block("names", SLOT_COUNT * LONG_NAME_BYTES)
    except InputError:
        if container.offset > len(replay):  # Any other damage is in the site's own copy, and for `ingest`.
            raise
