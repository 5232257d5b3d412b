"""Warnings of cloak, air and an early rush under simulated scouting, beside the fixed rules that bots use.

Games are held out as in `held_out.py`, whose arguments and kept model this shares. Both sides are
tuned for each matchup on the training games: up to three rules, against one predicate's span and threshold.
The model is also scored untuned, with a span of two minutes and one threshold for all matchups.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

import counterplay as cp
from benchmarks.held_out import Split, split_from_arguments
from benchmarks.strategy_2009 import RULEBOOK, scene_of, seen
from counterplay.bots.kernels import in_time
from counterplay.cli.terminal import show, table
from counterplay.strategy.evidence import NOT_AT_NATURAL, NOT_IN_MAIN, Evidence
from counterplay.strategy.inference.entries import Floats, load
from counterplay.strategy.inference.labels import forecast
from counterplay.strategy.inference.structs import Doubles, Tables
from counterplay.strategy.inference.timings import CURVE_SIZE, draw, probability_by
from counterplay.strategy.scouting import Scene

frames = RULEBOOK.catalog.clock.frames
STEPS = np.arange(frames("1:00"), frames("10:00"), frames("0:10"))
"""When a bot asks."""
NO_ALARM = len(STEPS)
SCOUTS = 3
"""Each game is played out with this many different scouts."""

SPANS = [*map(frames, ("2:00", "1:00", "1:30", "2:30", "3:00"))]
LEAST_NOTICE, MOST_NOTICE = frames("0:30"), frames("3:00")
RUSHES = ("4 or 5 pool", "6 to 8 pool", "9 pool", "proxy rax", "proxy gate", "2 gate", "cannon rush")
FIGHTERS = ("zergling", "marine", "zealot", "photon_cannon")
RUSH_WALK, RUSH_OVER = frames("0:30"), frames("4:00")
ATTACKS = ("cloak", "air", "rush")

FALSE_ALARM_RATES = (0.05, 0.1, 0.2)
THRESHOLDS = np.linspace(0.03, 0.96, 32)
FALSE_ALARM_COSTS = (20, 8, 4, 2.5, 1.7, 1.2, 0.8, 0.55, 0.35, 0.2, 0.1, 0.03)
"""In attacks caught. Each side is tuned once for each."""
RULES_PER_MATCHUP = 3


@dataclass
class Truth:
    """For each game, as steps: a first alarm before `too_early` is false, and up to `too_late` in time."""

    is_attack: np.ndarray
    too_early: np.ndarray
    too_late: np.ndarray

    def __getitem__(self, games: np.ndarray) -> "Truth":
        return Truth(self.is_attack[games], self.too_early[games], self.too_late[games])

    def score(self, alarms: np.ndarray) -> np.ndarray:
        """Attacks caught in time, and false alarms."""
        false = alarms < self.too_early
        return np.array([((alarms < self.too_late) & ~false).sum(axis=-1), false.sum(axis=-1)])


def truth_of(attack: str, games: list[cp.Timeline], scene: Scene) -> Truth:
    faction, end = scene.faction, scene.sides.end

    def ready(key: str) -> np.ndarray:
        return scene.sides.first[faction.row[key]] + faction.by_key[key].build_frames

    if attack == "rush":
        openings = [labels["opening"] for labels in RULEBOOK.label(games)]
        arrival = np.min([ready(key) for key in FIGHTERS if key in faction.row], axis=0) + RUSH_WALK
        is_rush = np.array([each in RUSHES for each in openings])
        is_attack = is_rush & (arrival <= end)
        is_calm = ~is_rush & [each is not None for each in openings]
        too_early, deadline = np.minimum(end, RUSH_OVER) * is_calm, np.minimum(arrival, RUSH_OVER)
    else:
        is_attack = ready(attack) <= np.minimum(end, STEPS[-1])
        # An alarm is not called false if the game ended before that could be known.
        too_early, deadline = np.minimum(ready(attack), end) - MOST_NOTICE, ready(attack) - LEAST_NOTICE
    steps = (
        np.searchsorted(STEPS, each).astype(np.int8) for each in (too_early, np.where(is_attack, deadline, 0))
    )
    return Truth(is_attack, *steps)


def first_step(holds: np.ndarray) -> np.ndarray:
    """The steps are the first axis."""
    return np.where(holds.any(axis=0), holds.argmax(axis=0), NO_ALARM).astype(np.int8)


def scouted(scene: Scene) -> list[Evidence]:
    """One seed at rising frames plays out one scout's game."""
    return [seen(scene, "scouted", frame, np.random.default_rng(0)) for frame in STEPS]


