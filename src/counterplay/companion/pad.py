"""The scout pad: what a player clicks or types in the middle of a game, and the advice that follows."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from counterplay.broodwar import CLOCK
from counterplay.broodwar.forecasting import Opponent
from counterplay.dossier.assembly import LATEST_GAMES
from counterplay.dossier.habits import history_of
from counterplay.errors import UsageError
from counterplay.library import Library
from counterplay.library.conditions import all_of, one_of
from counterplay.strategy.advice import Advice, advise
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
}
"""What a click can say of a building, and how that is typed."""
PLACES = {"anywhere": "", "his main": "main", "his natural": "natural", "near me": "proxy"}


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
    kept, refused = [], {}
    for note in dict.fromkeys(notes):
        try:
            if len(kept) == MOST_NOTES:
                raise UsageError(f"the pad holds {MOST_NOTES} notes: take one off to add {note!r:.60}")
            opponent.observe(note)
            kept.append(note)
        except UsageError as error:
            refused[note] = str(error)
    latest = max((each.frame for each in opponent.observations), default=0)
    return Pad(tuple(kept), refused, advise(opponent, max(frame, latest)), opponent.factions)


def habits(library: Library, name: str, matchup: Matchup) -> tuple[History, int]:
    """An opponent's latest games of a matchup, for a forecast to start from; and how many they are."""
    theirs, mine = str(matchup).split("v")
    races = "ZTP" if theirs == "R" else theirs
    with library.index() as index:
        his = [index.where({"player": name}), one_of("matchup", [f"{race}v{mine}" for race in races])]
        courses = index.courses(all_of(his), latest=LATEST_GAMES)
    return history_of(courses), len(courses)


def typed(text: str, frame: int) -> list[str]:
    """The notes in a line, which commas part. One without a time was seen at the frame."""
    notes = filter(None, map(str.strip, re.split("[,;]", text)))
    return [note if is_observation(note) or "@" in note else f"{note}@{CLOCK.text(frame)}" for note in notes]


def clicked(notes: Sequence[str], item: Item, way: str, place: str, frame: int) -> list[str]:
    """The notes after a click on an item. Another click in the same second counts one more of it."""
    if item.kind != "building":
        way, place = way if way == "not there" else "there", "anywhere"

    def note(count: int) -> str:
        what = f"{count if count > 1 else ''} {item.name} {PLACES.get(place, '')}".strip()
        return WAYS.get(way, WAYS["there"]).format(what=what, time=CLOCK.text(frame))

    before = Counter({note(count): count for count in range(1, MOST_NOTES) if note(count) in notes})
    return [*(each for each in notes if each not in before), note(max(before.values(), default=0) + 1)]


def palette(faction: Faction) -> dict[str, list[Item]]:
    """What a scout can see of a faction, by kind, in the order in which it can come."""
    earliest = dict(zip(faction.row, faction.prerequisites.earliest, strict=True))
    plain = [item for item in faction.by_key.values() if item.copy == 1 and not item.of]
    plain.sort(key=lambda item: earliest.get(item.key, 0))
    return {kind: [item for item in plain if item.kind == kind] for kind in ("building", "unit")}
