"""Accuracy on held-out replays, beside LightGBM trained on the same games and given the same evidence.

Run it as `python -m benchmarks.strategy_replays MORE_REPLAYS`.
"""

import gzip
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

import counterplay as cp
from benchmarks import strategy_2009
from benchmarks.held_out import DATA, Split, split_from_arguments
from benchmarks.strategy_2009 import RULEBOOK, SMALL_TREES, TIMED, TIMING_FRAMES, WINDOW, boosted, seen
from counterplay.cli.terminal import show, table
from counterplay.strategy.evidence import Evidence
from counterplay.strategy.scouting import Scene
from counterplay.strategy.starts import Spotted, Starts

ATTACK_FRAMES, ATTACK_WINDOW = range(2857, 11_500, 1429), 2143
"""Each minute from 2:00 to 8:00, and 90 seconds."""
WITH_MY_BUILD = "real, and my build"

Figure = tuple[tuple[str, ...], int, list[float]]
"""A table's row: what it is about, how many cases it has, and their means."""


def generation(timeline: cp.Timeline) -> str:
    return "Remastered" if timeline.era == "remastered" else "classic"


def matchup(timeline: cp.Timeline) -> str:
    return str(RULEBOOK.matchup_of(timeline))


def peer_inputs(scene: Scene, evidence: Evidence) -> np.ndarray:
    """Every bound that the model gets, the other side's build where it gets that, the matchup and the era."""
    bounds = np.where(scene.sides.covered, evidence.bounds, np.nan).reshape(-1, len(scene.sides))
    columns = np.vstack([bounds, evidence.rival, scene.sides.opponent, scene.sides.era])
    return np.nan_to_num(columns.T, nan=np.nan, posinf=0, neginf=-1)


def shown(scene: Scene, fog: str, frame: int, rng: np.random.Generator) -> Evidence:
    if fog != WITH_MY_BUILD:
        return seen(scene, fog, frame, rng)
    rival = scene.sides.rival
    return replace(seen(scene, "real", frame, rng), rival=np.where(rival <= frame, rival, -np.inf))


