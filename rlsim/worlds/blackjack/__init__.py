"""Blackjack against a dealer, from an infinite deck (Sutton and Barto, example 5.1)."""

from rlsim.worlds.blackjack.compiler import Blackjack

__all__ = ["Blackjack"]
