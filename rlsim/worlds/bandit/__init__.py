"""Bandits: one state, an action for each arm, and an episode for each pull."""

from rlsim.worlds.bandit.model import Bandit

__all__ = ["Bandit"]