def errors(
    model: cp.Model,
    known: Scene,
    own: list[cp.Timeline],
    fog: str,
    frame: int,
    keys: Iterable[str],
    window: int,
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Will an item that has not been seen be there after the window, in games that last that long?

    For each item: which games are asked, and the squared errors of ours, LightGBM's and the matchup's rate.
    """
    rng, truth, asked = (
        np.random.default_rng(0),
        Scene.of(own, RULEBOOK).sides,
        Scene.of(own, RULEBOOK, frame),
    )
    learned, evidence = shown(known, fog, frame, rng), shown(asked, fog, frame, rng)
    ours = model.batch(asked.faction, evidence, np.float32([frame])).ordered_by(frame + window)
    inputs, questions = peer_inputs(known, learned), peer_inputs(asked, evidence)
    for key in keys:
        row = asked.faction.row[key]
        taught, open_ = (
            (each.latest[row] == np.inf)
            & sides.covered[row]
            & (sides.end >= frame + window)
            # Whoever has been attacked knows it.
            & ((sides.first[row] > frame) | (key != "attack"))
            for each, sides in ((learned, known.sides), (evidence, truth))
        )
        answers, opponents = known.sides.first[row, taught] <= frame + window, known.sides.opponent[taught]
        peer = boosted(inputs[taught], answers, questions, 2, **SMALL_TREES)[1]
        rates = (np.bincount(opponents, answers, 4) + 0.5) / (np.bincount(opponents, minlength=4) + 1)
        yes = truth.first[row] <= frame + window
        yield open_, np.array([(odds - yes) ** 2 for odds in (ours[row], peer, rates[truth.opponent])])


def figures(
    about: tuple[str, ...], groups: list[str], scores: Iterable[tuple[np.ndarray, np.ndarray]]
) -> Iterator[Figure]:
    for open_, squares in scores:
        for group in set(np.array(groups)[open_].tolist()):
            cases = squares[:, open_ & (np.array(groups) == group)]
            yield (*about, group), cases.shape[1], list(cases.mean(axis=1))


def against_lightgbm(split: Split) -> Iterator[Figure]:
    for race, keys in TIMED.items():
        own = [each for each in split.test if each.faction == race and each.starts]
        eras, matchups = [*map(generation, own)], [f"{generation(each)} {matchup(each)}" for each in own]
        for fog in "none", "half-hidden", "real", WITH_MY_BUILD:
            known = teaching(split, race, fog)
            for frame in TIMING_FRAMES:
                scores = [*errors(split.model, known, own, fog, frame, keys, WINDOW)]
                yield from figures(("orders", fog), eras, scores)
                yield from figures(("orders", fog), matchups, scores if fog == "real" else ())
            for frame in ATTACK_FRAMES if fog != "half-hidden" else ():
                scores = errors(split.model, known, own, fog, frame, ["attack"], ATTACK_WINDOW)
                yield from figures(("attack", fog), eras, scores)


def teaching(split: Split, race: str, fog: str) -> Scene:
    """Only a replay shows what was seen."""
    return Scene.of(
        [each for each in split.train if each.faction == race and ("real" not in fog or each.starts)],
        RULEBOOK,
    )


@dataclass(frozen=True)
class Recorded(Starts):
    """What the game itself recorded of a player, and of what his opponent saw."""

    sightings: tuple[Spotted, ...]

    def spotted(self, at: int | None = None) -> list[Spotted]:
        return [each for each in self.sightings if at is None or each.frame <= at]


@cache
def recorded_games() -> list[cp.Timeline]:
    """The engine's record of 194 TvT games without replays. No model has learned from them."""
    terran, timelines = RULEBOOK.catalog.faction("Terran"), []
    for line in gzip.decompress((DATA / "engine/unpaired.jsonl.gz").read_bytes()).splitlines():
        game = json.loads(line)
        for player in game["players"]:
            first, sightings, made = {}, [], defaultdict(int)
            for number, each in enumerate(player["made"]):
                if item := terran.find(each["name"]):
                    made[item.type] += 1
                    if each["frame"] > 0:
                        copy = terran.copy(item, made[item.type]) if item.kind == "building" else item
                        first.setdefault((copy or item).key, each["frame"])
                    if each.get("seen") is not None and item.kind != "upgrade":
                        progress = min(max(each["seen"] - each["frame"], 0) / item.build_frames, 1)
                        progress = progress if item.kind == "building" and each["frame"] else 1
                        sightings.append(Spotted(each["seen"], item.type, None, progress, number))
            starts = Recorded(first, first, {}, tuple(sorted(sightings, key=lambda each: each.frame)))
            end = min(game["frames"], 14_400)
            timelines.append(cp.Timeline("Terran", first, "Terran", end, era="classic", starts=starts))
    return timelines


def under_the_records_fog(split: Split) -> Iterator[Figure]:
    """The peer learns once from the recovered fog of our replays, and once from the record's other games."""
    games, keys = recorded_games(), TIMED["Terran"]
    known = teaching(split, "Terran", "real")
    for frame in TIMING_FRAMES:
        scores = errors(split.model, known, games, "real", frame, keys, WINDOW)
        yield from figures(("orders", "the record's"), ["peer from replays"] * len(games), scores)
        for part in range(4):
            own, others = (
                [each for n, each in enumerate(games) if (n // 2 % 4 == part) == held]
                for held in (True, False)
            )
            scores = errors(split.model, Scene.of(others, RULEBOOK), own, "real", frame, keys, WINDOW)
            yield from figures(("orders", "the record's"), ["peer from the record"] * len(own), scores)


def rows_of_2009(split: Split) -> Iterator[strategy_2009.Trial]:
    """Without the other player's row, which the paper's learners do not get."""
    trials = defaultdict(lambda: (split.model, [], []))
    for part, timelines in (1, split.train), (2, split.test):
        for each in timelines:
            if not each.starts:
                trials[matchup(each)][part].append(replace(each, rival=None))
    return iter(trials.values())


def by_evaluate(split: Split) -> Iterator[tuple[str, Figure]]:
    for name in "classic", "Remastered":
        games = cp.Games(RULEBOOK, [each for each in split.test if each.starts and generation(each) == name])
        for fog in "none", "real":
            result = cp.evaluate(games, split.model, fog=fog, at=["3:00", "4:00", "5:00", "7:00"])
            for row in result.labels:
                time = split.model.catalog.clock.text(row.frame)
                if row.games == "unsettled" and (row.labelling, time) in (
                    ("build", "3:00"),
                    ("plan", "5:00"),
                    ("strategy", "4:00"),
                    ("strategy", "5:00"),
                ):
                    means = [row.accuracy.value, row.rules.value, row.confidence, row.log_loss.value]
                    yield "labels", ((row.labelling, time, fog, name), row.accuracy.count, means)
            for timing in result.timings:
                if timing.coverage and timing.error_frames:
                    means = [timing.coverage.value, timing.error_frames.value * 0.042]
                    yield "ranges", ((fog, name), timing.coverage.count, means)


HEADINGS = {
    "timing": ["of", "fog", "games", ">questions", ">our Brier score", ">LightGBM's", ">the matchup's rate"],
    "labels": [
        "labelling",
        "time",
        "fog",
        "replays",
        ">unsettled",
        ">accuracy",
        ">commonest left",
        ">confidence",
        ">log loss",
    ],
    "ranges": ["fog", "replays", ">orders", ">inside 10% to 90%", ">error of the median, s"],
}


def report(found: Iterable[tuple[str, Figure]]) -> None:
    tables: dict[str, dict[tuple[str, ...], list[Figure]]] = defaultdict(lambda: defaultdict(list))
    for title, figure in found:
        tables[title][figure[0]].append(figure)
    for title, by_row in tables.items():
        rows = []
        for about, parts in sorted(by_row.items()):
            _, counts, means = zip(*parts, strict=True)
            rows.append([*about, sum(counts), *(f"{mean:.4f}" for mean in np.average(means, 0, counts))])
        show(table(HEADINGS[title], rows), "")


if __name__ == "__main__":
    held_out = split_from_arguments(__doc__)
    report(("timing", each) for each in (*against_lightgbm(held_out), *under_the_records_fog(held_out)))
    report(by_evaluate(held_out))
    strategy_2009.report(rows_of_2009(held_out))
