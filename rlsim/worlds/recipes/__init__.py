"""The built-in worlds that are made by a function. Each is one file, written as a user's own would be."""

from rlsim.worlds.recipes.model import Recipe

__all__ = ["Recipe"]
