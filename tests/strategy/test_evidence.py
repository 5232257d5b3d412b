"""Numbers of units, units at my base, build lines, glances, losses, research and my own build."""

import math
from pathlib import Path

import pytest

import counterplay as cp

OLD_MODEL = Path(__file__).parents[1] / "stored" / "model-2.safetensors"


def told(matchup, *typed, **options):
    opponent = cp.Opponent(matchup, **options)
    opponent.observe(*typed)
    return opponent


def known(opponent, at="9:00"):
    return {key for key, timing in opponent.forecast(at).timings.items() if timing.known}


def latest(opponent, key):
    return opponent.log.known().latest[opponent.log.faction.row[key]]


@pytest.mark.parametrize(
    ("matchup", "typed", "there", "not_there"),
    [
        ("ZvT", ["12 hatch@1:50"], "hatchery#2", "hatchery#3"),
        ("ZvT", ["12 hatch@1:50", "11 pool@2:05", "13 hatch@2:50"], "hatchery#3", "hatchery#4"),
        ("ZvT", ["12 hatch@1:50", "12 hatch@2:10"], "hatchery#2", "hatchery#3"),
        ("PvT", ["10 gate@2:00"], "gateway", "gateway#2"),
        ("PvT", ["10 gate@1:20", "12 gate@1:50"], "gateway#2", "gateway#3"),
        ("PvT", ["8 pylon@0:50", "12 nexus@2:00"], "nexus#2", "nexus#3"),
        ("TvZ", ["5 rax@0:50"], "barracks", "barracks#2"),
        ("TvZ", ["14 cc@2:10", "16 gas@2:40"], "refinery", "refinery#2"),
        # These can be counts by then.
        ("TvZ", ["5 rax@7:00"], "barracks#5", "factory"),
        ("PvT", ["6 gate@8:00"], "gateway#6", "forge"),
        ("ZvP", ["4 hatch@4:00"], "hatchery#4", "hatchery#5"),
    ],
)
def test_a_number_that_cannot_be_a_count_is_a_supply(matchup, typed, there, not_there):
    found = known(told(matchup, *typed))
    assert there in found
    assert not_there not in found


@pytest.mark.parametrize(
    ("matchup", "typed", "builds"),
    [
        ("ZvT", "9 pool@1:30", {"9 pool", "overpool"}),
        ("ZvT", "5 pool@1:00", {"5 pool"}),
        ("ZvT", "12 hatch@1:50", {"12 hatch"}),
        ("ZvP", "11 pool@1:45", {"11 pool"}),
    ],
)
def test_a_build_line_names_the_build(matchup, typed, builds):
    odds = told(matchup, typed).forecast("2:00").build
    assert sum(odds[build] for build in builds) > 0.6


def test_a_supply_that_contradicts_the_times_still_leaves_a_forecast():
    forecast = told("ZvT", "ordered:8 pool@1:25", "9 gas@1:00", strict=False).forecast("2:00")
    assert all(sum(odds.values()) == pytest.approx(1) for odds in forecast.labels.values())


def test_twelve_marines_are_not_one():
    one, twelve = (told("TvP", typed).forecast("4:30") for typed in ("marine@4:30", "12 marines@4:30"))
    assert twelve.timing("marine#12").known
    assert twelve.timing("barracks#2").already > one.timing("barracks#2").already + 0.2
    assert twelve.army("4:30")["marine"].low >= 12 > one.army("4:30")["marine"].median


def test_units_with_ids_add_up_and_count_once():
    zerg = cp.Opponent("ZvT")
    for frame in 4000, 4100:
        for unit_id in range(5):
            zerg.seen("zergling", frame + unit_id, finished=True, unit_id=unit_id)
    assert [latest(zerg, key) for key in ("zergling#4", "zergling#6")] == [4003 - 420, math.inf]


def test_a_count_of_workers_is_about_right():
    few, many = (told("ZvT", f"{number} drones@2:10").forecast("2:10") for number in (5, 12))
    assert many.timing("drone#11").known
    assert few.timing("drone#11").by("1:55") < 0.2
    assert few.timing("zergling").already > 2 * many.timing("zergling").already


def test_units_at_my_base_had_to_walk_and_are_the_attack():
    zerg = told("ZvP", "6 lings here@2:20")
    assert latest(zerg, "spawning_pool") == 3333 - 400 - 420 - 1200
    assert latest(zerg, "attack") == 3333
    assert latest(told("ZvP", "2 lings at my base@2:20"), "attack") == math.inf
    assert latest(told("PvT", "dt here@6:00"), "attack") == 8571


