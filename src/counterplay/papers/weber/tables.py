"""Which questions each of the paper's tables and figures asks, and how their scores become its rows."""

from collections.abc import Iterable, Iterator, Mapping
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from counterplay.broodwar import bundled
from counterplay.papers.learners.ruleset import LABELLING
from counterplay.papers.weber.data import FILES, Vectors
from counterplay.papers.weber.published import printed, published
from counterplay.papers.weber.questions import (
    MINUTE,
    PAPER,
    UNMASKED,
    Question,
    Scores,
    StrategyQuestion,
    TimingQuestion,
)
from counterplay.papers.weber.table import Table

Data = Mapping[str, Mapping[str, Vectors]]
"""By protocol and matchup."""

TABLE5 = [StrategyQuestion(matchup, minute * MINUTE) for minute in (5, 10) for matchup in FILES]

FOG_FRAME = 7500
"""The paper does not give it, but Figures 6 and 7 start at the values that Figure 4 has here."""

_HISTOGRAMS = {"figure1": ("TvP", "factory", 300), "figure2": ("ZvT", "spawning_pool", 200)}
_HISTOGRAM_BINS = 20


def curves() -> dict[str, tuple[str, dict[float, StrategyQuestion]]]:
    """For Figures 4 to 7: what is on the axis, and the question at each of its points."""
    minutes, noises, shares = (published()[f"figure{number}"]["axis"] for number in (4, 6, 7))
    return {
        "figure4": ("minute", {x: StrategyQuestion("PvT", round(x * MINUTE)) for x in minutes}),
        "figure5": ("minute", {x: StrategyQuestion("PvP", round(x * MINUTE)) for x in minutes}),
        "figure6": (
            "noise_minutes",
            {x: StrategyQuestion("PvT", FOG_FRAME, round(x * MINUTE)) for x in noises},
        ),
        "figure7": ("missing", {x: StrategyQuestion("PvT", FOG_FRAME, missing=x) for x in shares}),
    }


def timings() -> dict[str, list[TimingQuestion]]:
    matchups = {"table6": "ZvT", "figure8": "PvZ"}
    return {
        name: [TimingQuestion(matchups[name], item) for item in published()[name]["axis"]]
        for name in matchups
    }


def every_question() -> list[Question]:
    on_curves = [question for _, points in curves().values() for question in points.values()]
    return list(
        dict.fromkeys([*TABLE5, *on_curves, *(each for asked in timings().values() for each in asked)])
    )


