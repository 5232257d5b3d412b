"""The page of `reproduce strategy`."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from counterplay.papers.weber import Table
from counterplay.papers.weber.questions import MINUTE
from counterplay.report.charts import INK, SHARE, Axis, Mark, Plot, Point, Series
from counterplay.report.page import render

_COLOUR_OF = {
    name: colour
    for kind in (("NNge", "LogitBoost", "RuleSet", "kNN", "Lattice", "J48"), ("Linear", "M5P", "Additive"))
    for colour, name in enumerate(kind)
} | {"counterplay": INK}
"""The learners that are drawn. The CSV files also have the others."""
_MINUTES = "minutes of 1,000 frames"


class Grid(NamedTuple):
    """A table as the paper prints it. A cell is our value and the published one, as text."""

    headings: list[str]
    lines: dict[str, list[list[str]]]


def weber_page(tables: Mapping[str, Table]) -> str:
    def each_protocol(
        name: str, draw: Callable[..., object], *how: object, **only: object
    ) -> dict[str, object]:
        parts = tables[name].where(**only).by("protocol")
        return {protocol: draw(part, *how) for (protocol,), part in parts.items()}

    overall = [row | {"matchup": "overall"} for row in tables["table5_overall"].rows]
    tables = {**tables, "table5": Table(tables["table5"].columns, tables["table5"].rows + overall)}
    hundredths = "{:.2f}".format
    return render(
        "weber.html",
        colours={name: each for name, each in _COLOUR_OF.items() if name in tables["figure8"]["learner"]},
        with_model="counterplay" in tables["table5"]["learner"],
        overall=_grid(
            tables["table5_overall"], "learner", "{protocol}, frame {frame:,}", "accuracy", hundredths
        ),
        unsettled=_grid(
            tables["table5_overall"].where(protocol="clean"),
            "learner",
            "frame {frame:,}",
            "unsettled_accuracy",
            hundredths,
        ),
        table1=_grid(tables["table1"], "matchup", "{protocol}", "replays", "{:,}".format),
        table4=each_protocol("table4", _grid, "strategy", "{matchup}", "share", "{:.0%}".format),
        table5={
            frame: each_protocol("table5", _grid, "matchup", "{learner}", "accuracy", hundredths, frame=frame)
            for (frame,) in tables["table5"].by("frame")
        },
        table6=each_protocol("table6", _grid, "item", "{learner}", "error_frames", _paper_clock),
        table7=_grid(tables["table7"], "learner", "milliseconds", "milliseconds", _three_digits),
        table8=_grid(tables["table8"], "learner", "milliseconds", "milliseconds", _three_digits),
        foresight=_grid(tables["foresight"], "learner", "{matchup}, {protocol}", "foresight", hundredths),
        figure1=_histogram(tables["figure1"]),
        figure2=_histogram(tables["figure2"]),
        figure4=each_protocol("figure4", _curves, "minute", _MINUTES),
        figure5=each_protocol("figure5", _curves, "minute", _MINUTES),
        figure6=each_protocol("figure6", _curves, "noise_minutes", f"{_MINUTES} of noise, at most"),
        figure7=each_protocol("figure7", _curves, "missing", "of the items missing"),
        figure8=each_protocol("figure8", _errors),
        figure9=each_protocol("figure9", _scatter),
    )


def _grid(table: Table, down: str, across: str, value: str, text: Callable[[Any], str]) -> Grid:
    """One line for each value of the column `down`, and one cell for each way that `across` is filled in."""
    headings = list(dict.fromkeys(across.format_map(row) for row in table.rows))
    lines = {
        name: [
            ["" if each is None else text(each) for each in (row[value], row["published"])]
            for row in part.rows
        ]
        for (name,), part in table.by(down).items()
    }
    return Grid(headings, lines)


def _paper_clock(frames: float) -> str:
    # The paper cuts its values off at the second, and the published ones have been rounded to frames.
    return "{}:{:02}".format(*divmod(int((frames + 0.5) * 60 / MINUTE), 60))


def _three_digits(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def _histogram(table: Table) -> Plot:
    series = [
        Series(
            protocol, [Point(row["from_frame"] / MINUTE, row["games"]) for row in part.rows], colour, "bars"
        )
        for colour, ((protocol,), part) in enumerate(table.by("protocol").items())
    ]
    return Plot(series, Axis(title=f"{_MINUTES}; 0 is never"), Axis(title="games"))


def _scatter(table: Table) -> Plot:
    points = {Point(row["observatory_frame"] / MINUTE, row["observer_frame"] / MINUTE) for row in table.rows}
    axes = Axis("{:.3g}".format, f"Observatory, {_MINUTES}"), Axis("{:.3g}".format, "Observer")
    return Plot([Series("", sorted(points), style="dot")], *axes)


def _curves(table: Table, across: str, title: str) -> Plot:
    series = []
    for (learner,), part in table.by("learner").items():
        if (colour := _COLOUR_OF.get(learner)) is not None:
            notes = ["" if each is None else f"(published: {each:.0%})" for each in part["published"]]
            series.append(Series(learner, [*map(Point, part[across], part["accuracy"], notes)], colour))
            if all(notes):
                series.append(Series("", [*map(Point, part[across], part["published"])], colour, "dotted"))
    return Plot(series, Axis(title=title), SHARE)


def _errors(table: Table) -> tuple[Axis, dict[str, list[Mark]]]:
    """A strip for each item: a dot for each learner's error, and a ring for the published one."""
    rows: dict[str, list[Mark]] = {}
    for row in table.rows:
        for frames, is_ours in (row["error_frames"], True), (row["published"], False):
            if frames is not None and row["learner"] in _COLOUR_OF:
                tip = f"{row['learner']}{'' if is_ours else ', published'}: {_paper_clock(frames)}"
                mark = Mark(
                    "dot" if is_ours else "ring", frames / MINUTE, None, _COLOUR_OF[row["learner"]], tip
                )
                rows.setdefault(row["item"], []).append(mark)
    return Axis(title=_MINUTES).reaching(mark.start for marks in rows.values() for mark in marks), rows