@pytest.mark.parametrize(("apart", "is_attack"), [(10, True), (2000, False)])
def test_three_fighters_are_an_attack_only_together(apart, is_attack):
    zerg = cp.Opponent("ZvP")
    for unit_id in range(3):
        zerg.seen("zergling", 4000 + unit_id * apart, where="proxy", unit_id=unit_id)
    assert zerg.forecast(9000).timing("attack").known == is_attack


def test_an_attack_that_was_not_reported_is_still_to_come_and_leads_after_a_rush():
    forecast = told("ZvT", "4 pool@0:40").forecast("1:00")
    key, attack = next(iter(forecast.threats.items()))
    assert (key, attack.already) == ("attack", 0)
    assert attack.median < forecast.clock.frames("3:00")
    assert next(iter(forecast.army())) == "zergling"


def test_a_look_is_believed_and_a_glance_is_not():
    plain, glance, look = (
        told("ZvT", "hatch natural@2:00", *more).forecast("4:10").timing("lair").already
        for more in ([], ["no lair?@4:10"], ["no lair@4:10"])
    )
    assert 0 < look < 0.1
    assert look < glance < plain
    assert (
        told("ZvT", "no den main?@3:00").observations[0].text(cp.load_model().catalog.clock)
        == "no hydralisk_den main?@3:00"
    )


def test_what_needs_a_destroyed_building_waits_for_a_new_one():
    zerg = told("ZvT", "spire 50%@5:00", "killed spire@5:10")
    assert zerg.forecast("6:00").timing("mutalisk").earliest == 7381 + 1800
    assert zerg.forecast("6:00").timing("mutalisk").already == 0
    zerg.observe("spire@5:50")
    assert zerg.forecast("6:00").timing("mutalisk").earliest < 7381 + 1800


def test_what_was_ordered_before_the_loss_may_still_come():
    forecast = told("ZvT", "spire by 5:30", "killed spire@6:00").forecast("6:00")
    assert (
        0.2
        < forecast.timing("mutalisk").already
        == forecast.within("mutalisk", 1799)
        < forecast.within("mutalisk", 3000)
    )


def test_a_cancelled_building_is_not_there_but_what_it_needs_is():
    assert {"lair", "spire"} & known(told("ZvT", "spire 20%@5:00", "cancelled spire@5:10")) == {"lair"}


@pytest.mark.parametrize("cancelled", [False, True])
def test_a_successor_is_no_further_copy(cancelled):
    zerg = cp.Opponent("ZvT")
    zerg.seen("hatchery", 3000, progress=0.3, where="natural", unit_id=1)
    zerg.destroyed("hatchery", 3300, where="natural", unit_id=1, cancelled=cancelled)
    zerg.seen("hatchery", 6000, progress=0.1, where="natural", unit_id=2)
    assert {"expansion#1", "expansion#2", "hatchery#3"} & known(zerg) == {"expansion#1"}
    zerg.seen("hatchery", 7000, progress=0.1, where="natural", unit_id=3)
    assert {"expansion#2", "hatchery#3"} <= known(zerg)


def test_a_spinning_core_is_some_research_and_most_likely_range():
    forecast = told("PvT", "core spinning@3:00").forecast("3:00")
    assert forecast.timing("cybernetics_core").known
    assert not forecast.timing("range").known
    assert forecast.timing("range").already > 0.8


def test_my_own_build_is_kept_and_moves_his():
    zerg = told("ZvT", "my 11 rax@1:28", "my 13 rax@1:55", "my ebay@3:00")
    assert zerg.own == {"barracks": 2095, "barracks#2": 2738, "engineering_bay": 4286}
    assert zerg.forecast("3:00").labels != told("ZvT").forecast("3:00").labels
    assert zerg.forecast("1:00").labels == told("ZvT").forecast("1:00").labels


def test_late_in_a_game_what_is_there_does_not_fade():
    terran = told("TvP", "tank@6:00")
    chances = [
        terran.forecast(f"{minute}:00").timing("vessel").already for minute in (10, 15, 25, 30, 35, 60)
    ]
    assert chances == sorted(chances)


def test_an_old_model_says_what_it_ignores_once():
    model = cp.load_model(OLD_MODEL)
    settlers, plain = (told("Settlers v Nomads", "farm by 1:30", model=model) for _ in range(2))
    with pytest.warns(cp.CounterplayWarning, match="ignores your own build") as caught:
        settlers.observe("my stable@1:20", "my stable@1:10")
    assert len(caught) == 1
    assert settlers.forecast("2:00").labels == plain.forecast("2:00").labels


def test_an_unknown_phrase_gets_a_few_near_ones():
    with pytest.raises(cp.UsageError, match=r"Did you mean '[^']*'( or '[^']*'){0,2}\?$") as caught:
        told("PvT", "lots of goons@5:00")
    assert "'goon'" in str(caught.value)
