import random

import numpy as np
import pytest
from scipy.stats import hypergeom

import counterplay as cp
from counterplay.broodwar import bundled
from counterplay.dossier.tells import LabelledGames, _surprise, tells

frames = bundled.rulebook().catalog.clock.frames


def game(rng, **fixed):
    first = {key: rng.randint(1500, 8000) for key in ("hatchery#2", "extractor", "evolution_chamber")}
    return cp.Timeline("Zerg", first | {"spawning_pool": 1400} | fixed, "Terran", end=12_000)


def found(*matchups):
    return tells([LabelledGames("strategy", games) for games in matchups])


def test_a_planted_tell_is_found_with_its_time_and_counts():
    rng = random.Random(0)
    games = [(game(rng, hydralisk_den=frames("3:10"), lurker_aspect=6000), "lurker") for _ in range(9)]
    games += [(game(rng, hydralisk_den=frames("5:30")), "2 hatch spire") for _ in range(14)]
    [(tell,)] = found(games)
    assert (tell.key, tell.frame, tell.chance) == ("hydralisk_den", frames("3:15"), 0.001)
    assert (tell.if_there.games, tell.if_not.games) == (9, 14)


@pytest.mark.parametrize(("chamber", "is_a_tell"), [("3:40", True), ("4:10", False), ("5:00", False)])
def test_a_tell_comes_before_what_it_gives_away(chamber, is_a_tell):
    rng, late = random.Random(0), frames("8:00")
    lurker = {"evolution_chamber": frames(chamber), "lurker_aspect": frames("4:15")}
    spire = {"evolution_chamber": late, "hatchery#2": 2000, "spire": frames("4:15")}
    games = [(game(rng, **lurker), "lurker") for _ in range(12)]
    games += [(game(rng, **spire), "2 hatch spire") for _ in range(12)]
    assert ("evolution_chamber" in [tell.key for tell in found(games)[0]]) == is_a_tell


def test_what_a_label_is_named_after_is_no_tell():
    def protoss(**times):
        first = {"gateway": "1:20", "cybernetics_core": "2:20"} | times
        return cp.Timeline("Protoss", {key: frames(time) for key, time in first.items()}, "Zerg", end=15_000)

    air = protoss(stargate="3:30", robotics_facility="6:30", robotics_support_bay="7:30")
    ground = protoss(citadel_of_adun="3:40", leg_enhancements="7:30")
    assert [each["strategy"] for each in bundled.rulebook().label([air, ground])] == [
        "corsair reaver",
        "speedlot",
    ]
    assert found([(air, "corsair reaver"), (ground, "speedlot")] * 12) == [()]


def test_labels_that_follow_from_nothing_seldom_give_tells():
    rng, labels = random.Random(1), ["lurker", "hydra", "2 hatch spire"]
    players = ([[(game(rng), rng.choice(labels)) for _ in range(20)] for _ in range(2)] for _ in range(100))
    assert sum(any(found(*matchups)) for matchups in players) < 10


def test_surprise_is_the_hypergeometric_one():
    there, played = np.random.default_rng(0).random((2, 6, 30)) < 0.4
    expected = -hypergeom.logpmf((there & played[0]).sum(axis=1), 30, played[0].sum(), there.sum(axis=1))
    assert _surprise(there, played[:1])[:, 0] == pytest.approx(expected)
