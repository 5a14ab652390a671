"""Judging pairs of trajectory segments, and seeing the reward model that is learned from the judgements."""
