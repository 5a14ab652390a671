"""Features: how a state becomes a vector x(s), of which only the entries that are not 0 are listed."""
