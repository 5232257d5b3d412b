"""The page of `evaluate`: accuracy, losses, calibration and timing, by game time."""

from collections.abc import Sequence

from counterplay.report.charts import GREY, SHARE, Axis, Plot, Point, Series
from counterplay.report.page import render
from counterplay.strategy.game.clock import Clock
from counterplay.strategy.training.evaluation import Evaluation, LabelScores, TimingScores

_FEWEST_IN_A_BIN = 10
_BASELINES = {"accuracy": "counterplay", "rules": "commonest that the rules allow", "majority": "commonest"}


def evaluation_page(result: Evaluation, clock: Clock) -> str:
    time, sections = Axis.of_time(clock), {}
    for labelling in dict.fromkeys(row.labelling for row in result.labels):
        own = [row for row in result.labels if row.labelling == labelling]
        every, unsettled = ([row for row in own if row.games == games] for games in ("all", "unsettled"))
        sections[labelling] = {
            "rows": {"unsettled": unsettled, "all": every},
            "accuracy": Plot(_curves(unsettled, _BASELINES), time, SHARE),
            "calibration": _calibration(unsettled, clock),
        }
    briers = _curves(result.timings, {"brier": "counterplay", "base_rate_brier": "base rate"})
    return render(
        "evaluation.html",
        result=result,
        clock=clock,
        sections=sections,
        briers=Plot(briers, time, Axis("{:.3f}".format)),
        errors=Plot(_curves(result.timings, {"error_frames": "counterplay"}), time, time),
    )


def _curves(rows: Sequence[LabelScores | TimingScores], names: dict[str, str]) -> list[Series]:
    """A line for each of these scores: the first with its interval, and the others as baselines."""
    series = []
    for place, (score, name) in enumerate(names.items()):
        scores = {row.frame: each for row in rows if (each := getattr(row, score))}
        points = [Point(at, e.value, "", None if place else (e.low, e.high)) for at, e in scores.items()]
        series.append(Series(name, points, place, "dashed" if place else "line"))
    return series


def _calibration(rows: Sequence[LabelScores], clock: Clock) -> Plot:
    points = [
        Point(each.confidence, each.accuracy, f"right, of {each.count:,} at {clock.text(row.frame)}")
        for row in rows
        for each in row.calibration
        if each.count >= _FEWEST_IN_A_BIN
    ]
    ideal = Series("", [Point(0, 0), Point(1, 1)], GREY, "dotted")
    dots = Series("games with about this confidence, at one time", points, style="dot")
    return Plot([ideal, dots], Axis(SHARE.text, "confidence", high=1), SHARE)