def read_cases(
    tables: Tables,
    numbers: Doubles,
    questions: Floats,
    rows: np.ndarray,
    spans: Doubles,
    curve: Doubles,
    odds: Doubles,
) -> None:
    """A kernel, for a million forecasts. By case: each row's warning for each span, then the labels."""
    for case in range(questions.shape[1]):
        belief = load(tables, numbers, questions, case)
        forecast(tables, belief, curve, False)
        for place in range(len(rows)):
            draw(tables, belief, rows[place], True, curve)
            too_soon = probability_by(curve, 1, belief.frame + LEAST_NOTICE)
            for at in range(len(spans)):
                soon = probability_by(curve, 1, belief.frame + spans[at])
                odds[case, place * len(spans) + at] = in_time(soon, too_soon)
        for label in range(tables.labels):
            odds[case, len(rows) * len(spans) + label] = belief.odds[label]


def model_alarms(model: cp.Model, race: str, views: list[Evidence]) -> dict[str, np.ndarray]:
    """By setting and game: what `bots.warning(threat, span)` and `bots.plays(*RUSHES)` would raise."""
    forecaster, odds = model.forecaster(model.catalog.faction(race)), defaultdict(list)
    rules, run = forecaster.rules, forecaster.run
    is_rush = np.isin(rules.labels[rules.spans["opening"]], RUSHES)
    asked = np.array([forecaster.timed["cloak"], forecaster.timed["air"]]), np.array(SPANS, float)
    for frame, evidence in zip(STEPS, views, strict=True):
        found = np.empty((len(evidence.view), 2 * len(SPANS) + len(rules.labels)))
        run.expect(len(found))
        run(
            read_cases,
            run.new_belief(),
            evidence.asked_at(np.float32([frame])),
            *asked,
            np.empty(CURVE_SIZE),
            found,
        )
        cloak, air, labels = np.split(found.T, [len(SPANS), 2 * len(SPANS)])
        odds["cloak"].append(cloak)
        odds["air"].append(air)
        odds["rush"].append([labels[rules.spans["opening"]][is_rush].sum(axis=0)])
    return {
        key: np.concatenate(first_step(np.array(each)[:, :, None] >= THRESHOLDS[:, None]))
        for key, each in odds.items()
    }


def rule_alarms(scene: Scene, views: list[Evidence]) -> np.ndarray:
    """By rule and game. The rules get all that the model gets, with what the tech tree implies."""
    faction, now = scene.faction, STEPS[:, None]
    lead = faction.prerequisites.lead[:, :, None].astype(np.float32)
    latest = np.array([(each.latest - lead).min(axis=1) for each in views])
    absent = np.array([each.bounds[[NOT_IN_MAIN, NOT_AT_NATURAL]] for each in views])
    absent = np.where(absent > latest[:, None], -np.inf, absent).max(axis=1)
    clock = np.arange(NO_ALARM, dtype=np.int8)[:, None]
    alarms = [clock.repeat(len(scene.sides), axis=1)]  # "It is 5:30."
    one_base = latest[:, faction.row["expansion#1"]] == np.inf
    for row, item in enumerate(faction.items):
        has = latest[:, row] < np.inf
        is_late = faction.prerequisites.earliest[row] > frames("6:00") or (
            item.kind == "upgrade" and item.copy > 1
        )
        if is_late or not (has.any() or item.kind == "building"):
            continue
        for delay in 0, frames("0:30"), frames("1:00"), frames("2:00"):
            due = latest[:, row] + delay <= now
            # "He has a Citadel", "a Pool before 1:10", and either of them some time ago.
            limits = range(frames("1:00"), frames("9:00"), frames("1:00" if delay else "0:10"))
            alarms += [first_step(due & (latest[:, row] <= limit))[None] for limit in (*limits, STEPS[-1])]
        if item.kind == "building":
            # "It is 4:00, and he has a Core but no expansion", "... I saw no Robotics", "... he has a Lair".
            for holds in has & one_base, ~has & (absent[:, row] > 0), has:
                alarms.append(np.where(holds, clock, NO_ALARM)[::3].astype(np.int8))
    return np.concatenate(alarms)


