"""Timelines that a person builds or edits, and wrong arguments."""

import pytest
from broodwar.support_replays import EXAMPLE

import counterplay as cp

PROPER = cp.Timeline(
    "Zerg",
    {"hatchery#2": 2400, "spawning_pool": 2800, "lair": 4200, "spire": 5800, "mutalisk": 7700, "air": 7700},
    "Terran",
    era="classic",
    rival={"barracks": 2000},
)


def test_any_name_of_an_item_or_a_faction_is_read():
    first = {"hatch": 2400, "pool": 2800, "Lair": 4200, "spire": 5800, "muta": 7700}
    loose = cp.Timeline("zerg", first, "terran", era="Classic", rival={"rax": 2000})
    one, other = cp.forecast([PROPER, loose], 8000)
    assert one.to_dict() == other.to_dict()
    assert other.timing("air").known


@pytest.mark.parametrize(
    ("timeline", "advice"),
    [
        (cp.Timeline("Zerg", {"lare": 4200}), "Did you mean 'lair'"),
        (cp.Timeline("Zerg", {"lair": 4200}, "Terrun"), "not a faction"),
        (cp.Timeline("Zerg", {"lair": "3:00"}), "whole frames"),
        (cp.Timeline("Zerg", {"lair": -5}), "run from 0"),
    ],
)
def test_a_mistake_in_one_is_named(timeline, advice):
    with pytest.raises(cp.UsageError, match=advice):
        cp.forecast(timeline, 5000)


@pytest.mark.parametrize(
    "timeline", [cp.Timeline("Zerg", {"spawning_pool": 2800}), None], ids=["own", "replay"]
)
def test_an_edit_after_a_forecast_counts(timeline):
    timeline = timeline or cp.read_game(EXAMPLE).players[0].timeline
    assert not cp.forecast(timeline, 5000).timing("den").known
    timeline.first["hydralisk_den"] = 4500
    assert cp.forecast(timeline, 5000).timing("den").known


@pytest.mark.parametrize(
    ("call", "advice"),
    [
        (lambda: cp.forecast("game.rep", "4:00"), "not the text 'game.rep'"),
        (lambda: cp.forecast(cp.read_game(EXAMPLE), "4:00"), r"not a Game: .*\.players"),
        (lambda: cp.forecast([PROPER, None], "4:00"), "not a NoneType"),
        (lambda: cp.forecast(PROPER, "4:00", model="mine.safetensors"), "load_model"),
        (lambda: cp.forecast(PROPER, "4:00", history="Bisque"), "earlier games"),
        (lambda: cp.forecast(PROPER, 4.5), "is not a time"),
        (lambda: cp.Opponent(None), "a matchup is text"),
    ],
)
def test_a_wrong_argument_says_what_would_do(call, advice):
    with pytest.raises(cp.UsageError, match=advice):
        call()
