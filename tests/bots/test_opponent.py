"""An `Opponent` as bots use it: flooded with sightings, contradicted, and facing a Random."""

import random
import tracemalloc

import numpy as np
import pytest

import counterplay as cp
from counterplay import bots
from counterplay.strategy.evidence import EARLIEST, LATEST
from counterplay.strategy.scouting_log import KEPT_AS_GIVEN

HATCHERY, LAIR, SPIRE, ZERGLING, ZEALOT, LARVA = 131, 132, 141, 37, 65, 35


def bound(opponent, key, layer=LATEST):
    return opponent.log.known().given[1 + layer][opponent.log.faction.row[key]]


def flood(opponent, frames):
    for frame in frames:
        opponent.seen("zergling", frame, finished=True, unit_id=frame)
        opponent.seen("creep_colony", frame, unit_id=frame)
        opponent.seen("spire", frame, progress=0.5)  # It stands still, so it seems ever younger.
        opponent.absent("hydralisk_den", frame)


@pytest.mark.parametrize("strict", [True, False])
def test_sightings_on_every_frame_take_no_more_memory(strict):
    zerg = cp.Opponent("ZvT", strict=strict)
    flood(zerg, range(7000, 7200))
    tracemalloc.start()
    flood(zerg, range(7200, 8200))
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert held < 20_000
    assert len(zerg.observations) < KEPT_AS_GIVEN + 5


def test_what_is_kept_of_a_flood_says_all_that_it_said():
    zerg = cp.Opponent("ZvT")
    flood(zerg, range(7000, 7500))
    kept = cp.Opponent("ZvT")
    for each in zerg.observations:
        kept.log.add(each)
    assert np.array_equal(np.concatenate(kept.log.known().given), np.concatenate(zerg.log.known().given))


def test_after_a_flood_an_earlier_forecast_still_ignores_what_came_later():
    zerg = cp.Opponent("ZvT")
    flood(zerg, range(7000, 7500))
    zerg.seen("lurker", 9000)
    assert zerg.forecast(9000).timing("lurker").known
    assert not zerg.forecast(8999).timing("lurker").known
    assert zerg.forecast(6000).labels == cp.Opponent("ZvT").forecast(6000).labels


def test_buildings_count_by_id_in_any_order():
    sightings = [
        (HATCHERY, 1, 3000),
        (HATCHERY, 2, 4000),
        (HATCHERY, 2, 4500),
        (LAIR, 1, 6000),
        (HATCHERY, 7, 6500),
    ]
    for seed in range(5):
        zerg = cp.Opponent("ZvT")
        for type_id, unit_id, frame in random.Random(seed).sample(sightings, len(sightings)):
            bots.see_unit(zerg, type_id, frame, unit_id=unit_id)
        assert [bound(zerg, f"hatchery#{copy}") for copy in (2, 3, 4)] == [4000 - 1800, 6500 - 1800, np.inf]


def test_hit_points_date_a_building_and_later_damage_does_not():
    zerg = cp.Opponent("ZvT")
    bots.see_unit(
        zerg, SPIRE, 7000, unit_id=5, hit_points=331, completed=False
    )  # Half of the way from 60 to 600.
    dated = bound(zerg, "spire", EARLIEST), bound(zerg, "spire")
    assert 0 < dated[0] < dated[1] == 7000 - 900
    bots.see_unit(zerg, SPIRE, 7500, unit_id=5, hit_points=100, completed=False)
    assert (bound(zerg, "spire", EARLIEST), bound(zerg, "spire")) == dated


def test_a_morphs_hit_points_date_nothing():
    zerg = cp.Opponent("ZvT")
    bots.see_unit(zerg, LAIR, 5000, unit_id=1, hit_points=1250, completed=False)
    assert (bound(zerg, "lair", EARLIEST), bound(zerg, "lair")) == (0, 5000)


def test_ids_that_are_no_items_give_items_away():
    terran = cp.Opponent("TvP")
    assert bots.see_unit(terran, 30, 9000)
    assert bots.see_upgrade(terran, 8, 20_000, level=2)
    assert bots.see_tech(terran, 0, 9000)
    found = [
        bound(terran, key) for key in ("tank_siege_mode", "siege_tank", "vehicle_weapons#2", "stim_packs")
    ]
    assert found == [
        9000 - 1200,
        9000 - 750,
        20_000 - terran.log.faction.by_key["vehicle_weapons#2"].build_frames,
        9000 - 1200,
    ]


def test_an_unknown_id_and_a_mind_controlled_unit_are_ignored():
    zerg = cp.Opponent("ZvP")
    assert not any(
        [
            bots.see_unit(zerg, 999, 10),
            bots.see_unit(zerg, ZEALOT, 9000),
            bots.see_upgrade(zerg, 27, 9, level=0),
        ]
    )
    assert zerg.observations == ()


