"""`counterplay train`."""

from collections import Counter
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter, validators

from counterplay.broodwar.forecasting import load_model
from counterplay.cli.terminal import Failures, complain, printable, progress, show
from counterplay.errors import UsageError
from counterplay.outputs import MODEL, check_output
from counterplay.sources import read_games
from counterplay.sources.recording import Recording
from counterplay.strategy.game.clock import TimeUnit
from counterplay.strategy.rulebook import Games
from counterplay.strategy.training import trainer

BUNDLED = "bundled"


def train(
    *paths: Path,
    out: Path,
    start: Annotated[str | None, Parameter(name="--from")] = None,
    catalog: Path | None = None,
    rules: tuple[Path, ...] = (),
    time_unit: TimeUnit | None = None,
    seed: Annotated[int, Parameter(validator=validators.Number(gte=0))] = 0,
    effort: Annotated[float, Parameter(validator=validators.Number(gt=0, lte=100))] = 1,
) -> int:
    """Train a model on replays, a library, event logs or ARFF.

    Parameters
    ----------
    paths
        Files, folders, zips or a library.
    out
        The model file to write.
    start
        Adapt this model, or `bundled`, to the games, in place of learning from nothing.
    catalog
        The game's items and prerequisites, as TOML. Without it, a table describes its own game.
    rules
        A labelling, as TOML. It is named after its file. Give the option once for each.
    time_unit
        What a table's times count, if it does not say.
    seed
        The same games and seed give the same model.
    effort
        Scales the training time.
    """
    if not paths:
        raise UsageError("give the games to train on: files, folders, zips or a library")
    if start and (catalog or rules):
        raise UsageError("--from keeps that model's catalog and rules, so it takes no others")
    check_output(out, MODEL, [*paths, None if start == BUNDLED else start, catalog, *rules])
    old = load_model(None if start == BUNDLED else start) if start else None
    failures = Failures()
    games = read_games(
        paths,
        model=old,
        catalog=catalog,
        rules=rules,
        time_unit=time_unit,
        on_error=failures,
        keep=Recording(),
    )
    note_skipped(games)
    with progress("training") as advance:
        model = trainer.train(games, start=old, seed=seed, effort=effort, progress=advance)
    model.save(out)
    learned = len(model.fingerprints) - (len(old.fingerprints) if old else 0)
    show(
        printable(
            f"Wrote {out}: {', '.join(model.weights)}, from {learned:,} new and distinct players' games."
        )
    )
    return failures.status


def note_skipped(games: Games) -> None:
    for reason, count in Counter(games.skipped.values()).items():
        complain(f"left out {count:,} replay{'s' * (count > 1)}: {reason}")
