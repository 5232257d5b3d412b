"""Trained defenders on disk: a safetensors file for each opponent model and seed."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError

from counterplay.errors import InputError
from counterplay.files import InputFile, StrPath, named
from counterplay.outputs import DEFENDER, write_output
from counterplay.soccer.duel.defenders import MODELS, OBSERVED, Model, ValueNetwork

BUNDLED = Path(__file__).with_name("trained")
FORMAT_VERSION = 1

_LIMIT_BYTES = 16 << 20


@dataclass(frozen=True, slots=True)
class Defender:
    value: ValueNetwork
    curve: tuple[float, ...] = ()
    """The share of duels won in each round of training."""
    training: int = 0
    """A checksum of the dribbler and the budget, which tells whether a checkpoint can be taken up."""

    def save(self, path: StrPath) -> None:
        tensors = {
            name: np.ascontiguousarray(matrix, np.float32) for name, matrix in self.value._asdict().items()
        }
        tensors |= {
            "format_version": np.array(FORMAT_VERSION),
            "curve": np.array(self.curve),
            "training": np.array(self.training),
        }
        write_output(path, DEFENDER, safetensors.numpy.save(tensors))

    @classmethod
    def load(cls, path: StrPath) -> "Defender":
        data = InputFile(Path(path)).read(_LIMIT_BYTES)
        with named(path):
            try:
                tensors = safetensors.numpy.load(data)
                if (version := tensors["format_version"].item()) > FORMAT_VERSION:
                    raise InputError(
                        f"has format {version}, newer than format {FORMAT_VERSION}: update counterplay"
                    )
                value = ValueNetwork(*(tensors[name].astype(np.float64) for name in ValueNetwork._fields))
                defender = cls(value, tuple(map(float, tensors["curve"])), int(tensors["training"].item()))
                width = value.first.shape[1]
            except (SafetensorError, LookupError, TypeError, ValueError, OverflowError) as error:
                raise InputError("is not a defender that `soccer duel --train` wrote") from error
            fits = [matrix.shape for matrix in value] == [
                (OBSERVED + 1, width),
                (width + 1, width),
                (width + 1, 1),
            ]
            if not fits or not all(np.isfinite(numbers).all() for numbers in (*value, defender.curve)):
                raise InputError("is a damaged defender: its weights do not make a network")
        return defender


INTERCEPTOR = Defender(ValueNetwork(np.zeros((1, 1)), np.zeros((1, 1)), np.zeros((1, 1))))
"""He has nothing to learn."""


def file_of(folder: Path, model: Model, seed: int) -> Path:
    return folder / f"{model}-{seed}.safetensors"


def load_defenders(folder: StrPath = BUNDLED, seeds: int | None = None) -> dict[Model, list[Defender]]:
    """Every model's defenders, for each seed from 0 on that all the models have. `seeds` asks for so many."""
    folder, count = Path(folder), 0
    while count != seeds and all(file_of(folder, model, count).is_file() for model in MODELS[1:]):
        count += 1
    if count < (seeds or 1):
        raise InputError(
            f"{folder}: lacks a trained defender of seed {count}; `soccer duel --train` makes them"
        )
    trained = {
        model: [Defender.load(file_of(folder, model, seed)) for seed in range(count)] for model in MODELS[1:]
    }
    return {"none": [INTERCEPTOR] * count, **trained}
