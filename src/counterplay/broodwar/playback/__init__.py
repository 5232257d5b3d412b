"""Plays a replay back without the game's engine: supply, armies, attacks, and what each player saw."""

from counterplay.broodwar.playback.match import Entrant
from counterplay.broodwar.playback.results import Attack, Look, Sighting, Step, Track
from counterplay.broodwar.playback.side import Side, play_back

__all__ = ["Attack", "Entrant", "Look", "Side", "Sighting", "Step", "Track", "play_back"]
