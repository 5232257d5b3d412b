"""The playback against what the game's engine recorded, and against players' clicks. See docs/figures.md.

    python benchmarks/playback_accuracy.py FOLDER [--part tuning|held-out]

FOLDER holds `manifest.csv` with `replays/`, and `engine/paired.jsonl.gz` with `engine/replays/`: bwrepdump's
record of games that the engine played back. A replay's name, a hash, puts it in one part or the other.
"""

import argparse
import bisect
import csv
import gzip
import json
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from statistics import mean
from typing import Any

from counterplay.broodwar import CLOCK, bundled
from counterplay.broodwar.game import read_game
from counterplay.broodwar.playback import Side, roles
from counterplay.broodwar.playback.kinds import kinds
from counterplay.broodwar.playback.records import NEVER

Score = tuple[str, float]
"""A measure's name, and one case's value. The figure is their mean."""

MINUTE = CLOCK.frames("1:00")
RECORD_FRAMES = 14400
FIGHT_PIXELS, FIGHT_FRAMES = 800, CLOCK.frames("0:30")


def role(key: str) -> int:
    return int(kinds().table["role"][kinds().rows[key]])


def really_made(truth: dict[str, Any]) -> list[dict[str, Any]]:
    """The record's units and buildings, with the catalog's keys."""
    faction = bundled.rulebook().catalog.factions[truth["race"]]
    found = [(faction.find(unit["name"]), unit) for unit in truth["made"]]
    return [unit | {"key": item.type} for item, unit in found if item and item.kind != "upgrade"]


def economy(truth: dict[str, Any], side: Side) -> Iterator[Score]:
    made = [unit for unit in really_made(truth) if unit["frame"] > 0]
    steps = [*side.steps, *side.cancelled]
    for unit in made:
        if role(unit["key"]) <= roles.BUILDING and unit["frame"] <= 5 * MINUTE:
            supply = truth["supply"][bisect.bisect(truth["supply"], [unit["frame"], math.inf]) - 1][1]
            same = [step for step in steps if step.item == unit["key"]]
            step = min(same, key=lambda step: abs(step.frame - unit["frame"]), default=None)
            error = math.inf if not step or step.supply is None else abs(step.supply - math.ceil(supply))
            if unit["frame"] <= 3 * MINUTE:
                yield "supply exact, buildings begun by 3:00", error == 0
            else:
                yield "supply within 1, from 3:00 to 5:00", error <= 1
            yield (
                "buildings to 5:00 begun within 2 s of the truth",
                bool(step and abs(step.frame - unit["frame"]) <= 48),
            )
    for name, wanted, minutes in (
        ("workers made by 5:00, mean error", [roles.WORKER], 5),
        ("fighters made by 7:00, summed error", [roles.FIGHTER, roles.SUPPORT, roles.TRANSPORT], 7),
        ("buildings begun by 7:00, summed error", range(roles.BUILDING + 1), 7),
    ):
        # The record has a Zerg's unit from when it hatches.
        hatches = truth["race"] == "Zerg" and roles.BUILDING not in wanted
        delay = {
            key: hatches * frames for key, frames in zip(kinds().keys, kinds().table["frames"], strict=False)
        }
        errors = Counter(unit["key"] for unit in made if unit["frame"] <= minutes * MINUTE)
        errors.subtract(step.item for step in side.steps if step.frame + delay[step.item] <= minutes * MINUTE)
        if side.until >= minutes * MINUTE:
            yield name, sum(abs(error) for key, error in errors.items() if role(key) in wanted)


def sight(enemy: dict[str, Any], side: Side) -> Iterator[Score]:
    buildings = [unit for unit in really_made(enemy) if role(unit["key"]) <= roles.BUILDING]
    for frame in range(3 * MINUTE, min(7 * MINUTE, side.until) + 1, MINUTE):
        seen = {unit["key"] for unit in buildings if unit["seen"] is not None and unit["seen"] <= frame}
        found = {sighting.item for sighting in side.saw if sighting.frame <= frame}
        for key in {unit["key"] for unit in buildings if unit["frame"] <= frame}:
            yield "whether a building had been seen", (key in seen) == (key in found)
            yield "the share that had been seen", key in seen


