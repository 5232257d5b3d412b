"""What the header needs of one faction besides the kernels' tables, and its weights in 16 bits."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from counterplay.bots.predicates import timed_tiers
from counterplay.strategy.game.catalog import Faction
from counterplay.strategy.inference.network import matrix_of
from counterplay.strategy.inference.structs import NONE, Network, Tables
from counterplay.strategy.model import Model

WEIGHT_UNIT = 2**-20
_LARGEST = np.iinfo(np.int16).max


class RowFacts(NamedTuple):
    """Its tier, or 0; and whether a look at the main, or at the natural, tells that it is absent."""

    tier: int
    is_missed_in_main: bool
    is_missed_at_natural: bool


class FactionTables(NamedTuple):
    """One faction, with its own number for each CP_ITEM, and the CP_LABEL of each of its labels."""

    tables: Tables
    rows: Sequence[RowFacts]
    items: NDArray[np.int32]
    labels: NDArray[np.int32]


def faction_tables(
    model: Model, faction: Faction, items: Sequence[str], labels: Sequence[tuple[str, str]]
) -> FactionTables:
    """`items` and `labels` are those of all factions, in the order of their numbers."""
    forecaster = model.forecaster(faction)
    tiers = {key: tier for tier, keys in enumerate(timed_tiers(model, faction), 1) for key in keys}
    in_main, at_natural = faction.missable("main"), faction.missable("natural")
    rules = forecaster.rules
    return FactionTables(
        forecaster.tables._replace(network=_in_16_bits(forecaster.tables.network)),
        [RowFacts(tiers.get(item.key, 0), item in in_main, item in at_natural) for item in faction.items],
        np.array(
            [forecaster.item_numbers[item.key] if (item := faction.find(key)) else NONE for key in items],
            np.int32,
        ),
        np.array(
            [labels.index((name, each)) for name, span in rules.spans.items() for each in rules.labels[span]],
            np.int32,
        ),
    )


def _in_16_bits(network: Network) -> Network:
    """Each layer begins with a scale for each input: a power of two, so that most weights stay exact."""
    layers, parts, start = [], [], 0
    for layer in network.layers:
        matrix = matrix_of(network, layer) / WEIGHT_UNIT
        scales = np.exp2(np.ceil(np.log2(np.abs(matrix).max(axis=1) / _LARGEST + 1e-9)).clip(0, 14))
        parts += scales, np.round(matrix / scales[:, None]).clip(-_LARGEST, _LARGEST).ravel()
        layers.append(layer._replace(weights=start))
        start += len(scales) + matrix.size
    return Network(layers, np.concatenate(parts).astype(np.int16), network.biases)  # type: ignore[arg-type]
