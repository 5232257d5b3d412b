"""The few moments of a game that mattered to one player, told to him."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from operator import attrgetter

from counterplay.broodwar import CLOCK
from counterplay.broodwar.playback import Side
from counterplay.broodwar.playback.results import Attack, Sighting
from counterplay.broodwar.replay.terrain import Point
from counterplay.review import dangers
from counterplay.review import wording as say
from counterplay.review.dangers import UnitArrival
from counterplay.review.result import Moment, Read, Review
from counterplay.review.scouting import OPENING_FRAMES, first_seen, site
from counterplay.review.wording import clock
from counterplay.text import percent

_MOST_DANGERS = 3
_LIKELY = 0.5
_A_TURN = 0.1
"""A sighting turns the forecast if it adds this much to the likeliest label."""
_SCOUTING_IS_DUE, _PLANS_SHOW, _EARLY = (CLOCK.frames(time) for time in ("3:00", "4:00", "6:00"))
_A_VISIT = CLOCK.frames("1:00")
_NOTICE = CLOCK.frames("0:20")
"""A shorter warning is none."""


def moments(review: Review, own: Side, enemy: Side) -> tuple[Moment, ...]:
    """In the order of the game. `review` holds all but its moments."""
    bases = [each for each in (review.player.start, own.natural) if each]
    arrivals = [each for each in dangers.arrivals(enemy, bases) if _matters(each, own)][:_MOST_DANGERS]
    found = [*_first_scout(review), *_proxy(review, enemy, bases)]
    found += [_danger(review, own, enemy, each) for each in arrivals] or _turn(review)
    for attack in review.attacked[:1]:
        if not any(each.attack == attack for each in arrivals):
            found.append(_first_attack(review, own, attack))
    return tuple(sorted(found, key=attrgetter("frame")))


def _first_attack(review: Review, own: Side, attack: Attack) -> Moment:
    text = f"His first attack reached your {attack.place} at {clock(attack.frame)}: {say.attack(attack)}"
    text += f"{_defence(own, attack.frame)}."
    reads = [each for each in review.reads if each.is_scouted and each.frame <= attack.frame - _NOTICE]
    if reads and (due := reads[-1].attack) and attack.frame <= OPENING_FRAMES:
        text += f" What you had seen by {clock(reads[-1].frame)} put it at about {clock(due.median)}."
    return Moment(attack.frame, "attack", "First attack", text)


def _first_scout(review: Review) -> Iterator[Moment]:
    if not review.looks or review.looks[0].frame > _EARLY:
        if (frame := min(review.until, _EARLY)) > _SCOUTING_IS_DUE:
            text = f"By {clock(frame)} you had not been in his main or his natural."
            yield Moment(frame, "scout", "No scout", text)
        return
    first = last = review.looks[0]
    text = f"Your {say.scout(first)} reached his {first.place} at {clock(first.frame)}"
    main = next((each for each in review.looks if each.place == "main"), None)
    if main is None:
        text += f", but {_never_saw(review, 'his main')}"
    elif main.frame > first.frame + _A_VISIT:
        text += f", but you did not see his main until {clock(main.frame)}"
    elif main is not first:
        other_scout = "" if main.by == first.by else f"your {say.scout(main)} "
        text += f", and {other_scout}his main at {clock(main.frame)}"
        last = main
    reads = [each for each in review.reads if each.is_scouted and each.frame <= last.frame + _A_VISIT]
    if reads and reads[-1].frame >= first.frame - _NOTICE:
        seen = say.sights((new for each in reads for new in each.news), reads[-1].absent)
        text += f". By {clock(max(reads[-1].frame, last.frame))} you saw {seen}"
        text += "".join(_verdict(review, reads[-1], name) for name in say.labellings(reads[-1])[:1])
    yield Moment(first.frame, "scout", "First scout", f"{text}.")


def _turn(review: Review) -> Iterator[Moment]:
    """The first sighting after the opening that made his plan likely, or else the first that misled."""
    for labelling, played in [*review.truth.items()][-1:]:
        turns = [
            (label == played, read)
            for before, read in pairwise(review.reads)
            for label, chance in [*read.labels[labelling].items()][:1]
            if played and read.news and _PLANS_SHOW < read.frame <= OPENING_FRAMES
            if chance >= max(_LIKELY, before.labels[labelling][label] + _A_TURN)
        ]
        for is_right, read in sorted(turns, key=lambda turn: not turn[0])[:1]:
            text = _you_saw(read, read.news)
            title = "His plan shows" if is_right else "A false lead"
            yield Moment(read.frame, "read", title, f"{text}{_verdict(review, read, labelling)}.")


def _you_saw(read: Read, news: Sequence[Sighting]) -> str:
    is_fresh = all(each.frame > read.frame - _NOTICE for each in news)
    return f"{'At' if is_fresh else 'By'} {clock(read.frame)} you saw {say.sights(news, read.absent)}"


def _verdict(review: Review, read: Read, labelling: str) -> str:
    played, best = review.truth[labelling], next(iter(read.labels[labelling]))
    outcome = (
        "" if played is None else ", and so it was" if played == best else f". In fact he played {played}"
    )
    return f": {say.likeliest(read, labelling)}{outcome}"


def _proxy(review: Review, enemy: Side, bases: list[Point]) -> Iterator[Moment]:
    begun = sorted(enemy.steps + enemy.cancelled, key=attrgetter("frame"))  # A failed rush is cancelled.
    forward = [
        step
        for step in begun
        if step.place == "proxy" and step.frame <= _EARLY and not say.item(step.item).minor
    ]
    for first in forward[:1]:
        title, where = f"Proxy {say.name(first.item)}", "far from his base"
        if first.purpose == "gas steal":
            title, where = "Gas steal", "in your main"
        elif first.at and dangers.is_near(first.at, bases):
            title, where = f"Forward {say.name(first.item)}", "at your base"
        seen = min(filter(None, (first_seen(step, review.saw) for step in forward)), default=None)
        found = _never_saw(review, "that") if seen is None else f"you saw that at {clock(seen)}"
        if seen is not None and seen < first.frame + _NOTICE / 2:
            found = "you saw that at once"
        built = say.army(Counter(step.item for step in forward))
        text = f"From {clock(first.frame)} he began {built} {where}. {found.capitalize()}."
        yield Moment(first.frame, "proxy", title, text)


def _never_saw(review: Review, what: str) -> str:
    return f"you never saw {what}" if review.is_whole else f"by {clock(review.until)} you had not seen {what}"


def _matters(arrival: UnitArrival, own: Side) -> bool:
    """Late in a game, an ordinary unit is only part of the army, and so is one whose answer stands ready."""
    need = dangers.needs()[arrival.unit]
    if need == "defence":
        return arrival.frame <= dangers.COUNTS_HOLD
    answer = dangers.first_answer(own, arrival.unit)
    return arrival.frame <= OPENING_FRAMES or answer is None or answer[0] > arrival.frame - _A_VISIT


def _danger(review: Review, own: Side, enemy: Side, arrival: UnitArrival) -> Moment:
    frame, unit, attack = arrival
    warned, warning = _warning(review, enemy, arrival)
    count = attack.units[unit] if attack else 1
    who = "They" if warning.endswith("%.") else say.plural(unit)  # A chance has just named them.
    where = f"your {attack.place}" if attack else "you"
    many = f", {count} of them" if count > 1 else ""
    answer = _defence(own, frame) if dangers.needs()[unit] == "defence" else _answer(review, own, unit)
    text = f"{warning} {who} reached {where} at {clock(frame)}{many}{answer}."
    return Moment(warned, "danger", say.plural(unit), text.strip())


def _warning(review: Review, enemy: Side, arrival: UnitArrival) -> tuple[int, str]:
    """When the player could first have known that a unit was coming, and from what."""
    unit, units, signs = arrival.unit, say.plural(arrival.unit), dangers.signs(arrival.unit)
    in_time = arrival.frame - _NOTICE
    reads = [each for each in review.reads if unit in each.dangers and each.frame <= in_time]
    likely = [each for each in reads if each.dangers[unit] >= _LIKELY]
    for read in likely:
        if shown := [each for each in read.news if each.item in (unit, *signs)]:
            is_itself = any(each.item == unit for each in shown)
            odds = "" if is_itself else f": {units} {percent(read.dangers[unit])}"
            return read.frame, f"{_you_saw(read, shown)}{odds}."

    text = ""
    if likely:
        earlier = [
            new for each in reads if each.frame < likely[0].frame for new in each.news if new.item in signs
        ]
        cause = f"You had seen {say.sights(earlier)}, and" if earlier else "You saw no direct sign, but"
        text = f"{cause} by {clock(likely[0].frame)} {units} were likely: {percent(likely[0].dangers[unit])}."
    elif reads:
        most = max(0.01, *(each.dangers[unit] for each in reads))
        text = f"Nothing that you saw made {units} likely: {percent(most)} at most."
    source = next((step for step in enemy.steps if step.item == signs[0]), None)
    if source and (first_seen(source, review.saw) or in_time) >= in_time:
        where = say.PLACES[site(source, enemy)]
        text += f" His {say.name(source.item)} stood unseen {where} from {clock(source.frame)}."
    return arrival.frame, text


def _answer(review: Review, own: Side, unit: str) -> str:
    race, need = review.player.race, dangers.needs()[unit]
    if (need, race) == ("detection", "Zerg"):  # Every Overlord detects.
        return ""
    # Not all anti-air answers every flyer: a Guardian outranges a Turret.
    what = need if need == "detection" else "answer" + " beyond Marines" * (race == "Terran")
    if answer := dangers.first_answer(own, unit):
        return f"; your first {what} was ready at {clock(answer[0])} ({say.name(answer[1])})"
    return f"; by {clock(review.until)} you had no {what}"


def _defence(own: Side, frame: int) -> str:
    if frame > dangers.COUNTS_HOLD:
        return ""
    made = dangers.defenders(own, frame)
    return f"; you had made {say.army(made, 4)}" if made else "; you had no fighter yet"
