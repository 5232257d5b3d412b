import csv
import io
import json
import random
import re
from collections import Counter
from contextlib import suppress

import pytest
from soccer.scripted_match import OURS, scripted_match
from soccer.support import DATA, unzipped, written

from counterplay import soccer
from counterplay.errors import InputError, UsageError
from counterplay.report.soccer_scouting import scouting_page
from counterplay.soccer.predictor.casebase import CaseBase
from counterplay.soccer.scouting import scout
from counterplay.soccer.scouting.zones import ZONES

FUZZED_LOGS = 20


@pytest.fixture
def logs(tmp_path):
    """One team on both sides and under two names, beside a log of others."""
    folder = tmp_path / "logs"
    folder.mkdir()
    written(folder, scripted_match("Cyrus", "=1+1", "l"), "1.rcg")
    written(folder, scripted_match("Cyrus_v1.2", "</script><b>", "r"), "2.rcg")
    written(folder, scripted_match("A", "B"), "3.rcg")
    return folder


@pytest.mark.parametrize("side", ["l", "r"])
def test_every_event_is_found_the_same_on_either_side(tmp_path, side):
    report = scout(written(tmp_path, scripted_match(side=side)), "Us")
    (match,) = report.matches
    assert (match.score, match.outcome, match.side) == ("1-0", "won", side)
    assert [str(moment) for moment in match.moments] == [
        "player 10: kick off, pass to 6, 10 m",
        "player 6: pass to 9, 36 m",
        "player 9: pass for 11, 10 m, lost",
        "player 11: shot from 12 m, goal",
        "player 11: goal",
        "player 6: tackle, won",
        "player 6: foul, yellow card",
    ]
    assert list(report.pass_network) == [(10, 6), (6, 9)]
    assert [ZONES[zone] for zone, habits in report.zones.items() if habits["losses"]] == [
        "opponents' half, left"
    ]
    assert report.set_plays["kick_off"].waited_cycles == 7
    formation = report.formation(with_ball=True)
    assert {unum: complex(*at) for unum, at in formation.places.items()} == pytest.approx(OURS)
    assert formation.lines == "4-4-2"
    assert report.formation(False, ZONES.index("near own goal, left")).cycles == 0
    assert 0.7 < report.possession < 0.9


def test_a_shoot_out_decides_the_result_and_counts_for_nothing_else(tmp_path):
    text = (
        unzipped("shootout.rcg.gz")
        + b"(team 425 Team_2027_1 HELIOS_base 0 0 0 2 2 1)\n(playmode 425 time_over)\n"
    )
    last = re.findall(rb"\(show .*\n", text)[-1]
    report = scout(written(tmp_path, text + last), "HELIOS_base")
    assert (report.matches[0].score, report.record["won"]) == ("0-0 (2-0)", 1)
    assert scout(tmp_path, "Team_2027_1").habits["shots"] == report.habits["shots"] == []


def test_a_match_that_was_stopped_has_no_result():
    assert scout(DATA / "twolegs.rcg.gz", "Idle").record["unfinished"] == 1


def test_a_real_match_agrees_with_the_referees_calls(shared):
    report = scout(shared / "soccer/matches/helios_vs_helios", "HELIOS_base")
    counts = report.habits.counts()
    assert (report.goals, counts["goals"], counts["fouls"], counts["tackles"]) == ((7, 3), 7, 11, 26)
    assert {kind: len(habits["set_plays"]) for kind, habits in report.set_plays.items()} == {
        "kick_off": 4, "free_kick": 4, "corner_kick": 2, "indirect_free_kick": 2, "goal_kick": 1,
        "kick_in": 1,
    }  # fmt: skip


def test_a_set_play_counts_though_its_taker_touches_the_ball_twice(shared):
    """WrightEagle teams do so in most. In this match, one shot also goes in off the post."""
    (match,) = scout(shared / "soccer/matches/wrighteagle_vs_helios", "WEBase").matches
    assert Counter(moment.set_play for moment in match.habits["set_plays"]) == {
        "kick_off": 30, "free_kick": 8, "kick_in": 2, "after_a_catch": 1,
    }  # fmt: skip
    assert {moment.waited_cycles for moment in match.habits["set_plays"] if moment.set_play == "kick_in"} == {
        20
    }
    assert [shot.result for shot in match.opponent_habits["shots"]] == ["goal"] * 29


def told(tmp_path, log):
    return [str(moment) for moment in scout(written(tmp_path, log), "Us").matches[0].moments]


def test_a_player_who_is_sent_off_is_named(tmp_path):
    """The server wipes his state, but for the card. Only his counter still shows the tackle."""
    before, _, foul = scripted_match().rpartition(b"0x41001")
    log = before + b"0x80100" + foul.replace(b"(s 1 1)", b"(s 1 1) (c 0 0 0 0 0 0 0 0 1 0 0)", 1)
    assert told(tmp_path, log)[-2:] == ["player 6: tackle, won", "player 6: foul, red card"]


def test_a_golden_goal_counts(tmp_path):
    log = scripted_match().replace(b"goal_l", b"time_over")
    log = log[: log.rindex(b"(playmode", 0, log.rindex(b"play_on"))]
    assert told(tmp_path, log)[-2:] == ["player 11: shot from 12 m, goal", "player 11: goal"]
    too_late = log.replace(b"Us Them 1 0", b"Us Them 0 0")
    assert told(tmp_path, too_late)[-1] == "player 11: shot from 12 m, stopped"