def attacks(enemy: dict[str, Any], side: Side, enemy_side: Side) -> Iterator[Score]:
    """A fight of the record's is any exchange of fire, and an attack need not meet anybody."""
    bases = [base for base in (enemy["start"], enemy_side.natural) if base]
    fights = [
        frame for frame, *at in enemy["fights"] if any(math.dist(at, base) < FIGHT_PIXELS for base in bases)
    ]
    for attack in side.attacks:
        if attack.frame <= RECORD_FRAMES - FIGHT_FRAMES:
            is_fought = any(abs(frame - attack.frame) <= FIGHT_FRAMES for frame in fights)
            yield "attacks with a fight at his bases within 30 s", is_fought
    for frame in fights:
        is_found = any(abs(frame - attack.frame) <= FIGHT_FRAMES for attack in side.attacks)
        yield "fights at his bases with an attack within 30 s", is_found


def deaths(record: dict[str, Any], side: Side) -> Iterator[Score]:
    """The record's list of fights misses many, so hold attacks against its deaths too."""
    lost = [unit["lost"] for player in record["players"] for unit in really_made(player) if unit["lost"]]

    def is_bloody(frame: int) -> bool:
        return sum(-FIGHT_FRAMES / 3 <= death - frame <= FIGHT_FRAMES for death in lost) >= 2

    last = min(side.until, RECORD_FRAMES) - FIGHT_FRAMES
    for attack in side.attacks:
        if attack.frame <= last:
            yield "attacks with two deaths or more within 30 s", is_bloody(attack.frame)
    for frame in range(5 * MINUTE, last, FIGHT_FRAMES):
        yield "any moment from 5:00 with two deaths or more within 30 s", is_bloody(frame)


def paired(record: dict[str, Any], sides: Sequence[Side]) -> Iterator[Score]:
    for own, other in (0, 1), (1, 0):
        yield from economy(record["players"][own], sides[own])
        yield from sight(record["players"][other], sides[own])
        yield from attacks(record["players"][other], sides[own], sides[other])
        yield from deaths(record, sides[own])


def clicks(races: str, sides: Sequence[Side]) -> Iterator[Score]:
    """The first click on each building, against sight alone."""
    for own in 0, 1:
        enemy = sides[own]._match.watched[1 - own]
        for kind, seen, clicked in enemy["units"][1 : enemy["unit_count"] + 1][
            ["kind", "seen", "clicked"]
        ].tolist():
            if clicked < NEVER and kinds().table["role"][kind] <= roles.BUILDING:
                yield (
                    f"clicks on a building that was in sight, {races[own]}v{races[1 - own]}",
                    seen <= clicked,
                )


def named_supply(name: str, races: str, sides: Sequence[Side]) -> Iterator[Score]:
    """`bo_11hatch_tvz.rep` has a first Hatchery at 11. `bo_2hatch_hydra.rep` counts halls."""
    named = re.search(r"bo_(?:z_)?(\d+)_?(?:over)?(hatch|pool)(?!_hydra)", name)
    if named:
        key = "hatchery" if named[2] == "hatch" else "spawning_pool"
        zergs = [side for race, side in zip(races, sides, strict=True) if race == "Z"]
        found = [next((step.supply for step in side.steps if step.item == key), None) for side in zergs]
        yield "Zerg openings whose file names a supply: that supply", int(named[1]) in found


def collect(scores: Iterable[Score]) -> dict[str, list[float]]:
    cases = defaultdict(list)
    for name, value in scores:
        cases[name].append(value)
    return cases


def report(scores: Iterable[Score]) -> None:
    for name, values in sorted(collect(scores).items()):
        figure = f"{mean(values):.2f}" if name.endswith("error") else f"{mean(values):.1%}"
        print(f"{name:58} {figure:>7}  of {len(values)}")


def is_in(part: str, file: str) -> bool:
    return (int(Path(file).stem, 16) % 5 < 3) == (part == "tuning")


def score_paired(folder: Path, part: str) -> Iterator[Score]:
    for line in gzip.decompress((folder / "engine/paired.jsonl.gz").read_bytes()).splitlines():
        record = json.loads(line)
        if is_in(part, record["file"]):
            players = read_game(folder / "engine" / record["file"]).players
            yield from paired(record, [player.playback for player in players])


def score_replays(folder: Path, part: str) -> Iterator[Score]:
    for row in csv.DictReader((folder / "manifest.csv").read_text("utf-8").splitlines()):
        if is_in(part, row["file"]) and (row["is_1v1"] == "1" or "/bo_" in row["path_in_repo"]):
            players = read_game(folder / row["file"]).players
            races, sides = (
                "".join(player.race[0] for player in players),
                [player.playback for player in players],
            )
            yield from named_supply(row["path_in_repo"], races, sides)
            if len(players) == 2:
                yield from clicks(races, sides)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--part", choices=["tuning", "held-out"], default="held-out")
    options = parser.parse_args()
    report([*score_paired(options.folder, options.part), *score_replays(options.folder, options.part)])
