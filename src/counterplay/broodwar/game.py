"""A replay as a game: who really played, what each of them built, and whether it can be forecast."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property, partial
from operator import attrgetter
from typing import Any

from counterplay.broodwar import bundled
from counterplay.broodwar.build_order import BuildOrder, Purchase, purchases
from counterplay.broodwar.outcome import Leave, leaves, winning_slots
from counterplay.broodwar.playback import Entrant
from counterplay.broodwar.player import Player
from counterplay.broodwar.playthrough import Base, Playthrough
from counterplay.broodwar.replay.commands import Kind
from counterplay.broodwar.replay.header import Header
from counterplay.broodwar.replay.reader import Replay, ReplaySource, read_replay
from counterplay.broodwar.replay.terrain import TILE_PIXELS, Point
from counterplay.broodwar.seating import Crew, crews
from counterplay.strategy.timeline import Timeline, facing, with_threats

__all__ = ["Game", "Player", "interpret", "read_game"]

FIRST_CLASSIC_YEAR = 2006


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
    saver: Player | None = field(default=None, repr=False, compare=False)
    """The player whose replay this is thought to be. That he saved it can settle who won."""

    @cached_property
    def winners(self) -> tuple[Player, ...]:
        """The player or the team that won. Nobody, if the replay leaves doubt."""
        won = winning_slots(
            self.replay, [player.slot for player in self.players], self.saver.slot if self.saver else None
        )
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
    builds = _build_orders(replay)
    is_resumed = any(build.skips_the_start for build in builds.values())
    obstacle = _obstacle(replay, builds, is_resumed)
    timelines: Sequence[Timeline] = [
        _timeline(replay, crew, build, is_resumed) for crew, build in builds.items()
    ]
    playthrough = None
    if replay.stream is not None:
        bases = [
            Base(
                Entrant(tuple(slot.id for slot in crew), own.faction, build.start, build.end), dict(own.first)
            )
            for (crew, build), own in zip(builds.items(), timelines, strict=True)
        ]
        playthrough = Playthrough(replay, bases, from_start=not is_resumed)
        timelines = [replace(own, starts=playthrough.starts(index)) for index, own in enumerate(timelines)]
    if [*map(len, builds)] == [1, 1]:
        pairs = zip(facing(timelines), timelines[::-1], strict=True)
        timelines = [replace(own, opponent=rival.faction) for own, rival in pairs]

    seated = {}
    for index, (crew, timeline) in enumerate(zip(builds, timelines, strict=True)):
        matchup = str(bundled.rulebook().matchup_of(timeline)) if timeline.opponent else None
        side = partial(playthrough.side, index) if playthrough else None
        for slot in crew:
            own = replace(timeline, player=slot.name)
            seated[slot] = Player(
                slot.name, own.faction, matchup, own, slot, obstacle, crew, builds[crew].start, side
            )
    players = tuple(seated[slot] for slot in header.slots if slot in seated)
    watching = tuple(slot.name for slot in header.slots if slot not in seated and not slot.computer)
    return Game(
        replay.file, header.frames, header.map, players, watching, header.date, _era(header), obstacle, replay
    )


def _build_orders(replay: Replay) -> dict[Crew, BuildOrder]:
    header, races = replay.header, bundled.rulebook().catalog.factions
    own = {slot: purchases(replay.orders, slot.id) for slot in header.slots}
    left = leaves(replay.orders)
    ends = {crew: max(_end(header, left.get(slot.id)) for slot in crew) for crew in crews(header, own)}
    if len(ends) == 2:  # The winner or an observer can keep a replay running after the game is over.
        ends = dict.fromkeys(ends, min(ends.values()))
    builds = {}
    for crew, end in ends.items():
        made = sorted((order for slot in crew for order in own[slot]), key=attrgetter("frame"))
        # With shared control, the race in the lobby need not be the one that a player builds.
        faction = made[0].product.faction if made else races[crew[0].race or "Terran"]
        builds[crew] = build = BuildOrder(faction, end, replay.terrain, _start(replay, crew, made))
        for order in made:
            build.take(order)
    return builds


def _end(header: Header, leave: Leave | None) -> int:
    return int(min(leave.frame, header.frames)) if leave else header.frames


def _start(replay: Replay, crew: Crew, made: list[Purchase]) -> Point | None:
    """A team that shares control has one of its start locations: the one where it builds."""
    starts = replay.terrain.starts if replay.terrain else {}
    site = next(
        ((order.x * TILE_PIXELS, order.y * TILE_PIXELS) for order in made if order.kind == Kind.BUILD), (0, 0)
    )
    own = [starts[slot.number] for slot in crew if slot.number in starts]
    return min(own, key=lambda start: math.dist(start, site), default=None)


def _timeline(replay: Replay, crew: Crew, build: BuildOrder, is_resumed: bool) -> Timeline:
    header, faction = replay.header, build.faction
    uncovered: frozenset[str] = frozenset()
    if is_resumed or all(slot.computer for slot in crew):  # A computer leaves no commands.
        uncovered = frozenset(faction.row)
    elif build.start is None:
        uncovered = frozenset(item.key for item in faction.items if item.place)
    return Timeline(
        faction.name,
        with_threats(build.first, faction),
        end=build.end,
        uncovered=uncovered,
        era=_era(header),
        places=build.places,
        game=header.map,
        file=replay.file,
        date=header.date,
        length=header.frames,
    )


def _era(header: Header) -> str:
    if header.generation != "legacy":
        return "remastered"
    date = header.date
    return "early" if date and date.year < FIRST_CLASSIC_YEAR else "classic"


def _obstacle(replay: Replay, builds: dict[Crew, BuildOrder], is_resumed: bool) -> str | None:
    seats = [slot for crew in builds for slot in crew]
    if any(slot.computer for slot in seats):
        return "it is a game against the computer, and the model knows only duels between people"
    if len(seats) != 2 or len(builds) != 2:
        kind = "a team game or a free-for-all" if len(builds) > 1 else "a game without an opponent"
        return f"it is {kind}, and the model knows only duels"
    if is_resumed:
        return "its start is missing: it was loaded from a saved game, or its map gives a head start"
    terrain = replay.terrain
    if terrain and any(each.start and terrain.is_rich_at(each.start) for each in builds.values()):
        return "it is on a money map, where builds and timings are nothing like those that the model knows"
    return None
