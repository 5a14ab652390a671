"""Multi-armed bandits, where each action is a whole episode."""
