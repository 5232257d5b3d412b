"""Write `examples/zvt.rep`: a made-up game of 3 hatch Mutalisk against a 1 rax expand into bio."""

from pathlib import Path

from counterplay.broodwar.replay.writer import Seat, build, replay_bytes

ZERG = """
    0:01 drone, 0:54 overlord, 1:38 hatchery natural, 1:56 pool, 2:34 hatchery third, 2:46 extractor,
    2:52 zergling, 3:34 lair, 4:02 metabolic_boost, 4:24 extractor, 4:41 spire, 5:08 creep_colony,
    5:26 sunken_colony, 6:01 mutalisk, 6:32 hydralisk_den, 6:48 evolution_chamber, 7:04 lurker_aspect,
    7:22 carapace, 7:35 queens_nest, 7:50 extractor, 8:02 hydralisk, 8:19 hive, 8:27 lurker, 8:55 hatchery,
    9:40 defiler_mound, 9:46 nydus_canal, 10:22 consume, 10:25 defiler
"""
TERRAN = """
    0:01 scv, 0:53 depot, 1:24 barracks, 2:17 marine, 2:22 command_center natural, 2:40 depot, 2:58 refinery,
    3:24 academy, 3:46 barracks, 4:08 engineering_bay, 4:18 stim, 4:24 medic, 4:32 depot, 4:40 comsat,
    4:52 infantry_weapons, 5:12 u238, 5:35 barracks, 5:48 turret, 6:20 factory, 6:34 refinery, 7:14 starport,
    7:18 machine_shop, 7:50 tank, 8:02 science_facility, 8:05 control_tower, 8:12 siege, 8:44 vessel,
    8:50 irradiate, 10:05 command_center third
"""

seats = [
    Seat("Example Zerg", "Zerg", build(0, "Zerg", ZERG)),
    Seat("Example Terran", "Terran", build(1, "Terran", TERRAN)),
]
Path(__file__).parents[1].joinpath("examples", "zvt.rep").write_bytes(replay_bytes(seats, frames=15_715))
