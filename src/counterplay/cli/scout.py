"""`counterplay scout`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from counterplay.broodwar.forecasting import load_model
from counterplay.cli.library_options import ALL_GAMES, LibraryFolder, Scope, day
from counterplay.cli.terminal import complain, print_json, printable, show, table
from counterplay.dossier import assembly, wording
from counterplay.dossier.assembly import Chapter, Dossier
from counterplay.dossier.habits import Habit
from counterplay.dossier.timings import Spread
from counterplay.library import Library
from counterplay.library.records import shown
from counterplay.outputs import PAGE, check_output, write_output

if TYPE_CHECKING:
    from rich.console import RenderableType

MOST_MAPS = 5


def scout(
    *names: str,
    library: LibraryFolder = None,
    scope: Scope = ALL_GAMES,
    model: Path | None = None,
    html: Path | None = None,
    json: bool = False,
) -> None:
    """Make a dossier on one opponent.

    Parameters
    ----------
    names
        His name, in any letter case, with or without its clan tag. Several are one player's aliases.
    model
        A model from `train`, in place of the bundled one, for his next game and for what to scout.
    html
        Write the dossier as one page that works offline, and print only its headlines.
    json
        The whole dossier as one line of JSON. Times are frames.
    """
    store = Library(library)
    check_output(html, PAGE, [store.path, model])
    dossier = assembly.scout(names, store, model=load_model(model), **scope.conditions())
    if html:
        from counterplay.report.dossier import dossier_page, limits_note

        write_output(html, PAGE, dossier_page(dossier, limits_note(scope.conditions())))
        complain(f"wrote {html}")
    if json:
        print_json(dossier.to_dict())
    else:
        show(*_parts(dossier, in_full=not html))


def _parts(dossier: Dossier, in_full: bool) -> Iterator[RenderableType]:
    yield printable(f"{dossier.name}: {wording.basis(dossier.sample)}; {wording.record(dossier.sample)}")
    if len(dossier.names) > 1:
        yield printable("as " + ", ".join(f"{name} ({games:,})" for name, games in dossier.names.items()))
    yield from wording.left_out(dossier)
    for chapter in dossier.chapters:
        yield f"\n{chapter.matchup}: {wording.basis(chapter.sample)}"
        yield from (f"  {topic:7} {claim}: {backing}" for topic, claim, backing in wording.headlines(chapter))
        for part in _details(chapter) if in_full else ():
            yield from ("", part)


def _details(chapter: Chapter) -> Iterator[RenderableType]:
    everybody = f"everybody ({chapter.compared_games:,})"
    for labelling, habits in chapter.shown(chapter).items():
        if habits:
            headings = [labelling, ">games", ">share", ">95% interval", f">{everybody}", ">next game"]
            yield table(headings, map(_habit, habits))
    if build := chapter.usual_build:
        lines = ([line.supply_text, wording.clock(line.frame), line.text] for line in build.lines)
        yield table([">supply", ">time", f"his usual build: {wording.usual(build)}"], lines)
    if chapter.aggression:
        headings = [
            "at your base (estimated)",
            ">games",
            ">his earliest",
            ">median",
            "10 to 90%",
            ">everybody",
        ]
        rows = wording.arrivals(chapter.aggression)
        yield table(
            headings,
            (
                [what, share, _earliest(own), *_usual(own), _usual(others)[0]]
                for what, share, own, others in rows
            ),
        )
    hints = [f"By the model and his habits: {wording.lookout(each)}" for each in chapter.lookouts]
    tells = [[f"{claim}: {backing}"] for _, claim, backing in map(wording.tell, chapter.tells)]
    yield table(["tells"], tells or [[line] for line in (wording.no_tell(chapter), *hints)])
    if chapter.timings:
        yield table(
            ["begun", ">games", ">median", "10 to 90%", f">{everybody}", "10 to 90%", ""],
            (
                [each.name, each.own.games, *_usual(each.own), *_usual(each.everybody), wording.lead(each)]
                for each in chapter.timings
            ),
        )
    yield table(
        ["threat ready", ">games", ">possible", ">his earliest", ">median", "10 to 90%", ">everybody"],
        (
            [
                *(f"{each.key} ({', '.join(each.members)})", each.share, wording.clock(each.possible)),
                _earliest(each.own),
                *(*_usual(each.own), _usual(each.everybody)[0]),
            ]
            for each in chapter.threats
        ),
    )
    yield table(
        [
            f"map ({min(len(chapter.maps), MOST_MAPS)} of {len(chapter.maps)})",
            ">games",
            *chapter.labellings,
        ],
        (
            [each.map, each.sample.games, *map(_listed, chapter.shown(each).values())]
            for each in chapter.maps[:MOST_MAPS]
        ),
    )
    yield table(
        ["lately", "map", "against", *chapter.labellings, "result", "?file"],
        (
            [
                *(day(each.date), each.map, each.opponent, *shown(each)),
                *(wording.RESULTS[each.won], each.file),
            ]
            for each in chapter.games[: wording.LATELY_GAMES]
        ),
    )


def _habit(habit: Habit) -> Sequence[object]:
    others = habit.everybody.value if habit.everybody else None
    shares = ("" if share is None else f"{share:.0%}" for share in (others, habit.next_game))
    return [habit.label, habit.share, f"{habit.share.value:.0%}", wording.interval(habit.share), *shares]


def _listed(habits: Sequence[Habit]) -> str:
    """The first is the only one whose interval has room."""
    first = [f"{each.label} {each.share} ({wording.interval(each.share)})" for each in habits[:1]]
    return ", ".join([*first, *(f"{each.label} {each.share.count:,}" for each in habits[1:])])


def _earliest(spread: Spread | None) -> str:
    return wording.clock(spread.earliest) if spread else ""


def _usual(spread: Spread | None) -> list[str]:
    if spread is None:
        return ["", ""]
    span = f"{wording.clock(spread.low)} to {wording.clock(spread.high)}"
    return [wording.clock(spread.median), span if spread.games > 1 else ""]
