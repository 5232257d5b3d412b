"""A whole model as tables, and what a bot holds. Items and labels are numbered across all factions."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from counterplay.strategy.inference.structs import Belief, Doubles, Sightings, Tables


class RowFacts(NamedTuple):
    """What a bot needs to know of a row, beyond its `ItemFacts`."""

    word: str
    """As a memory file spells it."""
    item: int
    tier: int
    """Or 0."""


class FactionTables(NamedTuple):
    """One faction that the model was trained on."""

    number: int
    tables: Tables
    rows: Sequence[RowFacts]
    own_items: NDArray[np.int32]
    """By item: its number in `tables`, or NONE."""
    labels: NDArray[np.int32]
    """Each of its own labels among all."""


class LabelFacts(NamedTuple):
    """One label of one labelling."""

    name: str
    labelling: int
    is_rush: bool
    is_pressure: bool


class IdMeaning(NamedTuple):
    """An item that one of BWAPI's ids stands for, or is a sign of."""

    level: int
    item: int
    is_sign: bool
    sign_progress: float
    is_building: bool
    full_hit_points: int
    build_frames: int


class OwnOrder(NamedTuple):
    """An item of the bot's own that tells of a watched one: it is that one, or a later copy."""

    faction: int
    item: int
    type_id: int
    copy: int
    watched: int


class GameTables(NamedTuple):
    """The game, its rules and the weights."""

    factions: int
    trained: int
    eras: int
    default_era: int
    items: int
    labels: int
    labellings: int
    ids: int
    """How many of each kind."""
    own_orders: int
    cloak: int
    proxy_bunker: int
    gas_steal: int
    """Those three items, or NONE."""
    by_faction: Sequence[FactionTables]
    by_label: Sequence[LabelFacts]
    item_names: Sequence[str]
    faction_words: Sequence[str]
    watched_words: Sequence[str]
    first_meanings: NDArray[np.int32]
    """By kind of id, and id."""
    meanings: Sequence[IdMeaning]
    by_own_order: Sequence[OwnOrder]


@dataclass
class PossibleFaction:
    """One faction that the opponent may be playing."""

    is_possible: bool
    seen: Sightings
    tilt: Doubles
    """By label: how much likelier it is of him than of anybody."""


@dataclass
class OpponentState:
    """All that is known of the opponent."""

    frame: int
    """That of the last observation."""
    games_recalled: int
    against: int
    era: int
    candidates: Sequence[PossibleFaction]


@dataclass
class ForecastPart:
    """The forecast if he plays one faction."""

    own: int
    """Which of those that the model was trained on."""
    belief: Belief


@dataclass
class ForecastState:
    """One forecast. Its timings are worked out when they are first asked for."""

    frame: int
    labels: NDArray[np.float32]
    """Probabilities by label. Those of one labelling add up to 1."""
    settled: NDArray[np.bool_]
    """By labelling: whether the evidence allows only one of its labels."""
    part_count: int
    parts: Sequence[ForecastPart]
    curves: Doubles
    figures: Doubles
    """Of the last timing or count that was asked for."""
