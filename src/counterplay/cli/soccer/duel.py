"""`counterplay soccer duel`."""

from __future__ import annotations

import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter, validators

from counterplay.cli.soccer.running import INTERRUPTED
from counterplay.cli.terminal import complain, print_json, printable, progress, show, table
from counterplay.errors import UsageError
from counterplay.outputs import PAGE, check_output, write_output

if TYPE_CHECKING:
    from counterplay.soccer.duel.dribblers import Dribbler
    from counterplay.soccer.duel.results import Result

Count = Annotated[int | None, Parameter(validator=validators.Number(gte=1, lte=100_000))]

_SEEDS, _SIMULATED_DUELS, _REAL_DUELS = 5, 5000, 300


def duel(
    *,
    train: bool = False,
    dribbler: str | None = None,
    team: str | None = None,
    defenders: Path | None = None,
    duels: Count = None,
    seeds: Count = None,
    rounds: Count = None,
    server: bool = False,
    exact: bool = False,
    host: str = "127.0.0.1",
    port: int = 6000,
    html: Path | None = None,
    json: bool = False,
) -> int:
    """Score defenders that look a cycle ahead, each through its own model of the dribbler.

    Parameters
    ----------
    train
        Learn the defenders anew first. An interrupted training goes on from its checkpoints.
    dribbler
        A log or a case base whose team the simulated dribbler imitates, or the word scripted. The default
        imitates helios-base.
    team
        The team to imitate in that log. The default is the one with the most cases.
    defenders
        The folder of trained defenders. The default is those that ship with counterplay; --train then writes
        to your data folder.
    duels
        For each defender, over all seeds. The default is 5,000, or 300 on the server.
    seeds
        How many defenders of each kind. The default is 5, or as many as the folder has.
    rounds
        How many rounds to train for, of 500 duels each. The default is 30.
    server
        Play on a running rcssserver (server::coach=true), against the team that is connected on the left.
    exact
        On the server, let the defender go by the trainer's exact view instead of his own vision.
    host
        The server's machine.
    port
        The server's port for players. The trainer's is taken to be 1 higher.
    html
        Write a page with the results, the learning curves, and duels to watch.
    json
        One line of JSON for each defender.
    """
    from counterplay.soccer.warm_up import warm_up

    if rounds and not train:
        raise UsageError("--rounds is a budget of training: add --train")
    if exact and not server:
        raise UsageError("--exact is for the real server: add --server")
    if server and dribbler and not train:
        raise UsageError(
            "on the server the dribbler is the team that you connect; --dribbler only serves --train"
        )
    check_output(html, PAGE, [dribbler, defenders])
    warm_up("duel", "holder", "network", "paper", "logs")
    from counterplay.soccer.duel import results, storage  # Importing these runs a kernel.

    opponent, about = _dribbler(dribbler, team)
    if train:
        from platformdirs import user_data_path

        defenders = defenders or user_data_path("counterplay", appauthor=False) / "defenders"
        if not _train(defenders, opponent, seeds or _SEEDS, rounds):
            return INTERRUPTED
    trained = storage.load_defenders(defenders or storage.BUNDLED, seeds or (_SEEDS if train else None))
    with progress("Duels") as advance:
        if server:
            from counterplay.soccer.duel.on_server import duel_on_server

            about = "the team on the server, by " + ("exact states" if exact else "the defender's own vision")
            found = duel_on_server(
                trained, duels or _REAL_DUELS, exact=exact, host=host, port=port, progress=advance
            )
        else:
            each = math.ceil((duels or _SIMULATED_DUELS) / len(trained["ours"]))
            found = results.score(trained, opponent, each, advance)
    if html is not None:
        from counterplay.report.soccer_duel import duel_page

        write_output(html, PAGE, duel_page(found, trained, about))
    if json:
        for result in found:
            print_json(result.to_dict())
    else:
        _show(found, about)
    return 0


def _dribbler(name: str | None, team: str | None) -> tuple[Dribbler, str]:
    from counterplay.soccer.duel.dribblers import imitating, scripted

    if team is not None and name in (None, "scripted"):
        raise UsageError("--team picks a team in the log that --dribbler names")
    if name is None:
        return imitating(), "a simulated dribbler that imitates helios-base"
    if name == "scripted":
        return scripted(), "the scripted dribbler"
    return imitating(name, team), f"a simulated dribbler that imitates {Path(name).name}"


def _train(folder: Path, dribbler: Dribbler, seeds: int, rounds: int | None) -> bool:
    from counterplay.soccer.duel.learning import Budget, train_all

    try:
        with progress("Training") as advance:
            train_all(folder, dribbler, seeds, Budget(rounds) if rounds else Budget(), advance)
    except KeyboardInterrupt:
        complain(f"training was interrupted; the same command goes on from the checkpoints in {folder}")
        return False
    complain(f"the defenders are saved; use them again with --defenders {folder}")
    return True


def _show(found: list[Result], about: str) -> None:
    from counterplay.soccer.duel.game import FAILURES

    headings = (
        "opponent model",
        ">duels",
        ">won",
        ">95% interval",
        *(f">{name}" for name in FAILURES.values()),
    )
    rows = (
        (
            result.label,
            f"{result.duels:,}",
            f"{result.won / result.duels:.1%}",
            "{:.1%} to {:.1%}".format(*result.interval),
            *map(result.count, FAILURES),
        )
        for result in found
    )
    show(printable(f"Against {about}:"), table(headings, rows))
