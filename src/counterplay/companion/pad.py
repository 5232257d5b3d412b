"""The scout pad: what a player clicks or types in the middle of a game, and the advice that follows."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from counterplay.broodwar import CLOCK
from counterplay.broodwar.advising import advise
from counterplay.broodwar.forecasting import Opponent
from counterplay.dossier.assembly import LATEST_GAMES
from counterplay.dossier.habits import stored_history
from counterplay.errors import UsageError
from counterplay.library import Library
from counterplay.library.conditions import all_of, one_of
from counterplay.strategy.advice import Advice
from counterplay.strategy.game.catalog import Faction, Matchup
from counterplay.strategy.game.item import Item
from counterplay.strategy.history import History
from counterplay.strategy.observation import is_observation

MOST_NOTES = 60
WAYS = {
    "there": "{what}@{time}",
    "just begun": "{what} 10%@{time}",
    "finished": "{what} by {time}",
    "not there": "no {what}@{time}",
    "killed": "killed {what}@{time}",
}
"""What a click can say of a building, and how that is typed."""
PLACES = {"anywhere": "", "his main": "main", "his natural": "natural", "near me": "proxy"}
_ONE_LOOK_FRAMES, _MOST_CLICKS = CLOCK.frames("0:04"), 40


@dataclass(frozen=True, slots=True)
class Pad:
    notes: tuple[str, ...]
    """The observations that count, as typed."""
    refused: dict[str, str]
    """The others, each with the reason."""
    advice: Advice
    factions: tuple[Faction, ...]
    """Those that he may be playing: one, unless he is a Random."""


def read_pad(opponent: Opponent, notes: Iterable[str], frame: int) -> Pad:
    """Tell a fresh opponent the notes, and advise at a frame, or at the latest note if that is later."""
    kept: list[str] = []
    refused = {}
    for note in dict.fromkeys(notes):
        try:
            if len(kept) == MOST_NOTES:
                raise UsageError(f"the pad holds {MOST_NOTES} notes: take one off to add {note!r:.60}")
            if note.endswith("@0:00"):
                raise UsageError("when was that? Set the time first, or type it, as in 'lair@3:10'")
            opponent.observe(note)
            kept.append(note)
        except UsageError as error:
            refused[note] = str(error)
    latest = max((each.frame for each in opponent.observations), default=0)
    latest = max([latest, *opponent.own.values()])
    return Pad(tuple(kept), refused, advise(opponent, max(frame, latest)), opponent.factions)


def habits(library: Library, name: str, matchup: Matchup) -> tuple[History, int]:
    """An opponent's latest games of a matchup, for a forecast to start from; and how many they are."""
    theirs, mine = (
        "ZTP" if each is None or each.code == "R" else each.code
        for each in (matchup.faction, matchup.opponent)
    )
    with library.index() as index:
        his = [
            index.where({"player": name}),
            one_of("matchup", [f"{he}v{me}" for he in theirs for me in mine]),
        ]
        courses = index.courses(all_of(his), latest=LATEST_GAMES)
    return stored_history(courses), len(courses)


def typed(text: str, frame: int) -> list[str]:
    """The notes in a line, which commas part. One without a time was seen at the frame."""
    notes = filter(None, map(str.strip, re.split("[,;]", text)))
    return [note if is_observation(note) or "@" in note else f"{note}@{CLOCK.text(frame)}" for note in notes]


def clicked(notes: Sequence[str], item: Item, way: str, place: str, frame: int) -> list[str]:
    """The notes after a click on an item. Another click within seconds counts one more of it.

    `way` is one of `WAYS`, or `mine`; `place` is one of `PLACES`.
    """
    form = "my {what}@{time}" if way == "mine" else WAYS.get(way, WAYS["there"])
    where = "" if way == "mine" else PLACES.get(place, "")
    if item.kind != "building" and way != "mine":
        form = form if way == "not there" else WAYS["there"]
        where = "here" if item.kind == "unit" and where == "proxy" else ""

    def note(count: int, at: int) -> str:
        what = f"{count if count > 1 else ''} {item.name} {where}".strip()
        return form.format(what=what, time=CLOCK.text(at))

    moments = range(frame, max(frame - _ONE_LOOK_FRAMES, -1), -CLOCK.second // 2)
    counts = {note(count, at): count for count in range(1, _MOST_CLICKS + 1) for at in moments}
    before = 0 if item.kind == "sign" else max((counts.get(each, 0) for each in notes), default=0)
    return [*(each for each in notes if each not in counts), note(min(before + 1, _MOST_CLICKS), frame)]


def palette(faction: Faction) -> dict[str, list[Item]]:
    """What a scout can see of a faction, by kind, in the order in which it can come."""
    earliest = dict(zip(faction.row, faction.prerequisites.earliest, strict=True))
    plain = [item for item in faction.by_key.values() if item.copy == 1 and not item.of]
    plain.sort(key=lambda item: earliest.get(item.key, 0))
    return {kind: [item for item in plain if item.kind == kind] for kind in ("building", "unit", "sign")}
