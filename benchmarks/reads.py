"""Short reads: typed observations that were true of dozens of real games, against what those games did next.

`write` draws reads from the games that a model has not seen. Half of them ask about any item that is in
doubt. The others are telling: they ask about the item on which the observations have most bearing, going by
the games that the model has seen. `score` gives the mean gap between a model's forecast and the real share.
It uses nothing that release 0.2.0 lacks, so that release can run it too.
"""

import argparse
import json
import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

import counterplay as cp
from counterplay.cli.terminal import Failures, show, table

SHARED = Path(__file__).resolve().parents[2] / "shared" / "broodwar" / "reads.jsonl"
FEWEST_GAMES, READS = 24, 600
SECONDS, AGES, SPANS = range(105, 421, 15), (0, 0, 15, 30, 60), (1, 30, 60, 90, 120, 180)
RARELY, MOSTLY = 0.08, 0.92
"""Observations and questions are of what happens in between so few and so many of a race's games."""
MOST_COPIES = 4


class Fact(NamedTuple):
    subject: str
    typed: str
    holds: np.ndarray
    """For each side."""


class Sides:
    """The finished games of one race, or of one matchup, as arrays."""

    def __init__(self, timelines: Sequence[cp.Timeline], model: cp.Model) -> None:
        catalog = model.catalog
        self.clock, self.faction = catalog.clock, catalog.faction(timelines[0].faction)
        firsts = [each.read_by(catalog).first for each in timelines]
        self.began = {key: np.array([each.get(key, np.inf) for each in firsts]) for key in self.faction.row}
        self.places = [each.starts.places for each in timelines]
        self.held_out = np.array([not model.was_trained_on(each) for each in timelines])
        self.ends = np.array([each.last_frame for each in timelines])
        self.settings = np.array([f"{model.rulebook.matchup_of(each)} {each.era}" for each in timelines])

    def facts(self, frame: int) -> Iterator[Fact]:
        """What a scout could say at a frame, of buildings, places and numbers of fighters."""
        time = self.clock.text(frame)
        for item in self.faction.items:
            there = self.began[item.key] <= frame
            words = f"{item.copy} {item.type}" if item.copy > 1 else item.type
            if item.kind == "unit" and not self.faction.by_key[item.type].minor:
                finished = self.began[item.key] <= frame - item.build_frames
                yield Fact(item.type, f"{words} by {time}", finished)
            if item.kind != "building" or item.minor or item.copy > MOST_COPIES:
                continue
            if item.place == "natural" and item.copy == 1:
                words = f"{item.of} natural"
            elif item.place:
                continue
            yield Fact(item.type, f"{words}@{time}", there)
            yield Fact(item.type, f"no {words}@{time}", ~there)
            if item.copy == 1 and self.faction.placed(item, "proxy"):
                yield Fact(item.type, f"no {words} main@{time}", ~self._in_main(item.type, frame))

    def shares(self, frame: int, among: np.ndarray) -> dict[str, float]:
        """For each item, the share of some sides that had begun it by a frame."""
        items = (each for each in self.faction.items if not (each.minor or each.played))
        return {each.key: float((self.began[each.key][among] <= frame).mean()) for each in items}

    def _in_main(self, kind: str, frame: int) -> np.ndarray:
        keys = [each.key for each in self.faction.copies[kind]]
        in_main = np.array([[places.get(key) == "main" for places in self.places] for key in keys])
        return (in_main & (np.array([self.began[key] for key in keys]) <= frame)).any(axis=0)


