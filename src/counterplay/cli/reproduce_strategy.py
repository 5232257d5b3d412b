"""`counterplay reproduce strategy`."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter, validators

from counterplay.cli.terminal import Advance, complain, print_json, printable, progress, show, table
from counterplay.errors import UsageError
from counterplay.outputs import PAGE, check_output, write_output

if TYPE_CHECKING:
    from counterplay.papers.weber import Table


def strategy(
    *,
    out: Path,
    data: Path | None = None,
    mirror: str | None = None,
    quick: bool = False,
    skip_model: bool = False,
    jobs: Annotated[int | None, Parameter(validator=validators.Number(gte=1))] = None,
    json: bool = False,
) -> None:
    """Reproduce Weber and Mateas 2009: each table and figure as CSV, and all of them as one page.

    Parameters
    ----------
    out
        The folder to write to. Files of other names in it are left alone.
    data
        A folder or zip with the paper's nine ARFF files. Without it they are downloaded, once.
    mirror
        Download the files from under this address instead.
    quick
        Only Table V, for the paper's learners.
    skip_model
        Leave out counterplay's own model, which takes most of the time.
    jobs
        How many cores to use. The default is all.
    json
        Print every row of every table as JSON Lines.
    """
    if data and mirror:
        raise UsageError(
            "--data names files that are already here, so there is nothing for --mirror to fetch"
        )
    from counterplay.papers import weber
    from counterplay.report.weber import weber_page

    for name in ["table5"] if quick else weber.TABLE_NAMES:
        check_output(out / f"{name}.csv", weber.RESULTS, [data])
    check_output(None if quick else out / "index.html", PAGE, [data])
    matchups = weber.read_vectors(data or weber.download(source=mirror or weber.SOURCE))
    with _progress() as advance:
        tables = weber.reproduce(
            matchups, quick=quick, with_model=not skip_model, jobs=jobs, progress=advance
        )
    for name, each in tables.items():
        each.save(out / f"{name}.csv")
    if not quick:
        write_output(out / "index.html", PAGE, weber_page(tables))

    if json:
        for name, each in tables.items():
            for row in each.rows:
                print_json({"table": name, **row})
    else:
        _show_overall(weber.overall(tables["table5"]))
        written = out / "table5.csv" if quick else f"{len(tables)} CSV files and {out / 'index.html'}"
        show("", printable(f"Wrote {written}"))


@contextmanager
def _progress() -> Iterator[Advance]:
    """A bar on a terminal. A run this long also reports each tenth to a log."""
    tenths_told = 0
    with progress("Cross-validating") as bar:

        def advance(done: int, total: int, /) -> None:
            nonlocal tenths_told
            bar(done, total)
            if 10 * done // total > tenths_told and not sys.stderr.isatty():
                tenths_told = 10 * done // total
                complain(f"{done / total:.0%} done")

        yield advance


def _show_overall(overall: "Table") -> None:
    headings = [f">{protocol}, {frame:,}f" for protocol, frame in overall.by("protocol", "frame")]
    rows = [
        [learner]
        + [
            f"{ours:.3f}" if paper is None else f"({paper:.2f}) {ours:.3f}"
            for ours, paper in zip(part["accuracy"], part["published"], strict=True)
        ]
        for (learner,), part in overall.by("learner").items()
    ]
    show("Table V: accuracy over the nine matchups, with the published value in brackets", "")
    show(table(["learner", *headings], rows))
