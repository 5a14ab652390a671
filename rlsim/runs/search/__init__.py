"""Runs that show what goes on inside a planner: its queue, or its search tree."""
