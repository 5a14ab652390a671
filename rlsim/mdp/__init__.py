"""The table that every world compiles to, policies over it, and its exact answer."""
