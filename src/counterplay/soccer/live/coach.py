"""A coach's or trainer's `see_global` into views."""

from collections import Counter, defaultdict

from counterplay.soccer.geometry import length
from counterplay.soccer.live.briefing import Briefing
from counterplay.soccer.live.messages import SeeGlobal
from counterplay.soccer.live.view import KnownBall, KnownPlayer, PitchView, Shirt
from counterplay.soccer.parameters import PlayerType
from counterplay.soccer.situation import Player, place, velocity

_LEAST_STRIDE_M = 0.2
_DECAY_ERROR = 1e-3


class CoachEye:
    """The states are exact, but an opponent's type is secret.

    His decay gives it away: it is his velocity over the stride that he has just made.
    """

    def __init__(self, briefing: Briefing) -> None:
        self._briefing = briefing
        self._last: dict[Shirt, Player] = {}
        self._votes: defaultdict[Shirt, Counter[PlayerType]] = defaultdict(Counter)

    def forget(self, shirt: Shirt) -> None:
        """Somebody else wears this shirt now."""
        self._votes.pop(shirt, None)

    def look(self, see: SeeGlobal, play_mode: str) -> PitchView:
        players = {}
        for who, state in see.players:
            shirt = self._briefing.side_of(who.team or ""), who.unum or 0
            players[shirt] = KnownPlayer(
                state,
                kicked=who.kicked,
                frozen=who.frozen,
                player_type=self._type_of(shirt, state),
            )
            self._last[shirt] = state
        return PitchView(see.cycle, KnownBall(see.ball), players, None, play_mode, self._briefing.server)

    def _type_of(self, shirt: Shirt, state: Player) -> PlayerType:
        types, votes = self._briefing.possible_types(shirt), self._votes[shirt]
        if len(types) == 1:
            return types[0]
        stride = place(state) - place(self._last.get(shirt, state))
        if length(stride) > _LEAST_STRIDE_M and votes.total() < 50:
            decay = velocity(state) / stride
            nearest = min(types, key=lambda candidate: length(decay - candidate.player_decay))
            if length(decay - nearest.player_decay) < _DECAY_ERROR:  # Not so after a collision or a gap.
                votes[nearest] += 1
        return max(votes, key=votes.__getitem__, default=types[0])
