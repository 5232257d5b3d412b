"""One player's games in a library, as the personal prior of a forecast. No game is its own history."""

import warnings
from collections.abc import Sequence

from counterplay.errors import CounterplayWarning, InputError
from counterplay.library import Library
from counterplay.strategy.history import History
from counterplay.strategy.rulebook import Rulebook
from counterplay.strategy.timeline import Timeline


class Past:
    """The duels of the player who has these names."""

    def __init__(self, names: Sequence[str], library: Library, rulebook: Rulebook) -> None:
        self._names, self._rulebook = names, rulebook
        with library.index() as index:
            self._nicknames = index.nicknames
            self._games = [each.timeline for each in index.courses(index.where({"player": names}))]
        if any(each.faction not in rulebook.catalog.factions for each in self._games):
            raise InputError(f"{library.path}: is Brood War, but the model is of {rulebook.catalog.name}")

    def whole(self) -> History:
        return History.of(self._games, self._rulebook)

    def is_his(self, timeline: Timeline) -> bool:
        return any(self._nicknames.means(name, timeline.player) for name in self._names)

    def before(self, timeline: Timeline) -> History | None:
        """His games that started before this one. None if this is another player, or has no date."""
        if not self.is_his(timeline):
            return None
        if timeline.date is None:
            message = f"{timeline.file}: has no date, so none of his games is known to be earlier"
            warnings.warn(message, CounterplayWarning, stacklevel=2)
            return None
        earlier = [each for each in self._games if each.date and each.date < timeline.date]
        return History.of(earlier, self._rulebook)
