"""Worlds that a Python function describes: the user's own, and the built-in recipes."""
