"""What the server has told a client about the game: its place in it, the settings and the player types."""

import math
from contextlib import suppress
from dataclasses import dataclass, field

from counterplay.errors import InputError
from counterplay.soccer.live.messages import Parameters, Substitution
from counterplay.soccer.live.view import Shirt
from counterplay.soccer.parameters import PlayerType, ServerParameters
from counterplay.soccer.situation import Side, other_side

_OTHER_DEFAULTS = {
    "quantize_step": 0.1,
    "quantize_step_l": 0.01,
    "goal_width": 14.02,
    "drop_ball_time": 100.0,
}


@dataclass(slots=True)
class Briefing:
    team: str | None = None
    side: Side | None = None
    unum: int | None = None
    server: ServerParameters = ServerParameters()  # noqa: RUF009
    settings: dict[str, float] = field(default_factory=_OTHER_DEFAULTS.copy)
    """The server's settings that vision and the referee depend on."""
    team_sides: dict[str, Side] = field(default_factory=dict)
    _types: dict[int, PlayerType] = field(default_factory=dict)
    _type_ids: dict[Shirt, int | None] = field(default_factory=dict)

    @property
    def opponents(self) -> Side:
        """For the trainer, who has none, the left team."""
        return other_side(self.side or "r")

    def side_of(self, team: str) -> Side:
        if team not in self.team_sides:
            if self.side is None:
                # The trainer is not told. The first team to connect plays left, and is listed first.
                side: Side = "r" if self.team_sides else "l"
            else:
                side = self.side if team == self.team else self.opponents
            if side in self.team_sides.values():
                return side
            self.team_sides[team] = side
        return self.team_sides[team]

    def possible_types(self, shirt: Shirt) -> tuple[PlayerType, ...]:
        """One type if it is known, and all of them if it is secret."""
        # The trainer is not told of the substitutions that were made before he joined.
        type_id = self._type_ids.get(shirt, None if self.side is None else 0)
        if type_id is None and self._types:
            return tuple(self._types.values())
        return (self._types.get(type_id or 0, PlayerType()),)

    def note_parameters(self, message: Parameters) -> None:
        """Impossible values mean that the datagram was damaged, so they are ignored."""
        with suppress(InputError, KeyError, ValueError):
            if message.kind == "player_type":
                self._types[int(message.values["id"])] = PlayerType.from_settings(message.values)
                return
            settings = {name: float(message.values.get(name, old)) for name, old in self.settings.items()}
            if all(math.isfinite(value) and value >= 0 for value in settings.values()):
                self.server, self.settings = ServerParameters.from_settings(message.values), settings

    def note_substitution(self, message: Substitution) -> Shirt:
        if message.team is not None:
            side = self.side_of(message.team)
        else:
            side = self.opponents if message.type_id is None else self.side or "l"
        self._type_ids[side, message.unum] = message.type_id
        return side, message.unum
