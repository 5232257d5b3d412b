"""The strategy model as one C header: its tables, the translated kernels, and a hand-written interface."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from typing import NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from counterplay.bots import memory_file
from counterplay.bots.bwapi import IdKind, meanings
from counterplay.bots.kernels import in_time, progress_by, recall_bound
from counterplay.export.c_source import render
from counterplay.export.strategy_tables import WEIGHT_UNIT, faction_tables
from counterplay.export.translator import Program
from counterplay.strategy.game.catalog import Catalog
from counterplay.strategy.game.clock import LAST_FRAME
from counterplay.strategy.inference import timings
from counterplay.strategy.inference.labels import forecast, tilt_of, with_game
from counterplay.strategy.inference.network import LANES, multiply
from counterplay.strategy.inference.observations import collect, note, start_sightings
from counterplay.strategy.inference.structs import NONE, Belief, Bounds, Sightings, Tables
from counterplay.strategy.inference.tables import state_sizes
from counterplay.strategy.model import Model


class IdMeaning(NamedTuple):
    """A CP_ITEM that one of BWAPI's ids stands for, or is a sign of."""

    level: int
    item: int
    is_sign: bool
    sign_progress: float
    full_hit_points: int
    build_frames: int


class Ids(NamedTuple):
    """BWAPI's ids: how many each kind has, and by kind and id, where their meanings begin."""

    count: int  # type: ignore[assignment]
    first_meanings: NDArray[np.int32]
    meanings: Sequence[IdMeaning]


def strategy_header(model: Model) -> str:
    """C99 and C++ that gives the same forecasts as `Opponent` with this model and `strict=False`."""
    catalog, items, labels = model.catalog, numbered_items(model), numbered_labels(model)
    program = Program("cpi_", by_hand={multiply: ["outputs"]})
    program.add(start_sightings, note, collect, forecast, timings.draw, timings.summarise)
    program.add(in_time, progress_by, recall_bound, with_game, tilt_of)
    for name, value in _constants(items).items():
        program.constant(name, value)
    names = {each: f"cpi_faction_{catalog.faction_number(each.name)}" for each in model.factions}
    tables = [program.table(name, faction_tables(model, each, items, labels)) for each, name in names.items()]
    sizes, state = _state(program, [model.forecaster(each).tables for each in model.factions])
    words = [
        [memory_file.word(item.key) for item in each.items] if each in names else []
        for each in catalog.factions.values()
    ]
    return render(
        "strategy/header.h.jinja",
        program=program,
        identifiers={
            "factions": _identifiers("FACTION", catalog.factions),
            "eras": _identifiers("ERA", catalog.eras),
            "labellings": _identifiers("LABELLING", model.rulebook.labellings),
            "labels": _identifiers("LABEL", map(" ".join, labels)),
            "items": _identifiers("ITEM", items),
        },
        default_era=catalog.era_number(None),
        horizon=catalog.horizon,
        last_frame=LAST_FRAME,
        frame_ms=catalog.clock.frame_ms,
        sizes=sizes,
        state=state,
        state_structs=(Bounds, Sightings, Belief),
        tables=[*tables, program.table("cpi_ids", _ids(catalog, items))],
        factions=[f"&{names[each]}" if each in names else "NULL" for each in catalog.factions.values()],
        labelling_of=[*([*model.rulebook.labellings].index(labelling) for labelling, _ in labels), NONE],
        item_names=items,
        label_names=[*(label for _, label in labels), ""],
        faction_words=[*map(memory_file.word, catalog.factions), memory_file.UNKNOWN],
        row_words=[own + [""] * (sizes["ROWS"] - len(own)) for own in words],
        signature=memory_file.SIGNATURE,
    )


def numbered_items(model: Model) -> list[str]:
    """Factions share the number of a key that they share, so that a Random can be asked about `cloak`."""
    return list(dict.fromkeys(key for faction in model.factions for key in faction.by_key))


def numbered_labels(model: Model) -> list[tuple[str, str]]:
    """Each with its labelling."""
    labels = (
        (labelling, label)
        for labelling in model.rulebook.labellings
        for rules in map(model.rulebook.rules, model.factions)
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


def _state(program: Program, tables: Sequence[Tables]) -> tuple[dict[str, int], str]:
    """The sizes that the header names, and the structs that a bot holds, with room for any faction."""
    layers = [layer for each in tables for layer in each.network.layers]
    own = [state_sizes(each) for each in tables]
    most = {
        struct: {name: max(1, *(each[struct][name] for each in own)) for name in sizes}
        for struct, sizes in own[0].items()
    }
    most[Belief]["room"] = 1
    sizes = {
        "ROWS": most[Bounds]["latest"],
        "LABEL_SLOTS": most[Belief]["odds"],
        "MOST_INPUTS": max(layer.inputs for layer in layers),
        "MOST_OUTPUTS": max(layer.outputs for layer in layers),
    }
    return sizes, "\n\n".join(program.struct(struct, lengths) for struct, lengths in most.items())


def _constants(items: list[str]) -> dict[str, float]:
    """Those that only the hand-written C uses."""
    limits = "FORMAT_VERSION", "KEPT_GAMES", "MOST_PLAYED", "SIZE_LIMIT_BYTES", "WORD_LIMIT", "NAME_LIMIT"
    return {
        **{name: getattr(memory_file, name) for name in limits},
        **{kind.upper(): number for number, kind in enumerate(get_args(IdKind))},
        "CLOAK": [*items, "cloak"].index("cloak"),
        "FIGURES": timings.FIGURES,
        "LANES": LANES,
        "WEIGHT_UNIT": WEIGHT_UNIT,
    }


def _ids(catalog: Catalog, items: list[str]) -> Ids:
    kinds, known = get_args(IdKind), meanings(catalog)
    count = max((number for _, number, _ in known), default=0) + 1
    rows = [
        (
            kinds.index(kind) * count + number,
            IdMeaning(
                level,
                items.index(item.key),
                bool(sign),
                1 if sign == "finished" else NONE,
                full,
                item.build_frames,
            ),
        )
        for (kind, number, level), found in known.items()
        for _, item, sign, full in found
        if item.key in items
    ]
    rows.sort(key=lambda row: row[0])
    starts = [bisect_left(rows, place, key=lambda row: row[0]) for place in range(len(kinds) * count + 1)]
    return Ids(count, np.array(starts, np.int32), [meaning for _, meaning in rows])
