"""What each kind of observation does to a forecast."""

import subprocess
import sys

import pytest

import counterplay as cp
from counterplay.strategy.game.clock import LAST_FRAME


def after(matchup, at, *typed, **options):
    opponent = cp.Opponent(matchup, **options)
    opponent.observe(*typed)
    return opponent.forecast(at)


@pytest.mark.parametrize(
    ("typed", "item", "latest"),
    [
        ("lair@3:40", "lair", 5238),
        ("lair by 5:00", "lair", 7143 - 1500),
        ("spire 60%@5:10", "spire", 7381 - 1080),
        ("3 hatch@3:30", "hatchery#3", 5000),
        ("Hatch Natural@3:30", "expansion#1", 5000),
        ("hatch natural@3:30", "hatchery#2", 5000),
        ("lair natural@5:00", "expansion#1", 7143 - 1800),
        ("mutalisk@6:00", "spawning_pool", 8571 - 1800 - 1500 - 1200),
        ("mutalisk@6:00", "air", 8571),
    ],
)
def test_a_sighting_bounds_an_order(typed, item, latest):
    timing = after("ZvT", "6:00", typed).timing(item)
    assert (timing.known, timing.probability, timing.quantile(1)) == (True, 1, latest)


def test_what_a_player_starts_with_says_nothing():
    assert after("ZvT", "2:00", "hatch@2:00", "overlord@2:00").strategy == after("ZvT", "2:00").strategy


def test_an_exact_order_sets_when_a_threat_can_first_be_ready():
    forecast = after("ZvT", "3:30", "ordered:lair@3:30")
    assert (forecast.timing("lair").low, forecast.timing("lair").high) == (5000, 5000)
    assert forecast.threats["air"].ready.earliest == 5000 + 1500 + 1800 + 600
    assert forecast.within("spire", 1499) == 0 < forecast.within("spire", 1500)


def test_a_dated_lair_puts_the_spire_at_its_finish():
    spire = after("ZvT", "3:30", "hatch natural@2:30", "pool by 3:00", "lair 40%@3:30").timing("spire")
    lair_finished = 5000 + 0.6 * 1500
    assert spire.median == pytest.approx(lair_finished, abs=500)


def test_hard_evidence_settles_and_excludes():
    forecast = after("PvT", "2:00", "ordered:gateway@1:20", "ordered:core@2:00", "ordered:nexus#2@1:00")
    assert forecast.opening["1 gate core"] == 0
    assert after("ZvT", "1:00", "pool@0:40").settled == ("opening",)


def test_an_absence_is_soft_and_points_the_right_way():
    seen = "hatch natural@2:00", "pool@2:30"
    plain, absent = after("ZvT", "3:50", *seen), after("ZvT", "3:50", *seen, "no lair@3:50")
    assert 0 < absent.timing("lair").already < plain.timing("lair").already / 2
    assert absent.strategy["2 hatch spire"] < plain.strategy["2 hatch spire"]
    assert [label for label, odds in absent.strategy.items() if odds == 0] == ["1 hatch spire"]
    assert plain.strategy["1 hatch spire"] == 0, "the sighting at the natural rules that out"


def test_an_absence_holds_for_its_place_alone():
    looked = {
        where: after("ZvT", "3:50", "pool@2:30", f"no lair {where}@3:50") for where in ("main", "natural")
    }
    assert looked["main"].timing("lair").already < looked["natural"].timing("lair").already / 2


def test_an_absence_never_erases_a_sighting():
    assert after("ZvT", "4:00", "lair@3:30", "no lair@4:00").timing("lair").known


def test_an_empty_main_suggests_a_proxy():
    empty = after("PvT", "2:20", "pylon main@2:20", "no gateway main@2:20", "no nexus natural@2:20")
    assert empty.opening["proxy gate"] > 0.4
    assert empty.opening["nexus first"] < 0.05
    assert after("PvT", "2:20").opening["proxy gate"] < 0.1


