"""The dossier on one opponent, as a page."""

from counterplay.broodwar import CLOCK
from counterplay.dossier import wording
from counterplay.dossier.assembly import Dossier
from counterplay.dossier.timings import ItemTiming
from counterplay.library.records import shown
from counterplay.report.charts import GREY, ORANGE, SHARE, Axis, Mark
from counterplay.report.page import render

MOST_DOTS, MOST_ROWS = 30, 200


def dossier_page(dossier: Dossier, note: str = "") -> str:
    """`note` stands under the title, for what limits the games."""
    return render(
        "dossier.html",
        dossier=dossier,
        note=note,
        say=wording,
        shown=shown,
        most_rows=MOST_ROWS,
        share=SHARE,
        minutes=Axis.of_time(CLOCK, high=CLOCK.frames("10:00")),
        timings={
            chapter.matchup: {f"{each.name} ({each.own.games:,})": _marks(each) for each in chapter.timings}
            for chapter in dossier.chapters
        },
    )


def _marks(timing: ItemTiming) -> list[Mark]:
    """Everybody's spread, his median, and a dot for each of his latest games."""
    others, marks, lines = timing.everybody, [], [timing.name]
    if others:
        marks = [
            Mark("whisker", others.low, others.high, GREY),
            Mark("box", others.lower, others.upper, GREY),
        ]
    for who, spread in ("he", timing.own), ("everybody", others):
        if spread:
            lines.append(f"{who}: {CLOCK.text(spread.median)} in {wording.count(spread.games)}")
    marks.append(Mark("tick", timing.own.median, colour=ORANGE, tip="\n".join(lines)))
    return marks + [Mark("dot", frame, tip=CLOCK.text(frame)) for frame in sorted(timing.frames[-MOST_DOTS:])]
