"""Comparing algorithms over many seeds, over a parameter's range, or side by side."""
