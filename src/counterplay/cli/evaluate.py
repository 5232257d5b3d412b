"""`counterplay evaluate`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter, validators

from counterplay.broodwar.forecasting import load_model
from counterplay.cli.terminal import Failures, complain, print_json, printable, progress, show, table
from counterplay.cli.train import note_skipped
from counterplay.errors import UsageError
from counterplay.outputs import PAGE, check_output, write_output
from counterplay.sources import read_games
from counterplay.sources.recording import Recording
from counterplay.strategy.game.clock import Clock, TimeUnit
from counterplay.strategy.real_fog import RealFog
from counterplay.strategy.training import evaluation
from counterplay.strategy.training.evaluation import Evaluation, LabelScores, TimingScores
from counterplay.strategy.training.scores import Estimate


def evaluate(
    *paths: Path,
    model: Path | None = None,
    at: tuple[str, ...] = (),
    fog: str = "none",
    time_unit: TimeUnit | None = None,
    seed: Annotated[int, Parameter(validator=validators.Number(gte=0))] = 0,
    html: Path | None = None,
    json: bool = False,
) -> int:
    """Score a model on games that it was not trained on.

    Parameters
    ----------
    paths
        Files, folders, zips or a library.
    model
        A model from `train`, in place of the bundled one.
    at
        A time to score at: 4:00 or 5000f. Give the option once for each. By default, each minute to 8:00.
    fog
        What the model is shown. none: every order. half-hidden: each order with a chance of one half. late:
        each order up to two minutes late. real: what his opponent saw, in replays of duels. scouted: five
        simulated visits. barely-scouted and well-scouted: far fewer or far more visits than in training.
    time_unit
        What a table's times count, if it does not say.
    seed
        For the fog.
    html
        Also write a page with the curves.
    json
        One line of JSON with the counts, and then one for each row of the tables.
    """
    if not paths:
        raise UsageError("give the games to evaluate on: files, folders, zips or a library")
    check_output(html, PAGE, [*paths, model])
    trained, failures = load_model(model), Failures()
    frames = [*evaluation.scored_frames(trained.catalog, at), None]
    keep = Recording(frames, seen_at=frames if isinstance(evaluation.fog_named(fog), RealFog) else [])
    games = read_games(paths, model=trained, time_unit=time_unit, on_error=failures, keep=keep)
    note_skipped(games)
    with progress("scoring") as advance:
        result = evaluation.evaluate(games, trained, at=at, fog=fog, seed=seed, progress=advance)
    if html:  # First, as a reader such as `head` may not wait for the last line.
        from counterplay.report.evaluation import evaluation_page

        write_output(html, PAGE, evaluation_page(result, trained.catalog.clock))
        complain(f"wrote {html}")
    if json:
        whole = result.to_dict()
        rows = [{"kind": kind} | row for kind in ("labels", "timings") for row in whole.pop(kind)]
        for row in {"kind": "counts"} | whole, *rows:
            print_json(row)
    else:
        _show(result, trained.catalog.clock)
    return failures.status


def _show(result: Evaluation, clock: Clock) -> None:
    show(
        f"Scored {result.scored:,} players' games, with fog '{result.fog}'.",
        f"Left out {result.trained_on:,} that the model was trained on, and {result.repeated:,} repeats.",
        "Ranges are 95% intervals.",
    )
    headings = [">time", ">games", "accuracy", ">majority", ">rules", "log loss", "Brier", "calibration"]
    for labelling, games in dict.fromkeys((row.labelling, row.games) for row in result.labels):
        rows = [
            _label_row(row, clock)
            for row in result.labels
            if (row.labelling, row.games) == (labelling, games)
        ]
        show("", printable(f"{labelling}, {games} games"), table(headings, rows))
    headings = [
        ">time",
        f"Brier, next {clock.text(result.window)}",
        ">base rate",
        "error of median",
        "in 10-90% range",
    ]
    show(
        "",
        "timing",
        table(headings, (_timing_row(row, clock) for row in result.timings if row.brier or row.coverage)),
    )


def _label_row(row: LabelScores, clock: Clock) -> list[str]:
    baselines = (f"{each.value:.3f}" for each in (row.majority, row.rules))
    losses = map(_range, (row.log_loss, row.brier, row.calibration_error))
    return [clock.text(row.frame), f"{row.accuracy.count:,}", _range(row.accuracy), *baselines, *losses]


def _timing_row(row: TimingScores, clock: Clock) -> list[str]:
    error, base = row.error_frames, row.base_rate_brier
    return [
        clock.text(row.frame),
        _range(row.brier),
        f"{base.value:.3f}" if base else "",
        f"{clock.text(error.value)} ({clock.text(error.low)}-{clock.text(error.high)})" if error else "",
        _range(row.coverage),
    ]


def _range(estimate: Estimate | None) -> str:
    if estimate is None:
        return ""
    if estimate.low == estimate.high:  # One case says nothing of its spread.
        return f"{estimate.value:.3f}"
    return f"{estimate.value:.3f} " + f"({estimate.low:.3f}-{estimate.high:.3f})".replace("0.", ".")