def draw(sides: Sides, rng: random.Random) -> dict | None:
    """A read that is true of one held-out side; None if it is true of too few."""
    second, side = rng.choice(SECONDS), rng.choice(sides.held_out.nonzero()[0].tolist())
    at, within = (sides.clock.frames(f"{each}s") for each in (second, rng.choice(SPANS)))
    holds = lasting = sides.ends >= at + within
    chosen = {}
    for _ in range(rng.randint(2, 4)):
        facts = [
            each
            for each in sides.facts(sides.clock.frames(f"{second - rng.choice(AGES)}s"))
            if each.holds[side] and each.subject not in chosen and RARELY < each.holds.mean() < MOSTLY
        ]
        if not facts:
            return None
        # Most of what is true is an absence, but a scout tells first what stands out.
        fact = rng.choices(facts, [1 - each.holds.mean() for each in facts])[0]
        holds, chosen[fact.subject] = holds & fact.holds, fact.typed
    scored, others = holds & sides.held_out, holds & ~sides.held_out
    if min(scored.sum(), others.sum()) < FEWEST_GAMES:
        return None
    before, after = (sides.shares(at + within, each) for each in (lasting & ~sides.held_out, others))
    by_key = sides.faction.by_key
    asked = [key for key in before if by_key[key].type not in chosen and RARELY < before[key] < MOSTLY]
    # Where every game agrees, the tech tree has mostly settled the question.
    open_ones = [key for key in asked if 0 < after[key] < 1]
    if not open_ones:
        return None
    kind = rng.choice(("any", "telling"))
    item = (
        rng.choice(asked) if kind == "any" else max(open_ones, key=lambda key: abs(after[key] - before[key]))
    )
    return {
        "kind": kind,
        "observe": [*chosen.values()],
        "at": at,
        "item": item,
        "within": within,
        "games": Counter(sides.settings[scored].tolist()),
        "share": round(sides.shares(at + within, scored)[item], 3),
    }


def write(out: Path, timelines: Sequence[cp.Timeline], model: cp.Model) -> None:
    groups = defaultdict(list)
    for each in timelines:
        if each.starts and each.opponent:
            groups[each.faction].append(each)
            groups[each.faction, each.opponent].append(each)
    pools = [Sides(each, model) for each in groups.values()]
    pools = [each for each in pools if each.held_out.sum() >= 2 * FEWEST_GAMES]
    rng = random.Random(0)
    drawn = (draw(rng.choice(pools), rng) for _ in range(50 * READS))
    reads = zip(range(READS), filter(None, drawn), strict=False)
    out.write_text("".join(f"{json.dumps(read)}\n" for _, read in reads))


def forecast_of(read: dict, model: cp.Model) -> float:
    """Weighted by the matchups and eras of the games behind the read."""
    chances = []
    for setting in read["games"]:
        matchup, era = setting.split()
        opponent = cp.Opponent(matchup, era=era, model=model, strict=False)
        opponent.observe(*read["observe"])
        chances.append(opponent.forecast(read["at"]).within(read["item"], read["within"]))
    return float(np.average(chances, weights=[*read["games"].values()]))


def score(files: Sequence[Path], model: cp.Model, worst: int) -> None:
    rows, rng, clock = [], np.random.default_rng(0), model.catalog.clock
    groups = defaultdict(list)
    for file in files:
        for read in map(json.loads, file.read_text().splitlines()):
            groups[f"{file.name} {read.get('kind', '')}"].append(read)
    for name, reads in sorted(groups.items()):
        shares, games = np.array([(each["share"], sum(each["games"].values())) for each in reads]).T
        chances = np.array([forecast_of(each, model) for each in reads])
        gaps = abs(chances - shares)
        luck = abs(rng.binomial(games.astype(int), shares, (100, len(reads))) / games - shares).mean()
        rows.append([name, len(reads), *(f"{each:.3f}" for each in (gaps.mean(), gaps.max(), luck))])
        for place in np.argsort(-gaps)[:worst]:
            read = reads[place]
            matchups = " ".join(sorted({each.split()[0] for each in read["games"]}))
            asked = f"{read['item']} by {clock.text(read['at'] + read['within'])}"
            print(f"{chances[place]:.2f} for {shares[place]:.2f}: {matchups}, {read['observe']}: {asked}")
    show(table(["reads", ">number", ">mean gap", ">largest", ">gap from chance alone"], rows))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=("write", "score"))
    parser.add_argument("paths", nargs="*", type=Path, help="replays to write from, or files of reads")
    parser.add_argument("--model", type=Path, help="in place of the bundled one")
    parser.add_argument("--out", type=Path, default=Path("held_out_reads.jsonl"))
    parser.add_argument("--worst", type=int, default=0, help="show so many of each file's largest gaps")
    options = parser.parse_args()
    trained = cp.load_model(options.model)
    if options.action == "score":
        score([SHARED, *options.paths], trained, options.worst)
    else:
        write(options.out, cp.read_games(options.paths, on_error=Failures()).timelines, trained)
