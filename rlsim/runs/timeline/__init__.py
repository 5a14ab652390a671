"""Rewinding a run: its checkpoints, and the curves that are sampled along the way."""
