"""A replay as a game: who really played, what each of them built, and whether it can be forecast."""

from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property

from counterplay.broodwar import bundled
from counterplay.broodwar.build_order import BuildOrder, Step, steps
from counterplay.broodwar.replay.commands import Kind
from counterplay.broodwar.replay.header import Header, Slot
from counterplay.broodwar.replay.reader import Replay, ReplaySource, read_replay
from counterplay.strategy.game.catalog import Faction, Matchup
from counterplay.strategy.rulebook import Labels
from counterplay.strategy.timeline import Timeline, facing, with_threats

FIRST_CLASSIC_YEAR = 2006


@dataclass(frozen=True)
class Player:
    """One side of a game: who he is, what he built, and what the rules call that."""

    name: str
    race: str
    matchup: str | None
    """`ZvT` for a Zerg who faces a Terran. None unless the game has two sides."""
    timeline: Timeline = field(repr=False)
    slot: Slot = field(repr=False)
    no_forecast: str | None = field(default=None, repr=False)
    """Why the model does not hold for this player, if it does not."""

    @cached_property
    def labels(self) -> Labels:
        return bundled.rulebook().label([self.timeline])[0]

    @property
    def strategy(self) -> str | None:
        """The first tech choice; None if the game ended before it was made."""
        return self.labels["strategy"]

    @property
    def opening(self) -> str | None:
        return self.labels["opening"]


@dataclass(frozen=True, slots=True)
class Game:
    """A replay as a game: its players and their build orders."""

    file: str
    frames: int
    map: str
    players: tuple[Player, ...]
    """Those who played, computers included, in the lobby's order."""
    observers: tuple[str, ...]
    date: datetime | None
    era: str
    no_forecast: str | None
    """Why the model does not hold for this game, if it does not."""
    replay: Replay = field(repr=False, compare=False)


def read_game(source: ReplaySource) -> Game:
    """Read a `.rep` file, given as a path or as an open binary file."""
    return interpret(read_replay(source))


def interpret(replay: Replay) -> Game:
    header = replay.header
    made = {slot: steps(replay.orders, slot.id) for slot in header.slots}
    seats = _contestants(header, made)
    races = bundled.rulebook().catalog.factions
    # With shared control, the race in the lobby need not be the one that a player builds.
    factions = [made[s][0].product.faction if made[s] else races[s.race or "Terran"] for s in seats]
    opponents: list[Faction | None] = [None] * len(seats)
    leaves = replay.orders[replay.orders["kind"] == Kind.LEAVE.value].tolist()
    left = {player: frame for frame, player, *_ in leaves}
    ends = [min(left.get(slot.id, header.frames), header.frames) for slot in seats]
    if len(seats) == 2:  # Observers can keep a replay running after a duel is over.
        opponents, ends = [factions[1], factions[0]], [min(ends)] * 2

    era, obstacle = _era(header), _obstacle(replay, seats)
    matchups = [*map(Matchup, factions, opponents)]
    timelines = [
        _timeline(replay, slot, made[slot], matchup, end, era)
        for slot, matchup, end in zip(seats, matchups, ends, strict=True)
    ]
    players = [
        Player(slot.name, own.faction, str(matchup) if matchup.opponent else None, own, slot, obstacle)
        for slot, matchup, own in zip(seats, matchups, facing(timelines), strict=True)
    ]
    watching = tuple(slot.name for slot in header.slots if slot not in seats and not slot.computer)
    return Game(
        replay.file, header.frames, header.map, tuple(players), watching, header.date, era, obstacle, replay
    )


def _contestants(header: Header, made: dict[Slot, list[Step]]) -> list[Slot]:
    """Observers sit in ordinary slots, and some even train a worker. Players both build and train."""
    kinds = {slot: {step.kind for step in made[slot]} for slot in header.slots if not slot.computer}
    builds = {slot for slot in kinds if Kind.BUILD in kinds[slot]}
    trains = {slot for slot in kinds if kinds[slot] & {Kind.TRAIN, Kind.MORPH}}
    computers = {slot for slot in header.slots if slot.computer}
    humans = builds & trains
    if len(humans) >= 2 and header.game_type == "use map settings":
        computers = set()  # Observer maps seat one to run their triggers.
    for wider in (builds | trains, set(kinds)):  # The game may have ended before they got that far.
        if not humans or len(humans | computers) < 2:
            humans = wider
    return [slot for slot in header.slots if slot in humans or slot in computers]


def _era(header: Header) -> str:
    if header.generation != "legacy":
        return "remastered"
    date = header.date
    return "early" if date and date.year < FIRST_CLASSIC_YEAR else "classic"


def _obstacle(replay: Replay, seats: list[Slot]) -> str | None:
    if any(slot.computer for slot in seats):
        return "it is a game against the computer, and the model knows only duels between people"
    if len(seats) != 2:
        kind = "a team game or a free-for-all" if len(seats) > 2 else "a game without an opponent"
        return f"it is {kind}, and the model knows only duels"
    terrain = replay.terrain
    if terrain and any(
        terrain.is_rich_at(terrain.starts[s.number]) for s in seats if s.number in terrain.starts
    ):
        return "it is on a money map, where builds and timings are nothing like those that the model knows"
    return None


def _timeline(replay: Replay, slot: Slot, made: list[Step], matchup: Matchup, end: int, era: str) -> Timeline:
    faction = matchup.faction
    start = replay.terrain.starts.get(slot.number) if replay.terrain else None
    build = BuildOrder(faction, replay.terrain, start)
    for step in made:
        if step.frame <= end:
            build.take(step)
    uncovered: frozenset[str] = frozenset()
    if slot.computer:  # It leaves no commands.
        uncovered = frozenset(faction.row)
    elif start is None:
        uncovered = frozenset(item.key for item in faction.items if item.place)
    return Timeline(
        faction.name,
        with_threats(build.first, faction),
        opponent=matchup.opponent.name if matchup.opponent else None,
        end=end,
        uncovered=uncovered,
        era=era,
        places=build.places,
        player=slot.name,
        game=replay.header.map,
        file=replay.file,
    )
