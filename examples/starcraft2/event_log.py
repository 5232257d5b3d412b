"""Turn a folder of StarCraft II duels into an event log: `python event_log.py REPLAYS games.csv`.

It needs sc2reader. The log holds the items of catalog.toml, each at the game loop at which it began.
"""

import csv
import math
import sys
import tomllib
from collections import Counter
from pathlib import Path

import sc2reader

CATALOG = tomllib.loads(Path(__file__).with_name("catalog.toml").read_text("utf-8"))
HEADER = ["game", "player", "race", "item", "frame", "where", "end_frame"]
RACE_BY_HALL = {"Hatchery": "Zerg", "CommandCenter": "Terran", "Nexus": "Protoss"}
MAIN_CELLS, PROXY_CELLS, EXIT_CELLS = 20, 65, 5
"""Distances: a main's radius, from home to a proxy, and from a building to the units that leave it."""
LAST_PROXY_LOOP = 6720  # 5:00. Later, bases lie that far from home too.
SECOND_THOUGHT_LOOPS = 224  # A building that is gone within ten seconds was a slip, or an Extractor trick.


def items_of(race):
    """The key and the catalog's entry, by the replay's name in lower case."""
    return {
        entry.get("game", {}).get("name", key.replace("_", "")).lower(): (key, entry)
        for section in ("buildings", "units", "upgrades")
        for key, entry in CATALOG["factions"][race][section].items()
    }


def place(event, home):
    distance = math.dist(event.location, home)
    if distance > PROXY_CELLS and event.frame <= LAST_PROXY_LOOP:
        return "proxy"
    return "main" if distance <= MAIN_CELLS else "natural"


def starts(events, hall):
    """Yield the loop, key, entry and place of all that a player began. `hall` is his first hall's birth."""
    race, player = RACE_BY_HALL[hall.unit_type_name], hall.control_pid
    items, buildings = items_of(race), CATALOG["factions"][race]["buildings"]
    deaths = {each.unit_id: each.frame for each in events if each.name == "UnitDiedEvent"}
    owners, sites, counted = {}, [], set()
    for event in events:
        unit = getattr(event, "unit_id", None)
        if event.name in ("UnitBornEvent", "UnitInitEvent"):
            owners[unit] = event.control_pid
        name = getattr(event, "unit_type_name", None) or getattr(event, "upgrade_type_name", "")
        key, entry = items.get(name.lower().removesuffix("rich"), (None, {}))
        # A unit takes its own type again whenever it lands, unburrows or unsieges.
        if not key or owners.get(unit, getattr(event, "pid", None)) != player or (unit, key) in counted:
            continue
        counted.add((unit, key))
        if event.name == "UnitInitEvent" or event is hall:  # A building, or a unit that is warped in.
            sites.append((key, event.location))
            if event.frame > 0 and deaths.get(unit, math.inf) > event.frame + SECOND_THOUGHT_LOOPS:
                yield event.frame, key, entry, place(event, hall.location) if key in buildings else ""
        elif event.frame > 0 and (key not in buildings or "counts_as" in entry):
            maker = entry.get("game", {}).get("made_in") if event.name == "UnitBornEvent" else None
            if not maker or any(math.dist(at, event.location) <= EXIT_CELLS for k, at in sites if k == maker):
                # Of all else, a replay records only the finish.
                yield max(event.frame - entry["frames"], 0), key, entry, ""


def rows(replay, game):
    """A replay's lines of the log. None if it is no duel between people."""
    events = replay.tracker_events
    halls = [
        each for each in events if each.frame == 0 and getattr(each, "unit_type_name", "") in RACE_BY_HALL
    ]
    people = {each.pid: each.name for each in replay.players if each.is_human}
    if len(people) != 2 or sorted(each.control_pid for each in halls) != sorted(people):
        return None
    lines = []
    for hall in halls:
        player, race, made = people[hall.control_pid], RACE_BY_HALL[hall.unit_type_name], Counter()
        player += f" ({hall.control_pid})" * (len({name.casefold() for name in people.values()}) == 1)
        for loop, key, entry, where in sorted(starts(events, hall), key=lambda start: start[0]):
            made[key] += 1
            # More than the catalog counts would only fill the log.
            if made[key] <= max(entry.get("counts", [entry.get("copies", 1)])) or where == "proxy":
                lines.append([game, player, race, key, loop, where, replay.frames])
    return lines


def main(folder, out):
    paths = sorted(path for path in Path(folder).rglob("*") if path.suffix.lower() == ".sc2replay")
    if not paths or Path(out).suffix != ".csv":
        sys.exit("give a folder with .SC2Replay files, and then the .csv file to write")
    draft, games = Path(f"{out}.part"), 0
    with draft.open("w", encoding="utf-8", errors="replace", newline="") as file:
        log = csv.writer(file, lineterminator="\n")
        log.writerow(HEADER)
        for path in paths:
            try:
                replay = sc2reader.load_replay(str(path), load_level=3, engine=None)
            except Exception as error:  # sc2reader has no error of its own for every kind of damage.
                print(f"{path}: sc2reader cannot read it: {error!r:.200}", file=sys.stderr)
                continue
            if lines := rows(replay, path.relative_to(folder).as_posix()):
                log.writerows(lines)
                games += 1
            else:
                print(f"{path}: left out, as it shows no duel between two people", file=sys.stderr)
    if not games:
        draft.unlink()
        sys.exit(f"{out} was not written, as there is no game to write")
    draft.replace(out)
    print(f"Wrote {out}: {games:,} of {len(paths):,} replays.")


if __name__ == "__main__":
    main(*sys.argv[1:]) if len(sys.argv) == 3 else sys.exit(__doc__)
