"""One game's playback: it sets the kernels up, and runs each when its result is first needed."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from counterplay.broodwar.playback import verbs
from counterplay.broodwar.playback.bases import find_natural
from counterplay.broodwar.playback.hindsight import SITES_KEPT, judge_orders
from counterplay.broodwar.playback.tags import judge_tags
from counterplay.broodwar.playback.kinds import kinds
from counterplay.broodwar.playback.orders import PLAYER_IDS, Script, read_script
from counterplay.broodwar.playback.play import play
from counterplay.broodwar.playback.records import MOST_KINDS, MOST_LEGS, MOST_UNITS, NEVER, Player, table
from counterplay.broodwar.playback.sight import watch
from counterplay.broodwar.playback.visits import MAIN_RADIUS, NATURAL_RADIUS
from counterplay.broodwar.replay.header import RACES
from counterplay.broodwar.replay.reader import Replay
from counterplay.broodwar.replay.terrain import TILE_PIXELS, Point
from counterplay.compiled import compiled

P = np.zeros(60)
LAST_FRAME = 21429
"""15:00. By then so many units have died unnoticed that the estimates say little."""
_SLOTS, _SLOTS_1_21 = 1 << 11, 1 << 13
_NO_FIELDS = np.zeros((3, 0), np.int64)
_WIDEST_MAP = 256 * TILE_PIXELS


class Entrant(NamedTuple):
    """Whoever owns one base: a player, or a team with shared control."""

    ids: tuple[int, ...]
    """The player ids that his commands carry."""
    race: str
    start: Point | None
    end: int
    """The frame at which his game was over."""


@dataclass(frozen=True, eq=False)
class Match:
    replay: Replay
    entrants: tuple[Entrant, ...]
    from_start: bool
    until: int = LAST_FRAME

    def up_to(self, frame: int) -> "Match":
        return self if frame >= self.until else replace(self, until=max(frame, 0))

    @cached_property
    def ends(self) -> list[int]:
        return [max(min(entrant.end, self.until), 0) for entrant in self.entrants]

    @cached_property
    def script(self) -> Script:
        """The orders and tags, with all that hindsight shows of them."""
        seats = np.zeros(PLAYER_IDS, np.int32)
        for seat, entrant in enumerate(self.entrants, 1):
            seats[[each for each in entrant.ids if each < PLAYER_IDS]] = seat
        script = orders, tags, tag_rows = read_script(self.replay.stream or b"", seats, max(self.ends))
        races = np.array([0, *(RACES.index(entrant.race) for entrant in self.entrants)], np.int32)
        # Since 1.21 a game may have room for twice as many units, and then its tags are laid out for more.
        is_roomy = (
            self.replay.header.generation == "1.21" and len(tags) > 1 and tags["number"][1] >= _SLOTS_1_21
        )
        fields = np.ascontiguousarray(self.replay.terrain.fields) if self.replay.terrain else _NO_FIELDS
        compiled(judge_tags)(orders, tags, tag_rows, _SLOTS_1_21 if is_roomy else _SLOTS, kinds().table, races, fields)
        latest, sites = (
            np.zeros((len(races), MOST_KINDS), np.int32),
            np.zeros((len(races), SITES_KEPT), np.int32),
        )
        compiled(judge_orders)(orders, tags, kinds().table, races, latest, sites)
        return script

    @cached_property
    def homes(self) -> list[Point | None]:
        """Start locations. Without a map, the first thing that a player sent a worker to is near enough."""
        homes = [entrant.start and _on_map(entrant.start) for entrant in self.entrants]
        for seat in (seat for seat, home in enumerate(homes) if not home):
            orders = self.script.orders
            at_home = (orders["verb"] == verbs.BUILD) | (orders["verb"] == verbs.MOVE) & (
                orders["target"] > 0
            )
            sites = orders[at_home & (orders["seat"] == seat + 1)][["x", "y"]][:1].tolist()
            homes[seat] = _on_map(sites[0]) if sites else None
        return homes

    @cached_property
    def naturals(self) -> list[Point | None]:
        terrain = self.replay.terrain
        found = [find_natural(terrain, home, self.script.orders, seat) if terrain and home else None for seat, home in enumerate(self.homes, 1)]
        return [natural and _on_map(natural) for natural in found]

    @cached_property
    def played(self) -> Any:
        """A `Player` record for each entrant, with his units and their ways."""
        players, known = table(Player, len(self.entrants)), kinds()
        for seat, entrant in enumerate(self.entrants):
            me, starting = players[seat], known.starting[entrant.race]
            home = self.homes[seat] or (0, 0)
            natural = self.naturals[seat] or (-NEVER // 4, 0)
            me["seat"], me["end"], me["worker"] = seat + 1, self.ends[seat], starting[1]
            me["zerg"], me["minerals"], me["leg_count"] = entrant.race == "Zerg", 50, MOST_UNITS
            me["x"], me["y"] = home
            me["scanner"] = known.rows["comsat_station"]
            me["middle_x"], me["middle_y"] = self._middle(home)
            me["natural_x"], me["natural_y"] = natural
            me["enemy_x"], me["enemy_y"] = (len(players) == 2 and self.homes[1 - seat]) or (-NEVER // 4, 0)
            furthest = max(math.dist(home, self.naturals[seat] or home) + NATURAL_RADIUS, MAIN_RADIUS)
            me["reach"] = furthest * math.sqrt(2)
            for place, other in enumerate([seat, 1 - seat] if len(players) == 2 else [seat]):
                if (start := self.homes[other]) and (door := self.naturals[other]):
                    me["mains"][place] = *start, *self._door(start, door)
            me["kinds"] = known.table
            me["p"] = P
            compiled(play)(players[seat : seat + 1], np.array(starting), self.script.orders, self.script.tags)
        return players

    @cached_property
    def watched(self) -> Any:
        """The same records, once each has what the other saw of it."""
        compiled(watch)(self.played, self.script.orders, self.script.tags)
        return self.played

    @cached_property
    def has_tags(self) -> list[bool]:
        """Whether each player's orders name units as a real game's do."""
        orders = self.script.orders
        making = orders[["seat", "count"]][orders["verb"] <= verbs.MORPH]
        named = np.bincount(making["seat"], making["count"] > 0, len(self.entrants) + 1)
        return (2 * named > np.bincount(making["seat"], minlength=len(named))).tolist()[1:]

    @cached_property
    def has_sight(self) -> bool:
        return len(self.entrants) == 2 and self.from_start and all(self.homes)

    def is_rich(self, seat: int) -> bool:
        terrain, start = self.replay.terrain, self.entrants[seat].start
        return bool(terrain and start and terrain.is_rich_at(start))

    def why_no_supply(self, seat: int) -> str | None:
        entrant = self.entrants[seat]
        if not self.from_start:
            return "the game was loaded from a save, so its start is missing"
        if len(entrant.ids) > 1:
            return "a team with shared control starts with more than one player does"
        if entrant.race != "Zerg" and self.is_rich(seat):
            return "income on a money map is too uncertain to tell which workers were made"
        return None

    def missing(self, seat: int) -> tuple[str, ...]:
        if self.replay.stream is None:
            return ("The replay's commands were not kept, so it cannot be played back.",)
        me, notes = self.played[seat], []
        if reason := self.why_no_supply(seat):
            notes.append(f"There is no supply: {reason}.")
        if not self.entrants[seat].start:
            notes.append(
                "The map is damaged, so places are guessed from the orders, and naturals are unknown."
            )
        if not self.has_tags[seat]:
            notes.append(
                "His orders do not say which units got them, so counts are rough and scouting is unknown."
            )
        if len(self.entrants) != 2 or not self.from_start:
            notes.append("Sight and attacks are worked out only for whole duels.")
        if me["unit_count"] == MOST_UNITS - 1 or me["leg_count"] == MOST_LEGS - 1:
            notes.append("He made or moved more units than the playback holds, so the last are missing.")
        return tuple(notes)

    def _door(self, start: Point, natural: Point) -> Point:
        """The way into a main leads past its natural, on the side towards the middle of the map."""
        here = complex(*natural) + P[40] * (complex(*start) - complex(*natural))
        inward = complex(*self.replay.header.map_tiles) * TILE_PIXELS / 2 - here
        door = here + P[41] * inward / max(abs(inward), P[41], 1)
        return _on_map((round(door.real), round(door.imag)))

    def _middle(self, home: Point) -> Point:
        """Of a main's ground: a start location lies towards the edge of the map."""
        width, height = (tiles * TILE_PIXELS for tiles in self.replay.header.map_tiles)
        return max(min(home[0], width - 400), 400), max(min(home[1], height - 400), 400)


def _on_map(point: Point) -> Point:
    return point[0] % _WIDEST_MAP, point[1] % _WIDEST_MAP