def described(data: Data) -> dict[str, Table]:
    """The tables and figures that only describe the data."""
    tables = {
        "table1": Table.of("protocol matchup replays published", _replay_counts(data)),
        "table4": Table.of("protocol matchup strategy share published", _strategy_shares(data)),
    }
    for name, (matchup, item, width) in _HISTOGRAMS.items():
        rows = []
        for protocol, games in data.items():
            counts = np.bincount((games[matchup].of(item) // width).astype(int), minlength=_HISTOGRAM_BINS)
            rows += [(protocol, place * width, int(counts[place])) for place in range(_HISTOGRAM_BINS)]
        tables[name] = Table.of("protocol from_frame games", rows)
    pairs = [
        (protocol, int(observatory), int(observer))
        for protocol, games in data.items()
        for observatory, observer in zip(
            games["PvZ"].of("observatory"), games["PvZ"].of("observer"), strict=True
        )
        if observatory and observer
    ]
    return tables | {"figure9": Table.of("protocol observatory_frame observer_frame", pairs)}


def table5(data: Data, scores: Scores) -> Table:
    rows = []
    for protocol in data:
        for question in TABLE5:
            is_unsettled = _is_unsettled(data[protocol][question.matchup], question.frame)
            for learner, credit in _by_learner(scores, protocol, question):
                paper = _beside(protocol, "table5", f"{learner} {question.frame}", question.matchup)
                accuracies = fmean(credit), paper, _mean(credit[is_unsettled])
                rows.append((protocol, question.frame, learner, question.matchup, *accuracies))
    return Table.of("protocol frame learner matchup accuracy published unsettled_accuracy", rows)


def overall(table: Table) -> Table:
    """The last line of Table V: the mean of the matchups."""
    rows = []
    for (protocol, frame, learner), part in table.by("protocol", "frame", "learner").items():
        unsettled = _mean(part["unsettled_accuracy"])
        paper = _beside(protocol, "table5", f"{learner} {frame}", "overall")
        rows.append((protocol, frame, learner, fmean(part["accuracy"]), paper, unsettled))
    return Table.of("protocol frame learner accuracy published unsettled_accuracy", rows)


def scored(data: Data, scores: Scores) -> dict[str, Table]:
    """Table VI, Figures 4 to 8, and foresight."""
    tables = {}
    for name, (axis, points) in curves().items():
        rows = [
            (protocol, question.matchup, learner, x, fmean(credit), _beside(protocol, name, learner, x))
            for protocol in data
            for x, question in points.items()
            for learner, credit in _by_learner(scores, protocol, question)
        ]
        tables[name] = Table.of(f"protocol matchup learner {axis} accuracy published", rows)
    for name, frames_per_unit in ("table6", MINUTE / 60), ("figure8", MINUTE):
        errors = []
        for protocol in (*data, UNMASKED):
            for question in timings()[name]:
                for learner, error in _by_learner(scores, protocol, question):
                    paper = _beside(protocol, name, learner, question.item)
                    frames = None if paper is None else round(paper * frames_per_unit)
                    errors.append((protocol, *question, learner, fmean(error), frames))
        tables[name] = Table.of("protocol matchup item learner error_frames published", errors)
    areas = [row for name in ("figure4", "figure5") for row in _foresight(tables[name])]
    return tables | {"foresight": Table.of("protocol matchup learner foresight published", areas)}


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None


def _is_unsettled(games: Vectors, frame: int) -> NDArray[np.bool_]:
    """Whether each game goes on past a frame, with more than one label still possible."""
    so_far = bundled.rulebook().label([each.until(frame) for each in games.timelines(games.frames)])
    return np.where(games.frames.max(axis=1) > frame, [labels[LABELLING] is None for labels in so_far], False)


def _replay_counts(data: Data) -> Iterator[tuple[object, ...]]:
    *pairings, total = published()["table1"]["axis"]
    for protocol, games in data.items():
        counts = {matchup: len(games[matchup]) for matchup in pairings}
        for matchup, count in (counts | {total: sum(counts.values())}).items():
            yield protocol, matchup, count, _beside(protocol, "table1", "replays", matchup)


def _strategy_shares(data: Data) -> Iterator[tuple[object, ...]]:
    for protocol, games in data.items():
        for matchup in "PvP", "PvT", "PvZ":
            for label in published()["table4"]["axis"]:
                share = fmean(games[matchup].labels == label)
                yield protocol, matchup, label, share, _beside(protocol, "table4", matchup, label)


def _foresight(figure: Table) -> Iterator[tuple[object, ...]]:
    """The area under a learner's curve and above the rule set's, in accuracy times the paper's minutes."""
    for (protocol, matchup, learner), curve in figure.by("protocol", "matchup", "learner").items():
        rules = figure.where(protocol=protocol, learner="RuleSet")
        if learner != "RuleSet":
            areas = [
                float(np.trapezoid(np.subtract(curve[column], rules[column]).clip(0), curve["minute"]))
                if None not in curve[column]
                else None
                for column in ("accuracy", "published")
            ]
            yield protocol, matchup, learner, *areas


def _by_learner(
    scores: Scores, protocol: str, question: Question
) -> Iterator[tuple[str, NDArray[np.float64]]]:
    for (its_protocol, learner, its_question), values in scores.items():
        if (its_protocol, its_question) == (protocol, question):
            yield learner, values


def _beside(protocol: str, name: str, series: str, point: object) -> float | None:
    """The published value, for the protocols that follow the paper."""
    return printed(name, series, point) if protocol in (PAPER, UNMASKED) else None
