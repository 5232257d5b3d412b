"""The strategy model as one C header: its tables, the translated kernels, and a hand-written interface."""

import re
from collections.abc import Iterable

from counterplay.export.c_source import render
from counterplay.export.strategy_kernels import BY_HAND, translated
from counterplay.export.strategy_tables import game_tables, numbered_labels, reads_all_evidence
from counterplay.export.translator import Program
from counterplay.strategy.game.clock import LAST_FRAME
from counterplay.strategy.model import Model


def strategy_header(model: Model) -> str:
    """C99 and C++ that gives the same forecasts as `Opponent` with this model and `strict=False`."""
    catalog, game = model.catalog, game_tables(model)
    return render(
        "strategy/header.h.jinja",
        kernels=translated(Program("cpi_", BY_HAND), game, "cpi_game"),
        identifiers={
            "factions": _identifiers("FACTION", catalog.factions),
            "eras": _identifiers("ERA", catalog.eras),
            "labellings": _identifiers("LABELLING", model.rulebook.labellings),
            "labels": _identifiers("LABEL", map(" ".join, numbered_labels(model))),
            "items": _identifiers("ITEM", game.item_names),
        },
        catalog=catalog,
        last_frame=LAST_FRAME,
        reads_all_evidence=reads_all_evidence(model),
    )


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
