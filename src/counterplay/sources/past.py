"""A library's earlier games, as the starting point of a forecast. No game is part of its own past."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import TYPE_CHECKING

from counterplay.broodwar import bundled
from counterplay.broodwar.forecasting import history_of
from counterplay.errors import CounterplayWarning, InputError, UsageError
from counterplay.library import Library, is_library
from counterplay.library.conditions import Clause, all_of, one_of
from counterplay.library.index import Index
from counterplay.strategy.history import LADDER_GAMES, History, LadderGame
from counterplay.strategy.rulebook import Rulebook
from counterplay.strategy.timeline import Timeline

if TYPE_CHECKING:
    from counterplay.broodwar.game import Game, Player


def ladder(
    library: Library | None = None,
    *,
    before: Game | Player | Timeline | datetime | None = None,
    history: History | Iterable[Player | Timeline] = (),
) -> History:
    """How a library's recent games were played, to give to a forecast as its `history`.

    `library` is the usual one by default, and may then be missing or empty. With `before`, only games that
    started before that game or moment count, and for a `Game` only its own matchup; without, the forecast
    is for a game that is yet to be played. `history` is one player's earlier games, whose habits come on top.
    """
    habits = history_of(history, bundled.rulebook()) or History()
    start = _start_of(before)
    is_undated = before is not None and start is None  # Then no game is known to be earlier.
    if is_undated or (library is None and not is_library(Library().path)):
        return habits
    try:
        with (library or Library()).index() as index:
            wanted = [index.where({"until": start})]
            if players := getattr(before, "players", ()):  # A game's forecasts need no other matchups.
                wanted.append(one_of("matchup", (each.matchup for each in players)))
            return habits.on_ladder(recent_games(index, all_of(wanted)))
    except InputError as error:
        if library is not None:
            raise
        warnings.warn(f"{error}. The forecast does without it", CounterplayWarning, stacklevel=2)
        return habits


def recent_games(index: Index, where: Clause) -> list[LadderGame]:
    """The latest dated sides of each matchup that meet a condition, the newest first."""
    dated, labellings = all_of([Clause("date IS NOT NULL"), where]), bundled.LABELLINGS
    rows = index.latest(["matchup", "era", "handle", *labellings], dated, LADDER_GAMES)
    return [
        LadderGame(matchup, era, player, dict(zip(labellings, labels, strict=True)))
        for matchup, era, player, *labels in rows
    ]


def _start_of(game: object) -> datetime | None:
    if game is None or isinstance(game, datetime):
        return game
    from counterplay.broodwar.game import Game, Player  # Numba comes with them: a third of a dossier's time.

    if not isinstance(game, Game | Player | Timeline):
        raise UsageError(f"before= takes a Game, a Player, a Timeline or a datetime, not {game!r:.60}")
    return game.timeline.date if isinstance(game, Player) else game.date


class Past:
    """The duels of the player who has these names, if there are any; and with `has_ladder`, everybody's."""

    def __init__(self, names: Sequence[str], library: Library, rulebook: Rulebook, has_ladder: bool) -> None:
        self.names, self._library, self._rulebook, self._has_ladder = names, library, rulebook, has_ladder
        if not bundled.rulebook().catalog.factions.keys() <= rulebook.catalog.factions.keys():
            raise InputError(f"{library.path}: is Brood War, but the model is of {rulebook.catalog.name}")
        with library.index() as index:
            self._nicknames = index.nicknames
            courses = index.courses(index.where({"player": names})) if names else []
        self._games = [each.timeline for each in courses]

    def whole(self) -> History:
        return self._started_from(self._games, None)

    def is_his(self, timeline: Timeline) -> bool:
        return any(self._nicknames.means(name, timeline.player) for name in self.names)

    def before(self, timeline: Timeline) -> History | None:
        """From the games that started before this one. None if it has no date, or nothing applies to it."""
        if not (self._has_ladder or self.is_his(timeline)):
            return None
        if timeline.date is None:
            message = f"{timeline.file}: has no date, so none of the library's games is known to be earlier"
            warnings.warn(message, CounterplayWarning, stacklevel=2)
            return None
        his = self._games if self.is_his(timeline) else []
        return self._started_from([each for each in his if each.date and each.date < timeline.date], timeline)

    def _started_from(self, his: Sequence[Timeline], before: Timeline | None) -> History:
        habits = History.of(his, self._rulebook)
        return ladder(self._library, before=before, history=habits) if self._has_ladder else habits
