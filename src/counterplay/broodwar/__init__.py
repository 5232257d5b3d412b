"""StarCraft: Brood War: its replays, its build orders, and its catalog, rules and model as data."""

from counterplay.strategy.game.clock import Clock

CLOCK = Clock(frame_ms=42)
"""The catalog's clock, for those who need nothing else of it: the catalog brings NumPy."""
