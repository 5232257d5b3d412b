"""Learning a model from timelines, and scoring it."""
