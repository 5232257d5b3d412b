"""Advice on a Brood War forecast, from `data/dangers.toml`, and the words in which a player is told it."""

from collections.abc import Sequence
from functools import cache

from counterplay.broodwar import CLOCK, bundled
from counterplay.broodwar.notation import plural
from counterplay.errors import UsageError
from counterplay.files import named
from counterplay.strategy.advice import Advice
from counterplay.strategy.answers import Answer, DangerTable, Deadline, is_past, main_unit
from counterplay.strategy.forecast import Forecast
from counterplay.strategy.game.catalog import Catalog
from counterplay.strategy.game.clock import Time
from counterplay.strategy.game.item import ATTACK, Item
from counterplay.strategy.opponent import ScoutedOpponent
from counterplay.text import percent
from counterplay.validation import checked

MOST_UNITS = 3
_AT_ONCE = CLOCK.frames("0:03")


def advise(subject: ScoutedOpponent | Forecast, at: Time | None = None, *, explain: bool = True) -> Advice:
    """What to do about an opponent: my answers to each danger, and when to start them.

    For an `Opponent`, it is as of `at` or of his last observation. With `explain`, which takes a few dozen
    more forecasts, it also has what moved the forecast and what to scout next. For a replay's `Forecast`, my
    own build is that of the game's other side.
    """
    if isinstance(subject, Forecast):
        if at is not None:
            raise UsageError("a Forecast has its own time: give `at` only with an Opponent")
        return Advice.of_forecast(subject, _table_for(subject.catalog))
    if not isinstance(subject, ScoutedOpponent):
        raise UsageError(f"advice is on an Opponent or a Forecast, not on a {type(subject).__name__}")
    return Advice.of_scouting(subject, at, _table_for(subject.model.catalog), explain)


@cache
def danger_table() -> DangerTable:
    with named(bundled.FOLDER / "dangers.toml"):
        return checked(bundled.table("dangers"), DangerTable, "the file", mapping="a table")


def _table_for(catalog: Catalog) -> DangerTable:
    return danger_table() if catalog.name == "Brood War" else DangerTable()


def attack_text(forecast: Forecast) -> str | None:
    """When his first attack reaches me, and with what. None if it is past, or the model cannot tell."""
    attack, clock = forecast.timings.get(ATTACK), forecast.clock
    if attack is None or attack.low is None or attack.median is None or attack.high is None:
        return None
    if is_past(attack, forecast):
        return None
    low, median, high = map(clock.text, (attack.low, attack.median, attack.high))
    when = f"reaches you about {median} ({low} to {high})"
    if attack.known:
        when = "has reached you"
    elif attack.median <= forecast.frame:
        when = "is due now"
    chance = "" if attack.known else f"{percent(attack.probability)}: "
    return ", with ".join(filter(None, (chance + when, _army_text(forecast))))


def attack_in_short(forecast: Forecast) -> str:
    """Such as "7:00 Mutalisks". Empty unless his first attack is likely, and yet to come."""
    attack = forecast.timings.get(ATTACK)
    if not attack or attack.known or attack.median is None or attack.probability < 0.5:
        return ""
    if is_past(attack, forecast):
        return ""
    unit = main_unit(attack, forecast, _table_for(forecast.catalog)) or next(iter(forecast.army()), None)
    time = forecast.clock.text(attack.median)
    return f"{time} {plural(forecast.timings[unit].item.name)}" if unit else time


def _army_text(forecast: Forecast) -> str:
    """Such as "8 Zerglings (6 to 12), 2 Hydralisks (0 to 5)". What he probably lacks is left out."""
    army, words = forecast.army(), []
    for key, count in [pair for pair in army.items() if pair[1].median][:MOST_UNITS]:
        name = forecast.timings[key].item.name
        if count.most == 1:  # The model tells only whether he has any.
            words.append(plural(name))
            continue
        low, median, high = (f"{n}{'+' * (n == count.most)}" for n in (count.low, count.median, count.high))
        spread = f" ({low} to {high})" * (low != high)
        words.append(f"{median} {name if median == '1' else plural(name)}{spread}")
    return ", ".join(words)


def answer_text(answer: Answer, now: int) -> str:
    """Such as "start an Engineering Bay by 4:35, a Missile Turret by 5:13". `now` is the forecast's frame."""
    ready = f"ready at {CLOCK.text(answer.ready)}"
    if not answer.start:
        item, name = answer.item, _named(answer.item)
        if answer.ready > now:
            return f"{name} under way, {ready}"
        if item.kind != "unit":
            return f"you have {name}"
        return f"use your {name}" if item.starts_with else f"keep making {name}"
    late = f" ({ready}, {CLOCK.text(answer.late)} late)" * (answer.late > _AT_ONCE)
    return f"start {_steps(answer.start, now)}{late}"


def _steps(start: Sequence[Deadline], now: int) -> str:
    return ", ".join(
        f"{_named(item)} {'now' if frame <= now + _AT_ONCE else f'by {CLOCK.text(frame)}'}"
        for item, frame in start
    )


def _named(item: Item) -> str:
    if item.kind == "building":
        return f"{'an' if item.name[0] in 'AEIOU' else 'a'} {item.name}"
    return plural(item.name) if item.kind == "unit" else item.name
