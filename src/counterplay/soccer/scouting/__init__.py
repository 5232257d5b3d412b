"""Scouting one team from its logs: results, formation, passes, shots, set plays and each player's habits."""

from counterplay.soccer.scouting.report import ScoutingReport, scout

__all__ = ["ScoutingReport", "scout"]
