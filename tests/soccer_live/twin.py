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
from counterplay.soccer.situation import KINDS, SIDES, TEAM_SIZE

WARNINGS = ["-Wall", "-Wextra", "-Wshadow", "-Wconversion", "-pedantic", "-Werror"]
_PLAY_MODES = {"play_on": 1, "penalty_taken_l": 2, "penalty_taken_r": 2}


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


def write_views(path, views):
    numbers = []
    for view in views:
        side, unum = view.observer or ("l", 0)
        numbers += [view.cycle, _PLAY_MODES.get(view.play_mode, 0), view.ball.seen, SIDES.index(side), unum]
        numbers += [len(view.players), *view.ball.state, *view.server]
        for (side, unum), known in view.players.items():
            kicked = -1 if known.kicked is None else known.kicked
            numbers += [SIDES.index(side), unum, known.seen, kicked, known.frozen]
            numbers += [*known.state, *known.player_type]
    np.array(numbers, np.float64).tofile(path)
    return path


def in_c(program, views_file, side, start, save):
    """Each step's CPU seconds, and a row of numbers for each prediction."""
    arguments = [program, views_file, str(SIDES.index(side)), str(start), save]
    lines = subprocess.run(arguments, capture_output=True, text=True, check=True).stdout.splitlines()
    rows = np.array([line.split() for line in lines], np.float64).reshape(-1, 17)
    return rows[:, 0], rows[:, 1:]


def in_python(predictor, views, side):
    rows = []
    for situation, found in filter(None, map(Watcher(predictor, side).take, views)):
        kinds = [
            (found.probabilities[kind], found.actions[kind].power, found.actions[kind].angle)
            for kind in KINDS
        ]
        head = situation.cycle, situation.unum, KINDS.index(found.action.kind)
        rows.append([*head, *np.ravel(kinds), *found.ball, found.ball_radius_m, found.actions["dash"].spin])
    return np.array(rows)
