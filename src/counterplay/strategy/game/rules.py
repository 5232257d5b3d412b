"""Labellings: trees of races between orders, as conditions that work on partial knowledge.

Each node of a tree asks which of its events came first. A path to a label is therefore a list of
conditions "a no later than b", and the label stays possible while the bounds on the orders allow them all.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from counterplay.errors import InputError
from counterplay.strategy.game.catalog import Catalog, Faction
from counterplay.strategy.game.clock import LAST_FRAME

Trees = Mapping[str, Any]
"""One labelling: a tree for each faction or matchup. A list of labels in a tree's place has no rules."""

NEVER_EVENT = "never"
"""The event that wins a race in which nothing else was ordered in the whole game."""


class Condition(NamedTuple):
    """The order in row `winner`, plus `frames`, is no later than that in row `rival`.

    The row after the last item stands for the start of the game.
    """

    winner: int
    rival: int
    frames: int


@dataclass(frozen=True, slots=True)
class Path:
    """One way to get a label."""

    label: int
    opponents: tuple[int, ...]
    """Against whom it applies: the catalog's factions by position, and after them "unknown"."""
    conditions: tuple[Condition, ...]


class Rules:
    """Every labelling of one faction. Their labels share one axis, on which each has its `span`."""

    def __init__(self, catalog: Catalog, faction: Faction, labellings: Mapping[str, Trees]) -> None:
        self.labels: list[str] = []
        self.spans: dict[str, slice] = {}
        self.paths: list[Path] = []
        self.closed: set[str] = set()
        """The labellings for which the end of the game settles everything, as they have a `never`."""
        self._catalog, self._faction = catalog, faction
        self._by_matchup: dict[tuple[Faction | None, str], list[tuple[str, int]]] = {}
        for name, trees in labellings.items():
            self._add(name, trees)

    def labels_against(self, opponent: Faction | None, labelling: str) -> list[tuple[str, int]]:
        """The labels that a matchup has, each with its place in the labelling's span."""
        return self._by_matchup.get((opponent, labelling), [])

    def _add(self, name: str, trees: Trees) -> None:
        by_matchup = {self._catalog.matchup(key): tree for key, tree in trees.items()}
        own = {each.opponent: tree for each, tree in by_matchup.items() if each.faction is self._faction}
        if own and None not in own:
            raise InputError(f"{name} has rules for a matchup of {self._faction.name}, but none for the rest")

        start = len(self.labels)
        everyone = [*self._catalog.factions.values(), None]
        for key, tree in own.items():
            opponents = [key] if key else [each for each in everyone if each is None or each not in own]
            places: dict[str, int] = {}
            for label, conditions in self._walk(name, tree, ()):
                if label not in self.labels[start:]:
                    self.labels.append(label)
                places[label] = self.labels[start:].index(label)
                self.paths.append(
                    Path(start + places[label], tuple(map(everyone.index, opponents)), conditions)
                )
            self._by_matchup |= {(opponent, name): list(places.items()) for opponent in opponents}
            self.spans[name] = slice(start, len(self.labels))

    def _walk(
        self, name: str, node: Any, so_far: tuple[Condition, ...]
    ) -> Iterator[tuple[str, tuple[Condition, ...]]]:
        if isinstance(node, str):
            yield node, so_far
        elif isinstance(node, list):
            yield from ((str(label), so_far) for label in node)
        elif isinstance(node, Mapping) and node:
            if NEVER_EVENT in node:
                self.closed.add(name)
            entrants = [(self._event(text), child) for key, child in node.items() for text in key.split("|")]
            for place, ((row, frames), child) in enumerate(entrants):
                # A tie goes to the event that is written first, so those before it must be beaten by a frame.
                wins = [
                    Condition(row, rival, frames - rival_frames + (rival_place < place))
                    for rival_place, ((rival, rival_frames), _) in enumerate(entrants)
                    if rival_place != place
                ]
                yield from self._walk(name, child, (*so_far, *wins))
        else:
            raise InputError(f"{name} has {node!r} where a label, or a table of events, should stand")

    def _event(self, text: str) -> tuple[int, int]:
        """An event is an item's order, a time, or `item + time`: a row, and frames after it."""
        start = len(self._faction.items)
        subject, _, delay = (part.strip() for part in text.partition(" + "))
        if subject == NEVER_EVENT:
            return start, 2 * LAST_FRAME
        if subject[:1].isdigit() and not self._faction.find(subject):
            return start, self._catalog.clock.frames(subject)
        item = self._catalog.item(self._faction, subject)
        if item.is_given:
            raise InputError(f"{subject!r} is there from the start, so it cannot be raced")
        return self._faction.row[item.key], self._catalog.clock.frames(delay or 0)