@pytest.mark.parametrize(("before", "name"), [("play_on", "after a catch"), ("offside_r", "free kick")])
def test_a_goalkeepers_free_kick_need_not_follow_a_catch(tmp_path, before, name):
    calls = f"(playmode 0 {before})\n(show 0 ((b) 0 0 0 0))\n(playmode 1 free_kick_l)".encode()
    log = scripted_match().replace(b"(playmode 1 kick_off_l)", calls)
    log = re.sub(rb"(\(l 10\) 0) 0x1", rb"\1 0x9", log)
    assert told(tmp_path, log)[0] == f"player 10: {name}, pass to 6, 10 m"


def test_the_command_writes_a_table_and_a_case_base_for_both_names(command, logs, tmp_path):
    table, cases = tmp_path / "t.csv", tmp_path / "t.cases"
    outcome = command("soccer", "scout", logs, "--team", "cyrus", "--csv", table, "--save", cases)
    assert outcome.status == 0
    assert "Cyrus: 2 won; goals 2-0" in outcome.out
    assert "3.rcg: is a match of other teams" in outcome.err
    assert "took Cyrus and Cyrus_v1.2 for one team" in outcome.err
    rows = list(csv.DictReader(io.StringIO(table.read_text("utf-8-sig"))))
    assert [(row["opponent"], row["player"]) for row in rows if row["shots"] == "1"] == [
        ("'=1+1", "11"),
        ("</script><b>", "11"),
    ]
    assert len(rows) == 22
    expected = [*soccer.read_match(logs / "1.rcg").cases("l"), *soccer.read_match(logs / "2.rcg").cases("r")]
    assert list(soccer.ActionPredictor.load(cases).cases) == expected != []


def test_json_is_the_librarys(command, logs):
    (record,) = command("soccer", "scout", logs, "--team", "Cyrus", "--json").records
    assert record["totals"] == scout(logs, "Cyrus").habits.counts()
    assert record["players"]["6"]["receivers"] == {"9": 2}


def test_a_bad_log_is_skipped_and_with_none_left_nothing_is_written(command, logs, tmp_path):
    written(logs, b"", "0.rcg")
    outcome = command("soccer", "scout", logs, "--team", "Cyrus")
    assert (outcome.status, "0.rcg: is empty" in outcome.err, "2 won" in outcome.out) == (1, True, True)
    with pytest.raises(InputError, match="is empty"):
        scout(logs, "Cyrus")
    outcome = command("soccer", "scout", logs / "0.rcg", "--team", "Cyrus", "--html", tmp_path / "page.html")
    assert (outcome.status, (tmp_path / "page.html").exists()) == (1, False)
    unknown = command("soccer", "scout", logs, "--team", "Cirus")
    assert (unknown.status, "Did you mean 'Cyrus'" in unknown.err) == (2, True)


@pytest.fixture
def page_file(command, logs, tmp_path):
    command("soccer", "scout", logs, "--team", "Cyrus", "--html", tmp_path / "page.html")
    return tmp_path / "page.html"


def test_a_count_leads_to_its_moments_and_back(browse, page_file, tmp_path):
    assert str(tmp_path) not in page_file.read_text(encoding="utf-8")
    page = browse(page_file, reduced_motion="reduce")
    assert "</script><b>" in page.inner_text("main")
    page.click(".matrix tr:nth-child(7) a")
    page.wait_for_selector("#viewer[open]")
    assert page.inner_text("#shown") == "Passes from 6 to 9: 1 of 2"
    page.click("#next")
    page.wait_for_selector("#shown:text('2 of 2')")
    # This match is the one on the right side, and is shown turned round.
    assert page.locator("#playback .actor").evaluate("node => [node.textContent, node.style.translate]") == [
        "6",
        "-10px",
    ]
    assert page.locator("#playback .node:visible").count() == 13
    page.click("#play")
    page.wait_for_function("() => Number(byId('clock').value) > Number(byId('cycle').min) + 15")
    page.reload()
    page.wait_for_selector("#shown:text('2 of 2')")
    page.go_back()
    page.wait_for_selector("#viewer", state="hidden")


def test_the_formation_follows_the_zone_and_fits_a_phone(browse, page_file):
    page = browse(page_file, width=360, has_touch=True)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.locator("[data-pick='2']").first.tap()
    assert page.input_value("#zone") == "2"
    assert page.locator("p[data-zone]:visible").all_inner_texts() == ["The ball was never there."] * 2
    page.select_option("#zone", label="midfield, centre")
    assert page.locator("g[data-zone='7'] .node:visible").count() == 11


def test_a_team_that_never_has_the_ball_still_gets_a_page(command, browse, tmp_path):
    command("soccer", "scout", DATA / "twolegs.rcg.gz", "--team", "Idle", "--html", tmp_path / "page.html")
    assert "It never lost the ball" in browse(tmp_path / "page.html").inner_text("main")


@pytest.mark.filterwarnings("ignore::counterplay.errors.CounterplayWarning")
def test_a_damaged_log_gives_a_report_or_a_clear_error(tmp_path):
    rng, reports = random.Random(0), 0
    for _ in range(FUZZED_LOGS):
        words = scripted_match().split(b" ")
        # Cycles, play modes and the ball matter most, and they are in the first words of a line.
        starts = [at for at, word in enumerate(words) if b"\n" in word]
        for at in rng.sample(starts[:-2], 4):
            words[at + rng.randint(1, 3)] = rng.choice(
                [b"0", b"-5", b"70", b"99999", b"goal_l)", b"kick_in_l)\n"]
            )
        with suppress(InputError, UsageError):
            report = scout(written(tmp_path, b" ".join(words)), "l", cases=CaseBase())
            json.dumps(report.to_dict(), allow_nan=False)
            reports += bool(report.to_csv() and scouting_page(report))
    assert reports > FUZZED_LOGS / 2
