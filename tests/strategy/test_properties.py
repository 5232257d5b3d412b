"""What must hold of every forecast, on seeded random evidence."""

import contextlib
import os
import random
from dataclasses import replace

import numpy as np
import pytest
from broodwar.support_replays import EXAMPLE, TERRAN, ZERG, read

import counterplay as cp
from counterplay.broodwar import bundled
from counterplay.broodwar.game import interpret
from counterplay.broodwar.replay.writer import Seat, build, replay_bytes
from counterplay.strategy.scouting import FOGS, Scene
from counterplay.strategy.sides import stack

RULEBOOK = bundled.rulebook()
CATALOG = RULEBOOK.catalog
MATCHUPS = [f"{own}v{other}" for own in "ZTP" for other in "ZTP"]


def random_case(seed):
    rng = random.Random(seed)
    matchup, now = rng.choice(MATCHUPS), rng.randrange(1500, 20_000)
    forms = [
        "{}@{}f",
        "{} by {}f",
        "{} 40%@{}f",
        "ordered:{}@{}f",
        "no {}@{}f",
        "{} natural@{}f",
        "no {} main@{}f",
    ]
    items = CATALOG.matchup(matchup).faction.items
    typed = [
        rng.choice(forms).format(rng.choice(items).key, rng.randrange(now)) for _ in range(rng.randrange(9))
    ]
    return matchup, now, typed


def forecast_of(matchup, now, typed, strict=False):
    opponent = cp.Opponent(matchup, strict=strict)
    for text in typed:
        with contextlib.suppress(*[cp.UsageError] * strict):
            opponent.observe(text)
    return opponent.forecast(now)


@pytest.mark.parametrize("seed", range(60))
def test_probabilities_sum_to_one_whatever_the_order_of_observations(seed):
    matchup, now, typed = random_case(seed)
    forecast, backwards = forecast_of(matchup, now, typed), forecast_of(matchup, now, typed[::-1])
    for odds in forecast.labels.values():
        assert sum(odds.values()) == pytest.approx(1, abs=1e-5)
        assert [*odds.values()] == sorted(odds.values(), reverse=True)
    assert (forecast.labels, forecast.timings) == (backwards.labels, backwards.timings)


@pytest.mark.parametrize("seed", range(40))
def test_timings_rise_with_the_span_and_wait_for_prerequisites(seed):
    matchup, now, typed = random_case(seed)
    forecast = forecast_of(matchup, now, typed, strict=True)
    timings = forecast.timings
    for key, timing in timings.items():
        odds = [forecast.within(key, span) for span in (0, 1, 200, 1429, 5000, 14_286, 50_000)]
        assert odds == sorted(odds)
        assert (odds[0], odds[-1]) == pytest.approx((timing.already, timing.probability), abs=1e-6)
        assert 0 <= timing.probability <= 1
        assert timing.earliest == 0 or timing.by(timing.earliest - 1) == 0
        if timing.probability:
            assert timing.earliest <= timing.quantile(0) <= timing.low <= timing.median <= timing.high
        for needed in map(timings.get, timing.item.needs):
            assert timing.earliest >= needed.earliest + needed.item.build_frames
            assert timing.probability <= needed.probability + 1e-6


@pytest.mark.parametrize("matchup", MATCHUPS)
def test_no_evidence_gives_the_same_prior_at_any_time(matchup):
    opponent = cp.Opponent(matchup, era="classic")
    for time in "2:00", "5:00", "12:00":
        assert opponent.forecast(time).labels == opponent.forecast(0).labels


@pytest.mark.parametrize("frame", [900, 2333, 4000, 5095, 7000])
def test_a_forecast_is_the_same_without_the_rest_of_the_replay(frame):
    def game(last):
        builds = enumerate([("Zerg", ZERG), ("Terran", TERRAN)])
        seats = [
            Seat(race, race, [each for each in build(n, race, text) if each[0] <= last])
            for n, (race, text) in builds
        ]
        return read(replay_bytes(seats, last))

    for whole, cut in zip(game(12_000).players, game(frame).players, strict=True):
        assert whole.timeline.until(frame).first == cut.timeline.first
        assert whole.timeline.until(frame).rival == cut.timeline.rival
        forecasts = (
            cp.forecast(whole, frame),
            cp.forecast(cut, frame),
            cp.forecast(whole.timeline.until(frame), frame),
        )
        assert len({repr((each.labels, each.settled, [*each.timings.values()])) for each in forecasts}) == 1


def test_cutting_real_replays_changes_nothing_before_the_cut(shared):
    compared = 0
    for file in sorted((shared / "broodwar" / "replays").glob("*.rep"))[::3]:
        whole = cp.read_game(file)
        if not whole.no_forecast and whole.players[0].timeline.end > 6000:
            replay = whole.replay
            orders, header = (
                replay.orders[replay.orders["frame"] <= 6000],
                replace(replay.header, frames=6000),
            )
            cut = interpret(replace(replay, orders=orders, header=header))
            for one, other in zip(whole.players, cut.players, strict=True):
                assert cp.forecast(one, 6000).labels == cp.forecast(other, 6000).labels
                assert cp.forecast(one, 6000).timings == cp.forecast(other, 6000).timings
                compared += 1
    assert compared > 200


def test_a_batch_gives_what_single_forecasts_give():
    players, times = cp.read_game(EXAMPLE).players * 2, ["2:00", "3:00", "4:00", "5:00"]
    for together, player, time in zip(cp.forecast(players, times), players, times, strict=True):
        alone = cp.forecast(player, time)
        assert together.strategy == pytest.approx(alone.strategy, abs=1e-5)
        assert together.within("air", "3:00") == pytest.approx(alone.within("air", "3:00"), abs=1e-5)


@pytest.mark.parametrize("fog", FOGS)
def test_simulated_scouting_is_true_and_knows_no_future(fog):
    zerg = CATALOG.faction("Zerg")
    timelines = [cp.read_game(EXAMPLE).players[0].timeline] * 300

    def evidence(own, frame):
        scene = Scene.of(own, RULEBOOK)
        return FOGS[fog](scene, np.full(len(own), frame, np.float32), np.random.default_rng(0))

    seen = evidence(timelines, 7000)
    first = stack(timelines, CATALOG, zerg).first
    assert (seen.earliest <= first).all()
    assert (first <= seen.latest).all()
    assert np.isfinite(seen.latest[zerg.row["hatchery#2"]]).mean() > 0.1
    assert np.array_equal(seen.bounds, evidence([each.until(7000) for each in timelines], 7000).bounds)


def test_typed_nonsense_is_refused_or_understood():
    rng = random.Random(0)
    text = (
        "no|ordered:|by|at|@|%|#|natural|proxy|3|0|999|x|lair|hatch|air|:|f|s|3:40|5000f|\0|\u0663|\xb2|-| | "
    )
    words = text.split("|")
    understood = 0
    for _ in range(int(os.environ.get("COUNTERPLAY_FUZZ_INPUTS", 3000))):
        parts = [
            rng.choice(["", "no ", "3 "]),
            rng.choice(["lair", "hatch", "expo", "speed"]),
            " ",
            "@",
            "5:00",
        ]
        parts.insert(rng.randrange(6), "".join(rng.choices(words, k=rng.randrange(3))))
        opponent = cp.Opponent("ZvT")
        with contextlib.suppress(cp.UsageError):
            opponent.observe("".join(parts))
            understood += sum(opponent.forecast("6:00").strategy.values()) == pytest.approx(1)
            assert sum(opponent.forecast("6:00").opening.values()) == pytest.approx(1)
    assert understood > 100
