"""An opponent under fog of war: one live object that is told what was seen, and asked what is coming."""

from collections.abc import Sequence
from operator import attrgetter

from counterplay.errors import UsageError
from counterplay.strategy.forecast import Forecast
from counterplay.strategy.game.catalog import Faction, Matchup
from counterplay.strategy.game.clock import Time
from counterplay.strategy.game.item import Place
from counterplay.strategy.history import History
from counterplay.strategy.inference.bounding import missable
from counterplay.strategy.inference.forecaster import Outlook
from counterplay.strategy.model import Model
from counterplay.strategy.notebook import Notebook
from counterplay.strategy.observation import Observation, Verb, names_in, observation, parse_observation
from counterplay.strategy.unknown_faction import (
    RANDOM,
    MixedForecast,
    matchup_or_random,
    no_such_item,
    trained_factions,
)


class Opponent:
    def __init__(
        self,
        matchup: str,
        *,
        model: Model,
        era: str | None = None,
        history: History | None = None,
        strict: bool = True,
    ) -> None:
        """`matchup` names this opponent first: `ZvT` is a Zerg who faces a Terran, and `RvT` a Random.

        With `strict`, an observation that the game cannot produce is refused. Without, it is moved to the
        nearest time that the game can: a bot has nobody to correct it.
        """
        self.model, self._catalog, self._strict = model, model.catalog, strict
        self._stated = matchup_or_random(model.catalog, matchup)
        self.era = model.catalog.era(era)
        factions = trained_factions(model) if self._stated.faction is RANDOM else [self._stated.faction]
        self._notebooks = [
            Notebook(model.forecaster(each), Matchup(each, self._stated.opponent), self.era, history)
            for each in factions
        ]
        self._ruled_out: dict[Notebook, int] = {}
        """For a Random: the frame from which he is known not to play a notebook's faction."""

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
        return tuple(notebook.faction for notebook in self._possible())

    @property
    def observations(self) -> tuple[Observation, ...]:
        """Earliest first. Of a bot's many, only those that told something new."""
        noted = (each for notebook in self._possible() for each in notebook.observations)
        return tuple(sorted(noted, key=attrgetter("frame")))

    @property
    def notebook(self) -> Notebook:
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
            for item in self.notebook.not_yet_seen(missable(self.notebook.faction, where)):
                self.absent(item.key, at, where=where)

    def observe(self, *typed: str) -> None:
        """Observations as players type them: `lair@3:40`, `3 hatch@3:30`, `no den@3:00`."""
        for text in typed:
            notebooks = self._knowing(*names_in(text))
            self._add(
                {each: parse_observation(self._catalog, each.faction, text) for each in notebooks}, text
            )

    def add(self, new: Observation, text: str | None = None) -> None:
        own = [each for each in self._notebooks if each.faction.by_key.get(new.item.key) is new.item]
        self._add(dict.fromkeys(own or self._knowing(new.item.key), new), text)

    def forecast(self, at: Time) -> Forecast:
        """From the observations up to this time. Later ones play no part."""
        frame = self._catalog.clock.frames(at)
        if len(self._notebooks) == 1:
            return self._notebooks[0].forecast(frame)
        possible = [each for each in self._notebooks if frame < self._ruled_out.get(each, frame + 1)]
        parts = [each.forecast(frame) for each in possible]
        if (latest := max(part.frame for part in parts)) > frame:
            parts = [each.forecast(latest) for each in possible]
        return MixedForecast(parts, self._stated) if len(parts) > 1 else parts[0]

    def outlook(self, cases: Sequence[Sequence[Observation]], frame: int) -> Outlook:
        """What would be forecast after each of several sets of observations, in place of its own."""
        return self.notebook.outlook(cases, frame)

    def _possible(self) -> list[Notebook]:
        return [each for each in self._notebooks if each not in self._ruled_out]

    def _knowing(self, *names: str) -> list[Notebook]:
        """The notebooks whose faction has an item of one of these names. A lone one words its own error."""
        if len(self._notebooks) == 1:
            return self._notebooks
        if knowing := [each for each in self._notebooks if any(map(each.faction.find, names))]:
            return knowing
        raise no_such_item(self._catalog, self.factions, names[0])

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

    def _add(self, readings: dict[Notebook, Observation], text: str | None = None) -> None:
        """One observation, as each faction that has its item would read it. A sighting rules out the rest."""
        new = next(iter(readings.values()))
        if new.verb != "absent":
            faults = {each: self._fault(each, reading) for each, reading in readings.items()}
            if all(faults.values()):
                fault = faults[min(faults, key=self._ruled_out.__contains__)]
                raise UsageError(f"{text or new.text(self._catalog.clock)!r} cannot be: {fault}")
            for each in self._notebooks:
                if each not in readings or (faults[each] and each not in self._ruled_out):
                    self._ruled_out[each] = min(self._ruled_out.get(each, new.frame), new.frame)
        for notebook, reading in readings.items():
            notebook.add(reading)

    def _fault(self, notebook: Notebook, new: Observation) -> str | None:
        if notebook in self._ruled_out:
            return f"other sightings show that he is {' or '.join(each.name for each in self.factions)}"
        return notebook.impossibility(new) if self._strict else None
