"""Runs and roll-outs on an environment that Python steps."""
