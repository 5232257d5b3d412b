"""A replay as a game: who really played, what each of them built, and whether it can be forecast."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property, partial
from operator import attrgetter
from typing import TYPE_CHECKING, Any

from counterplay.broodwar import bundled
from counterplay.broodwar.build_order import BuildOrder, Purchase, purchases
from counterplay.broodwar.notation import BuildLine, build_lines
from counterplay.broodwar.outcome import Leave, leaves, winning_slots
from counterplay.broodwar.playthrough import Base, Playthrough
from counterplay.broodwar.replay.commands import Kind
from counterplay.broodwar.replay.header import Header, Slot
from counterplay.broodwar.replay.reader import Replay, ReplaySource, read_replay
from counterplay.broodwar.replay.terrain import TILE_PIXELS, Point
from counterplay.broodwar.seating import Crew, crews
from counterplay.strategy.rulebook import Labels
from counterplay.strategy.starts import EstimatedStarts
from counterplay.strategy.timeline import Timeline, facing, with_threats

if TYPE_CHECKING:
    from counterplay.broodwar.playback import Side, Step

FIRST_CLASSIC_YEAR = 2006


@dataclass(frozen=True)
class Player:
    """One side of a game: who he is, what he built, and what the rules call that."""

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
    def steps(self) -> tuple[Step, ...]:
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


def _step_dict(step: Step) -> dict[str, Any]:
    remarks = {
        name: value
        for name in ("doubtful", "place", "purpose", "cancelled")
        if (value := getattr(step, name))
    }
    return {"frame": step.frame, "item": step.item, "supply": step.supply, **remarks}


@dataclass(frozen=True)
class Game:
    """A replay as a game: its players and their build orders."""

    file: str
    frames: int
    """Its length, as the game's own viewer shows it. A timeline ends sooner, when somebody leaves."""
    map: str
    players: tuple[Player, ...]
    """Those who played, computers included, in the lobby's order."""
    observers: tuple[str, ...]
    date: datetime | None
    era: str
    no_forecast: str | None
    """Why the model does not hold for this game, if it does not."""
    replay: Replay = field(repr=False, compare=False)

    @cached_property
    def winners(self) -> tuple[Player, ...]:
        """The player or the team that won. Nobody, if the replay leaves doubt."""
        won = winning_slots(self.replay, [player.slot for player in self.players])
        return tuple(player for player in self.players if player.slot in won)

    @property
    def winner(self) -> str | None:
        """The winner's name, or a team's names joined by commas."""
        return ", ".join(player.name for player in self.winners) or None

    def to_dict(self, players: Sequence[Player] | None = None) -> dict[str, Any]:
        """As `builds --json` gives it, with all of its players or with these."""
        return {
            "file": self.file,
            "frames": self.frames,
            "map": self.map,
            "date": self.date.isoformat() if self.date else None,
            "winner": self.winner,
            "players": [player.to_dict() for player in players or self.players],
        }


def read_game(source: ReplaySource) -> Game:
    """Read a `.rep` file, given as a path or as an open binary file."""
    return interpret(read_replay(source))


