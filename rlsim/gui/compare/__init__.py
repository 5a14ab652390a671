"""The Compare page: curves over many seeds, a parameter study, or boards side by side."""
