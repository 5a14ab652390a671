"""Setting up the timed changes of a world."""
