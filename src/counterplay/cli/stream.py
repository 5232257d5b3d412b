"""`counterplay stream`."""

import sys
from pathlib import Path

from counterplay.bots.memory import READ_FOLDER, WRITE_FOLDER
from counterplay.bots.stream import LINE_LIMIT_BYTES, Stream
from counterplay.broodwar.forecasting import load_model
from counterplay.errors import UsageError
from counterplay.json_lines import numbered_lines
from counterplay.strategy.history import History


def stream(
    *,
    matchup: str | None = None,
    era: str | None = None,
    model: Path | None = None,
    library: Path | None = None,
    read: Path = READ_FOLDER,
    write: Path = WRITE_FOLDER,
) -> None:
    """Answer JSON Lines on standard input, for bots and overlays.

    Each line gets one line back. Try `{"matchup": "ZvT", "observe": ["lair@3:40"], "timings": ["mutalisk"]}`.
    docs/stream.md lists every key.

    Parameters
    ----------
    matchup
        Start a game at once. The opponent comes first: ZvT is a Zerg who faces your Terran, and RvT a Random.
    era
        With --matchup: remastered (the default), classic or early.
    model
        A model from `train`, in place of the bundled one.
    library
        Start each game from how this library's recent games were played.
    read
        Where earlier games are looked for, when a request names the opponent.
    write
        Where a game is stored when it ends.
    """
    games = Stream(load_model(model), read=read, write=write, ladder=_ladder(library) if library else None)
    if matchup is not None:
        games.start(matchup, era)
    elif era:
        raise UsageError("--era goes with --matchup")
    for _, line in numbered_lines(sys.stdin.buffer, LINE_LIMIT_BYTES):
        sys.stdout.buffer.write(games.answer_line(line))
        sys.stdout.flush()


def _ladder(library: Path) -> History:
    from counterplay.library import Library
    from counterplay.sources.past import ladder

    return ladder(Library(library))
