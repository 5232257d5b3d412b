"""Write `docs/dossier.png`: the dossier on a made-up Zerg, from generated games. It needs Chromium."""

import random
import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

import counterplay as cp
from counterplay.broodwar.replay.writer import Seat, build, replay_bytes
from counterplay.report.dossier import dossier_page

OPENINGS = {
    "hatch first": "0:54 overlord, 1:38 hatchery natural, 1:56 pool",
    "overpool": "0:54 overlord, 1:06 pool, 2:05 hatchery natural",
}
PLANS = {
    "2 hatch spire": "2:10 extractor, 3:00 lair, 3:30 speed, 4:08 spire, 5:28 muta, 6:20 hatchery third",
    "3 hatch spire": "2:34 hatchery third, 2:50 extractor, 3:36 lair, 4:04 speed, 4:44 spire, 6:04 muta",
    "lurker": "2:15 extractor, 3:05 lair, 3:25 den, 4:12 aspect, 4:40 hydra, 5:32 lurker, 6:40 hatch third",
}
LATE = "7:00 den, 7:20 evo, 7:50 nest, 8:40 hive"
RIVALS = {
    "Terran": "0:01 scv, 0:53 depot, 1:24 barracks, 2:22 command_center natural, 3:24 academy, 4:18 stim",
    "Protoss": "0:01 probe, 0:48 pylon, 1:25 forge, 2:00 nexus natural, 2:30 gateway, 3:40 cybernetics_core",
}
WORKERS = {"Terran": "scv", "Protoss": "probe"}
MAPS = ("Made-up Valley 1.2", "Paper Ridge 2.0", "Cardboard Coast")
QUIT = b"\x57\x01"


def game(day: int, name: str, rival: str, habits: list[int], pace: float, rng: random.Random) -> bytes:
    [opening], [plan] = rng.choices([*OPENINGS.values()], [3, 1]), rng.choices([*PLANS.values()], habits)
    pace *= rng.gauss(1, 0.05)
    orders = build(0, "Zerg", f"0:01 drone, {opening}, {plan}, {LATE}")
    paced = [(round(frame * pace) if frame > 2900 else frame, order) for frame, order in orders]
    commands = [paced, build(1, rival, f"{RIVALS[rival]}, 8:50 {WORKERS[rival]}")]
    rng.choices(commands, [2, 3])[0].append((13_990, QUIT))
    seats = [Seat(name, "Zerg", commands[0]), Seat(f"Example {rival}", rival, commands[1])]
    return replay_bytes(seats, 14_000, map_name=rng.choice(MAPS), start_time=1_735_732_800 + day * 86_400)


def main(folder: Path) -> None:
    rng = random.Random(2)
    players = [("Example Zerg", "Terran", [5, 2, 4], 0.97)] * 36 + [
        ("Example Zerg", "Protoss", [1, 5, 2], 1)
    ] * 21
    players += [("Another Zerg", rival, [2, 6, 1], 1.05) for rival in RIVALS] * 80
    rng.shuffle(players)
    for day, player in enumerate(players):
        (folder / f"{day}.rep").write_bytes(game(day, *player, rng))
    library = cp.Library(folder / "library")
    library.ingest(folder)
    page = dossier_page(cp.scout("Example Zerg", library), "Generated games, not a real player.")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        tab = browser.new_page(viewport={"width": 1060, "height": 900})
        tab.set_content(page)
        box = tab.locator(".grid").first.bounding_box()
        clip = {"x": 0, "y": 0, "width": 1060, "height": box["y"] + box["height"] + 14}
        tab.screenshot(path=Path(__file__).parents[1] / "docs" / "dossier.png", clip=clip, full_page=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
