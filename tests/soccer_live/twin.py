"""The same views through the C header and through Python."""

import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np

from counterplay.export.soccer import soccer_header
from counterplay.soccer import Mover, Player, PlayerType
from counterplay.soccer.live.view import KnownBall, KnownPlayer, PitchView
from counterplay.soccer.live.watcher import Watcher
from counterplay.soccer.logs import frames as log
from counterplay.soccer.passing.scene import mode_of
from counterplay.soccer.situation import KINDS, SIDES, TEAM_SIZE, other_side

WARNINGS = ["-Wall", "-Wextra", "-Wshadow", "-Wconversion", "-pedantic", "-Werror"]
ACTION, CHANCES, PATH, CHOICES = slice(16), slice(16, 33), slice(33, 63), slice(63, 70)
"""The columns of a prediction. The last are those that a rounding can tip to another answer."""
_RUNNER = 6


def build(folder, *flags):
    (folder / "predictor.h").write_text(soccer_header())
    source, program = Path(__file__).with_suffix(".c"), folder / "twin"
    standard = ["-std=c99", "-D_POSIX_C_SOURCE=199309L"]
    subprocess.run(
        ["cc", *standard, *WARNINGS, *flags, "-I", folder, source, "-o", program, "-lm"], check=True
    )
    return program


def exact_views(match):
    frames, views = match.frames, []
    for cycle, mode, ball, rows in zip(
        frames.cycle.tolist(), frames.mode, frames.ball, frames.players, strict=True
    ):
        players = {
            (SIDES[n // TEAM_SIZE], n % TEAM_SIZE + 1): KnownPlayer(
                Player(*row[log.X : log.NECK + 1]),
                frozen=bool(int(row[log.STATE]) & (log.TACKLING | log.FOULED)),
                player_type=frames.player_types.get(int(row[log.TYPE]), PlayerType()),
            )
            for n, row in enumerate(rows.tolist())
            if row[log.STATE]
        }
        views.append(PitchView(cycle, KnownBall(Mover(*ball.tolist())), players, None, mode, frames.server))
    return views


def undisturbed(views):
    """A team's own world model does not say what was disturbed, as the tracker does."""
    return [
        replace(
            view,
            ball=view.ball._replace(disturbed=False),
            players={shirt: known._replace(disturbed=False) for shirt, known in view.players.items()},
        )
        for view in views
        if view.ball is not None
    ]


def without_observer(views):
    return [replace(view, observer=None) for view in undisturbed(views)]


def rounded(views, decimals):
    def printed(known):
        return known._replace(state=known.state._make(round(number, decimals) for number in known.state))

    return [
        replace(
            view,
            ball=printed(view.ball),
            players={shirt: printed(each) for shirt, each in view.players.items()},
        )
        for view in views
    ]


def write_views(path, views, side):
    numbers = []
    for view in views:
        eyes, unum = view.observer or ("l", 0)
        numbers += [view.cycle, mode_of(view.play_mode, side), view.ball.seen, SIDES.index(eyes), unum]
        numbers += [len(view.players), *view.ball.state, *view.server]
        for (team, unum), known in view.players.items():
            kicked = -1 if known.kicked is None else known.kicked
            numbers += [SIDES.index(team), unum, known.seen, kicked, known.frozen]
            numbers += [*known.state, *known.player_type]
    np.array(numbers, np.float64).tofile(path)
    return path


def in_c(program, views_file, side, start, save):
    """The CPU seconds of the steps with a prediction and of the others, and a row for each prediction."""
    arguments = [program, views_file, str(SIDES.index(side)), str(start), save]
    ran = subprocess.run(arguments, capture_output=True, text=True, check=True)
    rows = np.array([line.split() for line in ran.stdout.splitlines()], np.float64).reshape(
        -1, 1 + CHOICES.stop
    )
    return (rows[:, 0], np.array(ran.stderr.split(), np.float64)), rows[:, 1:]


def in_python(predictor, views, side):
    rows, watcher = [], Watcher(predictor, side)
    for view in views:
        if (live := watcher.take(view)) is None:
            continue
        situation, found = live
        kinds = [(found.probabilities[kind], *found.actions.get(kind, (kind, 0, 0))[1:3]) for kind in KINDS]
        row = [situation.cycle, situation.unum, KINDS.index(found.action.kind), *np.ravel(kinds), *found.ball]
        row += [found.ball_radius_m, found.actions["dash"].spin if "dash" in found.actions else 0]
        runner = view.players.get((other_side(side), view.observer[1] if view.observer else _RUNNER))
        rows.append(row + _passing_row(found.passing, runner))
    return np.array(rows)


def _passing_row(passing, runner):
    if passing is None:
        return [0] * (CHOICES.stop - ACTION.stop)
    spot, cycles, chance = (
        passing.where_to_run(runner.state, runner.player_type) if runner else ((0, 0), 0, 0)
    )
    receivers, likeliest = passing.receivers, passing.likely_paths[0]
    row = [*passing.plays.values(), *(receivers.get(unum, 0) for unum in range(1, 12))]
    row += [passing.out_of_sight, likeliest.probability, chance]
    row += np.column_stack([passing.path, passing.path_radii_m]).ravel().tolist()
    row += [
        next(iter(receivers), 0),
        len(passing.likely_paths),
        likeliest.receiver or 0,
        likeliest.path[9][0],
    ]
    return [*row, *spot, cycles]
