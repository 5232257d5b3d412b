"""A player's usual build by supply: what most of his games with his commonest labels have in common."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import median_low

from counterplay.broodwar.notation import BuildLine
from counterplay.library.timelines import Course

FEWEST_GAMES = 3
"""With fewer games of one plan, all those with his commonest build count."""
SUPPLY_LEEWAY = 2
"""A supply is marked as doubtful unless most of the games come this near to it."""


@dataclass(frozen=True, slots=True)
class UsualBuild:
    build: str
    plan: str | None
    """None if his games with that build go too many ways."""
    games: int
    lines: tuple[BuildLine, ...]
    """Each that more than half of those games have, at its median time and supply."""


def usual_build(courses: Sequence[Course]) -> UsualBuild | None:
    """From his games, the oldest first. Of equal habits, the latest counts. None without a named build."""
    games = [each for each in reversed(courses) if each.lines and each.labels.get("build")]
    if not games:
        return None
    [(build, _)] = Counter(each.labels["build"] for each in games).most_common(1)
    games = [each for each in games if each.labels["build"] == build]
    plans = Counter(filter(None, (each.labels["plan"] for each in games)))
    plan = next(
        (name for name, count in plans.most_common(1) if count >= min(FEWEST_GAMES, len(games))), None
    )
    games = [each for each in games if each.labels["plan"] == plan or plan is None]

    alike: defaultdict[tuple[str, int, bool], list[BuildLine]] = defaultdict(list)
    for game in games:
        for key, line in {_identity(line): line for line in reversed(game.lines)}.items():
            alike[key].append(line)
    usual = (_typical(lines) for lines in alike.values() if 2 * len(lines) > len(games))
    return UsualBuild(str(build), plan, len(games), tuple(sorted(usual, key=lambda line: line.frame)))


def _identity(line: BuildLine) -> tuple[str, int, bool]:
    """A gas trick is not his first Extractor."""
    return line.item, line.copy, line.note in ("gas trick", "gas steal", "cancelled")


def _typical(lines: Sequence[BuildLine]) -> BuildLine:
    supplies = [line.supply for line in lines if line.supply is not None]
    supply = median_low(supplies) if 2 * len(supplies) > len(lines) else None
    near = [
        line
        for line in lines
        if supply and line.supply and abs(line.supply - supply) <= SUPPLY_LEEWAY and not line.doubtful
    ]
    return replace(
        lines[0],
        frame=median_low(line.frame for line in lines),
        supply=supply,
        doubtful=2 * len(near) <= len(supplies),
        count=median_low(line.count for line in lines),
        note=Counter(line.note for line in lines).most_common(1)[0][0],
    )
