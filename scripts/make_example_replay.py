"""Write `examples/zvt.rep`: a made-up game of 3 hatch Mutalisk against a 1 rax expand into bio."""

from dataclasses import replace
from pathlib import Path

from counterplay.broodwar.replay.script import seats
from counterplay.broodwar.replay.writer import replay_bytes

ZERG = """
    9 0:54 overlord, 12 1:38 hatchery natural, 11 1:56 pool, 2:00 scout, 13 2:34 hatchery third,
    12 2:46 extractor, 12 2:52 6 zergling, 16 3:20 overlord, 18 3:34 lair, 21 4:02 metabolic_boost,
    24 4:24 extractor, 24 4:32 overlord, 26 4:41 spire, 31 5:08 creep_colony, 31 5:26 sunken_colony,
    33 5:36 3 overlord, 33 6:01 9 mutalisk, 6:30 attack, 52 6:32 hydralisk_den, 52 6:40 overlord,
    54 6:48 evolution_chamber, 55 7:04 lurker_aspect, 57 7:22 carapace, 58 7:35 queens_nest, 7:40 2 overlord,
    60 7:50 extractor, 60 8:02 4 hydralisk, 8:19 hive, 8:27 4 lurker, 8:55 hatchery, 9:40 defiler_mound,
    9:46 nydus_canal, 10:22 consume, 10:25 defiler, 10:30 attack
"""
TERRAN = """
    9 0:55 depot, 11 1:26 barracks, 1:50 scout, 14 2:20 marine, 15 2:26 command_center natural, 16 2:42 depot,
    16 2:44 marine, 18 3:00 refinery, 18 3:04 marine, 20 3:24 academy, 20 3:28 marine, 23 3:46 barracks,
    23 3:50 marine, 26 4:08 engineering_bay, 27 4:18 stim, 27 4:24 medic, 29 4:32 depot, 30 4:40 comsat,
    4:44 2 marine, 33 4:52 infantry_weapons, 5:02 2 marine, 37 5:12 u238, 5:16 depot, 5:22 2 marine,
    42 5:35 barracks, 44 5:48 turret, 5:52 turret, 5:56 depot, 6:02 2 marine, 50 6:20 factory, 6:34 refinery,
    6:40 3 marine, 7:14 starport, 7:18 machine_shop, 7:20 depot, 7:30 3 marine, 7:50 tank,
    8:02 science_facility, 8:05 control_tower, 8:12 siege, 8:44 vessel, 8:50 irradiate, 9:30 attack,
    10:05 command_center third
"""
QUIT = (15_715, b"\x57\x01")

zerg, terran = seats(("Example Zerg", "Zerg", ZERG), ("Example Terran", "Terran", TERRAN))
beaten = replace(terran, commands=[*(each for each in terran.commands if each < QUIT), QUIT])
Path(__file__).parents[1].joinpath("examples", "zvt.rep").write_bytes(
    replay_bytes([zerg, beaten], frames=15_715)
)
