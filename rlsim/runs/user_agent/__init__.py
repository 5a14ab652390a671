"""Running a student's own agent, and checking it against a built-in algorithm."""
