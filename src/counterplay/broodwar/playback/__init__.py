"""Plays a replay back without the game's engine: supply, armies, attacks, and what each player saw."""

from counterplay.broodwar.playback.match import Entrant
from counterplay.broodwar.playback.results import Attack, BuildStep, Look, Sighting, Track
from counterplay.broodwar.playback.side import Side, play_back

__all__ = ["Attack", "BuildStep", "Entrant", "Look", "Side", "Sighting", "Track", "play_back"]
