"""Choosing the optimizers that race on a loss landscape."""
