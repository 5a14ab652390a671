"""Control that learns from each step, by leaning on its own estimates."""