def test_the_calls_and_the_typed_forms_agree():
    zerg = cp.Opponent("ZvT")
    zerg.ordered("hatchery#2", at="1:50")
    zerg.seen("spawning_pool", at="3:10", finished=True)
    zerg.absent("hatchery#3", at="3:30")
    typed = after("ZvT", "3:30", "ordered:hatch@1:50", "pool by 3:10", "no 3 hatcheries@3:30")
    assert zerg.forecast(at="3:30").labels == typed.labels


def test_buildings_with_ids_count_once_and_a_lair_is_a_hatchery():
    zerg = cp.Opponent("ZvT")
    for frame in 4000, 4100:
        zerg.seen("hatchery", frame, unit_id=1)
        zerg.seen("hatchery", frame, unit_id=2)
    zerg.seen("lair", 5000, unit_id=1)
    assert [zerg.forecast(5000).timing(f"hatchery#{copy}").known for copy in (2, 3)] == [True, False]
    zerg.seen("lair", 5000, unit_id=3)
    assert zerg.forecast(5000).timing("hatchery#3").known


def test_later_observations_play_no_part():
    assert after("ZvT", "3:00", "pool@2:00", "spire@5:00").labels == after("ZvT", "3:00", "pool@2:00").labels


@pytest.mark.parametrize(
    ("typed", "advice"),
    [
        (["mutalisk@1:00"], "The earliest time for this is 3:39"),
        (["ordered:pool@3:00", "spire@4:00"], "Spawning Pool would be first ordered at 3:00"),
        (["lair@220"], "has no unit"),
        (["lair"], "write it like 'lair@3:40'"),
        (["lare@3:40"], "Did you mean 'lair'"),
        (["stargate@5:00"], "belongs to Protoss"),
        (["spire 160%@5:00"], "progress runs from 0 to 1"),
        (["0 hatch@3:00"], "note an absence"),
    ],
)
def test_a_refusal_quotes_the_text_and_says_what_would_do(typed, advice):
    with pytest.raises(cp.UsageError) as caught:
        after("ZvT", "6:00", *typed)
    assert repr(typed[-1]) in str(caught.value)
    assert advice in str(caught.value)


def test_the_earliest_time_that_a_refusal_names_is_accepted():
    assert after("ZvT", "3:39", "mutalisk@3:39").timing("mutalisk").known


def test_a_bot_has_an_impossible_time_clamped():
    assert after("ZvT", "6:00", "mutalisk@1:00", strict=False).timing("mutalisk").median == 5200


def test_a_typed_forecast_loads_nothing_heavy():
    code = (
        "import sys; from counterplay import cli; cli.run(['predict', '--matchup', 'ZvT', 'lair@3:40']);"
        "sys.exit(' '.join({'numba', 'jax', 'pyarrow', 'duckdb', 'scipy', 'pandas'} & set(sys.modules)) or 0)"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize("compiled", [False, True])
def test_a_time_on_the_clock_counts_in_the_frame_in_which_it_passes(compiled):
    """3:10 is frame 4523.8."""
    known = [
        after("ZvT", at, "lair@3:10", compiled=compiled).timing("lair").known for at in (4522, 4523, 4524)
    ]
    assert known == [False, True, True]


def test_a_time_in_frames_is_exact():
    assert not after("ZvT", 4523, "lair@4524f").timing("lair").known


@pytest.mark.parametrize(("threat", "member"), [("air", "mutalisk"), ("cloak", "lurker")])
def test_a_threat_with_one_member_is_timed_as_that_member(threat, member):
    forecast = after("ZvT", "5:00", "lair@3:30", "den@4:00")
    assert forecast.within(threat, "2:00") == forecast.within(member, "2:00") > 0.1


def test_mutalisks_follow_a_spire():
    assert after("ZvT", "5:30", "spire@5:00").within("mutalisk", "2:00") > 0.85


def test_the_last_frame_of_all_still_has_an_army_and_no_first_attack_to_lead():
    forecast = after("ZvT", LAST_FRAME, "spire@5:00")
    assert forecast.army()["mutalisk"].high > 0
    assert next(iter(forecast.threats)) != "attack"
