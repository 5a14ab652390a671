"""Runs of the linear methods, from sampled steps or in expectation."""
