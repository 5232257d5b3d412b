"""What a bot's reports must lead to, through `stream`."""

import json
from itertools import pairwise

import pytest

import counterplay as cp
from counterplay.bots.stream import Stream

PROBE, ZEALOT, ZERGLING, MINE, SIEGED_TANK = 64, 65, 37, 13, 30
HATCHERY, BUNKER, ASSIMILATOR, GATEWAY, CANNON, CORE, SPIRE = 131, 125, 157, 160, 162, 164, 141
LINGS_AT_MY_BASE = [{"type": ZERGLING, "unit_id": unit, "where": "proxy"} for unit in range(6)]


@pytest.fixture
def ask(tmp_path):
    stream = Stream(cp.load_model(), read=tmp_path, write=tmp_path)

    def answer(**request):
        answered = json.loads(stream.answer_line(json.dumps(request).encode()))
        assert "error" not in answered, answered
        return answered

    return answer


def rising(type_id, unit_id, hit_points, where):
    return [
        {"type": type_id, "unit_id": unit_id, "hit_points": hit_points, "completed": False, "where": where}
    ]


def chance(ask, question, **arguments):
    return ask(predicates={"it": {"ask": question, **arguments}})["predicates"]["it"]["probability"]


def test_a_spider_mine_needs_detection(ask):
    ask(matchup="TvP", at=7619, seen=[{"type": MINE, "unit_id": 101}])
    assert chance(ask, "needs_detection") == 1


def test_a_third_upgrade_takes_longer_than_the_first(ask):
    ask(matchup="TvP", at=30000, ordered=[{"item": "vehicle_weapons#3"}])
    assert [chance(ask, "ready", item="vehicle_weapons#3", within=each) for each in (4959, 4960)] == [0, 1]


def test_a_zealot_after_an_empty_main_comes_from_a_proxy(ask):
    ask(matchup="PvP", at=2976, looked=["main"])
    assert ask(at=3690, seen=[{"type": ZEALOT, "unit_id": 101}])["opening"]["proxy gate"] > 0.75


def test_a_cannon_in_my_base_is_a_cannon_rush(ask):
    assert ask(matchup="PvZ", at=3095, seen=rising(CANNON, 5, 22, "proxy"))["opening"]["cannon rush"] > 0.5
    assert chance(ask, "rush") > 0.5


@pytest.mark.xfail(reason="The bundled model leaves more room for a proxy than real games do.")
def test_two_gateways_at_home_are_no_proxy(ask):
    ask(matchup="PvT", at=2857, seen=[{"type": GATEWAY, "unit_id": 3, "where": "main"}])
    ask(seen=rising(GATEWAY, 4, 467, "main"))
    assert ask(at=2976, looked=["main"])["opening"]["proxy gate"] < 0.05
    assert chance(ask, "rush") < 0.1 < 0.8 < chance(ask, "rush", pressure=True)


def test_early_zerglings_at_my_base_had_to_walk(ask):
    answer = ask(matchup="ZvP", at=3333, seen=LINGS_AT_MY_BASE, timings=["attack"], army=3333)
    assert answer["opening"]["4 or 5 pool"] + answer["opening"]["6 to 8 pool"] > 0.7
    assert answer["timing"]["attack"]["known"]
    assert answer["army"]["zergling"]["low"] >= 6


@pytest.mark.parametrize("end", [3333, 9000])
def test_memory_learns_a_rusher_who_was_never_scouted(ask, end):
    for _ in range(30):
        ask(matchup="ZvP", opponent="rusher", at=3333, seen=LINGS_AT_MY_BASE)
        ask(at=end, end=True)
    ask(matchup="ZvP", opponent="rusher")
    assert chance(ask, "rush") > 0.5


def test_what_is_already_there_does_not_grow_less_likely_late_in_a_game(ask):
    ask(matchup="TvP", at="6:00", seen=[{"type": SIEGED_TANK}])
    answers = [ask(at=f"{minute}:00", timings=["vessel"]) for minute in (25, 30, 35, 60)]
    already = [each["timing"]["vessel"]["already"] for each in answers]
    assert all(later > sooner - 0.02 for sooner, later in pairwise(already))


def test_a_hatchery_that_is_placed_again_is_no_third_base(ask):
    ask(matchup="ZvP", at=2500, seen=rising(HATCHERY, 3, 200, "natural"))
    answer = ask(at=2976, seen=rising(HATCHERY, 4, 155, "natural"), timings=["expansion#2"])
    assert answer["timing"]["expansion#2"]["already"] < 0.2


@pytest.mark.parametrize(
    ("matchup", "type_id", "question"), [("TvZ", BUNKER, "bunker_rush"), ("PvT", ASSIMILATOR, "gas_steal")]
)
def test_a_building_at_my_base_raises_its_predicate(ask, matchup, type_id, question):
    ask(matchup=matchup, at=3500)
    assert 0 < chance(ask, question) < 0.3
    ask(seen=rising(type_id, 1, 100, "proxy"))
    assert chance(ask, question) == 1


def test_one_probe_is_a_scout_and_three_are_a_rush(ask):
    ask(matchup="RvT", at=1500, seen=[{"type": PROBE, "unit_id": 0, "where": "proxy"}])
    assert chance(ask, "worker_rush") == 0
    ask(seen=[{"type": PROBE, "unit_id": unit, "where": "proxy"} for unit in (1, 2)])
    assert chance(ask, "worker_rush") == 1


@pytest.mark.parametrize(
    ("matchup", "request_", "typed"),
    [
        ("PvT", {"seen": [{"type": CORE, "researching": True}]}, ["core by 7000f", "core spinning@7000f"]),
        ("ZvT", {"seen": [{"item": "hatch", "supply": 12, "at": "1:50"}]}, ["12 hatch@1:50"]),
        ("ZvT", {"seen": [{"item": "ling", "count": 10}]}, ["10 lings@7000f"]),
        ("ZvT", {"absent": [{"item": "den", "glance": True}]}, ["no den?@7000f"]),
        ("ZvT", {"destroyed": [{"type": SPIRE}]}, ["killed spire@7000f"]),
        ("ZvT", {"destroyed": [{"item": "spire", "cancelled": True}]}, ["cancelled spire@7000f"]),
        (
            "ZvP",
            {"mine": [{"type": GATEWAY, "count": 2}, {"item": "core"}]},
            ["my 2 gate@7000f", "my core@7000f"],
        ),
    ],
)
def test_each_kind_of_evidence_says_what_its_typed_words_say(ask, matchup, request_, typed):
    unscouted = ask(matchup=matchup, at=7000, timings=True)
    assert (
        ask(**request_, timings=True)
        == ask(matchup=matchup, at=7000, observe=typed, timings=True)
        != unscouted
    )


def test_a_glance_leaves_more_room_for_a_building_than_a_look(ask):
    after_glance, after_look = (
        ask(matchup="ZvT", at=3500, timings=["pool"], **{verb: ["main"]})["timing"]["pool"]["already"]
        for verb in ("glanced", "looked")
    )
    assert after_glance > after_look


def test_it_says_what_to_prepare(ask):
    answer = ask(matchup="PvT", observe=["archives@5:00"], prepare=True)
    protoss = cp.Opponent("PvT")
    protoss.observe("archives@5:00")
    expected = [each.to_dict() for each in cp.advise(protoss, explain=False).preparations]
    assert answer["prepare"] == json.loads(json.dumps(expected)) != []
