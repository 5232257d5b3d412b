"""Questions that a bot asks of each forecast, with yes-or-no answers that do not flicker."""

from collections.abc import Callable
from dataclasses import dataclass, field

from counterplay.bots.facts import facts, tiers
from counterplay.bots.kernels import RUSHES_OVER, in_time
from counterplay.broodwar.forecasting import load_model
from counterplay.errors import UsageError, did_you_mean
from counterplay.strategy.forecast import Forecast
from counterplay.strategy.game.catalog import Faction
from counterplay.strategy.game.clock import Time
from counterplay.strategy.game.item import ATTACK
from counterplay.strategy.model import Model

ON = 0.6
RUSH_ON = 0.3
"""Lower, since a rush that is missed ends the game."""
OFF_SHARE = 2 / 3
"""Unless it is told otherwise, a predicate lets go at this share of the probability that set it."""
DETECTION_TAKES = "1:00"
"""About what any race needs for its first static detector, with the building that allows it."""


@dataclass(slots=True)
class Predicate:
    """Call it with each forecast. It holds from when the probability reaches `on` until it is below `off`."""

    question: Callable[[Forecast], float] = field(repr=False)
    on: float = ON
    off: float | None = None
    probability: float = field(default=0, init=False)
    holds: bool = field(default=False, init=False)

    def __post_init__(self) -> None:
        if not 0 <= self._release <= self.on <= 1:
            raise UsageError(f"a predicate needs 0 <= off <= on <= 1, not off={self.off} and on={self.on}")

    def __call__(self, forecast: Forecast) -> bool:
        self.probability = min(self.question(forecast), 1)
        self.holds = self.probability >= (self._release if self.holds else self.on)
        return self.holds

    def __bool__(self) -> bool:
        return self.holds

    @property
    def _release(self) -> float:
        return self.on * OFF_SHARE if self.off is None else self.off


def plays(
    *labels: str,
    labelling: str | None = None,
    on: float = ON,
    off: float | None = None,
    model: Model | None = None,
) -> Predicate:
    """Is his strategy, or his opening, one of these? They come from the first labelling that has them all."""
    model = model or load_model()
    known: dict[str, set[str]] = {}
    for rules in map(model.rulebook.rules, model.factions):
        for name, span in rules.spans.items():
            if labelling in (None, name):
                known.setdefault(name, set()).update(rules.labels[span])
    wanted, everything = set(labels), sorted(set().union(*known.values()))
    if not (known and wanted):
        raise UsageError(f"name one label or more, of {' or '.join(model.rulebook.labellings) or 'a model'}")
    for label in wanted.difference(everything):
        raise UsageError(
            f"{label!r} is not a label.{did_you_mean(label, everything) or f' Try {everything}'}"
        )
    name = next((name for name, has in known.items() if wanted <= has), "")
    if not name:
        raise UsageError(f"{sorted(wanted)} belong to different labellings, so they cannot be added up")
    return Predicate(
        lambda forecast: sum(p for label, p in forecast.labels.get(name, {}).items() if label in wanted),
        on,
        off,
    )


def going(
    item: str, within: Time = "2:00", *, on: float = ON, off: float | None = None, model: Model | None = None
) -> Predicate:
    """Is he going for an item: has he ordered it, or will he within this span?"""
    model = model or load_model()
    keys, span = _timed_keys(model, item), model.catalog.clock.frames(within)

    def ordered(forecast: Forecast, faction: Faction) -> float:
        return forecast.within(keys[faction], span) if faction in keys else 0

    return Predicate(_over_factions(model, ordered), on, off)


def ready(
    item: str, within: Time, *, on: float = ON, off: float | None = None, model: Model | None = None
) -> Predicate:
    """Is an item or a threat finished, or will it be within this span?"""
    model = model or load_model()
    keys, span = _timed_keys(model, item), model.catalog.clock.frames(within)

    def finished(forecast: Forecast, faction: Faction) -> float:
        if faction not in keys:
            return 0
        key = keys[faction]
        ahead = span - faction.by_key[key].build_frames
        if ahead >= 0:
            return forecast.within(key, ahead)
        return forecast.timing(key).by(forecast.frame + ahead) if forecast.frame + ahead >= 0 else 0

    return Predicate(_over_factions(model, finished), on, off)


def warning(
    item: str,
    within: Time = "2:00",
    notice: Time = "0:30",
    *,
    on: float = ON,
    off: float | None = None,
    model: Model | None = None,
) -> Predicate:
    """If there is still this much notice to be had, will an item or a threat be ready within the span?"""
    clock = (model or load_model()).catalog.clock
    if clock.frames(notice) > clock.frames(within):
        raise UsageError(f"a notice of {notice!r} cannot be had within {within!r}")
    soon, too_soon = (ready(item, span, model=model).question for span in (within, notice))
    return Predicate(lambda forecast: in_time(soon(forecast), too_soon(forecast)), on, off)


