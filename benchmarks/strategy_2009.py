"""Accuracy on Weber and Mateas's data under the clean protocol, beside LightGBM on the same questions.

Empty and repeated rows are dropped, and each file is cut into ten contiguous folds. `--inner` is the split
on which settings were chosen: the first fold stays out, and the fourth and eighth are scored.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import lightgbm
import numpy as np

import counterplay as cp
from counterplay.broodwar import bundled
from counterplay.cli.terminal import show, table
from counterplay.strategy.evidence import Evidence
from counterplay.strategy.scouting import FOGS, Scene
from counterplay.strategy.training import scores

DATA = Path(__file__).resolve().parents[2] / "shared" / "broodwar" / "weber"
RULEBOOK = bundled.rulebook()
CUTS = [("none", 5000), ("none", 7200), ("none", 10_000), ("half-hidden", 10_000), ("late", 10_000)]
UNTRAINED_FOGS = [("scouted", 10_000), ("barely-scouted", 10_000), ("well-scouted", 10_000)]
TIMING_FRAMES, WINDOW = (4320, 7200, 10_080), 2880
TIMED = {
    "Protoss": ["nexus#2", "citadel_of_adun", "stargate", "robotics_facility", "dark_templar", "observatory"],
    "Terran": ["command_center#2", "factory#2", "starport", "academy", "siege_tank", "vulture"],
    "Zerg": ["lair", "spire", "hydralisk_den", "hatchery#3", "mutalisk", "lurker"],
}
SMALL_TREES = {"learning_rate": 0.04, "num_leaves": 8}
"""On the timing questions LightGBM does much better so than at its defaults."""

Trial = tuple[cp.Model, list[cp.Timeline], list[cp.Timeline]]
"""A model, the rows of one matchup that it learned from, and those that it is scored on."""


def scene_of(timelines: list[cp.Timeline]) -> Scene:
    return Scene.of(timelines, RULEBOOK)


def seen(scene: Scene, fog: str, frame: int, rng: np.random.Generator) -> Evidence:
    return FOGS[fog](scene, np.full(len(scene.sides), frame, np.float32), rng)


def vectors(evidence: Evidence) -> np.ndarray:
    """The paper's encoding: the frame of each item seen, and 0 for the others."""
    return np.where(evidence.latest < np.inf, evidence.latest, 0).T


def boosted(
    train: np.ndarray, answers: np.ndarray, test: np.ndarray, classes: int, **settings: float
) -> np.ndarray:
    """LightGBM's probabilities, by class and row."""
    odds = np.zeros((classes, len(test)))
    if len(np.unique(answers)) < 2:
        odds[int(answers[0]) if len(answers) else 0] = 1
    else:
        peer = lightgbm.LGBMClassifier(verbose=-1, n_jobs=1, **settings).fit(train, answers.astype(int))
        odds[peer.classes_] = peer.predict_proba(test).T
    return odds


def label_answers(
    model: cp.Model, train: list[cp.Timeline], test: list[cp.Timeline], rng: np.random.Generator
) -> Iterator[tuple[tuple[str, int], np.ndarray]]:
    """For each cut, by row: whether we are right, our confidence, whether the peer is, if it is open."""
    known, asked = scene_of(train), scene_of(test)
    span = RULEBOOK.rules(asked.faction).spans["weber2009"]
    answers, truth = (RULEBOOK.outcomes(each, asked.faction)[span].argmax(axis=0) for each in (train, test))
    for fog, frame in CUTS + UNTRAINED_FOGS:
        evidence = seen(asked, fog, frame, rng)
        batch = model.batch(asked.faction, evidence, np.float32([frame]))
        ours, possible = batch.labels("weber2009"), batch.possible("weber2009")
        unsettled = possible.sum(axis=0) > 1
        peer_right = np.full(len(test), np.nan)
        if (fog, frame) in CUTS:
            peer = boosted(vectors(seen(known, fog, frame, rng)), answers, vectors(evidence), len(ours))
            peer_right = np.where(unsettled, peer.argmax(axis=0), possible.argmax(axis=0)) == truth
        yield (fog, frame), np.array([ours.argmax(axis=0) == truth, ours.max(axis=0), peer_right, unsettled])


