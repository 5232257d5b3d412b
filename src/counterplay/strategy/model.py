"""A model: a rulebook, one trained network for each faction, and the fingerprints of its training games."""

import json
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from counterplay.errors import InputError, UsageError
from counterplay.files import StrPath, named
from counterplay.outputs import MODEL, write_output
from counterplay.strategy.evidence import Evidence, from_replays
from counterplay.strategy.forecast import Forecast
from counterplay.strategy.forecaster import Batch, BatchCase, Forecaster
from counterplay.strategy.game.catalog import Catalog, Faction
from counterplay.strategy.game.clock import Time
from counterplay.strategy.history import History
from counterplay.strategy.inference.entries import Floats
from counterplay.strategy.inference.inputs import input_count
from counterplay.strategy.inference.network import Weights
from counterplay.strategy.inference.tables import tables_of
from counterplay.strategy.rulebook import Rulebook
from counterplay.strategy.sides import stack
from counterplay.strategy.timeline import Timeline

FORMAT_VERSION = 4
BATCH_CASES = 500
"""This many cases at a time keep every array in the processor's cache."""

_HALF_PRECISION = ("first", "second", "labels", "timing", "direct", "sway")
_TYPES = {**dict.fromkeys(_HALF_PRECISION, np.float16), "built_by": np.uint8}


class Model:
    """A trained forecaster for one game. `train` makes one, `save` writes it and `load_model` reads it."""

    def __init__(
        self, rulebook: Rulebook, weights: Mapping[str, Weights], fingerprints: NDArray[np.uint64]
    ) -> None:
        self.rulebook, self.catalog = rulebook, rulebook.catalog
        self.weights = {
            faction: {name: np.asarray(array, _TYPES.get(name, np.float32)) for name, array in arrays.items()}
            for faction, arrays in weights.items()
        }
        """By faction, rounded as its file holds them, so that saving a model changes no forecast."""
        self.fingerprints = fingerprints
        self._forecasters: dict[str, Forecaster] = {}

    def __repr__(self) -> str:
        return (
            f"Model({self.catalog.name!r}, {list(self.weights)}, trained on {len(self.fingerprints):,} sides)"
        )

    @property
    def factions(self) -> list[Faction]:
        """Those that it was trained on, in the catalog's order."""
        return [faction for name, faction in self.catalog.factions.items() if name in self.weights]

    def forecaster(self, faction: Faction) -> Forecaster:
        if faction.name not in self._forecasters:
            if faction.name not in self.weights:
                raise UsageError(
                    f"this model was trained on {', '.join(self.weights)}, not on {faction.name}"
                )
            own = self.catalog.factions[faction.name]
            self._forecasters[faction.name] = Forecaster(self.rulebook, own, self.weights[faction.name])
        return self._forecasters[faction.name]

    def was_trained_on(self, timeline: Timeline) -> bool:
        """Whether this side was among its training games. `evaluate` leaves those out."""
        return timeline.fingerprint(self.catalog.faction(timeline.faction)) in self._fingerprint_set

    def batch(
        self, faction: Faction, evidence: Evidence, frames: Floats, history: History | None = None
    ) -> Batch:
        """The answers as arrays, for evidence as arrays."""
        forecaster, tilts = self.forecaster(faction), None
        if history:
            settings = [*zip(evidence.opponent.tolist(), evidence.era.tolist(), strict=True)]
            by_setting = {each: history.tilt(forecaster, *each) for each in set(settings)}
            tilts = np.array([by_setting[each] for each in settings])
        return Batch(forecaster, evidence, frames, tilts)

    def forecast(
        self, timelines: Sequence[Timeline], at: Time | Sequence[Time], history: History | None = None
    ) -> list[Forecast]:
        """A forecast for each timeline from all that it shows up to one time, or up to a time of its own."""
        clock = self.catalog.clock
        if isinstance(at, str) or not isinstance(at, Iterable):
            frames = [clock.frames(at)] * len(timelines)
        else:
            frames = list(map(clock.frames, at))
        if len(frames) != len(timelines):
            raise UsageError(
                f"there are {len(frames)} times for {len(timelines)} players: give one, or one each"
            )
        for timeline, frame in zip(timelines, frames, strict=True):
            if timeline.end is not None and frame > timeline.end:
                raise UsageError(f"there is no {clock.text(frame)} in a game of {clock.text(timeline.end)}")
        forecasts: dict[int, Forecast] = {}
        for faction, places in self.batches(timelines):
            own, at = [timelines[place] for place in places], [frames[place] for place in places]
            sides, moments = stack(own, self.catalog, faction, at), np.array(at, np.float32)
            batch = self.batch(faction, from_replays(sides, moments), moments, history)
            matchups = batch.forecaster.matchups
            for case, opponent in enumerate(sides.opponent.tolist()):
                forecasts[places[case]] = Forecast(
                    (BatchCase(batch, case),), matchups[opponent], at[case], own[case]
                )
        return [forecasts[place] for place in range(len(timelines))]

    def forecast_through(
        self, timeline: Timeline, steps: int = 10, history: History | None = None
    ) -> list[Forecast]:
        """Forecasts from the start of a game to its end, `steps` to a horizon: in Brood War, one a minute."""
        step = max(self.catalog.horizon / steps, 1)
        frames = [round(count * step) for count in range(int(timeline.last_frame / step) + 1)]
        return self.forecast([timeline] * len(frames), frames, history)

    def batches(self, timelines: Sequence[Timeline]) -> Iterator[tuple[Faction, list[int]]]:
        """The positions of the timelines, a few hundred of one faction at a time."""
        for faction, places in self.rulebook.by_faction(timelines).items():
            for start in range(0, len(places), BATCH_CASES):
                yield faction, places[start : start + BATCH_CASES]

    def save(self, path: StrPath) -> None:
        """Write it to a file, whole or not at all. A file that is no model is not replaced."""
        arrays = {
            f"{faction}/{name}": array
            for faction, each in self.weights.items()
            for name, array in each.items()
        }
        arrays["fingerprints"] = self.fingerprints
        game = json.dumps({"catalog": self.catalog.data, "labellings": self.rulebook.labellings})
        about = {"format": "counterplay model", "version": FORMAT_VERSION, "game": game}
        about["checksum"] = _checksum(game, arrays)
        arrays = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
        write_output(path, MODEL, safetensors.numpy.save(arrays, {"counterplay": json.dumps(about)}))

    @cached_property
    def _fingerprint_set(self) -> frozenset[int]:
        return frozenset(self.fingerprints.tolist())


