"""Algorithms that learn with a network: deep Q-learning, and learning from human feedback."""
