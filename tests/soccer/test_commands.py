import pytest
from soccer.support import DATA, HELIOS, ended, unzipped, written

from counterplay import soccer
from counterplay.soccer.analysis import TeamAnalysis

SHOOTOUT, TWO_LEGS = DATA / "shootout.rcg.gz", DATA / "twolegs.rcg.gz"
HOSTILE = "</script><img/src=x/onerror=alert`1`>\x1b[2J"


def test_actions_as_json_and_as_a_table(command):
    records = command("soccer", "actions", DATA / "v6.rcg.gz", "--json").records
    sent = {
        (each.cycle, each.team, each.unum): each.name for each in soccer.read_commands(DATA / "v6.rcl.gz")
    }
    assert len(records) == 13
    assert all(
        record["action"] == sent[record["cycle"], record["team"], record["unum"]] for record in records
    )
    assert {"side", "power", "angle"} <= records[0].keys()
    assert len(command("soccer", "actions", DATA / "v6.rcg.gz").out.splitlines()) == 14


def test_actions_against_the_commands(command):
    (found,) = command("soccer", "actions", TWO_LEGS, "--commands", DATA / "twolegs.rcl.gz", "--json").records
    assert found["kick_power"] < 2
    other_match = command("soccer", "actions", TWO_LEGS, "--commands", DATA / "v6.rcl.gz")
    assert (other_match.status, "same match" in other_match.err) == (1, True)


@pytest.mark.parametrize(
    ("method", "make"), [("ours", soccer.ActionPredictor), ("paper", soccer.PaperPredictor)]
)
def test_predict_prints_what_the_library_predicts(method, make, command):
    records = command("soccer", "predict", TWO_LEGS, "--json", "--method", method).records
    predicted = list(soccer.predict_through(soccer.read_match(TWO_LEGS).steps(), make()))
    for record, (step, prediction) in zip(records, predicted, strict=True):
        assert (record["cycle"], record["action"]) == (step.situation.cycle, prediction.action.kind)
        assert record["ball"] == pytest.approx(prediction.ball, abs=1e-4)
        assert all(past["cycle"] < record["cycle"] for past in record["precedents"])


def test_predict_scores_each_method_and_the_keeper(command):
    out = command("soccer", "predict", SHOOTOUT).out
    assert all(
        word in out for word in ("ours", "paper", "majority", "idle", "penalty kicks", "shots", "goalkeeper")
    )
    assert len(command("soccer", "predict", SHOOTOUT, "--keeper", "--json").records) == 6


def test_scoring_gives_the_same_whether_or_not_predictions_are_kept():
    match = soccer.read_match(HELIOS)
    kept, streamed = (TeamAnalysis(match, "l", keeps_predictions=keeps) for keeps in (True, False))
    assert streamed.scores() == kept.scores()
    assert kept.scores()["all"]["paper"] == soccer.Score.of(kept.predicted("paper")[kept.warm_up :])
    assert streamed.pass_score().path_error_m == kept.pass_score().path_error_m
    assert streamed.case_count == len(streamed.predictors["ours"]) == len(list(match.cases("l")))


def test_predict_explains_one_cycle(command):
    assert "past cycle" in command("soccer", "predict", TWO_LEGS, "--cycle", 150).out
    missing = command("soccer", "predict", TWO_LEGS, "--cycle", 900)
    assert (missing.status, "199" in missing.err) == (2, True)


def test_a_case_base_goes_from_one_run_to_the_next(command, tmp_path):
    cases = tmp_path / "team.cases"
    command("soccer", "predict", TWO_LEGS, "--save", cases, "--capacity", 250)
    warm = command("soccer", "predict", TWO_LEGS, "--load", cases, "--save", cases, "--json")
    assert warm.records[0]["precedents"][0]["cycle"] == 1
    assert "team.cases was made from" in warm.err
    other = command("soccer", "predict", SHOOTOUT, "--team", "r", "--load", cases)
    assert (other.status, "was made from" in other.err) == (0, False)
    assert len(soccer.ActionPredictor.load(cases)) == 250
    command("soccer", "predict", TWO_LEGS, "--team", "Idle", "--save", cases)  # He never has the ball.
    assert len(soccer.ActionPredictor.load(cases)) == 250


