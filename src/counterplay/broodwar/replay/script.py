"""Made-up games that play back like real ones: with workers, selections, scouts and attacks."""

import math
import re
import struct
from collections.abc import Mapping
from dataclasses import dataclass
from operator import attrgetter

from counterplay.broodwar import CLOCK, bundled
from counterplay.broodwar.build_order import centre_of
from counterplay.broodwar.replay import writer
from counterplay.broodwar.replay.terrain import Point
from counterplay.errors import UsageError

_ENTRY = re.compile(r"(?:(\d+) )?(\d+:\d\d) (?:(\d+) )?(\w+)(?: (\w+))?")
_SELECT, _RIGHT_CLICK, _MOST_SELECTED = 0x09, 0x14, 12
_FIRST_TAG = 2048 + 1700
"""The game hands out tags downwards, in the order in which units appear."""
_SCOUTING_FRAMES, _HATCHING_FRAMES = 1500, 30


@dataclass(eq=False)
class _Unit:
    key: str
    born: int
    ready: int = 0


_Click = tuple[Point, _Unit | None]
"""A place in pixels, and what stands there."""


def seats(*players: tuple[str, str, str]) -> list[writer.Seat]:
    """The seats of a duel, for `replay_bytes`, from each player's name, race and script.

    A script is a build as players write it: `9 0:54 overlord, 12 1:38 hatchery natural, 2:52 6 zergling`.
    Workers are made as the supplies call for them. `2:00 scout` sends one to the enemy's main and back, and
    `6:30 attack` sends the army to his natural.
    """
    actors = [_Actor(seat, race, script) for seat, (_, race, script) in enumerate(players)]
    units = sorted((unit for actor in actors for unit in actor.units), key=attrgetter("born"))
    tags = {unit: _FIRST_TAG - age for age, unit in enumerate(units)}
    return [
        writer.Seat(name, race, actor.commands(tags))
        for (name, race, _), actor in zip(players, actors, strict=True)
    ]


class _Actor:
    """Plays one script."""

    def __init__(self, seat: int, race: str, script: str) -> None:
        self._seat, self._race, self._facts = seat, race, bundled.table("units")[race]
        self._faction = bundled.rulebook().catalog.faction(race)
        self._worker = next(key for key, facts in self._facts.items() if facts.get("role") == "worker")
        self._orders: list[tuple[int, list[_Unit], bytes | _Click]] = []
        self.units: list[_Unit] = []
        self._minerals = writer.field(seat, "main"), self._add("minerals", -1)
        for item in self._faction.by_key.values():
            self.units += [_Unit(item.key, 0) for _ in range(item.starts_with * (item.copy == 1))]
        self._tell(0, self._ready([self._worker], 0), self._minerals)
        self._supply, self._geysers, last = 4.0, iter(("main", "natural", "third")), 0
        for number, entry in enumerate(" ".join(script.split()).split(", ")):
            if not (match := _ENTRY.fullmatch(entry)):
                raise UsageError(f"{entry!r} is not like '12 1:38 hatchery natural'")
            supply, time, count, name, place = match.groups()
            frame, workers = CLOCK.frames(time), int(supply or 0) - math.ceil(self._supply)
            for step in range(workers):
                self._make(self._worker, last + (frame - last) * (2 * step + bool(last)) // (2 * workers) + 1)
            self._act(name, frame, int(count or 1), place, number)
            last = frame

    def commands(self, tags: Mapping[_Unit, int]) -> list[writer.Command]:
        commands = []
        for frame, units, order in self._orders:
            if not isinstance(order, bytes):
                point, target = order
                order = struct.pack("<B4Hx", _RIGHT_CLICK, *point, tags[target] if target else 0, 0)
            selection = struct.pack(f"<BB{len(units)}H", _SELECT, len(units), *map(tags.get, units))
            commands += [(frame, selection), (frame, order)]
        return commands

    def _act(self, name: str, frame: int, count: int, place: str | None, number: int) -> None:
        if name == "scout":
            scout = self._take(self._worker, frame, busy_for=2 * _SCOUTING_FRAMES)
            self._tell(frame, [scout], (writer.middle(1 - self._seat, "main"), None))
            self._tell(frame + _SCOUTING_FRAMES, [scout], self._minerals)
        elif name == "attack":
            fighters = [
                key for key, facts in self._facts.items() if "supply" in facts and "role" not in facts
            ]
            army = self._ready(fighters, frame)[-_MOST_SELECTED:]
            self._tell(frame, army, (writer.middle(1 - self._seat, "natural"), None))
        else:
            key = bundled.rulebook().catalog.item(self._faction, name).type
            x, y = writer.tile(self._seat, place) if place else writer.site(self._seat, number)
            if place and self._facts[key].get("role") != "hall":
                # Each beside the last, and clear of the hall.
                x, y = x + 4 * (1 + number % 3), y + 3 * (number // 3 % 3)
            for _ in range(count // 2 or 1 if self._facts[key].get("pair") else count):
                self._make(key, frame, (x, y))

    def _make(self, key: str, frame: int, site: Point = (0, 0)) -> None:
        item, facts = self._faction.by_key[key], self._facts[key]
        by, frames = facts.get("by", "larva"), item.build_frames
        is_morph = self._race == "Zerg" and item.kind != "upgrade"
        maker = self._add(by, frame) if by == "larva" else self._take(by, frame, busy_for=frames)
        if facts.get("role") == "gas":
            site = writer.geyser(self._seat, next(self._geysers))
            drawers = [self._take(self._worker, frame + frames, busy_for=1 << 20) for _ in range(3)]
            self._tell(frame + frames + 60, drawers, (centre_of(*site, (4, 2)), self._add("geyser", -1)))
        if by == self._worker:
            self._tell(max(frame - _walk(self._seat, site), 0), [maker], (centre_of(*site, (2, 2)), None))
        self._tell(frame, [maker], writer.order(self._race, key, site))
        self._supply += facts.get("supply", 0) * (1 + facts.get("pair", 0))
        if is_morph:
            self._supply -= self._facts.get(by, {}).get("supply", 0)
            made = maker
            made.key, made.ready = key, frame + frames
        else:
            made = self._add(key, frame)
            made.ready = maker.ready
        if key == self._worker:
            self._tell(made.ready + _HATCHING_FRAMES * is_morph, [made], self._minerals)
        elif by == self._worker and not is_morph:
            self._tell(frame + 60 + frames * (self._race == "Terran"), [maker], self._minerals)

    def _add(self, key: str, frame: int) -> _Unit:
        self.units.append(unit := _Unit(key, frame))
        return unit

    def _ready(self, keys: list[str], frame: int) -> list[_Unit]:
        return [unit for unit in self.units if unit.key in keys and unit.ready <= frame]

    def _take(self, key: str, frame: int, busy_for: int) -> _Unit:
        """The one of a kind that is free soonest."""
        if not (units := [unit for unit in self.units if unit.key == key]):
            raise UsageError(f"at {CLOCK.text(frame)} the script needs a {key}, and has none")
        unit = min(units, key=attrgetter("ready"))
        unit.ready = max(unit.ready, frame) + busy_for
        return unit

    def _tell(self, frame: int, units: list[_Unit], order: bytes | _Click) -> None:
        self._orders.append((frame, units, order))


def _walk(seat: int, site: Point) -> int:
    """A worker covers a tile in seven frames, and starts from the far side of his hall."""
    return 7 * round(math.dist(writer.tile(seat, "main"), site) + 8)
