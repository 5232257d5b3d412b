import pytest
from broodwar.support_replays import player

import counterplay as cp
from counterplay.broodwar import bundled

WORKER = {"Zerg": "0:01 drone", "Terran": "0:01 scv, 0:55 depot", "Protoss": "0:01 probe, 0:50 pylon"}


@pytest.mark.parametrize(
    ("race", "build", "opening"),
    [
        ("Zerg", "0:36 pool", "4 or 5 pool"),
        ("Zerg", "0:53 pool", "6 to 8 pool"),
        ("Zerg", "1:06 pool, 1:20 overlord", "9 pool"),
        ("Zerg", "0:54 overlord, 1:17 pool", "overpool"),
        ("Zerg", "0:54 overlord, 1:36 pool, 2:00 hatchery natural", "12 pool"),
        ("Zerg", "0:54 overlord, 1:40 hatchery natural, 1:56 pool", "hatch first"),
        (
            "Zerg",
            "0:54 overlord, 1:40 hatchery natural, 2:20 hatchery third, 2:35 pool",
            "3 hatch before pool",
        ),
        ("Zerg", "0:54 overlord, 1:40 hatchery natural", None),
        ("Terran", "1:10 rax proxy", "proxy rax"),
        ("Terran", "2:00 cc natural, 2:15 rax", "CC first"),
        ("Terran", "1:25 rax, 2:20 cc", "1 rax expand"),
        ("Terran", "1:25 rax, 1:55 rax", "2 rax"),
        ("Terran", "1:25 rax, 2:30 factory, 3:30 cc natural, 4:30 factory", "factory expand"),
        ("Terran", "1:25 rax, 2:30 factory, 3:25 starport", "1-1-1"),
        ("Protoss", "1:15 gateway proxy", "proxy gate"),
        ("Protoss", "1:30 forge, 2:05 nexus natural", "forge expand"),
        ("Protoss", "1:30 forge, 2:25 cannon proxy, 3:30 nexus natural", "cannon rush"),
        ("Protoss", "1:15 gateway, 1:40 gateway", "2 gate"),
        ("Protoss", "1:15 gateway, 2:05 core, 3:00 gateway", "1 gate core"),
    ],
)
def test_openings(race, build, opening):
    assert player(race, f"{WORKER[race]}, {build}").opening == opening


@pytest.mark.parametrize(
    ("race", "build", "strategy", "weber2009"),
    [
        ("Zerg", "1:40 hatch natural, 3:00 lair, 4:05 spire, 5:00 hatch", "2 hatch spire", "TwoHatchMuta"),
        ("Zerg", "1:40 hatch natural, 2:40 hatch, 3:30 lair, 4:40 spire", "3 hatch spire", "ThreeHatchMuta"),
        ("Zerg", "1:10 pool, 3:00 lair, 3:30 den, 4:05 aspect, 5:30 lurker", "lurker", "Lurker"),
        ("Zerg", "1:10 pool", "zerglings", "Unknown"),
        ("Terran", "1:25 rax, 2:20 cc natural, 3:40 rax, 4:20 stim", "2 base bio", "Bio"),
        ("Terran", "1:25 rax, 2:30 factory, 3:00 factory", "1 base mech", "TwoFactory"),
        ("Terran", "2:30 factory, 3:25 starport, 4:20 wraith", "wraith", "FastDropship"),
        ("Protoss", "3:00 citadel, 3:40 archives, 4:25 dt", "dark templar", "FastDT"),
        ("Protoss", "3:00 nexus natural, 4:20 robo, 5:15 observatory", "2 base observer", "FastExpand"),
        ("Protoss", "3:20 robo", None, "Unknown"),
    ],
)
def test_strategies(race, build, strategy, weber2009):
    labels = player(race, f"{WORKER[race]}, {build}").labels
    assert (labels["strategy"], labels["weber2009"]) == (strategy, weber2009)


def test_a_matchup_can_have_rules_of_its_own():
    first = {"stargate": 6000, "citadel_of_adun": 7000, "leg_enhancements": 8000}
    timelines = [cp.Timeline("Protoss", first, opponent, end=9000) for opponent in ("Zerg", "Terran", None)]
    labels = [each["strategy"] for each in bundled.rulebook().label(timelines)]
    assert labels == ["corsair speedlot", "stargate", "stargate"]


def test_a_game_that_is_cut_is_censored_and_not_unknown():
    timeline = player("Zerg", "0:01 drone, 1:10 pool, 3:00 lair, 4:05 spire").timeline
    (labels,) = bundled.rulebook().label([timeline.until(5000)])
    assert [labels[name] for name in ("opening", "strategy", "plan", "weber2009")] == [
        "9 pool",
        None,
        None,
        None,
    ]


def test_the_bundled_model_was_trained_with_the_bundled_rules():
    model, rulebook = cp.load_model(), bundled.rulebook()
    assert (model.catalog.data, model.rulebook.labellings) == (rulebook.catalog.data, rulebook.labellings)
