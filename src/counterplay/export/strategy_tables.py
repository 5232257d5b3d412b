"""A model as the tables that C and Java read, with its weights in 16 bits."""

from bisect import bisect_left
from collections.abc import Iterator
from typing import get_args

import numpy as np
from numpy.typing import NDArray

from counterplay.bots.bwapi import IdKind, meanings
from counterplay.bots.facts import facts
from counterplay.bots.memory_file import MINE, UNKNOWN, word
from counterplay.bots.predicates import timed_tiers
from counterplay.export.kernels.structs import (
    FactionTables,
    GameTables,
    IdMeaning,
    LabelFacts,
    OwnOrder,
    RowFacts,
)
from counterplay.strategy.game.catalog import Catalog, Faction
from counterplay.strategy.inference.network import matrix_of
from counterplay.strategy.inference.structs import NONE, Network
from counterplay.strategy.model import Model

WEIGHT_UNIT = 2**-20
_LARGEST = np.iinfo(np.int16).max


def numbered_items(model: Model) -> list[str]:
    """Factions share the number of a key that they share, so that a Random can be asked about `cloak`."""
    return list(dict.fromkeys(key for faction in model.catalog.factions.values() for key in faction.by_key))


def numbered_labels(model: Model) -> list[tuple[str, str]]:
    """Each with its labelling."""
    labels = (
        (labelling, label)
        for labelling in model.rulebook.labellings
        for rules in map(model.rulebook.rules, model.factions)
        for label in rules.labels[rules.spans.get(labelling, slice(0))]
    )
    return list(dict.fromkeys(labels))


def game_tables(model: Model) -> GameTables:
    catalog, labels, labellings = model.catalog, numbered_labels(model), [*model.rulebook.labellings]
    items = {key: number for number, key in enumerate(numbered_items(model))}
    rushes, pressure = (facts(catalog, "labels").get(kind, ()) for kind in ("rush", "pressure"))
    ids = max((number for _, number, _ in meanings(catalog)), default=0) + 1
    slotted = sorted(_meanings(catalog, items, ids), key=lambda pair: pair[0])
    slots = [slot for slot, _ in slotted]
    own_orders = [*_own_orders(catalog, items)] if reads_all_evidence(model) else []
    return GameTables(
        factions=len(catalog.factions),
        trained=len(model.factions),
        eras=len(catalog.eras),
        default_era=catalog.era_number(None),
        items=len(items),
        labels=len(labels),
        labellings=len(labellings),
        ids=ids,
        own_orders=len(own_orders),
        cloak=items.get("cloak", NONE),
        proxy_bunker=items.get("proxy_bunker", NONE),
        gas_steal=items.get("gas_steal", NONE),
        by_faction=[_faction_tables(model, each, items, labels) for each in model.factions],
        by_label=[
            LabelFacts(name, labellings.index(of), name in rushes, name in pressure) for of, name in labels
        ],
        item_names=[*items],
        faction_words=[*map(word, catalog.factions), UNKNOWN],
        watched_words=[word(key, MINE) for key in catalog.watched],
        first_meanings=np.array(
            [bisect_left(slots, slot) for slot in range(len(get_args(IdKind)) * ids + 1)], np.int32
        ),
        meanings=[meaning for _, meaning in slotted],
        by_own_order=own_orders,
    )


def reads_all_evidence(model: Model) -> bool:
    """A model of format 1 or 2 ignores counts, supply, units at my base and my own build."""
    return all(model.forecaster(each).tables.reads_all_evidence for each in model.factions)


def _faction_tables(
    model: Model, faction: Faction, items: dict[str, int], labels: list[tuple[str, str]]
) -> FactionTables:
    forecaster = model.forecaster(faction)
    tiers = {key: tier for tier, keys in enumerate(timed_tiers(model, faction), 1) for key in keys}
    rules = forecaster.rules
    return FactionTables(
        model.catalog.faction_number(faction.name),
        forecaster.tables._replace(network=_in_16_bits(forecaster.tables.network)),
        [RowFacts(word(key), items[key], tiers.get(key, 0)) for key in faction.row],
        np.array(
            [forecaster.item_numbers[item.key] if (item := faction.find(key)) else NONE for key in items],
            np.int32,
        ),
        np.array(
            [labels.index((name, each)) for name, span in rules.spans.items() for each in rules.labels[span]],
            np.int32,
        ),
    )


def _meanings(catalog: Catalog, items: dict[str, int], ids: int) -> Iterator[tuple[int, IdMeaning]]:
    """Each with its place among all kinds of id."""
    for (kind, number, level), found in meanings(catalog).items():
        for _, item, sign_of, full_hit_points in found:
            meaning = IdMeaning(
                level,
                items[item.key],
                is_sign=bool(sign_of),
                sign_progress=1.0 if sign_of == "finished" else NONE,
                is_building=item.kind == "building",
                full_hit_points=full_hit_points,
                build_frames=item.build_frames,
            )
            yield get_args(IdKind).index(kind) * ids + number, meaning


def _own_orders(catalog: Catalog, items: dict[str, int]) -> Iterator[OwnOrder]:
    for number, faction in enumerate(catalog.factions.values()):
        for index, key in enumerate(catalog.watched):
            if watched := faction.by_key.get(key):
                copies = faction.copies[watched.type]
                type_id = NONE if watched.kind == "upgrade" else copies[0].game.get("id", NONE)
                # "My Hatchery" is the first that I order.
                is_first = watched is faction.first_ordered(copies[0])
                for each in copies:
                    if is_first or each.copy >= watched.copy:
                        yield OwnOrder(number, items[each.key], type_id, max(each.copy, watched.copy), index)


def _in_16_bits(network: Network) -> Network:
    """Each layer begins with a scale for each input: a power of two, so that most weights stay exact."""
    layers, parts, start = [], list[NDArray[np.floating]](), 0
    for layer in network.layers:
        matrix = matrix_of(network, layer) / WEIGHT_UNIT
        scales = np.exp2(np.ceil(np.log2(np.abs(matrix).max(axis=1) / _LARGEST + 1e-9)).clip(0, 14))
        parts += scales, np.round(matrix / scales[:, None]).clip(-_LARGEST, _LARGEST).ravel()
        layers.append(layer._replace(weights=start))
        start += len(scales) + matrix.size
    return Network(layers, np.concatenate(parts).astype(np.int16), network.biases)