def read_model(path: StrPath) -> Model:
    """A model file, whole and unchanged, or an error that names it. `docs/formats.md` has the format."""
    with named(path):
        Path(path).open("rb").close()  # The library's own errors for a missing file say less.
        try:
            with safetensors.safe_open(path, "numpy") as file:
                about = json.loads((file.metadata() or {}).get("counterplay", "{}"))
                if about.get("format") != "counterplay model":
                    raise InputError("is not a counterplay model")
                if about["version"] > FORMAT_VERSION:
                    raise InputError(
                        f"is a model of format {about['version']}, and this counterplay reads up to "
                        f"format {FORMAT_VERSION}: upgrade counterplay"
                    )
                arrays = file.get_tensors()
            if about["checksum"] != _checksum(about["game"], arrays):
                raise InputError("is a damaged model: its checksum is wrong")
            game = json.loads(about["game"])
            if about["version"] < 3 and game["catalog"].get("name") == "Brood War":
                game["catalog"]["starting_supply"] = 4
            rulebook = Rulebook(Catalog(game["catalog"]), game["labellings"])
            fingerprints = arrays.pop("fingerprints")
        except (safetensors.SafetensorError, ValueError, KeyError, TypeError, AttributeError) as error:
            raise InputError(f"is not a counterplay model, or a damaged one ({error})") from error
    weights: dict[str, dict[str, Any]] = {}
    for key, array in arrays.items():
        faction, _, name = key.rpartition("/")
        weights.setdefault(faction, {})[name] = array
    for name, own in weights.items() if about["version"] < 3 else ():
        _upgrade(own, about["version"], rulebook, rulebook.catalog.factions[name])
    return Model(rulebook, weights, fingerprints)


def _upgrade(weights: dict[str, Any], version: int, rulebook: Rulebook, faction: Faction) -> None:
    """Zeros for the weights that an old format lacks, which change no answer."""
    if version == 1:
        weights["first"] = np.pad(weights["first"], [(0, 0), (2 * faction.building_count, 0)])
        weights["sway"] = np.zeros_like(weights["labels"].T)
    inputs = input_count(tables_of(rulebook.catalog, faction, rulebook.rules(faction), {}))
    weights["first"] = np.pad(weights["first"], [(0, 0), (0, inputs - weights["first"].shape[1])])
    weights["direct"] = np.pad(weights["direct"], [(0, 0), (0, 0), (0, 2)])
    weights["soft_only"] = np.ones(1)


def _checksum(game: str, arrays: Mapping[str, NDArray[Any]]) -> int:
    checksum = zlib.crc32(game.encode())
    for name, array in sorted(arrays.items()):
        checksum = zlib.crc32(f"{name}{array.dtype}{array.shape}".encode(), checksum)
        checksum = zlib.crc32(np.ascontiguousarray(array).data, checksum)
    return checksum
