"""The soccer predictor as a C header. Its weights, constants and file layout come from the Python side."""

import re

import numpy as np

from counterplay.export.c_source import render
from counterplay.export.translator import Program
from counterplay.soccer import geometry, rows
from counterplay.soccer.live import cases
from counterplay.soccer.parameters import PlayerType, ServerParameters
from counterplay.soccer.passing import cases as pass_cases
from counterplay.soccer.passing import layers, meeting, online, paths, scene, spells
from counterplay.soccer.passing.features import DESCRIPTION_SIZES, Description
from counterplay.soccer.passing.network import ACTIVATION_SIZES, Activations, bundled_weights
from counterplay.soccer.physics import forward, inverse
from counterplay.soccer.predictor import casebase, features, neighbours, network, perspective, recall, trend

_LANES = 8


def soccer_header() -> str:
    """One file of C99 that is also C++, and needs only the standard library."""
    weights = network.bundled_network("holder")._asdict()
    return render(
        "soccer/header.h.jinja",
        weights={
            name: np.pad(matrix, [(0, 0), (0, -matrix.shape[1] % _LANES)]) for name, matrix in weights.items()
        },
        widths={name: matrix.shape[1] for name, matrix in weights.items()},
        lanes=_LANES,
        members=[_member(column) for column in rows.COLUMNS],
        player_type=PlayerType()._asdict(),
        server=ServerParameters()._asdict(),
        casebase=casebase,
        cases=cases,
        features=features,
        geometry=geometry,
        inverse=inverse,
        neighbours=neighbours,
        network=network,
        perspective=perspective,
        physics=forward,
        recall=recall,
        rows=rows,
        trend=trend,
        **_passing(),
    )


def _passing() -> dict[str, object]:
    """The receiver and the path: their kernels in C, and what the templates put around them."""
    by_hand = {layers.apply_layer: ["outputs"], layers.correct_layer: ["weights", "passed_on"]}
    program = Program("cpsp_", by_hand)
    program.add(spells.follow, online.think, meeting.plan_run)
    for name in ("LAYER_INPUTS", "LAYER_OUTPUTS", "LAYER_STARTS"):
        program.constant(name, getattr(layers, name))
    structs = [program.struct(Description, DESCRIPTION_SIZES), program.struct(Activations, ACTIVATION_SIZES)]
    return {
        "pass_constants": program.constants(),
        "pass_structs": structs,
        "pass_functions": program.functions(),
        "pass_weights": bundled_weights(),
        "widest_layer": max(map(max, layers.LAYERS.values())),
        "pass_cases": pass_cases,
        "meeting": meeting,
        "online": online,
        "paths": paths,
        "scene": scene,
        "spells": spells,
    }


def _member(column: str) -> str:
    """Where a column of the case base's file lies in the C struct of a case."""
    if column in PlayerType._fields:
        return f"situation.type.{column}"
    if column in ServerParameters._fields:
        return f"situation.server.{column}"
    member = re.sub(r"^(action|last_action|ball|player)_", r"\1.", column)
    member = re.sub(r"^other_(\d+)_", r"others[\1].", member)
    return member if member.startswith("action.") else f"situation.{member}"
