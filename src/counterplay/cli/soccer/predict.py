"""`counterplay soccer predict`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Literal

from counterplay.cli.soccer.wording import action_record, case_record, figure, prediction_record, share
from counterplay.cli.terminal import complain, print_json, printable, show, table
from counterplay.errors import UsageError
from counterplay.files import write_atomically

if TYPE_CHECKING:
    from counterplay.soccer import Match, Prediction, Score, Step
    from counterplay.soccer.analysis import TeamAnalysis

_PRECEDENTS_SHOWN = 5


def predict(
    log: Path,
    /,
    *,
    method: Literal["ours", "paper"] = "ours",
    team: str | None = None,
    cycle: int | None = None,
    load: Path | None = None,
    save: Path | None = None,
    capacity: int | None = None,
    keeper: bool = False,
    html: Path | None = None,
    json: bool = False,
) -> None:
    """Predict each ball holder's next action through a log, learning as it goes, and score the predictions.

    Parameters
    ----------
    log
        An .rcg file, gzipped or not.
    method
        Whose predictions to print and draw. The scores cover both.
    team
        Only this team: its name, or l or r.
    cycle
        Show the prediction for this cycle, with the past cases behind it.
    load
        Start from this saved case base of the team.
    save
        Save the team's case base here at the end.
    capacity
        Keep at most this many cases; each new one then replaces the oldest. The default is 10,000.
    keeper
        With --json or --cycle: the goalkeepers' cases, in place of the ball holders'.
    html
        Write a page with the learning curves, and a pitch that steps through the predictions.
    json
        One line of JSON for each case, in place of the scores.
    """
    from counterplay import soccer
    from counterplay.soccer.analysis import TeamAnalysis, find_side, new_predictor
    from counterplay.soccer.situation import SIDES

    if keeper and method == "paper":
        raise UsageError("the paper's method predicts ball holders only, so --keeper needs --method ours")
    if log.resolve() in (out.resolve() for out in (save, html) if out):
        raise UsageError(f"that would write over the log {log}")
    match = soccer.read_match(log)
    sides = SIDES if team is None else (find_side(match, team),)
    teams = [TeamAnalysis(match, side, load, capacity) for side in sides]
    playing = [each for each in teams if each.steps]
    if (load or save) and len(playing) > 1:
        names = " or ".join(repr(each.team) for each in playing)
        raise UsageError(f"a case base holds one team's cases: add --team with {names}")
    kept = new_predictor(method, load, capacity)
    if not playing:
        complain(f"{log}: no player has the ball in range while play is on")
    teams = [each for each in teams if each.steps or each.keeper]

    shown = [pair for each in teams for pair in (each.keeper if keeper else each.predicted(method))]
    shown.sort(key=lambda pair: pair[0].situation.cycle)
    if cycle is not None:
        shown = _in_cycle(shown, cycle)
    if html is not None:
        from counterplay.report.soccer_predictions import predictions_page

        write_atomically(html, predictions_page(match, teams, method))
    scores = [] if json or cycle is not None else [each.scores() for each in teams]
    if save is not None and playing:  # Only now: the runs above may have started from the same file.
        for step in playing[0].steps:
            kept.learn_one(step.situation, step.action)
        kept.save(save)
        complain(f"saved {len(kept):,} cases to {save}")
    if json:
        for step, prediction in shown:
            print_json(_record(match, step, prediction))
    elif cycle is not None:
        for step, prediction in shown:
            _explain(match, step, prediction)
    else:
        for each, found in zip(teams, scores, strict=True):
            _show_scores(each, found)


def _in_cycle(predicted: list[tuple[Step, Prediction]], cycle: int) -> list[tuple[Step, Prediction]]:
    cycles = {step.situation.cycle for step, _ in predicted}
    if cycles and cycle not in cycles:
        nearest = min(cycles, key=lambda other: abs(other - cycle))
        raise UsageError(f"cycle {cycle} has no case; the nearest that has one is {nearest}")
    return [pair for pair in predicted if pair[0].situation.cycle == cycle]


def _record(match: Match, step: Step, prediction: Prediction) -> dict[str, object]:
    precedents = [
        {"cycle": past.cycle, "unum": past.unum, **action_record(action), "weight": round(weight, 3)}
        for past, action, weight in prediction.precedents(_PRECEDENTS_SHOWN)
    ]
    real = action_record(step.action) | {"ball": step.next_ball[:2], "player": step.next_player[:2]}
    return (
        case_record(step.situation, match.team(step.situation.side))
        | prediction_record(prediction)
        | {"real": real, "precedents": precedents}
    )


def _explain(match: Match, step: Step, prediction: Prediction) -> None:
    at, radius = step.situation, prediction.ball_radius_m
    likeliest = sorted(prediction.actions.values(), key=lambda action: -prediction.probabilities[action.kind])
    precedents = prediction.precedents(_PRECEDENTS_SHOWN)
    show(
        printable(f"Cycle {at.cycle}, {match.team(at.side)} {at.unum}"),
        table(
            (">chance", "action"),
            ((f"{prediction.probabilities[each.kind]:.0%}", each) for each in likeliest),
        ),
        "The ball goes to {:.2f}, {:.2f}".format(*prediction.ball)
        + ("." if radius is None else f", give or take {radius:.2f} m."),
        f"What happened: {step.action}; the ball went to {step.next_ball.x:.2f}, {step.next_ball.y:.2f}.\n",
        table(
            (">weight", ">past cycle", ">player", "action"),
            ((f"{weight:.2f}", past.cycle, past.unum, action) for past, action, weight in precedents),
        )
        if precedents
        else "There was no past case yet.",
        "",
    )


def _show_scores(team: TeamAnalysis, scores: dict[str, dict[str, Score]]) -> None:
    from counterplay.soccer.predictor.scoring import Score, mean

    scored = (
        f"scored from case {team.warm_up + 1}" if scores else f"too few to score ({team.warm_up} warm up)"
    )
    show(printable(f"{team.team} ({team.side}): {len(team.steps):,} cases, {scored}"))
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
    if keeper := Score.of(team.keeper):
        show(
            f"Its goalkeeper's next position, {len(keeper):,} cases: off by {mean(keeper.player_m):.3f} m; "
            f"idle is off by {mean(keeper.idle_player_m):.3f} m."
        )
    show("")