def test_an_impossible_time_is_clamped_for_a_bot():
    zerg = cp.Opponent("ZvT", strict=False)
    zerg.seen("mutalisk", 10, finished=True)
    zerg.ordered("lair", 5000)
    forecast = zerg.forecast(10)
    assert forecast.frame == forecast.timing("mutalisk").median == forecast.timing("mutalisk").earliest > 4000
    assert all(0 <= timing.probability <= 1 for timing in forecast.timings.values())
    assert sum(zerg.forecast(5000).strategy.values()) == pytest.approx(1)


@pytest.mark.parametrize("wrong", [{"count": float("inf")}, {"count": float("nan")}, {"unit_id": "a"}])
def test_a_wrong_number_is_a_usage_error(wrong):
    with pytest.raises(cp.UsageError):
        cp.Opponent("ZvT").seen("zergling", 5000, **wrong)


def test_a_look_makes_absent_only_what_was_not_seen():
    looked, typed = cp.Opponent("ZvT"), cp.Opponent("ZvT")
    for zerg in looked, typed:
        zerg.seen("spawning_pool", "2:30", progress=0.5)
    looked.looked("main", "4:30")
    assert {each.item.key for each in looked.observations if each.verb == "absent"} >= {
        "lair",
        "hydralisk_den",
    }
    assert [each.verb for each in looked.observations if each.item.key == "spawning_pool"] == ["seen"]
    assert (
        looked.forecast("4:30").timing("lair").already < typed.forecast("4:30").timing("lair").already - 0.2
    )


def test_a_random_is_the_mean_of_the_three_races():
    mixed, parts = (
        cp.Opponent("RvT").forecast("3:00"),
        [cp.Opponent(f"{race}vT").forecast("3:00") for race in "ZTP"],
    )
    assert mixed.matchup == "RvT"
    assert all(sum(odds.values()) == pytest.approx(1) for odds in mixed.labels.values())
    assert mixed.strategy["lurker"] == pytest.approx(parts[0].strategy["lurker"] / 3)
    mutalisk = mixed.timing("muta")
    assert mutalisk.probability == pytest.approx(parts[0].timing("muta").probability / 3)
    assert abs(mutalisk.median - parts[0].timing("muta").median) <= 1
    cloak = mixed.timing("cloak")
    assert mixed.within("cloak", "4:00") == pytest.approx(
        np.mean([each.within("cloak", "4:00") for each in parts])
    )
    assert cloak.by(cloak.median) == pytest.approx(cloak.probability / 2, abs=0.001)
    assert cloak.ready.earliest == min(each.timing("cloak").ready.earliest for each in parts)


def test_the_first_sighting_settles_a_random_from_then_on():
    unknown, zerg = cp.Opponent("random vs terran"), cp.Opponent("ZvT")
    for opponent in unknown, zerg:
        opponent.absent("pool", "1:30")
    assert str(unknown.matchup) == "RvT"
    for opponent in unknown, zerg:
        bots.see_unit(opponent, LARVA, "2:00")
    assert str(unknown.matchup) == "ZvT"
    assert unknown.forecast("2:00").labels == zerg.forecast("2:00").labels
    assert unknown.forecast("1:59").matchup == "RvT"
    with pytest.raises(cp.UsageError, match="he is Zerg"):
        unknown.observe("gate@2:30")


def test_a_name_that_every_race_has_settles_nothing():
    unknown, protoss = cp.Opponent("RvZ"), cp.Opponent("PvZ")
    unknown.observe("gas@2:00")
    assert len(unknown.factions) == 3
    unknown.observe("core@3:00")
    protoss.observe("gas@2:00", "core@3:00")
    assert unknown.forecast("3:00").labels == protoss.forecast("3:00").labels


def test_a_refused_sighting_settles_nothing():
    unknown = cp.Opponent("RvT")
    with pytest.raises(cp.UsageError, match="so soon"):
        unknown.observe("muta@0:30")
    with pytest.raises(cp.UsageError, match="Did you mean 'zealot'"):
        unknown.observe("zaelot@3:00")
    assert len(unknown.factions) == 3


@pytest.mark.parametrize(
    ("arguments", "matchup"),
    [(["RvT", "no pool@2:00"], "RvT"), (["RvT", "rax@2:00"], "TvT"), (["RvR"], "Random")],
)
def test_predict_takes_a_random(command, arguments, matchup):
    assert command("predict", "--json", "--matchup", *arguments).records[0]["matchup"] == matchup
    assert command("predict", "--matchup", *arguments).out.startswith(matchup)
