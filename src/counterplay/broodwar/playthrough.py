"""From the playback to the engine: a game is played back when first asked, and its steps become starts."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from operator import itemgetter
from typing import Any, NamedTuple

from counterplay.broodwar import bundled
from counterplay.broodwar.build_order import Expansions, centre_of
from counterplay.broodwar.playback import BuildStep, Entrant, Side, play_back
from counterplay.broodwar.playback.places import LAST_PROXY_FRAME
from counterplay.broodwar.replay.commands import Kind
from counterplay.broodwar.replay.reader import Replay
from counterplay.broodwar.spotting import spotted
from counterplay.strategy.game.catalog import Faction
from counterplay.strategy.game.item import ATTACK, SUPPLY, Item, Place
from counterplay.strategy.starts import EstimatedStarts, Spotted, Starts, up_to

_WALK_FRAMES = 240
"""What was ordered this near to the end of the playback may have begun after it."""
_MOMENTS_KEPT = 512


class Base(NamedTuple):
    """What the orders alone show of one player, or of a team that shares control."""

    entrant: Entrant
    ordered: dict[str, int]


@dataclass
class Playthrough:
    """One game's playback, which its players and their timelines share."""

    replay: Replay
    bases: Sequence[Base]
    from_start: bool
    _starts: dict[tuple[int, int | None], Starts] = field(default_factory=dict, init=False)

    @cached_property
    def sides(self) -> tuple[Side, ...]:
        """One for each base."""
        return play_back(self.replay, [base.entrant for base in self.bases], from_start=self.from_start)

    def side(self, index: int) -> Side:
        return self.sides[index]

    def starts(self, index: int) -> Starts:
        """When the items of one base began. Nothing is played back until they are read."""
        return EstimatedStarts(
            self.bases[index].ordered, partial(self._starts_at, index), partial(self._spotted, index)
        )

    def _spotted(self, index: int, at: int | None) -> list[Spotted] | None:
        if len(self.bases) != 2 or not all(base.entrant.start for base in self.bases):
            return None
        watched, watcher = (
            self.sides[each] if at is None else self.sides[each].up_to(at) for each in (index, 1 - index)
        )
        faction = bundled.rulebook().catalog.factions[self.bases[index].entrant.race]
        return spotted(watcher, self.bases[1 - index].entrant.start, watched, faction)

    def _starts_at(self, index: int, at: int | None) -> Starts:
        if (index, at) not in self._starts:
            if len(self._starts) >= _MOMENTS_KEPT:
                self._starts.clear()
            self._starts[index, at] = self._estimate(self.bases[index], self.sides[index], at)
        return self._starts[index, at]

    def __getstate__(self) -> dict[str, Any]:
        """The playback's arrays are far larger than the replay, and are soon made again."""
        return {name: value for name, value in vars(self).items() if name != "sides"}

    def _estimate(self, base: Base, side: Side, at: int | None) -> Starts:
        faction = bundled.rulebook().catalog.factions[base.entrant.race]
        known = side if at is None else side.up_to(at)
        steps = known.steps
        ordered = base.ordered if at is None else up_to(base.ordered, at)
        last = base.entrant.end if at is None else min(at, base.entrant.end)
        first, places = _first_steps(steps, faction)
        for step in (*steps, *known.cancelled):  # A rush whose Cannon was cancelled is still a rush.
            if step.place == "proxy" and (forward := _forward(step, faction)):
                first[forward.key] = min(step.frame, first.get(forward.key, step.frame))
        first |= _supply_reached(steps, faction, last)
        if known.attacks:
            first[ATTACK] = known.attacks[0].frame
        first |= self._expansions(base.entrant, faction, steps, min(last, side.until))
        if at is None or last > side.until:  # From the playback's end on, the orders are all that there is.
            late = {key: frame for key, frame in ordered.items() if frame > side.until - _WALK_FRAMES}
            first = {key: min(max(frame, side.until + 1), last) for key, frame in late.items()} | first
        first = _with_needs(first, ordered, faction)
        return Starts(ordered, dict(sorted(first.items(), key=itemgetter(1))), places)

    def _expansions(
        self, entrant: Entrant, faction: Faction, steps: Sequence[BuildStep], last: int
    ) -> dict[str, int]:
        """A hall expands where it is built, or where it is floated to."""
        if not (self.replay.terrain and entrant.start):
            return {}
        hall = next(item for item in faction.by_key.values() if item.is_given)
        orders = self.replay.orders
        landings = orders[(orders["kind"] == Kind.LAND.value) & (orders["id"] == hall.game["id"])].tolist()
        sites = [(step.frame, step.at, True) for step in steps if step.item == hall.key and step.at]
        sites += [
            (frame, centre_of(x, y, hall.game["tiles"]), False)
            for frame, player, _, _, x, y, _ in landings
            if player in entrant.ids and frame <= last
        ]
        expansions, halls, first = Expansions(faction, self.replay.terrain, entrant.start), 0, {}
        for frame, centre, is_new in sorted(sites):
            halls += is_new
            if expansion := expansions.claim(centre, halls):
                first[expansion.key] = frame
        return first


