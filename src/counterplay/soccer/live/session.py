"""A watcher at work through a match: on a server, or on recorded traffic."""

import time
from collections.abc import Iterator

from counterplay.soccer.live.client import Client, PlayerClient
from counterplay.soccer.live.following import follow
from counterplay.soccer.live.perception import Playback
from counterplay.soccer.live.view import KnownPlayer
from counterplay.soccer.live.watcher import LivePrediction, Watcher
from counterplay.soccer.predictor.online import Predictor
from counterplay.soccer.situation import Side


class Session:
    """Watches `side`, or else the client's opponents. A client who is a player follows the ball."""

    def __init__(self, source: Client | Playback, predictor: Predictor, side: Side | None = None) -> None:
        self.source = source
        self.watcher = Watcher(predictor, side or source.perception.briefing.opponents)
        self.cycles: set[int] = set()
        """Those that gave a view."""
        self.observer: KnownPlayer | None = None
        """In the latest view, if that is a player's."""
        self.step_seconds: list[float] = []
        """On a server: from reading each cycle's view off the socket to having done all that it asks for."""

    @property
    def team(self) -> str | None:
        """The watched team's name, once one of its players has been seen."""
        sides = self.source.perception.briefing.team_sides
        return next((team for team, side in sides.items() if side == self.watcher.side), None)

    @property
    def missed_cycles(self) -> int:
        return max(self.cycles) - min(self.cycles) + 1 - len(self.cycles) if self.cycles else 0

    def forecasts(self) -> Iterator[LivePrediction]:
        """Each as soon as it is made, a cycle before its action shows."""
        for view in self.source.views():
            self.cycles.add(view.cycle)
            self.observer = view.observer and view.players[view.observer]
            forecast = self.watcher.take(view)
            if isinstance(self.source, PlayerClient):
                follow(self.source, view, complex(*forecast.prediction.ball) if forecast else None)
            if forecast is not None:
                yield forecast
            if isinstance(self.source, Client):
                self.step_seconds.append(time.perf_counter() - self.source.received_at)
