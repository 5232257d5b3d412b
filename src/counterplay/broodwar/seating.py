"""Who really played in a replay, and which of them played one base together."""

from collections.abc import Mapping, Sequence

from counterplay.broodwar.build_order import Purchase
from counterplay.broodwar.replay.commands import Kind
from counterplay.broodwar.replay.header import Header, Slot

Crew = tuple[Slot, ...]
"""Those who play one base: a single player, or with shared control a whole team."""

LATE_FIRST_ORDER, LATE_FIRST_BUILDING = 4300, 7200
"""No player begins after 3:00, or is without a building at 5:00. A bored observer does."""


def crews(header: Header, made: Mapping[Slot, Sequence[Purchase]]) -> list[Crew]:
    """The contestants, in the lobby's order. `made` has each slot's orders."""
    if header.shares_control:  # Such a game has no seat for an observer, and a teammate may only fight.
        teams = dict.fromkeys(slot.team for slot in header.slots)
        return [tuple(slot for slot in header.slots if slot.team == team) for team in teams]
    return [(slot,) for slot in _contestants(header, made)]


def _contestants(header: Header, made: Mapping[Slot, Sequence[Purchase]]) -> list[Slot]:
    """Observers sit in ordinary slots, and some make things too. Players build and train from the start."""
    kinds = {slot: {purchase.kind for purchase in made[slot]} for slot in header.slots if not slot.computer}
    builds = {slot for slot in kinds if Kind.BUILD in kinds[slot]}
    trains = {slot for slot in kinds if kinds[slot] & {Kind.TRAIN, Kind.MORPH}}
    computers = {slot for slot in header.slots if slot.computer}
    humans = {slot for slot in builds & trains if not _begins_late(made[slot])}
    if len(humans) >= 2 and header.game_type == "use map settings":
        computers = set()  # Observer maps seat one to run their triggers.
    for wider in (builds & trains, builds | trains, set(kinds)):  # They may not have got that far.
        if not humans or len(humans | computers) < 2:
            humans = wider
    return [slot for slot in header.slots if slot in humans or slot in computers]


def _begins_late(made: Sequence[Purchase]) -> bool:
    first_building = next(purchase for purchase in made if purchase.kind == Kind.BUILD)
    return made[0].frame > LATE_FIRST_ORDER or first_building.frame > LATE_FIRST_BUILDING
