"""A dossier in sentences, for the terminal and the page alike."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from counterplay.broodwar import CLOCK
from counterplay.broodwar.wording import listed, name, plural
from counterplay.dossier.aggression import Aggression, Arrival
from counterplay.dossier.assembly import FIRST_SCOUT, Chapter, Dossier, Sample
from counterplay.dossier.danger import EarliestDanger
from counterplay.dossier.habits import Habit, Share, habits
from counterplay.dossier.tells import FEWEST_GAMES, Tell
from counterplay.dossier.timings import ItemTiming, Spread
from counterplay.dossier.usual_build import UsualBuild
from counterplay.strategy.advice import Lookout

LATELY_GAMES = 5
MOST_LEADS = 2
MOST_KINDS = 3
MOST_TIED = 2
FEWEST_FOR_A_HABIT = 5
FEWEST_COMPARED = 10
RESULTS = {True: "won", False: "lost", None: ""}


class Headline(NamedTuple):
    topic: str
    claim: str
    """Short enough to say on air."""
    backing: str


clock = CLOCK.text


def count(games: int) -> str:
    return f"{games:,} game{'s' * (games != 1)}"


def interval(share: Share) -> str:
    return f"{share.low * 100:.0f} to {share.high:.0%}"


def years(sample: Sample) -> str:
    if not (sample.first and sample.last):
        return "undated"
    return " to ".join(dict.fromkeys(f"{date:%b %Y}" for date in (sample.first, sample.last)))


def basis(sample: Sample) -> str:
    """`24 games, Mar 2003 to Jul 2007, 21 early and 3 classic`."""
    eras = [
        f"{games:,} {era}" if len(sample.eras) > 1 else f"{era} era" for era, games in sample.eras.items()
    ]
    return f"{count(sample.games)}, {years(sample)}, {' and '.join(eras)}"


def record(sample: Sample) -> str:
    unknown = sample.games - sample.won - sample.lost
    if unknown == sample.games:
        return "no replay shows the result"
    return f"won {sample.won:,}, lost {sample.lost:,}" + f", {unknown:,} unknown" * bool(unknown)


def left_out(dossier: Dossier) -> Iterator[str]:
    for reason, games in dossier.left_out.items():
        yield f"Left out {count(games)}{', each because' if games > 1 else ':'} {reason}."


def has_few_games(chapter: Chapter) -> bool:
    return chapter.sample.games < FEWEST_FOR_A_HABIT


def headlines(chapter: Chapter) -> Iterator[Headline]:
    """What to know before the game."""
    if has_few_games(chapter):
        yield Headline("Beware", f"only {count(chapter.sample.games)}", "too few to show his habits")
    for topic, choices in zip(("Opens", "Then"), chapter.shown(chapter).values(), strict=True):
        if choices:
            yield _favourite(topic, choices)
    if chapter.danger:
        yield _threat(chapter.danger)
    if chapter.aggression:
        yield from _attack_and_scout(chapter.aggression)
    yield from map(tell, chapter.tells[:1])
    if chapter.sample.games > LATELY_GAMES:
        yield from _lately(chapter)
    leads = sorted((each for each in chapter.timings if each.lead), key=lambda each: -abs(each.lead or 0))
    for each in leads[:MOST_LEADS]:
        backing = f"{lead(each)} than everybody, in {count(each.own.games)}"
        yield Headline("Timing", f"{each.name} at {clock(each.own.median)}", backing)


def army(units: Mapping[str, int]) -> str:
    """`8 Hydralisks and 4 Zerglings`."""
    kinds = [*units.items()][:MOST_KINDS]
    return listed(f"{n} {name(unit) if n == 1 else plural(unit)}" for unit, n in kinds)


def arrivals(his: Aggression) -> Iterator[tuple[str, Share, Spread | None, Spread | None]]:
    """The rows of a table: what comes, in how many games, and when his does and everybody's."""
    scouts = _scouts(his)
    yield f"scout by 5:00{scouts and ': '}{scouts}", his.scout.share, his.scout.own, his.scout.everybody
    yield "first attack", his.attack.share, his.attack.own, his.attack.everybody
    for each in his.armies:
        yield f"  with {army(each.units)}", each.share, each.own, None
    if his.strong:
        yield (
            f"first strong attack: {army(his.strong.units)}",
            his.strong.share,
            his.strong.own,
            None,
        )


def usual(build: UsualBuild) -> str:
    """`12 hatch into 3 hatch muta, from 9 games`."""
    return f"{' into '.join(filter(None, (build.build, build.plan)))}, from {count(build.games)}"


