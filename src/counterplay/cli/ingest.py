"""`counterplay ingest`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter, validators

from counterplay.cli.library_options import LibraryFolder
from counterplay.cli.terminal import Failures, print_json, printable, progress
from counterplay.library import Library


def ingest(
    *paths: Path,
    library: LibraryFolder = None,
    jobs: Annotated[int | None, Parameter(validator=validators.Number(gte=1))] = None,
    cluster: str | None = None,
    json: bool = False,
) -> int:
    """Add replays to the library.

    Parameters
    ----------
    paths
        Replays, folders or zips. By default, the game's own replay folder.
    jobs
        How many processes read replays. By default, one for each core.
    cluster
        The address of a Dask scheduler, such as tcp://HOST:8786, whose workers read the replays.
    json
        One line of JSON with the counts.
    """
    store, failures = Library(library), Failures()
    with progress("reading replays") as advance:
        result = store.ingest(paths or None, jobs=jobs, cluster=cluster, on_error=failures, progress=advance)
    if json:
        print_json({"library": str(store.path)} | result.to_dict())
    else:
        others = {
            "read before": result.unchanged,
            "of games already there": result.repeated + result.replaced,
            "could not be used": len(result.errors),
        }
        notes = ", ".join(f"{count:,} {what}" for what, count in others.items() if count)
        added = f"Added {result.added:,} game{'s' * (result.added != 1)} to {store.path}."
        print(printable(f"{added} Other files: {notes}." if notes else added))
    return failures.status
