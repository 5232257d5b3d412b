"""Run inside a network namespace: a soccer command against a plain dribbler on rcssserver.

python against_a_dribbler.py FOLDER COMMAND [OPTION...]
"""

import sys
import threading
from contextlib import suppress
from pathlib import Path

from real_server import rcssserver

from counterplay import cli
from counterplay.soccer import Action
from counterplay.soccer.geometry import heading, length, wrap
from counterplay.soccer.live.client import PlayerClient
from counterplay.soccer.live.connection import ServerError
from counterplay.soccer.live.following import act_looking_at
from counterplay.soccer.situation import place, velocity


def dribble(client):
    """Run at the ball, and touch it towards the right goal before running into it."""
    with suppress(ServerError):
        for view in client.views():
            me = view.players[view.observer].state
            if view.ball is None:
                client.act("(turn 50)", face=0.0)
                continue
            ball = view.ball.state
            way = place(ball) + velocity(ball) - place(me)
            angle = wrap(heading(way) - me.body)
            if length(way) < 0.9:
                action = Action("kick", 15, -me.body)
            else:
                action = Action("turn", 0, angle) if abs(angle) > 20 else Action("dash", 80)
            act_looking_at(client, view, action, place(me) + way)


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    with rcssserver(folder, "server::coach=true", "server::synch_mode=true"):
        threading.Thread(target=dribble, args=[PlayerClient("Dribblers_v1.2")], daemon=True).start()
        sys.exit(cli.run(["soccer", *sys.argv[2:]]))