def tell(tell: Tell) -> Headline:
    ways = [(tell.name, tell.if_there), (f"No {tell.name}", tell.if_not)]
    (sign, likely), (_, other) = sorted(ways, key=lambda way: -way[1].value)
    backing = f"{_of_games(likely)} ({interval(likely)}); otherwise {other}"
    return Headline("Tell", f"{sign} at {clock(tell.frame)} points to {tell.strategy}", backing)


def no_tell(chapter: Chapter) -> str:
    labelling = chapter.labellings[1]
    games = sum(each.share.count for each in chapter.shown(chapter)[labelling])
    if games < FEWEST_GAMES:
        return f"It takes {FEWEST_GAMES} games with a settled {labelling} to find a tell, and he has {games}."
    return f"No early building gives him away more than chance would, in {count(games)}."


def lookout(lookout: Lookout) -> str:
    there, not_there = (
        f"{best[0]} ({best[1]:.0%})" if best else "" for best in (lookout.if_present, lookout.if_absent)
    )
    return f"{lookout.item.name} at {FIRST_SCOUT}. If it is there, {there}. If not, {not_there}."


def lead(timing: ItemTiming) -> str:
    return f"{clock(abs(timing.lead))} {'earlier' if timing.lead > 0 else 'later'}" if timing.lead else ""


def _threat(danger: EarliestDanger) -> Headline:
    what = f"{army(danger.army)} at your base" if danger.army else f"{plural(danger.item)} ready"
    return Headline("Threat", f"{what} at {clock(danger.own.median)}", _how_often(danger.share, danger.own))


def _attack_and_scout(his: Aggression) -> Iterator[Headline]:
    if his.attack.own:
        kinds = {plural(next(iter(each.units))): each.share.count for each in his.armies[:2]}
        usual = [names for names, games in kinds.items() if 2 * games > his.armies[0].share.count]
        counts = ", ".join(f"{names} in {games:,}" for names, games in kinds.items())
        backing = _of_games(his.attack.share) + _everybody(his.attack) + f"; {counts}" * (len(kinds) > 1)
        yield Headline(
            "Attack", f"first at {clock(his.attack.own.median)}, with {' or '.join(usual)}", backing
        )
    if his.scout.own:
        claim = f"at your base at {clock(his.scout.own.median)}"
        backing = f"{_scouts(his)}, in {_how_often(his.scout.share, his.scout.own)}"
        yield Headline("Scout", claim, backing + _everybody(his.scout))


def _scouts(his: Aggression) -> str:
    return " or ".join(name(unit) for unit in his.scouts[:2])


def _how_often(share: Share, own: Spread) -> str:
    return _of_games(share) + f"; as early as {clock(own.earliest)}" * (own.earliest < own.median)


def _everybody(arrival: Arrival) -> str:
    others = arrival.everybody
    return f" (others usually {clock(others.median)})" if others and others.games >= FEWEST_COMPARED else ""


def _of_games(share: Share) -> str:
    return f"{share.count:,} of {count(share.games)}"


def _favourite(topic: str, choices: Sequence[Habit]) -> Headline:
    """His commonest choice. Beside it stand those as common, and one that is likelier in his next game."""
    first = choices[0]
    likeliest = max(choices, key=lambda each: each.next_game or 0)
    tied = [each for each in choices if each.share.count == first.share.count]
    named = tied if likeliest in tied else [likeliest, *tied]
    if len(named) > MOST_TIED:
        return Headline(
            topic, "no favourite", ", ".join(f"{each.label} in {each.share.count:,}" for each in choices)
        )
    if len(named) > 1:
        backing = " and ".join(f"{each.share.count:,}" for each in named) + f" of {count(first.share.games)}"
    else:
        backing = _of_games(first.share)
        if first.everybody and first.everybody.games >= FEWEST_COMPARED:
            backing += f" (everybody: {first.everybody.value:.0%} of {first.everybody.games:,})"
        backing += "".join(f"; {each.label} in {each.share.count:,}" for each in choices[1:2])
    if first.next_game is not None:
        backing += "; next game " + " and ".join(f"{each.next_game:.0%}" for each in named)
    return Headline(topic, " or ".join(each.label for each in named), backing)


def _lately(chapter: Chapter) -> Iterator[Headline]:
    latest = chapter.games[:LATELY_GAMES][::-1]
    choices = {kind: habits(getattr(each, kind) for each in latest) for kind in chapter.labellings}
    if best := {kind: each[0] for kind, each in choices.items() if each}:
        counts = " and ".join(f"that {kind} in {each.share.count}" for kind, each in best.items())
        backing = f"{counts} of his last {LATELY_GAMES} games"
        yield Headline("Lately", ", then ".join(each.label for each in best.values()), backing)
