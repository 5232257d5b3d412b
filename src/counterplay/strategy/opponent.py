"""An opponent under fog of war: one live object that is told what was seen, and asked what is coming."""

import warnings
from operator import attrgetter

from counterplay.errors import CounterplayWarning, UsageError
from counterplay.strategy.forecast import Forecast
from counterplay.strategy.game.catalog import RANDOM, Faction, Matchup
from counterplay.strategy.game.clock import Time
from counterplay.strategy.game.item import Place
from counterplay.strategy.history import History
from counterplay.strategy.inference.structs import NEVER
from counterplay.strategy.model import Model
from counterplay.strategy.observation import (
    Observation,
    Verb,
    is_mine,
    names_in,
    observation,
    parse_observation,
    time_in,
)
from counterplay.strategy.scouting_log import ScoutingLog


class ScoutedOpponent:
    """`counterplay.Opponent` is this, with the bundled model as its default."""

    def __init__(
        self,
        matchup: str,
        *,
        model: Model,
        era: str | None = None,
        history: History | None = None,
        strict: bool = True,
        compiled: bool = True,
    ) -> None:
        self.model, self._catalog, self._strict = model, model.catalog, strict
        self._stated = model.catalog.matchup(matchup, or_random=True)
        self.era = model.catalog.era(era)
        factions = model.factions if self._stated.faction is RANDOM else [self._stated.faction]
        forecasters = [*map(model.forecaster, factions)]
        for forecaster in forecasters if compiled else ():
            forecaster.compile()
        self._logs = [
            ScoutingLog(each, Matchup(each.faction, self._stated.opponent), self.era, history)
            for each in forecasters
        ]
        self._ruled_out: dict[ScoutingLog, int] = {}
        """For a Random: the frame from which he is known not to play a log's faction."""
        self.own: dict[str, int] = {}
        """My own build, as far as it was told: the frame at which each item began."""
        self._said_to_be_ignored: set[str] = set()
        self._rounded: dict[int, int] = {}
        """For the frame in which an observation's time on the clock passes, the frame that it was given."""

    def __repr__(self) -> str:
        typed = [each.text(self._catalog.clock) for each in self.observations]
        return f"Opponent('{self.matchup}', {typed})"

    @property
    def matchup(self) -> Matchup:
        """That of a Random changes when a sighting settles his faction."""
        first, *others = self._possible()
        return self._stated if others else first.matchup

    @property
    def factions(self) -> tuple[Faction, ...]:
        """Those that he may still be playing."""
        return tuple(log.faction for log in self._possible())

    @property
    def observations(self) -> tuple[Observation, ...]:
        """Earliest first. Of a bot's many, only those that told something new."""
        first, *others = self._possible()
        noted = [
            *first.observations,
            *(each for log in others for each in log.observations if each.verb != "mine"),
        ]
        return tuple(sorted(noted, key=attrgetter("frame")))

    @property
    def log(self) -> ScoutingLog:
        """His observations and their bounds, once his faction is known."""
        first, *others = self._possible()
        if others:
            raise UsageError(f"{self._stated} is a Random opponent, and no sighting has settled his faction")
        return first

    def seen(
        self,
        item: str,
        at: Time,
        *,
        count: int = 1,
        progress: float | None = None,
        finished: bool = False,
        where: Place | None = None,
        unit_id: int | None = None,
        supply: int | None = None,
    ) -> None:
        """An item was there, or `count` of its type.

        `progress` is the share that was built. `where` is a building's place; for a unit, `proxy` is at my
        base. One `unit_id` counts once. `supply` is that at which he began a building, as in "12 hatch".
        """
        self._note("seen", item, at, count, 1.0 if finished else progress, where, unit_id, supply)

    def ordered(self, item: str, at: Time, *, where: Place | None = None) -> None:
        """An item was first ordered at exactly this time."""
        self._note("ordered", item, at, where=where)

    def destroyed(
        self,
        item: str,
        at: Time,
        *,
        where: Place | None = None,
        unit_id: int | None = None,
        cancelled: bool = False,
    ) -> None:
        """A building is gone: it enables nothing now, and its successor is no further copy."""
        self._note("cancelled" if cancelled else "destroyed", item, at, where=where, unit_id=unit_id)

    def absent(
        self, item: str, at: Time, *, count: int = 1, where: Place | None = None, glance: bool = False
    ) -> None:
        """A scout looked properly, and an item was not there. After a `glance`, it may well have been."""
        self._note("glanced" if glance else "absent", item, at, count, where=where)

    def looked(self, where: Place, at: Time, *, glance: bool = False) -> None:
        """A scout saw all of the main or the natural, so each building not seen so far was absent."""
        if where not in ("main", "natural"):
            raise UsageError(f"{where!r} is not a place to look over: those are main and natural")
        if len(self.factions) == 1:  # Otherwise nothing was there at all, and it was not his base.
            faction, latest = self.log.faction, self.log.known().given.latest
            for item in faction.missable(where):
                if latest[faction.row[item.key]] == NEVER:
                    self.absent(item.key, at, where=where, glance=glance)

    def mine(self, item: str, at: Time, *, count: int = 1) -> None:
        """I began an item, or the `count`-th of its type. He may be answering it."""
        faction = self._my_faction(item)
        self._add_mine(observation(self._catalog, faction, "mine", item, at, count), faction)

    def observe(self, *typed: str) -> None:
        """Observations as players type them: `lair@3:40`, `12 hatch@1:50`, `no den@3:00`, `my core@2:30`."""
        for text in typed:
            if is_mine(text):
                faction = self._my_faction(*names_in(text))
                self._add_mine(parse_observation(self._catalog, faction, text), faction)
            else:
                logs = self._knowing(*names_in(text))
                self._add({each: parse_observation(self._catalog, each.faction, text) for each in logs}, text)
            self._note_rounding(time_in(text))

    def forecast(self, at: Time) -> Forecast:
        """From the observations up to this time. Later ones play no part."""
        frame, logs = self.frame_at(at), self._logs
        if len(logs) > 1:
            logs = [each for each in logs if frame < self._ruled_out.get(each, NEVER)]
        if len(logs) == 1:
            part = logs[0].infer(frame)
            return Forecast((part,), logs[0].matchup, part.frame)
        parts = [each.infer(frame) for each in logs]
        if (latest := max(part.frame for part in parts)) > frame:
            parts = [each.infer(latest) for each in logs]
        return Forecast(parts, self._stated, latest)

    def frame_at(self, at: Time) -> int:
        """The frame of a question. `lair@3:10` is at frame 4523.8, and so is no later than frame 4523."""
        frame = self._catalog.clock.frames(at)
        return self._rounded.get(frame, frame)

    def _note_rounding(self, at: str) -> None:
        clock = self._catalog.clock
        if (during := clock.during(at)) < (nearest := clock.frames(at)):
            self._rounded[during] = nearest

    def _possible(self) -> list[ScoutingLog]:
        return [each for each in self._logs if each not in self._ruled_out]

    def _knowing(self, *names: str) -> list[ScoutingLog]:
        """The logs whose faction has an item of one of these names. A lone one words its own error."""
        if len(self._logs) == 1:
            return self._logs
        knowing = [each for each in self._logs if any(map(each.faction.find, names))]
        if not knowing:
            self._catalog.items([each.faction for each in self._logs], names[0])
        return knowing

    def _note(
        self,
        verb: Verb,
        name: str,
        at: Time,
        count: int = 1,
        progress: float | None = None,
        where: Place | None = None,
        unit_id: int | None = None,
        supply: int | None = None,
    ) -> None:
        said = verb, name, at, count, progress, where, unit_id, supply
        self._add({each: observation(self._catalog, each.faction, *said) for each in self._knowing(name)})
        if isinstance(at, str):
            self._note_rounding(at)

    def _add(self, readings: dict[ScoutingLog, Observation], text: str | None = None) -> None:
        """One observation, as each faction that has its item would read it. A sighting rules out the rest."""
        is_random = len(self._logs) > 1
        for log, new in readings.items():
            if is_random and new.verb not in ("absent", "glanced", "mine"):
                self._rule_out(readings, new, text)
                is_random = False
            if fault := log.add(new, self._strict and len(self._logs) == 1):
                raise self._refusal(new, text, fault)
            if not log.forecaster.tables.reads_all_evidence:
                self._say_what_is_ignored(new)

    def _rule_out(self, readings: dict[ScoutingLog, Observation], new: Observation, text: str | None) -> None:
        faults = {each: self._fault(each, reading) for each, reading in readings.items()}
        if all(faults.values()):
            raise self._refusal(new, text, faults[min(faults, key=self._ruled_out.__contains__)])
        for each in self._logs:
            if each not in readings or (faults[each] and each not in self._ruled_out):
                self._ruled_out[each] = min(self._ruled_out.get(each, new.frame), new.frame)

    def _refusal(self, new: Observation, text: str | None, fault: str | None) -> UsageError:
        return UsageError(f"{text or new.text(self._catalog.clock)!r} cannot be: {fault}")

    def _my_faction(self, *names: str) -> Faction:
        factions = [*self._catalog.factions.values()]
        knowing = (each for each in factions if any(map(each.find, names)))
        return self._stated.opponent or next(knowing, factions[0])

    def _add_mine(self, said: Observation, faction: Faction) -> None:
        copies = faction.copies[said.item.type] if said.item.kind == "building" else [said.item]
        ordered = [each for each in copies if not each.is_given]
        if said.supply:  # Each line of a build is one more building.
            ordered = [
                each for each in ordered if self.own.get(each.key, said.frame) == said.frame
            ] or ordered
        item = max(
            (each for each in ordered if each.copy <= said.count), key=attrgetter("copy"), default=ordered[0]
        )
        for each in ordered[: ordered.index(item) + 1]:
            self.own[each.key] = min(self.own.get(each.key, said.frame), said.frame)
            if each.key in self._catalog.watched:
                self._add(dict.fromkeys(self._logs, Observation("mine", each, said.frame)))

    def _say_what_is_ignored(self, new: Observation) -> None:
        is_unit = new.item.kind == "unit"
        kinds = {
            "your own build": new.verb == "mine",
            "supply": new.supply,
            "numbers of units": is_unit and new.count > 1,
            "where units are": is_unit and new.where,
        }
        for kind in {kind for kind, is_there in kinds.items() if is_there} - self._said_to_be_ignored:
            self._said_to_be_ignored.add(kind)
            message = f"this model is of an older format, and ignores {kind}: train it again to use that"
            warnings.warn(message, CounterplayWarning, stacklevel=4)

    def _fault(self, log: ScoutingLog, new: Observation) -> str | None:
        if log in self._ruled_out:
            return f"other sightings show that he is {' or '.join(each.name for each in self.factions)}"
        return log.impossibility(new) if self._strict else None
