"""Gridworlds: a map of tiles, and the rules for moving on it."""

from rlsim.worlds.grid.compiler import Grid
from rlsim.worlds.grid.tiles import MoveReward, Tile

__all__ = ["Grid", "MoveReward", "Tile"]
