"""A student's own agent: a Python file that runs in a child process, inside the same episode loop as the others."""
