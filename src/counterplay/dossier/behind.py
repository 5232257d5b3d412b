"""The games behind a dossier's figures, each with its own value."""

from collections.abc import Callable, Iterable
from typing import NamedTuple, Unpack

from counterplay.broodwar import bundled
from counterplay.dossier import wording
from counterplay.dossier.aggression import is_strong, leader
from counterplay.dossier.assembly import LATEST_GAMES, PLAYED
from counterplay.errors import UsageError
from counterplay.library import Library
from counterplay.library.conditions import Conditions, all_of, one_of, several
from counterplay.library.records import Appearance
from counterplay.library.timelines import Course, Incursion
from counterplay.strategy.game.catalog import Faction

_Value = tuple[int, str] | None
"""A frame, and what came then. None if it never did."""


class Instance(NamedTuple):
    game: Appearance
    frame: int
    what: str


def behind(
    names: str | Iterable[str], library: Library, figure: str, **conditions: Unpack[Conditions]
) -> list[Instance]:
    """Of the games that a dossier times, those that have a figure, the earliest first.

    A figure is `scout`, `attack`, `attack:UNIT` (a first attack led by that unit), `strong:UNIT`,
    `begun:ITEM` or `ready:ITEM`, which may be a threat. The rest is as for `scout`.
    """
    with library.index() as index:
        him = one_of("name", index.names(several(names), exact=conditions.get("exact", False)))
        where = all_of([him, index.where(conditions), PLAYED])
        games, courses = index.appearances(where), index.courses(where, latest=LATEST_GAMES)
    found = []
    for matchup in {each.matchup for each in games}:
        own = [each for each in courses if each.matchup == matchup]
        value_in = _reader(figure, bundled.rulebook().catalog.matchup(matchup).faction)
        timed = [each for each in games if each.matchup == matchup][-len(own) :]
        values = zip(timed, map(value_in, own), strict=True)
        found += [Instance(game, *value) for game, value in values if value]
    return sorted(found, key=lambda each: (each.frame, each.game.id))


def _reader(figure: str, faction: Faction) -> Callable[[Course], _Value]:
    kind, _, key = figure.partition(":")
    catalog = bundled.rulebook().catalog

    def arrival(course: Course) -> _Value:
        incursions: Iterable[Incursion | None] = {
            "scout": [course.scout],
            "attack": (course.attacks or ())[:1],
            "strong": filter(is_strong, course.attacks or ()),
        }[kind]
        first = next((each for each in incursions if each and key in ("", leader(each))), None)
        return first and (first.frame, wording.army(first.units))

    def begun(course: Course) -> _Value:
        item = catalog.item(faction, key)
        frame = (course.timeline.starts or course.timeline).first.get(item.key)
        return None if frame is None or frame > catalog.horizon else (frame, f"{item.name} begun")

    def ready(course: Course) -> _Value:
        first = (course.timeline.starts or course.timeline).first
        item = catalog.item(faction, key)
        members = (faction.by_key[each] for each in item.members or [item.key] if each in first)
        return min(
            ((first[each.key] + each.build_frames, f"{each.name} ready") for each in members), default=None
        )

    readers = {"scout": arrival, "attack": arrival, "strong": arrival, "begun": begun, "ready": ready}
    if kind not in readers:
        raise UsageError(f"{figure!r:.60} is no figure of a dossier: those are {', '.join(readers)}")
    return readers[kind]
