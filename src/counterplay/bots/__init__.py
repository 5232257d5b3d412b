"""The forecast inside a playing program: predicates, BWAPI's ids, and memory across games."""

from counterplay.bots.bwapi import my_unit, see_research, see_tech, see_unit, see_upgrade, unit_destroyed
from counterplay.bots.memory import Memory
from counterplay.bots.predicates import (
    Predicate,
    bunker_rush,
    gas_steal,
    going,
    needs_detection,
    next_tier,
    plays,
    ready,
    rush,
    warning,
    worker_rush,
)

__all__ = [
    "Memory",
    "Predicate",
    "bunker_rush",
    "gas_steal",
    "going",
    "my_unit",
    "needs_detection",
    "next_tier",
    "plays",
    "ready",
    "rush",
    "see_research",
    "see_tech",
    "see_unit",
    "see_upgrade",
    "unit_destroyed",
    "warning",
    "worker_rush",
]
