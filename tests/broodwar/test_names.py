"""`build` and `plan`, and the corrections that the playback brings to the older labellings."""

import pytest
from broodwar.support_replays import player, scripted

import counterplay as cp
from counterplay.broodwar import CLOCK, bundled
from counterplay.broodwar.naming import shown_labellings, shown_labels
from counterplay.strategy.starts import Starts


def labels(matchup, text, end="12:00"):
    """Of a game in which these things began at these times."""
    own = bundled.rulebook().catalog.matchup(matchup)
    entries = [entry.split() for entry in text.split(",")]
    first = {own.faction.find(name).key: CLOCK.frames(time) for time, name in entries}
    starts = Starts(first, first, {})
    timeline = cp.Timeline(own.faction.name, first, own.opponent.name, CLOCK.frames(end), starts=starts)
    return bundled.rulebook().label([timeline])[0]


@pytest.mark.parametrize(
    ("script", "build", "opening"),
    [
        ("4 0:35 pool", "4 pool", "4 or 5 pool"),
        ("5 0:43 pool", "5 pool", "4 or 5 pool"),
        ("7 0:55 pool", "7 pool", "6 to 8 pool"),
        ("8 1:01 pool", "8 pool", "6 to 8 pool"),
        ("9 1:02 pool", "9 pool", "9 pool"),
        ("9 0:54 overlord, 9 1:22 pool", "overpool", "overpool"),
        ("9 0:54 overlord, 11 1:23 pool", "11 pool", "11 pool"),
        ("9 0:54 overlord, 12 1:35 pool", "12 pool", "12 pool"),
        ("9 0:54 overlord, 9 1:40 hatch natural, 1:56 pool", "9 hatch", "hatch first"),
        ("5 0:54 overlord, 1:36 pool", "pool first", "12 pool"),
        ("9 1:15 hatch natural, 9 1:45 pool", "9 hatch", "hatch first"),
        ("9 0:54 overlord, 11 1:33 hatch natural, 10 1:52 pool", "11 hatch", "hatch first"),
        ("9 0:54 overlord, 12 1:38 hatch natural, 13 1:58 pool", "12 hatch", "hatch first"),
    ],
)
def test_a_zerg_opening_is_named_by_its_supply(script, build, opening):
    zerg = scripted("Zerg", script).players[0]
    assert (zerg.build, zerg.opening) == (build, opening)


@pytest.mark.parametrize(
    ("race", "script", "build"),
    [
        ("Terran", "8 0:58 rax, 8 1:20 depot", "8 rax"),
        ("Terran", "8 0:58 rax proxy, 8 1:20 rax proxy, 1:35 depot", "BBS"),
        ("Terran", "8 0:58 rax, 8 1:20 depot, 2:30 bunker proxy", "bunker rush"),
        ("Terran", "9 0:55 depot, 11 1:26 rax, 2:25 cc natural, 3:00 bunker natural", "1 rax FE"),
        ("Protoss", "8 0:50 pylon, 1:15 gate, 2:05 forge, 2:45 cannon", "gate forge cannon"),
        ("Protoss", "8 0:50 pylon, 1:30 forge, 2:10 nexus natural, 2:40 cannon proxy", "cannon rush"),
        ("Protoss", "8 0:50 pylon, 1:30 forge, 2:10 nexus natural, 2:25 cannon natural", "forge expand"),
        ("Protoss", "8 0:50 pylon proxy, 1:15 gate proxy, 1:30 gate proxy", "proxy 2 gate"),
    ],
)
def test_builds(race, script, build):
    assert scripted(race, script).players[0].build == build


LAIR = "1:38 hatch#2, 1:38 expansion#1, 1:56 pool, 2:00 gas, 2:55 lair"
FACTORY = "0:55 depot, 1:25 rax, 1:40 gas, 2:30 factory"
CORE = "0:50 pylon, 1:15 gate, 1:30 gas, 2:00 core"


