"""Memory across games: what was seen of one opponent, kept in a tournament's folders, as a personal prior."""

import warnings
import zlib
from collections import defaultdict
from pathlib import Path

import numpy as np

from counterplay.bots import memory_file
from counterplay.bots.memory_file import DamagedError, Record, SeenGame, word
from counterplay.broodwar.forecasting import load_model
from counterplay.errors import CounterplayWarning, InputError
from counterplay.files import InputFile, StrPath, write_atomically
from counterplay.strategy.forecast import Forecast
from counterplay.strategy.game.catalog import Matchup
from counterplay.strategy.game.clock import Time
from counterplay.strategy.history import FADING, History
from counterplay.strategy.inference.bounding import Bound, Ledger
from counterplay.strategy.inference.evidence import SCOUTED, Evidence, no_bounds
from counterplay.strategy.model import Model
from counterplay.strategy.opponent import Opponent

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
        counts: dict[str, dict[str, dict[str, float]]] = defaultdict(lambda: defaultdict(dict))
        for game in self.games():
            if forecast := _in_hindsight(game, model, model.catalog.era(era)):
                for labelling, odds in forecast.labels.items():
                    games = counts[forecast.matchup][labelling]
                    for label, share in odds.items():
                        # A habit fades as far as he did something else.
                        games[label] = games.get(label, 0) * (FADING + (1 - FADING) * share) + share
        return History({matchup: dict(each) for matchup, each in counts.items()})

    def remember(self, opponent: Opponent, at: Time) -> None:
        """Add a game that ended at this time. Only what was seen is stored, so no prior confirms itself."""
        end = opponent.model.catalog.clock.frames(at)
        if len(opponent.factions) > 1:  # A Random who was never seen.
            return
        matchup, bounds = opponent.matchup, opponent.notebook.ledger.bounds()
        is_bound = bounds != no_bounds(bounds.shape[1], 1)[:, :, 0]
        seen = tuple(
            (word(item.key), tuple(int(frame) if bound else None for frame, bound in zip(*row, strict=True)))
            for item, *row in zip(matchup.faction.items, bounds.T, is_bound.T, strict=True)
            if row[1].any()
        )
        against = word(matchup.opponent.name) if matchup.opponent else memory_file.UNKNOWN
        end = max([end, *(each.frame for each in opponent.observations[-1:])])
        game = SeenGame(word(matchup.faction.name), against, end, seen)
        write_atomically(self.path, memory_file.written(self._record(to_replace=True).with_game(game)))

    def _record(self, to_replace: bool) -> Record:
        """The tournament copies the write folder over the read folder, so a new file replaces both."""
        records = [Record()]
        for path in self._paths:
            try:
                records.append(self._read(path, to_replace))
            except InputError as error:
                if to_replace and not isinstance(error, DamagedError):
                    raise InputError(f"{error}. It is left as it is, and this game is not stored") from error
                warnings.warn(f"{error}. It counts as no memory", CounterplayWarning, stacklevel=3)
        return max(records, key=lambda record: record.played)

    def _read(self, path: Path, to_replace: bool) -> Record:
        try:
            content = InputFile(path).read(memory_file.SIZE_LIMIT_BYTES)
        except InputError as error:
            if isinstance(error.__cause__, FileNotFoundError):
                return Record()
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


def _in_hindsight(game: SeenGame, model: Model, era: str | None) -> Forecast | None:
    """None for a faction that this model lacks. Items that it lacks are passed over."""
    catalog = model.catalog
    factions = {word(name): faction for name, faction in catalog.factions.items()}
    faction, against = factions.get(game.faction), factions.get(game.against)
    if faction is None or faction.name not in model.weights:
        return None
    items = {word(item.key): item for item in faction.items}
    ledger = Ledger(faction, catalog.horizon)
    ledger.bound(
        Bound(layer, items[key], frame)
        for key, frames in game.bounds
        for layer, frame in enumerate(frames)
        if key in items and frame is not None
    )
    settings = catalog.faction_number(against.name if against else None), catalog.era_number(era), SCOUTED
    evidence = Evidence(ledger.bounds()[:, :, None], *np.array(settings)[:, None])
    outlook = model.outlook(faction, evidence, np.array([game.end], np.float32))
    return Forecast(outlook, 0, Matchup(faction, against), game.end)
