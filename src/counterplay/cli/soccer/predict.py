"""`counterplay soccer predict`."""

from __future__ import annotations

import heapq
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import repeat
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from counterplay.cli.soccer.running import SkippedLogs, check_apart, say_saved
from counterplay.cli.soccer.wording import figure, share
from counterplay.cli.terminal import complain, print_json, printable, show, table
from counterplay.errors import UsageError
from counterplay.files import InputFile, OnError, stop
from counterplay.outputs import PAGE, check_output, write_output

if TYPE_CHECKING:
    from counterplay.soccer import Match, PassForecast, Prediction, Step
    from counterplay.soccer.analysis import TeamAnalysis, TeamPredictors
    from counterplay.soccer.passing.scoring import PassScore
    from counterplay.soccer.situation import Side

    TeamCase = tuple[TeamAnalysis, tuple[Step, Prediction]]

_CYCLES_SHOWN = (5, 10)


def predict(
    logs: list[Path],
    /,
    *,
    method: Literal["ours", "paper"] = "ours",
    team: list[str] | None = None,
    cycle: int | None = None,
    load: Path | None = None,
    save: Path | None = None,
    capacity: int | None = None,
    keeper: bool = False,
    html: Path | None = None,
    json: bool = False,
) -> int:
    """Predict each ball holder's action, receiver and ball through logs, learning as it goes, and score that.

    Parameters
    ----------
    logs
        Game logs (.rcg, gzipped or not), or folders or zips of them. What is learned of a team carries on.
    method
        Whose predictions to print and draw. The scores cover both.
    team
        Only this team: its name, or l or r. Give it again for each other name that the team has had.
    cycle
        Show the prediction for this cycle, with the past cases behind it.
    load
        Start from this saved case base of the team.
    save
        Add the team's cases to this case base at the end.
    capacity
        Keep at most this many cases; each new one then replaces the oldest. The default is 10,000.
    keeper
        With --json or --cycle: the goalkeepers' cases, in place of the ball holders'.
    html
        Write a page with the learning curves, and a pitch that steps through the predictions.
    json
        One line of JSON for each case, in place of the scores.
    """
    from counterplay.soccer.analysis import TeamAnalysis, TeamPredictors
    from counterplay.soccer.archive import find_logs
    from counterplay.soccer.predictor.casebase import check_case_base_output
    from counterplay.soccer.warm_up import OUR_PARTS, warm_up

    if keeper and method == "paper":
        raise UsageError("the paper's method predicts ball holders only, so --keeper needs --method ours")
    check_output(html, PAGE, [*logs, load])
    check_case_base_output(save, logs)
    check_apart(html, save)
    skipped = SkippedLogs()
    files = find_logs(logs, skipped)
    if len(files) > 1 and (html or cycle is not None):
        raise UsageError("--html and --cycle are for one log; `soccer scout` makes a page of many")
    if len(files) > 1 and (load or save) and not team:
        raise UsageError("a case base holds one team's cases: add --team")

    if files:
        is_ours_alone = html is None and (json or cycle is not None) and method == "ours" and not keeper
        warm_up("logs", *OUR_PARTS, *(() if is_ours_alone else ("keeper", "paper")))
    by_team: defaultdict[str, TeamPredictors] = defaultdict(lambda: TeamPredictors(load, capacity))
    learner, shows_cases = None, json or cycle is not None
    keeps_predictions = html is not None or (save is not None and shows_cases)
    for match, sides in _matches(files, team, skipped if len(files) > 1 else stop):
        names = {side: team[0] if team else match.team(side) for side in sides}
        if len(set(names.values())) < len(sides):  # One name on both sides: neither may learn from the other.
            names = {side: side for side in sides}
        teams = [TeamAnalysis(match, side, by_team[names[side]], keeps_predictions) for side in sides]
        playing = [each for each in teams if each.has_cases]
        if (load or save) and len(playing) > 1:
            choices = " or ".join(repr(each.team) for each in playing)
            raise UsageError(f"a case base holds one team's cases: add --team with {choices}")
        if not playing:
            complain(f"{match.file}: no player has the ball in range while play is on")
        elif load and playing[0].predictors.cases(method).has_stored(match.cases(playing[0].side)):
            complain(
                f"warning: {load} was made from {match.file}, so a new match will be predicted less well"
            )
        teams = [each for each in teams if each.has_cases or each.keeper]
        if save is not None and playing:
            playing[0].learn(method)
            learner = playing[0].predictors
        if html is not None:
            from counterplay.report.soccer_predictions import predictions_page

            write_output(html, PAGE, predictions_page(match, teams, method))
        if len(files) == 1:  # Before printing, which a reader such as `head` may break off.
            _save(learner, method, save)
        if shows_cases:
            _show_cases(teams, method, keeper, cycle, json)
        else:
            _show_match(teams, match.file if len(files) > 1 else None)
        del match, teams, playing  # One match at a time in memory.
    if len(files) > 1:
        _save(learner, method, save)
    return skipped.status


def _matches(
    files: list[InputFile], team: list[str] | None, on_error: OnError
) -> Iterator[tuple[Match, tuple[Side, ...]]]:
    from counterplay.soccer.archive import read_matches, team_matches
    from counterplay.soccer.situation import SIDES

    # A generator would keep each match in memory while the next one is read.
    if team:
        return map(lambda found: (found[0], found[1:]), team_matches(files, team, on_error))  # noqa: C417
    return map(lambda match: (match, SIDES), read_matches(files, on_error))  # noqa: C417


