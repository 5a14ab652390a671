"""One run of reinforcement learning from human feedback."""
