"""The dossier on one opponent, as a page."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from counterplay.broodwar import CLOCK
from counterplay.dossier import wording
from counterplay.dossier.assembly import Chapter, Dossier
from counterplay.dossier.timings import ItemTiming
from counterplay.library.records import shown
from counterplay.report.charts import GREY, ORANGE, SHARE, Axis, Mark
from counterplay.report.page import render

MOST_DOTS, MOST_ROWS = 30, 100


Link = Callable[..., str]
"""Gives the address of the games behind a figure. It takes conditions of a search, with `everybody=True` if
they are not of him alone; or a `figure` of `dossier.behind`, with the frame `at` of one game; or one game's
`id` and `player`; or another player's `name`."""


def dossier_page(dossier: Dossier, note: str = "") -> str:
    """`note` stands under the title, for what limits the games."""
    return render("dossier.html", **dossier_values(dossier, note))


def dossier_values(dossier: Dossier, note: str = "", link: Link = lambda **_: "") -> dict[str, Any]:
    """What `dossier.html` is filled with, and any template that extends it."""
    return {
        "dossier": dossier,
        "note": note,
        "link": link,
        "figures": _figures,
        "say": wording,
        "shown": shown,
        "most_rows": MOST_ROWS,
        "share": SHARE,
        "minutes": Axis.of_time(CLOCK, high=CLOCK.frames("10:00")),
        "timings": {
            chapter.matchup: {
                f"{each.name} ({each.own.games:,})": _marks(
                    each, partial(link, matchup=chapter.matchup, figure=f"begun:{each.key}")
                )
                for each in chapter.timings
            }
            for chapter in dossier.chapters
        },
    }


def limits_note(scope: Mapping[str, object]) -> str:
    """A sentence on the conditions that leave some of his games out."""
    asked = {"on": scope.get("map"), "since": scope.get("since"), "until": scope.get("until")}
    limits = ", ".join(f"{word} {value}" for word, value in asked.items() if value)
    return f"Only games {limits}." if limits else ""


def _figures(chapter: Chapter) -> dict[str, dict[str, str]]:
    """What to ask a `Link` for, by the claim or else the topic of a headline, or by a row of the arrivals."""
    figures = {"Attack": "attack", "Scout": "scout"}
    figures |= {wording.tell(each).claim: f"begun:{each.key}" for each in chapter.tells}
    figures |= {
        f"{each.name} at {CLOCK.text(each.own.median)}": f"begun:{each.key}" for each in chapter.timings
    }
    if his := chapter.aggression:
        rows = ["scout", "attack", *(f"attack:{next(iter(each.units))}" for each in his.armies)]
        rows += [f"strong:{next(iter(his.strong.units))}"] if his.strong else []
        figures |= dict(zip((row[0] for row in wording.arrivals(his)), rows, strict=True))
    if danger := chapter.danger:
        figures["Threat"] = f"{'strong' if danger.army else 'ready'}:{danger.item}"
    labels = {
        habit.label: {name: habit.label}
        for name, habits in chapter.shown(chapter).items()
        for habit in habits
    }
    return labels | {text: {"figure": figure} for text, figure in figures.items()}


def _marks(timing: ItemTiming, link: Link) -> list[Mark]:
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
    marks.append(Mark("tick", timing.own.median, colour=ORANGE, tip="\n".join(lines), link=link()))
    latest = sorted(timing.frames[-MOST_DOTS:])
    return marks + [Mark("dot", frame, tip=CLOCK.text(frame), link=link(at=frame)) for frame in latest]
