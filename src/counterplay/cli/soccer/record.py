"""`counterplay soccer record`."""

from collections import Counter
from pathlib import Path

from counterplay.cli.soccer.running import until_stopped
from counterplay.cli.terminal import complain, printable, progress, show
from counterplay.errors import UsageError


def record(
    *,
    out: Path,
    cycles: int = 3000,
    unum: int | None = None,
    seed: int | None = None,
    host: str = "127.0.0.1",
    port: int = 6000,
    wait: float = 60.0,
) -> int | None:
    """Record the paper's dribbling drill against the team that you connect, for `reproduce soccer --data`.

    Start rcssserver with server::coach=true. This joins it as the trainer, an observer and a monitor.

    Parameters
    ----------
    out
        A new folder for the game log, the observer's messages and the list of resets.
    cycles
        How long to record. Ctrl-C ends it sooner, and keeps what there is.
    unum
        The dribbler's shirt number; by default the highest. The other players are kept off the pitch.
    seed
        Makes the starting positions repeatable.
    host
        The server's machine.
    port
        The server's port for players. The trainer's is taken to be 1 higher.
    wait
        How many seconds to wait for the team.
    """
    if cycles < 1 or not wait > 0 or not (unum is None or 1 <= unum <= 11):
        raise UsageError("--cycles and --wait must be above 0, and --unum from 1 to 11")

    def work() -> None:
        from counterplay.soccer.live.drill import FILES, record_drill

        game = out / FILES[0]
        earlier = game.exists()
        try:
            with progress("Recording") as advance:
                drill = record_drill(
                    out,
                    cycles=cycles,
                    unum=unum,
                    seed=seed,
                    host=host,
                    port=port,
                    wait_seconds=wait,
                    on_joined=lambda: complain(f"joined the server; waiting up to {wait:g} s for your team"),
                    on_cycle=lambda done: advance(done, cycles),
                )
        except BaseException:
            if game.exists() and not earlier:
                complain(f"what was recorded so far is in {out}")
            raise
        reasons = Counter(reset.reason for reset in drill.resets).most_common()
        show(
            printable(f"Recorded {cycles:,} cycles of player {drill.dribbler[1]} in {out}."),
            "Resets: " + ", ".join(f"{reason} {count}" for reason, count in reasons) + ".",
        )

    return until_stopped(work)