def timing_errors(model: cp.Model, train: list[cp.Timeline], test: list[cp.Timeline]) -> Iterator[np.ndarray]:
    """By question: our squared error, the peer's, and whether the row's last order comes after the window."""
    known, asked = scene_of(train), scene_of(test)
    rng = np.random.default_rng(0)
    for frame in TIMING_FRAMES:
        evidence = seen(asked, "none", frame, rng)
        batch = model.batch(asked.faction, evidence, np.float32([frame]))
        inputs = vectors(seen(known, "none", frame, rng))
        for row in map(asked.faction.row.__getitem__, TIMED[asked.faction.name]):
            first = known.sides.first[row]
            peer = boosted(
                inputs[first > frame],
                first[first > frame] <= frame + WINDOW,
                vectors(evidence),
                2,
                **SMALL_TREES,
            )
            yes = asked.sides.first[row] <= frame + WINDOW
            errors = [(odds - yes) ** 2 for odds in (batch.ordered_by(frame + WINDOW)[row], peer[1])]
            yield np.array([*errors, asked.sides.end >= frame + WINDOW])[:, asked.sides.first[row] > frame]


def clean_rows(file: Path) -> list[cp.Timeline]:
    rows: dict[object, cp.Timeline] = {}
    for timeline in cp.read_games(file).timelines:
        rows.setdefault(tuple(timeline.first.items()), timeline)
    return [timeline for timeline in rows.values() if timeline.first]


def trained(timelines: list[cp.Timeline], saved: Path | None, effort: float = 1) -> cp.Model:
    if saved and saved.exists():
        return cp.load_model(saved)
    model = cp.train(cp.Games(RULEBOOK, timelines), effort=effort)
    if saved:
        model.save(saved)
    return model


def folds(inner: bool, keep: Path | None) -> Iterator[Trial]:
    matchups = [clean_rows(file) for file in sorted(DATA.glob("*.arff"))]
    splits = [({3, 7}, {0, 3, 7})] if inner else [({fold}, {fold}) for fold in range(10)]
    for scored, unseen in splits:
        folded = [[(place * 10 // len(rows), row) for place, row in enumerate(rows)] for rows in matchups]
        trains = [[row for fold, row in rows if fold not in unseen] for rows in folded]
        tests = [[row for fold, row in rows if fold in scored] for rows in folded]
        saved = keep and keep / f"2009-without-{'-'.join(map(str, sorted(unseen)))}.safetensors"
        model = trained([row for rows in trains for row in rows], saved)
        yield from ((model, train, test) for train, test in zip(trains, tests, strict=True))


def report(trials: Iterable[Trial]) -> None:
    labels: dict[tuple[str, int], dict[str, list[np.ndarray]]] = defaultdict(lambda: defaultdict(list))
    timings = []
    rng = np.random.default_rng(0)
    for model, train, test in trials:
        for cut, answers in label_answers(model, train, test, rng):
            labels[cut][str(RULEBOOK.matchup_of(test[0]))].append(answers)
        timings += timing_errors(model, train, test)

    rows = []
    for cut, by_matchup in labels.items():
        each = [np.hstack(parts) for parts in by_matchup.values()]
        ours, _, peer, _ = np.mean([answers.mean(axis=1) for answers in each], axis=0)
        right, confidence, peer_right, unsettled = np.hstack(each)
        error = scores.calibration_error(confidence, right > 0, np.arange(len(right))).value
        figures = ours, peer, right[unsettled > 0].mean(), peer_right[unsettled > 0].mean(), error
        rows.append([*cut, *(f"{figure:.3f}".replace("nan", "") for figure in figures)])
    show(
        table(["fog", ">frame", ">ours", ">peer", ">ours, unsettled", ">peer, unsettled", ">our ECE"], rows),
        "",
    )
    ours, peer, lasts = np.hstack(timings)
    subsets = {"all": lasts >= 0, "the row outlasts the window": lasts > 0}
    rows = [
        [name, own.sum(), f"{ours[own].mean():.4f}", f"{peer[own].mean():.4f}"]
        for name, own in subsets.items()
    ]
    show(table(["timing questions", ">count", ">our Brier score", ">LightGBM's"], rows))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--inner", action="store_true")
    parser.add_argument("--keep", type=Path, help="a folder in which the models are kept for the next run")
    report(folds(**vars(parser.parse_args())))