def _save(predictors: TeamPredictors | None, method: str, file: Path | None) -> None:
    if predictors is not None and file is not None:
        cases = predictors.cases(method)
        say_saved(len(cases), cases.add_to(file), file)


def _show_cases(teams: list[TeamAnalysis], method: str, keeper: bool, cycle: int | None, json: bool) -> None:
    runs = (zip(repeat(team), team.keeper if keeper else team.run(method)) for team in teams)
    cases: Iterable[TeamCase] = heapq.merge(*runs, key=_cycle_of)
    if cycle is not None:
        cases = _in_cycle(cases, cycle)
    for team, (step, prediction) in cases:
        if json:
            print_json(team.case_to_dict(step, prediction))
        else:
            _explain(team.team, step, prediction)


def _cycle_of(case: TeamCase) -> int:
    return case[1][0].situation.cycle


def _in_cycle(cases: Iterable[TeamCase], cycle: int) -> list[TeamCase]:
    """It takes no more of `cases` than it must, so the rest of the match is never predicted."""
    found, others = [], []
    for case in cases:
        if _cycle_of(case) == cycle:
            found.append(case)
        else:
            others.append(_cycle_of(case))
        if _cycle_of(case) > cycle:
            break
    if others and not found:
        nearest = min(others, key=lambda other: abs(other - cycle))
        raise UsageError(f"cycle {cycle} has no case; the nearest that has one is {nearest}")
    return found


def _show_match(teams: list[TeamAnalysis], heading: str | None) -> None:
    if heading is not None:
        show(printable(heading))
    for team in teams:
        _show_scores(team)


def _explain(team: str, step: Step, prediction: Prediction) -> None:
    from counterplay.soccer.analysis import PRECEDENTS_SHOWN

    at, radius = step.situation, prediction.ball_radius_m
    likeliest = sorted(prediction.actions.values(), key=lambda action: -prediction.probabilities[action.kind])
    precedents = prediction.precedents(PRECEDENTS_SHOWN)
    show(
        printable(f"Cycle {at.cycle}, {team} {at.unum}"),
        table(
            (">chance", "action"),
            ((f"{prediction.probabilities[each.kind]:.0%}", each) for each in likeliest),
        ),
        "The ball goes to {:z.2f}, {:z.2f}".format(*prediction.ball)
        + ("." if radius is None else f", give or take {radius:.2f} m."),
        f"What happened: {step.action}; the ball went to {step.next_ball.x:.2f}, {step.next_ball.y:.2f}.\n",
        table(
            (">weight", ">past cycle", ">player", "action"),
            ((f"{weight:.2f}", past.cycle, past.unum, action) for past, action, weight in precedents),
        )
        if precedents
        else "No past case speaks for this action.",
        "",
    )
    if prediction.passing is not None:
        _explain_passing(prediction.passing)


def _explain_passing(passing: PassForecast) -> None:
    receivers = [f"{unum} ({chance:.0%})" for unum, chance in passing.receivers.items() if chance >= 0.01]
    show(
        "He keeps it {keep:.0%}, passes {pass:.0%}, shoots {shot:.0%}.".format(**passing.plays),
        *([f"A pass goes to {', '.join(receivers)}."] if receivers else []),
        table(
            (">chance", "play", ">ball in 5 cycles", ">in 10"),
            (
                (
                    f"{each.probability:.0%}",
                    each.play + (f" to {each.receiver}" if each.receiver else ""),
                    *("{:z.1f}, {:z.1f}".format(*each.path[ahead - 1]) for ahead in _CYCLES_SHOWN),
                )
                for each in passing.likely_paths
            ),
        ),
        "",
    )


def _show_pass_score(score: PassScore) -> None:
    if score.passes:
        show(
            f"The receiver, {score.passes:,} passes: {share(score.right_at_kick)} right at the last kick, "
            f"{share(score.right_at_first)} in the first cycle at the ball."
        )
    for ahead in _CYCLES_SHOWN:
        if not math.isnan(error_m := score.path_error_m[ahead - 1]):
            show(
                f"The ball after {ahead} cycles: off by {error_m:.2f} m; "
                f"rolling on is off by {score.rolling_error_m[ahead - 1]:.2f} m."
            )


def _show_scores(team: TeamAnalysis) -> None:
    from counterplay.soccer.predictor.scoring import Score, mean

    scores = team.scores()
    scored = (
        f"scored from case {team.warm_up + 1}" if scores else f"too few to score ({team.warm_up} warm up)"
    )
    show(printable(f"{team.team} ({team.side}): {team.case_count:,} cases, {scored}"))
    headings = (
        "cases",
        "method",
        ">type error",
        ">ball error, m",
        ">dash power",
        ">kick power",
        ">kick angle",
    )
    rows = [
        (
            f"{subset} ({len(score):,})" if method == "ours" else "",
            method,
            share(score.type_error),
            figure(score.ball_error_m, 3),
            *(
                figure(mean(errors), 1)
                for errors in (score.power["dash"], score.power["kick"], score.angle["kick"])
            ),
        )
        for subset, by_method in scores.items()
        for method, score in by_method.items()
    ]
    if rows:
        show(table(headings, rows))
    _show_pass_score(team.pass_score())
    if keeper := Score.of(team.keeper):
        show(
            f"Its goalkeeper's next position, {len(keeper):,} cases: off by {mean(keeper.player_m):.3f} m; "
            f"idle is off by {mean(keeper.idle_player_m):.3f} m."
        )
    show("")
