"""Who won. A replay does not say: it only shows who left, and never that its own saver did."""

import math

from counterplay.broodwar.game import Game, Player
from counterplay.broodwar.replay.commands import Kind

_QUIT = 1
"""The reason for leaving that concedes a game. A dropped connection does not."""
_RESTART_FRAMES = 1430
"""Who leaves in the first minute wants another start."""
_SILENCE_FRAMES = 2860
"""Who made nothing in the last two minutes of the other side's production may have been wiped out."""
_TEAM_GAMES = ("top vs bottom", "team melee")


def winners(game: Game) -> list[Player]:
    """The side that was still playing when all of the other had quit. Nobody, if the replay leaves doubt."""
    sides = _sides(game)
    if len(sides) != 2 or any(player.slot.computer for player in game.players):
        return []
    orders = game.replay.orders
    is_leave = orders["kind"] == Kind.LEAVE.value
    leaves = {player: (frame, reason) for frame, player, _, reason, *_ in orders[is_leave].tolist()}

    def gone(side: list[Player]) -> tuple[float, int]:
        return max(leaves.get(player.slot.id, (math.inf, 0)) for player in side)

    def last_order(side: list[Player]) -> int:
        made = (orders["frame"][~is_leave & (orders["player"] == player.slot.id)] for player in side)
        return max(int(frames.max(initial=0)) for frames in made)

    first, second = sorted(sides, key=gone)
    frame, reason = gone(first)
    conceded = reason == _QUIT and _RESTART_FRAMES < frame < gone(second)[0]
    return second if conceded and last_order(first) - last_order(second) < _SILENCE_FRAMES else []


def _sides(game: Game) -> list[list[Player]]:
    if len(game.players) == 2 or game.replay.header.game_type not in _TEAM_GAMES:
        return [[player] for player in game.players]
    teams = {player.slot.team for player in game.players}
    return [[player for player in game.players if player.slot.team == team] for team in teams]
