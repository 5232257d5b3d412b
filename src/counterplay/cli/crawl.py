"""`counterplay crawl`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter, validators

from counterplay.cli.terminal import Failures, print_json, printable, progress

Positive = Annotated[float, Parameter(validator=validators.Number(gt=0, lte=1e9))]


def crawl(
    url: str,
    /,
    *,
    out: Path,
    delay: Annotated[float, Parameter(validator=validators.Number(gte=0, lte=86_400))] = 1,
    depth: Annotated[int, Parameter(validator=validators.Number(gte=0))] = 3,
    max_requests: Annotated[int, Parameter(validator=validators.Number(gte=1))] = 2000,
    max_file_mib: Positive = 128,
    max_total_mib: Positive = 2048,
    json: bool = False,
) -> int:
    """Collect replays, and zips of replays, from one web site. Run it again to go on, or to fetch new ones.

    Parameters
    ----------
    url
        The page to start from. No other host is asked.
    out
        The folder for the files.
    delay
        Seconds between requests. A longer delay in the site's robots.txt takes its place.
    depth
        The most links between the start and a page.
    max_requests
        Stop this run after so many addresses.
    max_file_mib
        Refuse a larger file.
    max_total_mib
        Stop this run once so much has arrived.
    json
        One line of JSON with the files and the counts.
    """
    from counterplay.library.crawl import Limits, crawl  # Late, so that --help needs no extra.

    limits = Limits(delay, depth, max_requests, int(max_file_mib * 2**20), int(max_total_mib * 2**20))
    failures = Failures()
    with progress("crawling") as advance:
        result = crawl(url, out, limits, on_error=failures, progress=advance)
    if json:
        print_json(result.to_dict())
        return failures.status
    files = f"{len(result.saved):,} new file{'s' * (len(result.saved) != 1)}"
    print(printable(f"Saved {files} in {out}. Addresses tried: {result.requests:,}."))
    if result.out_of_bounds:
        print(
            f"Left alone, as robots.txt forbids them or they lead to another site: {result.out_of_bounds:,}."
        )
    if result.waiting:
        print(f"Stopped at a limit, with {result.waiting:,} to go: run this again to go on.")
    return failures.status
