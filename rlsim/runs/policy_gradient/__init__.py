"""Runs of policy gradients: on tables, on features, or with networks."""
