"""`counterplay soccer scout`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from counterplay.cli.soccer.running import SkippedLogs, check_apart, say_saved
from counterplay.cli.terminal import complain, print_json, printable, show, table
from counterplay.outputs import PAGE, check_output, write_output

if TYPE_CHECKING:
    from counterplay.soccer.scouting import ScoutingReport
    from counterplay.soccer.scouting.habits import Habits

_FAVOURITES_SHOWN = 3


def scout(
    logs: list[Path],
    /,
    *,
    team: list[str],
    html: Path | None = None,
    csv: Path | None = None,
    save: Path | None = None,
    capacity: int | None = None,
    json: bool = False,
) -> int:
    """Make a report on one team from its logs, and a case base to start the match against it with.

    Parameters
    ----------
    logs
        Game logs (.rcg, gzipped or not), or folders or zips of them. Those of other teams are skipped.
    team
        The team's name. Another year or version in it is the same team; give it again for any other name.
    html
        Write a page with the formation, passes, shots, losses and set plays, and each moment to watch.
    csv
        Write a table with a row for each match and player.
    save
        Add the team's cases to this case base, for --load and cps_load.
    capacity
        Save at most this many cases, the latest. The default is 10,000.
    json
        Print the report as one line of JSON, in place of the tables.
    """
    from counterplay.soccer import scouting
    from counterplay.soccer.predictor.casebase import DEFAULT_CAPACITY, CaseBase, check_case_base_output
    from counterplay.soccer.scouting.report import TABLE

    check_output(html, PAGE, logs)
    check_output(csv, TABLE, logs)
    check_case_base_output(save, logs)
    check_apart(html, csv, save)
    skipped = SkippedLogs()
    cases = CaseBase(DEFAULT_CAPACITY if capacity is None else capacity)
    report = scouting.scout(logs, team, cases=cases if save else None, on_error=skipped)
    if save is not None:
        say_saved(len(cases), cases.add_to(save), save)
    if len(report.names) > 1:
        complain(f"took {' and '.join(report.names)} for one team")
    if html is not None:
        from counterplay.report.soccer_scouting import scouting_page

        write_output(html, PAGE, scouting_page(report))
    if csv is not None:
        write_output(csv, TABLE, report.to_csv().encode("utf-8-sig", "replace"))
    if json:
        print_json(report.to_dict())
    else:
        _show(report)
    return skipped.status


def _show(report: ScoutingReport) -> None:
    record = ", ".join(f"{count} {outcome}" for outcome, count in report.record.items() if count)
    matches = (
        (
            match.opponent,
            match.score,
            match.outcome,
            "-" if match.possession is None else f"{match.possession:.0%}",
            len(match.habits["passes"]),
            f"{len(match.habits['shots'])}-{len(match.opponent_habits['shots'])}",
            match.file,
        )
        for match in report.matches
    )
    figures = ("passes", "completed", "dribbles", "shots", "goals", "losses", "tackles")
    players = (
        (unum, *(len(habits[name]) for name in figures), _favourites(habits))
        for unum, habits in report.players.items()
    )
    show(
        printable("{}: {}; goals {}-{}".format(report.team, record, *report.goals)),
        "",
        table(("against", ">score", "result", ">possession", ">passes", ">shots", "?file"), matches),
        "",
        table((">player", *(f">{name}" for name in figures), "?passes most to"), players),
    )


def _favourites(habits: Habits) -> str:
    favourites = list(habits.receivers.items())[:_FAVOURITES_SHOWN]
    return ", ".join(f"{unum} ({len(passes) / len(habits['passes']):.0%})" for unum, passes in favourites)