def interpret(replay: Replay) -> Game:
    """What a stored replay means."""
    header = replay.header
    own = {slot: purchases(replay.orders, slot.id) for slot in header.slots}
    made = {
        crew: sorted((order for slot in crew for order in own[slot]), key=attrgetter("frame"))
        for crew in crews(header, own)
    }
    left = leaves(replay.orders)
    ends = {crew: max(_end(header, left.get(slot.id)) for slot in crew) for crew in made}
    if len(made) == 2:  # The winner or an observer can keep a replay running after the game is over.
        ends = dict.fromkeys(made, min(ends.values()))

    builds = {crew: _build_order(replay, crew, made[crew], ends[crew]) for crew in made}
    is_resumed = any(build.skips_the_start for build in builds.values())
    era, obstacle = _era(header), _obstacle(replay, builds, is_resumed)
    bases = [
        Base(
            tuple(slot.id for slot in crew),
            build.faction.name,
            build.start,
            ends[crew],
            with_threats(build.first, build.faction),
        )
        for crew, build in builds.items()
    ]
    playthrough = None if replay.stream is None else Playthrough(replay, bases, from_start=not is_resumed)
    timelines: Sequence[Timeline] = [
        Timeline(
            base.race,
            dict(base.ordered),
            end=base.end,
            uncovered=_uncovered(build, is_blind=is_resumed or all(slot.computer for slot in crew)),
            era=era,
            places=build.places,
            player=crew[0].name,
            game=header.map,
            file=replay.file,
            date=header.date,
            length=header.frames,
            starts=playthrough and EstimatedStarts(base.ordered, partial(playthrough.starts, index)),
        )
        for index, (base, (crew, build)) in enumerate(zip(bases, builds.items(), strict=True))
    ]
    if [*map(len, builds)] == [1, 1]:
        timelines = [
            replace(own, opponent=rival.faction)
            for own, rival in zip(facing(timelines), timelines[::-1], strict=True)
        ]
    seated = {
        slot: Player(
            slot.name,
            timeline.faction,
            str(bundled.rulebook().matchup_of(timeline)) if timeline.opponent else None,
            timeline if slot is crew[0] else replace(timeline, player=slot.name),
            slot,
            obstacle,
            crew,
            bases[index].start,
            playthrough and partial(playthrough.side, index),
        )
        for index, (crew, timeline) in enumerate(zip(builds, timelines, strict=True))
        for slot in crew
    }
    players = tuple(seated[slot] for slot in header.slots if slot in seated)
    watching = tuple(slot.name for slot in header.slots if slot not in seated and not slot.computer)
    return Game(replay.file, header.frames, header.map, players, watching, header.date, era, obstacle, replay)


def _end(header: Header, leave: Leave | None) -> int:
    return int(min(leave.frame, header.frames)) if leave else header.frames


def _build_order(replay: Replay, crew: Crew, made: list[Purchase], end: int) -> BuildOrder:
    # With shared control, the race in the lobby need not be the one that a player builds.
    races = bundled.rulebook().catalog.factions
    faction = made[0].product.faction if made else races[crew[0].race or "Terran"]
    build = BuildOrder(faction, replay.terrain, _start(replay, crew, made))
    for order in made:
        if order.frame <= end:
            build.take(order)
    return build


def _start(replay: Replay, crew: Crew, made: list[Purchase]) -> Point | None:
    """A team that shares control has one of its start locations: the one where it builds."""
    starts = replay.terrain.starts if replay.terrain else {}
    site = next(
        ((order.x * TILE_PIXELS, order.y * TILE_PIXELS) for order in made if order.kind == Kind.BUILD), (0, 0)
    )
    own = [starts[slot.number] for slot in crew if slot.number in starts]
    return min(own, key=lambda start: math.dist(start, site), default=None)


def _uncovered(base: BuildOrder, *, is_blind: bool) -> frozenset[str]:
    """A computer leaves no commands, and a resumed game lacks its start. Places need the map."""
    if is_blind:
        return frozenset(base.faction.row)
    return frozenset(item.key for item in base.faction.items if item.place and base.start is None)


def _era(header: Header) -> str:
    if header.generation != "legacy":
        return "remastered"
    date = header.date
    return "early" if date and date.year < FIRST_CLASSIC_YEAR else "classic"


def _obstacle(replay: Replay, bases: dict[Crew, BuildOrder], is_resumed: bool) -> str | None:
    seats = [slot for crew in bases for slot in crew]
    if any(slot.computer for slot in seats):
        return "it is a game against the computer, and the model knows only duels between people"
    if len(seats) != 2 or len(bases) != 2:
        kind = "a team game or a free-for-all" if len(bases) > 1 else "a game without an opponent"
        return f"it is {kind}, and the model knows only duels"
    if is_resumed:
        return "its start is missing: it was loaded from a saved game, or its map gives a head start"
    terrain = replay.terrain
    if terrain and any(base.start and terrain.is_rich_at(base.start) for base in bases.values()):
        return "it is on a money map, where builds and timings are nothing like those that the model knows"
    return None
