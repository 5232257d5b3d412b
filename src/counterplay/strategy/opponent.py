"""An opponent under fog of war: one live object that is told what was seen, and asked what is coming."""

from operator import attrgetter

from counterplay.errors import UsageError
from counterplay.strategy.forecast import Forecast
from counterplay.strategy.game.catalog import RANDOM, Faction, Matchup
from counterplay.strategy.game.clock import Time
from counterplay.strategy.game.item import Item, Place
from counterplay.strategy.history import History
from counterplay.strategy.inference.structs import NEVER
from counterplay.strategy.model import Model
from counterplay.strategy.observation import Observation, Verb, names_in, observation, parse_observation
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
        noted = (each for log in self._possible() for each in log.observations)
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
    ) -> None:
        """An item was there. `progress` is the share that was built. One `unit_id` counts once."""
        self._note("seen", item, at, count, 1.0 if finished else progress, where, unit_id)

    def ordered(self, item: str, at: Time, *, where: Place | None = None) -> None:
        """An item was first ordered at exactly this time."""
        self._note("ordered", item, at, where=where)

    def absent(self, item: str, at: Time, *, count: int = 1, where: Place | None = None) -> None:
        """A scout looked, and an item was not there. It may still be hidden."""
        self._note("absent", item, at, count, where=where)

    def looked(self, where: Place, at: Time) -> None:
        """A scout saw all of the main or the natural, so each building not seen so far was absent."""
        if where not in ("main", "natural"):
            raise UsageError(f"{where!r} is not a place to look over: those are main and natural")
        if len(self.factions) == 1:  # Otherwise nothing was there at all, and it was not his base.
            faction, latest = self.log.faction, self.log.known().given.latest
            for item in missable(faction, where):
                if latest[faction.row[item.key]] == NEVER:
                    self.absent(item.key, at, where=where)

    def observe(self, *typed: str) -> None:
        """Observations as players type them: `lair@3:40`, `3 hatch@3:30`, `no den@3:00`."""
        for text in typed:
            logs = self._knowing(*names_in(text))
            self._add({each: parse_observation(self._catalog, each.faction, text) for each in logs}, text)

    def forecast(self, at: Time) -> Forecast:
        """From the observations up to this time. Later ones play no part."""
        frame = self._catalog.clock.frames(at)
        logs = [each for each in self._logs if frame < self._ruled_out.get(each, NEVER)]
        beliefs, frames = zip(*[each.belief(frame) for each in logs], strict=True)
        frame = max(frames)
        parts = [each.infer(belief, frame) for each, belief in zip(logs, beliefs, strict=True)]
        return Forecast(parts, self._stated if logs[1:] else logs[0].matchup, frame)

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
    ) -> None:
        self._add(
            {
                each: observation(
                    self._catalog, each.faction, verb, name, at, count, progress, where, unit_id
                )
                for each in self._knowing(name)
            }
        )

    def _add(self, readings: dict[ScoutingLog, Observation], text: str | None = None) -> None:
        """One observation, as each faction that has its item would read it. A sighting rules out the rest."""
        new = next(iter(readings.values()))
        if new.verb != "absent":
            faults = {each: self._fault(each, reading) for each, reading in readings.items()}
            if all(faults.values()):
                fault = faults[min(faults, key=self._ruled_out.__contains__)]
                raise UsageError(f"{text or new.text(self._catalog.clock)!r} cannot be: {fault}")
            for each in self._logs:
                if each not in readings or (faults[each] and each not in self._ruled_out):
                    self._ruled_out[each] = min(self._ruled_out.get(each, new.frame), new.frame)
        for log, reading in readings.items():
            log.add(reading)

    def _fault(self, log: ScoutingLog, new: Observation) -> str | None:
        if log in self._ruled_out:
            return f"other sightings show that he is {' or '.join(each.name for each in self.factions)}"
        return log.impossibility(new) if self._strict else None


def missable(faction: Faction, place: Place) -> list[Item]:
    """The buildings whose absence a look at a whole place tells. At the natural, a hall is the expansion."""
    buildings = faction.items[: faction.building_count]
    plain = [item for item in buildings if not item.of]
    if place == "main":
        return plain
    others = [item for item in plain if item.counts_as or not faction.placed(item, place)]
    return [*others, *(item for item in buildings if item.place == place and item.copy == 1)]
