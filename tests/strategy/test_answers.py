"""What to do about a forecast."""

import pytest

import counterplay as cp
from counterplay.broodwar import CLOCK, bundled
from counterplay.broodwar.advising import answer_text, attack_in_short, attack_text, danger_table
from counterplay.strategy.answers import OwnBuild

FACTIONS = bundled.rulebook().catalog.factions
EXAMPLE = "examples/zvt.rep"


def told(item, due, now, begun=(), usual=()):
    """A Terran's answer, in words."""
    begun, usual = ({key: CLOCK.frames(time) for key, time in dict(each).items()} for each in (begun, usual))
    terran, now = FACTIONS["Terran"], CLOCK.frames(now)
    return answer_text(
        OwnBuild(terran, now, begun, usual).answer(terran.by_key[item], CLOCK.frames(due)), now
    )


def advice_on(matchup, *typed, **options):
    opponent = cp.Opponent(matchup, compiled=False)
    opponent.observe(*typed)
    return cp.advise(opponent, **options)


def against(advice, key):
    return next(each for each in advice.preparations if each.key == key and each.threat != "attack")


def test_deadlines_are_worked_back_by_build_times():
    # A Turret takes 0:19, and an Engineering Bay 0:38.
    assert (
        told("missile_turret", "5:32", "3:00") == "start an Engineering Bay by 4:35, a Missile Turret by 5:13"
    )


@pytest.mark.parametrize(
    ("begun", "text"),
    [
        ({"engineering_bay": "4:00"}, "start a Missile Turret by 5:13"),
        ({"engineering_bay": "5:00"}, "start a Missile Turret by 5:37 (ready at 5:56, 0:24 late)"),
        ({"missile_turret": "4:55"}, "a Missile Turret under way, ready at 5:13"),
        ({"missile_turret": "4:00"}, "you have a Missile Turret"),
        ({"infantry_weapons": "4:30"}, "start a Missile Turret by 5:13"),
        (
            {"missile_turret": "5:10"},
            "start an Engineering Bay now, a Missile Turret by 5:37 (ready at 5:56, 0:24 late)",
        ),
    ],
)
def test_my_own_build_counts_up_to_now(begun, text):
    assert told("missile_turret", "5:32", "5:00", begun) == text


def test_the_usual_is_named_only_when_it_must_come_sooner():
    usual = {"barracks": "1:30"}
    assert told("bunker", "4:00", "1:00", usual=usual) == "start a Bunker by 3:41"
    assert told("bunker", "2:20", "1:00", usual=usual) == "start a Barracks by 1:10, a Bunker by 2:01"


def test_the_table_names_only_what_the_catalog_has():
    table, catalog = danger_table(), bundled.rulebook().catalog
    for key, danger in table.dangers.items():
        assert {key, danger.timed_by or key, danger.threat or key} <= catalog.keys
        assert danger.answers.keys() == FACTIONS.keys()
        for race, answers in danger.answers.items():
            assert answers and set(answers) <= FACTIONS[race].by_key.keys()
    for name, usual in table.usual.items():
        assert usual.keys() <= catalog.matchup(name).faction.row.keys()
    for faction in FACTIONS.values():
        threats = {danger.threat for key, danger in table.dangers.items() if key in faction.row}
        assert threats >= {"cloak", "air", "drop"}


def test_a_4_pool_warns_of_zerglings(command):
    advice = advice_on("ZvT", "4 pool@0:50")
    first = advice.pressing[0]
    assert (first.name, first.threat) == ("Zerglings", "attack")
    assert first.due < CLOCK.frames("2:30")
    assert "lurker" not in [each.key for each in advice.pressing]
    lines = command("predict", "--matchup", "ZvT", "4 pool@0:50").out.splitlines()
    assert lines[2] == f"attack  {attack_text(advice.forecast)}"
    assert "Zerglings" in lines[2]


@pytest.mark.parametrize(
    ("matchup", "answer"), [("PvT", "comsat_station"), ("PvP", "observer"), ("PvZ", "overlord")]
)
def test_the_answers_are_those_of_my_race(matchup, answer):
    cloak = against(advice_on(matchup, "archives@5:00"), "dark_templar")
    assert cloak.threat == "cloak"
    assert answer in [each.item.key for each in cloak.answers]


def test_late_in_a_game_there_is_no_first_attack_to_wait_for():
    advice = advice_on("TvZ", "bc@20:00")
    assert attack_text(advice.forecast) is None
    assert "attack" not in [each.threat for each in advice.preparations]


def test_workers_at_my_base_are_an_attack_too():
    first = advice_on("TvP", "5 scvs here@1:00").pressing[0]
    assert (first.name, answer_text(first.best[0], first.due)) == ("an SCV rush", "use your Probes")


def test_a_random_has_dangers_but_an_unknown_race_of_mine_no_answers():
    attacks = [each for each in advice_on("RvT", at="3:00").preparations if each.threat == "attack"]
    assert len(attacks) > 1 and all(each.probability <= 1 / 3 for each in attacks)
    advice = advice_on("Zerg", "spire@5:00")
    assert (against(advice, "mutalisk").answers, advice.pressing) == ((), [])


def test_what_i_began_is_not_advised_again():
    steps = [
        [each.item.key for each in against(advice_on("ZvT", "spire@4:30", *own), "mutalisk").answers[0].start]
        for own in ([], ["my ebay@4:20"])
    ]
    assert steps == [["engineering_bay", "missile_turret"], ["missile_turret"]]


def test_in_a_replay_my_build_is_the_other_sides_so_far():
    zerg, terran = cp.read_game(EXAMPLE).players
    began = terran.timeline.starts.first["academy"]
    for frame, is_due in (began - 100, True), (began + 100, False):
        answers = against(cp.advise(cp.forecast(zerg, frame)), "lurker").answers
        comsat = next(each for each in answers if each.item.key == "comsat_station")
        assert ("academy" in [each.item.key for each in comsat.start]) == is_due


def test_a_look_is_advised_only_if_it_would_change_something():
    lookouts = advice_on("PvT", "core@2:15", "no nexus natural@4:00").lookouts
    assert lookouts
    assert all(
        each.changes_leader or abs(each.shift.if_present - each.shift.if_absent) >= 0.25 for each in lookouts
    )
    assert not advice_on("PvT", "core@2:15", "no nexus natural@4:00", explain=False).lookouts


def test_json_has_the_army_and_the_deadlines(command):
    [line] = command("predict", "--matchup", "ZvT", "4 pool@0:50", "--json").records
    first = line["prepare"][0]
    assert line["army"]["zergling"]["median"] >= 4
    assert (first["danger"], first["threat"]) == ("zergling", "attack")
    assert all(step["by"] >= line["frame"] for answer in first["answers"] for step in answer["start"])


def test_an_attack_in_short_names_the_unit_with_most_supply_and_is_empty_once_it_has_come():
    assert attack_in_short(advice_on("ZvT", "4 pool@0:50").forecast).endswith(" Zerglings")
    assert attack_in_short(advice_on("ZvT", "6 lings here@2:20").forecast) == ""
