"""Writing, running and checking a user's own agent."""
