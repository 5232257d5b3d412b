"""One game's playback: it sets the kernels up, and runs each when its result is first needed."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from counterplay.broodwar.playback import places, roles, verbs
from counterplay.broodwar.playback.hindsight import SITES_KEPT, judge_orders
from counterplay.broodwar.playback.kinds import kinds
from counterplay.broodwar.playback.orders import PLAYER_IDS, WIDEST_MAP, Script, read_script
from counterplay.broodwar.playback.play import play
from counterplay.broodwar.playback.records import MOST_KINDS, MOST_UNITS, SideState, table
from counterplay.broodwar.playback.running import run
from counterplay.broodwar.playback.sight import watch
from counterplay.broodwar.playback.tags import judge_tags, makes_sense
from counterplay.broodwar.playback.visits import visit
from counterplay.broodwar.replay.header import RACES
from counterplay.broodwar.replay.reader import Replay
from counterplay.broodwar.replay.terrain import TILE_PIXELS, Point

LAST_FRAME = 21429
"""15:00. By then so many units have died unnoticed that the estimates say little."""
STARTING_MINERALS = 50
_SLOTS, _MORE_SLOTS = 1 << 11, 1 << 13
_NO_FIELDS = np.zeros((3, 0), np.int64)
_NOWHERE = (-4 * WIDEST_MAP, 0)
_EDGE_PIXELS = 400


class Entrant(NamedTuple):
    """Whoever owns one base: a player, or a team with shared control."""

    ids: tuple[int, ...]
    """The player ids that his commands carry."""
    race: str
    start: Point | None
    end: int
    """The frame at which his game was over."""


@dataclass(frozen=True, eq=False)
class PlayedGame:
    """Lists here have an entry for each entrant. In records, the first entrant has seat 1."""

    replay: Replay
    entrants: tuple[Entrant, ...]
    from_start: bool
    until: int = LAST_FRAME
    _cut: list["PlayedGame"] = field(default_factory=list, init=False)

    def up_to(self, frame: int) -> "PlayedGame":
        """The match cut short. The last one is kept, since both of its sides are often asked for."""
        frame = max(frame, 0)
        if frame < self.until and not (self._cut and self._cut[0].until == frame):
            self._cut[:] = [replace(self, until=frame)]
        return self._cut[0] if frame < self.until else self

    @cached_property
    def ends(self) -> list[int]:
        return [max(min(entrant.end, self.until), 0) for entrant in self.entrants]

    @cached_property
    def script(self) -> Script:
        """The orders and tags, with all that hindsight shows of them."""
        seats = np.zeros(PLAYER_IDS, np.int32)
        for seat, entrant in enumerate(self.entrants, 1):
            seats[[each for each in entrant.ids if each < PLAYER_IDS]] = seat
        script = read_script(self.replay.stream or b"", seats, max(self.ends), is_one_of_many=self._is_cut)
        orders, tags, known = script.orders, script.tags, kinds().table
        # Since 1.21 a game may have room for twice as many units, and then its tags are laid out for more.
        high_tags = np.count_nonzero(tags["number"] >= _MORE_SLOTS)
        is_roomy = self.replay.header.generation == "1.21" and 2 * high_tags >= len(tags)
        slots = _MORE_SLOTS if is_roomy else _SLOTS
        if self.from_start and not makes_sense(tags, slots):
            script, tags = script._replace(tags=tags[:1], is_senseless=True), tags[:1]
            orders["count"] = orders["actors"] = orders["target"] = script.tag_rows[:] = 0
        tags[0] = 0
        races = np.array([0, *(RACES.index(entrant.race) for entrant in self.entrants)])
        fields = (
            np.array(self.replay.terrain.fields, np.int64, order="C") if self.replay.terrain else _NO_FIELDS
        )
        run(judge_tags, orders, tags, script.tag_rows, slots, known, races, fields, is_large=script.is_large)
        latest = np.zeros((len(races), MOST_KINDS), np.int64)
        sites = np.zeros((len(races), SITES_KEPT), np.int64)
        run(judge_orders, orders, tags, known, races, latest, sites, is_large=script.is_large)
        return script

    @cached_property
    def has_tags(self) -> list[bool]:
        """Whether each player's orders name their actors, as those of a real game do."""
        orders = self.script.orders
        making = np.flatnonzero(orders["verb"] <= verbs.MORPH)
        votes = np.where(orders["count"][making], 1, -1)
        return [
            bool(vote >= 0) for vote in np.bincount(orders["seat"][making], votes, len(self.entrants) + 1)[1:]
        ]

    @property
    def has_sight(self) -> bool:
        is_whole_duel = len(self.entrants) == 2 and self.from_start and self.replay.stream is not None
        return is_whole_duel and all(self.homes) and not self.script.is_senseless

    @cached_property
    def homes(self) -> list[Point | None]:
        """Start locations. Without a map, the first thing that a player sent a worker to is near enough."""
        homes = [entrant.start and _on_map(entrant.start) for entrant in self.entrants]
        for index in (index for index, home in enumerate(homes) if not home):
            orders = self.script.orders
            is_sent_to_a_unit = (orders["verb"] == verbs.MOVE) & (orders["target"] > 0)
            at_home = (orders["verb"] == verbs.BUILD) | is_sent_to_a_unit
            sites = orders[at_home & (orders["seat"] == index + 1)][["x", "y"]][:1].tolist()
            homes[index] = _on_map(sites[0]) if sites else None
        return homes

    @cached_property
    def naturals(self) -> list[Point | None]:
        terrain, orders = self.replay.terrain, self.script.orders
        halls, naturals = places.hall_sites(orders), []
        for seat, home in enumerate(self.homes, 1):
            natural = None
            if terrain and terrain.starts and home:
                natural = places.first_expansion(
                    terrain, home, [(x, y) for owner, x, y in halls if owner == seat]
                )
                natural = natural or places.busiest_base(terrain, home, orders, seat)
            naturals.append(natural and _on_map(natural))
        return naturals

    @cached_property
    def lands(self) -> list[places.Land | None]:
        return [home and self._land(index, home) for index, home in enumerate(self.homes)]

    @cached_property
    def played(self) -> Any:
        """A `SideState` record for each entrant, with his units and their ways."""
        players, script = table(SideState, len(self.entrants)), self.script
        for index, entrant in enumerate(self.entrants):
            starting = kinds().starting[entrant.race]
            self._seat(players[index], index, starting[1])
            run(
                play,
                players[index : index + 1],
                np.array(starting),
                script.orders,
                script.tags,
                is_large=script.is_large or self._is_cut,
            )
        return players

    @cached_property
    def watched(self) -> Any:
        """The same records, once each has what the other saw of it."""
        run(watch, self.played, self.script.orders, self.script.tags, is_large=True)
        return self.played

    @cached_property
    def visited(self) -> Any:
        """The same records, with looks and attacks."""
        run(visit, self.played, is_large=self.script.is_large or self._is_cut)
        return self.played

    def units(self, index: int) -> Any:
        """A player's `Unit` records."""
        me = self.played[index]
        return me["units"][1 : me["unit_count"] + 1]

    @property
    def _is_cut(self) -> bool:
        """Whoever asks for a game up to one frame will ask for many."""
        return self.until < LAST_FRAME

    def _seat(self, me: Any, index: int, worker: int) -> None:
        """Fill in a player's record as it is before the game."""
        me["seat"], me["end"] = index + 1, self.ends[index]
        me["race"] = RACES.index(self.entrants[index].race)
        me["kinds"], me["worker"], me["scanner"] = kinds().table, worker, kinds().rows["comsat_station"]
        me["minerals"], me["leg_count"] = STARTING_MINERALS, MOST_UNITS
        width, height = (min(tiles * TILE_PIXELS, WIDEST_MAP) for tiles in self.replay.header.map_tiles)
        x, y = me["x"], me["y"] = self.homes[index] or (0, 0)
        # A start location lies towards the edge of the map, and its main's ground inwards of it.
        me["middle_x"] = max(min(x, width - _EDGE_PIXELS), _EDGE_PIXELS)
        me["middle_y"] = max(min(y, height - _EDGE_PIXELS), _EDGE_PIXELS)
        me["natural_x"], me["natural_y"] = self.naturals[index] or _NOWHERE
        is_duel = len(self.entrants) == 2
        me["enemy_x"], me["enemy_y"] = (is_duel and self.homes[1 - index]) or _NOWHERE
        for place, owner in enumerate([index, 1 - index] if is_duel else [index]):
            if (start := self.homes[owner]) and (natural := self.naturals[owner]):
                door = _on_map(places.door(start, natural, (width // 2, height // 2)))
                me["mains"][place] = *start, *door, math.dist(start, door)

    def _land(self, index: int, home: Point) -> places.Land:
        terrain, natural, units = self.replay.terrain, self.naturals[index], self.units(index)
        enemies = [enemy] if len(self.homes) == 2 and (enemy := self.homes[1 - index]) else []
        bases = [(natural, 0)] if natural else []
        halls = units[np.flatnonzero(kinds().table["role"][units["kind"]] == roles.HALL)]
        for x, y, begun in zip(
            *(halls[name].tolist() for name in ("site_x", "site_y", "begun")), strict=True
        ):
            # A hall at the enemy's door is there to make units, whatever it could mine.
            is_apart = all(math.dist((x, y), other) > places.BASE_PIXELS for other in (home, *dict(bases)))
            is_safe = all(
                math.dist((x, y), enemy) > places.MAIN_PIXELS + places.BASE_PIXELS for enemy in enemies
            )
            if is_apart and is_safe and (not terrain or terrain.is_base((x, y))):
                bases.append(((x, y), begun))
        return places.Land(home, bases, enemies)


def _on_map(point: Point) -> Point:
    return min(max(point[0], 0), WIDEST_MAP - 1), min(max(point[1], 0), WIDEST_MAP - 1)
