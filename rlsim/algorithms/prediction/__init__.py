"""Learning the values of a given policy from experience."""
