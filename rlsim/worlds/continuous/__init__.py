"""Worlds whose states are points in a space of real numbers, and so have no table."""

from rlsim.worlds.continuous.model import ContinuousWorld

__all__ = ["ContinuousWorld"]
