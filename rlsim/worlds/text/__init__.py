"""Text worlds: a state is a prompt and the words so far, and an action is the next word."""

from rlsim.worlds.text.model import TextWorld

__all__ = ["TextWorld"]
