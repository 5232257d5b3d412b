"""Memory across games: what was seen of one opponent, kept in a tournament's folders, as a personal prior."""

import time
import warnings
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from counterplay.bots import memory_file
from counterplay.bots.kernels import FIRST_LAYERS, LAYERS, NO_LATER, recall_bound, stored_bound
from counterplay.bots.memory_file import MINE, STALE_SECONDS, DamagedError, MemoryFile, SeenGame, word
from counterplay.broodwar.forecasting import load_model
from counterplay.errors import CounterplayWarning, InputError
from counterplay.files import InputFile, StrPath, write_atomically, writing
from counterplay.strategy.forecast import Forecast
from counterplay.strategy.forecaster import Inference
from counterplay.strategy.game.catalog import Faction
from counterplay.strategy.game.clock import Time
from counterplay.strategy.history import History
from counterplay.strategy.inference.bounds import reconcile
from counterplay.strategy.inference.entries import FRAME, belief_in
from counterplay.strategy.inference.structs import NEVER, Bounds
from counterplay.strategy.model import Model
from counterplay.strategy.opponent import ScoutedOpponent

READ_FOLDER, WRITE_FOLDER = Path("bwapi-data/read"), Path("bwapi-data/write")
_PAUSE_SECONDS, _PATIENCE = 0.005, 200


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
        matchup, known = opponent.matchup, opponent.log.known().given
        seen = [
            *stored_items(matchup.faction, known),
            *(
                (word(key, MINE), (None, int(frame), None, None))
                for key, frame in zip(opponent.model.catalog.watched, known.rival, strict=True)
                if abs(frame) < NEVER
            ),
        ]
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
    """Writers take turns by making a file, since Python, C and Java share no other lock on every system."""
    lock = file.with_suffix(".lock")
    with writing(file):
        file.parent.mkdir(parents=True, exist_ok=True)
        for tries in count():
            try:
                lock.touch(exist_ok=False)
                break
            except FileExistsError:
                with suppress(FileNotFoundError):
                    if abs(time.time() - lock.stat().st_mtime) > STALE_SECONDS:
                        lock.unlink()
            except PermissionError:  # Windows says so of a file that is just being deleted.
                if tries > _PATIENCE:
                    raise
            time.sleep(_PAUSE_SECONDS)
    try:
        yield
    finally:
        with suppress(OSError):
            lock.unlink()


def stored_items(faction: Faction, known: Bounds) -> Iterator[tuple[str, tuple[int | None, ...]]]:
    """As a `SeenGame` has them."""
    for row, item in enumerate(faction.items):
        stored = (stored_bound(known, layer, row) for layer in range(LAYERS))
        numbers = tuple(int(each) if each < NEVER else None for each in stored)
        if set(numbers) != {None}:
            yield word(item.key), numbers[:FIRST_LAYERS] if set(numbers[FIRST_LAYERS:]) == {None} else numbers


def _in_hindsight(game: SeenGame, model: Model, era: str | None) -> Forecast | None:
    """None for a faction that this model lacks. Items that it lacks are passed over."""
    catalog = model.catalog
    factions = {word(name): faction for name, faction in catalog.factions.items()}
    faction, against = factions.get(game.faction), factions.get(game.against)
    if faction is None or faction.name not in model.weights:
        return None
    forecaster, opponent = (
        model.forecaster(faction),
        catalog.faction_number(against.name if against else None),
    )
    rows = {word(key): row for key, row in faction.row.items()}
    watched = {word(key, MINE): index for index, key in enumerate(catalog.watched)}
    numbers = forecaster.unscouted(opponent, catalog.era_number(era))
    belief = belief_in(forecaster.tables, numbers)
    for key, bounds in game.bounds:
        for layer, bound in enumerate(bounds):
            if key in rows and bound is not None:
                recall_bound(forecaster.tables, belief.given, layer, rows[key], bound)
        if key in watched and bounds[NO_LATER] is not None:
            belief.given.rival[watched[key]] = bounds[NO_LATER]
    reconcile(forecaster.tables, belief.given, belief.latest)
    numbers[FRAME] = game.end
    return Forecast([Inference(forecaster, numbers)], forecaster.matchups[opponent], game.end)
