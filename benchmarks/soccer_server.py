"""`soccer watch` in real time on rcssserver, scored afterwards against the server's own log.

python benchmarks/soccer_server.py [--only drill|match] [--cycles N] [--keep FOLDER]

It needs rcssserver and helios-base's sample_player and sample_coach on the PATH, with the team's
configuration beside them. A cycle takes 0.1 s: the drill five minutes, and the match about twelve.
"""

import argparse
import json
import os
import re
import shutil
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from statistics import fmean

from counterplay.cli.terminal import show, table
from counterplay.soccer import read_match
from counterplay.soccer.live.client import PlayerClient, Trainer
from counterplay.soccer.live.drill import Drill
from counterplay.soccer.predictor.scoring import true_kind
from counterplay.soccer.situation import place, velocity

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
from soccer_live.real_server import is_isolated, rcssserver, run_isolated, running, what_is_missing

POLITELY = ("nice", "-n", "10")
"""All the players wake at the same instant. In a tournament they would not share the watcher's cores."""


def start_players(stack, folder, team, count, goalkeeper=True):
    home = Path(shutil.which("sample_player")).parent
    options = ["--player-config", home / "player.conf", "--config_dir", home / "formations-dt"]
    for number in range(count):
        role = ["-g"] if goalkeeper and number == 0 else []
        stack.enter_context(
            running(*POLITELY, "sample_player", *options, "-h", "127.0.0.1", "-t", team, *role, cwd=folder)
        )
        time.sleep(0.2 if number else 1.0)


def start_watch(stack, folder, name, *options):
    """Returns once it has joined."""
    out, err = (stack.enter_context((folder / f"{name}.{kind}").open("w")) for kind in ("jsonl", "txt"))
    files = ["--save", folder / f"{name}.cases", "--messages", folder / f"{name}.log.gz"]
    command = [sys.executable, "-m", "counterplay", "soccer", "watch", "--json", *files, *options]
    # A session of its own, as in a terminal of its own: Linux shares the cores out by session first.
    watch = stack.enter_context(running(*command, stdout=out, stderr=err, start_new_session=True))
    while "joined" not in (folder / f"{name}.txt").read_text() and watch.poll() is None:
        time.sleep(0.1)
    return watch


def drill(folder, cycles):
    with ExitStack() as stack:
        stack.enter_context(rcssserver(folder, "server::coach=true"))
        for _ in range(9):  # The one real player is then number 10, a forward.
            PlayerClient("Left").connection.close()
        start_players(stack, folder, "Left", 1, goalkeeper=False)
        start_watch(stack, folder, "player")
        trainer = stack.enter_context(Trainer())
        coaching = Drill(trainer, ("l", 10), ("r", 1), seed=1)
        for view in trainer.views():
            coaching.run(view)
            if view.cycle >= (cycles or 3000):
                break
    return [("drill", "player", *scores(folder, "player", "Observer_1"))]


def match(folder, cycles):
    rules = ["nr_extra_halfs=0", "penalty_shoot_outs=false", "auto_mode=true", "connect_wait=3000"]
    rules.append(f"half_time={(cycles or 6000) // 20}")
    with ExitStack() as stack:
        server = stack.enter_context(rcssserver(folder, *(f"server::{rule}" for rule in rules)))
        start_players(stack, folder, "Left", 11)
        home = Path(shutil.which("sample_coach")).parent
        options = ["--coach-config", home / "coach.conf", "-h", "127.0.0.1", "--use_team_graphic", "off"]
        stack.enter_context(running("sample_coach", *options, "-t", "Left", cwd=folder))
        start_players(stack, folder, "Right", 10)
        start_watch(stack, folder, "coach", "--team", "Right", "--coach")
        start_watch(stack, folder, "player", "--team", "Right")
        server.wait()
    return [
        ("match", "player", *scores(folder, "player", "Right_11")),
        ("match", "coach", *scores(folder, "coach")),
    ]


def scores(folder, name, sender=None):
    truth = {
        (step.situation.cycle, step.situation.unum): step
        for step in read_match(folder / "server.rcg").steps("l")
    }
    lines = map(json.loads, (folder / f"{name}.jsonl").read_text().splitlines())
    pairs = [(line, truth[key]) for line in lines if (key := (line["cycle"], line["unum"])) in truth]
    seen, missed, half, most = re.search(
        r"([\d,]+) cycles seen, ([\d,]+) missed.* ([\d.]+) ms.* ([\d.]+) ms",
        (folder / f"{name}.txt").read_text(),
    ).groups()
    silent = "-"
    if sender is not None:
        commands = (folder / "server.rcl").read_text(errors="replace")
        cycles = set(map(int, re.findall(rf"^(\d+),\d+\tRecv {sender}: .*turn_neck", commands, re.MULTILINE)))
        silent = max(cycles) - min(cycles) + 1 - len(cycles)
    idle = (abs(place(at.ball) + velocity(at.ball) - place(ball)) for _, (at, _, ball, *_) in pairs)
    return (
        *(seen, missed, silent, half, most),
        f"{len(pairs):,} of {len(truth):,}",
        f"{fmean(line['action'] != true_kind(step) for line, step in pairs):.1%}",
        f"{fmean(abs(complex(*line['ball']) - place(step.next_ball)) for line, step in pairs):.3f}",
        f"{fmean(idle):.3f}",
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["drill", "match"])
    parser.add_argument("--cycles", type=int, help="of each game, in place of 3,000 and 6,000")
    parser.add_argument("--keep", type=Path, help="a folder for the logs")
    options = parser.parse_args()
    if not is_isolated():
        missing = what_is_missing("sample_player", "sample_coach")
        sys.exit(missing or run_isolated(sys.executable, *sys.argv).returncode)
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        for game in (drill, match):
            if options.only in (None, game.__name__):
                folder = (options.keep or Path(scratch)).resolve() / game.__name__
                folder.mkdir(parents=True)
                rows += game(folder, options.cycles)
    pace = (">cycles", ">missed", ">no command", ">median ms", ">99% ms")
    errors = (">true cases", ">type error", ">ball, m", ">idle on exact states, m")
    show(
        table(("game", "as", *pace, *errors), rows),
        f"Load over the last five minutes: {os.getloadavg()[1]:.1f}",
    )


if __name__ == "__main__":
    main()
