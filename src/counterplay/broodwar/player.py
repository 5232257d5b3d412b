"""One side of a game: who he is, what he built, and what the rules call that."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from counterplay.broodwar import bundled
from counterplay.broodwar.notation import BuildLine, build_lines
from counterplay.broodwar.playback import BuildStep, Side
from counterplay.broodwar.replay.header import Slot
from counterplay.broodwar.replay.terrain import Point
from counterplay.broodwar.seating import Crew
from counterplay.strategy.rulebook import Labels
from counterplay.strategy.timeline import Timeline


@dataclass(frozen=True)
class Player:
    """One side of a game. His playback, build and labels are worked out when they are first asked for."""

    name: str
    race: str
    matchup: str | None
    """`ZvT` for a Zerg who faces a Terran. None unless the game has two players."""
    timeline: Timeline = field(repr=False)
    slot: Slot = field(repr=False)
    no_forecast: str | None = field(default=None, repr=False)
    """Why the model does not hold for this player, if it does not."""
    crew: Crew = field(default=(), repr=False)
    """All who played his base, he among them. They have one build."""
    start: Point | None = field(default=None, repr=False)
    """His start location in pixels, if the map shows it."""
    _side: Callable[[], Side] | None = field(default=None, repr=False, compare=False)

    @property
    def playback(self) -> Side | None:
        """His game, played back: steps, attacks and what he saw. None if only its orders were kept."""
        return self._side and self._side()

    @property
    def steps(self) -> tuple[BuildStep, ...]:
        """Each building, research and unit that he really began, with the supply before it."""
        return self.playback.steps if self.playback else ()

    @cached_property
    def lines(self) -> list[BuildLine]:
        """His build as players write it. `str` of a line gives its supply, time and item."""
        faction, timeline = bundled.rulebook().catalog.factions[self.race], self.timeline
        return build_lines(faction, (timeline.starts or timeline).first, self.playback)

    @cached_property
    def labels(self) -> Labels:
        """By labelling. A label is None if the game ended before it was settled."""
        return bundled.rulebook().label([self.timeline])[0]

    @property
    def build(self) -> str | None:
        """His opening as players name it: "11 pool", "BBS"."""
        return self.labels["build"]

    @property
    def plan(self) -> str | None:
        """What he went into: "2.5 hatch muta", "reaver drop"."""
        return self.labels["plan"]

    @property
    def opening(self) -> str | None:
        """His first buildings, more coarsely than `build`."""
        return self.labels["opening"]

    @property
    def strategy(self) -> str | None:
        """His first tech choice."""
        return self.labels["strategy"]

    def to_dict(self) -> dict[str, Any]:
        """As `builds --json` gives him."""
        return {
            "name": self.name,
            "race": self.race,
            "matchup": self.matchup,
            "computer": self.slot.computer,
            **self.labels,
            "first": dict(self.timeline.first),
            "steps": [*map(_step_dict, self.steps)],
            "cancelled": [*map(_step_dict, self.playback.cancelled if self.playback else ())],
            "missing": [*self.playback.missing] if self.playback else [],
        }


def _step_dict(step: BuildStep) -> dict[str, Any]:
    remarks = {
        name: value
        for name in ("doubtful", "place", "purpose", "cancelled")
        if (value := getattr(step, name))
    }
    return {"frame": step.frame, "item": step.item, "supply": step.supply, **remarks}