def _first_steps(steps: Sequence[BuildStep], faction: Faction) -> tuple[dict[str, int], dict[str, Place]]:
    first: dict[str, int] = {}
    places: dict[str, Place] = {}
    by_type: defaultdict[str, list[BuildStep]] = defaultdict(list)
    for step in steps:
        if step.purpose != "gas steal":  # It gives him no gas.
            by_type[step.item].append(step)
    drones = _most_drones(steps, faction) if "drone" in by_type else []
    for item in faction.items:
        # The hall that he starts with is a copy, but his first worker is the first that he makes.
        earlier = item.copy - 1 - (item.starts_with if item.copy > 1 else 0)
        made = drones if item.type == "drone" and item.copy > 1 else by_type.get(item.type, [])
        if earlier < len(made):
            first[item.key] = made[earlier].frame
            if place := made[earlier].place:
                places[item.key] = place
    return first, places


def _most_drones(steps: Iterable[BuildStep], faction: Faction) -> list[BuildStep]:
    """The Drones that gave him more than ever before. One that became a building no longer counts."""
    records: list[BuildStep] = []
    drones = 0
    for step in steps:
        item = faction.by_key[step.item]
        drones += 1 if item.key == "drone" else -(item.kind == "building" and not item.counts_as)
        if drones > len(records):
            records.append(step)
    return records


def _with_needs(first: dict[str, int], ordered: dict[str, int], faction: Faction) -> dict[str, int]:
    """What he made shows that he had all that it needs, even where the playback has lost one of those."""
    keys = [*first]
    for key in keys:
        for needed in faction.by_key[key].needs:
            if ordered.get(needed, math.inf) <= first[key] < first.get(needed, math.inf):
                first[needed] = ordered[needed]
                keys.append(needed)
    return first


def _forward(step: BuildStep, faction: Faction) -> Item | None:
    """The proxy or the gas steal that a step makes, if the catalog has one."""
    if step.frame > LAST_PROXY_FRAME:
        return None
    forward = faction.placed(faction.by_key[step.item], "proxy")
    return forward if forward and (forward.type == "gas_steal") == (step.purpose == "gas steal") else None


def _supply_reached(steps: Iterable[BuildStep], faction: Faction, last: int) -> dict[str, int]:
    """When he first had each supply that the catalog counts. Where supply does not hold, workers stand in."""
    wanted = [item for item in reversed(faction.items) if item.type == SUPPLY]
    first: dict[str, int] = {}
    for step in steps:
        if not wanted:
            break
        is_worker = faction.by_key[step.item].starts_with > 1
        before = step.supply or (step.copy - 1 if is_worker else 0)
        # A worker counts from the next frame, so that a building that begins with him does not follow him.
        while wanted and wanted[-1].copy <= before + (is_worker and step.frame < last):
            reached = wanted.pop()
            first[reached.key] = step.frame + (reached.copy > before)
    return first
