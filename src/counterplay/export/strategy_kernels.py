"""The translated part of an exported model, which is the same for each language."""

from dataclasses import dataclass

from counterplay.bots import memory_file
from counterplay.export.kernels import asking, remembering, telling
from counterplay.export.kernels.structs import (
    ForecastPart,
    ForecastState,
    GameTables,
    OpponentState,
    PossibleFaction,
)
from counterplay.export.strategy_tables import WEIGHT_UNIT
from counterplay.export.translator.language import Language, Sizes
from counterplay.strategy.inference import reports, timings
from counterplay.strategy.inference.network import LANES, multiply
from counterplay.strategy.inference.structs import Belief
from counterplay.strategy.inference.tables import state_sizes

BY_HAND = {multiply: ["outputs"], **remembering.BY_HAND}

_CALLED = {
    telling: "start faction_of tell_of see see_count see_at_supply look see_id lose_unit note_mine",
    asking: "forecast_at likeliest time_item quantile_of warning next_tier_within rush early "
    "worker_rush count_item",
    remembering: "check_lines recall_games write_heading copy_games write_game",
}
_NAMED = {
    memory_file: "SIZE_LIMIT_BYTES WORD_LIMIT NAME_LIMIT STALE_SECONDS",
    reports: "GLANCED",
    telling: "UPGRADE TECH RESEARCH",
}
"""The kernels that the templates call, and the constants that only they name."""


@dataclass(frozen=True, slots=True)
class Translation:
    """Source text, for a template."""

    constants: str
    state: str
    """The structs that a bot holds, with room for any faction."""
    structs: str
    table: str
    functions: str


def translated(language: Language, game: GameTables, table_name: str) -> Translation:
    for module, names in _CALLED.items():
        language.add(*(getattr(module, name) for name in names.split()))
    layers = [layer for each in game.by_faction for layer in each.tables.network.layers]
    constants = {
        **{name: getattr(module, name) for module, names in _NAMED.items() for name in names.split()},
        "LANES": LANES,
        "WEIGHT_UNIT": WEIGHT_UNIT,
        "MOST_INPUTS": max(layer.inputs for layer in layers),
        "MOST_OUTPUTS": max(layer.outputs for layer in layers),
    }
    for name, value in constants.items():
        language.constant(name, value)
    table, functions, sizes = language.table(table_name, game), language.functions(), _sizes(game)
    return Translation(
        language.constants(),
        "\n\n".join(language.struct(*each) for each in sizes.items()),
        language.structs(without=[*sizes, remembering.Lines]),
        table,
        functions,
    )


def _sizes(game: GameTables) -> dict[type, Sizes]:
    own = [state_sizes(each.tables) for each in game.by_faction]
    most = {
        struct: {name: max(1, *(each[struct][name] for each in own)) for name in sizes}
        for struct, sizes in own[0].items()
    }
    return {
        **most,
        Belief: most[Belief] | {"room": 1},  # Only the matrix product under Numba needs it.
        PossibleFaction: {"tilt": most[Belief]["odds"]},
        OpponentState: {"candidates": game.trained},
        ForecastPart: {},
        ForecastState: {
            "labels": game.labels + 1,
            "settled": game.labellings + 1,
            "parts": game.trained,
            "curves": game.trained * timings.CURVE_SIZE,
            "figures": timings.FIGURES,
        },
    }
