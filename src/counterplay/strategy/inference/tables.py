"""A faction's catalog, rules and weights as the tables that the kernels read."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby

import numpy as np

from counterplay.strategy.game.catalog import Catalog, Faction
from counterplay.strategy.game.item import ATTACK, PLACES, Item
from counterplay.strategy.game.rules import Condition, Rules
from counterplay.strategy.inference.inputs import OWN_INPUTS, input_count
from counterplay.strategy.inference.network import FIRST, SECOND, Weights, network_of, padded
from counterplay.strategy.inference.rosters import ATTACKERS, SLOT_SIZE
from counterplay.strategy.inference.structs import (
    NONE,
    Belief,
    Bounds,
    ItemFacts,
    Need,
    Network,
    RuleStep,
    Sightings,
    Tables,
)
from counterplay.strategy.inference.timings import BINS

PLACE_NUMBERS = {place: number for number, place in enumerate((None, *PLACES))}


def item_numbers(faction: Faction) -> dict[str, int]:
    """The rows, and after them the buildings that a player starts with."""
    return {key: number for number, key in enumerate({**faction.row, **faction.by_key})}


def tables_of(catalog: Catalog, faction: Faction, rules: Rules, weights: Weights) -> Tables:
    """Without weights they serve for labelling, and with `usual` and `built_by` for training."""
    needs = [
        [Need(row, lead) for row, lead in enumerate(column) if lead >= 0]
        for column in faction.prerequisites.lead.T.tolist()
    ]
    depth = max(map(len, needs))
    steps = [
        [
            *_steps(
                [(path.conditions, path.label) for path in rules.paths if against in path.opponents], faction
            )
        ]
        for against in range(len(catalog.factions) + 1)
    ]
    slots = {
        item.type: item.copy
        for item in faction.by_key.values()
        if item.kind == "building" or _is_counted(item, faction)
    }
    slots |= {ATTACK: ATTACKERS} if faction.has_attack else {}
    nothing = np.zeros(0, np.float32)
    tables = Tables(
        rows=len(faction.items),
        all_items=len(faction.by_key),
        slots=sum(slots.values()),
        buildings=faction.building_count,
        labels=len(rules.labels),
        labellings=len(rules.spans),
        factions=len(catalog.factions),
        eras=len(catalog.eras),
        watched=len(catalog.watched),
        depth=depth,
        state_units=len(weights.get("second", ())),
        horizon=catalog.horizon,
        attack=faction.row[ATTACK] if faction.has_attack else NONE,
        supply=next((row for row, item in enumerate(faction.items) if item.kind == "supply"), NONE),
        reads_all_evidence="soft_only" not in weights,
        grades_doubts="built_by" in weights,
        items=[*_item_facts(faction, needs, slots, weights)],
        needs=[need for row, own in enumerate(needs) for need in (own + [Need(row, 0.0)] * depth)[:depth]],
        steps=[step for own in steps for step in own],
        first_steps=np.array([0, *accumulate(map(len, steps))], np.int32),
        first_labels=np.array([0, *(span.stop for span in rules.spans.values())], np.int32),
        belief_layout=nothing.astype(np.int32),
        built_by=weights.get("built_by", np.zeros(1, np.uint8)).ravel(),
        network=network_of(weights) if "first" in weights else Network([], nothing, nothing),
    )
    sizes = state_sizes(tables)
    layout = [4 + sum(sizes[Bounds].values()), *sizes[Belief].values()]
    return tables._replace(belief_layout=np.array([*accumulate(layout)], np.int32))


def state_sizes(tables: Tables) -> dict[type, dict[str, int]]:
    """The length of each array of the structs that change, in their order."""
    return {
        Bounds: dict.fromkeys(Bounds._fields, tables.rows) | {"rival": tables.watched},
        Sightings: {"last_seen": tables.rows, "cancelled": tables.rows, "rosters": tables.slots * SLOT_SIZE},
        Belief: belief_sizes(tables),
    }


def belief_sizes(tables: Tables) -> dict[str, int]:
    first, second = (
        tables.network.layers[layer].outputs if tables.state_units else 0 for layer in (FIRST, SECOND)
    )
    return {
        **dict.fromkeys(("earliest", "latest"), tables.rows),
        **dict.fromkeys(("odds", "possible", "shift"), tables.labels),
        **dict.fromkeys(("missed", "believed"), tables.rows),
        "inputs": input_count(tables),
        "hidden": max(first, second),
        "state": second + 2 * tables.depth + OWN_INPUTS,
        "logits": padded(max(tables.labels, BINS)),
        "room": max((layer.inputs + layer.outputs for layer in tables.network.layers), default=0),
        "has_mass": tables.rows,
        "mass": tables.rows * BINS,
    }


def _is_counted(item: Item, faction: Faction) -> bool:
    return item.kind == "unit" and len(faction.copies[item.type]) > 1


def _item_facts(
    faction: Faction, needs: Sequence[Sequence[Need]], slots: dict[str, int], weights: Weights
) -> Iterator[ItemFacts]:
    numbers, rows = item_numbers(faction), len(faction.items)
    rosters = dict(zip(slots, accumulate([0, *slots.values()]), strict=False))
    missable = [{item.key for item in faction.missable(place)} for place in ("main", "natural")]
    signs = {
        key: numbers[each.key] for each in faction.derived if each.kind == "sign" for key in each.members
    }
    usual = weights.get("usual", np.ones((rows, 2))).tolist()
    timed = weights.get("timed", np.zeros(rows)).tolist()

    def number(item: Item | None) -> int:
        return NONE if item is None else numbers[item.key]

    for key, row in numbers.items():
        item, is_row = faction.by_key[key], row < rows
        proxy = faction.placed(item, "proxy")
        has_one_member = len(item.members) == 1 and "soft_only" not in weights
        yield ItemFacts(
            is_building=item.kind == "building",
            is_unique=faction.is_unique(item),
            is_timed=is_row and timed[row] > 0,
            is_counted=_is_counted(item, faction),
            is_missed_in_main=key in missable[0],
            is_missed_at_natural=key in missable[1],
            is_often_away=proxy is not None and bool(proxy.follows),
            attacks_alone=item.attacks_alone,
            walk=item.walk,
            build_frames=item.build_frames,
            soonest=faction.prerequisites.earliest[row] if is_row else 0.0,
            middle=usual[row][0] if is_row else 0.0,
            spread=usual[row][1] if is_row else 1.0,
            needs=len(needs[row]) if is_row else 0,
            starts_with=item.starts_with,
            copy=item.copy,
            copies=slots.get(item.type, 0),
            next_copy=number(
                next((each for each in faction.copies[item.type] if each.copy > item.copy), None)
            ),
            plain=numbers[item.of or item.type] if item.kind in ("building", "unit") else row,
            place=PLACE_NUMBERS[item.place],
            in_main=number(faction.placed(item, "main")),
            at_natural=number(faction.placed(item, "natural")),
            as_proxy=number(proxy),
            sign=signs.get(key, NONE),
            timed_as=numbers[item.members[0]] if has_one_member else row,
            counts_as=numbers.get(item.counts_as or "", NONE),
            roster=rosters.get(item.type, 0),
        )


def _steps(paths: Sequence[tuple[Sequence[Condition], int]], faction: Faction) -> Iterator[RuleStep]:
    """The paths to labels as one list. A condition that begins several paths is tested once for them all."""
    for head, group in groupby(paths, key=lambda path: path[0][:1]):
        rests = [(conditions[1:], label) for conditions, label in group]
        if not head:
            yield from (RuleStep(NONE, NONE, 0.0, label, 0, NONE, 0) for _, label in rests)
            continue
        ((winner, rival, frames),) = head
        below = [*_steps(rests, faction)]
        label = below.pop(0).label if not rests[0][0] else NONE
        winner, rival = (NONE if row == len(faction.items) else row for row in (winner, rival))
        raced = {faction.items[row].kind: row for row in (winner, rival) if row != NONE and abs(frames) <= 1}
        by_supply = raced.keys() == {"building", "supply"}
        building, supply = (
            (raced["building"], faction.items[raced["supply"]].copy) if by_supply else (NONE, 0)
        )
        yield RuleStep(winner, rival, float(frames), label, len(below), building, supply)
        yield from below
