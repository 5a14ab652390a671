"""Optimizers racing down a loss landscape."""
