"""The page of `soccer predict`: a pitch that steps through the cases, scores, and learning curves."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from counterplay.report.charts import BLUE, GREY, ORANGE, Axis, Plot, Point, Series
from counterplay.report.page import render
from counterplay.soccer import hindsight
from counterplay.soccer.analysis import TeamAnalysis
from counterplay.soccer.match import Match, Step
from counterplay.soccer.packed_places import pack_places
from counterplay.soccer.passing.forecast import PassForecast
from counterplay.soccer.passing.plays import Play
from counterplay.soccer.predictor.prediction import Prediction
from counterplay.soccer.predictor.scoring import Score, mean

_METHOD_COLOURS = {"ours": BLUE, "paper": ORANGE, "majority": GREY, "idle": GREY}
_CURVE_CASES, _CURVE_POINTS = 150, 120
_PRECEDENTS_SHOWN, _RECEIVERS_SHOWN, _LEAST_CHANCE_SHOWN = 4, 4, 0.03
_CLOSE_UP_M = 8.0


def predictions_page(match: Match, teams: Sequence[TeamAnalysis], method: str) -> str:
    return render(
        "soccer_predictions.html",
        title=f"{match.team('l')} against {match.team('r')}",
        file=Path(match.file).name,
        method=method,
        curve_cases=_CURVE_CASES,
        mean=mean,
        hindsight=hindsight,
        places=pack_places(match, "l").to_dict(),
        teams=[
            {
                "analysis": team,
                "scores": team.scores(),
                "passes": team.pass_score(),
                "keeper": Score.of(team.keeper),
                "type_curve": _curves(team, ("ours", "paper", "majority"), "wrong", "{:.0%}"),
                "ball_curve": _curves(team, ("ours", "paper", "idle"), "ball_m", "{:.2f} m"),
            }
            for team in teams
        ],
        reels=[reel for team in teams for reel in _reels(team, method) if reel["cases"]],
    )


def _curves(team: TeamAnalysis, methods: Sequence[str], errors: str, text: str) -> Plot:
    series = []
    for method in methods:
        each = getattr(Score.of(team.predicted(method)), errors)
        points = [Point(*point) for point in hindsight.running_means(each, _CURVE_CASES, _CURVE_POINTS)]
        series.append(Series(method, points, _METHOD_COLOURS[method]))
    return Plot(series, Axis(title="cases seen"), Axis(text.format))


def _reels(team: TeamAnalysis, method: str) -> Iterator[dict[str, Any]]:
    """The lists of cases that the page steps through."""
    plays = hindsight.plays_by_case(team.match, team.side)
    # Of a set play, only the cycle of the kick: the taker may stand at the ball for a hundred.
    set_plays = [pair for pair in team.set_plays if pair[0].action.kind == "kick"] if method == "ours" else []
    holders = sorted(team.predicted(method) + set_plays, key=lambda pair: pair[0].situation.cycle)
    for role, run in (("ball holder", holders), ("goalkeeper", team.keeper)):
        is_keeper = run is team.keeper
        cases = [
            _case(step, prediction, None if is_keeper else plays.get(_key(step)), is_keeper)
            for step, prediction in run
        ]
        yield {
            "name": f"{team.team}: {role}",
            "isRight": team.side == "r",
            "isKeeper": is_keeper,
            "cases": cases,
        }


def _key(step: Step) -> tuple[int, int]:
    return step.situation.cycle, step.situation.unum


def _case(step: Step, prediction: Prediction, play: Play | None, is_keeper: bool) -> dict[str, Any]:
    at, chances = step.situation, prediction.probabilities
    spot = complex(*at.player[:2])
    return {
        "cycle": at.cycle,
        "unum": at.unum,
        "ball": _rounded(at.ball),
        "player": _rounded(at.player[:5]),
        "near": [
            [_rounded(other[:2]) for other in others if abs(complex(*other[:2]) - spot) < _CLOSE_UP_M]
            for others in (at.teammates, at.opponents)
        ],
        "guesses": [
            [str(prediction.actions[kind]), round(chances[kind], 2)]
            for kind in sorted(prediction.actions, key=lambda kind: -chances[kind])
        ],
        "predicted": _rounded(prediction.player if is_keeper else prediction.ball),
        "radius": round(prediction.ball_radius_m or 0.0, 2),
        "real": _rounded((step.next_player if is_keeper else step.next_ball)[:2]),
        "error": round(hindsight.error_m(step, prediction, is_keeper), 2),
        "happened": str(step.action),
        "misses": hindsight.misses(step, prediction, play, is_keeper),
        "precedents": [
            [past.cycle, past.unum, str(action), round(weight, 2)]
            for past, action, weight in prediction.precedents(_PRECEDENTS_SHOWN)
        ],
        "ahead": prediction.passing and _ahead(prediction.passing, play),
    }


def _ahead(forecast: PassForecast, play: Play | None) -> dict[str, Any]:
    receivers = list(forecast.receivers.items())[:_RECEIVERS_SHOWN]
    return {
        "setPlay": forecast.set_play,
        "plays": _rounded(forecast.plays.values()),
        "receivers": [
            [unum, round(chance, 2)] for unum, chance in receivers if chance >= _LEAST_CHANCE_SHOWN
        ],
        "path": _rounded(chain(*forecast.path), 1),
        "radius": round(forecast.path_radii_m[-1], 1),
        "paths": [
            [round(each.probability, 2), _rounded(chain(*each.path), 1)]
            for each in forecast.likely_paths
            if each.probability >= _LEAST_CHANCE_SHOWN
        ],
        "play": play and [play.kind, play.receiver, play.result],
    }


def _rounded(values: Iterable[float], decimals: int = 2) -> list[float]:
    return [round(value, decimals) for value in values]
