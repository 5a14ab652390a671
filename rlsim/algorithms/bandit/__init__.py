"""Choosing among arms, where an action has no future."""
