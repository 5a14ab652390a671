"""Control that learns from whole episodes."""