@pytest.mark.parametrize(
    ("matchup", "text", "plan"),
    [
        ("ZvT", f"{LAIR}, 4:00 spire, 4:30 hatch#3, 4:30 expansion#2, 5:20 muta", "2 hatch muta"),
        ("ZvT", f"{LAIR}, 4:00 spire, 4:30 hatch#3, 5:20 muta", "2.5 hatch muta"),
        ("ZvT", f"{LAIR}, 2:40 hatch#3, 4:00 spire, 5:20 muta, 7:00 aspect, 8:00 hive", "3 hatch muta"),
        ("ZvT", f"{LAIR}, 2:40 hatch#3, 4:00 spire, 5:20 muta, 8:00 hive", "crazy zerg"),
        ("ZvT", f"{LAIR}, 3:30 den, 4:00 aspect, 4:30 hydra", "lurker"),
        (
            "ZvP",
            f"{LAIR}, 2:40 hatch#3, 4:00 spire, 5:00 hatch#4, 5:20 hatch#5, 6:00 range, 6:10 hydra",
            "5 hatch hydra",
        ),
        ("TvZ", "4:20 stim, 3:00 rax#2, 5:10 rax#3, 5:50 rax#4, 5:55 rax#5, 7:40 factory", "5 rax"),
        ("TvZ", f"{FACTORY}, 4:00 factory#2, 4:10 armory, 5:05 goliath", "goliath"),
        ("TvZ", f"{FACTORY}, 4:30 starport, 4:40 armory, 5:10 stim, 5:55 valkyrie", "valkyrie"),
        ("TvZ", f"{FACTORY}, 3:25 starport, 3:28 starport#2, 4:15 wraith", "2 port wraith"),
        ("TvP", f"{FACTORY}, 4:00 factory#2, 6:10 factory#3, 6:15 factory#4, 6:30 factory#5", "5 fact"),
        ("PvT", f"{CORE}, 2:40 citadel, 3:25 archives, 4:05 dt", "DT"),
        ("PvT", f"{CORE}, 3:30 robo, 4:25 shuttle, 4:30 bay, 4:55 reaver", "reaver drop"),
        ("PvT", f"{CORE}, 7:00 stargate, 7:20 archives, 8:00 dt, 8:30 tribunal", "arbiter"),
        ("PvT", f"{CORE}, 6:30 stargate, 7:20 beacon", "carrier"),
    ],
)
def test_plans(matchup, text, plan):
    assert labels(matchup, text)["plan"] == plan


def test_the_end_of_a_game_settles_only_a_plan_that_had_begun():
    assert labels("ZvT", f"{LAIR}, 4:00 spire, 5:20 muta", end="5:40")["plan"] == "2 hatch muta"
    assert labels("ZvT", LAIR, end="3:30")["plan"] is labels("TvP", FACTORY, end="3:30")["plan"] is None


def test_the_older_labellings_know_two_starports_and_valkyries():
    text = f"{FACTORY}, 3:25 starport, 3:28 starport#2, 5:00 armory, 6:00 valkyrie, 11:00 facility"
    assert [labels("TvZ", text)[name] for name in ("opening", "strategy")] == ["2 port", "valkyrie"]


def test_orders_alone_leave_open_what_only_supply_tells():
    timeline = player("Zerg", "0:01 drone, 0:54 overlord, 1:40 hatch natural, 1:56 pool").timeline
    (named,) = bundled.rulebook().label([timeline.as_ordered()])
    assert shown_labels(named)["build"] == "hatch first"
    assert named["build"] is None


@pytest.mark.parametrize(
    ("labellings", "shown"),
    [
        (bundled.LABELLINGS, ["build", "plan"]),
        (["strategy", "opening", "weber2009", "mine"], ["opening", "strategy", "mine"]),
        (["weber2009"], ["weber2009"]),
    ],
)
def test_each_thing_is_shown_once(labellings, shown):
    assert shown_labellings(labellings) == shown
