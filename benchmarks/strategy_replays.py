"""Accuracy on replays whose players were held out of training, beside LightGBM trained on the same games.

Players fall into four folds by a hash of their names. Each fold is scored by a model that is trained, as the
bundled one is, on the 2009 rows and on the other players. Give more folders of replays as arguments.
"""

import argparse
import sys
import zlib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from strategy_2009 import (
    DATA,
    RULEBOOK,
    SMALL_TREES,
    TIMED,
    TIMING_FRAMES,
    WINDOW,
    boosted,
    scene_of,
    seen,
    trained,
    vectors,
)

import counterplay as cp
from counterplay.cli.terminal import show, table
from counterplay.strategy.evidence import Evidence
from counterplay.strategy.scouting import FOGS, Scene
from counterplay.strategy.timeline import distinct

sys.path.append(str(Path(__file__).parents[1] / "scripts"))
from train_bundled import EFFORT, training_games

FOLDS = 4
Figure = tuple[tuple[str, ...], int, list[float]]
"""A table's row: what it is about, how many cases it has, and their means."""


def fold_of(timeline: cp.Timeline) -> int | None:
    return zlib.crc32(timeline.player.casefold().encode()) % FOLDS if timeline.player else None


def generation(timeline: cp.Timeline) -> str:
    return "Remastered" if timeline.era == "remastered" else "classic"


def peer_inputs(scene: Scene, evidence: Evidence) -> list[np.ndarray]:
    """His own orders; and where a replay shows the model the other side's as well, those too."""
    frames = np.where(scene.sides.covered.T, vectors(evidence), np.nan)
    own = np.column_stack([frames, scene.sides.opponent, scene.sides.era])
    return (
        [own]
        if np.isneginf(evidence.rival).all()
        else [own, np.hstack([own, np.nan_to_num(evidence.rival.T, posinf=0, neginf=-1)])]
    )


def against_lightgbm(model: cp.Model, train: list[cp.Timeline], test: list[cp.Timeline]) -> Iterator[Figure]:
    """Will an item that has not been seen be ordered two minutes from now, in games that last that long?"""
    rng = np.random.default_rng(0)
    for race, keys in TIMED.items():
        own = [each for each in test if each.faction == race]
        known, asked = scene_of([each for each in train if each.faction == race]), scene_of(own)
        generations = np.array([*map(generation, own)])
        for fog, frame in [(fog, frame) for fog in ("none", "half-hidden") for frame in TIMING_FRAMES]:
            learned, evidence = seen(known, fog, frame, rng), seen(asked, fog, frame, rng)
            batch = model.batch(asked.faction, evidence, np.float32([frame]))
            inputs, questions = peer_inputs(known, learned), peer_inputs(asked, evidence)
            for row in map(asked.faction.row.__getitem__, keys):
                taught, open_ = (
                    (each.latest[row] == np.inf) & (scene.sides.end >= frame + WINDOW)
                    for each, scene in ((learned, known), (evidence, asked))
                )
                answers = known.sides.first[row, taught] <= frame + WINDOW
                peers = [
                    boosted(old[taught], answers, new, 2, **SMALL_TREES)[1]
                    for old, new in zip(inputs, questions, strict=True)
                ]
                yes = asked.sides.first[row] <= frame + WINDOW
                errors = np.array(
                    [(odds - yes) ** 2 for odds in (batch.ordered_by(frame + WINDOW)[row], *peers)]
                )
                for name in set(generations[open_]):
                    cases = errors[:, open_ & (generations == name)]
                    yield (fog, name), cases.shape[1], list(cases.mean(axis=1))


def by_evaluate(model: cp.Model, test: list[cp.Timeline]) -> Iterator[tuple[str, Figure]]:
    for name in "classic", "Remastered":
        games = cp.Games(RULEBOOK, [each for each in test if generation(each) == name])
        for fog in FOGS if name == "classic" else ["none", "scouted"]:
            result = cp.evaluate(games, model, fog=fog)
            for row in result.labels:
                time = model.catalog.clock.text(row.frame)
                if (row.labelling, row.games) == ("strategy", "unsettled") and time in ("4:00", "5:00"):
                    means = [row.accuracy.value, row.majority.value, row.confidence]
                    yield "strategy", ((fog, name, time), row.accuracy.count, means)
            for timing in result.timings:
                if timing.coverage and timing.error_frames:
                    means = [timing.coverage.value, timing.error_frames.value * 0.042]
                    yield "ranges", ((fog, name), timing.coverage.count, means)


def folds(
    paths: list[str], keep: Path | None
) -> Iterator[tuple[cp.Model, list[cp.Timeline], list[cp.Timeline]]]:
    """For each fold: a model, the games that it was trained on, and those of the players held out."""
    games = training_games([DATA, DATA.with_name("replays"), *paths])
    timelines = distinct(games.timelines, RULEBOOK.catalog).values()
    for fold in range(FOLDS):
        train, test = (
            [each for each in timelines if (fold_of(each) == fold) == held] for held in (False, True)
        )
        yield trained(train, keep and keep / f"fold{fold}.safetensors", EFFORT), train, test


def main(paths: list[str], keep: Path | None) -> None:
    tables: dict[str, dict[tuple[str, ...], list[Figure]]] = defaultdict(lambda: defaultdict(list))
    for model, train, test in folds(paths, keep):
        for title, figure in [
            *(("timing", each) for each in against_lightgbm(model, train, test)),
            *by_evaluate(model, test),
        ]:
            tables[title][figure[0]].append(figure)

    headings = {
        "timing": ["fog", "replays", ">questions", ">our Brier score", ">LightGBM's", ">shown both sides"],
        "strategy": ["fog", "replays", "time", ">unsettled games", ">accuracy", ">commonest", ">confidence"],
        "ranges": ["fog", "replays", ">orders", ">inside 10% to 90%", ">error of the median, s"],
    }
    for title, figures in tables.items():
        rows = []
        for about, parts in sorted(figures.items()):
            _, counts, means = zip(*parts, strict=True)
            rows.append([*about, sum(counts), *(f"{mean:.4f}" for mean in np.average(means, 0, counts))])
        show(table(headings[title], rows), "")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*")
    parser.add_argument(
        "--keep", type=Path, help="a folder in which each fold's model is kept for the next run"
    )
    main(**vars(parser.parse_args()))
