"""A game from one player's side: what he saw, what that pointed to, and what came."""

from counterplay.review.assembly import review_game
from counterplay.review.result import Review

__all__ = ["Review", "review_game"]
