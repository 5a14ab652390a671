"""Reading and writing each format."""