def test_saving_keeps_the_cases_that_were_not_loaded_and_repeats_none(command, tmp_path):
    cases = tmp_path / "team.cases"
    command("soccer", "predict", TWO_LEGS, "--save", cases)
    for _ in range(2):
        added = command("soccer", "predict", SHOOTOUT, "--team", "l", "--save", cases, "--capacity", 1)
        assert "beside the 199 that it held" in added.err
        assert len(soccer.ActionPredictor.load(cases)) == 200
    assert list(tmp_path.iterdir()) == [cases]


def test_a_damaged_case_base_is_not_saved_over(command, tmp_path):
    cases = written(tmp_path, damaged := (DATA / "format1.cases").read_bytes()[:-5], "team.cases")
    outcome = command("soccer", "predict", TWO_LEGS, "--save", cases)
    assert (outcome.status, outcome.out, cases.read_bytes()) == (1, "", damaged)


def test_predict_carries_what_it_learns_through_a_folder(command, tmp_path):
    written(tmp_path, ended("v5.rcg.gz"), "1.rcg")
    written(tmp_path, b"", "2.rcg")
    written(tmp_path, ended("v6.rcg.gz"), "3.rcg")
    outcome = command(
        "soccer", "predict", tmp_path, "--team", "HELIOS_base", "--json", "--save", tmp_path / "c"
    )
    cases = [record for record in outcome.records if not record["set_play"]]
    last = [record for record in cases if record["file"].endswith("3.rcg")]
    assert (outcome.status, "2.rcg: is empty" in outcome.err) == (1, True)
    assert last[0]["precedents"]
    assert len(soccer.ActionPredictor.load(tmp_path / "c")) == len(cases) > len(last)


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        ([SHOOTOUT, "--load", DATA / "format1.cases"], 2, "--team"),
        ([TWO_LEGS, "--team", "TwoLeg"], 2, "Did you mean 'TwoLegs'"),
        ([TWO_LEGS, "--save", TWO_LEGS], 2, "one of the inputs"),
        ([TWO_LEGS, "--html", TWO_LEGS], 2, "one of the inputs"),
        ([TWO_LEGS, "--save", SHOOTOUT], 2, "is not a case base"),
        ([TWO_LEGS, "--html", DATA / "format1.cases"], 2, "is not a page"),
        ([TWO_LEGS, "--html", "same", "--save", "same"], 2, "two outputs"),
        ([TWO_LEGS, SHOOTOUT, "--cycle", 5], 2, "for one log"),
        (
            [TWO_LEGS, SHOOTOUT, "--team", "TwoLeg"],
            2,
            "They have 'HELIOS_base', 'Idle', 'Team_2027_1', 'TwoLegs'",
        ),
        ([TWO_LEGS, "--capacity", 0], 2, "from 1 to"),
        ([TWO_LEGS, "--load", SHOOTOUT], 1, "not a case base"),
        ([DATA / "v2.rcg.gz"], 1, "too coarse"),
        ([DATA / "v6.rcl.gz"], 1, ".rcl"),
        ([DATA / "missing.rcg"], 1, "no such file"),
    ],
)
def test_predict_names_what_is_wrong(arguments, status, cause, command):
    outcome = command("soccer", "predict", *arguments)
    assert (outcome.status, outcome.out) == (status, "")
    assert cause in outcome.err


def test_the_page_steps_through_the_cases_and_a_name_stays_text(command, browse, tmp_path):
    log = written(tmp_path, unzipped("shootout.rcg.gz").replace(b"HELIOS_base", HOSTILE.encode()))
    outcome = command("soccer", "predict", log, "--html", tmp_path / "page.html")
    assert "\x1b" not in outcome.out
    page = browse(tmp_path / "page.html")
    assert "</script><img" in page.inner_text("h1")
    page.wait_for_selector("#heading:text('Cycle')")
    page.select_option(
        "[name=view]",
        label=next(
            name for name in page.locator("option").all_text_contents() if name.endswith("2J: ball holder")
        ),
    )
    for _ in range(5):
        page.click("#forward")
    assert "case 6 of" in page.inner_text("#heading")
    cycle = page.inner_text("#precedents a").split()[1]
    page.click("#precedents a")
    page.wait_for_selector(f"#heading:text('Cycle {cycle},')")
    assert page.locator(".plot path.line").count() == 6