def needs_detection(
    within: Time = DETECTION_TAKES, *, on: float = ON, off: float | None = None, model: Model | None = None
) -> Predicate:
    """Must I start detection now, if it takes me this long?"""
    return ready("cloak", within, on=on, off=off, model=model)


def next_tier(
    within: Time = "1:00", *, on: float = ON, off: float | None = None, model: Model | None = None
) -> Predicate:
    """Will he have begun the tier above the last that he is known to have, within this span?"""
    model = model or load_model()
    steps = {faction: timed_tiers(model, faction) for faction in model.factions}
    if not any(steps.values()):
        raise UsageError(f"the tiers of {model.catalog.name} are not known: ask about one building instead")
    span = model.catalog.clock.frames(within)

    def begun(forecast: Forecast, faction: Faction) -> float:
        for tier in steps[faction]:
            if not any(forecast.timing(key).known for key in tier):
                # A player picks one way up, so the chances of a tier's buildings nearly exclude each other.
                return min(sum(forecast.within(key, span) for key in tier), 1)
        return 0

    return Predicate(_over_factions(model, begun), on, off)


def rush(
    *, pressure: bool = False, on: float = RUSH_ON, off: float | None = None, model: Model | None = None
) -> Predicate:
    """Is he opening with a rush? With `pressure`, a 9 pool, two Barracks and two Gateways count too."""
    catalog = (model or load_model()).catalog
    if not (labels := facts(catalog, "labels")):
        raise UsageError(f"the rushes of {catalog.name} are not known: name their labels with `plays`")
    wanted = {*labels["rush"], *labels["pressure"] * pressure}

    def question(forecast: Forecast) -> float:
        shares = (sum(odds.get(label, 0) for label in wanted) for odds in forecast.labels.values())
        return max(shares, default=0)

    return Predicate(question, on, off)


def worker_rush(*, on: float = ON, off: float | None = None, model: Model | None = None) -> Predicate:
    """Are his workers attacking me? It is 1 from their arrival until he shows a fighter, or 5:00; else 0."""
    model = model or load_model()
    _timed_keys(model, ATTACK)
    fighters = {
        faction.name: [
            item.key
            for item in faction.items
            if item.walk and not item.starts_with and item.key in model.forecaster(faction).timed
        ]
        for faction in model.factions
    }

    def question(forecast: Forecast) -> float:
        faction, *others = forecast.parts
        if others or forecast.frame > RUSHES_OVER or not forecast.timing(ATTACK).known:
            return 0
        return float(not any(forecast.timing(key).known for key in fighters[faction]))

    return Predicate(question, on, off)


def bunker_rush(*, on: float = RUSH_ON, off: float | None = None, model: Model | None = None) -> Predicate:
    """Will he have begun a Bunker at my base by 5:00?"""
    return Predicate(_early(model or load_model(), "proxy_bunker"), on, off)


def gas_steal(*, on: float = RUSH_ON, off: float | None = None, model: Model | None = None) -> Predicate:
    """Will he have taken my geyser by 5:00?"""
    return Predicate(_early(model or load_model(), "gas_steal"), on, off)


def timed_tiers(model: Model, faction: Faction) -> list[list[str]]:
    timed = model.forecaster(faction).timed
    return [keys for tier in tiers(model.catalog, faction) if (keys := [key for key in tier if key in timed])]


def _timed_keys(model: Model, name: str) -> dict[Faction, str]:
    """What each faction calls an item. One that lacks it never orders it, which a Random may turn out to."""
    items = model.catalog.items(model.factions, name)
    keys = {
        faction: item.key for faction, item in items.items() if item.key in model.forecaster(faction).timed
    }
    if not keys:
        raise UsageError(f"{name!r} cannot be timed: it is there from the start, or the model never saw it")
    return keys


def _early(model: Model, item: str) -> Callable[[Forecast], float]:
    keys = _timed_keys(model, item)

    def ordered(forecast: Forecast, faction: Faction) -> float:
        return forecast.timing(keys[faction]).by(RUSHES_OVER) if faction in keys else 0

    return _over_factions(model, ordered)


def _over_factions(model: Model, ask: Callable[[Forecast, Faction], float]) -> Callable[[Forecast], float]:
    def question(forecast: Forecast) -> float:
        parts = forecast.parts
        return sum(ask(part, model.catalog.factions[name]) for name, part in parts.items()) / len(parts)

    return question
