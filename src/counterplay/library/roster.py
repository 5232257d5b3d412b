"""Who is who, as a library's owner has said it: his own names, and other players' aliases."""

from collections.abc import Iterable

import msgspec

from counterplay.library.names import handle
from counterplay.library.saved import Saved


class Roster(Saved):
    FILE = "people.json"
    me: list[str] = msgspec.field(default_factory=list)
    """The owner's names, letter for letter. They settle the results of the replays that he saved."""
    is_confirmed: bool = False
    """Whether he gave them himself. Otherwise they are the app's guess."""
    aliases: list[list[str]] = msgspec.field(default_factory=list)
    """Each list is one player's names."""

    @property
    def players(self) -> list[list[str]]:
        """All lists of names that are one player. A guess joins nobody."""
        return _joined([*self.aliases, self.me * self.is_confirmed])

    def join(self, names: Iterable[str]) -> None:
        """Take these names, and all aliases of any of them, for one player."""
        self.aliases = _joined([*self.aliases, [*names]])

    def part(self, name: str) -> None:
        """Take a name for a player of its own again."""
        self.aliases = _joined(
            [each for each in names if handle(each) != handle(name)] for names in self.aliases
        )


def _joined(players: Iterable[list[str]]) -> list[list[str]]:
    """Lists that share a name become one."""
    joined: list[list[str]] = []
    for names in players:
        same = [each for each in joined if {*map(handle, each)} & {*map(handle, names)}]
        joined = [each for each in joined if each not in same]
        joined.append([*dict.fromkeys(name for each in (*same, names) for name in each)])
    return [names for names in joined if len(names) > 1]
