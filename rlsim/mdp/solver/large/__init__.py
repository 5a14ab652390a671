"""Faster methods for worlds of many states. Start reading at `method_choice`."""
