"""Predicting a player's next action: a network's prior, corrected by his team's nearest past cases."""
