"""The soccer predictor as a C header. Its weights, constants and file layout come from the Python side."""

import re
from collections.abc import Sequence

import numpy as np

from counterplay.export.c_source import render
from counterplay.export.translator import Program, ValueProgram
from counterplay.export.translator.points import Point
from counterplay.soccer import rows
from counterplay.soccer.live import cases
from counterplay.soccer.parameters import PlayerType, ServerParameters
from counterplay.soccer.passing import cases as pass_cases
from counterplay.soccer.passing import layers, meeting, online, paths, scene, spells
from counterplay.soccer.passing.features import DESCRIPTION_SIZES, Description
from counterplay.soccer.passing.network import ACTIVATION_SIZES, Activations, bundled_weights
from counterplay.soccer.physics import forward
from counterplay.soccer.predictor import casebase, features, neighbours, network, recall, trend
from counterplay.soccer.situation import Mover, Player, place, velocity

_LANES = 8


def soccer_header() -> str:
    """One file of C99 that is also C++, and needs only the system's C library."""
    return render(
        "soccer/header.h.jinja",
        player_type=PlayerType()._asdict(),
        server=ServerParameters()._asdict(),
        casebase=casebase,
        cases=cases,
        physics=forward,
        **_action(),
        **_passing(),
    )


def _action() -> dict[str, object]:
    """The next action: its kernels in C, and what the templates put around them."""
    by_hand: dict[object, Sequence[str]] = {
        place: [],
        velocity: [],
        neighbours.gather_keys: ["gathered"],
        network.dense: ["outputs"],
        network.add_scaled: ["sums"],
        neighbours.put_key: ["keys"],
        neighbours.nearest: ["slots", "best"],
    }
    declared = {
        Point: "cps_point",
        Mover: "cps_mover",
        Player: "cps_player",
        PlayerType: "cps_player_type",
        ServerParameters: "cps_server",
        forward.Command: "cps_action",
        network.ActionNetwork: "cpsi_network",
        recall.CaseIndex: "cpsi_case_index",
    }
    program = ValueProgram("cpsi_", by_hand, declared)
    program.add(
        rows.first_fault, cases.witnessed, features.describe, network.read, recall.remember, recall.recall
    )
    for module, name in (
        (features, "TARGET_FEATURES"),
        (recall, "FACTS"),
        (recall, "FORECAST"),
        (trend, "FREEDOM"),
    ):
        program.constant(name, getattr(module, name))
    weights = network.bundled_network("holder")._asdict()
    return {
        "action": program,
        "weights": weights,
        "cells": {
            name: np.pad(matrix, [(0, 0), (0, -matrix.shape[1] % _LANES)]).ravel().astype(np.float32)
            for name, matrix in weights.items()
        },
        "members": [_member(column) for column in rows.COLUMNS[: rows.OTHERS]],
    }


def _passing() -> dict[str, object]:
    """The receiver and the path: their kernels in C, and what the templates put around them."""
    by_hand = {layers.apply_layer: ["outputs"], layers.correct_layer: ["weights", "passed_on"]}
    program = Program("cpsp_", by_hand)
    program.add(spells.follow, online.learn_and_forecast, meeting.plan_run)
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
    """Where C has a column of a row: in the `action`, or in the situation `s`."""
    if column in PlayerType._fields:
        return f"s->type.{column}"
    if column in ServerParameters._fields:
        return f"s->server.{column}"
    member = re.sub(r"^(action|last_action|ball|player)_", r"\1.", column)
    return member if member.startswith("action.") else f"s->{member}"
