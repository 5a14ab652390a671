"""Methods that plan where it matters: from a queue, along their own path, or by a search from the present state."""
