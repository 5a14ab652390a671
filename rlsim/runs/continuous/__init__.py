"""Runs in continuous worlds: their ring of observations, and judging a policy by playing it."""
