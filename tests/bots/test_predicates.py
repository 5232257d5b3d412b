import pytest
from bots.support_header import awkward_model

import counterplay as cp
from counterplay import bots


def forecast(matchup, at, *typed):
    opponent = cp.Opponent(matchup)
    opponent.observe(*typed)
    return opponent.forecast(at)


def test_a_wavering_probability_switches_once_each_way():
    predicate = bots.Predicate(float, on=0.6)
    held = [predicate(each) for each in (0.59, 0.61, 0.58, 0.62, 0.41, 0.39, 0.45, 0.59)]
    assert held == [False, True, True, True, True, False, False, False]
    assert not predicate


def test_going_mutalisks():
    mutalisks = bots.going("mutas")
    assert not mutalisks(forecast("ZvT", "1:00"))
    assert mutalisks(forecast("ZvT", "4:30", "spire 50%@4:30"))
    assert not mutalisks(forecast("PvT", "4:30"))
    assert mutalisks.probability == 0


def test_labels_add_up():
    now, spire = forecast("ZvT", "3:00"), bots.plays("2 hatch spire", "3 hatch spire", "2 hatch spire")
    spire(now)
    assert spire.probability == pytest.approx(now.strategy["2 hatch spire"] + now.strategy["3 hatch spire"])
    assert bots.plays("4 or 5 pool", "6 to 8 pool")(forecast("ZvT", "1:30", "pool by 1:25"))


def test_the_next_tier_is_the_one_above_what_is_known():
    tier = bots.next_tier("1:00")
    without, with_lair = forecast("ZvT", "3:00"), forecast("ZvT", "4:00", "lair@3:30")
    assert tier.question(without) == without.within("lair", "1:00")
    assert tier.question(with_lair) == with_lair.within("hive", "1:00")
    assert tier.question(forecast("ZvT", "12:00", "hive@12:00")) == 0


@pytest.mark.parametrize("lead", [0, 300, 1500])
def test_detection_is_needed_when_cloak_would_be_ready_before_it(lead):
    now = forecast("PvT", "5:00", "archives by 4:40")
    assert bots.needs_detection(lead).question(now) == pytest.approx(
        now.timing("cloak").ready.by(now.frame + lead), abs=1e-5
    )


def test_a_warning_leaves_out_what_comes_too_soon_unless_that_is_certain():
    unscouted, warning = forecast("PvT", "8:00"), bots.warning("cloak")
    assert 0 < warning.question(unscouted) < bots.ready("cloak", "2:00").question(unscouted)
    assert warning.question(forecast("PvT", "8:00", "dt by 7:00")) == pytest.approx(1)
    assert warning.question(forecast("PvT", "0:10")) == 0


def test_detection_waits_for_a_reason():
    assert not bots.needs_detection()(forecast("PvT", "2:00"))
    assert bots.needs_detection()(forecast("PvT", "5:00", "archives by 4:40"))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: bots.going("mutalsk"), "Did you mean 'mutalisk'"),
        (lambda: bots.going("hatchery"), "there from the start"),
        (lambda: bots.going("lair", within="60"), "has no unit"),
        (lambda: bots.plays("lurkers"), "Did you mean"),
        (lambda: bots.plays("lurker", "9 pool"), "different labellings"),
        (lambda: bots.plays("lurker", labelling="mood"), "strategy or opening"),
        (lambda: bots.warning("air", "0:10"), "cannot be had"),
        (lambda: bots.next_tier(on=0.3, off=0.5), "off <= on"),
        (lambda: bots.next_tier("5f", model=awkward_model()), "are not known"),
    ],
)
def test_a_wrong_question_is_refused_before_the_game(make, message):
    with pytest.raises(cp.UsageError, match=message):
        make()
