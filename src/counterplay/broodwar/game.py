"""A replay as a game: who really played, what each of them built, and whether it can be forecast."""

import math
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from operator import attrgetter

from counterplay.broodwar import bundled
from counterplay.broodwar.build_order import BuildOrder, Step, steps
from counterplay.broodwar.outcome import Leave, leaves, winning_slots
from counterplay.broodwar.replay.commands import Kind
from counterplay.broodwar.replay.header import Header, Slot
from counterplay.broodwar.replay.reader import Replay, ReplaySource, read_replay
from counterplay.broodwar.replay.terrain import TILE_PIXELS, Point
from counterplay.broodwar.seating import Crew, crews
from counterplay.strategy.game.catalog import Matchup
from counterplay.strategy.rulebook import Labels
from counterplay.strategy.timeline import Timeline, with_threats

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

    @cached_property
    def labels(self) -> Labels:
        timeline = self.timeline
        shown = {key: frame for key, frame in timeline.first.items() if key not in timeline.uncovered}
        return bundled.rulebook().label([replace(timeline, first=shown)])[0]

    @property
    def strategy(self) -> str | None:
        """The first tech choice; None if the game ended before it was made."""
        return self.labels["strategy"]

    @property
    def opening(self) -> str | None:
        return self.labels["opening"]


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


def read_game(source: ReplaySource) -> Game:
    """Read a `.rep` file, given as a path or as an open binary file."""
    return interpret(read_replay(source))


def interpret(replay: Replay) -> Game:
    """What a stored replay means."""
    header = replay.header
    own = {slot: steps(replay.orders, slot.id) for slot in header.slots}
    made = {
        crew: sorted((step for slot in crew for step in own[slot]), key=attrgetter("frame"))
        for crew in crews(header, own)
    }
    left = leaves(replay.orders)
    ends = {crew: max(_end(header, left.get(slot.id)) for slot in crew) for crew in made}
    if len(made) == 2:  # The winner or an observer can keep a replay running after the game is over.
        ends = dict.fromkeys(made, min(ends.values()))

    bases = {crew: _build_order(replay, crew, made[crew], ends[crew]) for crew in made}
    is_resumed = any(base.skips_the_start for base in bases.values())
    era, obstacle = _era(header), _obstacle(replay, bases, is_resumed)
    is_duel = [*map(len, bases)] == [1, 1]
    players = []
    for crew, base in bases.items():
        rival = next(other for other in bases.values() if other is not base) if is_duel else None
        matchup = str(Matchup(base.faction, rival.faction)) if rival else None
        timeline = Timeline(
            base.faction.name,
            with_threats(base.first, base.faction),
            opponent=rival.faction.name if rival else None,
            end=ends[crew],
            uncovered=_uncovered(base, is_blind=is_resumed or all(slot.computer for slot in crew)),
            era=era,
            places=base.places,
            game=header.map,
            file=replay.file,
            rival=with_threats(rival.first, rival.faction) if rival else None,
            date=header.date,
            length=header.frames,
        )
        players += [
            Player(
                slot.name,
                base.faction.name,
                matchup,
                replace(timeline, player=slot.name),
                slot,
                obstacle,
                crew,
            )
            for slot in crew
        ]
    players.sort(key=lambda player: header.slots.index(player.slot))
    seated = {player.slot for player in players}
    watching = tuple(slot.name for slot in header.slots if slot not in seated and not slot.computer)
    return Game(
        replay.file, header.frames, header.map, tuple(players), watching, header.date, era, obstacle, replay
    )


def _end(header: Header, leave: Leave | None) -> int:
    return int(min(leave.frame, header.frames)) if leave else header.frames


def _build_order(replay: Replay, crew: Crew, made: list[Step], end: int) -> BuildOrder:
    # With shared control, the race in the lobby need not be the one that a player builds.
    races = bundled.rulebook().catalog.factions
    faction = made[0].product.faction if made else races[crew[0].race or "Terran"]
    build = BuildOrder(faction, replay.terrain, _start(replay, crew, made))
    for step in made:
        if step.frame <= end:
            build.take(step)
    return build


def _start(replay: Replay, crew: Crew, made: list[Step]) -> Point | None:
    """A team that shares control has one of its start locations: the one where it builds."""
    starts = replay.terrain.starts if replay.terrain else {}
    site = next(
        ((step.x * TILE_PIXELS, step.y * TILE_PIXELS) for step in made if step.kind == Kind.BUILD), (0, 0)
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
