"""The paper's data set: nine files, fetched or found, checked by hash, and read under either protocol."""

import codecs
import hashlib
import logging
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import platformdirs
import pooch
from numpy.typing import NDArray
from sklearn.model_selection import KFold

from counterplay.broodwar import bundled
from counterplay.errors import InputError
from counterplay.files import InputFile, StrPath, find_files, named
from counterplay.papers import features2009
from counterplay.papers.arff_format import parse_arff
from counterplay.papers.learners.estimator import Floats, Indices
from counterplay.strategy.game.catalog import Matchup
from counterplay.strategy.timeline import Timeline

SOURCE = (
    "https://raw.githubusercontent.com/SnippyHolloW/OpeningTech/"
    "296ac9b012a99d4de5d29cbf2747f6474776f3ed/clustering/"
)
FILES = {
    "PvP": "scmPvP_Protoss_Mid.arff",
    "PvT": "scmPvT_Protoss_Mid.arff",
    "PvZ": "scmPvZ_Protoss_Mid.arff",
    "TvP": "scmPvT_Terran_Mid.arff",
    "TvT": "scmTvT_Terran_Mid.arff",
    "TvZ": "scmTvZ_Terran_Mid.arff",
    "ZvP": "scmPvZ_Zerg_Mid.arff",
    "ZvT": "scmTvZ_Zerg_Mid.arff",
    "ZvZ": "scmZvZ_Zerg_Mid.arff",
}
SHA256 = {
    "PvP": "770359ccd415bced3f5ea84f305521458c4edd5b8288949c78c8b7dd69a643b2",
    "PvT": "bdf906c8c53de49843a971f543c6b3fd1aa4ea949bcbdd34b18c24cb456ab4bd",
    "PvZ": "392c243e2813b18f9705e393711010979860ff16e0149136c4671f486acf7d22",
    "TvP": "ea34ec50e0a583e5b79751c7675cb457501de0707a9997487ef37e10c42445e3",
    "TvT": "23b5865d67003df4730611b7ed1418b42ea914e98c8086bedce2779eff38af51",
    "TvZ": "bf30ae4d5afcd48cd6278f92ba8ef1583dd217b8af7cc64b6469b2df628c0a92",
    "ZvP": "7082a6695bbf5cf9105218fbf7c07aaa75b0dbda05cbf659ff0354ac0b7cc7d8",
    "ZvT": "f7d02317019f2389df4a583ec50c44388b62ea35188e29d008df52ac8eb3fc11",
    "ZvZ": "601bb257da2296ca7a044230c1f067c7e787f86ee91c3d00a45cc3ff935a2a22",
}
FOLDS = 10

_LIMIT_BYTES = 1 << 20


@dataclass(frozen=True, slots=True)
class Vectors:
    """The feature vectors of one side of a matchup's games, in the order of their file."""

    matchup: Matchup
    columns: tuple[str, ...]
    frames: Floats
    """First orders, by game and column. Zero is "never"."""
    labels: NDArray[np.str_]

    def __repr__(self) -> str:
        return f"Vectors({self.matchup}: {len(self):,} rows of {len(self.columns)} columns)"

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, rows: Indices | NDArray[np.bool_]) -> "Vectors":
        return replace(self, frames=self.frames[rows], labels=self.labels[rows])

    @property
    def race(self) -> str:
        return self.matchup.faction.name

    @property
    def items(self) -> list[str]:
        """What each column times, by counterplay's names."""
        return [features2009.columns()[self.race][column] for column in self.columns]

    def of(self, item: str) -> Floats:
        """The column of one item."""
        return self.frames[:, self.items.index(item)]

    def until(self, frame: float | Floats) -> Floats:
        """The frames, with zero for whatever came after one frame, or after each game's own."""
        return np.where(self.frames <= np.reshape(frame, (-1, 1)), self.frames, 0)

    def timelines(self, frames: Floats) -> list[Timeline]:
        """Rows that are laid out like its own, as counterplay's engine takes them."""
        opponent = self.matchup.opponent.name if self.matchup.opponent else None
        return [features2009.timeline(self.race, opponent, self.columns, row) for row in frames.tolist()]

    def cleaned(self) -> "Vectors":
        """Without empty rows, and with only the first of each set of equal rows."""
        first = np.sort(np.unique(self.frames, axis=0, return_index=True)[1])
        return self[first[self.frames[first].any(axis=1)]]

    def folds(self) -> Iterator[tuple[Indices, Indices]]:
        """The training and the test rows of ten contiguous folds."""
        yield from KFold(FOLDS).split(self.labels)


def read_vectors(folder: StrPath) -> dict[str, Vectors]:
    """The nine matchups, from anywhere in a folder or a zip. One error names every file that is at fault."""
    with named(folder):
        Path(folder).stat()
    found = {Path(str(file)).name: file for file in find_files([folder], [".arff"], lambda _: None)}
    games, faults = {}, []
    if missing := [name for name in FILES.values() if name not in found]:
        faults.append(f"{folder} lacks {', '.join(missing)}")
    for matchup, name in FILES.items():
        try:
            if name in found:
                games[matchup] = _parse(matchup, _verified(matchup, found[name]))
        except InputError as error:
            faults.append(str(error))
    if faults:
        raise InputError(f"{'; '.join(faults)}. The paper's files are at {SOURCE}NAME")
    return games


def download(folder: StrPath | None = None, source: str = SOURCE) -> Path:
    """Fetch whichever files `folder` lacks or has altered from under `source`, and give the folder.

    By default it is in the user's cache.
    """
    target = Path(folder or platformdirs.user_cache_path("counterplay", appauthor=False) / "weber2009")
    source = source.rstrip("/") + "/"
    wanted = [matchup for matchup, name in FILES.items() if not _is_sound(matchup, target / name)]
    pooch.get_logger().setLevel(logging.WARNING)
    for done, matchup in enumerate(wanted):
        try:
            pooch.retrieve(source + FILES[matchup], SHA256[matchup], FILES[matchup], target)
        except (OSError, ValueError) as error:
            raise InputError(
                f"{FILES[matchup]} could not be downloaded ({_cause(error)}). "
                f"Get {', '.join(FILES[each] for each in wanted[done:])}, each from {source}NAME, "
                f"and put them in {target}, or name a folder that has all nine with --data"
            ) from error
    return target


def _cause(error: BaseException) -> str:
    """The first of the errors that the network libraries wrap around each other."""
    while deeper := error.__cause__ or error.__context__:
        error = deeper
    return str(error).partition(" Deleted download")[0].rstrip(".")


def _is_sound(matchup: str, path: Path) -> bool:
    try:
        return bool(_verified(matchup, InputFile(path)))
    except InputError:
        return False


def _verified(matchup: str, file: InputFile) -> bytes:
    # Git and editors on Windows change how text is stored, and none of what it says.
    data = file.read(_LIMIT_BYTES).removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n")
    if hashlib.sha256(data).hexdigest() != SHA256[matchup]:
        raise InputError(f"{file} has been altered: its SHA-256 is not {SHA256[matchup][:12]}...")
    return data


def _parse(matchup: str, data: bytes) -> Vectors:
    arff = parse_arff(FILES[matchup], data)
    # The files have -1 for "never". Beside the 0 of "not yet", that would tell a learner the future.
    frames = np.maximum(arff.values, 0)
    return Vectors(bundled.rulebook().catalog.matchup(matchup), arff.names, frames, np.array(arff.labels))
