"""The page of `soccer duel`: the results, the learning curves, and duels to watch."""

from collections.abc import Mapping, Sequence

import numpy as np

from counterplay.report.charts import BLUE, GREEN, GREY, OLIVE, ORANGE, SHARE, Axis, Mark, Plot, Point, Series
from counterplay.report.page import render
from counterplay.soccer.duel.defenders import Model
from counterplay.soccer.duel.game import ENDINGS, FAILURES, RULES
from counterplay.soccer.duel.results import Result
from counterplay.soccer.duel.storage import Defender
from counterplay.soccer.physics.forward import kick_range

_COLOURS = {"none": OLIVE, "idle": GREY, "paper": ORANGE, "ours": BLUE, "oracle": GREEN}


def duel_page(results: Sequence[Result], defenders: Mapping[Model, Sequence[Defender]], about: str) -> str:
    return render(
        "soccer_duel.html",
        about=about,
        results=results,
        failures=FAILURES,
        share=SHARE,
        shares={result.label: _share(result) for result in results},
        curves=_curves(defenders),
        kick_range=kick_range(RULES.player_type, RULES.server),
        reels=[
            {
                "name": f"Start {number + 1}, {result.label}: {ENDINGS[result.endings[0, number]]}",
                "scenes": result.episodes[number].round(2).tolist(),
            }
            for number in range(len(results[0].episodes))
            for result in results
        ],
    )


def _share(result: Result) -> list[Mark]:
    colour, won, (low, high) = _COLOURS[result.model], result.won / result.duels, result.interval
    tip = f"{result.label}\n{won:.1%} ({low:.1%} to {high:.1%})"
    return [Mark("box", low, high, colour), Mark("tick", won, None, colour, tip)]


def _curves(defenders: Mapping[Model, Sequence[Defender]]) -> Plot:
    """Each seed faintly, and their mean."""
    series = []
    for model, trained in defenders.items():
        if rounds := min(len(defender.curve) for defender in trained):
            curves = np.array([defender.curve[:rounds] for defender in trained])
            *seeds, mean = (
                [*map(Point, range(1, rounds + 1), each)] for each in (*curves, curves.mean(axis=0))
            )
            series += [Series("", each, _COLOURS[model], "faint") for each in seeds]
            series.append(Series(model, mean, _COLOURS[model]))
    return Plot(series, Axis(title="rounds of training"), SHARE)
