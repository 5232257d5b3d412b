"""The dossier on one opponent, as a page."""

from typing import Any

from counterplay.broodwar import CLOCK
from counterplay.dossier import wording
from counterplay.dossier.assembly import Chapter, Dossier
from counterplay.dossier.timings import Spread
from counterplay.report.page import COLOURS, chart, render

MOST_DOTS, MOST_ROWS = 100, 200
_GREY = COLOURS[-1]


def dossier_page(dossier: Dossier, note: str = "") -> str:
    """`note` stands under the title, for what limits the games."""
    charts = {chapter.matchup: _timings(chapter) for chapter in dossier.chapters}
    return render("dossier.html", dossier=dossier, note=note, charts=charts, say=wording, most_rows=MOST_ROWS)


def _timings(chapter: Chapter) -> dict[str, Any]:
    """A row for each item: everybody's box, and a dot for each of his latest games."""
    rows = list(enumerate(chapter.timings))
    others = {row: each.everybody for row, each in rows if each.everybody}
    marks = {"lowerfence": "low", "q1": "lower", "median": "median", "q3": "upper", "upperfence": "high"}
    boxes = {
        "type": "box",
        "name": "everybody",
        "orientation": "h",
        "y": list(others),
        **{mark: [_minutes(getattr(each, name)) for each in others.values()] for mark, name in marks.items()},
        "width": 0.66,
        "line": {"color": _GREY, "width": 1},
        "fillcolor": "#e4e7ee",
        "hoverinfo": "skip",
    }
    # Dots are set off by the golden ratio, so that games with the same timing do not hide each other.
    dots = [
        (frame, row + (game * 0.618 % 1 - 0.5) * 0.4)
        for row, each in rows
        for game, frame in enumerate(each.frames[-MOST_DOTS:])
    ]
    games = {
        "name": "his games",
        "mode": "markers",
        "x": [_minutes(frame) for frame, _ in dots],
        "y": [round(height, 2) for _, height in dots],
        "text": [wording.clock(frame) for frame, _ in dots],
        "hoverinfo": "text",
        "marker": {"color": COLOURS[0], "size": 6, "opacity": 0.55},
    }
    medians = {
        "name": "his median",
        "mode": "markers",
        "x": [_minutes(each.own.median) for _, each in rows],
        "y": [row for row, _ in rows],
        "text": [f"{_usual('he', each.own)}<br>{_usual('everybody', each.everybody)}" for _, each in rows],
        "hoverinfo": "text",
        "marker": {"symbol": "line-ns", "size": 16, "line": {"color": COLOURS[1], "width": 3}},
    }
    minutes = range(0, 10, 2)
    return chart(
        [boxes, games, medians],
        xaxis={"tickvals": list(minutes), "ticktext": [f"{each}:00" for each in minutes], "tickangle": 0},
        yaxis={
            "tickvals": [row for row, _ in rows],
            "ticktext": [f"{each.name} ({each.own.games:,})" for _, each in rows],
            "range": [len(rows) - 0.5, -0.5],
        },
        margin={"b": 24},
        showlegend=False,
    )


def _minutes(frames: int) -> float:
    return round(frames * (CLOCK.frame_ms or 0) / 60_000, 3)


def _usual(who: str, spread: Spread | None) -> str:
    return f"{who}: {wording.clock(spread.median)} in {wording.count(spread.games)}" if spread else ""
