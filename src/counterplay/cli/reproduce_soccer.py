"""`counterplay reproduce soccer`."""

import math
from pathlib import Path

from counterplay.cli.soccer.wording import figure, share
from counterplay.cli.terminal import print_json, printable, progress, show, table
from counterplay.outputs import PAGE, FileKind, check_output, write_output


def soccer(*, out: Path, data: Path | None = None, json: bool = False) -> None:
    """Reproduce Gabel and Godehardt 2015: Figures 2 to 4 as CSV, and as one page.

    Parameters
    ----------
    out
        The folder to write to. Files of other names in it are left alone.
    data
        A drill that `soccer record` wrote, or a folder of them. The default is the two drills that ship with
        counterplay, of modified base teams.
    json
        Print every row of every table as JSON Lines.
    """
    from counterplay.papers import gabel2015
    from counterplay.report.gabel2015 import gabel_page

    check_output(out / "index.html", PAGE)
    with progress("Drills") as advance:
        reproduction = gabel2015.reproduce(data, advance)
    tables = reproduction.tables()
    kinds = {name: FileKind.table(f"the table {name}", list(rows[0])) for name, rows in tables.items()}
    for name, kind in kinds.items():  # Refuse before any is written.
        check_output(out / f"{name}.csv", kind)
    for name, rows in tables.items():
        write_output(out / f"{name}.csv", kinds[name], gabel2015.as_csv(rows))
    write_output(out / "index.html", PAGE, gabel_page(reproduction))

    if json:
        for name, rows in tables.items():
            for row in rows:
                print_json(
                    {"table": name} | {key: None if _is_nan(value) else value for key, value in row.items()}
                )
        return
    for caption, rows in (
        ("Figure 4: mean errors", tables["figure4"]),
        ("The whole run", tables["whole_run"]),
    ):
        headings = [
            ("" if isinstance(value, str) else ">") + name.replace("_", " ")
            for name, value in rows[0].items()
        ]
        show(caption, table(headings, ([_cell(*item) for item in row.items()] for row in rows)), "")
    show(f"Published kick recall: {gabel2015.PUBLISHED_KICK_RECALL}.")
    if reproduction.bundled:
        show(gabel2015.BUNDLED_NOTE)
    show(printable(f"Figures 2 to 4 are in {out / 'index.html'}, and their numbers beside it."))


def _is_nan(value: object) -> bool:
    return isinstance(value, float) and math.isnan(value)


def _cell(column: str, value: object) -> object:
    if isinstance(value, float):
        return share(value) if column.endswith(("error", "recall")) else figure(value, 1)
    return str(value).replace("_", " ") if column == "error" else value
