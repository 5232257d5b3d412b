"""The duel's figures: agreement with the server, and with --server the duels against helios-base.

python benchmarks/soccer_duel.py [--server [OPTIONS OF `soccer duel`...]]

--server needs rcssserver and helios-base's sample_player on the PATH, with its configuration beside it.
"""

import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import numpy as np
from soccer_server import is_isolated, rcssserver, run_isolated, start_players, what_is_missing

from counterplay import soccer
from counterplay.soccer.live.client import PlayerClient

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
from soccer.replayed_commands import replay

DRILLS = Path(__file__).resolve().parents[2] / "shared/soccer/drills"


def agreement():
    within = [
        agrees
        for drill in sorted(DRILLS.iterdir())
        for agrees in replay(
            soccer.read_match(drill / "game.rcg.gz"), soccer.read_commands(drill / "game.rcl.gz")
        )
    ]
    return f"{np.mean(within):.2%} of {len(within):,} replayed steps end within the server's noise."


def on_server(options):
    with tempfile.TemporaryDirectory() as name, ExitStack() as stack:
        quiet = ("server::game_logging=false", "server::text_logging=false")
        stack.enter_context(rcssserver(Path(name), "server::coach=true", "server::synch_mode=true", *quiet))
        for _ in range(9):  # The one real player is then number 10, a forward.
            PlayerClient("Left").connection.close()
        start_players(stack, Path(name), "Left", 1, goalkeeper=False)
        return subprocess.call([sys.executable, "-m", "counterplay", "soccer", "duel", *options])


if __name__ == "__main__":
    if "--server" not in sys.argv:
        print(agreement())
    elif is_isolated():
        sys.exit(on_server(sys.argv[1:]))
    else:
        sys.exit(what_is_missing("sample_player") or run_isolated(sys.executable, *sys.argv).returncode)
