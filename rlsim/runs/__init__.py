"""A run and its snapshots, the timeline, and comparisons over many seeds."""
