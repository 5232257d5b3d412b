"""Memory across games: what was seen of one opponent, kept in a tournament's folders, as a personal prior."""

import os
import sys
import warnings
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from counterplay.bots import memory_file
from counterplay.bots.kernels import recall_bound
from counterplay.bots.memory_file import DamagedError, MemoryFile, SeenGame, word
from counterplay.broodwar.forecasting import load_model
from counterplay.errors import CounterplayWarning, InputError
from counterplay.files import InputFile, StrPath, write_atomically, writing
from counterplay.strategy.forecast import Forecast
from counterplay.strategy.forecaster import Inference
from counterplay.strategy.game.clock import Time
from counterplay.strategy.history import History
from counterplay.strategy.inference.bounds import reconcile
from counterplay.strategy.inference.entries import FRAME, belief_in
from counterplay.strategy.inference.structs import NEVER
from counterplay.strategy.model import Model
from counterplay.strategy.opponent import ScoutedOpponent

if sys.platform == "win32":
    from filelock import FileLock
else:
    import fcntl

READ_FOLDER, WRITE_FOLDER = Path("bwapi-data/read"), Path("bwapi-data/write")


class Memory:
    """One opponent's file. It is looked for in both folders, and the copy with more games counts."""

    def __init__(self, opponent: str | bytes, *, read: StrPath = READ_FOLDER, write: StrPath = WRITE_FOLDER):
        name = f"{memory_file.file_stem(opponent)}.txt"
        self.path = Path(write, name)
        """The file that `remember` writes."""
        self._paths = [*dict.fromkeys([self.path, Path(read, name)])]

    def __repr__(self) -> str:
        return f"Memory({str(self.path)!r})"

    def games(self) -> tuple[SeenGame, ...]:
        """Oldest first. A file that cannot be used gives a warning, and counts as none."""
        return self._record(to_replace=False).games

    def history(self, *, model: Model | None = None, era: str | None = None) -> History:
        """The personal prior. Each game is shared among its labels as the general model sees it."""
        model = model or load_model()
        forecasts = (_in_hindsight(game, model, model.catalog.era(era)) for game in self.games())
        return History.of_shares((each.matchup, each.labels) for each in forecasts if each)

    def remember(self, opponent: ScoutedOpponent, at: Time) -> None:
        """Add a game that ended at this time. Only what was seen is stored, so no prior confirms itself."""
        end = opponent.model.catalog.clock.frames(at)
        if len(opponent.factions) > 1:  # A Random who was never seen.
            return
        matchup, seen = opponent.matchup, []
        for item, earliest, *others in zip(
            matchup.faction.items, *opponent.log.known().given[1:5], strict=True
        ):
            frames = int(earliest) or None, *(int(each) if abs(each) < NEVER else None for each in others)
            if set(frames) != {None}:
                seen.append((word(item.key), frames))
        against = word(matchup.opponent.name) if matchup.opponent else memory_file.UNKNOWN
        end = max([end, *(each.frame for each in opponent.observations[-1:])])
        self.add(SeenGame(word(matchup.faction.name), against, end, tuple(seen)))

    def add(self, game: SeenGame) -> None:
        """Add a game in the form in which `games` gives them."""
        with _turn_at(self.path):
            write_atomically(self.path, memory_file.written(self._record(to_replace=True).with_game(game)))

    def _record(self, to_replace: bool) -> MemoryFile:
        """The tournament copies the write folder over the read folder, so a new file replaces both."""
        records = [MemoryFile()]
        for path in self._paths:
            try:
                records.append(self._read(path, to_replace))
            except InputError as error:
                if to_replace and not isinstance(error, DamagedError):
                    raise InputError(f"{error}. It is left as it is, and this game is not stored") from error
                warnings.warn(f"{error}. It counts as no memory", CounterplayWarning, stacklevel=3)
        return max(records, key=lambda record: record.played)

    def _read(self, path: Path, to_replace: bool) -> MemoryFile:
        try:
            content = InputFile(path).read(memory_file.SIZE_LIMIT_BYTES)
        except InputError as error:
            if isinstance(error.__cause__, FileNotFoundError):
                return MemoryFile()
            raise
        try:
            return memory_file.parsed(content)
        except InputError as error:
            kept = ""
            if to_replace and isinstance(error, DamagedError):
                copy = self.path.with_suffix(f".{zlib.crc32(content):08x}.damaged")
                write_atomically(copy, content)
                kept = f" (a copy is kept as {copy})"
            raise type(error)(f"{path}: {error}{kept}") from error


@contextmanager
def _turn_at(file: Path) -> Iterator[None]:
    """Writers that share a folder take turns, in the same way as the C header's, and leave no file behind."""
    with writing(file):
        file.parent.mkdir(parents=True, exist_ok=True)
        if sys.platform == "win32":
            with FileLock(file.with_name("counterplay.lock")):
                yield
        else:
            folder = os.open(file.parent, os.O_RDONLY)
            try:
                fcntl.flock(folder, fcntl.LOCK_EX)
                yield
            finally:
                os.close(folder)


def _in_hindsight(game: SeenGame, model: Model, era: str | None) -> Forecast | None:
    """None for a faction that this model lacks. Items that it lacks are passed over."""
    catalog = model.catalog
    factions = {word(name): faction for name, faction in catalog.factions.items()}
    faction, against = factions.get(game.faction), factions.get(game.against)
    if faction is None or faction.name not in model.weights:
        return None
    forecaster, opponent = model.forecaster(faction), catalog.faction_number(against and against.name)
    rows, numbers = (
        {word(key): row for key, row in faction.row.items()},
        forecaster.unscouted(opponent, catalog.era_number(era)),
    )
    belief = belief_in(forecaster.tables, numbers)
    for key, frames in game.bounds:
        for layer, frame in enumerate(frames):
            if key in rows and frame is not None:
                recall_bound(forecaster.tables, belief.given, layer, rows[key], frame)
    reconcile(forecaster.tables, belief.given, belief.latest)
    numbers[FRAME] = game.end
    return Forecast([Inference(forecaster, numbers)], forecaster.matchups[opponent], game.end)
