import gzip
import sys
from pathlib import Path
from unittest.mock import Mock

import pytest
from soccer_live.real_server import run_isolated, what_is_missing
from soccer_live.recordings import DATA
from soccer_live.small_server import SmallServer, udp_socket

from counterplay.soccer import Mover, Player, read_match
from counterplay.soccer.live.client import Trainer
from counterplay.soccer.live.drill import Drill
from counterplay.soccer.live.monitor import Monitor
from counterplay.soccer.live.view import KnownBall, KnownPlayer, PitchView

DRIBBLER, MATE, OBSERVER = ("r", 10), ("r", 2), ("l", 1)


def view(cycle, ball=(19.5, 0), dribbler=(20, 0), observer=(23, 0)):
    places = {DRIBBLER: dribbler, OBSERVER: observer, MATE: (0, 0)}
    return PitchView(
        cycle, KnownBall(Mover(*ball)), {shirt: KnownPlayer(Player(*at)) for shirt, at in places.items()}
    )


def started():
    trainer = Mock(Trainer)
    drill = Drill(trainer, DRIBBLER, OBSERVER, seed=0)
    drill.run(view(0))
    return drill, trainer


def test_a_dribbler_on_the_right_starts_in_his_own_half_with_the_ball():
    _, trainer = started()
    placed = dict(call.args for call in trainer.place_player.call_args_list)
    (ball,) = trainer.place_ball.call_args.args
    assert ball.x < placed[DRIBBLER].x < placed[OBSERVER].x < 52.5 < placed[MATE].x
    assert abs(placed[DRIBBLER].body) > 150
    assert abs(complex(*ball[:2]) - complex(*placed[DRIBBLER][:2])) < 1


@pytest.mark.parametrize(
    ("views", "resets"),
    [
        ([view(1)], []),
        ([view(1, (-19, 0), (-18.5, 0))], [(1, "all", "near_goal")]),
        ([view(1, (20, 33), (20, 32.5))], [(1, "all", "near_line")]),
        ([view(1, (10, 0))], [(1, "all", "ball_lost")]),
        ([view(31, (18, 0))], [(31, "all", "ball_lost")]),
        ([view(cycle) for cycle in range(1, 15)], [(13, "all", "stalled")]),
        ([view(250)], [(250, "all", "timeout")]),
        ([view(1, observer=(26, 0))], [(1, "observer", "too_far")]),
    ],
)
def test_why_the_trainer_steps_in(views, resets):
    drill, _ = started()
    for each in views:
        drill.run(each)
    assert drill.resets[1:] == resets


def test_a_monitor_writes_the_servers_own_frames_once_each(tmp_path):
    lines = gzip.decompress((DATA / "focus.rcg.gz").read_bytes()).decode().splitlines()
    shows = [line for line in lines if line.startswith("(show")][:5]
    sent = [show.replace(" ((b)", " (pm 3) (tm Cyrus_v1.2 Observer 0 0) ((b)") for show in shows]
    with SmallServer([lines[1], *sent[:3], sent[1], sent[3][:500], *sent[3:]]) as server:
        with Monitor("127.0.0.1", server.port) as monitor:
            while monitor.cycle < 5:
                monitor.arrivals()
        monitor.save(tmp_path / "game.rcg")
    assert (tmp_path / "game.rcg").read_text().splitlines()[4:] == shows
    assert read_match(tmp_path / "game.rcg").frames.mode == ["play_on"] * 5
    assert read_match(tmp_path / "game.rcg").team("l") == "Cyrus_v1.2"


def test_a_server_without_coach_mode(command, tmp_path):
    with SmallServer(["(error connected_offline_coach_without_coach_mode)"]) as server:
        result = command("soccer", "record", "--out", tmp_path, "--port", server.port - 1)
    assert result.status == 1
    assert "server::coach=true" in result.err


def test_an_earlier_drill_is_not_written_over(command, tmp_path):
    (tmp_path / "game.rcg.gz").write_text("earlier")
    with udp_socket() as door:
        result = command("soccer", "record", "--out", tmp_path, "--port", door.getsockname()[1] - 1)
    assert result.status == 1
    assert "already holds a drill" in result.err
    assert (tmp_path / "game.rcg.gz").read_text() == "earlier"


def test_a_drill_on_the_real_server_can_be_reproduced(command, tmp_path):
    if missing := what_is_missing():
        pytest.skip(missing)
    script, drill = Path(__file__).with_name("against_a_dribbler.py"), tmp_path / "drill"
    options = ["--out", drill, "--cycles", 600, "--unum", 1]
    run_isolated(sys.executable, script, tmp_path, "record", *options, check=True, timeout=180)
    assert (
        (tmp_path / "server.rcg")
        .read_bytes()
        .startswith(gzip.decompress((drill / "game.rcg.gz").read_bytes()))
    )
    cycles = {situation.cycle for situation, _ in read_match(drill / "game.rcg.gz").cases("l")}
    watched = command("soccer", "watch", "--playback", drill / "observer.log.gz", "--json").records
    assert len(cycles & {line["cycle"] for line in watched}) > 0.85 * len(cycles) > 130
    assert command("reproduce", "soccer", "--data", drill, "--out", tmp_path / "figures").status == 0
