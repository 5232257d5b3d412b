"""Who won. A replay does not say: it only shows who left, and never that its own saver did."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from counterplay.broodwar.replay.commands import ALLIANCE, CHAT, Conduct, Kind, Orders
from counterplay.broodwar.replay.header import Header, Slot
from counterplay.broodwar.replay.reader import Replay

AUTOSAVED = r"(?i)[/\\](autosave[/\\]|lastreplay\.rep$)"
"""A pattern for the paths under which the game saves replays by itself."""

_QUIT, _DEFEAT = 1, 2
"""The reasons for leaving that concede a game. A dropped connection does not."""
_RESTART_FRAMES = 1430
"""Who leaves in the first minute wants another start."""
_SILENCE_FRAMES, _PRODUCTION_SILENCE_FRAMES = 720, 2860
"""Who did nothing in the other side's last 30 seconds, or made nothing in its last two minutes, may have
been wiped out. He stays in the game, and the victor leaves it."""


class Leave(NamedTuple):
    frame: float
    reason: int


def leaves(orders: Orders) -> dict[int, Leave]:
    """By player id."""
    rows = orders[orders["kind"] == Kind.LEAVE.value].tolist()
    return {player: Leave(frame, reason) for frame, player, _, reason, *_ in rows}


def winning_slots(replay: Replay, seats: Sequence[Slot], saver: Slot | None = None) -> set[Slot]:
    """The side that was still playing when all others had quit. Nobody, if the replay leaves doubt.

    `saver` is he on whose computer the replay lies. Unless it shows who saved it, he may be taken to have.
    """
    talk, last_actions = replay.conduct or _conduct_by_orders(replay.orders)
    silence = _SILENCE_FRAMES if replay.conduct else _PRODUCTION_SILENCE_FRAMES
    sides = _sides(replay.header, seats, talk)
    if len(sides) < 2 or any(slot.computer for slot in seats):
        return set()

    # Chat is recorded under the id of the saver, whose replay ends when he leaves.
    savers = talk["player"][talk["kind"] == CHAT].tolist()
    if not savers and saver and _seems_saved_by(replay, saver, seats):
        savers = [saver.id]
    left = dict.fromkeys(savers[:1], Leave(replay.header.frames + 1, _QUIT)) | leaves(replay.orders)

    def gone(side: set[Slot]) -> Leave:
        return max(left.get(slot.id, Leave(math.inf, 0)) for slot in side)

    def last_action(side: set[Slot]) -> int:
        return max(int(last_actions[slot.id]) for slot in side)

    *_, beaten, last = sorted(sides, key=gone)
    frame, reason = gone(beaten)
    conceded = reason in (_QUIT, _DEFEAT) and _RESTART_FRAMES < frame < gone(last).frame
    return last if conceded and last_action(beaten) - last_action(last) < silence else set()


def _seems_saved_by(replay: Replay, saver: Slot, seats: Sequence[Slot]) -> bool:
    """The game saved it on this computer; or he fell silent first, as one does who is in the menu to quit.

    Any other replay may be his opponent's, and would turn his win into a loss.
    """
    if re.search(AUTOSAVED, replay.file):
        return True
    if replay.conduct is None:
        return False
    last_actions = replay.conduct.last_actions
    return any(last_actions[saver.id] < last_actions[slot.id] for slot in seats)


def _conduct_by_orders(orders: Orders) -> Conduct:
    made, last_actions = orders[orders["kind"] != Kind.LEAVE.value], np.zeros(256, np.int64)
    np.maximum.at(last_actions, made["player"], made["frame"])
    return Conduct(orders[:0], last_actions)


def _sides(header: Header, seats: Sequence[Slot], commands: Orders) -> list[set[Slot]]:
    """The lobby's teams, where the game type has them. Elsewhere, those who allied with one another."""
    has_teams = header.shares_control or header.game_type == "top vs bottom"
    if len(seats) == 2 and not header.shares_control:  # Duellists who ally do it for a joke.
        return [{slot} for slot in seats]
    alliances = commands[commands["kind"] == ALLIANCE]
    friends = dict(zip(alliances["player"].tolist(), alliances["x"].tolist(), strict=True))

    def are_allies(one: Slot, other: Slot) -> bool:
        if has_teams:
            return one.team == other.team
        return all(friends.get(a.id, 0) >> 2 * b.number & 3 for a, b in ((one, other), (other, one)))

    sides: list[set[Slot]] = []
    for slot in seats:
        joined = [side for side in sides if any(are_allies(slot, each) for each in side)]
        sides = [side for side in sides if side not in joined] + [{slot}.union(*joined)]
    return sides