def best_of(alarms: np.ndarray, truth: Truth, cost: float, most: int) -> list[int]:
    """The few rules whose first alarm does best together, picked one after another."""
    chosen, so_far, best = [], np.full(alarms.shape[1], NO_ALARM, np.int8), 0.0
    for _ in range(most):
        caught, false = truth.score(np.minimum(alarms, so_far))
        if (worth := caught - cost * false).max() <= best:
            break
        chosen.append(int(worth.argmax()))
        so_far, best = np.minimum(so_far, alarms[chosen[-1]]), worth.max()
    return chosen


def tuned(alarms: np.ndarray, truth: Truth, opponents: np.ndarray, taught: int, most: int) -> np.ndarray:
    """By cost: the score on the later games of what does best on the first `taught`, matchup by matchup."""
    score = np.zeros((2, len(FALSE_ALARM_COSTS)), int)
    is_taught = np.arange(len(opponents)) < taught
    for opponent in np.unique(opponents):
        old, new = (opponents == opponent) & is_taught, (opponents == opponent) & ~is_taught
        known, asked = (np.ascontiguousarray(alarms[:, games]) for games in (old, new))
        for place, cost in enumerate(FALSE_ALARM_COSTS):
            chosen = best_of(known, truth[old], cost, most)
            score[:, place] += truth[new].score(asked[chosen].min(axis=0, initial=NO_ALARM))
    return score


def scores(model: cp.Model, train: list[cp.Timeline], test: list[cp.Timeline]) -> Iterator[tuple]:
    """For one race and each attack: the games and attacks held out, and the three scores."""
    games = [*train, *test * SCOUTS]
    scene, held_out = scene_of(games), np.arange(len(train), len(games))
    views = scouted(scene)
    ours, theirs = model_alarms(model, scene.faction.name, views), rule_alarms(scene, views)
    for attack in ATTACKS:
        truth = truth_of(attack, games, scene)
        yield (
            attack,
            np.array([len(held_out), truth.is_attack[held_out].sum()]),
            tuned(theirs, truth, scene.sides.opponent, len(train), RULES_PER_MATCHUP),
            tuned(ours[attack], truth, scene.sides.opponent, len(train), 1),
            truth[held_out].score(ours[attack][: len(THRESHOLDS), held_out]),
        )


def caught_at(score: np.ndarray, false_alarms: float) -> float:
    """Read between the settings, as if a coin chose between two. A setting that another beats is left out."""
    caught, false = score[:, np.lexsort(score)]
    return float(np.interp(false_alarms, [0, *false], [0, *np.maximum.accumulate(caught)]))


def main(split: Split) -> None:
    found = defaultdict(list)
    for race in RULEBOOK.catalog.factions:
        own = (
            [each for each in games if each.faction == race and each.end]
            for games in (split.train, split.test)
        )
        for attack, *counts in scores(split.model, *own):
            found[attack].append(counts)
    rows = []
    for attack, parts in found.items():
        (games, attacks), *sides = map(sum, zip(*parts, strict=True))
        for rate in FALSE_ALARM_RATES:
            caught = [caught_at(score, rate * games) / attacks for score in sides]
            shares = [f"{share:.1%}" for share in (rate, *caught)]
            missed = (1 - caught[1]) / (1 - caught[0])
            rows.append([attack, games // SCOUTS, attacks // SCOUTS, *shares, f"{missed:.2f}"])
    headings = ["", ">games", ">attacks", ">false alarms", ">rules catch", ">model catches", ">untuned"]
    headings.append(">missed, model to rules")
    show(table(headings, rows))


if __name__ == "__main__":
    main(split_from_arguments(__doc__))
