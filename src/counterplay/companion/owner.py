"""Which names in a library are its owner's, and his record."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from counterplay.broodwar.outcome import AUTOSAVED
from counterplay.library import Library
from counterplay.library.conditions import Clause, all_of, one_of
from counterplay.library.index import DUELS, Index
from counterplay.library.names import handle
from counterplay.library.roster import Roster

K = TypeVar("K")

FEWEST_GAMES = 2
OWN_SHARE = 0.3
"""A name of his is in this share of the games that his other names leave over."""
COVERED_SHARE = 0.6
"""His names together are in this share of the games. Nobody's are, in a collection of other people's."""

_PEOPLE = Clause("NOT computer")
_AUTOSAVED = Clause("NOT computer AND regexp_matches(file, ?)", (AUTOSAVED,))


def guess_names(index: Index) -> list[str]:
    """The few names that are in nearly every game, and never meet. None, if that does not single anybody out.

    Where the game itself has saved replays, only those count: the others may be downloads.
    """
    seats = index.counts(["id", "name"], _AUTOSAVED) or index.counts(["id", "name"], _PEOPLE)
    lobbies: dict[str, set[str]] = {}
    for game, name in seats:
        lobbies.setdefault(game, set()).add(handle(name))
    left, his, met = [*lobbies.values()], set(), set[str]()
    while counts := Counter(person for lobby in left for person in lobby - met):
        [(person, games)] = counts.most_common(1)
        company = {other for lobby in left if person in lobby for other in lobby}
        is_tied = any(counts[other] == games for other in company - {person})
        if is_tied or games < max(FEWEST_GAMES, OWN_SHARE * len(left)):
            break
        his.add(person)
        met |= company
        left = [lobby for lobby in left if person not in lobby]
    if len(left) > (1 - COVERED_SHARE) * len(lobbies):
        return []
    return [name for name, _ in Counter(name for _, name in seats).most_common() if handle(name) in his]


def keep_guess(library: Library) -> None:
    """Save the guess, for the commands too, unless the owner has said who he is."""
    with library.index() as index:
        names = index.roster.me if index.roster.is_confirmed else guess_names(index)
        if {*names} == {*index.roster.me}:
            return
    with Roster.changing(library.path) as roster:
        if not roster.is_confirmed:
            roster.me = names


def confirm_names(library: Library, typed: Sequence[str]) -> None:
    """These are the owner's names. With none, no game of the library is his."""
    with library.index() as index:
        stored = {name for (name,) in index.counts(["name"], one_of("name", typed))}
        names = [each for name in typed for each in ([name] if name in stored else index.names([name]))]
    with Roster.changing(library.path) as roster:
        roster.me, roster.is_confirmed = [*dict.fromkeys(names)], True


def usual_race(library: Library) -> str | None:
    """The race that the owner plays most. None if no game is known to be his."""
    with library.index() as index:
        return next((race for (race,) in index.counts(["race"], one_of("name", index.roster.me))), None)


@dataclass(slots=True)
class WinLoss:
    games: int = 0
    won: int = 0
    lost: int = 0
    """The rest show no result."""

    @property
    def share(self) -> float | None:
        """Of the games with a result, those that he won."""
        return self.won / (self.won + self.lost) if self.won + self.lost else None

    def add(self, won: bool | None, games: int) -> None:
        self.games += games
        self.won += games * (won is True)
        self.lost += games * (won is False)


@dataclass(frozen=True, slots=True)
class Record:
    """A player's duels, each split with the most played first."""

    total: WinLoss
    matchups: Mapping[str, WinLoss]
    maps: Mapping[str, WinLoss]
    builds: Mapping[tuple[str, str], WinLoss]
    """By the opponent's matchup and build."""
    plans: Mapping[tuple[str, str], WinLoss]


def record(index: Index, names: Sequence[str], matchup: str | None = None) -> Record:
    """Of the player with exactly these names. `matchup`, his race first, narrows all but `matchups`."""
    total = WinLoss()
    matchups: dict[str, WinLoss] = {}
    maps: dict[str, WinLoss] = {}
    builds: dict[tuple[str, str], WinLoss] = {}
    plans: dict[tuple[str, str], WinLoss] = {}
    # The opponents' rows tell it all, the other way round.
    rivals = index.counts(
        ["matchup", "map", "build", "plan", "won"], all_of([DUELS, one_of("opponent", names)])
    )
    for (theirs, place, build, plan, beaten), games in rivals.items():
        own, won = theirs[::-1], None if beaten is None else not beaten
        scores = [matchups.setdefault(own, WinLoss())]
        if matchup in (None, own):
            scores += [total, maps.setdefault(place, WinLoss())]
            scores += [
                split.setdefault((theirs, label), WinLoss())
                for split, label in ((builds, build), (plans, plan))
                if label
            ]
        for score in scores:
            score.add(won, games)
    return Record(total, _ranked(matchups), _ranked(maps), _ranked(builds), _ranked(plans))


def _ranked(scores: Mapping[K, WinLoss]) -> dict[K, WinLoss]:
    return dict(sorted(scores.items(), key=lambda pair: -pair[1].games))
