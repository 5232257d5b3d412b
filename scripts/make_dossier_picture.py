"""Write `docs/dossier.png`: the dossier on a made-up Zerg, from generated games. It needs Chromium."""

import random
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

from playwright.sync_api import sync_playwright

import counterplay as cp
from counterplay.broodwar.replay.script import seats
from counterplay.broodwar.replay.writer import replay_bytes
from counterplay.report.dossier import dossier_page

OPENINGS = (
    "9 0:54 overlord, 12 1:38 hatchery natural, 11 1:56 pool, 2:00 scout",
    "9 0:54 overlord, 9 1:06 pool, 1:30 scout, 1:58 6 zergling, 11 2:05 hatchery natural, 2:20 attack",
)
PLANS = (
    "2:10 extractor, 3:00 lair, 3:30 speed, 3:40 overlord, 4:08 spire, 5:10 2 overlord, 5:28 6 muta, "
    "6:00 attack",
    "2:34 hatchery third, 2:50 extractor, 3:36 lair, 3:50 overlord, 4:44 spire, 5:30 2 overlord, "
    "6:04 9 muta, 6:35 attack",
    "2:15 extractor, 3:05 lair, 3:25 den, 3:40 overlord, 4:12 aspect, 4:40 3 hydra, 5:32 3 lurker, "
    "6:05 attack",
    "2:34 hatchery third, 2:50 extractor, 3:30 overlord, 3:45 den, 4:14 muscular_augments, 4:20 overlord, "
    "4:30 4 hydra, 5:00 6 hydra, 5:30 attack",
)
RIVALS = {
    "Terran": "9 0:53 depot, 11 1:24 barracks, 15 2:22 command_center natural, 8:50 scv",
    "Protoss": "8 0:48 pylon, 11 1:25 forge, 14 2:00 nexus natural, 15 2:30 gateway, 8:50 probe",
}
MAPS = ("Made-up Valley 1.2", "Paper Ridge 2.0", "Cardboard Coast")
QUIT = b"\x57\x01"


def game(day: int, name: str, rival: str, habits: list[int], pace: float, rng: random.Random) -> bytes:
    [opening], [plan] = rng.choices(OPENINGS, [3, 1]), rng.choices(PLANS, habits)
    zerg, other = seats(
        (name, "Zerg", f"{opening}, {plan}, 9:50 overlord"), (f"Example {rival}", rival, RIVALS[rival])
    )
    pace *= rng.gauss(1, 0.04)
    paced = [(frame + round(max(frame - 3000, 0) * (pace - 1)), order) for frame, order in zerg.commands]
    players = [replace(zerg, commands=paced), replace(other, commands=[*other.commands, (14_190, QUIT)])]
    return replay_bytes(players, 14_200, map_name=rng.choice(MAPS), start_time=1_735_732_800 + day * 86_400)


def main(folder: Path) -> None:
    rng = random.Random(2)
    players = [("Example Zerg", "Terran", [5, 2, 4, 0], 0.97)] * 36 + [
        ("Example Zerg", "Protoss", [0, 2, 1, 6], 1)
    ] * 21
    players += [("Another Zerg", rival, [2, 6, 1, 2], 1.05) for rival in RIVALS] * 80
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
