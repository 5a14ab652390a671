"""Scenes, polls and answer keys: data, not widgets."""
