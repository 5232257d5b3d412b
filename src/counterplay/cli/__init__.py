"""The `counterplay` command. Each command's module is imported only when it runs."""

import errno
import gc
import io
import os
import sys
import warnings
from collections.abc import Sequence
from typing import Any, NoReturn

from cyclopts import App, CycloptsError, Parameter

from counterplay.cli.terminal import complain
from counterplay.errors import CounterplayError, UsageError

_COMMANDS = {
    "app": ("app:app", "Open the app in your browser."),
    "builds": ("builds:builds", "Show each player's build order, and the names of his build and plan."),
    "predict": ("predict:predict", "Forecast strategy and timings, from replays or from scouting."),
    "review": ("review:review", "Go through a game from one player's side: what he saw, and what came."),
    "train": ("train:train", "Train a model on replays, a library, event logs or ARFF."),
    "evaluate": ("evaluate:evaluate", "Score a model on games that it was not trained on."),
    "ingest": ("ingest:ingest", "Add replays to the library."),
    "search": ("search:search", "Find games in the library."),
    "players": ("players:players", "List the players in the library."),
    "scout": ("scout:scout", "Make a dossier on one opponent."),
    "crawl": ("crawl:crawl", "Collect replays from one web site."),
    "export": ("export:export", "Write the model as a C header or a Java class, for bots."),
    "stream": ("stream:stream", "Answer JSON Lines on standard input, for bots and overlays."),
}
_GROUPS = {
    ("soccer", "Predict actions and passes in RoboCup 2D, and scout a team."): {
        "actions": ("soccer.actions:actions", "Recover each ball holder's actions from a log."),
        "predict": ("soccer.predict:predict", "Predict through a log, and score the predictions."),
        "scout": ("soccer.scout:scout", "Make a report on one team from its logs."),
        "watch": ("soccer.watch:watch", "Predict live on a server, as a player or a coach."),
        "record": ("soccer.record:record", "Record the paper's dribbling drill against a team."),
        "stream": ("soccer.stream:stream", "Answer situations as JSON Lines on standard input."),
        "export": ("soccer.export:export", "Write the online predictor as a C header."),
        "duel": ("soccer.duel:duel", "Score defenders that know the dribbler's next move."),
    },
    ("reproduce", "Reproduce the tables and figures of the two papers."): {
        "strategy": ("reproduce_strategy:strategy", "Weber and Mateas 2009."),
        "soccer": ("reproduce_soccer:soccer", "Gabel and Godehardt 2015."),
    },
}


def _default(value: object) -> Any:
    """Only a default that tells something is shown."""
    return None if value is None or value is False or value == () else str(value)


def _app(name: str, summary: str, commands: dict[str, tuple[str, str]]) -> App:
    app = App(name=name, help=summary, default_parameter=Parameter(negative=(), show_default=_default))
    for place, (command, (target, about)) in enumerate(commands.items()):
        app.command(f"counterplay.cli.{target}", name=command, help=about, sort_key=place)
    return app


def run(arguments: Sequence[str] | None = None) -> int:
    """Run one command, and give its exit status: 1 for input that could not be used, 2 for a wrong call."""
    app = _app("counterplay", "Tells you what an opponent will do next.", _COMMANDS)
    for (name, summary), commands in _GROUPS.items():
        app.command(_app(name, summary, commands))
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: complain(f"warning: {message}")
            return int(
                app(arguments, exit_on_error=False, print_error=False, result_action="return_value") or 0
            )
    except (CounterplayError, CycloptsError) as error:
        complain(str(error))
        return 2 if isinstance(error, UsageError | CycloptsError) else 1
    except MemoryError:
        complain("ran out of memory: close other programs, or give fewer or smaller files at a time")
        return 1


def main() -> NoReturn:
    gc.set_threshold(50_000)  # By default, looking for garbage takes a tenth of a long list or an ingest.
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A Korean name must not stop the output on a console that cannot show it.
        sys.stdout.reconfigure(errors="replace")
    try:
        status = run()
        sys.stdout.flush()
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Or the exit would flush it again.
        # The reader has gone, as with `| head`. Windows calls that an invalid argument.
        if error.errno == errno.EPIPE or (os.name == "nt" and error.errno == errno.EINVAL):
            status = 141  # As a shell reports a program that SIGPIPE ended.
        else:
            complain(str(error))
            status = 1
    gc.freeze()  # Or the exit searches all modules for garbage, which is a fifth of a short command's time.
    sys.exit(status)
