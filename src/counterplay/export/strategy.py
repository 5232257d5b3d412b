"""The strategy model as one C header. All that Python can work out beforehand goes into its tables."""

import re
from collections.abc import Iterable, Sequence
from typing import get_args

import numpy as np

from counterplay.bots import memory_file, predicates
from counterplay.bots.bwapi import IdKind, meanings
from counterplay.export.c_source import literal, render
from counterplay.export.strategy_tables import FactionTables
from counterplay.export.strategy_weights import LANES, padded
from counterplay.strategy import history
from counterplay.strategy.game.catalog import Catalog
from counterplay.strategy.game.clock import LAST_FRAME
from counterplay.strategy.inference import bins, forecaster, inputs
from counterplay.strategy.model import Model
from counterplay.strategy.unknown_faction import trained_factions

_SIGNS = (None, "begun", "finished")


def strategy_header(model: Model) -> str:
    """C99 and C++ that gives the same forecasts as `Opponent` with this model and `strict=False`."""
    catalog, rulebook = model.catalog, model.rulebook
    items, labels = numbered_items(model), numbered_labels(model)
    tables = {faction: FactionTables(model, faction, items, labels) for faction in trained_factions(model)}
    return render(
        "strategy/header.h.jinja",
        record=_record,
        identifiers={
            "factions": _identifiers("FACTION", catalog.factions),
            "eras": _identifiers("ERA", catalog.eras),
            "labellings": _identifiers("LABELLING", rulebook.labellings),
            "labels": _identifiers("LABEL", map(" ".join, labels)),
            "items": _identifiers("ITEM", items),
        },
        default_era=catalog.era_number(None),
        horizon=catalog.horizon,
        last_frame=LAST_FRAME,
        frame_ms=catalog.clock.frame_ms,
        sizes=_sizes([*tables.values()]),
        constants=_constants(catalog, items),
        landmarks=np.array(inputs.LANDMARKS, np.float32) * catalog.horizon,
        past_edges=bins.PAST_EDGES,
        future_edges=bins.FUTURE_EDGES,
        faction_words=[*map(memory_file.word, catalog.factions), memory_file.UNKNOWN],
        labelling_of=[*([*rulebook.labellings].index(labelling) for labelling, _ in labels), -1],
        item_names=[*items, ""],
        label_names=[*(label for _, label in labels), ""],
        meanings=_meanings(catalog, items),
        factions=[tables.get(faction) for faction in catalog.factions.values()],
    )


def numbered_items(model: Model) -> list[str]:
    """Factions share the number of a key that they share, so that a Random can be asked about `cloak`."""
    return list(dict.fromkeys(key for faction in trained_factions(model) for key in faction.by_key))


def numbered_labels(model: Model) -> list[tuple[str, str]]:
    """Each with its labelling."""
    labels = (
        (labelling, label)
        for labelling in model.rulebook.labellings
        for rules in map(model.rulebook.rules, trained_factions(model))
        for label in rules.labels[rules.spans.get(labelling, slice(0))]
    )
    return list(dict.fromkeys(labels))


def _identifiers(kind: str, names: Iterable[str]) -> list[str]:
    """Only letters and digits of a name get into C. Names that then look alike are numbered."""
    taken: dict[str, None] = {}
    for name in names:
        identifier = stem = "_".join(["CP", kind, *(re.findall("[A-Z0-9]+", name.upper()[:100]) or ["X"])])
        number = 1
        while identifier in taken:
            identifier = f"{stem}_AGAIN_{(number := number + 1)}"
        taken[identifier] = None
    return list(taken)


def _record(value: object) -> str:
    """The initialiser of a struct, on one line."""
    if isinstance(value, list | tuple):
        return "{" + ", ".join(map(_record, value)) + "}"
    return literal(value)


def _sizes(tables: Sequence[FactionTables]) -> dict[str, int]:
    """Each array in the header's structs has room for the largest faction."""
    most = {name: max(1, *(each.sizes[name] for each in tables)) for name in tables[0].sizes}
    return most | {"BINS": bins.BINS}


def _constants(catalog: Catalog, items: list[str]) -> dict[str, object]:
    numbers = {
        "NEARNESS_WIDTH": inputs.NEARNESS_WIDTH * catalog.horizon,
        "EXACTNESS_WIDTH": inputs.EXACTNESS_WIDTH * catalog.horizon,
        "LOGIT_RANGE": forecaster.LOGIT_RANGE,
        "LEAST_ODDS": np.exp(-forecaster.LOGIT_RANGE),
        "TINY": 1e-30,
        "LOW": forecaster.LOW,
        "HIGH": forecaster.HIGH,
        "GENERAL_GAMES": history.GENERAL_GAMES,
        "FADING": history.FADING,
        "TOO_LATE_WEIGHT": predicates.TOO_LATE_WEIGHT,
        "RAREST": history.RAREST,
    }
    return {name: np.float32(number) for name, number in numbers.items()} | {
        "LANES": LANES,
        "PAST_BINS": bins.PAST_BINS,
        "PADDED_BINS": padded(bins.BINS),
        "PADDED_KNOTS": padded(bins.BINS + 1),
        "REPLAY_INPUTS": inputs.replay_inputs(catalog),
        "CLOAK": [*items, "cloak"].index("cloak"),
        "SIGNATURE": memory_file.SIGNATURE,
        "FORMAT_VERSION": memory_file.FORMAT_VERSION,
        "KEPT_GAMES": memory_file.KEPT_GAMES,
        "MOST_PLAYED": memory_file.MOST_PLAYED,
        "SIZE_LIMIT": memory_file.SIZE_LIMIT_BYTES,
        "WORD_LIMIT": memory_file.WORD_LIMIT,
        "NAME_LIMIT": memory_file.NAME_LIMIT,
    }


def _meanings(catalog: Catalog, items: list[str]) -> list[tuple[int, ...]]:
    kinds = get_args(IdKind)
    rows = [
        (kinds.index(kind), number, level, items.index(item.key), _SIGNS.index(sign), full, item.build_frames)
        for (kind, number, level), found in meanings(catalog).items()
        for _, item, sign, full in found
        if item.key in items
    ]
    return [*sorted(rows, key=lambda row: row[:2]), (len(kinds), 0, 0, 0, 0, 0, 0)]
